"""Recovery in the 48 cells of Fossey (2017), on simulated data. Nothing here is timed.

    python -m benchmarks.recovery [latent] [noise]

Each row is printed as it is finished. The latent part takes about ten minutes.
"""

import sys

import numpy as np

from analytics.clustering import KMeans, LatentClasses
from analytics.simulation.generator import CELLS, generate
from analytics.validity import dbi
from benchmarks.measure import header, row

SEED = 70_000  # no default was tuned on it
SETS = 20


def dbi_k(X: np.ndarray, k: int) -> int:
    """k-means' k with the lowest DBI. Past k = 10 it looks one either side, which favours it."""
    ks = range(2, 2 * k + 1) if k <= 10 else range(k - 1, k + 2)
    return min(ks, key=lambda tried: dbi(X, KMeans(tried).fit_predict(X)))


def latent() -> None:
    header("Cell", "Kappa", "Ceiling", "Gap", "Its error", "Evidence finds k", "DBI finds k")
    for cell in sorted(CELLS, key=lambda cell: cell.p):
        kappas, hits = [], []
        for replicate in range(SETS):
            data = generate(cell, SEED, replicate)
            kappas.append(
                [data.recovery(LatentClasses(cell.k).fit_predict(data.X)), data.ceiling()]
            )
            found = LatentClasses(max_clusters=2 * cell.k).fit(data.X).n_clusters_
            hits.append([found == cell.k, dbi_k(data.X, cell.k) == cell.k])
        gaps = np.diff(kappas).ravel()
        figures = [*np.mean(kappas, axis=0), gaps.mean(), gaps.std(ddof=1) / SETS**0.5]
        rates = [f"{x:.0%}" for x in np.mean(hits, axis=0)]
        row(cell.name, *(f"{x:.4f}" for x in figures), *rates)


def noise() -> None:
    header("Rows x variables", "Rates", "Evidence says one cluster")
    shapes = [(30, 8, 10), (200, 80, 8), (1000, 200, 20), (3500, 700, 70), (50_000, 20, 4)]
    for n, width, most in shapes:
        for low, high in ((0.05, 0.05), (0.05, 0.7))[: 1 if width == 700 else 2]:
            rng, ones = np.random.default_rng([SEED, n]), []
            for _ in range(SETS if n > 500 else 10 * SETS):
                X = rng.random((n, width)) < rng.uniform(low, high, width)
                ones.append(LatentClasses(max_clusters=most).fit(X).n_clusters_ == 1)
            row(f"{n:,} x {width}", f"{low} to {high}", f"{sum(ones)} of {len(ones)}")


def main() -> None:
    parts = {"latent": latent, "noise": noise}
    chosen = sys.argv[1:] or list(parts)
    if not set(chosen) <= set(parts):
        sys.exit(__doc__)
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
