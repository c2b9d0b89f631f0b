"""Putting together the files that are parts of one table."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from analytics.logs.column import Column
from analytics.logs.copies import copied_files
from analytics.logs.profile import Profile, Profiles
from analytics.logs.proposing import hints
from analytics.logs.standards import known_format
from analytics.logs.table import SHEET, Table, name_key, stack_tables

_COPY_MARK = re.compile(r"( ?\(\d+\)| - Copy| copy)$")


def by_shape(tables: Sequence[Table]) -> list[Table]:
    """Stack the tables with nearly the same columns, in order of name. Copies are read once."""
    shapes: list[list[Table]] = []
    seen: dict[tuple[str, ...], list[Table]] = {}
    for table in sorted(dict.fromkeys(tables), key=lambda table: table.name):
        names = tuple(table.names)
        alike = seen.get(names) if not _may_be_unrelated(table) else None
        alike = alike or next((shape for shape in shapes if _same_shape(table, shape[0])), None)
        if alike is None:
            shapes.append(alike := [])
        alike.append(table)
        seen[names] = alike
    return [stacked(shape).unfolded for shape in shapes]


def stacked(tables: Sequence[Table]) -> Table:
    """Put tables end to end, without those that are copies of others."""
    return _without_copies(stack_tables(_named_apart(tables)))


def _keys(table: Table) -> set[str]:
    return {name_key(name) for name in table.names if not name.startswith("column ")}


def _may_be_unrelated(table: Table) -> bool:
    """Whether equal headers prove little: they are c1, c2, c3, or only an id and a name."""
    return all(map(hints.is_placeholder, table.names)) or (
        len(table.names) <= 3 and table.has(["id"])
    )


def _same_shape(table: Table, other: Table) -> bool:
    if (format := known_format(table)) and format is known_format(other):
        return True
    keys, shape = _keys(table), _keys(other)
    shared = keys & shape
    if _may_be_unrelated(table):
        return keys == shape and all(
            _same_kind(Profile(table, n), Profile(other, other.need(n)))
            for n in table.names
            if other.has([n])
        )
    within = len(shared) >= max(4, min(len(keys), len(shape)))
    return within or len(shared) >= 0.75 * len(keys | shape)


def _same_kind(mine: Profile, theirs: Profile) -> bool:
    if not (mine.distinct and theirs.distinct):
        return True
    if name_key(mine.name) == "id" and mine.distinct == len(mine.column):
        return not set(mine.column.texts) & set(theirs.column.texts)  # each table counts from 1
    return mine.numeric == theirs.numeric and (
        mine.numeric or bool(mine.time_kind) == bool(theirs.time_kind)
    )


def _named_apart(tables: Sequence[Table]) -> list[Table]:
    """Number the tables that have one name, as DataFrames do, or a file that is given twice."""
    found, times = [], dict[str, int]()
    for table in tables:
        times[table.name] = n = times.get(table.name, 0) + 1
        found.append(table if n == 1 else replace(table, name=f"{table.name} ({n})", files=None))
    return found


def _without_copies(table: Table) -> Table:
    copies = copied_files(table)
    if copies and not _says_who_or_when(table):
        # Files that are named for their students may well be alike.
        copies = {copy: first for copy, first in copies.items() if _stem(copy) == _stem(first)}
    if not copies:
        return table
    files = table.sources
    original = np.array([name not in copies for name in files.texts])
    kept = table.take(np.flatnonzero(original[files.codes]))
    left = kept.sources.used()
    name = left.texts[0] if len(left.texts) == 1 else table.name
    rejected = table.rejected[~table.rejected["file"].isin(copies)]
    kept = replace(kept, name=name, files=left if len(left.texts) > 1 else None, rejected=rejected)
    return kept.noting(
        *(f"{copy} is a copy of {first}, so it is read once." for copy, first in copies.items())
    )


def _says_who_or_when(table: Table) -> bool:
    profiles = Profiles(table.take(np.arange(min(len(table), 1000)))).values()
    named = any(hints.name_points("student", p.name) for p in profiles)
    return named or table.sources.counts.min() > 30 or any(p.time_kind == "stamp" for p in profiles)


def _stem(name: str) -> str:
    """Return "ann" for "ann.csv.gz", "ann (1).csv", "ann/log.csv" and "class.xlsx, sheet ann"."""
    if SHEET in name:
        return name.rpartition(SHEET)[2]
    path = PurePosixPath(_COPY_MARK.sub("", name))
    stem = re.sub(r"\.[A-Za-z]\w{1,6}$", "", path.name.removesuffix(".gz"))
    return path.parent.name or _COPY_MARK.sub("", stem)


def file_names(table: Table) -> Column:
    return table.sources.renamed([_stem(name) for name in table.sources.texts])
