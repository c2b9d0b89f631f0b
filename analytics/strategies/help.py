"""Who needs help now, from each student's own outcomes and never from a cluster's label."""

import numpy as np
import pandas as pd

from analytics.coding.attempts import Attempts
from analytics.strategies.cohort import Cohort
from analytics.strategies.played import as_played
from analytics.wording import ONE_LEVEL, count, level_words, listing

RECENT, OFTEN, STUCK_AFTER = 5, 3, 2
CAUTION = (
    "These are low-stakes, formative signals: a reason to talk with a student, "
    "never a grade or a diagnosis."
)
SIGNALS = ("Stuck", "Leaves levels unsolved", "Leans on help", "Needs many tries", "Not solved yet")


def level_results(cohort: Cohort) -> pd.DataFrame:
    """One row per student and level, the most recently played last.

    `solved` is 1 if any attempt was, NaN if no outcome is known; `helped` means solved only
    with help.
    """
    attempts = cohort.attempts
    won = attempts["outcome"].to_numpy() == 1
    marked = attempts.assign(
        unaided=won & ~cohort.toned(attempts["own_label"], "helped"),
        position=np.arange(len(attempts)),
        # Replaying a level after solving it is no sign of trouble.
        won_at=attempts["attempt"].where(won),
    )
    results = marked.groupby(["student", "level"], observed=True).agg(
        solved=("outcome", "max"),
        unaided=("unaided", "any"),
        tries=("attempt", "size"),
        won_at=("won_at", "min"),
        position=("position", "max"),
    )
    results["tries"] = results.pop("won_at").fillna(results["tries"]).astype(int)
    results["helped"] = (results["solved"] == 1) & ~results.pop("unaided")
    return results.sort_values("position").drop(columns="position").reset_index()


def level_norms(cohort: Cohort) -> pd.DataFrame:
    """Per level: the students with a known result, those who solved it, and their usual tries."""
    return (
        level_results(cohort)
        .groupby("level", observed=False)
        .agg(played=("solved", "count"), solvers=("solved", "sum"), usual=("tries", "median"))
    )


def needs_help(cohort: Cohort) -> pd.DataFrame:
    """Students to look at, most urgent first: student, level, signal and reason."""
    results = level_results(cohort).join(cohort.norms, on="level")
    results["slow"] = results["tries"] >= results["usual"] + 2
    results["unsolved"] = results["solved"] == 0
    recent = results.groupby("student", observed=True).tail(RECENT)
    by_student = recent.groupby("student", observed=True)
    latest = by_student.tail(1).set_index("student")
    often = by_student[["unsolved", "helped", "slow"]].sum() >= OFTEN
    stuck = latest["unsolved"] & (latest["tries"] >= STUCK_AFTER)
    tests = [stuck, often["unsolved"], often["helped"], often["slow"], latest["unsolved"]]
    signal = pd.Series(np.select(tests, range(len(SIGNALS)), -1), latest.index)

    rows = []
    records = recent.to_records(index=False)
    for student, kind in signal[signal >= 0].items():
        own = records[by_student.indices[student]]
        level, reason = _reason(SIGNALS[kind], own)
        rows.append((student, level, SIGNALS[kind], reason, kind, -own[-1].tries))
    columns = ["student", "level", "signal", "reason", "urgency", "tries"]
    ranked = pd.DataFrame(rows, columns=columns).sort_values(["urgency", "tries"], kind="stable")
    return ranked[columns[:4]].reset_index(drop=True)


def _reason(signal: str, own: np.recarray) -> tuple[str, str]:
    """The level to look at, and why."""
    if signal in (SIGNALS[0], SIGNALS[-1]):
        latest = "" if own[-1].level == ONE_LEVEL else ", their latest,"
        now = own[-1]
        others = f" Of all {now.played:,} in the study who played it, {now.solvers:,.0f} solved it."
        return now.level, (
            f"Has not solved {level_words(now.level)}{latest} in "
            f"{count(now.tries, 'try', 'tries')}.{others if now.played > 1 else ''}"
        )
    field, words = {
        SIGNALS[1]: ("unsolved", "Did not solve {}"),
        SIGNALS[2]: ("helped", "Solved {} only with help"),
        SIGNALS[3]: ("slow", "Needed at least two more tries than most on {}"),
    }[signal]
    levels = own.level[own[field]]
    which = f"{len(levels)} of their last {len(own)} levels"
    return levels[-1], f"{words.format(which)}: {listing(levels)}."


def student_story(cohort: Cohort, attempts: Attempts, student: str) -> pd.DataFrame:
    """One student's attempts in the order played, each with its result and what was done."""
    own = cohort.attempts[cohort.attempts["student"] == student]
    keys = pd.MultiIndex.from_arrays([own["level"].astype(str), own["cluster"].fillna(0)])
    return own.assign(
        result=result_words(cohort, own),
        did=as_played(attempts, own.index.to_numpy()),
        cluster_name=cohort.clusters["name"].reindex(keys).to_numpy(),
    )


def result_words(cohort: Cohort, attempts: pd.DataFrame) -> pd.Series:
    """Attempts' own results. A step stands for its level, so it says if another try solved it."""
    won = attempts["outcome"] == 1
    words = attempts["outcome"].map({1.0: "solved", 0.0: "not solved"}).fillna("no outcome")
    words = words.mask(won & cohort.toned(attempts["own_label"], "helped"), "solved with help")
    if "ever_solved" not in attempts:
        return words
    return words.mask(attempts["ever_solved"].eq(True) & ~won, "solved on another try")


def student_finding(cohort: Cohort, student: str) -> str:
    results = level_results(cohort.only([student]))
    played = f"{cohort.names[student]} played {count(len(results), 'level')}"
    if results["solved"].isna().all():
        return f"{played}; the log records no outcomes."
    solved, helped = results["solved"] == 1, results["helped"]
    if not solved.any():
        return f"{played} and solved none."
    at_once = (solved & ~helped & (results["tries"] == 1)).sum()
    if at_once == solved.sum():
        return f"{played} and solved {solved.sum():,}, each at the first try."
    aid = f" and {helped.sum():,} only with help" if helped.any() else ""
    return f"{played} and solved {solved.sum():,}: {at_once:,} at once{aid}."
