"""Cutting events into sequences, and naming each event as a pattern will see it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs.column import Column, combine, run_starts
from analytics.logs.profile import pairs
from analytics.logs.segment import sort_order
from analytics.sequences import tickets
from analytics.sequences.activity import Activity
from analytics.sequences.database import Database, build
from analytics.sequences.settings import ABSTRACTIONS, CUTS

_NEEDS = {
    "task": "tickets: a resource column, and a tool, action or resource called ticket or issue",
    "resource": "a resource column and dates",
    "group-session": "dates",
    "author-session": "a time column",
}


@dataclass(frozen=True, eq=False)
class Sequences:
    """Aligned arrays, sorted by sequence and time: an event may be in several tasks.

    `event` is a position in `Activity.events`, `item` one in `names`. Events that share a `step`
    are simultaneous, or one run.
    """

    event: np.ndarray
    sequence: np.ndarray
    step: np.ndarray
    item: np.ndarray
    names: list[str]

    def __len__(self) -> int:
        return int(self.sequence.max(initial=-1)) + 1

    def database(self, max_gap: int | None) -> Database:
        return build(self.item, self.sequence, self.step, len(self), max_gap)

    def common(self, codes: np.ndarray) -> np.ndarray:
        """Return for each sequence the code that all its events have, or -1."""
        starts, own = np.flatnonzero(run_starts(self.sequence)), codes[self.event]
        low, high = np.minimum.reduceat(own, starts), np.maximum.reduceat(own, starts)
        return np.where(low == high, low, -1)


def possible_cuts(activity: Activity) -> list[str]:
    able = {
        "task": activity.dated and len(activity.tickets) > 0,
        "resource": activity.dated and activity.has("resource"),
        "group-session": activity.dated,
        "author-session": activity.timed,
    }
    return [name for name in CUTS if able.get(name, True)]


def possible_abstractions(activity: Activity, cut: str) -> list[str]:
    able = {"tool": activity.has("tool"), "turn": cut not in ("attempt", "author-session")}
    return [name for name in ABSTRACTIONS if able.get(name, True)]


def sessions(activity: Activity, by: str, pause_hours: float) -> np.ndarray:
    """Number each event's session: a group's or a student's, ended by so long a pause."""
    keys = [activity.codes(name) for name in dict.fromkeys(("group", by))]
    order = sort_order(keys)
    pauses = np.diff(activity.events["time"].to_numpy()[order], prepend=0) >= pause_hours * 3600
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.cumsum(run_starts(*(key[order] for key in keys)) | pauses)
    return numbers


def cut(
    activity: Activity, how: str, pause_hours: float = 7.0, keep: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the events marked in `keep`, and their sequences numbered by their first event."""
    if how not in possible_cuts(activity):
        raise InputError(f"Cutting by {CUTS[how]} needs {_NEEDS[how]}. Choose another cut.")
    events = activity.events
    rows = np.arange(len(events))
    if how == "task":
        rows, key = tickets.tasks(events, activity.links, activity.tickets)
    elif how == "resource":
        rows = rows[events["resource"] != ""]
        key = tickets.places(events)[rows]
    elif how == "attempt":
        key = events["attempt"].to_numpy()
    else:
        key = sessions(activity, "group" if how == "group-session" else "student", pause_hours)
    order = sort_order([rows, key])
    order = order if keep is None else order[keep[rows[order]]]
    rows, numbers = rows[order], pd.factorize(key[order])[0]
    if not len(rows):
        raise InputError(f"No {CUTS[how]} has an event on the sides or the level chosen.")
    order = sort_order([numbers, events["moment"].to_numpy()[rows]])
    return rows[order], numbers[order]


def abstract(activity: Activity, rows: np.ndarray, sequence: np.ndarray, how: str) -> Sequences:
    """Name the events of a cut. See `ABSTRACTIONS`."""
    moment, student = activity.events["moment"].to_numpy()[rows], activity.codes("student")[rows]
    step = np.cumsum(run_starts(sequence, moment))
    if how == "tool" and not activity.has("tool"):
        raise InputError("The log has no tool column. Name one, or describe events by type.")
    coarse = how in ("tool", "runs") and activity.has("tool")
    name = (_column(activity, "tool") if coarse else types(activity)).take(rows)
    if how == "role":
        name = combine([roles(activity).take(rows), name], ": ")
    elif how == "turn":
        first = step == step[run_starts(sequence)][sequence]
        pair = sequence * (student.max() + 1) + student
        who = Column.of(["another", "starter"]).take(np.isin(pair, pair[first]).astype(int))
        name = combine([who, name], ": ")
    elif how == "runs":
        step = np.cumsum(run_starts(sequence, name.codes)) - 1
        authors = pd.Series(student).groupby(step).nunique().to_numpy()
        sizes = ("×1", "×2", "×3+")
        texts = [f"{n} by {who}" for n in sizes for who in ("1 author", "2 authors", "3+ authors")]
        kinds = 3 * np.minimum(np.bincount(step), 3) + np.minimum(authors, 3) - 4
        name = combine([name, Column.of(texts).take(kinds[step])], " ")
    name = name.used()
    return Sequences(rows, sequence, step, name.codes.astype(np.int32), name.texts)


def _column(activity: Activity, name: str) -> Column:
    return Column.of(activity.events[name].cat.categories).take(activity.codes(name)).tidy()


def types(activity: Activity) -> Column:
    """The action with its tool: "wiki edit" or, only where needed, "Module viewed (Forum)"."""
    action, tool = _column(activity, "action"), _column(activity, "tool")
    if all(" " not in text for text in action.texts):
        return combine([tool, action], " ")
    tools = tool.renamed([f"({text})" if text else "" for text in tool.texts])
    ambiguous = (pairs(action, tool) > 1)[action.codes]
    return combine([action, Column.of(tools.series().where(ambiguous))], " ")


def roles(activity: Activity) -> Column:
    """Each author's role. Without that column, the most active of each group and the others."""
    if activity.has("role"):
        return _column(activity, "role")
    keys = [activity.codes("group"), activity.codes("student")]
    made = pd.Series(keys[0]).groupby(keys).transform("size")
    most = made == made.groupby(keys[0]).transform("max")
    return Column.of(["another", "most active"]).take(most.to_numpy(int))
