"""58 features of each action, from that action and earlier ones, and their summaries per clip."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from analytics.detectors.actions import Actions
from analytics.detectors.peers import (
    ANSWER_FEATURES,
    CLASS_FEATURES,
    Earlier,
    answer_features,
    class_features,
    ratio,
)
from analytics.errors import InputError
from analytics.logs.column import run_starts

SUMMARIES = {"mean": "mean", "min": "lowest", "max": "highest", "sum": "total"}
UNTAGGED = " untagged"
BREAK, QUICK, PAUSE = 600, 3, 30  # seconds: a new sitting, a hasty action, a long wait

TIME = {
    "timeTaken": "Seconds since the student's last action",
    "logTimeTaken": "Logarithm of the seconds taken",
    "timeSD": "Time taken, in standard deviations from earlier actions on the problem",
    "timeOwnSD": "Time taken, in standard deviations from the student's own earlier actions",
    **{f"timeLast{n}": f"Seconds taken by the last {n} actions" for n in (3, 5)},
    **{f"timeSDLast{n}": f"Unusual slowness over the last {n} actions" for n in (3, 5)},
    "quick": f"An action in under {QUICK} seconds",
    "longPause": f"An action after more than {PAUSE} seconds",
    "timeOnProblem": "Seconds on this problem so far",
    "timeInSitting": "Seconds since the student's last break",
    "timeAfterHint": "Seconds taken after a hint",
    "timeAfterError": "Seconds taken after a wrong answer",
}
ERRORS = {
    "correct": "A correct answer",
    "wrong": "A wrong answer",
    "firstCorrect": "Correct as the first response to a problem",
    "firstWrong": "Wrong as the first response to a problem",
    "wrongOnProblem": "Wrong answers on this problem so far",
    **{f"wrongLast{n}": f"Wrong answers in the last {n} actions" for n in (3, 5, 8)},
    "wrongStreak": "Wrong answers in a row",
    "correctStreak": "Correct answers in a row",
    "pCorrectStudent": "Share of the student's answers so far that were correct",
    "repeatedWrong": "A wrong answer that the student already gave to this problem",
    "quickWrong": f"A wrong answer in under {QUICK} seconds",
    "pWrongProblem": "Share of everyone's earlier answers to the problem that were wrong",
}
HINTS = {
    "hint": "A hint request",
    "firstHint": "A hint as the first response to a problem",
    "hintsOnProblem": "Hints on this problem so far",
    **{f"hintLast{n}": f"Hints in the last {n} actions" for n in (3, 5, 8)},
    "hintStreak": "Hints in a row",
    "pHintStudent": "Share of the student's actions so far that were hints",
    "quickHint": f"A hint request in under {QUICK} seconds",
    "pHintProblem": "Share of everyone's earlier actions on the problem that were hints",
}
ATTEMPTS = {
    "firstResponse": "The first answer or hint on a problem",
    "actionsOnProblem": "Actions on this problem so far",
    "answersOnProblem": "Answers to this problem so far",
    "attemptNumber": "Which attempt at the level this is",
    "problemsSoFar": "Problems that the student has begun",
    "actionsSoFar": "The student's actions so far",
    "problemsLast5": "Problems begun in the last 5 actions",
    "sameActionStreak": "Actions of the same kind in a row",
    "scaffold": "An action on a scaffolding question",
}
SKILLS = {
    "noSkill": "A problem with no skill tag",
    "skillProblems": "The student's earlier first responses on this skill",
    "skillActions": "The student's earlier actions on this skill",
    "skillCorrect": "The student's earlier correct answers on this skill",
    "skillWrong": "The student's earlier wrong answers on this skill",
    "skillHints": "The student's earlier hints on this skill",
    "skillTime": "The student's earlier seconds on this skill",
    "skillPCorrect": "Share of the student's earlier answers on this skill that were correct",
    "skillPHint": "Share of the student's earlier actions on this skill that were hints",
    "skillTimePerAction": "The student's earlier seconds per action on this skill",
    "skillWrongLast5": "Wrong answers in the student's last 5 actions on this skill",
}
ACTION_FEATURES = TIME | ERRORS | HINTS | ATTEMPTS | SKILLS
Named = Iterator[tuple[str, pd.Series | np.ndarray]]


def summarised(features: Sequence[str] | dict[str, str], suffix: str = "") -> list[str]:
    return [f"{summary} {name}{suffix}" for name in features for summary in SUMMARIES]


def meaning(feature: str) -> str:
    """A clip feature in plain words; "" for a name that is not one of ours."""
    summary, _, name = feature.partition(" ")
    if summary in SUMMARIES and name in ACTION_FEATURES:
        return f"{ACTION_FEATURES[name]} ({SUMMARIES[summary]} in the clip)"
    return (CLASS_FEATURES | ANSWER_FEATURES).get(feature, "")


class Features:
    """The features of every action, from which those of any clip are taken."""

    def __init__(self, actions: Actions) -> None:
        self.actions = actions

    @cached_property
    def of_actions(self) -> dict[str, np.ndarray]:
        a = self.actions.table
        gap = a.groupby("student")["time"].diff().round(3)
        response = a["correct"] | a["wrong"] | a["hint"]
        a = a.assign(
            one=1,
            taken=gap.where(gap <= BREAK, 0),
            timed=gap <= BREAK,
            answered=a["correct"] | a["wrong"],
            first=response & (response.groupby(a["visit"]).cumsum() == 1),
        )
        problem = Earlier(a["time"], [a["problem"]])
        parts = [_time(a, problem), _errors(a, problem), _hints(a, problem), _attempts(a)]
        parts.append(_skills(a))
        if self.actions.untagged is not None:
            before = _skills(a.assign(skill=self.actions.untagged))
            parts.append((name + UNTAGGED, values) for name, values in before)
        if (a["group"] >= 0).any():
            parts.append(iter(class_features(a).items()))
        if self.actions.fields.answer:
            parts.append(iter(answer_features(a).items()))
        return {name: np.asarray(values, np.float32) for part in parts for name, values in part}

    @property
    def names(self) -> list[str]:
        """The clip features that a detector may use."""
        peers = [name for name in CLASS_FEATURES | ANSWER_FEATURES if name in self.of_actions]
        return summarised(ACTION_FEATURES) + peers

    def of_clips(self, first: np.ndarray, end: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
        """Summarise the actions `first[i]` up to, not including, `end[i]`; no clip is empty."""
        sizes = end - first
        starts = np.cumsum(sizes) - sizes
        rows = np.repeat(first - starts, sizes) + np.arange(sizes.sum())
        columns = {}
        for name in names:
            summary, _, own = name.partition(" ")
            if (own or name) not in self.of_actions:
                raise InputError(
                    f"The detectors use {name}, which needs a class or an answer column that "
                    "this log lacks."
                )
            values = self.of_actions[own or name][rows].astype(float)
            if name in CLASS_FEATURES:
                columns[name] = values[starts]
            elif name == "answerPercentage":
                given = np.add.reduceat(np.isfinite(values).astype(int), starts)
                columns[name] = ratio(np.add.reduceat(np.nan_to_num(values), starts), given, np.nan)
            elif name == "commonWrongAnswer":
                columns[name] = np.maximum.reduceat(np.nan_to_num(values), starts)
            else:
                how = {"min": np.minimum, "max": np.maximum}.get(summary, np.add)
                columns[name] = how.reduceat(values, starts) / (sizes if summary == "mean" else 1)
        return pd.DataFrame(columns)


def _so_far(a: pd.DataFrame, name: str, *keys: str) -> pd.Series:
    return a.groupby(list(keys))[name].cumsum()


def _last(a: pd.DataFrame, values: pd.Series, n: int, *keys: str) -> pd.Series:
    """Sum over this action and the student's n - 1 before it."""
    groups = a.groupby(["student", *keys]).ngroup()
    running = values.astype(float).groupby(groups).cumsum()
    return (running - running.groupby(groups).shift(n, fill_value=0)).round(6)


def _streak(a: pd.DataFrame, name: str) -> np.ndarray:
    starts = run_starts(a["student"].to_numpy(), a[name].to_numpy())
    return np.arange(1, len(a) + 1) - np.flatnonzero(starts)[np.cumsum(starts) - 1]


def _unusual(logged: pd.Series, timed: pd.Series, earlier: Earlier) -> pd.Series:
    """Standard scores of log time against earlier actions; 0 until there are three."""
    n = earlier.sum(timed)
    mean = ratio(earlier.sum(logged), n, 0)
    spread = np.sqrt((ratio(earlier.sum(logged**2), n, 0) - mean**2).clip(0.01))
    return ((logged - mean) / spread).clip(-5, 5).round(6).where(timed & (n >= 3), 0)


def _time(a: pd.DataFrame, problem: Earlier) -> Named:
    taken, logged = a["taken"], np.log1p(a["taken"])
    unusual = _unusual(logged, a["timed"], problem)
    yield from (("timeTaken", taken), ("logTimeTaken", logged), ("timeSD", unusual))
    yield "timeOwnSD", _unusual(logged, a["timed"], Earlier(a["time"], [a["student"]]))
    for n in (3, 5):
        yield f"timeLast{n}", _last(a, taken, n)
        yield f"timeSDLast{n}", _last(a, unusual, n)
    yield "quick", a["timed"] & (taken < QUICK)
    yield "longPause", taken > PAUSE
    yield "timeOnProblem", _so_far(a, "taken", "visit")
    yield "timeInSitting", taken.groupby((~a["timed"]).cumsum()).cumsum()
    yield "timeAfterHint", taken * a["hint"].shift(fill_value=False)
    yield "timeAfterError", taken * a["wrong"].shift(fill_value=False)


def _common(a: pd.DataFrame, name: str) -> Named:
    """The features that errors and hints have alike."""
    yield name, a[name]
    yield f"first{name.title()}", a["first"] & a[name]
    yield f"quick{name.title()}", a[name] & a["timed"] & (a["taken"] < QUICK)
    yield f"{name}Streak", _streak(a, name) * a[name]
    for n in (3, 5, 8):
        yield f"{name}Last{n}", _last(a, a[name], n)


def _errors(a: pd.DataFrame, problem: Earlier) -> Named:
    yield from _common(a, "wrong")
    yield from (("correct", a["correct"]), ("firstCorrect", a["first"] & a["correct"]))
    yield "wrongOnProblem", _so_far(a, "wrong", "visit")
    yield "correctStreak", _streak(a, "correct") * a["correct"]
    right, answers = (_so_far(a, name, "student") for name in ("correct", "answered"))
    yield "pCorrectStudent", ratio(right, answers, 0.5)
    again = _so_far(a, "wrong", "student", "problem", "answer") > 1
    yield "repeatedWrong", again & a["wrong"] & (a["answer"] >= 0)
    yield "pWrongProblem", ratio(problem.sum(a["wrong"]), problem.sum(a["answered"]), 0.5)


def _hints(a: pd.DataFrame, problem: Earlier) -> Named:
    yield from _common(a, "hint")
    yield "hintsOnProblem", _so_far(a, "hint", "visit")
    yield "pHintStudent", _so_far(a, "hint", "student") / _so_far(a, "one", "student")
    yield "pHintProblem", ratio(problem.sum(a["hint"]), problem.sum(a["one"]), 0)


def _attempts(a: pd.DataFrame) -> Named:
    here = _so_far(a, "one", "visit")
    yield from (("firstResponse", a["first"]), ("actionsOnProblem", here))
    yield "answersOnProblem", _so_far(a, "answered", "visit")
    yield "attemptNumber", a["attempt"]
    yield "problemsSoFar", (here == 1).groupby(a["student"]).cumsum()
    yield "actionsSoFar", _so_far(a, "one", "student")
    yield "problemsLast5", _last(a, here == 1, 5)
    yield from (("sameActionStreak", _streak(a, "action")), ("scaffold", a["scaffold"]))


def _skills(a: pd.DataFrame) -> Named:
    counted = {"Problems": "first", "Actions": "one", "Correct": "correct", "Wrong": "wrong"}
    counted |= {"Hints": "hint", "Time": "taken"}
    past = {
        title: (_so_far(a, name, "student", "skill") - a[name].astype(float)).round(6)
        for title, name in counted.items()
    }
    yield "noSkill", a["skill"] < 0
    yield from ((f"skill{title}", values) for title, values in past.items())
    yield "skillPCorrect", ratio(past["Correct"], past["Correct"] + past["Wrong"], 0.5)
    yield "skillPHint", ratio(past["Hints"], past["Actions"], 0)
    yield "skillTimePerAction", ratio(past["Time"], past["Actions"], 0)
    yield "skillWrongLast5", _last(a, a["wrong"], 5, "skill")
