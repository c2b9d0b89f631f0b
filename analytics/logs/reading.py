"""`read_log`: files and a recipe in; events and a complete recipe, or a question, out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs import steps
from analytics.logs.absurd import absurdities
from analytics.logs.assembly import Assembly
from analytics.logs.files import Source, read_all
from analytics.logs.log import Log
from analytics.logs.questions import Choice, Counts, Doubt, Question
from analytics.logs.stacking import by_shape
from analytics.logs.story import story
from analytics.logs.table import Table
from analytics.logs.times import AmbiguousDates
from analytics.recipe import Recipe

_STORY_ATTEMPTS = 3
_DATES = {
    "day-first": "Day first: 01/02 is 1 February",
    "month-first": "Month first: 01/02 is 2 January",
}


def read_log(
    sources: Source | Sequence[Source],
    recipe: Recipe | str | PathLike[str] | None = None,
    answers: Mapping[str, str] | None = None,
    **roles: str | Sequence[str] | None,
) -> Log:
    """Read one or more files as a log.

    Logs of one shape are stacked; side tables and second event files are told by their columns.
    Whatever the recipe leaves out is proposed, and `Log.recipe` is the result. Where two readings
    are about as likely and differ, `analytics.logs.Question` is raised, with a recipe for each.

    Parameters
    ----------
    sources : a file, a folder or a DataFrame; or a list of them.
    recipe : a `Recipe`, or the path of one.
    answers : the key of the choice to take, by a question's topic: {"dates": "day-first"}.
    roles : a column or a list of columns for `student`, `level`, `attempt`, `action`, `time`,
        `order`, `outcome`, `group` or `event_id`; [] for none. They override the recipe's.

    Examples
    --------
    >>> import analytics as pl
    >>> import pandas as pd
    >>> rows = {"who": ["a", "a", "b"], "stage": [1, 2, 1], "won": ["yes", "no", "yes"]}
    >>> log = pl.read_log(pd.DataFrame(rows), student="who", level="stage", outcome="won")
    >>> log.outcomes.tolist()
    [1.0, 0.0, 1.0]
    """
    many = list(sources) if isinstance(sources, list | tuple) else [sources]
    if not many:
        raise InputError("No log was given.")
    folders = [Path(path).parent for path in (recipe, *many) if isinstance(path, str | PathLike)]
    if not isinstance(recipe, Recipe):
        recipe = Recipe() if recipe is None else Recipe.load(recipe)
    reader = _Reader(by_shape(read_all(many)), folders)
    recipe, left = recipe.with_roles(**roles), dict(answers or {})
    while True:
        try:
            return reader.read(recipe)
        except Question as question:
            if question.topic not in left:
                raise
            recipe = question.choice(left.pop(question.topic)).recipe


class _Reader:
    def __init__(self, tables: list[Table], folders: list[Path]) -> None:
        self.tables, self.folders = tables, folders

    def read(self, recipe: Recipe) -> Log:
        joined = Assembly(recipe, self.tables, self.folders)
        try:
            roles = steps.start_roles(joined)
            log = steps.finish(joined, roles)
        except InputError as error:
            # A doubtful guess may be what went wrong.
            self._ask(joined.doubts, None)
            if isinstance(error, AmbiguousDates) and error.topic:
                raise AmbiguousDates(error.text, self._dates(recipe), error.topic) from None
            raise
        self._ask([*joined.doubts, *absurdities(log, roles)], log)
        return log

    def _try(self, recipe: Recipe) -> Log | None:
        """Read with the likeliest answer to any further question."""
        try:
            joined = Assembly(recipe, self.tables, self.folders)
            return steps.finish(joined, steps.start_roles(joined))
        except AmbiguousDates:
            return None if recipe.dates else self._try(recipe.replace(dates="day-first"))
        except InputError:
            return None

    def _ask(self, doubts: Sequence[Doubt], first: Log | None) -> None:
        for doubt in doubts:
            choices = list(self._tried(doubt, first))
            chosen_failed = bool(choices) and choices[0].key != doubt.choices[0].key
            if len(choices) > 1 or (choices and (doubt.pressing or chosen_failed)):
                raise Question(doubt.text, choices, doubt.topic)

    def _tried(self, doubt: Doubt, first: Log | None) -> Iterator[Choice]:
        """Yield the choices that can be read and that differ, each with its counts."""
        seen = []
        for choice in doubt.choices:
            log = first if first and choice is doubt.choices[0] else self._try(choice.recipe)
            if log is not None and (result := _result(log, doubt.by_rows)) not in seen:
                seen.append(result)
                options = choice.options or ("--choose", f"{doubt.topic}={choice.key}")
                told = tuple(story(log, attempts=_STORY_ATTEMPTS))
                yield replace(choice, options=options, counts=counts_of(log), story=told)

    def _dates(self, recipe: Recipe) -> list[Choice]:
        choices = (Choice(key, text, recipe.replace(dates=key)) for key, text in _DATES.items())
        return [c for one in choices for c in self._tried(Doubt("dates", "", (one,)), None)]


def counts_of(log: Log) -> Counts:
    return Counts(
        students=len(log.students),
        levels=len(log.events["level"].cat.categories),
        attempts=len(log.outcomes),
        solved=int((log.outcomes == 1).sum()),
        not_solved=int((log.outcomes == 0).sum()),
        rejected_rows=len(log.rejected),
    )


def _result(log: Log, by_rows: bool) -> tuple[object, ...]:
    """What two readings must share to be the same, whatever they call students and levels."""
    events = log.events
    order = np.lexsort((log.table.lines, log.table.sources.codes))
    parts = [events[name].cat.codes.to_numpy() for name in ("student", "level")]
    parts += [events["attempt_id"].to_numpy()]
    parts = [pd.factorize(part[order])[0] for part in parts]
    parts.append(np.nan_to_num(log.outcomes[events["attempt_id"]][order], nan=-1))
    cells = (
        [(name, hash(tuple(log.column(name).iloc[order[:5_000]]))) for name in log.columns]
        if by_rows
        else []
    )
    return (*(hash(part.tobytes()) for part in parts), *cells)
