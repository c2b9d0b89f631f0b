"""Tables that are not one row to an event: a column for each level, or a sequence in each cell."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analytics.errors import InputError
from analytics.logs import limits, literals
from analytics.logs.column import Column, stack
from analytics.logs.conditions import capture
from analytics.logs.profile import Profile, Profiles
from analytics.logs.proposing import hints
from analytics.logs.proposing.hints import LOOSE, SYNONYM, name_points
from analytics.logs.questions import Choice, Doubt
from analytics.logs.table import Table
from analytics.logs.values import MISSING, among
from analytics.recipe import Layout, Recipe

LEVEL, ANSWER, RESULT = "level", "answer", "result"
STEP, ROW, POSITION = "action", "attempt id", "step number"
_EDGES = " _.-:()/"
_LEVEL_WORDS = f"{hints.LEVEL}|{hints.OCCASION}|quiz|round|t|w|l|q"
_NUMBERED = re.compile(
    rf"(?P<before>.*?)(?P<level>(?:(?<![^\W_])(?:{_LEVEL_WORDS})[ _.-]?)?\d+)(?P<after>\D*)", re.I
)
_LONGEST_PATTERN = 1_000
_SEPARATORS = (" -> ", "->", "→", ">", "|", ";", ",", " ", "-", "/")
_MOST_STEPS = 200  # kinds of step in a sequence; more is free text


@dataclass(frozen=True)
class Found:
    """A layout that fits. It is `doubtful` if the table also makes sense as it is."""

    layout: Layout
    doubtful: bool = False


def made_columns(layout: Layout) -> dict[str, str]:
    """The roles of the columns that a layout makes."""
    if layout.split:
        return {"action": STEP, "attempt": ROW, "order": POSITION}
    return {"level": LEVEL} if layout.level_in_names else {}


def laid_out(table: Table, layout: Layout) -> Table:
    if layout.level_in_names:
        return by_level(table, _levels_in(table, layout.level_in_names))
    return _by_step(table, layout) if layout.split else table


def _levels_in(table: Table, pattern: str) -> dict[str, str]:
    found = capture(Column.of(table.names).tidy(), pattern).series()
    if not (levels := {n: level for n, level in zip(table.names, found, strict=True) if level}):
        raise InputError(f"No column of {table.name} has a name that fits the pattern {pattern}.")
    return levels


def by_level(table: Table, level_of: Mapping[str, str]) -> Table:
    """Make a row for each row and level, given the part of each column's name that is its level.

    What is left of the name says what the column measures.
    """
    grid: dict[str, dict[str, str]] = defaultdict(dict)
    for name, level in level_of.items():
        before, _, after = (name.partition if name.startswith(level) else name.rpartition)(level)
        grid[f"{before.strip(_EDGES)} {after.strip(_EDGES)}".strip()][level] = name
    levels = list(dict.fromkeys(level_of.values()))
    limits.check_rows(len(table) * len(levels), table.name)
    blank = Column.constant("", len(table))
    made = {}
    for measure, names in grid.items():
        column = stack(
            [table.raw(names[level]) if level in names else blank for level in levels]
        ).tidy()
        judged = Profile(Table("", {"": column.tidy}, table.lines), "").outcomes > 0.9
        made[measure or (RESULT if judged else ANSWER)] = column
    played = np.logical_or.reduce([~among(column, MISSING) for column in made.values()])
    made[LEVEL] = Column.of(levels).take(np.repeat(np.arange(len(levels)), len(table)))
    gone = {name: "" for names in grid.values() for name in names.values()}
    gone |= {
        name: f"{name} (student)" for name in map(table.find, made) if name and name not in gone
    }
    long = table.renaming(gone).take(np.tile(np.arange(len(table)), len(levels)))
    rows = np.arange(len(long)).reshape(len(levels), -1).T.ravel()
    long = long.adding({name: column.tidy for name, column in made.items()})
    return long.take(rows[played[rows]])


def _steps(text: str, separator: str) -> list[str]:
    if text.startswith("["):
        try:
            items = literals.parse(text)
        except (ValueError, RecursionError):
            text = text.strip("[]")
        else:
            return [item if isinstance(item, str) else json.dumps(item) for item in items]
    return [step for step in map(str.strip, text.split(separator)) if step]


def _by_step(table: Table, layout: Layout) -> Table:
    """Make a row for each step. An empty sequence keeps its row, as an attempt with no action."""
    names = [table.need(name, "to split") for name in layout.split]
    columns = [table.column(name) for name in names]
    lists = [[_steps(text, layout.separator) for text in column.texts] for column in columns]
    lengths = np.maximum([len(steps) for steps in lists[0]], 1)[columns[0].codes]
    limits.check_rows(int(lengths.sum()), table.name)
    rows = np.repeat(np.arange(len(table)), lengths)
    place = np.arange(len(rows)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    made = {
        ROW: Column.of(np.arange(1, len(table) + 1)).take(rows),
        POSITION: Column.of(np.arange(1, lengths.max() + 1)).take(place),
    }
    for name, column, own in zip(names, columns, lists, strict=True):
        sizes = np.array([len(steps) for steps in own])
        cell = column.codes[rows]
        at = np.where(place < sizes[cell], (np.cumsum(sizes) - sizes)[cell] + place, sizes.sum())
        every_step = Column.of([*(step for steps in own for step in steps), ""])
        made[_step_name(name, names)] = every_step.take(at)
    long = table.renaming(dict.fromkeys(names, "")).take(rows)
    return long.adding({name: column.tidy for name, column in made.items()}).unfolded


def _step_name(name: str, names: Sequence[str]) -> str:
    """The first list's steps are actions. Those of another, such as "times", are each a "time"."""
    return STEP if name == names[0] else name.removesuffix("s")


def described(layout: Layout) -> str:
    if layout.split:
        return (
            f'Each cell of "{layout.split[0]}" is read as a sequence, and each row as an attempt.'
        )
    return (
        "Each level has its own columns, so each row is read as a student's attempt at every level."
    )


def doubt(layout: Layout, before: Recipe, after: Recipe) -> Doubt:
    """Ask between a layout and the table as it is."""
    if layout.split:
        text = f'Does each cell of "{layout.split[0]}" list actions?'
        labels, role = ("Yes, in the order done", "No, it is one value"), "action"
    else:
        text = "Is each numbered column a level of its own, or are they answers within one level?"
        labels, role = ("Each is a level", "They describe one attempt at one level"), "level"
    as_is = before.replace(roles=before.roles.replace(**{role: ()}))
    choices = Choice("apart", labels[0], after), Choice("together", labels[1], as_is)
    return Doubt("layout", text, choices, pressing=True)


def find_layout(table: Table) -> Found | None:
    """Propose a layout for a table that has neither an action nor, for columns, a level."""
    profiles = Profiles(table)
    actions = [p for p in profiles.values() if name_points("action", p.name) >= LOOSE]
    tried = profiles.only(hints.worth_trying(profiles))
    found = _find_sequences(tried) if all(map(_separator, actions)) else None
    return found or _find_levels(profiles)


def _find_sequences(profiles: Profiles) -> Found | None:
    lists = {}
    for profile in profiles.values():
        if profile.distinct > 2 and profile.filled > 0.5 and (separator := _separator(profile)):
            lists[profile.name] = separator
    words = [
        n
        for n in lists
        if profiles[n].share(r"[^\W\d]") > 0.5 and _has_vocabulary(profiles[n], lists[n])
    ]
    if not words:
        return None
    first = max(words, key=lambda name: (_lengths(profiles, name, lists[name]).mean(), name))
    if any(_is_action(p) for p in profiles.values() if p.name not in lists):
        return None
    separator, lengths = lists[first], _lengths(profiles, first, lists[first])
    beside = [
        n
        for n in lists
        if n != first and (_lengths(profiles, n, separator) == lengths).mean() > 0.95
    ]
    plain = (
        separator != " " or profiles[first].share(r"(?-i:^[A-Z][a-z]*( [a-z]+){2})|[.!?]$") < 0.2
    )
    listed = hints.is_named(first, ".*(actions?|events?|seq|sequence|moves|steps|path|trace|log)s?")
    if not (plain or listed):
        return None
    repeats = any(
        len(set(s)) < len(s) for s in (_steps(t, separator) for t in profiles[first].examples.texts)
    )
    return Found(
        Layout(split=(first, *beside), separator=separator), doubtful=not (listed or repeats)
    )


def _is_action(profile: Profile) -> bool:
    """Whether a column already says what each row is, so that a list beside it is only detail."""
    named = name_points("action", profile.name) >= LOOSE
    return named or (
        1 < profile.distinct <= 50
        and not profile.numeric
        and profile.share(hints.VERB_VALUES) > 0.3
    )


def _separator(profile: Profile) -> str:
    if profile.share(r"^\[.*,.*\]$") > 0.5:
        return ","
    if (
        profile.numeric
        or profile.json
        or profile.share(r"://|^\d+[-/.]\d+[-/.]\d+\S*( \S+)?$") > 0.5
    ):
        return ""
    return next((s for s in _SEPARATORS if profile.share(f"(?s)({re.escape(s)}.*){{2}}") > 0.5), "")


def _lengths(profiles: Profiles, name: str, separator: str) -> np.ndarray:
    cells = profiles.table.raw(name).take(np.arange(min(len(profiles.table), 200))).series()
    return np.array([len(_steps(text, separator)) for text in cells])


def _has_vocabulary(profile: Profile, separator: str) -> bool:
    """Whether the cells are many arrangements, of different lengths, of a few steps."""
    lists = [_steps(text, separator) for text in profile.examples.texts]
    if len({len(steps) for steps in lists}) < 2:
        return False
    if profile.json:
        return profile.share(r"""['"](action|event|verb|type)\w*['"]\s*:""") > 0.5
    steps = [step for steps in lists for step in steps]
    kinds = len(set(steps))
    return kinds <= min(_MOST_STEPS, len(steps) / 3) and sum(map(len, steps)) < 40 * len(steps)


def _find_levels(profiles: Profiles) -> Found | None:
    if any(
        name_points("level", name) >= SYNONYM and not re.search(r"\d", name) for name in profiles
    ):
        return None
    grids: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in profiles:
        if found := _NUMBERED.fullmatch(name):
            grids[found["before"], found["after"]][found["level"]] = name
    grids = {
        stem: names for stem, names in grids.items() if len(names) > 1 and _alike(profiles, names)
    }
    if not grids:
        return None
    levels = max((set(names) for names in grids.values()), key=len)
    grids = {
        stem: names for stem, names in grids.items() if 2 * len(levels & set(names)) > len(levels)
    }
    spanned = sum(map(len, grids.values()))
    if spanned < max(3, (len(profiles) - 4) * 0.6) or not any(map(_is_key, profiles.values())):
        return None
    example = min(levels)
    word = re.sub(r"[ _.-]?\d+", "", example)
    named = name_points("level", word) >= LOOSE and word.lower() != "question"
    of_levels = named or word.lower() in ("t", "w", "l")
    if len(grids) == 1 and not word:
        return None  # v1, v2, v3 are variables
    level = re.escape(re.sub(r"\d+", "0", example)).replace("0", r"\d+").replace("\\ ", " ")
    befores, afters = (
        "|".join(dict.fromkeys(map(re.escape, parts))) for parts in zip(*grids, strict=True)
    )
    pattern = f"^{f'(?:{befores})' if befores else ''}({level}){f'(?:{afters})' if afters else ''}$"
    if len(pattern) > _LONGEST_PATTERN:
        return None
    clear = of_levels or (len(grids) > 1 and len(levels) > 2)
    return Found(Layout(level_in_names=pattern.replace("\\ ", " ")), doubtful=not clear)


def _alike(profiles: Profiles, names: dict[str, str]) -> bool:
    """Whether some columns hold the same kind of thing."""
    own = [profiles[name] for name in names.values() if profiles[name].distinct]
    return len({p.numeric for p in own}) == 1


def _is_key(profile: Profile) -> bool:
    return (
        profile.distinct >= 0.9 * len(profile.column)
        or name_points("student", profile.name) >= LOOSE
    )
