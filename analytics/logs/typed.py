"""Workbooks, Parquet files and DataFrames: sources whose cells have types, turned into text."""

import datetime as dt
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.logs import limits
from analytics.logs.column import TEXT, Column, stack
from analytics.logs.furniture import without_furniture
from analytics.logs.header import HEAD_ROWS, column_names, find_header, full_names
from analytics.logs.nested import Fields
from analytics.logs.table import SHEET, Maker, Table

_SPLIT = "Save it as CSV."


class Damaged(ValueError):
    """A library could not read the file."""


def read_workbook(file: IO[bytes], name: str) -> list[Table]:
    """Return a table for each visible sheet that has cells."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with zipfile.ZipFile(file) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check(size, limits.MAX_DOCUMENT_BYTES, name, "bytes when unpacked", _SPLIT)
        cells = sum(_extent(archive, m) for m in archive.namelist() if "sheets/" in m)
        fix = "Delete any stray cell far from the table, or save it as CSV."
        limits.check(cells, limits.MAX_SHEET_CELLS, name, "cells", fix)
    file.seek(0)
    tables = []
    try:
        book = CalamineWorkbook.from_filelike(file)
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for title in shown:
            sheet = book.get_sheet_by_name(title, load_merged_cells=True)
            if rows := sheet.to_python(skip_empty_area=False):
                _fill_merged(rows, sheet.merged_cell_ranges or [])
                tables.append(_sheet(rows, f"{name}{SHEET}{title}" if len(shown) > 1 else name))
    except CalamineError as error:
        raise Damaged(error) from None
    return tables


def _fill_merged(rows: list[list], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A cell merged down several rows speaks for each. One merged across is a title."""
    for (top, left), (bottom, right) in ranges:
        if left == right < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def _extent(archive: zipfile.ZipFile, member: str) -> int:
    """Rows times columns up to a sheet's furthest cell: the reader allocates all of them."""
    rows = columns = 0
    with archive.open(member) as sheet:
        while block := sheet.read(2**23):
            block += sheet.readline(100)
            numbers = re.findall(rb" r=[\"'][A-Z]*(\d{1,9})", block)
            rows = max([rows, *map(int, set(numbers))])
            for letters in set(re.findall(rb" r=[\"']([A-Z]{1,7})", block)):
                columns = max(columns, sum((c - 64) * 26**i for i, c in enumerate(letters[::-1])))
    return rows * columns


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        # Past 15 digits a spreadsheet has rounded the number: keep that visible.
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else f"{value:.15g}"
    if isinstance(value, dt.timedelta):
        return _cell(value.total_seconds())
    return str(value).lower() if isinstance(value, bool) else str(value)


def _sheet(rows: list[list], name: str) -> Table:
    head = [[_cell(value) for value in row] for row in rows[:HEAD_ROWS]]
    top = find_header(head)
    names = column_names(full_names(head, top), name)
    makers: dict[str, Maker] = {}
    for i, column in enumerate(names):
        cells = pa.array([_cell(row[i]) for row in rows[top + 1 :]], TEXT).dictionary_encode()
        if head[top][i].strip() or any(cells.dictionary.tolist()):
            makers[column] = partial(Column.from_chunks, [cells])
    skipped = any(any(row) for row in head[:top])
    note = f"{name}: the header is in row {top + 1}; the rows above it were skipped."
    lines = np.arange(top + 2, len(rows) + 1, dtype=np.int32)
    return without_furniture(Table(name, makers, lines, notes=(note,) if skipped else ()))


def read_parquet(file: IO[bytes], name: str) -> Table:
    from pyarrow import parquet

    about = parquet.read_metadata(file)
    limits.check_rows(about.num_rows, name)
    limits.check_columns(about.num_columns, name)
    fix = "Export only the columns that you need."
    limits.check(about.num_rows * about.num_columns, limits.MAX_CELLS, name, "cells", fix)
    size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    limits.check(size, limits.MAX_UNPACKED_BYTES, name, "bytes when unpacked", fix)
    paths = [about.schema.column(i).path for i in range(about.num_columns)]
    read = parquet.ParquetFile(file, read_dictionary=paths).read(use_threads=False)
    return _typed(read.column_names, iter(read.columns), read.num_rows, name)


def read_frame(frame: pd.DataFrame, name: str) -> Table:
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index()
    arrays = (pa.chunked_array(_arrow(cells)) for _, cells in frame.items())
    return _typed([str(column) for column in frame.columns], arrays, len(frame), name)


def _arrow(cells: pd.Series) -> list[pa.Array]:
    try:
        array = pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # mixed types
        array = pa.array(cells.astype("str"), from_pandas=True)
    return array.chunks if isinstance(array, pa.ChunkedArray) and array.chunks else [array]


def _typed(header: list[str], arrays: Iterator[pa.ChunkedArray], rows: int, name: str) -> Table:
    makers: dict[str, Maker] = {}
    for column, array in zip(column_names(header, name), arrays, strict=True):
        if pa.types.is_nested(array.type):
            fields = Fields(limits.MAX_COLUMNS)
            for chunk in array.chunks:
                for value in chunk.to_pylist(maps_as_pydicts="lossy"):
                    fields.add({column: value})
            makers |= fields.makers()
        else:
            makers[column] = stack([_text(chunk) for chunk in array.chunks]).tidy
    limits.check_columns(len(makers), name)
    return Table(name, makers, np.arange(1, rows + 1, dtype=np.int32))


def _text(chunk: pa.Array) -> Column:
    if isinstance(chunk, pa.ExtensionArray):
        chunk = pa.array([None if value is None else str(value) for value in chunk.tolist()], TEXT)
    if pa.types.is_null(chunk.type):
        chunk = chunk.cast(TEXT)
    if pa.types.is_float16(chunk.type):
        chunk = chunk.cast(pa.float32())
    coded = chunk if pa.types.is_dictionary(chunk.type) else chunk.dictionary_encode()
    values = coded.dictionary
    if pa.types.is_duration(values.type):
        values = pa.array(values.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))
    if pa.types.is_binary(values.type) or pa.types.is_fixed_size_binary(values.type):
        values = pa.array([value.decode(errors="backslashreplace") for value in values.tolist()])
    texts = values.cast(TEXT)
    if pa.types.is_floating(values.type):
        # Arrow writes 1e+10; an id or an epoch time that passed through a float keeps its digits.
        whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**53))
        digits = pc.if_else(whole, values, 0).cast(pa.int64()).cast(TEXT)
        texts = pc.if_else(pc.is_nan(values), "", pc.if_else(whole, digits, texts))
    codes = coded.indices.cast(pa.int32()).fill_null(len(values)).to_numpy()
    return Column(codes, pa.concat_arrays([texts.fill_null(""), pa.array([""], TEXT)]))
