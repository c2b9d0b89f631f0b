"""Running a further analysis on a study, and recording what it was made from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from analytics import registry
from analytics.errors import InputError
from analytics.logs import Log
from analytics.recipe import Recipe
from analytics.recipe.labels import Tone
from analytics.study import results
from analytics.study.model import Study
from analytics.study.results import FILTERS, LABELS, LOG, RESULT, Prints, Result
from analytics.tasks import Progress

T = TypeVar("T")


def _afresh(_name: str, _depends: object, compute: Callable[[], T]) -> T:
    return compute()


@dataclass(eq=False)
class Inputs:
    """All that an analysis may read. What it takes is noted in `used`.

    `areas` has its files. `recipe` is the one to read with, and `read` gives the log, if there is
    one. With `memo`, a page keeps what was read while only a later choice changes.
    """

    study: Study
    areas: Mapping[str, Sequence[Path]]
    recipe: Recipe
    read: Callable[[], Log | None] = lambda: None
    memo: Callable[[str, object, Callable[[], Any]], Any] = _afresh
    progress: Progress | None = None
    used: Prints = field(default_factory=dict)
    simulated: bool = False

    def files(self, area: str) -> list[Path]:
        paths = list(self.areas.get(area, ()))
        self.used |= results.file_prints({area: paths})
        self.simulated |= results.is_simulated(path.name for path in paths)
        return paths

    def file(self, area: str) -> Path | None:
        first, *others = self.files(area) or [None]  # type: ignore[list-item]
        if first and others:
            raise InputError(f"Give one file here, not both {first.name} and {others[0].name}.")
        return first

    def for_own_log(self) -> Recipe:
        """What of the recipe holds for another log of these students: who is left out."""
        self.used[FILTERS] = results.filters_print(self.recipe)
        roles = Recipe().roles.replace(student=self.recipe.roles.student)
        return Recipe(roles=roles, filters=self.recipe.student_filters)

    def log(self) -> Log:
        if (log := self.read()) is None:
            raise InputError("This needs the log. Upload it on the Log page first.")
        self.took(log)
        return log

    def took(self, log: Log) -> bool:
        """Note that a log was used. Return whether it is the one that the study has analyzed."""
        own = self.memo("log print", log, lambda: results.log_print(log))
        self.used[LOG] = own
        self.simulated |= results.is_simulated([*log.files, log.recipe.name])
        return own == self.study.own_prints.get(LOG)

    def is_studys(self, log: Log) -> bool:
        return replace(self, used={}).took(log)

    def attempts(self, labelled: bool = False) -> pd.DataFrame:
        """The study's assignments. Only if `labelled` do its clusters and labels count."""
        if not self.study.levels:
            raise InputError("The study has no attempts to go by. Analyze a log first.")
        self.used |= {key: self.study.own_prints[key] for key in (LOG, *[LABELS] * labelled)}
        self.simulated |= self.study.simulated
        return self.study.assignments

    @property
    def bands(self) -> dict[str, Tone]:
        return self.study.cohort.bands

    def result(self, kind: str) -> Any:
        """The latest result of another analysis, to build on; or None."""
        if (found := self.study.latest(kind)) is None:
            return None
        self.used[f"{RESULT}:{kind}"] = self.study.own_prints[f"{RESULT}:{kind}"]
        return self.again(found)

    def again(self, found: Result) -> Any:
        """A stored result's value, to make again from the data that it holds."""
        self.used |= found.made_from
        self.simulated |= found.simulated
        return found.value


def run_analysis(kind: str, inputs: Inputs, name: str = "", **options: Any) -> Result:
    inputs, analysis = replace(inputs, used={}, simulated=False), registry.analysis(kind)
    value = analysis.run(inputs, **options)
    return Result(kind, name or analysis.name(value), value, inputs.used, inputs.simulated)


def with_result(study: Study, result: Result) -> Study:
    """The study with a new result, and with those that built on the old one made again."""
    study, key = study.adding(result), f"{RESULT}:{result.kind}"
    for old in study.results:
        refreshed = registry.analysis(old.kind).refreshed if key in old.made_from else None
        if refreshed and study.stale(old):
            inputs = Inputs(study, {}, study.recipe)
            try:
                value = refreshed(old.value, inputs)
            except InputError:
                continue  # it stays, marked as stale
            new = replace(old, value=value, made_from=inputs.used, simulated=inputs.simulated)
            study = replace(study, results=tuple(new if r is old else r for r in study.results))
    return study
