"""The kept events of a log and its event files, in order and numbered by attempt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from analytics.errors import InputError
from analytics.logs.column import Column, combine, run_ends, run_starts
from analytics.logs.conditions import ACTION, holds
from analytics.logs.copies import repeated_across_files, repeated_stretches
from analytics.logs.defaults import phases
from analytics.logs.events import (
    apply_filters,
    attempts_of,
    students_of,
    times_of,
    with_action,
)
from analytics.logs.notes import Report
from analytics.logs.segment import (
    Keys,
    attach,
    carried,
    clock_runs,
    divide,
    natural_ranks,
    play_order,
    sort_order,
)
from analytics.logs.table import Table, stack_tables
from analytics.logs.values import among, parse_numbers, without_missing
from analytics.logs.wraps import unwrapped
from analytics.recipe import AttemptRule, EventFile, Recipe, Roles
from analytics.wording import ONE_LEVEL, count

NO_LEVEL, NO_ATTEMPT = "no level", "matches no attempt by student, level and time"


@dataclass(frozen=True)
class Timeline:
    """Aligned arrays, sorted by attempt. `step` is an event's place in its student's play."""

    table: Table
    student: Column
    level: Column
    attempt: np.ndarray
    time: np.ndarray
    step: np.ndarray
    joined: np.ndarray
    rule: AttemptRule
    ordered: bool


def build_timeline(
    table: Table, recipe: Recipe, files: Sequence[tuple[EventFile, Table]], report: Report
) -> Timeline:
    """Apply a recipe whose roles and attempts are settled."""
    table = with_action(table, recipe.roles.action or ())
    keep = np.ones(len(table), bool)
    student = students_of(table, recipe.roles.student or (), keep, report)
    extras = []
    for file, other in files:
        kept = np.ones(len(other), bool)
        other = with_action(other, file.action)
        extras.append((other, students_of(other, file.student, kept, report), kept))
    apply_filters(recipe.filters, [(table, student, keep), *extras], report)
    line = _own_events(table, student, keep, recipe, report)
    for (file, _), extra in zip(files, extras, strict=True):
        line = _with_events(line, file, *extra, recipe, report)
    return line


def _ranks(column: Column) -> np.ndarray:
    return np.where(column.filled, natural_ranks(column)[column.codes], np.int32(-1))


def _are_random(ids: Column) -> bool:
    """Whether ids are random codes, whose natural order says nothing of the order of play."""
    share = pc.mean(pc.match_substring_regex(ids.values, r"^[\da-f-]*[a-f]\d+[a-f][\da-f-]*$"))
    return (share.as_py() or 0) > 0.3


def _as_met(ranks: np.ndarray) -> np.ndarray:
    return np.where(ranks < 0, -1, pd.factorize(ranks)[0]).astype(np.int32)


def _need_rows(keep: np.ndarray, table: Table, report: Report) -> None:
    if not keep.any():
        reasons = [frame["reason"].iloc[0] for frame in report.rejected if len(frame)]
        why = f"rejected ({'; '.join(reasons)}) or " if reasons else ""
        raise InputError(
            f"Every row of {table.name} was {why}filtered out. Check the roles and filters."
        )


def _own_events(
    table: Table, student: Column, keep: np.ndarray, recipe: Recipe, report: Report
) -> Timeline:
    rule = recipe.attempts or AttemptRule()
    rows, keys, level = _usable_rows(table, student, keep, recipe, report)
    sequence, keys, ordered = play_order(keys, rule)
    rows, keys = rows[sequence], _taken(keys, sequence)
    del sequence
    if keys.clocks and ordered and _are_random(table.joined(recipe.roles.attempt or ())):
        keys = replace(keys, attempt=_as_met(keys.attempt))
    if (
        keys.clocks
        and (copies := repeated_stretches(table, rows, keys.student, keys.clocks[0])).any()
    ):
        report.rejected.append(
            table.reject(np.sort(rows[copies]), "repeats the row before it exactly")
        )
        rows, keys = rows[~copies], _taken(keys, np.flatnonzero(~copies))
    rows, keys, level = _with_levels(table, rows, keys, level.take(rows), rule, report)
    numbers = _attempt_numbers(table, rows, keys, rule, ordered, report)
    step = np.argsort(numbers, kind="stable").astype(np.int32)
    rows = rows[step].astype(np.int32)
    return Timeline(
        table.take(rows),
        student.take(rows).used(),
        level.take(step).used(),
        numbers[step],
        np.full(len(rows), np.nan) if keys.time is None else keys.time[step],
        step,
        np.zeros(len(rows), bool),
        rule,
        ordered,
    )


def _usable_rows(
    table: Table, student: Column, keep: np.ndarray, recipe: Recipe, report: Report
) -> tuple[np.ndarray, Keys, Column]:
    """Return the rows that are kept, what orders them, and the level of every row."""
    roles = recipe.roles
    time, order = _clocks(table, student, keep, recipe, report)
    if roles.event_id:
        ids = table.joined(roles.event_id)
        seen = pd.DataFrame({"student": student.codes, "id": ids.codes})[keep].duplicated()
        again = np.zeros(len(keep), bool)
        again[keep] = seen
        report.reject(table, keep, again & ids.filled, "a copy of an earlier event")
    _need_rows(keep, table, report)
    rows = np.flatnonzero(keep)
    content = (table.joined(roles.action or ()).codes, table.joined(roles.outcome or ()).codes)
    attempt = attempts_of(table, table.joined(roles.attempt or ()), keep, report)
    tries = _ranks(attempt)
    if time is None and order is None and roles.action and _are_random(attempt):
        tries = _as_met(tries)
    phase = _phases(table, recipe.attempts or AttemptRule())
    level = _levels(table, roles, phase < 0)
    keys = _taken(Keys(student.codes, _ranks(level), tries, time, order, phase, content), rows)
    return rows, _with_clock_runs(keys, roles, table.lines[rows], report), level


def _clocks(
    table: Table, student: Column, keep: np.ndarray, recipe: Recipe, report: Report
) -> tuple[np.ndarray | None, np.ndarray | None]:
    time = order = None
    if names := recipe.roles.time:
        time = times_of(table, names, recipe.dates, keep, report)
        copies = repeated_across_files(table, student, time, recipe.roles)
        report.reject(table, keep, copies, "a copy of a row in another file")
        if ":" in table.raw(names[-1]).text(int(np.argmax(np.isfinite(time)))):
            time = unwrapped(time, student.codes, names[-1], report)
    if names := recipe.roles.order:
        order = parse_numbers(table.raw(names[0]), table.decimal_comma)
        if np.isnan(order).all():
            raise InputError(f'"{names[0]}" holds no numbers, so it cannot give the order.')
    if recipe.attempts and recipe.attempts.pause and time is None:
        raise InputError("Attempts cannot be divided by a pause: the log has no time role.")
    return time, order


def _with_levels(
    table: Table, rows: np.ndarray, keys: Keys, level: Column, rule: AttemptRule, report: Report
) -> tuple[np.ndarray, Keys, Column]:
    """Carry levels on if the rule says so, and reject the rows that still have none."""
    if rule.carry_level or rule.carry_level_back:
        way = slice(None, None, -1 if rule.carry_level_back else 1)
        codes = carried(level.codes[way], level.filled[way], run_starts(keys.student[way]))
        level = replace(level, codes=codes[way])
        keys = replace(keys, level=_ranks(level))
    if (placed := level.filled).all():
        return rows, keys, level
    report.rejected.append(table.reject(rows[~placed], NO_LEVEL))
    _need_rows(placed, table, report)
    some = np.flatnonzero(placed)
    return rows[some], _taken(keys, some), level.take(some)


def _attempt_numbers(
    table: Table, rows: np.ndarray, keys: Keys, rule: AttemptRule, ordered: bool, report: Report
) -> np.ndarray:
    starts = holds(rule.start, table, "for an attempt's start")[rows]
    ends = holds(rule.end, table, "for an attempt's end")[rows]
    for what, conditions, marks in (("start", rule.start, starts), ("end", rule.end, ends)):
        if conditions and not marks.any():
            report.warn(f"No event meets the rule for an attempt's {what}.")
    trailing = np.zeros(len(rows), bool)
    if table.has([ACTION]):
        trailing = among(table.column(ACTION), rule.trailing)[rows]
    return divide(keys, rule, starts, ends, trailing & ~ends, ordered)


def _levels(table: Table, roles: Roles, starts: np.ndarray) -> Column:
    """NA or None is a level's name where it is played, and otherwise a mark for no level."""
    if not roles.level:
        return Column.constant(ONE_LEVEL, len(starts))
    level = table.joined(roles.level)
    played = starts if starts.any() else without_missing(table.joined(roles.outcome or ())).filled
    return without_missing(level, but=level.take(np.flatnonzero(played)).counts > 0)


def _phases(table: Table, rule: AttemptRule) -> np.ndarray:
    phase = phases(table.column(ACTION)) if table.has([ACTION]) else np.zeros(len(table), np.int8)
    for what, conditions, value in (("end", rule.end, 1), ("start", rule.start, -1)):
        if conditions:
            phase[holds(conditions, table, f"for an attempt's {what}")] = value
    return phase


def _with_clock_runs(keys: Keys, roles: Roles, lines: np.ndarray, report: Report) -> Keys:
    attempt, falls = clock_runs(keys)
    role = "time" if roles.time else "order"
    name = " / ".join(roles.time or roles.order or ())
    if len(falls):
        report.warn(
            f'"{name}" falls back {count(len(falls), "time")} within a level, first at line '
            f"{lines[falls[0]]:,}, and events were sorted by it. If it restarts, or a spreadsheet "
            f"cut off its hours, remove the {role} role to keep the order of the file."
        )
    if attempt is None:
        return keys
    report.warn(f'"{name}" starts again within levels; each time, a new attempt begins.')
    return replace(keys, attempt=attempt)


def _taken(keys: Keys, rows: np.ndarray) -> Keys:
    return Keys(
        keys.student[rows],
        keys.level[rows],
        keys.attempt[rows],
        None if keys.time is None else keys.time[rows],
        None if keys.order is None else keys.order[rows],
        keys.phase[rows],
        tuple(codes[rows] for codes in keys.content),
    )


def _places(column: Column, known: Column, any_case: bool = False) -> np.ndarray:
    """Return each row's code in another column's values, or NaN."""
    fold = pc.utf8_lower if any_case else lambda values: values
    return column.spread(pc.index_in(fold(column.values), fold(known.values))).astype(float)


def _with_events(
    line: Timeline,
    file: EventFile,
    table: Table,
    student: Column,
    keep: np.ndarray,
    recipe: Recipe,
    report: Report,
) -> Timeline:
    """Add a second file's events to the attempts that they belong to."""
    own = np.flatnonzero(~line.joined)
    if np.isnan(line.time).all():
        raise InputError(f"{table.name} cannot join the attempts: the log has no time role.")
    first, last = own[run_starts(line.attempt[own])], own[run_ends(line.attempt[own])]
    attempts = pd.DataFrame(
        {
            "student": line.student.codes[first].astype(float),
            "start": line.time[first],
            "end": line.time[last],
        }
    )
    time = times_of(table, file.time, recipe.dates, keep, report)
    events = pd.DataFrame({"student": _places(student, line.student), "time": time})
    if file.level:
        attempts["level"] = line.level.codes[first].astype(float)
        level = combine([table.column(name) for name in file.level])
        events["level"] = _places(level, line.level, any_case=True)
    numbers = attach(attempts, events, by_start=bool(line.rule.start))
    report.reject(table, keep, numbers < 0, NO_ATTEMPT)
    report.notes.append(f"{table.name}: {count(keep.sum(), 'event')} joined the log's attempts.")
    rows = np.flatnonzero(keep)
    if table.has([ACTION]):
        rows = rows[sort_order([table.column(ACTION).codes[rows]])]
    hosts = np.r_[np.arange(len(line.attempt)), first[numbers[rows]]]
    times = np.r_[line.time, time[rows]]
    joined = np.r_[line.joined, np.ones(len(rows), bool)]
    order = sort_order([line.attempt[hosts], np.nan_to_num(times), ~joined])
    hosts, times = hosts[order], times[order]
    step = np.argsort(sort_order([line.student.codes[hosts], np.nan_to_num(times)]))
    return replace(
        line,
        table=stack_tables([line.table, table.take(rows)]).take(order),
        student=line.student.take(hosts),
        level=line.level.take(hosts),
        attempt=line.attempt[hosts],
        time=times,
        step=step.astype(np.int32),
        joined=joined[order],
    )
