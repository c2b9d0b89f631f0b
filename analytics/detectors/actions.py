"""A log as the plain facts that features are made from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs import Log, parse_numbers, parse_outcomes, read_table
from analytics.logs.column import Column, combine, fold_case
from analytics.logs.files import Source
from analytics.logs.table import name_key
from analytics.logs.values import MISSING, among
from analytics.wording import count, listing

NO_SKILL = "no skill"
_NAMES = {
    "skill": r"(skill|kc|knowledgecomponent|concept|topic)s?(name|id|tag)?|kc\(.*\)",
    "answer": r"(student)?(answer|response|input)(text|value)?",
    "step": r"(step|question|item)(name|id)?|problem(name|id)?",
    "hint": r"(is|used)?hints?(count|used)?",
}
_HINT = r"(?i)hint|(?<![a-z])help(?![a-z])"


@dataclass(frozen=True)
class Fields:
    """The log's columns beyond its roles. None is proposed from the names; "" means it has none.

    `step` tells apart the problems within a level. `hint` is above zero, or yes, for a hint
    request; an action or outcome with "hint" or "help" in it is one in any case.
    """

    skill: str | None = None
    answer: str | None = None
    step: str | None = None
    hint: str | None = None

    def settled(self, log: Log) -> "Fields":
        roles = {log.table.find(n) for n in log.recipe.roles.level or ()}
        free = [name for name in log.columns if name not in roles]
        found = {}
        for name in (field.name for field in fields(self)):
            given = getattr(self, name)
            if given is None:
                found[name] = named_like(free, _NAMES[name]) or ""
            else:
                found[name] = given and log.table.need(given, f"the {name}")
        return Fields(**found)


@dataclass(frozen=True, eq=False)
class Actions:
    """`table` has a row per event, by student and then time; its columns are numbers or codes.

    `places` has each row's student, level, attempt and that attempt's number of events, as the
    main job has them. `untagged` is the skill before a tag table filled it in, if one did.
    """

    table: pd.DataFrame
    places: pd.DataFrame
    fields: Fields
    untagged: np.ndarray | None
    notes: tuple[str, ...]


def named_like(names: Iterable[str], pattern: str) -> str | None:
    """Return the first name that, without case and spacing, fits the pattern."""
    keys = ((name, name_key(name.rpartition(".")[2])) for name in names)
    return next((name for name, key in keys if re.fullmatch(pattern, key)), None)


def in_whole_minutes(times: np.ndarray) -> bool:
    """Whether so many times fall on the minute that the clock cannot have had seconds."""
    times = times[np.isfinite(times)]
    return len(times) >= 20 and not (times.round(3) % 60).any()


def read_actions(log: Log, given: Fields | None = None, tags: Source | None = None) -> Actions:
    events, notes = log.events, list[str]()
    if events["time"].isna().all() or not log.ordered:
        raise InputError(
            "Clips need a clock that runs through the whole log, and this log has none. "
            "Set the time role to a column of dates and times."
        )
    if in_whole_minutes(events["time"].to_numpy()):
        raise InputError(
            "The log's times have no seconds, so a clip of 20 seconds would hold later actions. "
            "A spreadsheet drops the seconds when it saves: use the original export, or choose a "
            "time column that has them."
        )
    if len(log.rejected):
        reasons = listing(log.rejected["reason"].value_counts().index, 3)
        notes.append(f"Left out of the log: {count(len(log.rejected), 'row')} ({reasons}).")
    found = (given or Fields()).settled(log)

    def column(name: str | None) -> Column:
        return log.table.column(name) if name else Column.constant("", len(events))

    def says(text: Column, pattern: str) -> np.ndarray:
        return pd.Series(text.texts, dtype=str).str.contains(pattern).to_numpy()[text.codes]

    level, action = (Column.of(events[name].astype(str)).tidy() for name in ("level", "action"))
    problem, asked = combine([level, column(found.step)]), column(found.hint)
    hint = says(action, _HINT) | says(column(next(iter(log.recipe.roles.outcome or ()), "")), _HINT)
    hint |= (parse_numbers(asked) > 0) | (parse_outcomes(asked) == 1)
    skill = column(found.skill)
    skill = skill.series().mask(among(skill, (*MISSING, NO_SKILL)))
    before = skill if tags is not None and found.skill else None
    if tags is not None:
        keys = {"problem": problem, "step": column(found.step), "level": level}
        skill = _tagged(skill, keys, tags, notes)
    if missing := int(skill.isna().sum()):
        share = f"{count(missing, 'action')} ({missing / len(skill):.0%})"
        notes.append(f'No skill tag on {share}; these count as one skill, "{NO_SKILL}".')

    outcome = _when_known(events, notes)
    answer, student = fold_case(column(found.answer))[0], events["student"].cat.codes.to_numpy()
    classes = log.students.get("group", pd.Series(np.nan, log.students.index))
    first = ~events["attempt_id"].duplicated()
    attempt = first.groupby([events["student"], events["level"]], observed=True).cumsum()
    table = pd.DataFrame(
        {
            "student": student,
            "time": events["time"].fillna(-np.inf),
            "group": pd.factorize(classes.reindex(events["student"].cat.categories))[0][student],
            "problem": problem.codes,
            "visit": events["attempt_id"].to_numpy(np.int64) * len(problem.values) + problem.codes,
            "attempt": attempt,
            "action": action.codes,
            "correct": outcome == 1,
            "wrong": outcome == 0,
            "hint": hint,
            "scaffold": says(action, "(?i)scaffold"),
            "answer": np.where(answer.filled, answer.codes, -1),
            "skill": _codes(skill),
        }
    )
    for lacks, note in (
        (events["outcome"].isna().all(), "no outcome, so the features on errors say nothing"),
        (not hint.any(), "no hint requests, so the features on hints say nothing"),
        (classes.isna().all(), "no class (the group role), so there are no class features"),
        (not found.answer, "no answer column, so there are no answer features"),
    ):
        notes += [f"The log has {note}."] * bool(lacks)
    sizes = events.groupby("attempt_id")["step"].transform("size")
    places = events[["student", "level"]].assign(attempt=attempt, attempt_events=sizes)
    order = np.lexsort([events["step"], table["time"], student])
    order = order[np.isfinite(table["time"].to_numpy()[order])]
    if untimed := len(table) - len(order):
        notes.append(f"Left out of the log: {count(untimed, 'action')} with no time.")
    table, places = (frame.iloc[order].reset_index(drop=True) for frame in (table, places))
    untagged = None if before is None else _codes(before)[order]
    return Actions(table, places, found, untagged, tuple(notes))


def _when_known(events: pd.DataFrame, notes: list[str]) -> pd.Series:
    """Return each event's outcome. A result copied onto an attempt's rows counts at its end."""
    attempts = events.groupby("attempt_id")["outcome"].agg(["count", "min", "max"])
    several = attempts[attempts["count"] > 1]
    if len(several) < 20 or (several["min"] < several["max"]).any():
        return events["outcome"]
    notes.append("The outcome never changes within an attempt, so it counts at the attempt's end.")
    return events["outcome"].mask(events["attempt_id"].duplicated(keep="last"))


def _codes(skills: pd.Series) -> np.ndarray:
    """Number the skills; -1 is "no skill"."""
    column = fold_case(Column.of(skills).tidy())[0]
    return np.where(column.filled, column.codes.astype(np.int64), -1)


def _tagged(
    skill: pd.Series, keys: dict[str, Column], source: Source, notes: list[str]
) -> pd.Series:
    """Fill in missing skills from a table of problems (levels, steps or both) and their skills."""
    tags = read_table(source)
    names = [name for name in tags.names if tags.column(name).filled.any()]
    tag = named_like(names, _NAMES["skill"]) or names[-1]
    others = [tags.column(name) for name in names if name != tag]
    choices = [*others, combine(others[:2])] if len(others) > 1 else others
    tagged = tags.column(tag).series().mask(among(tags.column(tag), MISSING))
    best, clash = skill, None
    for listed in choices:
        pairs = pd.DataFrame({"key": listed.series().str.casefold(), "tag": tagged}).dropna()
        pairs = pairs[pairs["key"] != ""]
        pairs = pairs[~pairs.assign(tag=pairs["tag"].str.casefold()).duplicated()]
        for ours in (key.series().str.casefold() for key in keys.values()):
            if (twice := pairs["key"].duplicated()).any():
                clash = pairs.index[twice][0] if ours.isin(pairs["key"]).any() else clash
                continue
            filled = skill.fillna(ours.map(pairs.set_index("key")["tag"]).astype(str))
            best = max(best, filled, key=lambda found: found.count())
    if best is skill and clash is not None:
        raise InputError(
            f"{tags.name} gives one problem two skills (line {tags.lines[clash]}). Keep one."
        )
    if best is skill and skill.isna().any():
        raise InputError(
            f"{tags.name} names none of the log's untagged problems. It needs a column of "
            "problems, spelled as in the log, and a column of skills."
        )
    notes.append(f"The tag table gave a skill to {count(best.count() - skill.count(), 'action')}.")
    return best
