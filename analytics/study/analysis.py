"""From a log to a study: every level swept, chosen, assigned and judged."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial, reduce
from importlib.metadata import version
from itertools import chain
from operator import attrgetter, call
from typing import Any

import numpy as np
import pandas as pd

import analytics.study.continuing as continuing
from analytics import __version__
from analytics.coding import code
from analytics.coding.attempts import Attempts
from analytics.errors import InputError
from analytics.lasting.finding import Earlier, Game, find_strategies
from analytics.lasting.results import Strategies
from analytics.logs import Log
from analytics.recipe.labels import telling
from analytics.strategies.class_fits import class_fits
from analytics.strategies.clusters import LevelClusters
from analytics.strategies.holdout import split_students
from analytics.strategies.labels import too_few_outcomes
from analytics.strategies.level_data import LevelData
from analytics.strategies.restating import restating
from analytics.strategies.results import LevelFit, Solution
from analytics.strategies.review import solutions_at
from analytics.strategies.settings import Settings
from analytics.strategies.sweep import fit_level, pattern_index
from analytics.strategies.trust import judge, place
from analytics.study.model import Override, Study
from analytics.study.names import STRATEGIES, with_name
from analytics.tasks import Progress, is_remote, run_tasks
from analytics.wording import count, listing

LIBRARIES = ("numpy", "numba", "scikit-learn", "scipy", "pandas")
_SPLIT = attrgetter("seed", "holdout_share", "min_students_for_holdout")


def analyze(
    log: Log | Study,
    settings: Settings | None = None,
    *,
    like: Study | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    **changes: Any,
) -> Study:
    """Cluster and label every level of a log, and find the strategies that last across them.

    Parameters
    ----------
    log : what `read_log` gave; or a study, to refit its stored attempts.
    settings : by default those of `like`, or else `Settings()`.
    like : a study whose settings, overrides and names are kept wherever they still apply.
    jobs : threads; by default every core. The result does not depend on it.
    progress : called with the work done and the total; raise from it to cancel.
    changes : fields of `Settings`, such as `seed=1`.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import SAMPLES
    >>> sample = SAMPLES["number_jumble"]  # simulated
    >>> study = pl.analyze(pl.read_log(sample.files, sample.recipe), holdout_share=0, k_max=4)
    >>> study.status("Mul_1")[0], len(study.clusters)
    ('clustered', 3)
    """
    if isinstance(log, Study):
        like = like or log
        study = Study(log.recipe, attempts=log.attempts, sources=log.sources, results=log.results)
    else:
        study = Study(log.recipe, attempts=code(log), sources=log.files)
    like = like or Study()
    settings = replace(settings or like.settings, **changes)
    students = list(study.attempts.table["student"].cat.categories)
    if not students:
        raise InputError("There are no attempts to analyze. Check the log and the filters.")
    # Codes in place of ids would draw another holdout, and the repeat would not be one.
    if isinstance(log, Study) and not log.scored and _SPLIT(settings) == _SPLIT(log.settings):
        holdout = log.holdout
    else:
        holdout = tuple(sorted(split_students(students, settings)))
    study = replace(
        study,
        settings=settings,
        holdout=holdout,
        forced=like.forced,
        names=like.names,
        versions={"playlens": __version__} | {name: version(name) for name in LIBRARIES},
    )
    if (known := continuing.known_attempts(like, study)) is not None:
        study = continuing.with_news(like, study, known)
    earlier = continuing.earlier_strategies(like, study, known)

    left_out = restating(study.attempts, ~study.is_holdout)
    left_out = {name: why for name, why in left_out.items() if not study.recipe.picks.keeps(name)}
    study = replace(study, left_out=left_out, telling=telling(study.recipe.labels))
    wanted = like.dormant | like.overrides
    levels = ((partial(_analyze_level, _Task.of(study, n), wanted.get(n)),) for n in study.levels)
    across = partial(find_strategies, _game(study, earlier))
    if is_remote():
        # This task holds students' ids and classes, so it stays on this machine.
        results = chain(
            [across()], run_tasks(call, levels, jobs, progress, len(study.levels), False)
        )
    else:
        # The one long task goes first, so that the levels fill the other cores meanwhile.
        tasks = chain([(across,)], levels)
        results = chain(run_tasks(call, tasks, jobs, progress, len(study.levels) + 1, False))
    found_by_level, strategies = {}, Strategies()
    for result in results:
        if isinstance(result, Strategies):
            strategies = result
        else:
            found_by_level[result[0].level] = result
    fits, clustered, overrides = {}, {}, {}
    for fit, found, kept in map(found_by_level.__getitem__, study.levels):
        fits[fit.level] = fit
        if found:
            clustered[fit.level] = found
        if kept:
            overrides[fit.level] = kept
    dormant = {level: choice for level, choice in wanted.items() if level not in fits}
    study = replace(study, fits=fits, clustered=clustered, overrides=overrides, dormant=dormant)
    lost = wanted.keys() - overrides.keys() - dormant.keys()
    study = replace(study, strategies=strategies, notes=_notes(study, lost)).named()
    return continuing.with_earlier_names(like, study)


def _game(study: Study, earlier: Earlier | None = None) -> Game:
    holdout = study.attempts.table["student"].cat.categories.isin(study.holdout)
    return Game(study.attempts, holdout, study.settings, study.left_out, study.telling, earlier)


def with_strategies(study: Study, k: int) -> Study:
    """Return the study with another number of strategies. Its clusters stay as they are.

    Parameters
    ----------
    study : an analyzed study. A scored one is frozen.
    k : the number of strategies, up to 16; 1 uses none, and 0 goes back to the rule's number.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import SAMPLES
    >>> study = pl.open_study(SAMPLES["beanstalk"].analyzed)  # simulated
    >>> len(pl.with_strategies(study, 3).strategy_table)
    3
    """
    if study.scored:
        raise InputError(
            "A scored study's strategies are frozen. Change the original study instead."
        )
    study = replace(study, settings=replace(study.settings, strategies=k))
    return replace(study, strategies=find_strategies(_game(study))).named([STRATEGIES])


def carried_over(old: Study, new: Study) -> Study:
    """`new`, with the names and the further results of a study that it takes the place of."""
    kept = new if new.levels or not old.levels else old
    names = reduce(with_name, new.names, old.names)
    merged = replace(kept, names=names, results=old.results).named()
    return reduce(Study.adding, new.results, merged)


def level_settings(study: Study, level: str) -> Settings:
    """The study's settings, with the size limits lifted on a forced level."""
    if level not in study.forced:
        return study.settings
    lifted: dict[str, Any] = {
        "min_attempts": 4,
        "min_students": 1,
        "min_variables": 1,
        "pattern_share": 1.0,
    }
    return replace(study.settings, rare=min(study.settings.rare, 1), **lifted)


@dataclass(frozen=True, eq=False)
class _Task:
    """All that the work on one level needs. `holdout` and `outcomes` go with the rows of `data`."""

    data: LevelData
    holdout: np.ndarray
    outcomes: np.ndarray
    settings: Settings
    left_out: dict[str, str]
    telling: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, study: Study, level: str) -> "_Task":
        data = LevelData.of(study.attempts, level)
        rows = study.attempts.rows[level]
        holdout, outcomes = study.is_holdout[rows], study.attempts.table["outcome"].to_numpy()[rows]
        left_out = {name: study.left_out[name] for name in data.names if name in study.left_out}
        return cls(data, holdout, outcomes, level_settings(study, level), left_out, study.telling)

    def sweep(self, theta: float | None) -> LevelFit:
        training = self.data.rows(~self.holdout)
        fit = fit_level(training, replace(self.settings, theta=theta), self.left_out, self.telling)
        return replace(fit, class_fits=class_fits(fit, self.data, self.holdout))

    def apply(self, fit: LevelFit, solution: Solution | None) -> LevelClusters | None:
        if solution is None:
            return None
        placed = place(fit, solution, self.data, self.holdout, self.settings.seed)
        clusters = (
            replace(cluster, few_outcomes=too_few_outcomes(self.outcomes[placed.members == c]))
            for c, cluster in enumerate(judge(fit, placed, self.data, self.holdout, self.settings))
        )
        return replace(placed, clusters=tuple(clusters))


def _analyze_level(
    task: _Task, override: Override | None
) -> tuple[LevelFit, LevelClusters | None, Override | None]:
    """Returns the override too, if it still applies."""
    usual = task.sweep(task.settings.theta)
    fit = _fit_for(task, usual, override)
    solution = _pick(fit, override)
    if override and override.algorithm and not solution:
        fit, override, solution = usual, None, _pick(usual, None)
    return fit, task.apply(fit, solution), override


def _fit_for(task: _Task, fit: LevelFit, override: Override | None) -> LevelFit:
    """The level's sweep at the override's theta, so that all its figures are of one theta."""
    if fit.theta != task.settings.theta:
        fit = task.sweep(task.settings.theta)
    if override is None or override.theta is None or override.algorithm is None:
        return fit
    held = fit.solution(override.algorithm, override.k)
    searched = fit.theta is None and held is not None and held.theta == override.theta
    return fit if searched or fit.theta == override.theta else task.sweep(override.theta)


def _pick(fit: LevelFit, override: Override | None) -> Solution | None:
    if override is None:
        return fit.solution(*fit.chosen) if fit.chosen else None
    return fit.solution(override.algorithm, override.k) if override.algorithm else None


def _notes(study: Study, lost: Collection[str]) -> tuple[str, ...]:
    attempts: Attempts = study.attempts
    notes = []
    few = len(attempts.students) < study.settings.min_students_for_holdout
    if not study.holdout and study.settings.holdout_share and few:
        notes.append(
            f"No students were held out: the log has {count(len(attempts.students), 'student')}, "
            f"and a holdout needs {study.settings.min_students_for_holdout} or more."
        )
    for reason in dict.fromkeys(study.left_out.values()):
        names = [name for name, why in study.left_out.items() if why == reason]
        notes.append(f"Left out, as each {reason}: {listing(names)}.")
    if lost:
        notes.append(f"Overrides that no longer apply were dropped on {listing(sorted(lost))}.")
    return tuple(notes)


def override(study: Study, level: str, choice: Override | None) -> Study:
    """Return the study with the user's choice of solution on one level.

    Parameters
    ----------
    study : an analyzed study. A scored one is frozen.
    level : the level's name.
    choice : an `Override`, or None to go back to the rule's solution.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import SAMPLES
    >>> study = pl.open_study(SAMPLES["beanstalk"].analyzed)  # simulated
    >>> len(pl.override(study, "2-9", pl.Override("kmeans", k=2)).clusters.loc["2-9"])
    2
    """
    swept = _editable(study, level)
    task = _Task.of(study, level)
    fit = _fit_for(task, swept, choice)
    solution = _pick(fit, choice)
    if choice and choice.algorithm and not solution:
        raise InputError(
            f"{choice.algorithm} has no solution with {count(choice.k, 'cluster')} on level "
            f"{level}. Try another k, or for ROCK another theta."
        )
    return _with_level(study, fit, task.apply(fit, solution), choice)


def force(study: Study, level: str, lifted: bool = True) -> Study:
    """Sweep a level that was skipped for its size with the size limits lifted, or put them back."""
    _editable(study, level)
    others = tuple(other for other in study.forced if other != level)
    study = replace(study, forced=(*others, level) if lifted else others)
    return _with_level(study, *_analyze_level(_Task.of(study, level), None))


def _editable(study: Study, level: str) -> LevelFit:
    if study.scored:
        raise InputError("A scored study's clusters are frozen. Change the original study instead.")
    if level not in study.fits:
        raise InputError(f"There is no level {level!r}. The levels are {listing(study.levels)}.")
    return study.fits[level]


def _with_level(
    study: Study, fit: LevelFit, found: LevelClusters | None, choice: Override | None
) -> Study:
    clustered = {**study.clustered, fit.level: found}
    overrides = {**study.overrides, fit.level: choice}
    changed = replace(
        study,
        fits={**study.fits, fit.level: fit},
        clustered={level: c for level in study.levels if (c := clustered.get(level))},
        overrides={level: o for level in study.levels if (o := overrides.get(level))},
    )
    return changed.named([fit.level])


def cluster_sizes(study: Study, fit: LevelFit, k: int) -> pd.DataFrame:
    """Training attempts and students in each cluster of each solution at one k."""
    training = ~study.is_holdout[study.attempts.rows[fit.level]]
    data = LevelData.of(study.attempts, fit.level).rows(training)
    index = pattern_index(fit, data)
    index, students, rows = index[index >= 0], data.students[index >= 0], []
    for solution in solutions_at(fit, k):
        members = solution.labels[index]
        for c, attempts in enumerate(np.bincount(solution.labels, fit.weights).astype(int)):
            rows.append(
                (solution.algorithm, c + 1, attempts, len(np.unique(students[members == c])))
            )
    return pd.DataFrame(rows, columns=["algorithm", "cluster", "attempts", "students"])
