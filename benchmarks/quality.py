"""How often the null check lets noise through, on simulated data. Nothing here is timed.

python -m benchmarks.quality
"""

import numpy as np

from analytics.strategies.choosing import evidence_k
from analytics.strategies.settings import Settings
from analytics.strategies.sweep import fit_level
from benchmarks.measure import header, row
from benchmarks.recovery import SEED

LEVELS = 200


def level(kind: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the attempts and students of a level with 20 to 400 students and 4 to 20 variables."""
    rng = np.random.default_rng(seed)
    n, width = int(np.exp(rng.uniform(np.log(20), np.log(400)))), int(rng.integers(4, 21))
    rates = rng.uniform(0.05, 0.7, width)
    tries = np.ones(n, dtype=int) if "one attempt" in kind else rng.geometric(0.4, n)
    students = np.repeat(np.arange(n), tries)
    X = rng.random((len(students), width)) < rates
    habit = (rng.random((n, width)) < rates)[students]
    repeat = 1.0 if "exactly" in kind else 0.7 if "mostly" in kind else 0.0
    return np.where(rng.random(X.shape) < repeat, habit, X).astype(np.float32), students


def main() -> None:
    kinds = [
        "noise, one attempt each",
        "noise, several unrelated attempts each",
        "noise, students mostly repeat themselves",
        "noise, students repeat themselves exactly",
    ]
    settings = Settings()
    header("Levels", "Not skipped", "DBI", "DBI, checked", "Evidence", "Evidence, checked")
    for number, kind in enumerate(kinds):
        fits = []
        for seed in SEED + number * LEVELS + np.arange(LEVELS):
            X, students = level(kind, seed)
            names = [f"v{j}" for j in range(X.shape[1])]
            fit = fit_level(str(seed), X, names, np.zeros(len(names), bool), students, settings)
            fits += [fit] if fit.status != "skipped" else []
        passed = np.array([bool(fit.null and fit.null.passed) for fit in fits])
        by_rule = np.array([["dbi" in fit.picks, evidence_k(fit) > 1] for fit in fits]).T
        shares = [share for found in by_rule for share in (found.mean(), (found & passed).mean())]
        row(kind, len(fits), *(f"{share:.1%}" for share in shares))


if __name__ == "__main__":
    main()
