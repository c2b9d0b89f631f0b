"""Joining other files to the log: side tables by a key, and events by student, level and time."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from analytics.errors import InputError
from analytics.logs.column import Column, combine, stack
from analytics.logs.notes import Report
from analytics.logs.profile import Profile, Profiles
from analytics.logs.proposing.hints import LOOSE, is_placeholder, name_points
from analytics.logs.roles import Proposer
from analytics.logs.table import Table
from analytics.logs.values import MISSING, among, parse_numbers
from analytics.recipe import EventFile, Roles, SideTable
from analytics.wording import count, listing


def _matching(table: Table, log: Proposer, role: str) -> tuple[str, ...]:
    """Find a role's columns in another table: by name, else by the values that they share."""
    names, known = log.columns(role), log.joined(role).values
    if not names:
        return ()
    if table.has(names) and not any(map(is_placeholder, names)):
        return tuple(table.need(name) for name in names)
    shared = {}
    for name in table.names:
        values = table.column(name).values
        found = pc.sum(pc.is_in(values, known)).as_py() or 0
        named = name_points(role, name) >= LOOSE
        if found > 1 and found >= 0.5 * (min(len(values), len(known)) if named else len(values)):
            small_numbers = Profile(table, name).share(r"^\d{1,4}$") > 0.5
            if named or not small_numbers or found >= 0.8 * max(len(values), len(known)):
                shared[name] = (named, found)
    return (max(shared, key=shared.__getitem__),) if shared else ()


def proposed_event_file(table: Table, log: Proposer) -> EventFile | None:
    student = _matching(table, log, "student")
    if not student or not log.columns("time"):
        return None
    level = _matching(table, log, "level")
    roles = Proposer(table, Roles(student=student, level=level))
    if not roles.columns("time") or roles.joined("student").counts.max() < 2:
        return None
    action = roles.columns("action")
    if roles.found["action"].sureness == "guess" or not action:
        kinds = [p for p in roles.profiles.values() if p.name not in (*student, *level)]
        kinds = [
            p
            for p in kinds
            if 1 < p.distinct <= 50 and not (p.numeric or p.personal or p.time_kind)
        ]
        action = tuple(p.name for p in sorted(kinds, key=lambda p: (-p.filled, p.words))[:1])
    time = roles.columns("time")
    return EventFile(file=table.name, student=student, level=level, time=time, action=action)


def kept_columns(side: Table, key: Sequence[str]) -> tuple[str, ...]:
    """List the numbers and small categories, except ids and personal details."""
    return tuple(
        name
        for name, p in Profiles(side).items()
        if name not in key
        and p.distinct > 1
        and not (p.personal or p.identifier or p.json)
        and (p.numeric or (p.distinct <= min(50, len(side) / 2) and not p.time_kind))
    )


def join_side(
    log: Table, on: Sequence[str], rule: SideTable, side: Table, report: Report
) -> tuple[Table, dict[str, str]]:
    """Add a side table's columns to the log. Also return the log's name for each kept column."""
    on = [log.need(name, f"to join {side.name}") for name in on]
    ours = combine([log.column(name) for name in on])
    theirs = combine([side.column(name) for name in rule.key])
    _, first = np.unique(theirs.codes, return_index=True)
    keys = {side.need(name) for name in rule.key}
    repeats = np.flatnonzero((theirs.counts > 1)[theirs.codes] & theirs.filled)
    original = first[np.searchsorted(np.unique(theirs.codes), theirs.codes[repeats])]
    for name in side.names if len(repeats) else ():
        codes = side.column(name).codes
        if len(clash := repeats[codes[repeats] != codes[original]]) and name[:7] != "column ":
            raise InputError(
                f'{side.name} lists "{theirs.text(clash[0])}" twice with different values of '
                f'"{name}" (line {side.lines[clash[0]]}). Keep one row for each.'
            )
    listed = theirs.values.take(theirs.codes[first])
    place = pc.index_in(ours.values, listed).fill_null(-1).to_numpy()
    complete = np.logical_and.reduce([log.column(name).filled for name in on])
    present = np.bincount(ours.codes[complete], minlength=len(ours.values)) > 0
    missing = ours.values.filter((place < 0) & present).to_pylist()
    spare = listed.filter(pc.invert(pc.is_in(listed, ours.values))).to_pylist()
    if missing:
        example = f" It has {listing(spare, 3)}, which the log lacks." if spare else ""
        report.warn(
            f"{side.name} has no row for {count(len(missing), 'id')} in the log: "
            f"{listing(missing, 10)}.{example}"
        )
    elif spare:
        report.notes.append(f"{side.name} has {count(len(spare), 'id')} that the log lacks.")
    rows = np.where(place < 0, len(side), first[place])
    names = {n: f"{n} ({side.name})" if log.has([n]) else n for n in side.names if n not in keys}
    makers = {new: partial(_looked_up, side, old, rows, ours) for old, new in names.items()}
    kept = {side.need(n): names[side.need(n)] for n in rule.keep if side.need(n) in names}
    return log.adding(makers), kept


def _looked_up(side: Table, name: str, rows: np.ndarray, ours: Column) -> Column:
    column = side.column(name)
    if side.decimal_comma:
        column = column.renamed(
            pc.replace_substring_regex(column.values, r"^(-?\d+),(\d+)$", r"\1.\2")
        )
    return stack([column, Column.constant("", 1)]).tidy().take(rows).used().take(ours.codes)


def typed(column: Column) -> pd.Series:
    """Return floats where every filled cell is a number, else text with gaps as NaN."""
    numbers, gaps = parse_numbers(column), among(column, MISSING)
    if (np.isfinite(numbers) | gaps).all():
        return pd.Series(numbers)
    return column.series().where(column.filled)
