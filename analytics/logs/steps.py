"""The steps from tables and a recipe to a `Log`, taking the likeliest reading at each."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from analytics.errors import Caution, InputError
from analytics.logs.assembly import Assembly
from analytics.logs.column import Column, combine, run_starts
from analytics.logs.conditions import ACTION, short_names
from analytics.logs.events import check_names, folded, with_action
from analytics.logs.joins import typed
from analytics.logs.log import Log
from analytics.logs.notes import Report
from analytics.logs.outcomes import outcomes_of
from analytics.logs.profile import pairs
from analytics.logs.proposing.outcomes import STEPS
from analytics.logs.proposing.proposal import Proposal
from analytics.logs.roles import Proposer
from analytics.logs.rosters import name_columns, names_of
from analytics.logs.stacking import by_shape
from analytics.logs.table import FILE, Table, all_rejections
from analytics.logs.timeline import Timeline, build_timeline
from analytics.logs.variables import propose_variables
from analytics.recipe import ROLES, Recipe, Roles, SideTable
from analytics.wording import count, listing


def start_roles(joined: Assembly) -> Proposer:
    """Join the side tables, and begin on the roles. Both record their doubts in one list."""
    joined.join_sides()
    recipe = _reopened(joined)
    if recipe.short_names is None and not _names_values(recipe):
        recipe = recipe.replace(short_names=True)
    roles = Proposer(joined.table, recipe.roles, joined.format, recipe)
    roles.doubts = joined.doubts
    return roles


def _reopened(joined: Assembly) -> Recipe:
    """A role that the log could not fill may be filled by a table that was added since."""
    recipe = joined.recipe
    if not joined.added or recipe.variables is None:
        return recipe
    for role in ("group", "outcome"):
        if getattr(recipe.roles, role) == ():
            trial = recipe.replace(roles=recipe.roles.replace(**{role: None}))
            trial = trial.replace(outcome=None) if role == "outcome" else trial
            found = Proposer(joined.table, trial.roles, joined.format, trial).columns(role)
            recipe = trial if found and joined.added.issuperset(found) else recipe
    return recipe


def _names_values(recipe: Recipe) -> bool:
    """Whether a recipe has rules, which were written for the values as they are."""
    return bool(
        recipe.variables is not None
        or recipe.attempts
        or recipe.outcome
        or recipe.filters
        or recipe.level_order
    )


def finish(joined: Assembly, roles: Proposer) -> Log:
    roles.need_student()
    for role, found in roles.found.items():
        for name in found.columns:
            roles.table.need(name, f"the {role}")
    shortened = _tidy_names(roles, joined)
    joined.place_the_rest(roles)
    roles.settle_rules()
    recipe = _settled(joined, roles, shortened)
    line = build_timeline(roles.table, recipe, joined.events, joined.report)
    check_names(line.student, line.level, joined.report)
    joined.report.notes += _on_proposals(roles, line)
    variables = recipe.variables
    if variables is None:
        joined_actions = any(file.action for file, _ in joined.events)
        variables = propose_variables(roles, joined.own, joined_actions, joined.report.notes)
    recipe = recipe.replace(variables=variables, dates=recipe.dates or joined.report.dates)
    return _log(joined, roles, line, recipe)


def _tidy_names(roles: Proposer, joined: Assembly) -> bool:
    """Give levels, actions and groups one short spelling each. Return whether any was shortened."""
    names = [roles.table.need(n) for role in ("level", "action") for n in roles.columns(role)]
    table, shortened = roles.table, False
    for name in names if roles.recipe.short_names else ():
        parts = roles.recipe.level_parts if name in roles.spelt("level") else 1
        if (column := short_names(table.column(name), parts)) is not table.column(name):
            table, shortened = table.adding({name: column.tidy}), True
    names += [table.need(name, "the group") for name in roles.columns("group")]
    used = {name for found in roles.found.values() for name in found.columns}
    if FILE not in {*used, *joined.own}:
        table = table.renaming({FILE: ""})
    roles.extend(folded(table, names, joined.report), changed=names)
    return shortened


def _settled(joined: Assembly, roles: Proposer, shortened: bool) -> Recipe:
    """Write down everything but the variables."""
    given = set(joined.recipe.side_tables)
    sides = [rule if rule in given else _per_student(rule, roles) for rule, _ in joined.sides]
    titles = {
        side.need(name)
        for rule, (_, side) in zip(sides, joined.sides, strict=True)
        for name in rule.keep
    }
    joined.kept = {title: name for title, name in joined.kept.items() if title in titles}
    return roles.recipe.replace(
        short_names=True if shortened else joined.recipe.short_names and None,
        level_parts=joined.recipe.level_parts or _level_parts(joined, roles),
        roles=Roles(**{role: roles.columns(role) for role in ROLES}),
        student_names=_student_names(joined, roles),
        attempts=roles.attempts,
        outcome=roles.outcome,
        side_tables=tuple(sides),
        event_files=tuple(file for file, _ in joined.events),
    )


def _student_names(joined: Assembly, roles: Proposer) -> tuple[str, ...] | None:
    """Without a roster this stays open, so that one that is added later is used."""
    if joined.recipe.student_names is not None:
        return joined.recipe.student_names
    rosters = [(side, rule) for rule, side in joined.sides if _describes_students(rule, roles)]
    for side, rule in rosters:
        if found := name_columns(side, rule.key):
            joined.report.notes.append(
                f"Students' names come from {listing(found)} in {side.name}."
            )
            renamed = (f"{name} ({side.name})" for name in found)
            return tuple(
                r if roles.table.has([r]) else n for n, r in zip(found, renamed, strict=True)
            )
    return None


def _describes_students(rule: SideTable, roles: Proposer) -> bool:
    """Whether a side table has a row for each student, and not for each class or level."""
    if not rule.on:
        return True
    student, key = roles.joined("student"), roles.table.joined(rule.on)
    return bool(pairs(student, key).max() <= 1 and pairs(key, student).max() <= 1)


def _level_parts(joined: Assembly, roles: Proposer) -> int | None:
    """How much of their URLs the levels kept, so that another export names them alike."""
    for name in roles.spelt("level"):
        written, kept = joined.table.column(name).texts, roles.table.column(name).used().texts
        cut = any("://" in text for text in written) and written != kept
        if cut or (roles.format and name == roles.format.level_urls):
            return min((text.count("/") + 1 for text in kept if text), default=1)
    return None


def _per_student(rule: SideTable, roles: Proposer) -> SideTable:
    """Only a table with a row for each student has columns to store with the students."""
    if tuple(rule.on) == roles.columns("student"):
        return rule.replace(on=())
    one_each = pairs(roles.joined("student"), roles.table.joined(rule.on)).max() <= 1
    return rule if one_each else rule.replace(keep=())


def _log(joined: Assembly, roles: Proposer, line: Timeline, recipe: Recipe) -> Log:
    report = joined.report
    events = _events(line, recipe, report)
    students = _students(line, recipe, joined.kept, report)
    logs = [joined.main, *(table for _, table in joined.events)]
    used = [*logs, *(side for _, side in joined.sides)]
    rejected = all_rejections([*(table.rejected for table in used), *report.rejected])
    rejected = rejected.sort_values(["file", "line"], ignore_index=True)
    return Log(
        recipe=recipe,
        events=events,
        table=line.table,
        students=students,
        rows=sum(len(table) + len(table.rejected) for table in (roles.table, *logs[1:])),
        rejected=rejected,
        notes=(*(note for table in used for note in table.notes), *_why(rejected), *report.notes),
        proposals=roles.found,
        format=roles.format.name if roles.format else None,
        files=tuple(name for table in used for name in table.sources.texts),
        ordered=line.ordered,
    )


def _on_proposals(roles: Proposer, line: Timeline) -> list[str]:
    """Name the proposals that someone should look at."""
    proposals = roles.found
    guesses = [
        f'the {role} is taken to be "{" / ".join(found.columns)}"'
        for role, found in proposals.items()
        if found.sureness == "guess"
    ]
    notes: list[str] = []
    if guesses:
        check = (
            "These are guesses, so check them" if guesses[1:] else "That is a guess, so check it"
        )
        notes.append(Caution(f"T{listing(guesses, len(guesses))[1:]}. {check}."))
    if "attempts" in proposals and line.rule.each_row:
        notes.append(proposals["attempts"].reason)
    if roles.outcome and roles.outcome.take == "all" and roles.recipe.outcome is None:
        notes.append(Caution(STEPS))
    if unread := roles.unread_time():
        notes.append(
            Caution(
                f'"{unread.name}" is not used, as "{unread.examples.text(0)[:40]}" cannot be read '
                "as a time. Events follow the file. Write times like 2024-01-31 09:30:00."
            )
        )
    for role, note in _ABSENT.items():
        if not proposals[role].columns and proposals[role].sureness != "given":
            notes.append(Caution(note))
    return notes


_ABSENT = {
    "level": "No level was found, so the log is read as one level. If a column names the level, "
    "give it the level role.",
    "outcome": "No outcome was found. If a column, an event or a score says that a level was "
    "solved, give it the outcome role.",
}


def _why(rejected: pd.DataFrame) -> list[str]:
    """Say how many rows were rejected for each of the commonest reasons."""
    if rejected.empty:
        return []
    groups = rejected.groupby("reason").agg(
        n=("line", "size"),
        files=("file", "nunique"),
        file=("file", "first"),
        line=("line", "first"),
    )
    notes: list[str] = []
    for reason, n, files, file, line in groups.nlargest(5, "n").itertuples():
        what = f"{count(n, 'row')} rejected ({reason})"
        place = f"{'from' if n > 1 else 'at'} line {line:,}"
        note = (
            f"{file}: {what}, {place}."
            if files == 1
            else f"{what} in {files:,} files, {place} of {file}."
        )
        notes.append(Caution(note))
    return notes


def outline(tables: Sequence[Table], recipe: Recipe) -> tuple[Table, dict[str, Proposal]]:
    """Return the columns and roles that can be settled where `read_log` fails, to help mend it."""
    shapes = by_shape(tables)
    try:
        joined = Assembly(recipe, shapes, [])
    except InputError:
        return max(shapes, key=len), {}
    roles = Proposer(joined.table, recipe.roles, joined.format, recipe)
    with suppress(InputError):
        roles = start_roles(joined)
        _tidy_names(roles, joined)
    for role in ROLES:
        with suppress(InputError):
            roles.columns(role)
    action = roles.found["action"].columns if "action" in roles.found else ()
    return with_action(roles.table, action if roles.table.has(action) else ()), roles.found


def _events(line: Timeline, recipe: Recipe, report: Report) -> pd.DataFrame:
    table = line.table
    outcomes = np.full(len(table), np.nan, np.float32)
    if recipe.roles.outcome and recipe.outcome:
        outcomes = outcomes_of(table, recipe.roles.outcome[0], recipe.outcome, report)
        if not recipe.outcome.from_event:
            outcomes[line.joined] = np.nan
    action = table.column(ACTION) if table.has([ACTION]) else Column.constant("", len(table))
    columns = {
        "student": line.student.categorical(),
        "level": line.level.categorical(),
        "attempt_id": line.attempt,
        "action": action.categorical(),
        "time": line.time,
        "step": line.step,
        "outcome": outcomes,
        "joined": line.joined,
    }
    return pd.DataFrame(columns, copy=False)


def _students(line: Timeline, recipe: Recipe, kept: dict[str, str], report: Report) -> pd.DataFrame:
    own = np.flatnonzero(~line.joined)
    first = own[run_starts(line.student.codes[own])]
    columns = {}
    if names := recipe.roles.group:
        group = combine([line.table.column(name) for name in names])
        named = np.flatnonzero(group.filled)
        named = named[run_starts(line.student.codes[named])]
        rows = first.copy()
        rows[line.student.codes[named]] = named
        groups = group.take(rows)
        columns["group"] = groups.series().where(groups.filled)
        if moved := (pairs(line.student, group) > 1).sum():
            report.warn(f"The group changes for {count(moved, 'student')}; the first counts.")
    if recipe.student_names and line.table.has(recipe.student_names):
        columns["name"] = names_of(line.table, recipe.student_names, first)
    elif recipe.student_names:
        report.notes.append(f"No file has {listing(recipe.student_names)}, so students go by id.")
    used = [*(recipe.roles.group or ()), *(recipe.student_names or ())]
    for title, name in kept.items():
        if name not in map(line.table.find, used):
            columns.setdefault(title, typed(line.table.column(name).take(first)))
    frame = pd.DataFrame(columns, index=range(len(first)))
    return frame.set_axis(pd.Index(line.student.values, dtype="str", name="student"))
