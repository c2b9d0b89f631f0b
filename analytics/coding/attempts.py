"""Attempts x variables: what coding hands to every later step, and what a study stores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass(frozen=True)
class Variable:
    """One coded feature of an attempt.

    `family` names the recipe's rule that made it. `left_out` is empty for a variable offered to
    clustering, else the reason why not; label rules see every variable. `cell` is (column, row)
    where the rule gives its variables two coordinates.
    """

    name: str
    family: str
    numeric: bool = False
    left_out: str = ""
    cell: tuple[str, str] | None = None


@dataclass(frozen=True)
class Grid:
    """How to draw a family whose variables have two coordinates.

    `pivot`, when given, is the numeric column under which a fulcrum is drawn.
    """

    family: str
    x_title: str
    y_title: str
    pivot: float | None = None


@dataclass(frozen=True, eq=False)
class Attempts:
    """Every attempt of a log, coded.

    `table` has one row per attempt, sorted by student (as text) and then in the order played,
    whatever the order of the file's rows. Its columns:

    - `student`, `level`: categoricals of text; `level`'s categories are `levels`;
    - `attempt`: 1, 2, ... within the student and level, in the order played (replays count on);
    - `outcome`: 1.0 solved, 0.0 not solved, NaN unknown;
    - `start`, `duration`: seconds (since 1970 where the log has dates), NaN without a time role;
    - `events`: the number of events.

    `values` is float32, rows as in `table` and columns as in `variables`; a missing number is NaN.
    `students` is indexed by student, with the group role as `group` and the side-table columns
    that the recipe keeps (text, or float where all values are numbers).
    `levels` is in play order; `order_fit` is the share of students' moves that follow it, and
    `free_order` says that it is too low for levels to be the map's axis.
    """

    table: pd.DataFrame
    values: sparse.csr_array
    variables: tuple[Variable, ...]
    students: pd.DataFrame
    levels: tuple[str, ...]
    order_fit: float = 1.0
    free_order: bool = False
    grids: tuple[Grid, ...] = ()
    notes: tuple[str, ...] = ()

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
