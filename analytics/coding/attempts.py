"""Attempts x variables: what coding hands to every later step, and what a study stores."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

FOR_STRATEGIES = "for strategies only"
Kind = Literal["yes/no", "choice", "count", "number", "correct"]
"""What a family measures. "choice" is one of several values; "correct" is correct out of n."""


@dataclass(frozen=True)
class Tally:
    """How a variable follows from events, so that a check can code a shuffled copy of them.

    It counts an attempt's events with `mark`; with `after`, only those directly after an event
    with that mark, among the events marked `among` (-1: all). A 0/1 variable says that the count
    is at least `low` and under `high`.
    """

    mark: int
    low: float = 1.0
    high: float = inf
    after: int = -1
    among: int = -1


@dataclass(frozen=True)
class Variable:
    """One coded feature of an attempt.

    `rule` names the recipe's rule that made it. Variables of one `family` are one item, such as
    the steps of a count. `numeric` is False for 0/1. `left_out` is empty for a variable offered
    to clustering, else the reason why not; label rules see every variable. `cell` is (column, row)
    where the rule gives its variables two coordinates. `reads` are the log's columns that its
    value comes from, and `selected_by` those that say which events count. `in_strategies` is
    whether the model of strategies across levels may use it, and `of_order` whether it is about the
    order of actions, which that model uses only if it adds something.
    """

    name: str
    rule: str
    family: str
    kind: Kind = "yes/no"
    numeric: bool = False
    left_out: str = ""
    cell: tuple[str, str] | None = None
    tally: Tally | None = None
    reads: tuple[str, ...] = ()
    selected_by: tuple[str, ...] = ()
    in_strategies: bool = True
    of_order: bool = False
    words: str = ""

    @property
    def said(self) -> str:
        """The variable in a sentence: its `words`, if it has any."""
        return self.words or self.name


Places = tuple[tuple[str, str], ...]
"""Places on a grid, as (column, row). With no row: the top of a stack, or the whole column."""
NAME = "name"
"""The column of `Attempts.students` that holds a roster's names."""


@dataclass(frozen=True)
class Grid:
    """How to draw a rule's variables that have two coordinates.

    `pivot`, when given, is the numeric column under which a fulcrum is drawn. `pieces` and
    `blocked` give each level's puzzle, and `pieces_title` says what the pieces are.
    """

    rule: str
    x_title: str
    y_title: str
    pivot: float | None = None
    pieces_title: str = ""
    pieces: dict[str, Places] = field(default_factory=dict)
    blocked: dict[str, Places] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Events:
    """What the rules saw of each event, in the order played.

    Attempt i has the rows `starts[i]` to `starts[i + 1]` of `marks` (events x `names`), where a
    mark is one value that one rule counts.
    """

    starts: np.ndarray
    marks: sparse.csr_array
    names: tuple[str, ...] = ()

    @classmethod
    def blank(cls, attempts: int) -> "Events":
        """One event for each attempt, with no marks."""
        return cls(np.arange(attempts + 1), sparse.csr_array((attempts, 0), dtype=np.int8))

    def take(self, attempts: np.ndarray) -> "Events":
        """The events of some attempts, given by position."""
        lengths = self.starts[attempts + 1] - self.starts[attempts]
        starts = np.concatenate([[0], lengths.cumsum()]).astype(np.int64)
        rows = np.arange(starts[-1]) + np.repeat(self.starts[attempts] - starts[:-1], lengths)
        return Events(starts, self.marks[rows], self.names)


@dataclass(frozen=True, eq=False)
class Attempts:
    """Every attempt of a log, coded.

    `table` has one row per attempt, sorted by student (as text) and then in the order played,
    whatever the order of the file's rows. Its columns:

    - `student`, `level`: categoricals of text; `level`'s categories are `levels`;
    - `attempt`: 1, 2, ... within the student and level, in the order played (replays count on);
    - `outcome`: 1.0 solved, 0.0 not solved, NaN unknown;
    - `start`, `duration`: seconds (since 1970 where the log has dates), NaN without a time role;
    - `events`: the number of events;
    - `new`, once a later export was added to a study: 1 if the attempt came with that, else 0, or
      NaN in a class that had only one export.

    `values` is float32, rows as in `table` and columns as in `variables`; a missing cell is NaN.
    For "correct out of n" it holds the share correct, and `trials`, of the same shape, the n.
    `students` is indexed by student, with the group role as `group`, a roster's `name`, and the
    side-table columns that the recipe keeps (text, or float where all values are numbers).
    `levels` is in play order; `order_fit` is the share of students' moves that follow it, and
    `free_order` says that it is too low for levels to be the map's axis.
    """

    table: pd.DataFrame
    values: sparse.csr_array
    variables: tuple[Variable, ...]
    students: pd.DataFrame
    levels: tuple[str, ...]
    events: Events
    trials: sparse.csr_array
    order_fit: float = 1.0
    free_order: bool = False
    grids: tuple[Grid, ...] = ()
    notes: tuple[str, ...] = ()

    def take(self, rows: np.ndarray) -> "Attempts":
        """The same attempts in another order, or some of them."""
        return replace(
            self,
            table=self.table.iloc[rows].reset_index(drop=True),
            values=self.values[rows],
            events=self.events.take(rows),
            trials=self.trials[rows],
        )

    def on(self, names: Sequence[str]) -> tuple[sparse.csr_array, sparse.csr_array]:
        """`values` and `trials` for the variables `names`. One that does not occur here is 0."""
        columns = [self.columns.get(name, len(self.variables)) for name in names]
        wider = (len(self.table), len(self.variables) + 1)
        values, trials = (
            sparse.csr_array((m.data, m.indices, m.indptr), wider)
            for m in (self.values, self.trials)
        )
        return values[:, columns], trials[:, columns]

    @cached_property
    def rows(self) -> dict[str, np.ndarray]:
        """The positions in `table` of each level's attempts."""
        found = self.table.groupby("level", observed=True).indices
        return {level: found.get(level, np.empty(0, dtype=np.intp)) for level in self.levels}

    @cached_property
    def columns(self) -> dict[str, int]:
        """The position in `values` of each variable."""
        return {variable.name: j for j, variable in enumerate(self.variables)}

    @cached_property
    def has_outcome(self) -> bool:
        return bool(self.table["outcome"].notna().any())
