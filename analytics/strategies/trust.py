"""Apply a solution to a whole level, and judge how far each of its clusters can be trusted."""

import numpy as np

from analytics.strategies.choosing import independent
from analytics.strategies.clusters import Cluster, LevelClusters
from analytics.strategies.results import LevelFit, Solution
from analytics.strategies.settings import Settings
from analytics.strategies.stability import stability
from analytics.strategies.sweep import assign, encode
from analytics.tasks import task_seed
from analytics.validity import best_jaccard, dbi
from analytics.wording import count

SOLID_JACCARD, WEAK_JACCARD = 0.75, 0.6
SOLID_STUDENTS, WEAK_STUDENTS = 10, 5
SHUFFLES, MOST_SHUFFLED_ROWS, HOLDOUT_ALPHA = 100, 300, 0.01
LEAST_REACH = 1.5
"""An attempt that differs from its cluster on a single variable is never a misfit."""


def place(
    fit: LevelFit, solution: Solution, X: np.ndarray, holdout: np.ndarray, seed: int
) -> LevelClusters:
    """Assign a level's attempts `X` (on `fit.variables`) and measure the `holdout` rows' fit."""
    members, rows = assign(fit, solution, X), encode(fit, X).astype(float)
    inside = (solution.labels == np.arange(solution.labels.max() + 1)[:, None]) * fit.weights
    centres = inside @ fit.patterns / inside.sum(axis=1, keepdims=True)
    trained = ((fit.patterns - centres[solution.labels]) ** 2).sum(axis=1)
    far = np.quantile(trained, 0.95, weights=fit.weights, method="inverted_cdf")
    reach = max(float(far), LEAST_REACH)
    misfit = (members < 0) | (((rows - centres[members]) ** 2).sum(axis=1) > reach + 1e-9)
    scored = holdout & (members >= 0)
    holdout_dbi = float(dbi(rows[scored], members[scored])) if scored.any() else np.nan
    p = _holdout_p(rows[holdout], centres, task_seed(seed, fit.level, "holdout"))
    return LevelClusters(solution, (), members.astype(np.int32), misfit, reach, holdout_dbi, p)


def _holdout_p(rows: np.ndarray, centres: np.ndarray, seed: int) -> float:
    if len(rows) < 2:
        return np.nan
    rng = np.random.default_rng(seed)
    rows = rows[np.lexsort(rows.T)]
    rows = rows[rng.permutation(len(rows))[:MOST_SHUFFLED_ROWS]]
    offsets = (centres**2).sum(axis=1)[:, None] / 2

    def closeness(columns: np.ndarray) -> np.ndarray:
        # A row's own length is left out of its distances: summed over rows, shuffling keeps it.
        return (centres @ columns - offsets).max(axis=-2).sum(axis=-1)

    batch, real = np.tile(rows.T, (SHUFFLES // 10, 1, 1)), closeness(rows.T)
    shuffled = [closeness(rng.permuted(batch, axis=2, out=batch)) for _ in range(10)]
    return float(1 + np.sum(np.array(shuffled) >= real - 1e-9)) / (1 + SHUFFLES)


def judge(
    fit: LevelFit,
    placed: LevelClusters,
    X: np.ndarray,
    students: np.ndarray,
    holdout: np.ndarray,
    settings: Settings,
) -> tuple[Cluster, ...]:
    """Sum up each cluster as solid, tentative or weak, with the doubts behind that word."""
    solution, members = placed.solution, placed.members
    stable = stability(fit, solution, X[~holdout], students[~holdout], settings)
    agreed = _agreement(fit, solution)
    noise = fit.null is None or not fit.null.passed
    clusters = []
    for c, (steady, agreement) in enumerate(zip(stable, agreed, strict=True)):
        size = len(np.unique(students[(members == c) & ~holdout]))
        grave = {
            "the level is no clearer than shuffled data": noise,
            f"it was learned from only {count(size, 'student')}": size < WEAK_STUDENTS,
            "it dissolves when other students are drawn": not steady >= WEAK_JACCARD,
        }
        mild = {
            f"it was learned from {count(size, 'student')}": WEAK_STUDENTS <= size < SOLID_STUDENTS,
            "it shifts when other students are drawn": WEAK_JACCARD <= steady < SOLID_JACCARD,
            "no independent method finds the same cluster": not agreement >= SOLID_JACCARD,
            "no students were held out to check it": not holdout.any(),
        }
        if holdout.any():
            ratio = np.mean(members[holdout] == c) / max(np.mean(members[~holdout] == c), 1e-9)
            mild["its size differs among held-out students"] = not 1 / 3 <= ratio <= 3
            mild["held-out students do not confirm it"] = not placed.holdout_p <= HOLDOUT_ALPHA
        trust = "weak" if any(grave.values()) else "tentative" if any(mild.values()) else "solid"
        doubts = tuple(doubt for doubt, holds in (grave | mild).items() if holds)
        clusters.append(Cluster(float(steady), float(agreement), trust, doubts))
    return tuple(clusters)


def _agreement(fit: LevelFit, solution: Solution) -> np.ndarray:
    """Each cluster's highest Jaccard index with an independent algorithm's at the same k."""
    k = solution.labels.max() + 1
    best = np.zeros(k)
    for other in fit.solutions:
        if other.k == solution.k and independent(other.algorithm, solution.algorithm):
            best = np.maximum(best, best_jaccard(solution.labels, other.labels, fit.weights, k))
    return best
