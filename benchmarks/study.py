"""Time a whole Beanstalk-sized analysis beside R at the dissertation's settings, on one core.

    python -m benchmarks.study

Needs Rscript with cba and kohonen. R's time covers clustering alone. Ours also covers coding,
the shuffled copies, agreement, the holdout and each cluster's stability.
"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import analytics as pl
from analytics.strategies.results import LevelFit
from tests.games import beanstalk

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


def main() -> None:
    log, times = beanstalk(seed=2017), []
    with threadpool_limits(1):
        for _ in range(4):
            start = time.process_time()
            study = pl.analyze(log, jobs=1)
            times.append(time.process_time() - start)
    swept = [fit for fit in study.fits.values() if fit.solutions]
    seconds, squares = in_r(swept[::EVERY])
    ours, theirs = np.median(times[1:]), seconds * len(swept) / len(swept[::EVERY])
    quality = sum(map(sums_of_squares, swept[::EVERY])) / squares
    print("| Work | Ours s | R s | Ratio | Target | Quality |\n|---|---|---|---|---|---|")
    print(
        f"| {len(study.assignments):,} attempts, {len(swept)} levels | {ours:.2f} | {theirs:.0f}* "
        f"| {theirs / ours:.0f}x | 40x | k-means sum of squares x{quality:.4f} |"
    )


if __name__ == "__main__":
    main()
