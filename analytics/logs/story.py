"""One student's play in sentences, by which someone who knows the game can check the reading."""

from itertools import groupby

import numpy as np
import pandas as pd

from analytics.logs.log import Log
from analytics.logs.times import DATED
from analytics.wording import count

_SHOWN_ACTIONS = 6
_LONGEST_TEXT = 40
_COMMON = 0.1
_LAST_DATE = 9e9  # beyond it, pandas has no dates
_VERDICTS = {1.0: " Solved.", 0.0: " Not solved."}


def typical_student(log: Log) -> str:
    """A student with the middle number of attempts, who tried a level again if that is common."""
    attempts = log.events.drop_duplicates("attempt_id").groupby("student", observed=True)["level"]
    sizes = attempts.size()
    retrying = sizes[sizes > attempts.nunique()]
    ranked = (retrying if len(retrying) > _COMMON * len(sizes) else sizes).sort_values(
        kind="stable"
    )
    return str(ranked.index[len(ranked) // 2])


def story(log: Log, student: str | None = None, attempts: int = 5) -> list[str]:
    """Return a sentence on the student, then one for each of their first `attempts`."""
    student = student or typical_student(log)
    events = log.events[log.events["student"] == student]
    firsts = events.drop_duplicates("attempt_id")
    tries = firsts.groupby("level", observed=True).cumcount() + 1
    lines = [_opening(log, student, events, firsts)]
    for row, number in zip(firsts.head(attempts).itertuples(), tries, strict=False):
        own = events[events["attempt_id"] == row.attempt_id]
        title = f"{row.level}, attempt {number}" if log.recipe.roles.level else f"Attempt {number}"
        if log.recipe.roles.level and str(row.level)[0].isdigit():
            title = f"Level {title}"
        did = _actions(own) if (own["action"] != "").any() else _cells(log, own.index[0])
        verdict = _VERDICTS.get(log.outcomes[row.attempt_id], "")
        lines.append(f"{title}{f': {did}' if did else ''}{_duration(own)}.{verdict}")
    if len(firsts) > attempts:
        lines.append(f"Then {count(len(firsts) - attempts, 'more attempt')}.")
    return lines


def _opening(log: Log, student: str, events: pd.DataFrame, firsts: pd.DataFrame) -> str:
    group = log.students["group"][student] if "group" in log.students else None
    who = student if student.casefold().startswith("student") else f"Student {student}"
    if isinstance(group, str):
        who += f" (group {group})" if group.isdigit() else f" ({group})"
    where = f" at {count(firsts['level'].nunique(), 'level')}" if log.recipe.roles.level else ""
    outcomes = log.outcomes[firsts["attempt_id"]]
    solved = f" and solved {int(np.nansum(outcomes))}" if np.isfinite(outcomes).any() else ""
    start = events["time"].min()
    when = ""
    if DATED < start < _LAST_DATE:
        day = pd.Timestamp(start, unit="s")
        when = f", starting on {day.day} {day:%B %Y}"
    return f"{who} made {count(len(firsts), 'attempt')}{where}{solved}{when}."


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"


def _actions(events: pd.DataFrame) -> str:
    runs = [(_short(text), len(list(run))) for text, run in groupby(filter(None, events["action"]))]
    steps = [text if n == 1 else f"{text} ×{n}" for text, n in runs]
    if len(steps) > _SHOWN_ACTIONS:
        skipped = sum(n for _, n in runs[_SHOWN_ACTIONS - 2 : -1])
        steps = [*steps[: _SHOWN_ACTIONS - 2], f"{skipped:,} more", steps[-1]]
    return ", ".join(steps)


def _cells(log: Log, row: int) -> str:
    """What a row that is a whole attempt holds in the columns of its first variables."""
    names = dict.fromkeys(n for rule in log.recipe.variables or () for n in rule.columns)
    cells = ((n, _short(log.table.raw(n).text(row))) for n in list(names)[:4] if log.table.has([n]))
    return ", ".join(f"{name} = {text}" for name, text in cells if text)


def _duration(events: pd.DataFrame) -> str:
    seconds = events["time"].max() - events["time"].min()
    if not (seconds >= 1 and events["time"].min() > DATED):
        return ""
    for unit, size in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * size:
            return f", in {count(round(seconds / size), unit)}"
    return f", in {count(round(seconds), 'second')}"
