"""xAPI statements as events: who the actor is, which activities are levels, and what was won."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from analytics.errors import Caution
from analytics.logs.column import Column, combine
from analytics.logs.conditions import short_names
from analytics.logs.profile import pairs
from analytics.logs.table import Table
from analytics.logs.values import among, parse_outcomes

_PARENTS = ("context.contextActivities.parent.0.id", "context.contextActivities.parent.id")
_LEVEL_TYPES = (("level",), ("stage", "quest", "mission"))
"""Activity types that are levels, the finest first."""
_WHOLE_TYPES = ("serious-game", "game", "session", "course")
_OWN_VERBS = ("initialized", "attempted", "completed", "passed", "failed")
"""Verbs that treat their object as something that is played through."""
_WON, _LOST = ("passed", "mastered"), ("failed",)


def with_xapi_columns(table: Table) -> Table:
    """Leave out voided statements, and add "actor", "verb", "activity", "part" and "success"."""
    verb = _last_parts(table.column("verb.id"))
    voiding = among(verb, ("voided",))
    if voiding.any():
        targets = table.column("object.id").take(np.flatnonzero(voiding)).used().texts
        voided = among(_field(table, "id"), tuple(filter(None, targets)))
        table = table.without(
            np.flatnonzero(voided | voiding), "voided, or voids another statement"
        )
        if not len(table):
            return table
        verb = _last_parts(table.column("verb.id").used())
    level, own = _levels(table, verb)
    made = {
        "actor": _actors(table),
        "verb": verb,
        "activity": level.used(),
        "part": short_names(table.column("object.id").where(~own)),
        "success": _success(table, verb, level, own),
    }
    return table.adding({name: column.tidy for name, column in made.items()}).noting(*_notes(table))


def _last_parts(column: Column) -> Column:
    """Several vocabularies have a "completed" or a "level", and mean the same by it."""
    return short_names(column, apart=False)


def _field(table: Table, *names: str) -> Column:
    """For each row, the first of these fields that it has."""
    present = [table.column(name) for name in names if table.has([name])]
    column, *others = present or [Column.constant("", len(table))]
    for other in others:
        column = column.otherwise(column.filled, other)
    return column


def _identity(table: Table, agent: str) -> Column:
    """An agent's identifier. An account's name identifies it only together with its home page."""
    account, home = (_field(table, f"{agent}.account.{part}") for part in ("name", "homePage"))
    name = _field(table, f"{agent}.name")
    if among(account, ("", "anonymous")).all() and name.filled.any():
        account = Column.constant("", len(table))
    home = home.renamed(pc.replace_substring_regex(home.values, r"^\w+://|/$", ""))
    if pairs(account, home)[account.each.filled].max(initial=0) > 1:
        account = combine([account, home], " at ").where(account.filled)
    column = _field(table, *(f"{agent}.{key}" for key in ("mbox", "mbox_sha1sum", "openid")))
    for other in (account, name):
        if not column.filled.all() and other.filled.any():
            column = column.otherwise(column.filled, other)
    return column


def _actors(table: Table) -> Column:
    """A group with no identifier is known by its members, who may be listed in any order."""
    actor = _identity(table, "actor")
    agents = {found[0] for n in table.names if (found := re.match(r"actor\.member\.\d+", n))}
    if not agents or actor.filled.all():
        return actor
    members = combine([_identity(table, agent) for agent in sorted(agents)], "\n")
    teams = members.renamed([" + ".join(sorted(text.split("\n"))) for text in members.texts])
    return actor.otherwise(actor.filled, teams)


def _levels(table: Table, verb: Column) -> tuple[Column, np.ndarray]:
    """Return each statement's level, blank if it names none, and whether that is its object."""
    thing, parent = table.column("object.id").used(), _field(table, *_PARENTS).used()
    levels = _typed_levels(table, thing) or _untyped_levels(table, verb, thing, parent)
    if not levels:
        return thing, np.ones(len(table), bool)
    own = _one_of(thing, levels)
    return thing.otherwise(own, parent.where(_one_of(parent, levels))), own


def _one_of(column: Column, values: Sequence[str] | set[str]) -> np.ndarray:
    return column.spread(pc.is_in(column.values, Column.of(list(values)).values))


def _values(column: Column, rows: np.ndarray) -> set[str]:
    return set(column.take(np.flatnonzero(rows)).used().texts) - {""}


def _of_type(table: Table, types: tuple[str, ...]) -> np.ndarray:
    return among(_last_parts(_field(table, "object.definition.type")), types)


def _typed_levels(table: Table, thing: Column) -> set[str]:
    return next(
        filter(None, (_values(thing, _of_type(table, kind)) for kind in _LEVEL_TYPES)), set()
    )


def _untyped_levels(table: Table, verb: Column, thing: Column, parent: Column) -> set[str]:
    """Activities that are played through or have parts, unless those parts are levels too."""
    played = _values(thing, among(verb, _OWN_VERBS) & ~_of_type(table, _WHOLE_TYPES))
    levels = played | (set(parent.texts) - {""})
    levels -= _values(
        parent, _one_of(thing, levels) & (thing.series() != parent.series()).to_numpy()
    )
    loose = ~_one_of(thing, levels) & ~parent.filled
    judged = _values(thing, loose & _field(table, "result.success").filled)
    # Questions with results of their own, beside one course that is completed, are the levels.
    if len(levels) == 1 and not parent.filled.any() and len(judged) > 1:
        return judged
    return levels


def _success(table: Table, verb: Column, level: Column, own: np.ndarray) -> Column:
    """Completion is not success. If a level has its own results, its parts' add nothing."""
    said = parse_outcomes(_field(table, "result.success"))
    said = np.select(
        [np.isfinite(said), among(verb, _WON), among(verb, _LOST)], [said, 1, 0], np.nan
    )
    judged = np.bincount(level.codes, own & np.isfinite(said), len(level.values)) > 0
    said[~own & (judged[level.codes] | (~level.filled & judged.any()))] = np.nan
    return Column(np.nan_to_num(said + 1).astype(np.int8), Column.of(["", "false", "true"]).values)


def _notes(table: Table) -> list[str]:
    notes: list[str] = []
    if _field(table, "more").filled.all():
        notes.append(
            Caution(
                f"{table.name} is one page of a longer list of statements, and the last page is "
                "missing. Export every page, and give them together."
            )
        )
    return notes
