"""`read_log`: files and a recipe in, events and a complete recipe out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs.column import Column, combine, run_starts
from analytics.logs.conditions import ACTION, with_fields
from analytics.logs.defaults import propose_outcome
from analytics.logs.events import Report, check_names, folded, outcomes_of, with_action
from analytics.logs.files import Source, read_tables
from analytics.logs.joins import by_shape, join_side, main_table, sort_others, typed
from analytics.logs.profile import pairs
from analytics.logs.roles import Proposal, Proposer, known_format
from analytics.logs.table import Table
from analytics.logs.timeline import Timeline, build_timeline
from analytics.logs.variables import propose_variables
from analytics.recipe import ROLES, Recipe, Roles
from analytics.wording import count

# Each role's proposal may rely on those before it.
_PROPOSING = ("student", "time", "order", "level", "attempt", "outcome", "action", "group")


@dataclass(frozen=True, eq=False)
class Log:
    """A log as read. It holds the raw columns, so it stays in memory and is never saved.

    `events` has one row per kept event, sorted by student (as text), attempt as played, and time:

    - `student`, `level`, `action`: categoricals of text (the action is "" where there is none);
    - `attempt_id`: 0, 1, ... through the whole log, the attempt's row in `Attempts.table`;
    - `time`: seconds, NaN without a time role; `step`: sorts a student's events as played;
    - `outcome`: what this event says, 1.0, 0.0 or NaN; `joined`: it came from an event file.

    `table` has every column of every file, row for row with `events`. `students` is indexed by
    student. `rows` counts the rows of the log and its event files, rejected and filtered included.
    `proposals` has each role, and "attempts" where that rule was proposed. `ordered` is False when
    nothing says in what order a student's attempts were played.
    """

    recipe: Recipe
    events: pd.DataFrame = field(repr=False)
    table: Table = field(repr=False)
    students: pd.DataFrame = field(repr=False)
    rows: int
    rejected: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...]
    proposals: dict[str, Proposal] = field(repr=False)
    format: str | None
    files: tuple[str, ...]
    ordered: bool

    @property
    def columns(self) -> list[str]:
        """The columns that roles and rules can name."""
        return [name for name in self.table.names if name != ACTION]

    def column(self, name: str) -> pd.Series:
        """Return any column as text, row for row with `events`."""
        return self.table.column(name).series()


def read_log(
    sources: Source | Sequence[Source],
    recipe: Recipe | str | PathLike[str] | None = None,
    **roles: str | Sequence[str] | None,
) -> Log:
    """Read one or more files as a log. Roles named here override the recipe's.

    Logs of one shape are stacked; side tables and second event files are told by their columns.
    Whatever the recipe leaves out is proposed, and `Log.recipe` is the result.
    """
    many = list(sources) if isinstance(sources, list | tuple) else [sources]
    paths = [path for path in (recipe, *many) if isinstance(path, str | PathLike)]
    if not isinstance(recipe, Recipe):
        recipe = Recipe() if recipe is None else Recipe.load(recipe)
    recipe = recipe.with_roles(**roles)
    if not many:
        raise InputError("No log was given.")
    report = Report()
    read = [table for source in many for table in read_tables(source)]
    tables = by_shape(read, report.notes)
    main = main_table(tables, recipe)
    proposer, recipe = log_roles(main, recipe)
    student, own = proposer.need_student(), proposer.table.names

    rest = [table for table in tables if table is not main]
    folders = [Path(path).parent for path in paths]
    others = sort_others(rest, recipe, proposer, folders, report.notes)
    table = proposer.table
    kept: dict[str, str] = {}
    for role in _PROPOSING[:5] if others.sides else ():
        proposer.columns(role)  # only the outcome and the group are proposed from side tables
    for rule, side in others.sides:
        table, names = join_side(table, student, rule, side, report.notes)
        kept |= names
    files = [(file, with_fields(t, recipe.fields)) for file, t in others.events]
    table = with_fields(table, [f for f in recipe.fields if f.name not in own])
    for derived in recipe.fields:
        if not any(other.has([derived.name]) for other in (table, *(t for _, t in files))):
            table.need(derived.column[0], f'for the field "{derived.name}"')
    proposer.extend(table)
    for role in (*_PROPOSING, "event_id"):
        for name in proposer.columns(role):
            table.need(name, f"the {role}")
    named = [name for role in ("level", "action", "group") for name in proposer.columns(role)]
    proposer.extend(folded(table, named, report))

    outcome = recipe.outcome or propose_outcome(proposer)
    line = build_timeline(proposer, recipe, files, report)
    check_names(line.student, line.level, report)
    report.notes += _doubts(proposer, line)
    variables = recipe.variables
    if variables is None:
        joined_actions = any(file.action for file, _ in files)
        variables = propose_variables(proposer, own, joined_actions, report.notes)
    recipe = recipe.replace(
        roles=Roles(**{role: proposer.columns(role) for role in ROLES}),
        attempts=line.rule,
        outcome=outcome,
        variables=variables,
        side_tables=tuple(rule for rule, _ in others.sides),
        event_files=tuple(file for file, _ in files),
    )
    events = _events(line, recipe, report)
    students = _students(line, recipe, kept, report)
    logs = [main, *(other for _, other in files)]
    used = [*logs, *(side for _, side in others.sides)]
    rejected = pd.concat([*(table.rejected for table in used), *report.rejected])
    rejected = rejected.sort_values(["file", "line"], ignore_index=True)
    return Log(
        recipe=recipe,
        events=events,
        table=line.table,
        students=students,
        rows=sum(len(table) + len(table.rejected) for table in logs),
        rejected=rejected,
        notes=(*(note for table in used for note in table.notes), *_why(rejected), *report.notes),
        proposals=proposer.found,
        format=proposer.format.name if proposer.format else None,
        files=tuple(name for table in used for name in table.sources.texts),
        ordered=line.ordered,
    )


def _doubts(proposer: Proposer, line: Timeline) -> list[str]:
    """Name the proposals that someone should look at."""
    proposals = proposer.found
    notes = [
        f'The {role} is taken to be "{" / ".join(found.columns)}". That is a guess, so check it.'
        for role, found in proposals.items()
        if found.sureness == "guess"
    ]
    if "attempts" in proposals and line.rule.each_row:
        notes.append(proposals["attempts"].reason)
    if unread := proposer.unread_time():
        notes.append(
            f'"{unread.name}" is not used, as "{unread.examples.text(0)[:40]}" cannot be read as a '
            "time. Write times like 2024-01-31 09:30:00."
        )
    if not proposals["level"].columns and proposals["level"].sureness != "given":
        notes.append(
            "No level was found, so the log is read as one level. If a column names the level, "
            "give it the level role."
        )
    if not proposals["outcome"].columns and proposals["outcome"].sureness != "given":
        notes.append(
            "No outcome was found. If a column, an event or a score says that a level was solved, "
            "give it the outcome role."
        )
    return notes


def _why(rejected: pd.DataFrame) -> list[str]:
    """Say how many rows were rejected for each of the commonest reasons."""
    groups = rejected.groupby(["file", "reason"])["line"].agg(["size", "first"])
    return [
        f"{file}: {count(n, 'row')} rejected ({reason}), {'from' if n > 1 else 'at'} line {line:,}."
        for (file, reason), n, line in groups.nlargest(5, "size").itertuples()
    ]


def outline(tables: Sequence[Table], recipe: Recipe) -> tuple[Table, dict[str, Proposal]]:
    """Return the columns and roles that can be settled where `read_log` fails, to help mend it."""
    shapes = by_shape(tables, [])
    main = main_table(shapes, recipe)
    proposer, recipe = log_roles(main, recipe)
    table = proposer.table
    with suppress(InputError):
        rest = [other for other in shapes if other is not main]
        for rule, side in sort_others(rest, recipe, proposer, [], []).sides:
            table, _ = join_side(table, proposer.need_student(), rule, side, [])
    for role in _PROPOSING:
        with suppress(InputError):
            proposer.columns(role)
    action = proposer.found["action"].columns if "action" in proposer.found else ()
    return with_action(table, action if table.has(action) else ()), proposer.found


def log_roles(table: Table, recipe: Recipe) -> tuple[Proposer, Recipe]:
    """Start on a table's roles, and add to the recipe what its format declares."""
    format = known_format(table)
    if format:
        taken = {derived.name for derived in recipe.fields}
        extra = [f for f in format.fields if f.name not in taken and not table.has([f.name])]
        extra = [f for f in extra if any(map(table.find, f.column))]
        recipe = recipe.replace(fields=(*extra, *recipe.fields), dates=recipe.dates or format.dates)
    return Proposer(with_fields(table, recipe.fields), recipe.roles, format), recipe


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
            report.notes.append(
                f"The group changes for {count(moved, 'student')}; the first counts."
            )
    for title, name in kept.items():
        if name not in map(line.table.find, recipe.roles.group or ()):
            columns.setdefault(title, typed(line.table.column(name).take(first)))
    frame = pd.DataFrame(columns, index=range(len(first)))
    return frame.set_axis(pd.Index(line.student.values, dtype="str", name="student"))
