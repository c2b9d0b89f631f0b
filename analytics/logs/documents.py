"""JSON and JSON Lines files."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from analytics.errors import InputError
from analytics.logs import limits
from analytics.logs.header import column_names
from analytics.logs.literals import DECODER, parse
from analytics.logs.nested import Fields, TooDeep
from analytics.logs.table import Table, rejections
from analytics.logs.trees import events_in

_GAP = re.compile(r"[\s,]*")

Record = tuple[int, Any]
"""A line number, and the value there or the error that it raised."""


def read_json(blocks: Iterator[bytes], name: str) -> Table:
    first = next(blocks)
    by_line = _is_json_lines(first)
    blocks = chain([first], blocks)
    records = _lines(blocks) if by_line else _document(blocks, name)
    fields, lines = Fields(limits.MAX_COLUMNS), array("i")
    bad: list[tuple[int, str]] = []
    try:
        for line, record in _named(records, name):
            if not isinstance(record, dict):
                problem = "not valid JSON" if isinstance(record, ValueError) else "not an object"
                bad.append((line, problem))
                limits.check_rejected(len(bad), name, bad[0])
            elif record:
                fields.add(record)
                lines.append(line)
                limits.check_rows(len(lines), name)
                limits.check_columns(limits.MAX_COLUMNS + fields.overflowed, name)
    except (TooDeep, RecursionError):
        raise InputError(
            f"{name} nests JSON over {limits.MAX_NESTING} deep, which is the limit. "
            "Export the events as flat records."
        ) from None
    makers = fields.makers()
    fix = "Export only the fields that you need."
    limits.check(len(makers) * len(lines), limits.MAX_CELLS, name, "cells", fix)
    rejected = rejections(name, [line for line, _ in bad], [reason for _, reason in bad])
    return Table(name, makers, np.asarray(lines), rejected)


def _named(records: Iterator[Record], name: str) -> Iterator[Record]:
    """Turn rows that are arrays into objects. A first one with no figures in it is the header."""
    header: list[str] = []
    for place, (line, record) in enumerate(records):
        if not isinstance(record, list):
            yield line, record
        elif place == 0 and not any(re.search(r"\d\d|^\d", str(cell)) for cell in record):
            header = column_names(list(map(str, record)), name)
        else:
            header += [f"column {i + 1}" for i in range(len(header), len(record))]
            yield line, dict(zip(header, record, strict=False))


def _is_json_lines(head: bytes) -> bool:
    """Most early lines are whole objects at the margin, and there is more than one line."""
    lines = [line.strip() for line in head.split(b"\n", 50)[:50] if line.strip()]
    whole = sum(line.startswith(b"{") and line.rstrip(b",").endswith(b"}") for line in lines)
    opens = any(line.startswith(b"[") or line.endswith(b"[") for line in lines[:3])
    return len(lines) > 1 and 2 * whole >= len(lines) and not opens


def _lines(blocks: Iterable[bytes]) -> Iterator[Record]:
    texts = chain.from_iterable(block.decode().split("\n")[:-1] for block in blocks)
    for line, text in enumerate(texts, start=1):
        if text := text.strip().rstrip(","):
            try:
                for event in events_in(parse(text) if text[0] == "{" else DECODER.decode(text)):
                    yield line, event
            except ValueError as error:
                yield line, error


def _document(blocks: Iterable[bytes], name: str) -> Iterator[Record]:
    """Yield an array's items one at a time, or the events that an object wraps."""
    data = bytearray()
    for block in blocks:
        data += block
        fix = "Save it as JSON Lines, one event on each line."
        limits.check(len(data), limits.MAX_DOCUMENT_BYTES, name, "bytes of JSON", fix)
    text = re.sub(r"(?m)^(#|//|```).*", "", data.decode())
    del data
    at, line, counted, in_array = 0, 1, 0, False
    try:
        while (at := _GAP.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            if text[at] == ("]" if in_array else "["):
                at, in_array = at + 1, not in_array
                continue
            line, counted = line + text.count("\n", counted, at), at
            value, at = DECODER.raw_decode(text, at)
            # Moodle wraps its array of events in another.
            wrapped = isinstance(value, list) and all(isinstance(v, dict | list) for v in value)
            events = value if wrapped else events_in(value, not in_array)
            for place, event in enumerate(events, start=1):
                yield line if event is value or (in_array and not wrapped) else place, event
        if in_array:
            raise json.JSONDecodeError("the array is never closed", text, at)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name} is not valid JSON at line {error.lineno:,}, column {error.colno:,} "
            f"({error.msg}). Repair it there, or export it again."
        ) from None
