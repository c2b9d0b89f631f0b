"""JSON objects as columns named by path, whether they are a file's records or a column's cells."""

import re
from array import array
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics.errors import Caution
from analytics.logs import literals
from analytics.logs.column import TEXT, Column, spaced
from analytics.logs.limits import MAX_NESTING
from analytics.wording import count

_LIST_ITEMS = 4
_CELL_FIELDS = 1_000
_KEY_FIELDS = ("key", "name", "Key", "Name", "k")
_VALUE_FIELD = re.compile(r"(?i)v|(\w+_?)?value")


class TooDeep(ValueError):
    """JSON nested past the limit."""


class Fields:
    """Collects records field by field. Memory follows the cells that are filled."""

    def __init__(self, most: int) -> None:
        self.rows = 0
        self.overflowed = False
        self._most = most
        self._found: dict[str, tuple[array[int], array[int], dict[str, int]]] = {}

    def add(self, record: dict[str, Any]) -> None:
        cells: dict[str, str] = {}
        _flatten(record, "", 1, cells)
        for path, text in cells.items():
            if (found := self._found.get(path)) is None:
                if len(self._found) >= self._most:
                    self.overflowed = True
                    continue
                found = self._found[path] = (array("i"), array("i"), {"": 0})
            rows, codes, values = found
            rows.append(self.rows)
            codes.append(values.setdefault(text, len(values)))
        self.rows += 1

    def makers(self) -> dict[str, Callable[[], Column]]:
        return {
            _encodable(path): partial(_column, self.rows, rows, codes, _arrow(list(values)))
            for path, (rows, codes, values) in self._found.items()
        }


def _encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _arrow(texts: list[str]) -> pa.Array:
    return pa.array([text if text.isascii() else _encodable(text) for text in texts], TEXT)


def _column(size: int, rows: "array[int]", codes: "array[int]", values: pa.Array) -> Column:
    dense = np.zeros(size, np.int32)
    dense[np.asarray(rows)] = codes
    return Column(dense, values).tidy()


def _flatten(record: dict[str, Any], prefix: str, depth: int, cells: dict[str, str]) -> None:
    if depth > MAX_NESTING:
        raise TooDeep
    for key, value in record.items():
        path = f"{prefix}{key}"
        if type(value) is str:
            cells[path] = value
        elif isinstance(value, dict):
            _flatten(value, f"{path}.", depth + 1, cells)
        elif not isinstance(value, list | tuple):
            cells[path] = _text(value)
        elif any(isinstance(item, dict | list | tuple) for item in value):
            items = _by_key(value) or {str(i): item for i, item in enumerate(value[:_LIST_ITEMS])}
            _flatten(items, f"{path}.", depth + 1, cells)
        else:
            cells[path] = ", ".join(map(_text, value))


def _by_key(items: Any) -> dict[str, Any]:
    """Turn a list of keys and values, as Firebase writes, into an object. Else return nothing."""
    fields = {}
    for item in items:
        if not isinstance(item, dict) or len(item) != 2:
            return {}
        key, other = sorted(item, key=lambda name: name not in _KEY_FIELDS)
        if key not in _KEY_FIELDS or not _VALUE_FIELD.fullmatch(other):
            return {}
        value = item[other]
        if isinstance(value, dict) and all(_VALUE_FIELD.fullmatch(name) for name in value):
            value = next((typed for typed in value.values() if typed is not None), None)
        fields[str(item[key])] = value
    return fields


def _text(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _through(cells: Column, maker: Callable[[], Column]) -> Column:
    return maker().take(cells.codes)


def _holds_records(cells: Column) -> bool:
    if pc.any(pc.starts_with(cells.values, "{")).as_py():
        return True
    some = spaced(cells.values, 100)
    if not pc.any(pc.or_(pc.match_substring(some, "="), pc.starts_with(some, "[{"))).as_py():
        return False
    texts = some.filter(pc.not_equal(some, ""))
    if pc.any(
        pc.match_substring_regex(texts, r"""^\[\{\s*['"](?i:key|name|k|value|v)['"]""")
    ).as_py():
        return True
    # An answer such as "x=3" is no record, so some cell must have two pairs.
    several = pc.max(pc.count_substring(texts, "=")).as_py() > 1
    return several and pc.mean(pc.match_substring_regex(texts, literals.PAIRS)).as_py() > 0.9


def _record(text: str) -> dict[str, Any]:
    value = literals.parse(text)
    return value if isinstance(value, dict) else _by_key(value)


def fields_in_cells(cells: Column, name: str) -> tuple[dict[str, Callable[[], Column]], list[str]]:
    """Return a column for each field of a column of records, and notes. Else nothing."""
    if not _holds_records(cells):
        return {}, []
    braces = pc.any(pc.starts_with(cells.values, "{")).as_py()
    fields, broken = Fields(_CELL_FIELDS), 0
    for start in range(0, len(cells.values), 10_000):
        for i, text in enumerate(cells.values[start : start + 10_000].to_pylist(), start):
            try:
                fields.add(_record(text) if text.startswith("{") or not braces else {})
            except (ValueError, RecursionError):
                fields.add({})
                broken += cells.counts[i]
    makers = {f"{name}.{path}": partial(_through, cells, m) for path, m in fields.makers().items()}
    notes: list[str] = []
    if broken and makers:
        notes.append(
            Caution(
                f'"{name}" has {count(broken, "cell")} of JSON that is broken or nested over '
                f"{MAX_NESTING} deep; their fields count as empty."
            )
        )
    if fields.overflowed:
        notes.append(f'Only the first {_CELL_FIELDS:,} JSON fields of "{name}" are read.')
    return dict(makers), notes
