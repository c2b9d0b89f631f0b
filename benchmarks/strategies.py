"""Time latent transition analysis beside depmixS4 and hmmlearn, each with ten starts, on one core.

    python -m benchmarks.strategies

Needs Rscript with depmixS4. All fit the same classical model to simulated panels.
"""

import logging
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from hmmlearn.hmm import CategoricalHMM, GaussianHMM
from threadpoolctl import threadpool_limits

import analytics as pl
from benchmarks.measure import header, row, timed

STARTS, TRIALS = 10, 5
PANELS = [(60, 8, 3), (400, 10, 4), (2000, 12, 5)]  # students, turns, states
MOST_FOR_R = 400  # students; depmixS4 takes minutes even on these
ITEMS, CATEGORIES = 5, 12


def walk(rng: np.random.Generator, students: int, turns: int, k: int) -> np.ndarray:
    states = np.empty((students, turns), int)
    states[:, 0] = rng.integers(k, size=students)
    for t in range(1, turns):
        moved = rng.random(students) < 0.15
        states[:, t] = np.where(moved, rng.integers(k, size=students), states[:, t - 1])
    return states.ravel()


def depmix(X: np.ndarray, k: int, turns: int) -> tuple[float, float]:
    table = pd.DataFrame(X).add_prefix("right").join(pd.DataFrame(TRIALS - X).add_prefix("wrong"))
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "panel.csv"), index=False)
        words = ["Rscript", Path(__file__).with_suffix(".R"), path, k, turns, STARTS]
        seconds, likelihood = map(float, subprocess.check_output([*map(str, words)]).split())
    return seconds, likelihood


def hmmlearn(model: type, X: np.ndarray, lengths: list[int], k: int) -> float:
    options = {"n_iter": 500, "tol": 1e-3, "implementation": "scaling"}  # its faster one
    fits = (model(k, random_state=start, **options).fit(X, lengths) for start in range(STARTS))
    return max(fit.score(X, lengths) for fit in fits)


def main() -> None:
    logging.disable(logging.WARNING)  # hmmlearn's, about rounding
    header("Peer", "Students x turns, k", "Ratio", "Target", "Log-likelihood, theirs")
    for students, turns, k in PANELS:
        rng, lengths = np.random.default_rng(students), [turns] * students
        states = walk(rng, students, turns, k)
        choices = rng.dirichlet([0.3] * CATEGORIES, k).cumsum(axis=1)[states]
        data = {
            "binary": rng.binomial(TRIALS, rng.beta(1, 1, (k, ITEMS))[states]),
            "numeric": rng.normal(rng.normal(size=(k, ITEMS))[states]),
            "categorical": (rng.random((len(states), 1)) > choices).sum(axis=1, keepdims=True),
        }
        if students > MOST_FOR_R:
            del data["binary"]
        for kind, X in data.items():
            model = pl.LatentTransitions(k, kind, prior=False)
            arguments = (X, lengths, TRIALS if kind == "binary" else None)
            with threadpool_limits(1):
                model.fit(*arguments)  # compile before the clock starts
                ours, fit = timed(model.fit, *arguments)
                if kind == "binary":
                    peer, target, (theirs, likelihood) = "depmixS4", "100x", depmix(X, k, turns)
                else:
                    other = GaussianHMM if kind == "numeric" else CategoricalHMM
                    peer, target = f"hmmlearn, {kind}", "20x"
                    theirs, likelihood = timed(hmmlearn, other, X, lengths, k)
            both = f"{fit.log_likelihood_:,.2f}, {likelihood:,.2f}"
            row(peer, f"{students:,} x {turns}, {k}", f"{theirs / ours:,.0f}x", target, both)


if __name__ == "__main__":
    main()
