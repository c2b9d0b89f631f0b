"""Small delimited files with one header, read as a single text so that each costs very little."""

import io
from dataclasses import replace

import numpy as np

from analytics.logs.column import Column
from analytics.logs.delimited import read_delimited
from analytics.logs.furniture import TOTAL, without_furniture
from analytics.logs.table import Table, rejections
from analytics.logs.text import BLOCK_BYTES, Text, looks_like_json
from analytics.logs.xes import looks_like_xml
from analytics.wording import listing

SMALL_BYTES = 2**20


class Batches:
    def __init__(self) -> None:
        self._bodies: dict[bytes, list[tuple[str, bytes]]] = {}
        self._plain: dict[bytes, bool] = {}

    def add(self, name: str, data: bytes) -> bool:
        """Take a file if it is a header and plain rows. Otherwise it must be read by itself."""
        if not 0 < len(data) < SMALL_BYTES or b"\0" in data or data.count(b'"') % 2:
            return False
        text = Text(io.BytesIO(data), name)
        whole = b"".join(text)
        header, _, body = whole.partition(b"\n")
        if text.notes or looks_like_json(whole) or looks_like_xml(whole):
            return False
        if TOTAL.match(body.rstrip().rpartition(b"\n")[2].decode().lstrip('",;\t')):
            return False
        if header not in self._plain and body.strip():
            table = without_furniture(read_delimited(iter([whole]), name))
            self._plain[header] = table.lines[:1].tolist() == [2]
        if self._plain.get(header):
            self._bodies.setdefault(header, []).append((name, body))
        return self._plain.get(header, False)

    def tables(self) -> list[Table]:
        return [_table(header, sorted(files)) for header, files in self._bodies.items()]


def _table(header: bytes, files: list[tuple[str, bytes]]) -> Table:
    names = Column.of([name for name, _ in files]).tidy()
    blocks = [bytearray(header + b"\n")]
    for _, body in files:
        if len(blocks[-1]) > BLOCK_BYTES:
            blocks.append(bytearray())
        blocks[-1] += body
    table = read_delimited(map(bytes, blocks), listing(names.texts, 3))
    before = np.cumsum([0, *(body.count(b"\n") for _, body in files)])

    def placed(lines: np.ndarray) -> tuple[Column, np.ndarray]:
        file = np.searchsorted(before, lines - 2, side="right") - 1
        return names.take(file), (lines - before[file]).astype(np.int32)

    sources, lines = placed(table.lines)
    bad_files, bad_lines = placed(table.rejected["line"].to_numpy())
    rejected = rejections(bad_files.series(), bad_lines, table.rejected["reason"])
    return without_furniture(replace(table, files=sources, lines=lines, rejected=rejected))
