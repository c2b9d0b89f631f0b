"""The few students to see first, and the difficulties that are the whole class's."""

import pandas as pd

from analytics.strategies.cohort import Cohort
from analytics.strategies.help import SIGNALS
from analytics.teaching.standing import SLIPPED, tiers, when_words
from analytics.wording import count, level_words

ONE_IN, MOST = 5, 6
"""At most one student in five is to be seen first, and no more than fit into one lesson."""
SHARED = 0.5
"""A difficulty that over this share of a class has is one to teach, and singles nobody out."""
STUCK, UNSOLVED, LEANS, SLOW, ONE_TRY = SIGNALS
_SLIPPED, _BEHIND = "Slipped back", "Has not moved on"
_URGENCY = (STUCK, _SLIPPED, UNSOLVED, _BEHIND, LEANS, SLOW)
_LONG = 3  # levels on the least successful strategy, before it counts as staying there
_OF_THE_CLASS = {
    STUCK: "are stuck on their latest level",
    UNSOLVED: "left most of their last levels unsolved",
    LEANS: "solved most of their last levels only with help",
    SLOW: "needed many tries on most of their last levels",
    ONE_TRY: "have not yet solved their latest level",
    _SLIPPED: "have slipped back to a less successful strategy",
    _BEHIND: f"have used the least successful strategy for {_LONG} levels or more",
}


def concerns(cohort: Cohort, flagged: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    """Each student's signs of difficulty, from `needs_help` and `standing`: a row for each."""
    parts = [flagged]
    if len(now):
        names, tier = cohort.strategies["name"], tiers(cohort)
        alone = (tier == 1) & ((tier == 1).sum() == 1)
        slipped = now[now["change"] == SLIPPED]
        reasons = [
            f"Went back from “{names[row.before]}” to “{names[row.strategy]}” {when_words(cohort)}."
            for row in slipped.itertuples()
        ]
        parts.append(
            pd.DataFrame({"student": slipped.index, "signal": _SLIPPED, "reason": reasons})
        )
        lowest = now["strategy"].map(alone) & now["sure"] & (now["levels"] >= _LONG)
        behind = now[lowest].sort_values(["levels", "chance"], ascending=False, kind="stable")
        reasons = [
            f"Has used “{names[row.strategy]}”, the least successful strategy, for "
            f"{count(row.levels, 'level')}."
            for row in behind.itertuples()
        ]
        parts.append(pd.DataFrame({"student": behind.index, "signal": _BEHIND, "reason": reasons}))
    return pd.concat(parts, ignore_index=True)


def shared_signals(signs: pd.DataFrame, size: int) -> list[str]:
    counts = signs["signal"].value_counts()
    return [s for s in _OF_THE_CLASS if counts.get(s, 0) > max(SHARED * size, 1)]


def class_lines(signs: pd.DataFrame, size: int) -> list[str]:
    """One sentence for each difficulty that most of the class has."""
    lines = []
    for signal in shared_signals(signs, size):
        own = signs[signs["signal"] == signal]
        line = f"{len(own):,} of {count(size, 'student')} {_OF_THE_CLASS[signal]}."
        levels = own["level"].dropna().astype(str).value_counts().sort_index()
        if levels.max() > SHARED * len(own):
            line += f" Go through {level_words(levels.idxmax())} together."
        elif signal == ONE_TRY:  # everyone is in the middle of some level when the lesson ends
            continue
        lines.append(line)
    return lines


def see_first(signs: pd.DataFrame, size: int) -> tuple[pd.DataFrame, list[str]]:
    """The most urgent students with their reasons, and the others who have such a sign."""
    own = signs[signs["signal"].isin(set(_URGENCY) - set(shared_signals(signs, size)))]
    own = own.assign(urgency=own["signal"].map(_URGENCY.index).astype(int))
    by_student = own.sort_values("urgency", kind="stable").groupby("student", sort=False)
    found = by_student.agg(
        urgency=("urgency", "first"), signs=("signal", "size"), reason=("reason", " ".join)
    )
    ranked = found.sort_values(["signs", "urgency"], ascending=[False, True], kind="stable")
    most = min(size // ONE_IN, MOST)
    return ranked[["reason"]][:most].reset_index(), ranked.index[most:].tolist()
