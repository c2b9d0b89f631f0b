"""Known formats: recognising one, and doing what its specification says beyond naming columns."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow.compute as pc

from analytics.logs.column import Column, run_starts, spaced
from analytics.logs.conditions import short_names
from analytics.logs.profile import Profile, Profiles, pairs
from analytics.logs.segment import carried, sort_order
from analytics.logs.table import Table
from analytics.logs.values import MISSING, among, parse_numbers, without_missing
from analytics.logs.xapi import with_xapi_columns
from analytics.recipe.formats import FORMATS, MOODLE_COLUMNS, Format

PLAYER = "player or session"
_NOBODY = ("default", "anonymous")


def known_format(table: Table) -> Format | None:
    return next((format for format in FORMATS if table.has(format.signature)), None)


def prepared(table: Table, level_parts: int | None) -> tuple[Table, Format | None]:
    """Return the table with the columns that its format's roles need, and the format."""
    if known_format(table) is None:
        table = _with_moodle_names(table)
    format = known_format(table)
    if format and format.name in _PREPARING:
        table = _PREPARING[format.name](table)
    if format and format.level_urls and len(table):
        levels = short_names(table.column(format.level_urls), level_parts)
        table = table.adding({format.level_urls: levels.tidy})
    return table, format


def format_columns(format: Format, role: str, profiles: Profiles) -> tuple[str, ...] | None:
    """Return the columns that a format gives a role, or None if it leaves that to be proposed."""
    if role not in format.roles:
        return None
    table, choices = profiles.table, []
    for choice in format.roles[role]:
        names = [table.find(name) or "" for name in choice.split(" + ")]
        if all(names) and all(profiles[name].filled > 0 for name in names):
            choices.append(names)
    if role in ("student", "level"):  # an optional id is often blank or "default"
        choices.sort(
            key=lambda names: _poor(profiles[names[0]], format.ids_optional and role == "student")
        )
    if role == "student" and format.ids_optional:
        choices = [names for names in choices if names != [PLAYER] or _has_players(profiles)]
    if role == "event_id" and format.copies and table.files is None:
        copies = table.find(format.copies)
        choices = choices if copies and profiles[copies].distinct > 1 else []
    names = choices[0] if choices else []
    if role == "level" and names:
        level, starts = table.column(names[0]), tuple(start.lower() for start in format.parents)
        parents = [name for name in profiles if name.lower().startswith(starts)]
        names[:0] = [name for name in parents if pairs(level, table.column(name)).max() > 1]
    return None if not names and role == "student" else tuple(names)


def _has_players(profiles: Profiles) -> bool:
    sessions = profiles.table.column("session_id")
    return not profiles.table.column(PLAYER).values.equals(sessions.used().values)


def _poor(profile: Profile, must_be_whole: bool) -> bool:
    if must_be_whole:
        return profile.filled < 1 or bool(among(profile.column.each, _NOBODY).any())
    return profile.filled < 0.5


def _with_moodle_names(table: Table) -> Table:
    """Moodle translates its headers, but keeps their order and describes events in English."""
    names = [name for name in table.names if not name.startswith("\0")]
    before = MOODLE_COLUMNS.index("Description")
    for at in range(before, min(len(names), before + 3)):
        cells = spaced(table.raw(names[at]).values, 100)
        if (pc.mean(pc.starts_with(cells, "The user with ")).as_py() or 0) > 0.5:
            return table.renaming(dict(zip(names[at - before :], MOODLE_COLUMNS, strict=False)))
    return table


def _progsnap(table: Table) -> Table:
    """UNKNOWN stands for a value that is missing."""
    names = filter(None, map(table.find, ("SubjectID", "ProblemID", "AssignmentID", "Attempt")))
    return table.adding({name: partial(_known, table, name) for name in names})


def _known(table: Table, name: str) -> Column:
    return without_missing(table.column(name), ("UNKNOWN",))


def _open_game_data(table: Table) -> Table:
    """A player's id is optional, and stands for the session's where it is absent."""
    name = next(filter(None, map(table.find, ("player_id", "user_id"))), None)
    if name is None:
        return table
    player = without_missing(table.column(name), MISSING + _NOBODY)

    def players() -> Column:
        session = table.column("session_id")
        # The events before a player signs in belong to them too.
        rows = sort_order([session.codes, player.codes])
        codes = player.codes.copy()
        codes[rows] = carried(
            player.codes[rows], player.filled[rows], run_starts(session.codes[rows])
        )
        known = Column(codes, player.values, clean=True)
        return known.otherwise(known.filled, session)

    return table.adding({PLAYER: players})


def _assistments(table: Table) -> Table:
    """Scaffolding questions, with `original` 0, are steps in the main problem before them."""
    if not table.has(["original"]):
        return table
    main = ~among(table.column("original"), ("0",))
    keys = [table.column(name).codes for name in ("user_id", "assistment_id") if table.has([name])]
    rows = sort_order([*keys, np.nan_to_num(parse_numbers(table.raw("order_id")))])
    source = np.empty(len(table), np.intp)
    source[rows] = carried(rows, main[rows], run_starts(*(key[rows] for key in keys)))
    made = {
        "main problem": table.column("problem_id").take(source),
        "main order": table.column("order_id").take(source),
    }
    if table.has(["first_action"]):
        action = table.column("first_action")
        made["step"] = action.otherwise(
            main, action.renamed([f"scaffold {t}" for t in action.texts])
        )
    return table.adding({name: column.tidy for name, column in made.items()})


_PREPARING: dict[str, Callable[[Table], Table]] = {
    "xAPI": with_xapi_columns,
    "ProgSnap2": _progsnap,
    "Open Game Data": _open_game_data,
    "ASSISTments": _assistments,
}
