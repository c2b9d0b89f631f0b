"""Apply a solution to a whole level, and judge how far each of its clusters can be trusted."""

import numpy as np

from analytics.strategies import ties
from analytics.strategies.choosing import independent
from analytics.strategies.class_fits import class_chances
from analytics.strategies.clusters import Cluster, LevelClusters
from analytics.strategies.level_data import LevelData
from analytics.strategies.results import CHOICE, LevelFit, Solution
from analytics.strategies.settings import Settings
from analytics.strategies.stability import stability
from analytics.strategies.sweep import assign
from analytics.tasks import task_seed
from analytics.validity import best_jaccard, dbi
from analytics.validity.null import closeness_p
from analytics.wording import count

SOLID_JACCARD, WEAK_JACCARD = 0.75, 0.6
SOLID_STUDENTS, WEAK_STUDENTS = 10, 5
SHUFFLES, MOST_SHUFFLED_ROWS, HOLDOUT_ALPHA = 100, 300, 0.01
LEAST_REACH = 1.5
"""An attempt that differs from its cluster on a single variable is never a misfit."""


def place(
    fit: LevelFit, solution: Solution, data: LevelData, holdout: np.ndarray, seed: int
) -> LevelClusters:
    """Assign all of a level's attempts, and measure the fit of those that `holdout` marks."""
    members, rows = assign(fit, solution, data), fit.scaled(data.on(fit.variables).X).astype(float)
    unplaced = (members < 0) & ~np.isnan(rows).all(axis=1)
    if solution.algorithm == CHOICE:
        return LevelClusters(
            solution, (), members.astype(np.int32), unplaced, np.nan, np.nan, np.nan
        )
    inside = (solution.labels == np.arange(solution.labels.max() + 1)[:, None]) * fit.weights
    centres = inside @ fit.filled(fit.patterns) / inside.sum(axis=1, keepdims=True)
    trained = np.nansum((fit.patterns - centres[solution.labels]) ** 2, axis=1)
    far = np.quantile(trained, 0.95, weights=fit.weights, method="inverted_cdf")
    reach = max(float(far), LEAST_REACH)
    misfit = unplaced | (np.nansum((rows - centres[members]) ** 2, axis=1) > reach + 1e-9)
    scored = holdout & (members >= 0)
    holdout_dbi = float(dbi(fit.filled(rows[scored]), members[scored])) if scored.any() else np.nan
    checked = data.rows(holdout & ((members >= 0) | unplaced))
    p = _holdout_p(fit, checked, centres, task_seed(seed, fit.level, "holdout"))
    figures = (reach, holdout_dbi, p, class_chances(fit, solution, data))
    return LevelClusters(solution, (), members.astype(np.int32), misfit, *figures)


def _holdout_p(fit: LevelFit, holdout: LevelData, centres: np.ndarray, seed: int) -> float:
    sample = holdout.rows(ties.drawn(holdout, MOST_SHUFFLED_ROWS, seed))
    if len(sample) < 2:
        return np.nan
    return closeness_p(ties.plan(fit, sample).copies, centres, SHUFFLES, seed)


def judge(
    fit: LevelFit, placed: LevelClusters, data: LevelData, holdout: np.ndarray, settings: Settings
) -> tuple[Cluster, ...]:
    """Sum up each cluster as solid, tentative or weak, with the doubts behind that word.

    Groups by a single choice get no such word.
    """
    solution, members, students = placed.solution, placed.members, data.students
    if solution.algorithm == CHOICE:
        return (Cluster(np.nan, np.nan, ""),) * solution.k
    stable = stability(fit, solution, data.rows(~holdout), settings)
    agreed = _agreement(fit, solution)
    compared = any(independent(name, solution.algorithm) for name in fit.algorithms)
    clusters = []
    for c, (steady, agreement) in enumerate(zip(stable, agreed, strict=True)):
        size = len(np.unique(students[(members == c) & ~holdout]))
        grave = {
            "the level was not compared with shuffled data": fit.null is None,
            "the level is no clearer than shuffled data": bool(fit.null and not fit.null.passed),
            f"it was learned from only {count(size, 'student')}": size < WEAK_STUDENTS,
            "it dissolves when other students are drawn": not steady >= WEAK_JACCARD,
        }
        mild = {
            f"it was learned from {count(size, 'student')}": WEAK_STUDENTS <= size < SOLID_STUDENTS,
            "it shifts when other students are drawn": WEAK_JACCARD <= steady < SOLID_JACCARD,
            "no independent method was run to check it": not compared,
            "no independent method finds the same cluster": compared and agreement < SOLID_JACCARD,
            "no students were held out to check it": not holdout.any(),
        }
        if holdout.any() and np.isnan(placed.holdout_p):
            mild["too few held-out students played it to check it"] = True
        elif holdout.any():
            ratio = np.mean(members[holdout] == c) / max(np.mean(members[~holdout] == c), 1e-9)
            mild["its size differs among held-out students"] = not 1 / 3 <= ratio <= 3
            mild["held-out students do not confirm it"] = not placed.holdout_p <= HOLDOUT_ALPHA
        clusters.append(Cluster(float(steady), float(agreement), *verdict(grave, mild)))
    return tuple(clusters)


def verdict(grave: dict[str, bool], mild: dict[str, bool]) -> tuple[str, tuple[str, ...]]:
    """The trust word and the doubts that hold: any grave one is weak, any mild one tentative."""
    trust = "weak" if any(grave.values()) else "tentative" if any(mild.values()) else "solid"
    return trust, tuple(doubt for doubt, holds in (grave | mild).items() if holds)


def _agreement(fit: LevelFit, solution: Solution) -> np.ndarray:
    """Each cluster's highest Jaccard index with an independent algorithm's at the same k."""
    k = solution.labels.max() + 1
    best = np.zeros(k)
    for other in fit.solutions:
        if other.k == solution.k and independent(other.algorithm, solution.algorithm):
            best = np.maximum(best, best_jaccard(solution.labels, other.labels, fit.weights, k))
    return best
