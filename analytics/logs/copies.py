"""Rows that are there twice: whole files, overlapping exports, and stretches sent again."""

from collections import defaultdict

import numpy as np
import pandas as pd

from analytics.logs.column import Column, run_starts
from analytics.logs.conditions import ACTION
from analytics.logs.segment import sort_order
from analytics.logs.table import Table
from analytics.logs.times import DATED
from analytics.recipe import Roles

_SHORTEST_STRETCH = 5  # moments; a browser that asks for each page twice makes shorter ones
_FEWEST_NUMBERED = 200  # rows; among fewer, whole numbers that are data may all differ
_BY_CHANCE = 0.001  # a stretch is a copy if doubled clicks would make one so long this seldom


def _compared(table: Table) -> list[str]:
    """A column without a name is a row number, which a copy need not share."""
    return [name for name in table.names if not name.startswith("column ")]


def copied_files(table: Table) -> dict[str, str]:
    """Map each file that has just the rows of an earlier one to that one."""
    if table.files is None:
        return {}
    files = table.files
    sums = files.counts.astype(np.uint64)
    rows, mixed = np.arange(len(table)), np.zeros(len(table), np.uint64)
    # Files drop out as they are found to differ, which for most is in the first column or two.
    for name in (*_compared(table), None):
        alike = pd.Series(sums).duplicated(keep=False).to_numpy()
        left = alike[files.codes[rows]]
        rows, mixed = rows[left], mixed[left]
        if name is not None and len(rows):
            codes = table.raw(name).take(rows).tidy().codes.astype(np.uint64)
            mixed = pd.util.hash_array(mixed + codes)
            np.add.at(sums, files.codes[rows], mixed)
    groups = defaultdict(list)
    for file in np.flatnonzero(alike):
        groups[sums[file]].append(files.texts[file])
    ranked = (sorted(names, key=len) for names in groups.values())
    return {copy: first for first, *copies in ranked for copy in copies}


def repeated_across_files(
    table: Table, student: Column, time: np.ndarray, roles: Roles
) -> np.ndarray:
    """Mark the rows that an earlier file also has, as when exports overlap.

    Two exports of one event may spell its time differently, or differ in a column of their own.
    """
    copies = np.zeros(len(table), bool)
    if table.files is None or not (time > DATED).any():
        return copies
    rows = sort_order([student.codes, np.nan_to_num(time)])
    file = table.files.codes[rows]
    starts = run_starts(student.codes[rows], time[rows])
    instant, at = np.cumsum(starts) - 1, np.flatnonzero(starts)
    shared = (np.minimum.reduceat(file, at) < np.maximum.reduceat(file, at))[instant]
    if not shared.any():
        return copies
    rows, file, instant = rows[shared], file[shared], instant[shared]
    clocks = {table.find(name) for name in roles.time or ()}
    of_play = {table.find(name) for _, names in roles for name in names or ()} | {ACTION}
    cells = [instant]
    for name in (name for name in _compared(table) if name not in clocks):
        column = table.raw(name).take(rows).tidy()
        if name in of_play or not _is_of_the_export(column, file):
            cells.append(column.codes)
    again = file > pd.Series(file).groupby(cells).transform("min").to_numpy()
    # An overlap is a stretch of play. A lone repeat may be a double click, split between files.
    steps = np.diff(np.unique(instant[again]))
    copies[rows[again]] = len(steps) > 1 and (steps == 1).mean() > 0.5
    return copies


def _is_of_the_export(column: Column, file: np.ndarray) -> bool:
    """Whether some file lacks a column, or each has one value in it or numbers its rows by it."""
    lacking = not pd.Series(column.filled).groupby(file).any().all()
    by_file = pd.Series(column.codes).groupby(file)
    distinct, rows = by_file.nunique(), by_file.size()
    unique = (distinct == rows).all() and rows.max() >= _FEWEST_NUMBERED
    numbered = unique and all(map(str.isdigit, column.used().texts))
    return bool(lacking or (distinct == 1).all() or numbered)


def repeated_stretches(
    table: Table, rows: np.ndarray, student: np.ndarray, clock: np.ndarray
) -> np.ndarray:
    """Mark the copies among `rows`, which are in play order, where a stretch of play is doubled.

    One row twice may be a double click. Many in a row, each twice, were sent or pasted again.
    """
    copies = np.zeros(len(rows), bool)
    starts = run_starts(student, clock)
    if np.count_nonzero(~starts) < _SHORTEST_STRETCH:
        return copies
    instant = np.cumsum(starts) - 1
    at, twin = _twins(table, rows, instant)
    if not len(at):
        return copies
    size, turn = np.bincount(twin)[twin], pd.Series(twin).groupby(twin).cumcount().to_numpy()
    whole = np.bincount(instant[at], minlength=instant[-1] + 1) == np.bincount(instant)
    stretches = np.cumsum(run_starts(student[starts], whole))
    stretch = stretches[instant[at]]
    length = np.bincount(stretches, whole)[stretch]
    firsts = run_starts(stretch)
    times = np.gcd.reduceat(size, np.flatnonzero(firsts))[np.cumsum(firsts) - 1]
    in_minutes = not np.any(clock[at] % 60)
    long = (length >= _SHORTEST_STRETCH * (3 if in_minutes else 1)) & (times > 1)
    doubled = len(np.unique(instant[at][long]))
    rate = (whole.sum() - doubled + 1) / (len(whole) - doubled + 20)
    copies[at] = long & (len(whole) * rate**length < _BY_CHANCE) & (turn >= size // times)
    return copies


def _twins(table: Table, rows: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the places in `rows` of those that equal another of their group, and their sets."""
    at = np.arange(len(rows))
    for name in (None, *_compared(table)):
        if name is not None and len(at):
            cells = table.raw(name).take(rows[at]).tidy()
            group = pd.factorize(group * len(cells.values) + cells.codes)[0]
        shared = np.bincount(group)[group] > 1
        at, group = at[shared], group[shared]
    return at, group
