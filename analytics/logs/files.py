"""From a path to tables: unpacking, and telling the kind of file from its first bytes."""

import gzip
import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, TypeAlias, cast

import pandas as pd
import pyarrow as pa

from analytics.errors import InputError
from analytics.logs import limits, statistical
from analytics.logs.batches import SMALL_BYTES, Batches
from analytics.logs.delimited import read_delimited
from analytics.logs.documents import read_json
from analytics.logs.furniture import without_furniture
from analytics.logs.nested import TooDeep
from analytics.logs.table import Table
from analytics.logs.text import Text, looks_like_json
from analytics.logs.typed import Damaged, read_frame, read_parquet, read_workbook
from analytics.logs.xes import looks_like_xml, read_xes
from analytics.wording import listing

Source: TypeAlias = str | PathLike[str] | pd.DataFrame | Table
_Member: TypeAlias = tuple[PurePath, int, Callable[[], IO[bytes]]]
"""A file in a zip or folder: its path, its size as stored, and a way to open it."""

SUFFIXES = (
    *("csv", "tsv", "tab", "txt", "log", "xlsx", "parquet", "json", "jsonl", "ndjson", "xes"),
    *("sav", "zsav", "dta", "rds", "rda", "rdata"),
)
SUFFIXES_PACKED = ("gz", "zip")
_MAGIC_BYTES = 16
_FEW_FILES = 3  # reading so few together saves nothing
_KINDS = (
    "Playlens reads CSV, TSV, xlsx, Parquet, JSON, XES, and SPSS, Stata and R data files, "
    "plain, gzipped or zipped."
)
_REFUSED = {
    b"\xd0\xcf\x11\xe0": "is an old or password-protected workbook. Save it as xlsx or CSV.",
    b"SQLite format 3": "is a SQLite database. Export its tables as CSV.",
    b"%PDF": f"is a PDF, not a table. {_KINDS}",
    b"\x89PNG": f"is a picture, not a table. {_KINDS}",
    b"\xff\xd8\xff": f"is a picture, not a table. {_KINDS}",
}
_DAMAGE = (
    *(OSError, EOFError, zlib.error, zipfile.BadZipFile, UnicodeError, TooDeep),
    *(NotImplementedError, pa.ArrowException, Damaged),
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
    """Read every table in a file: one, or one for each sheet, zip member or data frame."""
    if isinstance(source, Table):
        return [source]
    name = "The DataFrame" if isinstance(source, pd.DataFrame) else Path(source).name
    with _whole(name):
        if isinstance(source, pd.DataFrame):
            tables = [read_frame(source, name)]
        else:
            tables = _read_path(Path(source), name)
    return _with_rows(tables, name)


def read_all(sources: Iterable[Source]) -> list[Table]:
    """Read files and folders. Small files with one header come back as one table."""
    tables, paths = [], []
    for source in sources:
        if isinstance(source, Table | pd.DataFrame) or Path(source).is_dir():
            tables += read_tables(source)
        else:
            paths.append(Path(source))
    paths = [path for path in paths if not path.name.startswith("~$")] or paths
    batches = Batches()
    for path, name in zip(paths, _short_names(paths), strict=True):
        with _whole(name):
            if not (len(paths) > _FEW_FILES and batches.add(name, _small(path))):
                tables += _with_rows(_read_path(path, name), name)
    return tables + batches.tables()


@contextmanager
def _whole(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(
            f"{name} is damaged or cut short ({str(error)[:200]}). Export or download it again."
        ) from None


def _with_rows(tables: list[Table], name: str) -> list[Table]:
    filled = [table for table in tables if len(table) and table.names]
    if not filled:
        bad = [table.rejected.iloc[0] for table in tables if len(table.rejected)]
        why = f" Line {bad[0]['line']} was rejected: {bad[0]['reason']}." if bad else ""
        raise InputError(f"{name} has no rows of data.{why} {_KINDS}")
    return [replace(table, optional=True) for table in filled] if len(filled) > 1 else filled


def _short_names(paths: Sequence[PurePath]) -> list[str]:
    """Name files by themselves or, where names repeat, with their folders."""
    folders = Counter(path.name for path in set(paths))
    return [f"{p.parent.name}/{p.name}" if folders[p.name] > 1 else p.name for p in paths]


def _is_data(path: PurePath) -> bool:
    """Whether a file in a zip or folder may hold a table. "~$" marks Excel's lock files."""
    known = path.suffix[1:].lower() in SUFFIXES + SUFFIXES_PACKED
    return known and not path.name.lower().startswith((".", "~$", "readme", "licen"))


def _small(path: Path) -> bytes:
    with suppress(OSError):  # reading the file by itself will say what is wrong
        if 0 < path.stat().st_size < SMALL_BYTES:
            return path.read_bytes()
    return b""


def _read_path(path: Path, name: str) -> list[Table]:
    if path.is_dir():
        found = list(islice(filter(_is_data, path.rglob("*.*")), limits.MAX_FILES + 1))
        limits.check(len(found), limits.MAX_FILES, name, "files", "Choose the folder of the logs.")
        return _read_members([(p, p.stat().st_size, partial(io.FileIO, p)) for p in found], 0)
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
    with file:
        if not file.seekable():  # a pipe
            return _read(_in_memory(file, name), name, limits.MAX_FILE_BYTES, depth=0)
        size = path.stat().st_size
        limits.check(size, limits.MAX_FILE_BYTES, name, "bytes", "Export fewer columns.")
        return _read(file, name, size, depth=0)


def _in_memory(file: IO[bytes], name: str) -> IO[bytes]:
    data = file.read(limits.MAX_DOCUMENT_BYTES + 1)
    limits.check(len(data), limits.MAX_DOCUMENT_BYTES, name, "bytes", "Unpack it first.")
    return io.BytesIO(data)


def _read(file: IO[bytes], name: str, packed: int, depth: int) -> list[Table]:
    if depth > 2:
        raise InputError(f"{name} is an archive within an archive. Unpack it first.")
    head = file.read(_MAGIC_BYTES)
    file.seek(0)
    if head.startswith(b"\x1f\x8b"):
        _measure(gzip.GzipFile(fileobj=file), name, packed)
        file.seek(0)
        return _read(cast(IO[bytes], gzip.GzipFile(fileobj=file)), name, packed, depth + 1)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PAR1")):
        file = _in_memory(file, name) if depth else file
        if head.startswith(b"PAR1"):
            return [read_parquet(file, name)]
        return _read_zip(file, name, packed, depth)
    if reader := statistical.reader_for(head, name):
        return reader(_in_memory(file, name), name)
    for magic, kind in _REFUSED.items():
        if head.startswith(magic):
            raise InputError(f"{name} {kind}")
    return _read_text(file, name)


def _read_text(file: IO[bytes], name: str) -> list[Table]:
    text = Text(file, name)
    blocks = iter(text)
    first = next(blocks, b"")
    if not first.strip():
        return []
    if first.count(b"\0", 0, 4096) > 4:
        raise InputError(f"{name} is not a table. {_KINDS}")
    blocks = chain([first], blocks)
    if looks_like_json(first):
        table = read_json(blocks, name)
    elif looks_like_xml(first):
        table = read_xes(blocks, name)
    else:
        table = without_furniture(read_delimited(blocks, name))
    return [table.noting(*text.notes)]


def _measure(file: gzip.GzipFile, name: str, packed: int) -> None:
    """Unpack a small gzip file's start without parsing it, so that a bomb is refused at once."""
    size = 0
    while size <= 2**26 and (block := file.read(2**22)):
        size += len(block)
        limits.check_unpacked(size, min(packed, file.fileobj.tell()), name)  # type: ignore[union-attr]


def _read_zip(file: IO[bytes], name: str, packed: int, depth: int) -> list[Table]:
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        limits.check(len(members), limits.MAX_FILES, name, "files", "Zip only the logs.")
        limits.check_unpacked(sum(member.file_size for member in members), packed, name)
        if any(member.flag_bits & 1 for member in members):
            raise InputError(f"{name} has a password. Unpack it first.")
        if any(member.filename.startswith("xl/") for member in members):
            return read_workbook(file, name)
        if "content.xml" in archive.namelist():
            raise InputError(f"{name} is an OpenDocument file. Save it as xlsx or CSV.")
        found = [
            (PurePosixPath(m.filename), m.compress_size, partial(archive.open, m)) for m in members
        ]
        return _read_members([member for member in found if _is_data(member[0])], depth + 1)


def _read_members(members: Sequence[_Member], depth: int) -> list[Table]:
    members = sorted(members, key=lambda member: member[0])
    names = _short_names([path for path, _, _ in members])
    tables, rows, batches = [], 0, Batches()
    for (_, size, opened), name in zip(members, names, strict=True):
        with opened() as file, _whole(name):
            if len(members) > _FEW_FILES and batches.add(name, file.read(SMALL_BYTES)):
                continue
            file.seek(0)
            read = _read(file, name, size, depth)
        tables += read
        rows += sum(map(len, read))
        limits.check_rows(rows, name)
    return tables + batches.tables()
