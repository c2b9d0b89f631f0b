"""What a grid game's board holds before anyone plays, from a table of levels."""

import re

import numpy as np

from analytics.coding.attempts import Grid, Places
from analytics.errors import InputError
from analytics.logs import Log
from analytics.logs.values import MISSING
from analytics.recipe import VariableRule

MOST_PLACES = 400
_BETWEEN = re.compile(r"[\s,;|]+")


def grid_of(rule: VariableRule, log: Log, notes: list[str]) -> Grid:
    assert rule.grid is not None
    given = rule.grid
    x, y = (*(rule.columns or ("Action",)), "Times")[:2]
    pieces, blocked = (_places(log, name, notes) for name in (given.pieces, given.blocked))
    return Grid(rule.name, given.x or x, given.y or y, given.pivot, given.pieces, pieces, blocked)


def _places(log: Log, name: str, notes: list[str]) -> dict[str, Places]:
    """Each level's places, from a column whose cells read like "-3 -3 1" or "2:1 2:4"."""
    if not name:
        return {}
    if not log.table.has([name]):
        notes.append(f'No table of levels has the column "{name}", so it is not drawn.')
        return {}
    column, levels = log.table.column(name), log.events["level"].cat
    filled = np.flatnonzero(column.filled)
    codes, first = np.unique(levels.codes.to_numpy()[filled], return_index=True)
    found = {}
    for level, row in zip(levels.categories[codes], filled[first], strict=True):
        words = [word for word in _BETWEEN.split(column.text(row)) if word]
        if len(words) > MOST_PLACES:
            raise InputError(
                f'"{name}" lists {len(words):,} places on level {level}, and at most '
                f"{MOST_PLACES} can be drawn. Check that it is the right column."
            )
        places = (word.partition(":") for word in words if word.casefold() not in MISSING)
        found[level] = tuple((x, y) for x, _, y in places)
    return found
