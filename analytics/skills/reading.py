"""What the readers of this package share: finding columns, naming places, ordering rows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs import AmbiguousDates, Table, parse_numbers, read_log, read_table
from analytics.logs.column import Column, fold_case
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
    """A table of students' rows, read by `read_log`: by student, and then as played.

    `study` is the recipe of the study that this belongs to, whose filters on students apply.
    `ordered_by` lists the roles that order a student's rows, weightiest first. `keep` marks the
    usable rows.
    """

    def __init__(
        self,
        source: Source,
        columns: Columns | None = None,
        dates: str | None = None,
        study: Recipe | None = None,
        ordered_by: Sequence[str] = ("time", "order"),
    ) -> None:
        self.table = read_table(source).unfolded
        self.given = {r: self.table.need(n, f"the {r}") for r, n in (columns or {}).items() if n}
        given = Roles.model_validate({r: (n,) for r, n in self.given.items() if r in ROLES})
        # How dates are written does not change which columns are proposed.
        self.roles = Proposer(self.table, given, recipe=Recipe(roles=given, dates="day-first"))
        student = self.roles.columns("student")
        if not student or any(doubt.topic == "student" for doubt in self.roles.doubts):
            raise self._missing("student", "clearly holds students' ids")
        self.used = {"student": " + ".join(student)}
        if time := self.roles.columns("time") if "time" in ordered_by else ():
            self.used["time"] = " + ".join(time)
        counters = [self.find(role, like=role) for role in ordered_by if role != "time"]
        roles = dict.fromkeys(ROLES, ()) | {"student": student, "time": time}
        roles["order"] = tuple(filter(None, counters))[:1]
        filters = study.filters_for(student, self.table.has) if study else ()
        recipe = Recipe(variables=(), short_names=False, filters=filters).replace(dates=dates)
        try:
            self.log = read_log(self.table, recipe, None, **roles)
        except AmbiguousDates as error:
            hint = "On the command line, say which with --dates."
            raise InputError(f"{error.text} Say which under Columns.", hint) from None
        self.table, self.student = self.log.table, Column.of(self.log.events["student"]).tidy()
        self.report, self.keep = Report(), np.ones(len(self.table), bool)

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

    def in_order(self) -> np.ndarray:
        """The kept rows, with the students in natural order."""
        if not self.keep.any():
            raise InputError(f"{self.table.name} has no row to use. {' '.join(self.notes())}")
        rows = np.flatnonzero(self.keep)
        return rows[
            np.argsort(natural_ranks(self.student)[self.student.codes[rows]], kind="stable")
        ]

    def notes(self) -> tuple[str, ...]:
        """What was read and left out. These are stored, so they name no student and no file."""
        used = ", ".join(f'{role} "{name}"' for role, name in self.used.items())
        notes = [f"Columns read: {used}."]
        rejected = pd.concat([self.log.rejected, *self.report.rejected])
        for reason, lines in rejected.groupby("reason")["line"]:
            first = f"the first is line {lines.min():,}"
            notes.append(f"Left out {count(len(lines), 'row')}: {reason} ({first}).")
        if twins := fold_case(self.student)[1]:
            notes.append(
                f"{count(len(twins), 'student id')} differing from another only in case counted "
                "as other students. If they are not, correct the file."
            )
        notes += [note for note in self.log.notes if note.startswith("Filter ")]
        own = (note.replace(f"{self.table.name}: the", "The") for note in self.report.notes)
        return (*notes, *own)
