"""A log as read: its events, students and complete recipe."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from analytics.errors import Caution
from analytics.logs.conditions import ACTION
from analytics.logs.outcomes import attempt_outcomes
from analytics.logs.proposing.proposal import Proposal
from analytics.logs.table import Table
from analytics.recipe import OutcomeRule, Recipe


@dataclass(frozen=True, eq=False)
class Log:
    """A log as read. It holds the raw columns, so it stays in memory and is never saved.

    `events` has one row per kept event, sorted by student (as text), attempt as played, and time:

    - `student`, `level`, `action`: categoricals of text (the action is "" where there is none);
    - `attempt_id`: 0, 1, ... through the whole log, the attempt's row in `Attempts.table`;
    - `time`: seconds, NaN without a time role; `step`: sorts a student's events as played;
    - `outcome`: what this event says, 1.0, 0.0 or NaN; `joined`: it came from an event file.

    `table` has every column of every file, row for row with `events`. `students` is indexed by
    student. `rows` counts the rows of the log and its event files, rejected and filtered included.
    `proposals` has each role, and "attempts" where that rule was proposed. `ordered` is False when
    nothing says in what order a student's attempts were played.
    """

    recipe: Recipe
    events: pd.DataFrame = field(repr=False)
    table: Table = field(repr=False)
    students: pd.DataFrame = field(repr=False)
    rows: int
    rejected: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...]
    proposals: dict[str, Proposal] = field(repr=False)
    format: str | None
    files: tuple[str, ...]
    ordered: bool

    @property
    def warnings(self) -> tuple[str, ...]:
        """The notes on what changes the result: guesses, and rows that were left out or moved."""
        return tuple(note for note in self.notes if isinstance(note, Caution))

    @cached_property
    def outcomes(self) -> np.ndarray:
        """Each attempt's outcome: 1.0, 0.0 or NaN."""
        rule = (self.recipe.roles.outcome and self.recipe.outcome) or OutcomeRule()
        events = self.events
        return attempt_outcomes(events["attempt_id"].to_numpy(), events["outcome"].to_numpy(), rule)

    @property
    def columns(self) -> list[str]:
        """The columns that roles and rules can name."""
        return [name for name in self.table.names if name != ACTION]

    def column(self, name: str) -> pd.Series:
        """Return any column as text, row for row with `events`."""
        return self.table.column(name).series()
