"""The rows under a header that are not data: empty rows, further header rows, and totals."""

import re

import numpy as np
import pyarrow.compute as pc

from analytics.errors import InputError
from analytics.logs.header import RULE
from analytics.logs.table import Table
from analytics.logs.values import MISSING

TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)
REPEATED_HEADER, SECOND_HEADER = "repeats the header", "a further header row"
TOTALS = "a row of totals"
_LABEL = re.compile(
    r"(?i)(points|marks) (possible|available)|max(\.|imum)? (points|score|marks?)|answer key|out of"
)
_FIGURES = re.compile(r"[-+]?\d[\d\s.,:/+TZ-]*")
_MOST_HEADER_ROWS = 3
_COMPARED_ROWS = 30
_COMPARED_COLUMNS = 60


def without_furniture(table: Table) -> Table:
    """Drop empty rows and ruled lines; reject further header rows and a last row of totals."""
    if len(empty := _empty_rows(table)):
        table = table.take(np.delete(np.arange(len(table)), empty))
    table = table.without(_repeated_headers(table), REPEATED_HEADER)
    if len(table) and _is_total(table, len(table) - 1):
        table = table.without(np.array([len(table) - 1]), TOTALS)
    if _starts_with_data(table):
        raise InputError(f"{table.name} starts with data. Add a first row that names the columns.")
    return table.without(np.arange(_further_headers(table)), SECOND_HEADER)


def _empty_rows(table: Table) -> np.ndarray:
    rows = np.arange(len(table))
    for i, name in enumerate(table.names):
        if len(rows):
            cells = table.raw(name).take(rows) if i else table.raw(name)
            blank = pc.match_substring_regex(pc.utf8_trim_whitespace(cells.values), RULE)
            rows = rows[cells.spread(blank)]
    return rows


def _repeated_headers(table: Table) -> np.ndarray:
    if len(table.names) < 2 or table.names[1] == "column 2":
        return np.arange(0)
    rows = np.arange(len(table))
    for i, name in enumerate(table.names[:6]):
        if len(rows) and name != f"column {i + 1}":
            cells = table.raw(name).take(rows) if i else table.raw(name)
            rows = rows[cells.spread(pc.equal(cells.values, name))]
    return rows


def _is_total(table: Table, row: int) -> bool:
    for name in table.names:
        cells = table.raw(name)
        if text := cells.text(row).strip():
            return bool(TOTAL.fullmatch(text)) and cells.counts[cells.codes[row]] == 1
    return False


def _starts_with_data(table: Table) -> bool:
    """Whether every name in the header is a figure or one of its own column's values."""
    words = [name for name in table.names if not re.fullmatch(r"column \d+", name)]
    words = [name for name in words if not _FIGURES.fullmatch(name.partition(" (")[0])]
    held = (pc.any(pc.equal(table.raw(name).used().values, name)).as_py() for name in words)
    return bool(words) and len(table.names) > 2 and all(held)


def _further_headers(table: Table) -> int:
    """Count the first rows that describe the columns, as a question's text or a unit does."""
    rows = range(min(len(table), _COMPARED_ROWS))
    if len(rows) <= _MOST_HEADER_ROWS:
        return 0
    raws = (table.raw(name) for name in table.names[:_COMPARED_COLUMNS])
    columns = [[raw.text(row).strip() for row in rows] for raw in raws]
    of_figures = [cells for cells in columns if _all_figures(cells[_MOST_HEADER_ROWS:])]
    for row in range(_MOST_HEADER_ROWS):
        said = [cells[row] for cells in of_figures if cells[row].casefold() not in MISSING]
        wordy = sum(not _FIGURES.fullmatch(text) for text in said)
        first = next(filter(None, (cells[row] for cells in columns)), "")
        # One word among figures is a slip in the data, unless its row says nothing else.
        alone = not columns[0][row] or columns[0][row].casefold() == table.names[0].casefold()
        if not (_LABEL.fullmatch(first) or (wordy == len(said) > (0 if alone else 1))):
            return row
    return _MOST_HEADER_ROWS


def _all_figures(cells: list[str]) -> bool:
    filled = [text for text in cells if text.casefold() not in MISSING]
    return 2 * len(filled) > len(cells) and all(map(_FIGURES.fullmatch, filled))
