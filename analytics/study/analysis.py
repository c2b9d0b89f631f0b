"""From a log to a study: every level swept, chosen, assigned and judged."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from importlib.metadata import version
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from analytics import __version__
from analytics.coding import code
from analytics.coding.attempts import Attempts
from analytics.errors import InputError
from analytics.logs import Log
from analytics.strategies.clusters import LevelClusters
from analytics.strategies.holdout import split_students
from analytics.strategies.profiles import level_values
from analytics.strategies.results import LevelFit, Solution
from analytics.strategies.review import solutions_at
from analytics.strategies.settings import Settings
from analytics.strategies.sweep import encode, fit_level, pattern_index, solve
from analytics.strategies.trust import judge, place
from analytics.study.carrying import carry_names
from analytics.study.model import Override, Study
from analytics.tasks import Progress, run_tasks
from analytics.wording import count, listing

LIBRARIES = ("numpy", "numba", "scikit-learn", "scipy", "pandas")
_SPLIT = attrgetter("seed", "holdout_share", "min_students_for_holdout")


@dataclass(frozen=True, eq=False)
class LevelData:
    """One level's attempts on the variables offered to clustering: all that a task needs."""

    level: str
    X: np.ndarray
    names: list[str]
    numeric: np.ndarray
    students: np.ndarray
    holdout: np.ndarray

    @classmethod
    def of(cls, study: Study, level: str) -> "LevelData":
        attempts, rows = study.attempts, study.attempts.rows[level]
        columns, values = level_values(attempts, rows)
        offered = [j for j, column in enumerate(columns) if not attempts.variables[column].left_out]
        variables = [attempts.variables[column] for column in columns[offered]]
        return cls(
            level,
            values[:, offered],
            [variable.name for variable in variables],
            np.array([variable.numeric for variable in variables], dtype=bool),
            attempts.table["student"].array.codes[rows],
            study.is_holdout[rows],
        )

    def on(self, variables: tuple[str, ...]) -> np.ndarray:
        """The attempts on `variables`, by name. One that never occurs here is 0."""
        at = {name: j for j, name in enumerate(self.names)}
        padded = np.column_stack([self.X, np.zeros(len(self.X), dtype=self.X.dtype)])
        return np.ascontiguousarray(padded[:, [at.get(name, -1) for name in variables]])


def analyze(
    log: Log | Study,
    settings: Settings | None = None,
    *,
    like: Study | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    **changes: Any,
) -> Study:
    """Cluster every level of a log, or of a study's stored attempts, and label the clusters.

    `changes` are fields of `Settings`, such as `seed=1`. Settings, overrides and cluster names
    are taken from `like` wherever they still apply. The result does not depend on `jobs`.
    """
    if isinstance(log, Study):
        like = like or log
        study = Study(log.recipe, attempts=log.attempts, sources=log.sources, evidence=log.evidence)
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
        forced=tuple(level for level in like.forced if level in study.attempts.rows),
        versions={"playlens": __version__} | {name: version(name) for name in LIBRARIES},
    )

    tasks = (
        (LevelData.of(study, level), level_settings(study, level), like.overrides.get(level))
        for level in study.levels
    )
    fits, clustered, overrides = {}, {}, {}
    for fit, found, kept in run_tasks(_analyze_level, tasks, jobs, progress, len(study.levels)):
        fits[fit.level] = fit
        if found:
            clustered[fit.level] = found
        if kept:
            overrides[fit.level] = kept
    study = replace(study, fits=fits, clustered=clustered, overrides=overrides)
    study, unnamed = carry_names(like, study)
    return replace(study, notes=_notes(study, like.overrides.keys() - overrides.keys(), unnamed))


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


def _analyze_level(
    data: LevelData, settings: Settings, override: Override | None
) -> tuple[LevelFit, LevelClusters | None, Override | None]:
    """Returns the override too, if it still applies."""
    # A variable seen only among holdout students must not even be named to the fit.
    train = data.X[~data.holdout]
    seen = (train != 0).any(axis=0)
    names = [name for name, kept in zip(data.names, seen, strict=True) if kept]
    X, students = np.ascontiguousarray(train[:, seen]), data.students[~data.holdout]
    fit = fit_level(data.level, X, names, data.numeric[seen], students, settings)
    solution = _pick(fit, override, settings)
    if override and override.algorithm and not solution:
        override, solution = None, _pick(fit, None, settings)
    return fit, _apply(fit, solution, data, settings), override


def _pick(fit: LevelFit, override: Override | None, settings: Settings) -> Solution | None:
    if override is None:
        return fit.solution(*fit.chosen) if fit.chosen else None
    if override.algorithm is None or not fit.solutions:
        return None
    if override.theta is None:
        return fit.solution(override.algorithm, override.k)
    found = solve(fit, override.algorithm, override.k, override.theta, settings)
    return found if found and found.labels.max() + 1 == override.k else None


def _apply(
    fit: LevelFit, solution: Solution | None, data: LevelData, settings: Settings
) -> LevelClusters | None:
    if solution is None:
        return None
    X = data.on(fit.variables)
    placed = place(fit, solution, X, data.holdout, settings.seed)
    return replace(placed, clusters=judge(fit, placed, X, data.students, data.holdout, settings))


def _notes(study: Study, lost: Collection[str], unnamed: Collection[str]) -> tuple[str, ...]:
    attempts: Attempts = study.attempts
    notes = []
    if not study.holdout and study.settings.holdout_share:
        notes.append(
            f"No students were held out: the log has {count(len(attempts.students), 'student')}, "
            f"and a holdout needs {study.settings.min_students_for_holdout} or more."
        )
    if lost:
        notes.append(f"Overrides that no longer apply were dropped on {listing(sorted(lost))}.")
    if unnamed:
        notes.append(f"These clusters changed too much to keep their names: {listing(unnamed)}.")
    return tuple(notes)


def override(study: Study, level: str, choice: Override | None) -> Study:
    """Use the user's `choice` on one level, or with None go back to the rule's."""
    fit, settings = _editable(study, level), level_settings(study, level)
    solution = _pick(fit, choice, settings)
    if choice and choice.algorithm and not solution:
        raise InputError(
            f"{choice.algorithm} has no solution with {count(choice.k, 'cluster')} on level "
            f"{level}. Try another k, or for ROCK another theta."
        )
    found = _apply(fit, solution, LevelData.of(study, level), settings)
    return _with_level(study, fit, found, choice)


def force(study: Study, level: str) -> Study:
    """Sweep a level that was skipped for its size, with the size limits lifted."""
    _editable(study, level)
    study = replace(study, forced=(*study.forced, level))
    data, settings = LevelData.of(study, level), level_settings(study, level)
    return _with_level(study, *_analyze_level(data, settings, None))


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
    if fit.level in study.shelved:
        shelf = replace(study, clustered={fit.level: study.shelved[fit.level]})
        changed = carry_names(shelf, changed)[0]
    changed, lost = carry_names(study, changed)
    shelved = {fit.level: study.clustered[fit.level]} if lost else {}
    return replace(changed, shelved=study.shelved | shelved)


def cluster_sizes(study: Study, fit: LevelFit, k: int) -> pd.DataFrame:
    """Training attempts and students in each cluster of each solution at one k."""
    data = LevelData.of(study, fit.level)
    index = pattern_index(fit, encode(fit, data.on(fit.variables)[~data.holdout]))
    students, rows = data.students[~data.holdout], []
    for solution in solutions_at(fit, k):
        members = solution.labels[index]
        for c, attempts in enumerate(np.bincount(solution.labels, fit.weights).astype(int)):
            rows.append(
                (solution.algorithm, c + 1, attempts, len(np.unique(students[members == c])))
            )
    return pd.DataFrame(rows, columns=["algorithm", "cluster", "attempts", "students"])
