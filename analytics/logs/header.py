"""Finding the header of a sheet or delimited file, and the rows under it that are not data."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from analytics.errors import InputError
from analytics.logs import limits
from analytics.logs.table import Table

HEAD_ROWS = 60
_RULE = r"^([-=_*]{3,})?$"
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """Return the first row that is about as full as the fullest: titles and notes are sparser."""
    filled = [sum(not re.match(_RULE, cell.strip()) for cell in row) for row in rows]
    ranked = sorted(filled)
    # One damaged row with extra cells must not set the standard.
    full = ranked[-2] if len(ranked) > 3 and ranked[-2] > 1 else ranked[-1]
    fits = [i for i, n in enumerate(filled) if n > 0.7 * full or (n and n == full - 1 > 1)]
    near = [i for i in fits if not rows[i][0].startswith(("# ", "//"))] or fits or [0]
    if filled[near[0]] == 2 and full == 3 and rows[near[0]][0].strip():
        return next(i for i in near if filled[i] >= 3)  # "Exported by, ..." above three columns
    return near[0]


def column_names(header: Sequence[str], name: str) -> list[str]:
    """Trim the names, call a nameless column by its number, and number the repeats."""
    limits.check_columns(len(header), name)
    if any(re.match(r"\d{4}-\d\d-\d\d[ T]\d\d:(?!00:00)", cell) for cell in header):
        raise InputError(f"{name} starts with data. Add a first row that names the columns.")
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for i, cell in enumerate(header, start=1):
        unique = base = " ".join(cell[:500].replace("\0", "").split()) or f"column {i}"
        while unique in names:
            repeats[base] = repeats.get(base, 1) + 1
            unique = f"{base} ({repeats[base]})"
        names[unique] = None
    return list(names)


def without_furniture(table: Table) -> Table:
    """Drop empty rows and ruled lines; reject repeats of the header and a last row of totals."""
    empty, header = np.arange(len(table)), np.arange(len(table))
    for i, name in enumerate(table.names):
        if len(empty):
            cells = table.raw(name).take(empty) if i else table.raw(name)
            blank = pc.match_substring_regex(pc.utf8_trim_whitespace(cells.values), _RULE)
            empty = empty[cells.spread(blank)]
        if len(header) and name != f"column {i + 1}" and i < 6:
            cells = table.raw(name).take(header) if i else table.raw(name)
            header = header[cells.spread(pc.equal(cells.values, name))]
    if len(table.names) < 2 or table.names[1] == "column 2":
        header = header[:0]
    keep = np.ones(len(table), bool)
    keep[empty] = keep[header] = False
    rejected = [table.rejected, table.reject(header, "repeats the header")]
    last = np.flatnonzero(keep)[-1:]
    if len(last) and _is_total(table, last[0]):
        keep[last] = False
        rejected.append(table.reject(last, "a row of totals"))
    if keep.all():
        return table
    return replace(table.take(np.flatnonzero(keep)), rejected=pd.concat(rejected))


def _is_total(table: Table, row: int) -> bool:
    for name in table.names:
        cells = table.raw(name)
        if text := cells.text(row).strip():
            return bool(_TOTAL.fullmatch(text)) and cells.counts[cells.codes[row]] == 1
    return False
