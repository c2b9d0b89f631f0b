"""From a path to tables: unpacking, and telling the kind of file from its first bytes."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO, TypeAlias, cast

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from analytics.errors import InputError
from analytics.logs import limits
from analytics.logs.delimited import read_delimited
from analytics.logs.documents import looks_like_json, read_json
from analytics.logs.nested import TooDeep
from analytics.logs.table import Table
from analytics.logs.typed import read_frame, read_parquet, read_workbook
from analytics.recipe.encoding import decode
from analytics.wording import listing

Source: TypeAlias = str | PathLike[str] | pd.DataFrame | Table

SUFFIXES = ("csv", "tsv", "tab", "txt", "log", "xlsx", "parquet", "json", "jsonl", "ndjson")
SUFFIXES_PACKED = ("gz", "zip")
BLOCK_BYTES = 8 * 2**20
_KINDS = "Playlens reads CSV, TSV, xlsx, Parquet, JSON and JSON Lines, plain, gzipped or zipped."
_DAMAGE = (
    *(OSError, EOFError, zlib.error, zipfile.BadZipFile, UnicodeError, TooDeep),
    *(NotImplementedError, pa.ArrowException, CalamineError),
)


def read_table(source: Source, sheet: str | None = None) -> Table:
    """Read one file as text. Of several sheets or zip members, take `sheet`, else the largest."""
    tables = read_tables(source)
    names = listing(table.name for table in tables)
    if sheet is not None:
        tables = [table for table in tables if table.name.casefold().endswith(sheet.casefold())]
        if not tables:
            raise InputError(f'There is no sheet or file "{sheet}". There are {names}.')
    table = max(tables, key=lambda table: len(table) * len(table.names))
    if len(tables) == 1:
        return table
    return replace(table, notes=(*table.notes, f"Read {table.name}, the largest of {names}."))


def read_tables(source: Source) -> list[Table]:
    """Read every table in a file: one, or one for each sheet or zip member."""
    if isinstance(source, Table):
        return [source]
    name = "The DataFrame" if isinstance(source, pd.DataFrame) else Path(source).name
    try:
        if isinstance(source, pd.DataFrame):
            tables = [read_frame(source, name)]
        else:
            tables = _read_path(Path(source))
    except _DAMAGE as error:
        raise InputError(
            f"{name} is damaged or cut short ({str(error)[:200]}). Export or download it again."
        ) from None
    filled = [table for table in tables if len(table) and table.names]
    if not filled:
        bad = [table.rejected.iloc[0] for table in tables if len(table.rejected)]
        why = f" Line {bad[0]['line']} was rejected: {bad[0]['reason']}." if bad else ""
        raise InputError(f"{name} has no rows of data.{why} {_KINDS}")
    return [replace(table, optional=True) for table in filled] if len(filled) > 1 else filled


def _read_path(path: Path) -> list[Table]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
    with file:
        if not file.seekable():  # a pipe
            return _read(_in_memory(file, path.name), path.name, limits.MAX_FILE_BYTES, depth=0)
        size = path.stat().st_size
        limits.check(size, limits.MAX_FILE_BYTES, path.name, "bytes", "Export fewer columns.")
        return _read(file, path.name, size, depth=0)


def _in_memory(file: IO[bytes], name: str) -> IO[bytes]:
    data = file.read(limits.MAX_DOCUMENT_BYTES + 1)
    limits.check(len(data), limits.MAX_DOCUMENT_BYTES, name, "bytes", "Unpack it first.")
    return io.BytesIO(data)


def _read(file: IO[bytes], name: str, packed: int, depth: int) -> list[Table]:
    if depth > 2:
        raise InputError(f"{name} is an archive within an archive. Unpack it first.")
    magic = file.read(4)
    file.seek(0)
    if magic.startswith(b"\x1f\x8b"):
        _measure(gzip.GzipFile(fileobj=file), name, packed)
        file.seek(0)
        return _read(cast(IO[bytes], gzip.GzipFile(fileobj=file)), name, packed, depth + 1)
    if magic in (b"PK\x03\x04", b"PK\x05\x06", b"PAR1"):
        file = _in_memory(file, name) if depth else file
        if magic == b"PAR1":
            return [read_parquet(file, name)]
        return _read_zip(file, name, packed, depth)
    if magic == b"\xd0\xcf\x11\xe0":
        raise InputError(
            f"{name} is an old or password-protected workbook. Save it as xlsx or CSV."
        )
    if magic.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        file = cast(IO[bytes], codecs.EncodedFile(file, "utf-8", "utf-16"))
    blocks = _blocks(file, name)
    first = next(blocks, b"")
    if not first.strip():
        return []
    if magic == b"%PDF" or first.count(b"\0", 0, 4096) > 4:
        raise InputError(f"{name} is not a table. {_KINDS}")
    reader = read_json if looks_like_json(first) else read_delimited
    return [reader(chain([first], blocks), name)]


def _measure(file: gzip.GzipFile, name: str, packed: int) -> None:
    """Unpack a small gzip file's start without parsing it, so that a bomb is refused at once."""
    size = 0
    while size <= 2**26 and (block := file.read(2**22)):
        size += len(block)
        limits.check_unpacked(size, min(packed, file.fileobj.tell()), name)  # type: ignore[union-attr]


def _read_zip(file: IO[bytes], name: str, packed: int, depth: int) -> list[Table]:
    with zipfile.ZipFile(file) as archive:
        members = sorted(archive.infolist(), key=lambda member: member.filename)
        limits.check(len(members), limits.MAX_ZIP_FILES, name, "files", "Zip only the logs.")
        limits.check_unpacked(sum(member.file_size for member in members), packed, name)
        if any(member.flag_bits & 1 for member in members):
            raise InputError(f"{name} has a password. Unpack it first.")
        if any(member.filename.startswith("xl/") for member in members):
            return read_workbook(file, name)
        tables = []
        for member in members:
            path = PurePosixPath(member.filename)
            wanted = path.suffix[1:].lower() in SUFFIXES + SUFFIXES_PACKED
            if wanted and not path.name.lower().startswith((".", "readme", "licen")):
                with archive.open(member) as inner:
                    tables += _read(inner, path.name, member.compress_size, depth + 1)
                limits.check_rows(sum(map(len, tables)), name)
        return tables


def _blocks(file: IO[bytes], name: str) -> Iterator[bytes]:
    """Yield whole lines as UTF-8, each ending in a plain newline."""
    rest, size = b"", 0
    following = file.read(BLOCK_BYTES)
    while data := following:
        following = file.read(BLOCK_BYTES)
        if not following and not data.endswith(b"\n"):
            data += b"\n"
        size += len(data)
        limits.check(size, limits.MAX_UNPACKED_BYTES, name, "bytes", "Export fewer columns.")
        # A last "\r" may be half of "\r\n", so it waits for the next block.
        end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
        if end:
            yield _plain(b"".join((rest, memoryview(data)[:end])), name)
        rest = data[end:] if end else rest + data
        if len(rest) > limits.MAX_LINE_BYTES:
            if not looks_like_json(rest.removeprefix(codecs.BOM_UTF8)):
                limits.check(len(rest), limits.MAX_LINE_BYTES, name, "bytes on one line", _KINDS)
            following += _in_memory(file, name).read()  # a JSON array on one line


def _plain(block: bytes, name: str) -> bytes:
    if not block.isascii():
        block = decode(block, name).encode().removeprefix(codecs.BOM_UTF8)
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
