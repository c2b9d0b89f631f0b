"""CSV and TSV. Arrow reads each regular block; a block with odd rows is read line by line."""

import csv
from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from analytics.logs import limits
from analytics.logs.column import TEXT, Column
from analytics.logs.header import HEAD_ROWS, column_names, find_header, full_names
from analytics.logs.table import Table, rejections

_CODED = pa.dictionary(pa.int32(), TEXT)
_SEPARATORS = ",\t;|"
_SNIFFED_CHARACTERS = 20_000
_CELL_LINES = 2_000  # the most lines that one quoted cell may span

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))


def read_delimited(blocks: Iterator[bytes], name: str) -> Table:
    """Read blocks of UTF-8, each of which ends in a newline."""
    *head, rest = next(blocks).split(b"\n", HEAD_ROWS)
    texts = [line.decode() for line in head]
    separator = _separator(texts)
    starts, rows = _head_rows(texts, separator)
    limits.check_columns(max(map(len, rows)), name)
    top = find_header(rows)
    header = full_names(rows, top)
    while len(header) > 1 and not header[-1].strip() and _unused(rows[top:], len(header) - 1):
        header = header[:-1]
    names = column_names(header, name)
    below = rows[top + 1 :]
    if len(below) > 2 and all(len(row) == len(names) + 1 and row[-1] for row in below):
        names = column_names(["", *header], name)  # R's write.table leaves row names unnamed
    reader = _Reader(name, separator, len(names), starts[top + 1] + 1, below)
    first = b"".join(line + b"\n" for line in head[starts[top + 1] :]) + rest
    for block in chain([first], blocks):
        reader.read(block)
    reader.finish()
    titles = [f"{name}: the header is on line {starts[top] + 1}; the lines above it were skipped."]
    return Table(
        name,
        {
            n: partial(Column.from_chunks, chunks)
            for n, chunks in zip(names, reader.chunks, strict=True)
        },
        np.concatenate(reader.lines, dtype=np.int32),
        rejections(name, [line for line, _ in reader.bad], [why for _, why in reader.bad]),
        notes=tuple(titles if any("".join(row).strip() for row in rows[:top]) else ()),
        decimal_comma=separator == ";",
    )


def _unused(rows: list[list[str]], column: int) -> bool:
    return not any(row[column].strip() for row in rows if len(row) > column)


def _split(
    lines: list[str], at: int, separator: str, reach: int = _CELL_LINES
) -> tuple[list[str], int, int]:
    """Return the cells of the record at line `at`, the lines it takes and the lines looked at.

    A quote that does not open a well-formed cell is ordinary text.
    """
    line = lines[at]
    if '"' not in line:
        return line.split(separator), 1, 1
    following = (lines[i] + "\n" for i in range(at, min(at + reach, len(lines))))
    spaced = separator != "\t"
    reader = csv.reader(following, delimiter=separator, strict=True, skipinitialspace=spaced)
    try:
        return next(reader), reader.line_num, reader.line_num
    except csv.Error:
        if line.count('"') % 2:
            return line.split(separator), 1, reader.line_num
        lenient = csv.reader([line], delimiter=separator, skipinitialspace=spaced)
        return next(lenient), 1, reader.line_num  # such as padding after a closing quote


def _head_rows(lines: list[str], separator: str) -> tuple[list[int], list[list[str]]]:
    starts, rows = [0], []
    while starts[-1] < len(lines):
        cells, taken, _ = _split(lines, starts[-1], separator)
        rows.append(cells or [""])
        starts.append(starts[-1] + taken)
    return starts, rows


def _separator(lines: list[str]) -> str:
    sample = "\n".join(lines)[:_SNIFFED_CHARACTERS].replace("\0", "")
    present = [mark for mark in _SEPARATORS if sample.count(mark) > len(lines) // 10]
    if len(present) < 2:  # nothing to choose, and the library takes a third of a second to load
        return max(_SEPARATORS, key=sample.count)
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=present)
    return (dialect and dialect.delimiter) or present[0]


class _Reader:
    """Gathers each column's chunks, each row's line, and the rows that do not fit."""

    def __init__(
        self, name: str, separator: str, width: int, line: int, head: list[list[str]]
    ) -> None:
        self.name, self.separator, self.width, self.line = name, separator, width, line
        self.chunks: list[list[pa.Array]] = [[] for _ in range(width)]
        self.lines: list[np.ndarray] = [np.empty(0, np.int32)]
        self.bad: list[tuple[int, str]] = []
        self.types = [_CODED] * width
        self.pending: list[str] = []
        widths = [len(row) for row in head if len(row) > 1]
        # Some programs leave out the empty cells at the end of each row; one short row is damage.
        self.ragged = sum(n < width for n in widths) > max(2, len(widths) // 10)
        self.written = max(width, min(widths, default=width))  # counting trailing separators

    def read(self, block: bytes) -> None:
        if block and (self.pending or not self._read_regular(block)):
            self._read_lines(self.pending + block.decode().split("\n")[:-1], final=False)
        limits.check_rows(self.line - 2, self.name)

    def finish(self) -> None:
        self._read_lines(self.pending, final=True)

    def _read_regular(self, block: bytes) -> bool:
        """Read a block in which each line is one row of the right width, or return False."""
        if b'"' in block and (
            block.count(b'"', block.rfind(b"\n", 0, -1) + 1) % 2
            or (self.separator != "\t" and f'{self.separator} "'.encode() in block)
        ):
            return False
        rows = np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))
        if rows * max(self.width, 2) > len(block):  # empty lines, which Arrow would pad out
            return False
        names = [str(i) for i in range(self.written)]
        types = dict.fromkeys(names, TEXT) | dict(zip(names, self.types, strict=False))
        try:
            read = arrow_csv.read_csv(
                pa.BufferReader(block),
                arrow_csv.ReadOptions(
                    use_threads=False, block_size=len(block) + 1, column_names=names
                ),
                arrow_csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(column_types=types, check_utf8=False),
            )
        except pa.ArrowInvalid:
            return False
        if read.num_rows != rows or any(
            text.strip() for extra in read.columns[self.width :] for text in extra.unique().tolist()
        ):
            return False
        self._keep([column.chunk(0) for column in read.columns[: self.width]])
        self.lines.append(np.arange(self.line, self.line + rows, dtype=np.int32))
        self.line += int(rows)
        return True

    def _keep(self, arrays: list[pa.Array]) -> None:
        for i, chunk in enumerate(arrays):
            self.chunks[i].append(chunk)
            if chunk.type == _CODED and len(chunk.dictionary) > len(chunk) // 2:
                self.types[i] = TEXT  # hashing mostly unique values saves nothing

    def _read_lines(self, lines: list[str], final: bool) -> None:
        rows, numbers, at, searched = [], [], 0, 0
        while at < len(lines):
            if not lines[at]:
                at += 1
                continue
            # Lines already searched in vain for a closing quote are not searched again.
            reach = 1 if at < searched else _CELL_LINES
            cells, taken, looked = _split(lines, at, self.separator, reach)
            searched = max(searched, at + looked - 1)
            ran_out = at + looked == len(lines) and (looked > taken or lines[at].count('"') % 2)
            if ran_out and taken == 1 and not final:
                break  # the cell may close in the next block
            if self._swallows_rows(lines[at : at + taken], cells):
                cells, taken = lines[at].split(self.separator), 1
            if problem := self._problem(cells, lines[at]):
                self.bad.append((self.line + at, problem))
                limits.check_rejected(len(self.bad), self.name, self.bad[0])
            elif len(cells) > 1 or (cells and cells[0].strip()):
                rows.append(cells[: self.width] + [""] * (self.width - len(cells)))
                numbers.append(self.line + at)
            at += taken
        self._keep([pa.array(cells, TEXT).dictionary_encode() for cells in zip(*rows, strict=True)])
        self.lines.append(np.array(numbers, np.int32))
        self.line += at
        self.pending = lines[at:]

    def _swallows_rows(self, lines: list[str], cells: list[str]) -> bool:
        """Whether two stray quotes have made one record out of several whole rows."""
        if len(lines) == 1:
            return len(cells) != self.width == lines[0].count(self.separator) + 1 and (
                self.separator == "\t"
            )
        whole = sum(line.count(self.separator) >= self.width - 1 for line in lines)
        return whole == len(lines) or (whole > 1 and len(cells) != self.width)

    def _problem(self, cells: list[str], line: str) -> str:
        if len(cells) == self.width or not "".join(cells).strip(" -=_*"):
            return ""
        if len(cells) > self.width and not "".join(cells[self.width :]).strip():
            return ""
        if self.ragged and max(1, self.width // 50) < len(cells) < self.width:
            return ""
        if line.count('"') % 2:
            return "a quote is never closed"
        return f"the header has {self.width} cells and this row has {len(cells)}"
