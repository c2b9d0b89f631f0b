"""How often noise gets clusters, and planted groups come back, from simulated raw logs.

    python -m benchmarks.quality [LEVELS]

Nothing here is timed.
"""

import sys

import numpy as np

from benchmarks.measure import header, row
from benchmarks.recovery import SEED
from tests.noise import NOISE, PLANTED, noise_study, planted_rand


def main(levels: int = 200) -> None:
    header("Noise", "Levels swept", "Pass the null check", "Amount alone", "Clustered", "Solid")
    for number, kind in enumerate(NOISE):
        study = noise_study(kind, levels, SEED + number)
        checks = [fit.null for fit in study.fits.values() if fit.null]
        shares = (
            np.mean([check.passed for check in checks]),
            np.mean([check.amount_only for check in checks]),
            len(study.clustered) / len(checks),
        )
        solid = (study.clusters["trust"] == "solid").sum()
        row(kind, len(checks), *(f"{share:.1%}" for share in shares), solid)
    header("Three planted groups", "Mean adjusted Rand", "Lowest")
    for number, kind in enumerate(PLANTED):
        rand = planted_rand(kind, levels // 5, SEED + number)
        row(kind, f"{rand.mean():.2f}", f"{rand.min():.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
