"""A column of text, held as codes into a list of values so that each value is handled once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()
_PADDING = " \t\r\n\0\u00a0\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class Column:
    """Row i holds `values[codes[i]]`; a missing cell is "".

    The values of a `clean` column are trimmed, distinct and sorted, so its codes do not depend on
    the order of the rows. A column of mostly unique values is cleaned only when it has to be.
    """

    codes: np.ndarray
    values: pa.Array | pa.ChunkedArray
    clean: bool = False

    @classmethod
    def of(cls, cells: "Cells") -> "Column":
        if isinstance(cells, Column):
            return cells
        texts = pd.Series(cells, dtype="str").fillna("")
        return cls(np.arange(len(texts), dtype=np.int32), pa.array(texts, TEXT))

    @classmethod
    def constant(cls, text: str, rows: int) -> "Column":
        return cls(np.zeros(rows, np.int8), pa.array([text], TEXT), clean=True)

    @classmethod
    def from_chunks(cls, chunks: Sequence[pa.Array]) -> "Column":
        """Join arrays of text, each plain or dictionary-encoded."""
        return stack(
            [
                cls(chunk.indices.to_numpy(), chunk.dictionary)
                if pa.types.is_dictionary(chunk.type)
                else cls(np.arange(len(chunk), dtype=np.int32), chunk)
                for chunk in chunks
            ]
        )

    def __len__(self) -> int:
        return len(self.codes)

    def tidy(self) -> "Column":
        if self.clean:
            return self
        first = _encode(self.values)
        values = pc.utf8_trim(first.dictionary, _PADDING)
        if not pc.all(pc.string_is_ascii(values), min_count=0).as_py():
            values = pc.utf8_normalize(values, "NFC")
        second = _encode(values)
        order = pc.sort_indices(second.dictionary).to_numpy()
        rank = np.empty(len(order), np.min_scalar_type(-len(order) - 1))
        rank[order] = np.arange(len(order))
        codes = rank[second.indices.to_numpy()][first.indices.to_numpy()][self.codes]
        return Column(codes, second.dictionary.take(order), clean=True)

    def take(self, rows: np.ndarray) -> "Column":
        codes = self.codes[rows]
        if self.clean or len(codes) * 4 > len(self.values):
            return Column(codes, self.values, self.clean)
        return Column(np.arange(len(codes), dtype=np.int32), self.values.take(codes))

    def renamed(self, values: Sequence[str] | pa.Array) -> "Column":
        """Replace each value by its counterpart in `values`, merging those that become equal."""
        return Column(self.codes, pa.array(values, TEXT)).tidy()

    def where(self, kept: np.ndarray) -> "Column":
        """Blank the rows that are not `kept`."""
        return self.otherwise(kept, Column.constant("", len(self)))

    def otherwise(self, kept: np.ndarray, other: "Column") -> "Column":
        """Take the rows that are not `kept` from another column."""
        rows = np.arange(len(self)) + np.where(kept, 0, len(self))
        return stack([self, other]).tidy().take(rows).used()

    def used(self) -> "Column":
        """Forget the values that no row holds."""
        held = self.counts > 0
        if held.all():
            return self
        codes = (np.cumsum(held) - 1).astype(self.codes.dtype)[self.codes]
        return Column(codes, self.values.filter(held), self.clean)

    def spread(self, per_value: pa.Array | pa.ChunkedArray) -> np.ndarray:
        """Turn one result per value into one per row."""
        return per_value.to_numpy(zero_copy_only=False)[self.codes]

    def text(self, row: int) -> str:
        return self.values[int(self.codes[row])].as_py()

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.values))

    @cached_property
    def texts(self) -> list[str]:
        return self.values.to_pylist()

    @property
    def each(self) -> "Column":
        """One row for each value."""
        return Column(np.arange(len(self.values)), self.values, self.clean)

    @property
    def filled(self) -> np.ndarray:
        return self.spread(pc.not_equal(self.values, ""))

    def categorical(self) -> pd.Categorical:
        column = self.tidy().used()
        return pd.Categorical.from_codes(column.codes, pd.Index(column.values, dtype="str"))

    def series(self) -> pd.Series:
        column = self.tidy()
        return pd.Series(pd.array(column.values.take(column.codes), dtype="str"))


Cells: TypeAlias = Column | pd.Series | Iterable[str]


def spaced(values: pa.Array | pa.ChunkedArray, most: int) -> pa.Array:
    """Return about `most` of the values, evenly spaced, without copying a long chunked array."""
    step = len(values) // most + 1
    chunks = values.chunks if isinstance(values, pa.ChunkedArray) else [values]
    return pa.concat_arrays([pa.array([], values.type), *(chunk[::step] for chunk in chunks)])


def _encode(values: pa.Array | pa.ChunkedArray) -> pa.DictionaryArray:
    encoded = pc.dictionary_encode(values.cast(TEXT))
    return encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded


def stack(columns: Sequence[Column]) -> Column:
    """Put columns end to end, cleaning the result unless its values are mostly unique."""
    chunks: list[pa.Array] = []
    codes, offset = [np.empty(0, np.int32)], 0
    for column in columns:
        values = column.values.cast(TEXT)
        chunks += values.chunks if isinstance(values, pa.ChunkedArray) else [values]
        codes.append(np.add(column.codes, offset, dtype=np.int32))
        offset += len(values)
    whole = Column(np.concatenate(codes), pa.chunked_array(chunks, TEXT))
    return whole.tidy() if offset < max(100_000, len(whole) // 4) else whole


def combine(columns: Sequence[Column], joiner: str = " / ") -> Column:
    """Join the filled cells of each row, as "a / b"."""
    whole = columns[0].tidy()
    for column in columns[1:]:
        column = column.tidy()
        width = max(len(column.values), 1)
        codes, pairs = pd.factorize(whole.codes.astype(np.int64) * width + column.codes)
        left, right = whole.values.take(pairs // width), column.values.take(pairs % width)
        both = pc.and_(pc.not_equal(left, ""), pc.not_equal(right, ""))
        between = pc.if_else(both, joiner, "").cast(TEXT)
        whole = Column(codes, pc.binary_join_element_wise(left, right, between)).tidy()
    return whole


def fold_case(column: Column) -> tuple[Column, list[tuple[str, str]]]:
    """Give values that differ only in case, width, a full stop or ".0" their commonest spelling.

    Also list the changes, as (from, to).
    """
    lower = pc.utf8_lower(pc.utf8_normalize(column.values, "NFKC"))
    keys = _encode(pc.replace_substring_regex(lower, r"(\pL)\.$|^(\d+)\.0$", r"\1\2"))
    if len(keys.dictionary) == len(column.values):
        return column, []
    commonest = pd.Series(column.counts).groupby(keys.indices.to_numpy()).transform("idxmax")
    texts = column.texts
    changed = [(texts[i], texts[to]) for i, to in enumerate(commonest) if i != to]
    return column.renamed(column.values.take(commonest.to_numpy())), changed


def run_ends(*keys: np.ndarray) -> np.ndarray:
    """Mark the last row and each row where a key differs from the row after."""
    return np.roll(run_starts(*keys), -1)


def run_starts(*keys: np.ndarray) -> np.ndarray:
    """Mark the first row and each row where a key differs from the row before."""
    starts = np.zeros(len(keys[0]), bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts
