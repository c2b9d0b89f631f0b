"""Time a whole Beanstalk-sized analysis beside R at the dissertation's settings, on one core.

    python -m benchmarks.study

Needs Rscript with cba and kohonen. R's time covers clustering alone. Ours also covers coding,
the shuffled copies, agreement, the holdout and each cluster's stability, but not strategies.
"""

import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import analytics as pl
from analytics.logs import Log
from analytics.samples import SAMPLES, sample_file
from analytics.strategies.results import LevelFit
from analytics.strategies.settings import RULES
from benchmarks.measure import header, row
from tests.games import beanstalk, with_truth

TRUTH = "beanstalk_truth_simulated.csv.gz"
EVERY = 3
"""R runs on every third level, and its time is scaled up."""


def sums_of_squares(fit: LevelFit) -> float:
    total = 0.0
    for solution in (s for s in fit.solutions if s.algorithm == "kmeans"):
        for cluster in range(solution.k):
            rows, weights = (a[solution.labels == cluster] for a in (fit.patterns, fit.weights))
            centre = np.average(rows, axis=0, weights=weights)
            total += weights @ ((rows - centre) ** 2).sum(axis=1)
    return total


def in_r(fits: list[LevelFit]) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for n, fit in enumerate(fits):
            X = np.repeat(fit.patterns, fit.weights, axis=0)
            X.astype(np.uint8).tofile(Path(folder, str(n)))
            lines.append(f"{n} {len(X)} {X.shape[1]} {max(s.k for s in fit.solutions)}\n")
        script = ["Rscript", Path(__file__).with_suffix(".R")]
        output = subprocess.check_output(script, input="".join(lines), text=True, cwd=folder)
    return np.loadtxt(output.splitlines(), ndmin=2).sum(axis=0)


def seconds_for(log: Log, **settings: Any) -> tuple[float, pl.Study]:
    """The median of three runs, after one that loads the kernels."""
    times = []
    with threadpool_limits(1):
        for _ in range(4):
            start = time.process_time()
            study = pl.analyze(log, jobs=1, max_strategies=1, **settings)
            times.append(time.process_time() - start)
    return float(np.median(times[1:])), study


def planted_strategies() -> None:
    """How far the shipped sample's clusters match what its simulated children meant to do."""
    sample = SAMPLES["beanstalk"]
    log, truth = pl.read_log(sample.files, sample.recipe), pd.read_csv(sample_file(TRUTH))
    header("Rule", "Levels clustered", "Clusters", "Kappa with moves", "Kappa with strategy")
    for rule in RULES:
        study = pl.analyze(log, rule=rule)
        both = with_truth(study, truth)
        levels = [own for _, own in both.dropna(subset="cluster").groupby("level")]
        kappas = (
            np.mean([pl.kappa(own[kind], own["cluster"]) for own in levels])
            for kind in ("moves", "planted")
        )
        solved = f"{len(levels)} of {len(study.levels)}"
        row(rule, solved, len(study.clusters), *(f"{kappa:.2f}" for kappa in kappas))


def main() -> None:
    log = beanstalk(seed=2017)
    three, study = seconds_for(log, algorithms=("kmeans", "som", "rock"), rule="dbi")
    swept = [fit for fit in study.fits.values() if fit.solutions]
    seconds, squares = in_r(swept[::EVERY])
    theirs = seconds * len(swept) / len(swept[::EVERY])
    quality = f"k-means sum of squares x{sum(map(sums_of_squares, swept[::EVERY])) / squares:.4f}"
    size = f"{len(study.assignments):,} attempts, {len(swept)} levels"
    header("Work", "Ours s", "R s", "Ratio", "Target", "Quality")
    for work, ours in (("three algorithms", three), ("the default four", seconds_for(log)[0])):
        times = (f"{ours:.2f}", f"{theirs:.0f}*", f"{theirs / ours:.0f}x")
        row(f"{size}, {work}", *times, "100x", quality)
    planted_strategies()


if __name__ == "__main__":
    main()
