"""One level's sweep: every algorithm at every k, their agreement, the null check, the choice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from analytics.clustering import ALGORITHMS, Clusters, rock_search
from analytics.coding.attempts import FOR_STRATEGIES
from analytics.recipe.labels import fits_any
from analytics.strategies import families, screening, ties
from analytics.strategies.choosing import decide
from analytics.strategies.level_data import LevelData
from analytics.strategies.results import CHOICE, Agreement, LevelFit, NullCheck, Solution
from analytics.strategies.settings import Settings
from analytics.strategies.space import Space, gathered
from analytics.tasks import task_seed
from analytics.validity.agreement import compare
from analytics.validity.null import covariation_p
from analytics.validity.separation import davies_bouldin
from analytics.wording import listing

CHECKED_STUDENTS = 2000
"""The most students in the null check."""
SHUFFLED_ATTEMPTS = 500
"""The most attempts in the shuffled copy on which the algorithms' agreement is measured."""

_Pair = tuple[int, str, str]
_Found = dict[str, list[tuple[int, Clusters | Exception]]]


def fit_level(
    training: LevelData,
    settings: Settings,
    left_out: Mapping[str, str] | None = None,
    telling: Sequence[Sequence[str]] = (),
) -> LevelFit:
    """Cluster one level's training attempts, whose order does not matter.

    `left_out` gives the reason for each variable that the whole game has shown to be unfit.
    `telling` holds the lists of variable names, with `*`, that label rules tell attempts apart by.
    """
    everything = training
    fit, training = _screened(everything, settings, left_out or {})
    single = len(fit.families) == 1 and fit.families[0].kind == "choice"
    if len(fit.variables) < settings.min_variables and not single and (spare := _spare(everything)):
        fit, training = _screened(spare, settings, left_out or {})
    if fit.status == "skipped":
        return fit
    if len(fit.families) == 1 and fit.families[0].kind == "choice":
        return _grouped_by_choice(fit, training)
    sizes = len(fit.variables), len(fit.families), len(fit.patterns)
    if reason := screening.too_little_variety(*sizes, settings):
        return replace(fit, status="skipped", reason=reason)

    running = {n if _applies(fit, n) else ALGORITHMS[n].stand_in for n in settings.algorithms}
    matches = ([j for j, n in enumerate(fit.variables) if fits_any(n, own)] for own in telling)
    fit = replace(fit, telling=tuple(sorted({tuple(own) for own in matches if own})))
    fit = replace(fit, algorithms=tuple(name for name in ALGORITHMS if name in running))
    space, ks = Space.training(fit), screening.k_range(len(fit.patterns), settings)
    found = _run(space, fit.algorithms, ks, settings)
    solutions, notes = _solutions(space, found, settings)
    if ks[-1] < settings.k_max:
        notes.append(f"k stops at {ks[-1]}: the attempts show only {len(space)} distinct patterns.")
    numbers = [v.name for v in training.on(fit.variables).variables if v.numeric]
    notes += [
        f"{ALGORITHMS[ALGORITHMS[name].stand_in].title} stands in for {ALGORITHMS[name].title}, "
        f"which needs 0/1 variables: the level has {listing(numbers, most=3)}."
        for name in settings.algorithms
        if name not in fit.algorithms
    ]
    null, shuffled = None, {}
    if settings.null_copies:
        null = _null_check(fit, training, settings)
        shuffled = _shuffled_kappas(fit, training, ks, settings)
    agreements = _agreements(solutions, space.weights, shuffled)
    fit = replace(fit, solutions=solutions, agreements=agreements, null=null, notes=tuple(notes))
    return decide(replace(fit, evidence=_evidence(space, ks, found, settings)), settings)


def _spare(data: LevelData) -> LevelData | None:
    """For a level with too few variables, the counts and times that are meant for strategies."""
    spare = [v.left_out == FOR_STRATEGIES and v.numeric for v in data.variables]
    if not any(spare):
        return None
    variables = (
        replace(v, left_out="" if offered or (v.in_strategies and not v.left_out) else "not used")
        for v, offered in zip(data.variables, spare, strict=True)
    )
    return replace(data, variables=tuple(variables))


def _screened(
    training: LevelData, settings: Settings, left_out: Mapping[str, str]
) -> tuple[LevelFit, LevelData]:
    """Return a fit with no solutions yet, and the attempts that have something to cluster."""
    # A variable seen only among holdout students must not even be named to the fit.
    seen = (np.nan_to_num(training.X) != 0).any(axis=0)
    training = training.on([n for n, occurs in zip(training.names, seen, strict=True) if occurs])
    unfit = {name: left_out[name] for name in training.names if name in left_out}
    offered = training.on(
        [v.name for v in training.variables if not (v.left_out or v.name in unfit)]
    )
    numeric = np.array([variable.numeric for variable in offered.variables], dtype=bool)
    kept, dropped = screening.screen_variables(offered.X, offered.names, numeric, settings.rare)
    found = families.on_columns(families.find_families(offered.X, offered.variables), kept)
    data = offered.on([offered.names[j] for j in kept])
    if kept and (blank := np.isnan(data.X).all(axis=1)).any():
        data, training = data.rows(~blank), training.rows(~blank)
    center, scale = screening.scaling(data.X, numeric[kept])
    n_students = len(np.unique(data.students))
    reason = screening.too_few_attempts(len(data), n_students, settings)
    fit = LevelFit(
        level=data.level,
        status="skipped" if reason else "clustered",
        reason=reason,
        n_attempts=len(data),
        n_students=n_students,
        variables=data.names,
        dropped=unfit | dropped,
        patterns=data.X,
        weights=np.ones(len(data), np.int64),
        center=center,
        scale=scale,
        theta=settings.theta,
    )
    rows = fit.scaled(data.X)
    patterns, trials, weights = gathered(rows, data.trials)
    fit = replace(fit, patterns=patterns, trials=trials, weights=weights.astype(np.int64))
    return replace(fit, families=families.learned(found, rows, data.variables)), training


def _grouped_by_choice(fit: LevelFit, training: LevelData) -> LevelFit:
    """Give each answer a group. That is a description, so no check applies."""
    # How often the chosen thing was done makes no further group.
    variables = training.on(fit.variables).variables
    answers = [v.name if v.kind == "choice" else v.family for v in variables]
    answer_of = np.array([0, *pd.factorize(pd.Series(answers))[0] + 1])
    given = answer_of[fit.families[0].codes(fit.patterns)]
    labels = Space.training(fit).filled.renumber(given)
    group_of = np.full(answer_of.max() + 1, -1)
    group_of[given] = labels
    model = {"groups": group_of[answer_of]}
    solution = Solution(CHOICE, int(labels.max()) + 1, labels, np.nan, None, model)
    reason = (
        f"Attempts differ in a single choice ({fit.families[0].name}), so they are grouped by it. "
        "These groups are not clusters, and no check applies to them."
    )
    chosen = (CHOICE, solution.k)
    return replace(fit, status="single choice", reason=reason, solutions=(solution,), chosen=chosen)


def _null_check(fit: LevelFit, training: LevelData, settings: Settings) -> NullCheck:
    seed = task_seed(settings.seed, fit.level, "null")
    plan = ties.plan(fit, training.rows(ties.drawn(training, CHECKED_STUDENTS, seed)))
    rows = plan.copies.rows
    shuffled, dealt = covariation_p(plan.copies, plan.tied, settings.null_copies, seed)
    amount_only = shuffled <= settings.null_alpha < dealt and np.cov(rows.T)[~plan.tied].sum() > 0
    p_value = max(shuffled, dealt)
    return NullCheck(
        p_value, settings.null_copies, p_value <= settings.null_alpha, bool(amount_only)
    )


def pattern_index(fit: LevelFit, data: LevelData) -> np.ndarray:
    """Return the training pattern that each attempt equals, or -1."""
    data = data.on(fit.variables)
    return Space.training(fit).index_of(fit.scaled(data.X), data.trials)


def assign(fit: LevelFit, solution: Solution, data: LevelData) -> np.ndarray:
    """Return the cluster of each attempt, or -1 if it fits none or nothing is known of it.

    An attempt equal to a training pattern gets that pattern's cluster; the model places the rest.
    """
    data = data.on(fit.variables)
    space, rows, trials = Space.training(fit), fit.scaled(data.X), data.trials
    if solution.algorithm == CHOICE:
        codes = fit.families[0].codes(rows)
        return np.where(codes < 0, -1, solution.model["groups"][codes])
    index = space.index_of(rows, trials)
    labels, new = solution.labels[index].astype(np.int64), index < 0
    if new.any():
        clusters = Clusters(solution.labels, solution.model, solution.theta)
        asked = None if trials is None else trials[new]
        labels[new] = space.assign(solution.algorithm, clusters, rows[new], asked)
    labels[np.isnan(rows).all(axis=1)] = -1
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
    space, k = Space.training(fit), int(k)
    seed = task_seed(settings.seed, fit.level, algorithm)
    [clusters] = space.solve(algorithm, [k], seed, checked.theta)
    if theta is None and clusters.labels.max() + 1 > k:
        return None
    return _solution(algorithm, k, clusters, space.filled.rows.astype(np.float64), space.weights)


def at_theta(fit: LevelFit, theta: float | None, settings: Settings) -> LevelFit:
    """Return the fit with ROCK, the agreements and the choice redone at theta (None: search).

    The shuffled copy is not clustered again, so ROCK's pairs have no `shuffled_kappa`.
    """
    settings = replace(settings, theta=theta)
    redo = [n for n in settings.algorithms if ALGORITHMS[n].uses_theta and _applies(fit, n)]
    if not fit.swept or settings.theta == fit.theta or not redo:
        return fit
    space = Space.training(fit)
    found = _run(space, redo, screening.k_range(len(space), settings), settings)
    fresh, notes = _solutions(space, found, settings)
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
        agreements=_agreements(solutions, space.weights, shuffled),
        notes=(*notes, *(note for note in fit.notes if not note.startswith(titles))),
        theta=settings.theta,
    )
    return decide(fit, settings)


def rock_reach(fit: LevelFit, settings: Settings) -> pd.DataFrame:
    """Return the clusters that ROCK leaves at each theta (rows, rising) when asked for each k.

    It reaches k where the value equals k. The table is empty where ROCK cannot run.
    """
    ks = pd.Index(screening.k_range(len(fit.patterns), settings), name="k")
    if not fit.swept or not _applies(fit, "rock"):
        return pd.DataFrame(index=pd.Index([], name="theta", dtype=float), columns=ks[:0])
    seed = task_seed(settings.seed, fit.level, "rock")
    left = rock_search.clusters_left(Space.training(fit).seen_by("rock"), seed)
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
    space: Space, ks: range, found: _Found, settings: Settings
) -> tuple[tuple[int, float], ...]:
    """Return the log evidence for one cluster and for each k, whichever algorithms are chosen."""
    name = space.fit.weighed_on
    more = _run(space, [name], [1] if name in found else [1, *ks], settings)[name]
    tried = [(k, c) for k, c in [*more, *found.get(name, [])] if isinstance(c, Clusters)]
    return tuple((k, c.evidence) for k, c in tried if c.evidence is not None)


def _run(space: Space, algorithms: Sequence[str], ks: Sequence[int], settings: Settings) -> _Found:
    seeds = {name: task_seed(settings.seed, space.fit.level, name) for name in algorithms}
    return {name: _try_each(name, space, ks, seed, settings.theta) for name, seed in seeds.items()}


def _solutions(
    space: Space, found: _Found, settings: Settings
) -> tuple[tuple[Solution, ...], list[str]]:
    """Return the solutions that have k clusters, and notes, each led by its algorithm's title."""
    solutions, notes = [], []
    rows = space.filled.rows.astype(np.float64)
    for name, tried in found.items():
        algorithm, missed = ALGORITHMS[name], []
        for k, clusters in tried:
            if isinstance(clusters, Exception):
                notes.append(f"{algorithm.title} failed at k = {k}: {clusters}")
            elif clusters.labels.max() + 1 != k:
                missed.append(k)
            else:
                solutions.append(_solution(name, k, clusters, rows, space.weights))
                notes += [clusters.note] if clusters.note else []
        if missed:
            theta = "any theta" if settings.theta is None else f"theta {settings.theta:g}"
            where = f" at {theta}" if algorithm.uses_theta else ""
            notes.append(f"{algorithm.title} did not reach k = {listing(missed, 9, 'or')}{where}.")
    return tuple(solutions), list(dict.fromkeys(notes))


def _try_each(
    name: str, space: Space, ks: Sequence[int], seed: int, theta: float | None
) -> list[tuple[int, Clusters | Exception]]:
    """Solve all ks together, which lets them share work; after a failure, solve each alone."""
    try:
        return list(zip(ks, space.solve(name, ks, seed, theta), strict=True))
    except (ValueError, ArithmeticError) as error:
        if len(ks) == 1:
            return [(ks[0], error)]
        return [result for k in ks for result in _try_each(name, space, [k], seed, theta)]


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
    fit: LevelFit, training: LevelData, ks: range, settings: Settings
) -> dict[_Pair, float]:
    """Return the kappa that each pair of algorithms reaches on one copy without structure."""
    seed = task_seed(settings.seed, fit.level, "shuffled")
    sample = training.rows(ties.drawn(training, SHUFFLED_ATTEMPTS, seed, one_each=False))
    copies = ties.plan(fit, sample).copies
    rows = copies.one(seed)
    if copies.trials is not None:
        rows = np.where(copies.trials > 0, rows, np.float32(np.nan))
    space = Space(fit, *gathered(rows, copies.trials))
    found = _run(space, fit.algorithms, ks[: max(len(space) - ks[0] + 1, 0)], settings)
    solutions = _solutions(space, found, settings)[0]
    return {(p.k, p.first, p.second): p.kappa for p in _agreements(solutions, space.weights, {})}
