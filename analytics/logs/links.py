"""How one table refers to another: a key that is unique, covers the log, and agrees with it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from analytics.logs.column import Column
from analytics.logs.profile import Profile, Profiles, words
from analytics.logs.proposing import hints
from analytics.logs.proposing.clocks import seconds
from analytics.logs.proposing.hints import LOOSE, name_points
from analytics.logs.table import SHEET, Table, name_key
from analytics.logs.values import match_keys

COVERS, USES, BY_CHANCE = 3.0, 3.0, -3.0
"""Points for the log's values that the key has, and the key's that the log has. Any two columns of
small numbers share some."""
SAME_VALUES, RARE_VALUES, SEVERAL_COLUMNS = 1.0, 4.0, 2.0
SAME_NAME, SAME_ROLE, NAMES_TABLE, STUDENTS, AN_ID = 4.0, 3.0, 4.0, 2.0, 1.0
ROW_NUMBER, MEASURE, ONE_ROW_EACH = -2.0, -3.0, -4.0
AGREES, DISAGREES, SAME_TIMES = 4.0, -5.0, 3.0
REPEATS = -2.0  # a few of the key's values are listed twice
ENOUGH = 1.5
_ROW_NUMBERS = r"no|nr|n|#|num|row(number|num|no|id)?|index|x|(column|unnamed:?)\d*"
_COMPARED_ROWS = 2_000
_MOST_COLUMNS = 200
_MOST_PARTS = 6


@dataclass(frozen=True)
class Link:
    """The side table's `key` columns match the log's `on` columns."""

    key: tuple[str, ...]
    on: tuple[str, ...]
    points: float


def find_links(log: Profiles, side: Profiles) -> list[Link]:
    """Score each way to join a table to the log, the best first. Hopeless ones are left out."""
    ours, theirs = _may_be_ids(log), _may_be_ids(side)
    keys = [p for p in theirs if _is_unique(p.table.column(p.name))]
    found = [link for key in keys for on in ours if (link := _scored(log, side, [key], [on]))]
    if not any(link.points >= ENOUGH + SAME_NAME for link in found):
        found += _of_several(log, side, ours, [p for p in theirs if p not in keys])
    found.sort(key=lambda link: (-link.points, link.key, link.on))
    return found if found and found[0].points >= ENOUGH else []


def _may_be_ids(profiles: Profiles) -> list[Profile]:
    def fits(p: Profile) -> bool:
        if name_points("student", p.name) >= LOOSE or name_points("level", p.name) >= LOOSE:
            return p.filled > 0
        timed = p.time_kind in ("stamp", "date", "clock") and not p.numeric
        return p.distinct > 1 and not (timed or p.json or p.prose or (p.numeric and not p.whole))

    return [p for p in list(profiles.values())[:_MOST_COLUMNS] if fits(p)]


def _is_unique(column: Column) -> bool:
    return column.filled.mean() > 0.5 and len(column.used().values) >= 0.9 * column.filled.sum()


def _of_several(
    log: Profiles, side: Profiles, ours: Sequence[Profile], theirs: Sequence[Profile]
) -> Iterator[Link]:
    """Keys of two or three columns, such as a school and a number, or a student and a level."""
    parts = []
    for key in theirs:
        overlaps = [(_overlap(on.column, key.column), on) for on in ours]
        scored = [
            (sum(shares) + _names(key, on, side.table), on)
            for shares, on in overlaps
            if max(shares) >= 0.8
        ]
        if scored and name_points("outcome", key.name) < LOOSE:
            points, on = max(scored, key=lambda pair: pair[0])
            parts.append((points, key, on))
    best = {key.name for _, key, _ in sorted(parts, key=lambda part: -part[0])[:_MOST_PARTS]}
    parts = [part for part in parts if part[1].name in best]
    for size in (2, 3):
        found: list[Link] = []
        for some in combinations(parts, size):
            keys, ons = [key for _, key, _ in some], [on for _, _, on in some]
            whole = side.table.joined([key.name for key in keys])
            unique = len(whole.used().values) >= 0.99 * len(whole)
            if unique and len({on.name for on in ons}) == size:
                found += filter(None, [_scored(log, side, keys, ons)])
        if found:
            yield from found
            return


def _overlap(ours: Column, theirs: Column) -> tuple[float, float]:
    """Return the shares of our values and of theirs that both have."""
    mine, other = (
        column.values.filter(column.each.filled & (column.counts > 0)) for column in (ours, theirs)
    )
    shared = pc.sum(pc.is_in(mine, other)).as_py() or 0
    return shared / max(len(mine), 1), shared / max(len(other), 1)


def _scored(
    log: Profiles, side: Profiles, keys: Sequence[Profile], ons: Sequence[Profile]
) -> Link | None:
    key, on = tuple(p.name for p in keys), tuple(p.name for p in ons)
    ours, theirs = (log.table.joined(on) if on[1:] else ons[0].column), side.table.joined(key)
    covers, uses = _overlap(ours, theirs)
    named = float(np.mean([_names(*pair, side.table) for pair in zip(keys, ons, strict=True)]))
    students = all(name_points("student", p.name) >= LOOSE for p in (keys[-1], ons[-1]))
    if max(covers, uses) < 0.5 and not students:
        return None
    points = COVERS * covers + USES * uses + BY_CHANCE + named + SEVERAL_COLUMNS * (len(key) > 1)
    if min(covers, uses) == 1:
        points += SAME_VALUES
    if not all(map(_counts_up, keys)) and max(covers, uses) >= 0.5:
        points += RARE_VALUES
    elif uses < 0.2:
        points -= COVERS * covers  # a long count has every small number
    if ours.counts.max() == 1 and not students:
        points += ONE_ROW_EACH
    if theirs.counts[theirs.each.filled].max(initial=0) > 1:
        points += REPEATS
    if points > ENOUGH - AGREES:
        points += _agreement(log, side, key, on)
    return Link(key, on, points)


def _counts_up(key: Profile) -> bool:
    """Whether a key is 1, 2, 3 and so on, with few gaps."""
    plain = key.whole and key.share("^0.") < 0.5 and np.nanmin(key.numbers) < 100
    return bool(plain and np.nanmax(key.numbers) < 10 * len(key.table))


def _names(key: Profile, on: Profile, side: Table) -> float:
    points = 0.0
    bare = re.fullmatch(f"id|{_ROW_NUMBERS}", name_key(key.name)) or hints.is_placeholder(key.name)
    title = (
        words(side.name.rpartition(SHEET)[2].partition(".")[0]).replace(" ", "").removesuffix("s")
    )
    referred = name_key(on.name.rpartition(".")[2]).removesuffix("id")
    if name_key(key.name) == name_key(on.name.rpartition(".")[2]) and not bare:
        points += SAME_NAME
    elif any(min(name_points(r, p.name) for p in (key, on)) >= LOOSE for r in ("student", "level")):
        points += SAME_ROLE
    elif len(referred) > 2 and title.endswith(referred) and key.identifier:
        points += NAMES_TABLE
    if name_points("student", on.name) >= LOOSE:
        points += STUDENTS
    elif hints.is_measure(on.name) and not on.identifier and not points:
        points += MEASURE
    if key.whole and re.fullmatch(_ROW_NUMBERS, name_key(key.name)):
        return points + ROW_NUMBER
    return points + AN_ID if re.search(r"\b(id|code|key|uid)\b", key.words) else points


def _agreement(log: Profiles, side: Profiles, key: tuple[str, ...], on: tuple[str, ...]) -> float:
    """Points for whether the rows that a link pairs agree in other columns, and in time."""
    rows = np.arange(0, len(log.table), len(log.table) // _COMPARED_ROWS + 1)
    ours, theirs = log.table.take(rows).joined(on), side.table.joined(key)
    place = ours.spread(pc.index_in(ours.values, theirs.values.take(theirs.codes)).fill_null(-1))
    rows, place = rows[(place >= 0) & ours.filled], place[(place >= 0) & ours.filled]
    if len(rows) < 5:
        return 0.0
    shares = []
    for name in side:
        twin = log.table.find(name)
        if twin and name not in key and twin not in on and _comparable(side[name], log[twin]):
            cells = (
                match_keys(c.values).take(c.codes)
                for c in (log.table.raw(twin).take(rows), side.table.raw(name).take(place))
            )
            shares.append(pc.mean(pc.equal(*cells)).as_py())
    points = 0.0
    if shares:
        points = AGREES if min(shares) > 0.9 else DISAGREES if max(shares) < 0.5 else 0.0
    return points + SAME_TIMES * _same_times(log, side, rows, place)


def _comparable(theirs: Profile, ours: Profile) -> bool:
    """Whether two columns of one name are about the same thing. Each table has its own "id"."""
    about = any(name_points(role, ours.name) >= LOOSE for role in ("student", "level", "group"))
    return about and theirs.distinct > 1 and max(_overlap(ours.column, theirs.column)) > 0.5


def _same_times(log: Profiles, side: Profiles, rows: np.ndarray, place: np.ndarray) -> bool:
    stamps = [
        next((n for n, p in own.items() if p.time_kind == "stamp" and not p.identifier), None)
        for own in (log, side)
    ]
    if not (stamps[0] and stamps[1]):
        return False
    ours, theirs = seconds(log, [stamps[0]], rows), seconds(side, [stamps[1]], place)
    mixed = np.random.default_rng(0).permutation(theirs)
    own, chance = (
        np.median(np.nan_to_num(np.abs(ours - times), nan=np.inf)) for times in (theirs, mixed)
    )
    return bool(own < chance / 5)
