"""From a table and its roles to events: filtered, checked and timed."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from analytics.errors import InputError
from analytics.logs import limits
from analytics.logs.column import Column, combine, fold_case
from analytics.logs.conditions import ACTION, holds
from analytics.logs.notes import Report
from analytics.logs.table import Table
from analytics.logs.times import read_times
from analytics.logs.values import (
    MISSING,
    NO_NUMBER,
    among,
    parse_numbers,
    without_missing,
)
from analytics.recipe import Filter
from analytics.wording import count, listing

NO_STUDENT, NO_TIME = "no student", "is not a date or time"
_ROUNDED = r"^\d([.,]\d+)?[eE]\+\d\d$"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE_LIKE = re.compile(rf"(?i)\d\d?-{_MONTH}|{_MONTH}-\d\d?|\d{{4}}-\d\d-\d\d( 00:00:00)?")


def folded(table: Table, names: Sequence[str], report: Report) -> Table:
    """Give one spelling to the values of these columns that differ only in case."""
    for name in dict.fromkeys(map(table.need, names)):
        column, changed = fold_case(table.column(name))
        if changed:
            table = table.adding({name: column.tidy})
            examples = listing((f'"{old}" as "{new}"' for old, new in changed), 3)
            report.notes.append(f'In "{name}", spellings were merged: read {examples}.')
    return table


def with_action(table: Table, names: Sequence[str]) -> Table:
    return (
        table.adding({ACTION: combine([table.column(n) for n in names]).tidy}) if names else table
    )


def students_of(table: Table, names: Sequence[str], keep: np.ndarray, report: Report) -> Column:
    """Return the student of each row, and reject the rows that have none."""
    parts = [table.column(name) for name in names]
    report.reject(table, keep, ~parts[-1].filled, NO_STUDENT)
    for name, part in zip(names, parts, strict=True):
        report.reject(table, keep, ~part.filled, f"no {name}, which is part of the student")
        rounded = part.values.filter(pc.match_substring_regex(part.values, _ROUNDED))
        if len(rounded):
            raise InputError(
                f'"{name}" has ids such as {rounded[0]}: a spreadsheet has rounded them, which '
                "can merge students. Use the original export, or import that column as text."
            )
    return combine(parts)


def check_names(student: Column, level: Column, report: Report) -> None:
    """Point out ids and level names that may not be what they seem."""
    fix = "Check that the level role is the right column."
    limits.check(len(level.values), limits.MAX_LEVELS, "The log", "levels", fix)
    dated = [text for text in level.texts if _DATE_LIKE.fullmatch(text)]
    if dated:
        report.warn(
            f"Some level names look like dates: {listing(dated)}. A spreadsheet turns a name such "
            "as 2-9 into a date; if so, use the original export."
        )
    if odd := student.values.filter(among(student.each, MISSING)).to_pylist():
        report.warn(
            f'"{odd[0]}" is read as one student. If it means "unknown", add a filter to drop it.'
        )
    if twins := fold_case(student)[1]:
        report.warn(
            f'Ids that are nearly the same, such as "{twins[0][0]}" and "{twins[0][1]}", are read '
            "as different students. If they are one, correct the log."
        )


def attempts_of(table: Table, column: Column, keep: np.ndarray, report: Report) -> Column:
    """Return each row's attempt, blank where it is unknown, and point out text among numbers."""
    column = fold_case(without_missing(column, NO_NUMBER))[0]
    text = column.each.filled & np.isnan(parse_numbers(column.each))
    odd = np.flatnonzero(text[column.codes] & keep)
    if 0 < len(odd) < (column.filled & keep).sum() / 10:
        report.warn(
            f"{table.name}: attempts are numbered, except in {count(len(odd), 'row')}. Line "
            f'{table.lines[odd[0]]} has "{column.text(odd[0])[:40]}", which is read as an attempt '
            "of its own. If it is not one, correct the log."
        )
    return column


def times_of(
    table: Table, names: Sequence[str], dates: str | None, keep: np.ndarray, report: Report
) -> np.ndarray:
    """Return each row's time, NaN where blank, and reject the rows whose time is unreadable."""
    columns = [table.raw(table.need(name, "the time")) for name in names]
    column = columns[0] if len(columns) == 1 else combine(columns, " ")
    times, written = read_times(column, dates, names[0])
    report.dates = report.dates or written
    if re.fullmatch(r"\d([.,]\d{1,5})?E\+\d\d", example := column.text(0)):
        report.warn(
            f'"{names[0]}" has times such as {example}: a spreadsheet has rounded them, so '
            "durations are lost. Use the original export, or import that column as text."
        )
    gaps = np.flatnonzero(np.isnan(times) & keep)
    cells = column.take(gaps).tidy()
    blank = among(cells, MISSING)
    bad = gaps[~blank]
    if len(bad) > max(keep.sum() - blank.sum(), 1) / 2:
        raise InputError(
            f'"{names[0]}" does not hold times: line {table.lines[bad[0]]} has '
            f'"{column.text(bad[0])[:40]}". Choose another column for the time.'
        )
    if len(bad):
        report.rejected.append(table.reject(bad, f'"{names[0]}" {NO_TIME}'))
        keep[bad] = False
    if blank.any():
        report.notes.append(
            f"{table.name}: the time is blank in {count(blank.sum(), 'row')}, placed by the "
            "neighbouring rows of the same student."
        )
    return times


def apply_filters(
    filters: Sequence[Filter],
    parts: Sequence[tuple[Table, Column, np.ndarray]],
    report: Report,
) -> None:
    """Clear the `keep` marks of each (table, students, keep) where a filter drops the row."""
    for number, rule in enumerate(filters, start=1):
        purpose = f"in filter {number}"
        names = [name for condition in rule.when for name in condition.column or (ACTION,)]
        able = [part for part in parts if part[0].has(names)] or parts[:1]
        met = [holds(rule.when, table, purpose) for table, _, _ in able]
        if rule.do.endswith("students"):
            ids = [s.take(np.flatnonzero(m)).used() for (_, s, _), m in zip(able, met, strict=True)]
            chosen = Column.of([text for some in ids for text in some.texts]).values
            able, met = parts, [s.spread(pc.is_in(s.values, chosen)) for _, s, _ in parts]
        dropped = 0
        for (_, _, keep), rows in zip(able, met, strict=True):
            drop = keep & (rows if rule.do.startswith("drop") else ~rows)
            dropped += int(drop.sum())
            keep &= ~drop
        report.notes.append(f"Filter {number} ({rule.do}) left out {count(dropped, 'row')}.")
