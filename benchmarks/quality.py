"""Measure the quality figures in docs/methods.md, on simulated data. Nothing here is timed.

python benchmarks/quality.py null | table20
"""

import sys

import numpy as np
import pandas as pd
from simulated import cell, cells, planted

from analytics.clustering import SOM, KMeans
from analytics.strategies.choosing import lowest_dbi
from analytics.strategies.settings import Settings
from analytics.strategies.sweep import fit_level
from analytics.validity import kappa

LEVELS = 400
FIRST_SEED = 70_000  # no default was tuned on these seeds


def level(kind: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the attempts and students of a level with 20 to 400 students and 4 to 20 variables."""
    rng = np.random.default_rng(seed)
    n, width = int(np.exp(rng.uniform(np.log(20), np.log(400)))), int(rng.integers(4, 21))
    if kind.startswith("planted"):
        n = 28 if "28" in kind else 118
        students = np.repeat(np.arange(n), rng.geometric(0.7, n))
        p = 0.6 if "0.6" in kind else 0.9
        return planted(len(students), max(width, 6), int(rng.integers(3, 6)), p, seed), students
    rates = rng.uniform(0.05, 0.7, width)
    tries = np.ones(n, dtype=int) if "one attempt" in kind else rng.geometric(0.4, n)
    students = np.repeat(np.arange(n), tries)
    X = rng.random((len(students), width)) < rates
    habit = (rng.random((n, width)) < rates)[students]
    repeat = 1.0 if "exactly" in kind else 0.7 if "mostly" in kind else 0.0
    return np.where(rng.random(X.shape) < repeat, habit, X).astype(np.float32), students


def null() -> None:
    kinds = [
        "noise, one attempt each",
        "noise, several unrelated attempts each",
        "noise, students mostly repeat themselves",
        "noise, students repeat themselves exactly",
        "planted at 0.9, 118 students",
        "planted at 0.6, 118 students",
        "planted at 0.9, 28 students",
    ]
    settings = Settings()
    print(f"{'Levels':44}{'not skipped':>12}{'rule alone':>12}{'with check':>12}")
    for number, kind in enumerate(kinds):
        fits = []
        for seed in FIRST_SEED + number * LEVELS + np.arange(LEVELS):
            X, students = level(kind, seed)
            names = [f"v{j}" for j in range(X.shape[1])]
            fit = fit_level(str(seed), X, names, np.zeros(len(names), bool), students, settings)
            fits += [fit] if fit.status != "skipped" else []
        alone = np.mean([bool(lowest_dbi(f.solutions, f.agreements, 0.8)) for f in fits])
        checked = np.mean([f.status == "clustered" for f in fits])
        print(f"{kind:44}{len(fits):12}{alone:12.1%}{checked:12.1%}", flush=True)


def table20() -> None:
    """Print the percentage of data sets with kappa >= 0.80 beside the published one."""
    rows = []
    for row in cells().itertuples():
        sets = {4: 400, 10: 400, 20: 100, 35: 20}[row.k] if row.p == 0.3 else 20
        kappas = np.empty((sets, 2))
        for seed in range(sets):
            X, truth = cell(row.k, row.mean_size, row.size_variance, row.p, FIRST_SEED + seed)
            kappas[seed] = [kappa(make(row.k).fit_predict(X), truth) for make in (KMeans, SOM)]
        ours = 100 * (kappas >= 0.8).mean(axis=0)
        rows.append([*row[1:5], sets, ours[0], row.kmeans, ours[1], row.som, *kappas.mean(axis=0)])
    columns = "k size variance p sets kmeans published som published kmeans_kappa som_kappa"
    print(pd.DataFrame(rows, columns=columns.split()).round(2).to_string(index=False))


if __name__ == "__main__":
    parts = {"null": null, "table20": table20}
    if len(sys.argv) != 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]]()
