"""Patterns as an analysis of a study."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from analytics.contract.analysis import Analysis
from analytics.errors import InputError
from analytics.logs import Log
from analytics.recipe import Recipe
from analytics.sequences import report
from analytics.sequences.activity import TEAM_ROLES, Activity, activity_of, read_events
from analytics.sequences.result import PatternStudy
from analytics.sequences.search import find_patterns
from analytics.sequences.settings import ABSTRACTIONS, CUTS, PatternSettings
from analytics.sequences.traits import CLUSTER, GROUP, LABEL, OUTCOME

if TYPE_CHECKING:
    from analytics.study.inputs import Inputs

PATTERNS = "patterns"


def activity_in(
    inputs: "Inputs",
    of_study: bool = False,
    roles: Mapping[str, Any] | None = None,
    dates: str | None = None,
    answers: Mapping[str, str] | None = None,
) -> Activity:
    """The events of the study's log, or else of this analysis's files, or else those stored."""
    team = {role: name for role, name in (roles or {}).items() if role in TEAM_ROLES}
    usual = {role: name for role, name in (roles or {}).items() if role not in TEAM_ROLES}
    if of_study:
        log = inputs.log()
    elif paths := inputs.files(PATTERNS):
        depends = (paths, inputs.recipe, usual, dates, answers)
        log = inputs.memo("patterns' log", depends, lambda: _read(inputs, usual, dates, answers))
        inputs.for_own_log()
    elif stored := inputs.study.latest(PATTERNS):
        return inputs.again(stored).activity
    else:
        raise InputError("The study holds no events. Give the log too.")
    attempts = inputs.attempts() if inputs.is_studys(log) else None
    labels = None if attempts is None else inputs.study.own_prints
    return inputs.memo("activity", (log, labels, team), lambda: activity_of(log, attempts, **team))


def _read(
    inputs: "Inputs", roles: dict[str, Any], dates: str | None, answers: Mapping[str, str] | None
) -> Log:
    paths = inputs.files(PATTERNS)
    recipes = [Recipe.load(path) for path in paths if path.suffix.lower() == ".toml"]
    files = [path for path in paths if path.suffix.lower() != ".toml"]

    def read(recipe: Recipe) -> Log:
        return read_events(files, recipe.replace(dates=dates or recipe.dates), answers, **roles)

    if recipes or not inputs.study.levels:
        return read(next(iter(recipes), Recipe()))
    try:
        return read(inputs.recipe)
    except InputError:  # it may be another log, such as the same class's teamwork
        log = read(Recipe())
    filters = inputs.recipe.filters_for(log.recipe.roles.student or (), log.table.has)
    return read(log.recipe.replace(filters=filters)) if filters else log


def _search(inputs: "Inputs", source: dict, settings: PatternSettings) -> PatternStudy:
    """`source` has the arguments of `activity_in`."""
    activity = activity_in(inputs, **source)
    stored = inputs.study.evidence.get(PATTERNS)
    if stored and stored.activity is activity and stored.settings == settings:
        return stored
    result = find_patterns(activity, settings, inputs.progress)
    if result.settings.compare in (CLUSTER, LABEL) and not (stored and stored.activity is activity):
        inputs.attempts(labelled=True)
    return result


ANALYSES = (
    Analysis(
        kind=PATTERNS,
        title="Patterns",
        page="patterns",
        result=PatternStudy,
        areas={PATTERNS: "A log, with any table of scores or recipe"},
        run=_search,
        name=lambda result: "Sequences",
        tables=report.tables,
        sections=report.sections,
        students={"activity.events": ("student",)},
        clocks={"activity.events": ("time",)},
        own_words=(*CUTS, *ABSTRACTIONS, OUTCOME, CLUSTER, LABEL, GROUP, "student", "group"),
    ),
)
