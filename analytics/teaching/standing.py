"""Where each student is now, judged by their own play so far."""

import numpy as np
import pandas as pd

from analytics.strategies.cohort import Cohort
from analytics.wording import count

SURE, CLEAR = 0.7, 0.85
"""The chance from which a student's strategy is stated, and that from which a change of it is."""
MOVED_ON, SLIPPED, CHANGED = "moved on", "slipped back", "changed"
_RECENT_SHARE, _RECENT_LEVELS = 0.25, (2, 5)
"""Without a later export, "just" means this share of a student's levels, within these limits."""
_LOOK_BACK = 8  # attempts, among which the earlier strategy must once have been clear


def has_news(cohort: Cohort) -> bool:
    """Whether a later export has been added for some of these students."""
    return "new" in cohort.attempts and bool(cohort.attempts["new"].notna().any())


def tiers(cohort: Cohort) -> pd.Series:
    """Each strategy's tier of success. One that may be chance is no step up or down."""
    return cohort.strategies["tier"].astype(float).where(cohort.strategies["trust"] != "weak")


def standing(cohort: Cohort) -> pd.DataFrame:
    """One row per student, indexed by student, for a study in which strategies last.

    `strategy` is that of their last attempt, with its `chance`; `levels` is how long they have
    used it. `change` says how it differs from the strategy `before`: at the end of the previous
    export if one was added, else a few levels ago. `played` is False for a student who is not in
    the latest export.
    """
    attempts = cohort.attempts
    student, level = (attempts[name].cat.codes.to_numpy() for name in ("student", "level"))
    strategy, chance = attempts["strategy"].to_numpy(int), attempts["strategy_p"].to_numpy()
    opening = np.diff(student, prepend=-1) != 0
    first = np.flatnonzero(opening)
    last = np.append(first[1:], len(student)) - 1
    visit = np.cumsum(opening | (np.diff(level, prepend=-1) != 0)) - 1
    switches = np.flatnonzero(opening | (np.diff(strategy, prepend=-1) != 0))
    since = switches[np.searchsorted(switches, last, side="right") - 1]

    levels = visit[last] - visit[since] + 1
    # A level that the end of the lesson cut short looks like another way of playing.
    cut_short = (levels == 1) & (since > first) & (attempts["outcome"].to_numpy()[last] == 0)
    sure = (chance[last] >= SURE) & ~cut_short

    then = _last_seen(attempts, visit, first, last)
    before = attempts["so_far"].to_numpy(int)[then.clip(first)]
    earlier = np.maximum(then[:, None] - np.arange(_LOOK_BACK), first[:, None])
    was_clear = ((strategy[earlier] == before[:, None]) & (chance[earlier] >= CLEAR)).any(axis=1)
    is_clear = sure & (chance[last] >= CLEAR)
    changed = (then >= first) & was_clear & is_clear & (before != strategy[last])
    tier = tiers(cohort)
    rise = tier[strategy[last]].to_numpy() - tier[before].to_numpy()
    columns = {
        "strategy": strategy[last],
        "chance": chance[last],
        "sure": sure,
        "levels": levels,
        "before": pd.arrays.IntegerArray(before, ~changed),
        "change": np.select([~changed, rise > 0, rise < 0], ["", MOVED_ON, SLIPPED], CHANGED),
        "played": then < last,
    }
    return pd.DataFrame(columns, pd.Index(attempts["student"].iloc[last], "str", name="student"))


def _last_seen(
    attempts: pd.DataFrame, visit: np.ndarray, first: np.ndarray, last: np.ndarray
) -> np.ndarray:
    """The row of each student's last attempt before the recent ones; under `first` if none."""
    played = visit[last] - visit[first] + 1
    recent = (played * _RECENT_SHARE).astype(int).clip(*_RECENT_LEVELS)
    lately = np.searchsorted(visit, visit[last] - recent, side="right") - 1
    if "new" not in attempts:
        return lately
    new = attempts["new"].to_numpy(float)
    old = np.maximum.reduceat(np.where(new == 1, -1, np.arange(len(new))), first)
    return np.where(np.isnan(new[last]), lately, old)


def when_words(cohort: Cohort) -> str:
    return "since last time" if has_news(cohort) else "in their last few levels"


def standing_words(cohort: Cohort, student: str) -> str:
    """One student's place, in a sentence or two."""
    own = cohort.only([student])
    row, names = standing(own).iloc[0], cohort.strategies["name"]
    name, now = cohort.names[student], names[row["strategy"]]
    if not row["sure"]:
        return f"It is too early to be sure, but {name} seems to be using “{now}”."
    said = f"{name} now uses “{now}”, and has for {count(row['levels'], 'level')}."
    if row["change"]:
        said += f" They {row['change']} from “{names[row['before']]}” {when_words(own)}."
    return said
