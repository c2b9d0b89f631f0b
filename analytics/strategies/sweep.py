"""One level's sweep: every algorithm at every k, their agreement, the null check, the choice."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from analytics.clustering import ALGORITHMS, Clusters, rock_search
from analytics.clustering.patterns import Patterns, distinct
from analytics.strategies import screening
from analytics.strategies.choosing import decide, weighed_on
from analytics.strategies.results import Agreement, LevelFit, NullCheck, Solution
from analytics.strategies.settings import Settings
from analytics.tasks import task_seed
from analytics.validity.agreement import compare
from analytics.validity.evidence import Bins
from analytics.validity.null import null_p_value, shuffle_columns
from analytics.validity.separation import davies_bouldin
from analytics.wording import listing

SHUFFLED_ATTEMPTS = 500
"""The most attempts in the shuffled copy on which the algorithms' agreement is measured."""

_Pair = tuple[int, str, str]
_Found = dict[str, list[tuple[int, Clusters | Exception]]]


def fit_level(
    level: str,
    X: np.ndarray,
    names: Sequence[str],
    numeric: np.ndarray,
    students: np.ndarray,
    settings: Settings,
) -> LevelFit:
    """Cluster one level's training attempts.

    X is attempts x `names`; `numeric` marks the columns that are not 0/1, which may hold NaN;
    `students` has a code for each row. The order of the rows does not matter.
    """
    kept, dropped = screening.screen_variables(X, names, numeric, settings.rare)
    X, numeric = X[:, kept], np.asarray(numeric, dtype=bool)[kept]
    center, scale = screening.scaling(X, numeric) if numeric.any() else (None, None)
    rows = screening.rescale(X, center, scale)
    data, index = distinct(rows)
    n_students = len(np.unique(students))
    too_small = screening.skip_reason(len(X), n_students, len(kept), len(data), settings)
    fit = LevelFit(
        level=level,
        status="skipped" if too_small else "clustered",
        reason=too_small,
        n_attempts=len(X),
        n_students=n_students,
        variables=tuple(names[column] for column in kept),
        dropped=dropped,
        patterns=data.rows,
        weights=data.weights.astype(np.int64),
        center=center,
        scale=scale,
        theta=settings.theta,
    )
    if too_small:
        return fit

    order = np.lexsort((index, students))
    rows, students = rows[order], students[order]
    ks = screening.k_range(len(data), settings)
    algorithms = algorithms_on(fit, settings.algorithms)
    found = _run(fit, data, algorithms, ks, settings)
    solutions, notes = _solutions(data, found, settings)
    if ks[-1] < settings.k_max:
        notes.append(f"k stops at {ks[-1]}: the attempts show only {len(data)} distinct patterns.")
    notes += [
        f"{ALGORITHMS[ALGORITHMS[name].stand_in].title} stands in for {ALGORITHMS[name].title}, "
        "which needs 0/1 variables: the level has "
        f"{listing(np.array(fit.variables)[numeric], most=3)}."
        for name in settings.algorithms
        if name not in algorithms
    ]
    null, shuffled = None, {}
    if settings.null_copies:
        seed = task_seed(settings.seed, level, "null")
        p_value = null_p_value(rows, students, settings.null_copies, seed)
        null = NullCheck(p_value, settings.null_copies, p_value <= settings.null_alpha)
        shuffled = _shuffled_kappas(fit, rows, algorithms, ks, settings)
    agreements = _agreements(solutions, data.weights, shuffled)
    fit = replace(fit, solutions=solutions, agreements=agreements, null=null, notes=tuple(notes))
    return decide(replace(fit, evidence=_evidence(fit, data, ks, found, settings)), settings)


def algorithms_on(fit: LevelFit, algorithms: Sequence[str]) -> list[str]:
    """Return the algorithms that run on a level when these are asked for."""
    names = {name if _applies(fit, name) else ALGORITHMS[name].stand_in for name in algorithms}
    return [name for name in ALGORITHMS if name in names]


def encode(fit: LevelFit, X: np.ndarray) -> np.ndarray:
    """Return raw attempts x `fit.variables` in the space of `fit.patterns`."""
    return screening.rescale(X, fit.center, fit.scale)


def training_patterns(fit: LevelFit) -> Patterns:
    return Patterns(fit.patterns, fit.weights.astype(np.float64), binary=fit.center is None)


def pattern_index(fit: LevelFit, rows: np.ndarray) -> np.ndarray:
    """Return the training pattern that each encoded row equals, or -1."""
    known = len(fit.patterns)
    both, index = distinct(np.concatenate([fit.patterns, rows]))
    lookup = np.full(len(both), -1)
    lookup[index[:known]] = np.arange(known)
    return lookup[index[known:]]


def assign(fit: LevelFit, solution: Solution, X: np.ndarray) -> np.ndarray:
    """Return the cluster of each raw attempt (x `fit.variables`), or -1 if it fits none.

    An attempt equal to a training pattern gets that pattern's cluster; the model places the rest.
    """
    rows = encode(fit, X)
    index = pattern_index(fit, rows)
    labels, new = solution.labels[index].astype(np.int64), index < 0
    if new.any():
        clusters = Clusters(solution.labels, solution.model, solution.theta)
        algorithm = ALGORITHMS[solution.algorithm]
        labels[new] = algorithm.assign(training_patterns(fit), clusters, rows[new])
    return labels


def solve(
    fit: LevelFit, algorithm: str, k: int, theta: float | None, settings: Settings
) -> Solution | None:
    """Return one solution, the same as the sweep's, or None where the algorithm cannot run.

    ROCK at a theta that does not reach k gives its larger number of clusters. With no theta it
    searches, and gives None if no theta reaches k.
    """
    checked = replace(settings, algorithms=(algorithm,), theta=theta)
    if not _applies(fit, algorithm) or not 1 <= k <= len(fit.patterns) or not fit.variables:
        return None
    data, k = training_patterns(fit), int(k)
    seed = task_seed(settings.seed, fit.level, algorithm)
    [clusters] = ALGORITHMS[algorithm].solve(data, [k], seed, checked.theta)
    if theta is None and clusters.labels.max() + 1 > k:
        return None
    return _solution(algorithm, k, clusters, data.rows.astype(np.float64), data.weights)


def at_theta(fit: LevelFit, theta: float | None, settings: Settings) -> LevelFit:
    """Return the fit with ROCK, the agreements and the choice redone at theta (None: search).

    The shuffled copy is not clustered again, so ROCK's pairs have no `shuffled_kappa`.
    """
    settings = replace(settings, theta=theta)
    redo = [n for n in settings.algorithms if ALGORITHMS[n].uses_theta and _applies(fit, n)]
    if fit.status == "skipped" or settings.theta == fit.theta or not redo:
        return fit
    data = training_patterns(fit)
    found = _run(fit, data, redo, screening.k_range(len(data), settings), settings)
    fresh, notes = _solutions(data, found, settings)
    kept = [s for s in fit.solutions if s.algorithm not in redo]
    solutions = tuple(sorted([*kept, *fresh], key=lambda s: list(ALGORITHMS).index(s.algorithm)))
    shuffled = {
        (pair.k, pair.first, pair.second): pair.shuffled_kappa
        for pair in fit.agreements
        if pair.first not in redo and pair.second not in redo
    }
    titles = tuple(ALGORITHMS[name].title for name in redo)
    fit = replace(
        fit,
        solutions=solutions,
        agreements=_agreements(solutions, data.weights, shuffled),
        notes=(*notes, *(note for note in fit.notes if not note.startswith(titles))),
        theta=settings.theta,
    )
    return decide(fit, settings)


def rock_reach(fit: LevelFit, settings: Settings) -> pd.DataFrame:
    """Return the clusters that ROCK leaves at each theta (rows, rising) when asked for each k.

    It reaches k where the value equals k. The table is empty where ROCK cannot run.
    """
    ks = pd.Index(screening.k_range(len(fit.patterns), settings), name="k")
    if fit.status == "skipped" or not _applies(fit, "rock"):
        return pd.DataFrame(index=pd.Index([], name="theta", dtype=float), columns=ks[:0])
    seed = task_seed(settings.seed, fit.level, "rock")
    left = rock_search.clusters_left(training_patterns(fit), seed)
    thetas = pd.Index(rock_search.THETAS, name="theta")
    return pd.DataFrame(np.maximum.outer(left, ks.to_numpy()), thetas, ks)


def _applies(fit: LevelFit, algorithm: str) -> bool:
    return fit.center is None or not ALGORITHMS[algorithm].binary_only


def _solution(
    algorithm: str, k: int, clusters: Clusters, rows: np.ndarray, weights: np.ndarray
) -> Solution:
    dbi = davies_bouldin(rows, clusters.labels, weights)
    return Solution(algorithm, k, clusters.labels, dbi, clusters.theta, clusters.model)


def _evidence(
    fit: LevelFit, data: Patterns, ks: range, found: _Found, settings: Settings
) -> tuple[tuple[int, float], ...]:
    """Return the log evidence for one cluster and for each k, whichever algorithms are chosen."""
    name = weighed_on(fit)
    more = _run(fit, data, [name], [1] if name in found else [1, *ks], settings)[name]
    tried = [(k, c) for k, c in [*more, *found.get(name, [])] if isinstance(c, Clusters)]
    if fit.center is None:
        return tuple((k, c.evidence) for k, c in tried if c.evidence is not None)
    bins = Bins(data)
    return tuple((k, bins.evidence(c.labels)) for k, c in tried)


def _run(
    fit: LevelFit, data: Patterns, algorithms: Sequence[str], ks: Sequence[int], settings: Settings
) -> _Found:
    return {
        name: _try_each(name, data, ks, task_seed(settings.seed, fit.level, name), settings.theta)
        for name in algorithms
    }


def _solutions(
    data: Patterns, found: _Found, settings: Settings
) -> tuple[tuple[Solution, ...], list[str]]:
    """Return the solutions that have k clusters, and notes, each led by its algorithm's title."""
    solutions, notes = [], []
    rows = data.rows.astype(np.float64)
    for name, tried in found.items():
        algorithm, missed = ALGORITHMS[name], []
        for k, clusters in tried:
            if isinstance(clusters, Exception):
                notes.append(f"{algorithm.title} failed at k = {k}: {clusters}")
            elif clusters.labels.max() + 1 != k:
                missed.append(k)
            else:
                solutions.append(_solution(name, k, clusters, rows, data.weights))
                notes += [clusters.note] if clusters.note else []
        if missed:
            theta = "any theta" if settings.theta is None else f"theta {settings.theta:g}"
            where = f" at {theta}" if algorithm.uses_theta else ""
            notes.append(f"{algorithm.title} did not reach k = {listing(missed, 9, 'or')}{where}.")
    return tuple(solutions), list(dict.fromkeys(notes))


def _try_each(
    name: str, data: Patterns, ks: Sequence[int], seed: int, theta: float | None
) -> list[tuple[int, Clusters | Exception]]:
    """Solve all ks together, which lets them share work; after a failure, solve each alone."""
    try:
        return list(zip(ks, ALGORITHMS[name].solve(data, ks, seed, theta), strict=True))
    except (ValueError, ArithmeticError) as error:
        if len(ks) == 1:
            return [(ks[0], error)]
        return [result for k in ks for result in _try_each(name, data, [k], seed, theta)]


def _agreements(
    solutions: Sequence[Solution], weights: np.ndarray, shuffled: dict[_Pair, float]
) -> tuple[Agreement, ...]:
    found = []
    for k in sorted({s.k for s in solutions}):
        for a, b in combinations([s for s in solutions if s.k == k], 2):
            pair = (k, a.algorithm, b.algorithm)
            first, second = a.labels.astype(np.int64), b.labels.astype(np.int64)
            kappa, share, rand = compare(first, second, weights)
            found.append(Agreement(*pair, kappa, 100 * share, rand, shuffled.get(pair, np.nan)))
    return tuple(found)


def _shuffled_kappas(
    fit: LevelFit, rows: np.ndarray, algorithms: Sequence[str], ks: range, settings: Settings
) -> dict[_Pair, float]:
    """Return the kappa that each pair of algorithms reaches on one shuffled copy."""
    copy = shuffle_columns(rows, task_seed(settings.seed, fit.level, "shuffled"))
    data = distinct(copy[:SHUFFLED_ATTEMPTS])[0]
    found = _run(fit, data, algorithms, ks[: max(len(data) - ks[0] + 1, 0)], settings)
    solutions = _solutions(data, found, settings)[0]
    return {(p.k, p.first, p.second): p.kappa for p in _agreements(solutions, data.weights, {})}
