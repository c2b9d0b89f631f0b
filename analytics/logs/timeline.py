"""The kept events of a log and its event files, in order and numbered by attempt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from analytics.errors import InputError
from analytics.logs.column import Column, combine, run_ends, run_starts
from analytics.logs.conditions import ACTION, holds
from analytics.logs.defaults import phases, propose_attempts
from analytics.logs.events import (
    Report,
    apply_filters,
    attempts_of,
    repeated_across_files,
    students_of,
    times_of,
    with_action,
)
from analytics.logs.roles import Proposer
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
from analytics.recipe import AttemptRule, EventFile, Recipe
from analytics.wording import count

ONE_LEVEL = "All"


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
    roles: Proposer, recipe: Recipe, files: Sequence[tuple[EventFile, Table]], report: Report
) -> Timeline:
    table = with_action(roles.table, roles.columns("action"))
    keep = np.ones(len(table), bool)
    student = students_of(table, roles.columns("student"), keep, report)
    extras = []
    for file, other in files:
        kept = np.ones(len(other), bool)
        other = with_action(other, file.action)
        extras.append((other, students_of(other, file.student, kept, report), kept))
    apply_filters(recipe.filters, [(table, student, keep), *extras], report)
    line = _own_events(table, student, keep, roles, recipe, report)
    for (file, _), extra in zip(files, extras, strict=True):
        line = _with_events(line, file, *extra, recipe, report)
    return line


def _ranks(column: Column) -> np.ndarray:
    return np.where(column.filled, natural_ranks(column)[column.codes], np.int32(-1))


def _need_rows(keep: np.ndarray, table: Table, report: Report) -> None:
    if not keep.any():
        reasons = [frame["reason"].iloc[0] for frame in report.rejected if len(frame)]
        why = f"rejected ({'; '.join(reasons)}) or " if reasons else ""
        raise InputError(
            f"Every row of {table.name} was {why}filtered out. Check the roles and filters."
        )


def _own_events(
    table: Table, student: Column, keep: np.ndarray, roles: Proposer, recipe: Recipe, report: Report
) -> Timeline:
    time = order = None
    if names := roles.columns("time"):
        time = times_of(table, names, recipe.dates, keep, report)
        copies = repeated_across_files(table, student, time)
        report.reject(table, keep, copies, "a copy of a row in another file")
    if names := roles.columns("order"):
        order = parse_numbers(table.raw(names[0]), table.decimal_comma)
        if np.isnan(order).all():
            raise InputError(f'"{names[0]}" holds no numbers, so it cannot give the order.')
    if recipe.attempts and recipe.attempts.pause and time is None:
        raise InputError("Attempts cannot be divided by a pause: the log has no time role.")
    if roles.columns("event_id"):
        ids = roles.joined("event_id")
        seen = pd.DataFrame({"student": student.codes, "id": ids.codes})[keep].duplicated()
        again = np.zeros(len(keep), bool)
        again[keep] = seen
        report.reject(table, keep, again & ids.filled, "a copy of an earlier event")
    _need_rows(keep, table, report)

    rows = np.flatnonzero(keep)
    action = table.column(ACTION) if table.has([ACTION]) else None
    content = (roles.joined("action").codes, roles.joined("outcome").codes)
    tries = _ranks(attempts_of(table, roles.joined("attempt"), keep, report))
    phase = _phases(table, action, recipe.attempts or AttemptRule())
    level = _levels(roles, phase < 0)
    keys = _taken(Keys(student.codes, _ranks(level), tries, time, order, phase, content), rows)
    del time, order, tries, phase
    keys = _with_clock_runs(keys, roles, table.lines[rows], report)
    sequence, keys, ordered = play_order(keys, recipe.attempts)
    rule = recipe.attempts
    if rule is None:
        # With no clock, a start event can only be judged in the order of the file.
        trial = rows[sequence if keys.clocks else sort_order([keys.student])]
        doing = None if action is None else action.take(trial)
        proposal = propose_attempts(roles, student.codes[trial], level.take(trial), doing)
        rule, roles.found["attempts"] = proposal
        if not keys.clocks:
            sequence, keys, ordered = play_order(keys, rule)
        del trial, doing
    rows, keys = rows[sequence], _taken(keys, sequence)
    level = level.take(rows)
    if rule.carry_level:
        codes = carried(level.codes, level.filled, run_starts(keys.student))
        level = replace(level, codes=codes)
        keys = replace(keys, level=_ranks(level))
    if not (placed := level.filled).all():
        report.rejected.append(table.reject(rows[~placed], "no level"))
        _need_rows(placed, table, report)
        some = np.flatnonzero(placed)
        rows, keys, level = rows[some], _taken(keys, some), level.take(some)

    starts = holds(rule.start, table, "for an attempt's start")[rows]
    ends = holds(rule.end, table, "for an attempt's end")[rows]
    for what, conditions, marks in (("start", rule.start, starts), ("end", rule.end, ends)):
        if conditions and not marks.any():
            report.notes.append(f"No event meets the rule for an attempt's {what}.")
    trailing = np.zeros(len(rows), bool) if action is None else among(action, rule.trailing)[rows]
    numbers = divide(keys, rule, starts, ends, trailing & ~ends, ordered)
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


def _levels(roles: Proposer, starts: np.ndarray) -> Column:
    """NA or None is a level's name where it is played, and otherwise a mark for no level."""
    if not roles.columns("level"):
        return Column.constant(ONE_LEVEL, len(starts))
    level = roles.joined("level")
    played = starts if starts.any() else without_missing(roles.joined("outcome")).filled
    return without_missing(level, but=level.take(np.flatnonzero(played)).counts > 0)


def _phases(table: Table, action: Column | None, rule: AttemptRule) -> np.ndarray:
    phase = np.zeros(len(table), np.int8) if action is None else phases(action)
    for what, conditions, value in (("end", rule.end, 1), ("start", rule.start, -1)):
        if conditions:
            phase[holds(conditions, table, f"for an attempt's {what}")] = value
    return phase


def _with_clock_runs(keys: Keys, roles: Proposer, lines: np.ndarray, report: Report) -> Keys:
    attempt, falls = clock_runs(keys)
    role = "time" if roles.columns("time") else "order"
    name = " / ".join(roles.columns(role))
    if len(falls):
        report.notes.append(
            f'"{name}" falls back {count(len(falls), "time")} within a level, first at line '
            f"{lines[falls[0]]:,}, and events were sorted by it. If it restarts, or a spreadsheet "
            f"cut off its hours, remove the {role} role ({role} = [] in the recipe) to keep the "
            "order of the file."
        )
    if attempt is None:
        return keys
    report.notes.append(f'"{name}" starts again within levels; each time, a new attempt begins.')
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
    report.reject(table, keep, numbers < 0, "matches no attempt by student, level and time")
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
