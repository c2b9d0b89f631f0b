"""Telling the log from the other files passed with it, and joining side tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from analytics.errors import InputError
from analytics.logs.column import Column, combine, stack
from analytics.logs.conditions import with_fields
from analytics.logs.files import read_table
from analytics.logs.profile import Profiles
from analytics.logs.roles import Proposer, known_format
from analytics.logs.table import Table, name_key, stack_tables
from analytics.logs.values import MISSING, among, parse_numbers
from analytics.recipe import EventFile, Recipe, Roles, SideTable
from analytics.wording import count, listing


class _Absent(InputError):
    """A file that the recipe names was not passed."""


@dataclass
class Others:
    """The files besides the log, each with the rule that joins it."""

    sides: list[tuple[SideTable, Table]] = field(default_factory=list)
    events: list[tuple[EventFile, Table]] = field(default_factory=list)


def by_shape(tables: Sequence[Table], notes: list[str]) -> list[Table]:
    """Stack the tables that have nearly the same columns, in order of name."""
    shapes: list[tuple[set[str], list[Table]]] = []
    for table in sorted(tables, key=lambda table: table.name):
        keys = {name_key(n) for n in table.names if not n.startswith("column ")}
        for shape, alike in shapes:
            nested = len(keys & shape) >= max(4, min(len(keys), len(shape)))
            same_format = known_format(table) and known_format(table) == known_format(alike[0])
            if same_format or nested or len(keys & shape) >= 0.75 * len(keys | shape):
                if twin := next((other for other in alike if _same(table, other)), None):
                    notes.append(f"{table.name} is a copy of {twin.name}, so it is read once.")
                else:
                    alike.append(table)
                break
        else:
            shapes.append((keys, [table]))
    return [stack_tables([table.unfolded for table in alike]) for _, alike in shapes]


def _same(first: Table, second: Table) -> bool:
    if len(first) != len(second) or first.names != second.names:
        return False
    both = ((first.column(name), second.column(name)) for name in first.names)
    return all(a.values.equals(b.values) and np.array_equal(a.codes, b.codes) for a, b in both)


def main_table(tables: Sequence[Table], recipe: Recipe) -> Table:
    """Pick the log: the table that has the recipe's columns and is most like a log."""

    def merit(table: Table) -> tuple[int, ...]:
        table = with_fields(table, recipe.fields)
        # The outcome and the group may be in a side table, so they say nothing here.
        own = recipe.roles.model_dump(exclude={"outcome", "group"}, exclude_none=True)
        given = [name for columns in own.values() for name in columns]
        roles = Proposer(table, Roles(), format := known_format(table))
        timed = bool(roles.columns("student") and roles.columns("time"))
        repeats = bool(roles.columns("student")) and roles.joined("student").counts.max() > 1
        return (
            all(rule.file != table.name for rule in recipe.side_tables)
            and all(rule.file != table.name for rule in recipe.event_files),
            format is not None,
            repeats,
            sum(table.has([name]) for name in given),
            timed and bool(roles.columns("outcome")),
            timed,
            len(table),
        )

    return tables[0] if len(tables) == 1 else max(tables, key=merit)


def sort_others(
    tables: Sequence[Table],
    recipe: Recipe,
    log: Proposer,
    folders: Sequence[Path],
    notes: list[str],
) -> Others:
    """Match the recipe's side tables and event files to tables, and propose rules for the rest."""
    left, others = list(tables), Others()

    def claim(file: str, columns: Sequence[str]) -> Table:
        fits = [table for table in left if table.has(columns)]
        if fits:
            left.remove(table := max(fits, key=lambda table: table.name == file))
            return table
        # Only a bare name is looked up: a recipe must not be able to read from other folders.
        for path in (folder / Path(file).name for folder in folders):
            if path.is_file():
                table = read_table(path).unfolded
                for column in columns:
                    table.need(column, "named in the recipe")
                return table
        raise _Absent(
            f"The recipe needs {file or 'another file'}, with the columns {listing(columns, 10)}. "
            "Pass it together with the log."
        )

    for file in recipe.event_files:
        columns = (*file.student, *file.level, *file.time, *file.action)
        others.events.append((file, claim(file.file, columns)))
    for side in recipe.side_tables:
        try:
            others.sides.append((side, claim(side.file, (*side.key, *side.keep))))
        except _Absent:
            # A new cohort may have no test scores yet; only a role makes the table necessary.
            if left or not log.table.has(name for _, names in recipe.roles for name in names or ()):
                raise
            notes.append(f"{side.file or 'A side table'} was not passed, so it is not used.")
    for table in left:
        if proposed := _as_event_file(table, log):
            others.events.append((proposed, table))
        elif keyed := _as_side_table(table, log):
            others.sides.append((keyed, table))
        elif table.optional:
            notes.append(f"{table.name} shares no students with the log and was not used.")
        else:
            raise InputError(
                f"{table.name} cannot be joined to {log.table.name}: it has other columns, and "
                "neither one row for each of the log's students nor timed events of theirs. "
                "Leave it out, or describe it in the recipe under side_tables or event_files."
            )
    return others


def _matching(table: Table, log: Proposer, role: str) -> tuple[str, ...]:
    """Find a role's columns in another table: by name, else by the values that they share."""
    names = log.columns(role)
    if table.has(names):
        return tuple(table.need(name) for name in names)
    known = log.joined(role).values
    shared = {}
    for name in table.names:
        values = table.column(name).values
        found = pc.sum(pc.is_in(values, known)).as_py() or 0
        if found > 1 and found >= 0.5 * min(len(values), len(known)):
            shared[name] = found
    named = Proposer(table, Roles()).columns(role)
    if shared and not (len(named) == 1 and named[0] in shared):
        return (max(shared, key=lambda name: shared[name]),)
    return named if len(named) == len(names) else ()


def _as_event_file(table: Table, log: Proposer) -> EventFile | None:
    student = _matching(table, log, "student")
    if not student or not log.columns("time"):
        return None
    level = _matching(table, log, "level") if log.columns("level") else ()
    roles = Proposer(table, Roles(student=student, level=level, attempt=(), outcome=()))
    if not roles.columns("time") or roles.joined("student").counts.max() < 2:
        return None
    action = roles.columns("action")
    if not action:
        kinds = [p for p in roles.free() if 1 < p.distinct <= 50 and not (p.numeric or p.personal)]
        action = tuple(p.name for p in sorted(kinds, key=lambda p: (-p.filled, p.words))[:1])
    time = roles.columns("time")
    return EventFile(file=table.name, student=student, level=level, time=time, action=action)


def _as_side_table(table: Table, log: Proposer) -> SideTable | None:
    student, level = _matching(table, log, "student"), ()
    if log.columns("level"):
        level = _matching(table, log, "level")  # type: ignore[assignment]
    profiles = Profiles(table)
    choices = [(student, ()), (level, log.columns("level"))]
    if student and level:
        choices.append((student + level, log.columns("student") + log.columns("level")))
    for key, on in choices:
        keys = combine([table.column(name) for name in key]) if key else None
        if keys is not None and len(keys.values) >= 0.9 * keys.filled.sum():
            keep = [
                name
                for name, p in profiles.items()
                if not on
                and name not in key
                and p.distinct > 1
                and not (p.personal or p.identifier or p.json)
                and (p.numeric or (p.distinct <= min(50, len(table) / 2) and not p.time_kind))
            ]
            return SideTable(file=table.name, key=key, on=on, keep=tuple(keep))
    return None


def join_side(
    log: Table, student: Sequence[str], rule: SideTable, side: Table, notes: list[str]
) -> tuple[Table, dict[str, str]]:
    """Add a side table's columns to the log. Also return the log's name for each kept column."""
    on = [log.need(name, f"to join {side.name}") for name in rule.on or student]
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
        notes.append(
            f"{side.name} has no row for {count(len(missing), 'id')} in the log: "
            f"{listing(missing, 10)}.{example}"
        )
    elif spare:
        notes.append(f"{side.name} has {count(len(spare), 'id')} that the log lacks.")
    rows = np.where(place < 0, len(side), first[place])
    names = {n: f"{n} ({side.name})" if log.has([n]) else n for n in side.names if n not in keys}
    makers = {new: partial(_looked_up, side, old, rows, ours) for old, new in names.items()}
    kept = {side.need(n): names[side.need(n)] for n in rule.keep if side.need(n) in names}
    return log.adding(makers), {} if rule.on and tuple(on) != tuple(student) else kept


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
