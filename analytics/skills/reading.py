"""What the readers of this package share: finding columns, naming places, ordering rows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs import AmbiguousDates, Table, parse_numbers, read_table
from analytics.logs.column import Column, fold_case
from analytics.logs.copies import repeated_across_files
from analytics.logs.events import students_of, times_of
from analytics.logs.files import Source
from analytics.logs.furniture import REPEATED_HEADER, SECOND_HEADER, TOTALS
from analytics.logs.notes import Report
from analytics.logs.roles import Proposer
from analytics.logs.segment import natural_ranks
from analytics.logs.table import name_key
from analytics.logs.values import MISSING, among
from analytics.recipe import ROLES, Recipe, Roles
from analytics.wording import count, listing

Columns = Mapping[str, str | None]
"""Column names by role. A role that is left out is found from the names and contents."""

ID = "(id|key|code|name|number|no)?"
_HARMLESS = (REPEATED_HEADER, SECOND_HEADER, TOTALS)
_MARKS = str.maketrans("–—−,", "---.")


def key(text: str) -> str:
    """A name without the case, spacing, dash and decimal mark that differ between files."""
    return " ".join(text.translate(_MARKS).casefold().split())


def merged(column: Column, keys: Sequence[object] | None = None) -> Column:
    """Give values with one `key`, or one of `keys`, their commonest spelling."""
    if keys is None:
        column = fold_case(column)[0]
        keys = list(map(key, column.texts))
    commonest = pd.Series(column.counts).groupby(np.array(keys, object)).transform("idxmax")
    return column.renamed(column.values.take(commonest.to_numpy()))


def named(table: Table, *patterns: str) -> str | None:
    """Return the column whose name, without case or spacing, fits the earliest pattern."""
    fits = (n for p in patterns for n in table.names if re.fullmatch(p, name_key(n)))
    return next(fits, None)


def needed(table: Table, title: str, *patterns: str) -> str:
    return named(table, *patterns) or table.need(title)


def place(table: Table, row: int) -> str:
    return f"{table.sources.text(row)}, line {table.lines[row]}"


def texts(table: Table, name: str | None, blanks: bool = False) -> list[str]:
    """A column's cells. With `blanks`, marks such as NA are empty. No column is all empty."""
    if name is None:
        return [""] * len(table)
    column = table.column(name)
    return column.series().mask(among(column, MISSING) & blanks, "").tolist()


def numbers(table: Table, name: str) -> np.ndarray:
    """A column's numbers, NaN where a cell is missing. Any other text is an error."""
    column = table.column(name)
    values = parse_numbers(column, table.decimal_comma)
    for row in np.flatnonzero(np.isnan(values) & ~among(column, MISSING))[:1]:
        raise InputError(
            f'{place(table, row)}: "{column.text(row)[:40]}" in "{name}" is not a number. '
            "Correct it or leave it empty."
        )
    return values


def whole_table(source: Source, title: str) -> Table:
    """Read a table that defines a model, of which no row may be lost."""
    table = read_table(source)
    lost = table.rejected[~table.rejected["reason"].isin(_HARMLESS)]
    for row in lost.head(1).itertuples():
        raise InputError(f"{row.file}, line {row.line} cannot be read: {row.reason}. Correct it.")
    return replace(table, name=title) if isinstance(source, pd.DataFrame) else table


def nearest(word: str, known: Iterable[str]) -> str:
    known = list(known)
    close = get_close_matches(word, known, n=1)
    return f'Did you mean "{close[0]}"?' if close else f"The known ones are {listing(known, 15)}."


class Rows:
    """A table of students' rows, read as the main job reads them. `keep` marks the usable ones."""

    def __init__(self, source: Source, columns: Columns | None = None) -> None:
        self.table = read_table(source).unfolded
        self.given = {r: self.table.need(n, f"the {r}") for r, n in (columns or {}).items() if n}
        given = Roles.model_validate({r: (n,) for r, n in self.given.items() if r in ROLES})
        # How dates are written does not change which columns are proposed.
        self.roles = Proposer(self.table, given, recipe=Recipe(roles=given, dates="day-first"))
        self.report, self.keep = Report(), np.ones(len(self.table), bool)
        names = self.roles.columns("student")
        if not names or any(doubt.topic == "student" for doubt in self.roles.doubts):
            raise self._missing("student", "clearly holds students' ids")
        self.student = students_of(self.table, names, self.keep, self.report)
        self.used = {"student": " + ".join(names)}

    def _missing(self, role: str, what: str) -> InputError:
        return InputError(
            f"No column of {self.table.name} {what}. Call one {role}, or choose it under Columns. "
            f"There are {listing(self.table.names, 20)}.",
            hint=f"On the command line, name it with --{role}.",
        )

    def find(self, role: str, *patterns: str, like: str = "") -> str | None:
        """A role's column: as given, else by name, else as the main job proposes role `like`."""
        name = self.given.get(role) or named(self.table, *patterns)
        if like and not name:
            proposed = self.roles.name_attempt() if like == "attempt" else self.roles.columns(like)
            name = next(iter(proposed), None)
        if name:
            self.used[role] = name
        return name

    def need(self, role: str, *patterns: str, like: str = "") -> Column:
        if not (name := self.find(role, *patterns, like=like)):
            raise self._missing(role, f"looks like the {role}")
        return merged(self.table.column(name))

    def clocks(self, dates: str | None, also: str = "") -> list[np.ndarray]:
        """What orders a student's rows, weightiest first: the time, a counter, the role `also`."""
        found = []
        if names := self.roles.columns("time"):
            self.used["time"] = " + ".join(names)
            try:
                found.append(times_of(self.table, names, dates, self.keep, self.report))
            except AmbiguousDates as error:
                if not error.topic:
                    raise
                hint = "On the command line, say which with --dates."
                raise InputError(f"{error} Say which under Columns.", hint) from None
            copies = repeated_across_files(self.table, self.student, found[0])
            self.report.reject(self.table, self.keep, copies, "a copy of a row in another file")
        for role in filter(None, ("order", also)):
            if name := self.find(role, like=role):
                column = self.table.column(name)
                ranks = natural_ranks(column)[column.codes]
                found.append(np.where(column.filled, ranks, np.nan))
        student = self.student.codes
        for i, clock in enumerate(found):
            if np.isnan(clock).any():
                filled = pd.Series(clock).groupby(student).ffill().groupby(student).bfill()
                found[i] = filled.fillna(0).to_numpy()
        return found

    def in_order(self, clocks: list[np.ndarray]) -> np.ndarray:
        """The kept rows by student, then as played. Ties follow the file, whichever way it runs."""
        if not self.keep.any():
            raise InputError(f"{self.table.name} has no row to use. {' '.join(self.notes())}")
        student = natural_ranks(self.student)[self.student.codes]
        rows = np.flatnonzero(self.keep)
        rows = rows[np.argsort(student[rows], kind="stable")]
        if clocks:
            steps = np.diff(clocks[0][rows])[np.diff(student[rows]) == 0]
            rows = rows[::-1] if (steps < 0).sum() > 3 * (steps > 0).sum() else rows
        return rows[np.lexsort([by[rows] for by in (*clocks[::-1], student)])]

    def notes(self) -> tuple[str, ...]:
        """What was read and left out. These are stored, so they name no student and no file."""
        used = ", ".join(f'{role} "{name}"' for role, name in self.used.items())
        notes = [f"Columns read: {used}."]
        rejected = pd.concat([self.table.rejected, *self.report.rejected])
        for reason, lines in rejected.groupby("reason")["line"]:
            first = f"the first is line {lines.min():,}"
            notes.append(f"Left out {count(len(lines), 'row')}: {reason} ({first}).")
        if twins := fold_case(self.student)[1]:
            notes.append(
                f"{count(len(twins), 'student id')} differing from another only in case counted "
                "as other students. If they are not, correct the file."
            )
        own = (note.replace(f"{self.table.name}: the", "The") for note in self.report.notes)
        return (*notes, *own)
