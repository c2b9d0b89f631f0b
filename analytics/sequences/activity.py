"""A log as the events that patterns are found in: who did what to what, when, in which group."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike

import numpy as np
import pandas as pd
from natsort import natsorted

from analytics.errors import InputError
from analytics.logs import Log, Proposal, Question, parse_numbers, read_log
from analytics.logs.column import Column, combine, fold_case
from analytics.logs.files import Source
from analytics.logs.profile import Profiles, pairs
from analytics.logs.roles import Proposer
from analytics.logs.segment import sort_order
from analytics.logs.standards import known_format
from analytics.logs.table import name_key
from analytics.logs.timeline import NO_LEVEL
from analytics.logs.times import DATED
from analytics.logs.values import MISSING, among
from analytics.logs.variables import detail_columns
from analytics.recipe import Recipe
from analytics.sequences import tickets
from analytics.sequences.traits import GROUP, column_traits, outcome_trait, study_traits
from analytics.wording import count, listing

EVERYONE = "Everyone"
TEAM_ROLES = {
    "resource": "(resource|artifact|artefact|document|page|file|thread)(id|name|path|title)?",
    "tool": "(tool|medium|channel|component|platform)(name|type)?",
    "role": "(author|member|student|team|user|group)?role",
    "refers": "(refers|links?)(to)?|ref(erence)?s?|mentions|(commit)?message|(ticket|issue)(id)?",
}
"""What a team's log may have beyond the reader's roles, with the column names that suggest it."""


@dataclass(frozen=True, eq=False)
class Activity:
    """`events` is sorted by group and time. Its columns:

    - `student`, `group`, `level`, `action`, `tool`, `resource`, `role`: text, "" where unknown;
    - `time`: seconds, or NaN; `moment`: rises through time, and is shared by simultaneous events;
    - `attempt`: a number for each attempt; `verdict`: the event itself states the outcome.

    `traits` has, row for row, each column by which two sides can be compared. `links` pairs an
    `event` (its position) with a `resource` that it refers to. `columns` says what was read.
    """

    events: pd.DataFrame
    traits: pd.DataFrame
    links: pd.DataFrame
    columns: dict[str, str]
    notes: tuple[str, ...] = ()

    def codes(self, name: str) -> np.ndarray:
        return self.events[name].cat.codes.to_numpy().astype(np.int64)

    def has(self, name: str) -> bool:
        return bool((self.events[name].cat.categories != "").any())

    @property
    def groups(self) -> list[str]:
        return list(self.events["group"].cat.categories)

    @cached_property
    def timed(self) -> bool:
        return bool(self.events["time"].notna().all())

    @cached_property
    def dated(self) -> bool:
        """Whether all students' times are on one clock, so that their events can be interleaved."""
        return self.timed and bool(self.events["time"].median() > DATED)

    @cached_property
    def tickets(self) -> pd.DataFrame:
        return tickets.spells(self.events)


def read_activity(
    sources: Source | Sequence[Source],
    recipe: Recipe | str | PathLike[str] | None = None,
    answers: Mapping[str, str] | None = None,
    **roles: str | Sequence[str] | None,
) -> Activity:
    """Read files as `read_log` does, for `find_patterns` and the mirrors of teamwork.

    Parameters
    ----------
    sources : a file, a folder or a DataFrame; or a list of them.
    recipe : a `Recipe`, or the path of one.
    answers : the key of the choice to take, by a question's topic.
    roles : those of `read_log`, and a column each for `resource`, `tool`, `role` and `refers`.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import sample_file  # simulated data
    >>> pl.read_activity(sample_file("teams_simulated.csv.gz")).events["group"].nunique()
    7
    """
    team = {name: roles.pop(name, None) for name in TEAM_ROLES}
    return activity_of(read_events(sources, recipe, answers, **roles), None, **team)


def read_events(
    sources: Source | Sequence[Source],
    recipe: Recipe | str | PathLike[str] | None = None,
    answers: Mapping[str, str] | None = None,
    **roles: str | Sequence[str] | None,
) -> Log:
    """`read_log`, except that no event is lost to a proposed level, such as a "task" column."""
    try:
        log = read_log(sources, recipe, answers, **roles)
    except Question as question:
        losing = any(c.counts and c.counts.rejected_rows for c in question.choices[:1])
        if question.topic != "level" or not (losing or question.choices[0].key == "none"):
            raise
    else:
        proposed = log.proposals["level"].sureness != "given" and log.format is None
        if not (proposed and (log.rejected["reason"] == NO_LEVEL).any()):
            return log
    return read_log(sources, recipe, answers, **roles | {"level": []})


def activity_of(
    log: Log, assignments: pd.DataFrame | None = None, **team: str | Sequence[str] | None
) -> Activity:
    """Extract a log's events. `assignments`, from its study, adds clusters and labels as traits.

    A team role is a column name, "" for none, or None to propose it.
    """
    roles, table = log.recipe.roles, log.table
    if not roles.action:
        raise InputError(
            "Patterns need a column that says what was done, and none was found. Name it as the "
            f"action. The columns are {listing(log.columns, 20)}."
        )
    columns = {
        role: " + ".join(names)
        for role in ("student", "group", "action", "time", "level")
        if (names := getattr(roles, role))
    }
    columns |= _team_columns(log, team)
    blank = Column.constant("", len(table))
    parts = {
        role: _tidy(table.column(columns[role])) if role in columns else blank
        for role in TEAM_ROLES
    }
    if "resource" not in columns and roles.level and team.get("resource") is None:
        parts["resource"], columns["resource"] = Column.of(log.events["level"]), columns["level"]
    action, details = _actions(log, set(columns.values()))
    if details:
        columns["details"] = " + ".join(details)
    refers = parts.pop("refers")
    events = log.events[["student", "level", "time"]].assign(
        group=_groups(log),
        action=action.categorical(),
        **{role: column.categorical() for role, column in parts.items()},
        attempt=log.events["attempt_id"],
        verdict=log.events["outcome"].notna()
        & bool(log.recipe.outcome and log.recipe.outcome.from_event),
    )
    events["time"] = events["time"].groupby(events["student"], observed=True).ffill()
    events["time"] = events["time"].groupby(events["student"], observed=True).bfill()

    notes = [_rejections(log)] if len(log.rejected) else []
    usable = events["time"].notna() | events["time"].isna().all()
    for lacking, what in ((~usable, "time"), (events["action"] == "", "action")):
        if lacking.any():
            notes.append(f"Left out: {count(lacking.sum(), 'event')} with no {what}.")
    rows = np.flatnonzero(usable & (events["action"] != ""))
    if not len(rows):
        raise InputError(f'"{columns["action"]}" is empty. Choose another column for the action.')
    rows, moment = _in_order(events, log, rows)

    traits = column_traits(log, events, taken={*columns.values(), *details})
    if assignments is not None:
        traits = study_traits(assignments, events["attempt"].to_numpy()) | traits
    if roles.outcome:
        traits = outcome_trait(log.outcomes[events["attempt"]]) | traits
    if len(events["group"].cat.categories) > 1:
        traits[GROUP] = events["group"].array
    events = events.iloc[rows].reset_index(drop=True)
    events = events.assign(moment=moment, attempt=pd.factorize(events["attempt"])[0])
    for name in events.select_dtypes("category"):
        events[name] = events[name].cat.remove_unused_categories()
    links = tickets.links(events, refers.take(rows))
    kept = {name: values[rows].remove_unused_categories() for name, values in traits.items()}
    kept = {name: values for name, values in kept.items() if len(values.categories) > 1}
    return Activity(events, pd.DataFrame(kept, index=events.index), links, columns, tuple(notes))


def _rejections(log: Log) -> str:
    reasons = log.rejected["reason"].value_counts().index
    return f"Left out: {count(len(log.rejected), 'row')} ({listing(reasons, 3)})."


def _tidy(column: Column) -> Column:
    column = fold_case(column.used())[0]
    marks = among(Column(np.arange(len(column.values)), column.values), ("-", "null", "n/a"))
    return column.renamed(np.where(marks, "", np.array(column.texts, object)).tolist())


def _team_columns(log: Log, given: dict[str, str | Sequence[str] | None]) -> dict[str, str]:
    if unknown := set(given) - set(TEAM_ROLES):
        raise InputError(f"There is no role {listing(unknown)}. Choose from {listing(TEAM_ROLES)}.")
    roles, found = log.recipe.roles, {}
    taken = {*(roles.student or ()), *(roles.action or ()), *(roles.group or ())}
    for role, pattern in TEAM_ROLES.items():
        wanted = given.get(role)
        if wanted is None:
            fits = [n for n in log.columns if re.fullmatch(pattern, name_key(n)) and n not in taken]
            fits = [n for n in sorted(fits) if len(log.table.column(n).used().values) > 1]
            # A plain name such as "refers" beats "message".
            wanted = min(fits, key=lambda n: not name_key(n).startswith(role[:3]), default="")
        if wanted:
            name = wanted if isinstance(wanted, str) else wanted[0]
            found[role] = log.table.need(name, f"the {role}")
    return found


def _groups(log: Log) -> pd.Categorical:
    """Each event's own group where it names one, since a tutor may work in several."""
    if not log.recipe.roles.group:
        return pd.Categorical.from_codes(np.zeros(len(log.events), int), pd.Index([EVERYONE]))
    own = combine([log.table.column(name) for name in log.recipe.roles.group]).series()
    usual = log.students["group"].fillna("No group").to_numpy()[log.events["student"].cat.codes]
    groups = Column.of(own.mask(own == "", usual)).categorical()
    return groups.reorder_categories(natsorted(groups.categories))


def _actions(log: Log, taken: set[str]) -> tuple[Column, list[str]]:
    """Return each event's type, and the columns that refine it, as the reader proposes them."""
    table, names = log.table, log.recipe.roles.action or ()
    action = Column.of(log.events["action"]).tidy()
    unnamed = among(action, MISSING)
    coarser = table.find("event")
    if coarser and coarser not in names and unnamed.any():
        action = Column.of(action.series().mask(unnamed, table.column(coarser).series())).tidy()
    proposer = Proposer(table, log.recipe.roles, known_format(table))
    proposer.found["action"] = Proposal(tuple(names), "likely", "")
    free = [name for name in log.columns if name not in taken]
    details = detail_columns(proposer, free)
    student, profiles = Column.of(log.events["student"]).tidy(), Profiles(table)
    details = [name for name in details if pairs(student, table.column(name)).max() > 1]
    dials = [n for n in details if profiles[n].numeric and (profiles[n].numbers == 0).any()]
    dials = dials if len(dials) > 1 else []
    words = [table.column(name) for name in details if name not in dials]
    action = combine([action, *map(_tidy, words)])
    return (_with_dials(action, log, dials) if dials else action), details


def _with_dials(action: Column, log: Log, dials: list[str]) -> Column:
    """Name the controls that were off zero, not their values: "apply (top only)"."""
    values = np.column_stack([parse_numbers(log.table.column(name)) for name in dials])
    mask = (np.nan_to_num(values) != 0) @ (1 << np.arange(len(dials)))
    parts = [re.split(r"[\s_.]+", name) for name in dials]
    shared = set.intersection(*map(set, parts))
    short = [" ".join(w for w in p if w not in shared) or " ".join(p) for p in parts]
    texts = []
    for bits in range(1 << len(dials)):
        used = [name for i, name in enumerate(short) if bits >> i & 1]
        texts.append(f"({' + '.join(used)}{' only' * (len(used) == 1)})" if used else "")
    return combine([action, Column.of(texts).take(mask)], " ")


def _in_order(events: pd.DataFrame, log: Log, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort rows, and number their moments. Equal times are one moment unless an order is logged."""
    time, step = events["time"].fillna(0).to_numpy(), log.events["step"].to_numpy()
    turn = np.zeros(len(events), np.int64)
    if log.recipe.roles.order or events["time"].isna().all():
        keys = [events["student"].cat.codes, time]
        turn = pd.Series(step).groupby(keys).rank(method="first").to_numpy(np.int64)
    names = ("group", "action", "resource", "tool", "student")
    group, *rest = (events[name].cat.codes.to_numpy()[rows] for name in names)
    rows = rows[sort_order([group, time[rows], turn[rows], *rest])]
    ranks = np.unique(time[rows], return_inverse=True)[1]
    return rows, np.unique(ranks * (turn.max() + 1) + turn[rows], return_inverse=True)[1]
