"""Time k-means, SOM and ROCK beside their peers, on one core, with quality beside time.

    python -m benchmarks.algorithms [kmeans] [som] [rock] [cells]

Needs Linux, and Rscript with cba and kohonen. Times are CPU seconds; * marks a time scaled up
from a shorter run. The data is simulated, apart from UCI's Mushroom in ../shared/reference.
"""

import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analytics.clustering import ALGORITHMS, ROCK, SOM, KMeans
from analytics.simulation.generator import CELLS, Cell, generate
from analytics.simulation.published import published
from benchmarks.measure import header, peak_mib, row, timed
from benchmarks.simulated import matrix, planted

HERE = Path(__file__).resolve().parent
MUSHROOM = HERE.parents[1] / "shared" / "reference" / "mushroom.csv"
DISSERTATION = 2000  # starts of k-means and epochs of SOM in Fossey's simulation
Job = tuple[str, np.ndarray, int, int, float]


def in_r(jobs: list[Job]) -> np.ndarray:
    """Return (seconds, quality, peak KiB) for each (what, X, k, starts or epochs, theta)."""
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for number, (what, X, k, amount, theta) in enumerate(jobs):
            X.astype(np.uint8).tofile(Path(folder, str(number)))
            lines.append(f"{what} {number} {len(X)} {X.shape[1]} {k} {amount} {theta}\n")
        command = ["Rscript", str(HERE / "algorithms.R")]
        output = subprocess.check_output(command, input="".join(lines), text=True, cwd=folder)
    return np.genfromtxt(output.splitlines(), ndmin=2)


def show(work: str, peer: str, ours: float, theirs: float, target: int | None, note: str) -> None:
    goal = f"{target}x" if target else "-"
    row(work, peer, f"{ours:.4f}", f"{theirs:.3f}", f"{theirs / ours:,.1f}x", goal, note)


def sum_of_squares(X: np.ndarray, labels: np.ndarray) -> float:
    groups = (X[labels == label] for label in np.unique(labels))
    return sum(len(rows) * rows.var(axis=0, dtype=np.float64).sum() for rows in groups)


def kmeans() -> None:
    from sklearn.cluster import KMeans as Lloyd

    sizes = [
        (200, 10, 4),
        (1000, 20, 6),
        (500, 200, 10),
        (2000, 200, 10),
        (20_000, 50, 8),
        (100_000, 200, 10),
    ]
    for n, width, k in sizes:
        for kind, p in (("clear", 0.9), ("faint", 0.3), ("no", 0.05)):
            if (kind, n) == ("no", 100_000):
                continue  # the peer alone takes most of a minute
            X = matrix(planted(n, width, k, p, seed=n))
            ours, fit = timed(KMeans(k).fit, X)
            theirs, peer = timed(Lloyd(k, n_init=10, random_state=0).fit, X)
            ratio = sum_of_squares(X, fit.labels_) / sum_of_squares(X, peer.labels_)
            work = f"k-means {n:,} x {width}, {kind} clusters"
            show(work, "scikit-learn, 10 starts", ours, theirs, 2, f"sum of squares x{ratio:.4f}")


def som() -> None:
    from minisom import MiniSom

    cells = (Cell(4, 50, 9, 0.3), Cell(10, 100, 9, 0.6))
    for data in (planted(200, 10, 4, 0.9, 1), *(generate(cell, 1) for cell in cells)):
        X, k = matrix(data), len(data.rates)
        ours, fit = timed(SOM(k).fit, X)
        work = f"SOM {len(X):,} x {X.shape[1]}"
        epochs = (DISSERTATION, 100)  # 100 is kohonen's default
        results = in_r([("som", X, k, amount, 0) for amount in epochs])
        for amount, (theirs, error, _) in zip(epochs, results, strict=True):
            note = f"error x{fit.quantization_error_ / error:.4f}"
            target = 10 if amount == DISSERTATION else None
            show(work, f"kohonen, {amount:,} epochs", ours, theirs, target, note)
        peer = MiniSom(k, 1, X.shape[1], random_seed=0)
        peer.random_weights_init(X)
        theirs, _ = timed(peer.train_random, X, 100 * len(X))
        error = ((X - peer.quantization(X)) ** 2).sum(axis=1).mean()
        note = f"error x{fit.quantization_error_ / error:.4f}"
        show(work, "MiniSom, 100 epochs", ours, theirs, 50, note)


def rock_alone(X: np.ndarray) -> tuple[float, int, int]:
    """Return the time, the clusters and the process's peak KiB."""
    ROCK(2, 0.8).fit(X[:50])
    seconds, fit = timed(ROCK(20, 0.8).fit, X)
    return seconds, fit.n_clusters_, int(peak_mib() * 1024)


def rock() -> None:
    if not MUSHROOM.exists():
        print("ROCK on Mushroom is skipped: it needs ../shared/reference/mushroom.csv")
        return
    table = pd.read_csv(MUSHROOM, dtype=str).drop(columns="class")
    X = pd.get_dummies(table).to_numpy()
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        ours, clusters, peak = fresh.submit(rock_alone, X).result()
    [(theirs, their_clusters, their_peak)] = in_r([("rock", X, 20, 0, 0.8)])
    note = (
        f"{clusters} and {their_clusters:.0f} clusters; whole process {peak / 1024:.0f} and "
        f"{their_peak / 1024:.0f} MiB, x{peak / their_peak:.2f}"
    )
    show("ROCK on Mushroom", "cba", ours, theirs, 10, note)


def design() -> None:
    """One data set from each cell. R's ROCK is timed on 300 rows and scaled by the square."""
    ours, recovered = np.zeros(3), np.zeros(3, dtype=int)
    jobs: list[Job] = []
    scales = []
    for cell in CELLS:
        data = generate(cell, 2017)
        X = matrix(data)
        for column, estimator in enumerate((KMeans, SOM, ROCK)):
            seconds, fit = timed(estimator(cell.k).fit, X)
            ours[column] += seconds
            recovered[column] += data.recovery(fit.labels_) >= 0.8
        amount = max(int(5e7 / (X.size * cell.k)), 2)
        jobs += [
            ("kmeans_starts", X, cell.k, max(amount // 8, 2), 0),
            ("som_epochs", X, cell.k, amount, 0),
            ("rock", X[:300], cell.k, 0, fit.theta_),
        ]
        tried = round((1 - fit.theta_) / 0.05)
        scales += [DISSERTATION / job[3] for job in jobs[-3:-1]]
        scales.append(tried * (len(X) / len(X[:300])) ** 2)
    theirs = (in_r(jobs)[:, 0] * scales).reshape(-1, 3).sum(axis=0)
    for column, name in enumerate(("kmeans", "som", "rock")):
        title, rates = ALGORITHMS[name].title, [published(cell, name) for cell in CELLS]
        note = (
            f"kappa >= 0.8 in {recovered[column]} of 48; Table 20 expects "
            f"{sum(rate[0] for rate in rates if rate) / 100:.1f} of its 44"
        )
        show(f"48 cells, {title}", "R, as published *", ours[column], theirs[column], None, note)
    show("48 cells, all three", "R, as published *", ours.sum(), theirs.sum(), 500, "")


def main() -> None:
    parts = {"kmeans": kmeans, "som": som, "rock": rock, "cells": design}
    chosen = sys.argv[1:] or list(parts)
    if not set(chosen) <= set(parts):
        sys.exit(__doc__)
    # Compile or load every kernel before any clock starts.
    for data in (planted(100, 10, 4, 0.5, 0), planted(15_000, 200, 4, 0.5, 0)):
        for estimator in (KMeans(), SOM(), ROCK(max_patterns=200)):
            estimator.fit(matrix(data))
    header("Work", "Peer", "Ours s", "Peer s", "Ratio", "Target", "Quality")
    with threadpool_limits(1):
        for name in chosen:
            parts[name]()


if __name__ == "__main__":
    main()
