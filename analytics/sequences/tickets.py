"""Tickets: when each was open, and which events belong to its task."""

import re

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs.column import Column, run_starts
from analytics.logs.profile import words

MAX_TASK_EVENTS = 20_000_000
_TICKET = r"^(t|(tickets?|issues?|tasks?|bugs?)\b.*|.* (ticket|issue))$"
_NUMBERED = re.compile(r"(?i)(?:ticket|issue|task|bug|t)?[\s:#/_-]*(\d+)")
_CLOSES = r"\b(close[ds]?|resolve[ds]?|fix(ed)?|done|complete[d]?)\b"
_REOPENS = r"\bre ?open"


def _says(values: pd.Series, pattern: str) -> np.ndarray:
    fits = [bool(re.search(pattern, words(text))) for text in values.cat.categories]
    return np.array(fits, bool)[values.cat.codes]


def _key(name: str) -> str:
    """Make "#12", "12" and "Ticket 12" equal."""
    numbered = _NUMBERED.fullmatch(name.strip())
    return f"#{numbered[1].lstrip('0')}" if numbered else name.strip().casefold()


def _named(cell: str) -> set[str]:
    """The resources that a list or a message may name. A bare number in a sentence is not one."""
    inline = re.findall(r"(?i)(?:#|\b(?:ticket|issue)[ :#]*)\d+", cell)
    others = [word.strip(".,:;()[]\"'") for word in cell.split()]
    others = [word for word in others if not word.isdecimal()]
    listed = re.split(r"[,;|]", cell)
    return {_key(name) for name in (*listed, *inline, *others)} - {""}


def links(events: pd.DataFrame, refers: Column) -> pd.DataFrame:
    """Return each `event` with each `resource` that its cell names. The text is not kept."""
    refers, names = refers.used(), events["resource"].cat.categories
    known = pd.DataFrame({"key": [_key(name) for name in names], "code": range(len(names))})
    cells = [(cell, key) for cell, text in enumerate(refers.texts) for key in _named(text)]
    named = pd.DataFrame(cells, columns=["cell", "key"]).merge(known, on="key")
    rows = pd.DataFrame({"event": range(len(events)), "cell": refers.codes.astype(int)})
    found = rows.merge(named.astype({"cell": int}), on="cell").sort_values(["event", "code"])
    resource = pd.Categorical.from_codes(found["code"].to_numpy(int), names)
    return pd.DataFrame({"event": found["event"].to_numpy(), "resource": resource})


def places(events: pd.DataFrame) -> np.ndarray:
    """Number each resource within its group: every team has a ticket 1 of its own."""
    group, resource = (events[name].cat.codes.to_numpy(np.int64) for name in ("group", "resource"))
    return group * len(events["resource"].cat.categories) + resource


def spells(events: pd.DataFrame) -> pd.DataFrame:
    """Return one row per stretch in which a ticket was open: its `place`, `start` and `end`.

    Those are moments. A ticket opens with its first event and again when reopened.
    """
    by_tool = _says(events["tool"], _TICKET) | _says(events["action"], _TICKET)
    by_name = _says(events["resource"], r"^(ticket|issue|task|bug) \d+$")
    by_name |= events["resource"].str.fullmatch(r"#\d+").to_numpy(bool)
    rows = np.flatnonzero((by_tool | by_name) & (events["resource"] != ""))
    place, closes = places(events), _says(events["action"], _CLOSES)
    rows = rows[np.lexsort((closes[rows], events["moment"].to_numpy()[rows], place[rows]))]
    place, moment, closes = place[rows], events["moment"].to_numpy()[rows], closes[rows]
    opens = run_starts(place) | _says(events["action"], _REOPENS)[rows]
    ends = np.where(closes, moment, events["moment"].max() + 1)
    found = pd.DataFrame({"place": place, "start": moment, "end": ends})
    return found.groupby(np.cumsum(opens)).min().reset_index(drop=True)


def tasks(
    events: pd.DataFrame, links: pd.DataFrame, spells: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """Return pairs of an event's position and the place of a ticket whose task it is part of."""
    place, moment = places(events), events["moment"].to_numpy()
    own = np.flatnonzero(np.isin(place, spells["place"]))
    source = links["event"].to_numpy()
    target = place[source] - events["resource"].cat.codes.to_numpy()[source]
    target += links["resource"].cat.codes.to_numpy()
    from_ticket, to_ticket = np.isin(source, own), np.isin(target, spells["place"])

    inward = pd.DataFrame({"event": source, "place": target})[to_ticket & ~from_ticket]
    inward = inward.merge(spells)
    inward = inward[pd.Series(moment[inward["event"]]).between(inward["start"], inward["end"])]

    outward = pd.DataFrame({"place": place[source], "page": target})[from_ticket & ~to_ticket]
    outward = outward.drop_duplicates().merge(spells)
    span = int(moment.max()) + 2
    pages = np.unique(np.r_[place, outward["page"]])
    keys = np.searchsorted(pages, place) * span + moment
    order = np.argsort(keys, kind="stable")
    base = np.searchsorted(pages, outward["page"]) * span
    low = np.searchsorted(keys[order], base + outward["start"])
    sizes = np.searchsorted(keys[order], base + outward["end"], "right") - low
    if sizes.sum() > MAX_TASK_EVENTS:
        raise InputError(
            f"The tasks overlap so much that they hold over {MAX_TASK_EVENTS:,} events. "
            "Cut the log by resource or by session instead."
        )
    reached = order[np.arange(sizes.sum()) + np.repeat(low - np.cumsum(sizes) + sizes, sizes)]
    both = pd.DataFrame(
        {
            "event": np.r_[own, inward["event"], reached],
            "place": np.r_[place[own], inward["place"], np.repeat(outward["place"], sizes)],
        }
    ).drop_duplicates()
    return both["event"].to_numpy(int), both["place"].to_numpy(int)
