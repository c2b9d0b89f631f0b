"""A table of text whose columns are built when first asked for."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property, lru_cache, partial

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs import limits
from analytics.logs.column import Column, combine, stack
from analytics.logs.nested import fields_in_cells
from analytics.wording import listing

Maker = Callable[[], Column]
FILE = "file name"
"""The column that says which of several files a row is from."""
SHEET = ", sheet "
"""What stands between a workbook's name and a sheet's, in the name of a table."""


@lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """Reduce a column name to what matters: "Anon Student Id" and "anon_student_id" are equal."""
    return re.sub(r"[\s_.\-]+", "", unicodedata.normalize("NFKC", name).casefold())


def find_column(names: Iterable[str], wanted: str) -> str | None:
    """Return the name that is `wanted`, else the first that is so but for case and spacing."""
    names, key = list(names), name_key(wanted)
    return wanted if wanted in names else next((n for n in names if name_key(n) == key), None)


_NO_REJECTIONS = pd.DataFrame(columns=["file", "line", "reason"], dtype="str").astype({"line": int})


def rejections(file: object, lines: Sequence[int] | np.ndarray, reasons: object) -> pd.DataFrame:
    if not len(lines):
        return _NO_REJECTIONS
    frame = pd.DataFrame({"line": np.asarray(lines, np.int64), "reason": reasons, "file": file})
    return frame[["file", "line", "reason"]].astype({"file": "str", "reason": "str"})


def all_rejections(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(
        [_NO_REJECTIONS, *(frame for frame in frames if len(frame))], ignore_index=True
    )


@dataclass(frozen=True, eq=False)
class Table:
    """One file, sheet or zip member as columns of trimmed text.

    `lines` gives each row's line in the file: its row in a sheet, its place in a JSON array.
    `rejected` (file, line, reason) lists the rows that could not be read. `optional` marks one of
    several tables in a file, which may be a cover sheet. `decimal_comma` settles "1,234".
    """

    name: str
    makers: Mapping[str, Maker] = field(repr=False)
    lines: np.ndarray = field(repr=False)
    rejected: pd.DataFrame = field(default_factory=lambda: rejections("", [], ""), repr=False)
    notes: tuple[str, ...] = ()
    optional: bool = False
    decimal_comma: bool = False
    files: Column | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> list[str]:
        return list(self.makers)

    @cached_property
    def _built(self) -> dict[str, Column]:
        return {}

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {name_key(name): name for name in reversed(self.names)}

    def find(self, wanted: str) -> str | None:
        """Return the column's name as the table spells it, or None."""
        return wanted if wanted in self.makers else self._by_key.get(name_key(wanted))

    def has(self, names: Iterable[str]) -> bool:
        return all(self.find(name) is not None for name in names)

    def need(self, wanted: str, purpose: str = "") -> str:
        """Like `find`, but a missing column is an `InputError` that says what it was for."""
        if (name := self.find(wanted)) is not None:
            return name
        names = [name for name in self.names if not name.startswith("\0")]
        close = get_close_matches(wanted, names, n=1)
        raise InputError(
            f'{self.name} has no column "{wanted}"{f" ({purpose})" if purpose else ""}. '
            + (f'The nearest is "{close[0]}". ' if close else "")
            + f"Its columns are {listing(names, 20)}."
        )

    def raw(self, name: str) -> Column:
        """Return a column that may not be clean: quicker for times and numbers."""
        name = self.need(name)
        if name not in self._built:
            self._built[name] = self.makers[name]()
        return self._built[name]

    def column(self, name: str) -> Column:
        column = self._built[self.need(name)] = self.raw(name).tidy()
        return column

    def joined(self, names: Sequence[str]) -> Column:
        """Return several columns as one, such as "a / b". With none, every cell is empty."""
        columns = [self.column(self.need(name, "named as a role")) for name in names]
        return combine(columns) if columns else Column.constant("", len(self))

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Every column as text, with "" for an empty cell."""
        return pd.DataFrame({name: self.column(name).series() for name in self.names})

    def adding(self, makers: Mapping[str, Maker]) -> "Table":
        return replace(self, makers={**{n: partial(self.raw, n) for n in self.names}, **makers})

    def renaming(self, names: Mapping[str, str]) -> "Table":
        """Rename columns. One that is renamed to "" is dropped."""
        makers = {names.get(name, name): partial(self.raw, name) for name in self.names}
        makers.pop("", None)
        return replace(self, makers=makers)

    def take(self, rows: np.ndarray) -> "Table":
        makers = {name: partial(_taken, self, name, rows) for name in self.names}
        files = None if self.files is None else self.files.take(rows)
        return replace(self, makers=makers, lines=self.lines[rows], files=files)

    @property
    def sources(self) -> Column:
        """The file that each row came from."""
        return Column.constant(self.name, len(self)) if self.files is None else self.files

    def reject(self, rows: np.ndarray, reasons: str | Sequence[str]) -> pd.DataFrame:
        """Describe some rows, given by position, as rejected."""
        return rejections(self.sources.take(rows).series(), self.lines[rows], reasons)

    def without(self, rows: np.ndarray, reason: str) -> "Table":
        """Reject some rows, given by position."""
        if not len(rows):
            return self
        rest = self.take(np.delete(np.arange(len(self)), rows))
        return replace(rest, rejected=all_rejections([self.rejected, self.reject(rows, reason)]))

    def noting(self, *notes: str) -> "Table":
        return replace(self.adding({}), notes=(*self.notes, *notes)) if notes else self

    @cached_property
    def unfolded(self) -> "Table":
        """The table plus a column, such as `event_data.level`, for each field in JSON cells."""
        makers: dict[str, Maker] = {}
        notes = list(self.notes)
        for name in self.names:
            fields, note = fields_in_cells(self.raw(name), name)
            makers |= {path: maker for path, maker in fields.items() if path not in self.makers}
            notes += note
            limits.check_columns(len(self.makers) + len(makers), self.name)
        return replace(self.adding(makers), notes=tuple(notes)) if makers else self


def _taken(table: Table, name: str, rows: np.ndarray) -> Column:
    return table.raw(name).take(rows)


def _stacked(tables: Sequence[Table], name: str) -> Column:
    return stack([t.raw(name) if t.has([name]) else Column.constant("", len(t)) for t in tables])


def stack_tables(tables: Sequence[Table]) -> Table:
    """Put tables end to end, matching columns by name. A column that one lacks is empty there."""
    if len(tables) == 1:
        return tables[0]
    names = {name: name for name in tables[0].names}
    seen = {name_key(name) for name in names}
    for table in tables[1:]:
        names |= {name: name for name in table.names if name_key(name) not in seen}
        seen |= {name_key(name) for name in table.names}
    files = stack([table.sources for table in tables]).tidy()
    title = listing(files.texts, 3)
    limits.check_rows(sum(map(len, tables)), title)
    limits.check_columns(len(names), title)
    return Table(
        title,
        {name: partial(_stacked, tables, name) for name in names},
        np.concatenate([table.lines for table in tables]),
        all_rejections(table.rejected for table in tables),
        tuple(note for table in tables for note in table.notes),
        optional=all(table.optional for table in tables),
        decimal_comma=tables[0].decimal_comma,
        files=files,
    )
