"""Features that set an action beside other students'. They count only strictly earlier actions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.clustering.kernels import kernel
from analytics.logs.column import run_starts

CLASS_FEATURES = {
    "pCorrectClass": "Share of the class's earlier answers that were correct",
    "pCorrectStudentPercentileRank": "The student's percentile rank in the class so far",
    "nClassData": "Earlier answers in the class",
    "nClassStudent": "Students of the class who have answered so far",
}
ANSWER_FEATURES = {
    "answerPercentage": "Percentage of earlier answers to the problem that were this one",
    "commonWrongAnswer": "A wrong answer given by at least 10% of the students who got it wrong",
}


class Earlier:
    """Sums over the actions with the same keys and an earlier time. Ties never see each other."""

    def __init__(self, time: pd.Series, keys: Sequence[pd.Series]) -> None:
        self._order = np.lexsort([time, *keys])
        ordered = [key.to_numpy()[self._order] for key in keys]
        self._group = np.cumsum(run_starts(*ordered))
        moments = run_starts(*ordered, time.to_numpy()[self._order])
        self._moment = np.flatnonzero(moments)[np.cumsum(moments) - 1]

    def sum(self, values: pd.Series) -> np.ndarray:
        # Summed group by group, so that not even rounding depends on other groups' later actions.
        ordered = pd.Series(values.to_numpy(dtype=float)[self._order])
        running = ordered.groupby(self._group).cumsum().groupby(self._group).shift(fill_value=0)
        sums = np.empty(len(ordered))
        sums[self._order] = running.to_numpy()[self._moment]
        return sums


def ratio(top: np.ndarray | pd.Series, bottom: np.ndarray | pd.Series, empty: float) -> np.ndarray:
    top, bottom = np.asarray(top, float), np.asarray(bottom, float)
    return np.divide(top, bottom, out=np.full(len(top), float(empty)), where=bottom > 0)


def class_features(a: pd.DataFrame) -> dict[str, np.ndarray]:
    """The paper's four. Students with no class count as one class."""
    answered, earlier = a["correct"] | a["wrong"], Earlier(a["time"], [a["group"]])
    newcomer = answered & (answered.groupby(a["student"]).cumsum() == 1)
    answers, ranks = earlier.sum(answered), np.empty(len(a))
    for rows in a.groupby("group").indices.values():
        rows = rows[np.argsort(a["time"].to_numpy()[rows], kind="stable")]
        student = pd.factorize(a["student"].to_numpy()[rows])[0]
        facts = (column.to_numpy()[rows] for column in (a["time"], answered, a["correct"]))
        ranks[rows] = _percentile_ranks(student, *facts)
    values = (ratio(earlier.sum(a["correct"]), answers, 0.5), ranks, answers, earlier.sum(newcomer))
    return dict(zip(CLASS_FEATURES, values, strict=True))


@kernel
def _percentile_ranks(
    student: np.ndarray, time: np.ndarray, answered: np.ndarray, correct: np.ndarray
) -> np.ndarray:
    """Rank each action's student among one class, in order of time. Equals count half."""
    size = student.max() + 1
    right, answers, share = np.zeros(size), np.zeros(size), np.full(size, np.nan)
    ranks, counted, seen = np.full(len(time), 50.0), 0, 0
    for i in range(len(time)):
        while time[counted] < time[i]:
            if answered[counted]:
                s = student[counted]
                seen += answers[s] == 0
                answers[s] += 1
                right[s] += correct[counted]
                share[s] = right[s] / answers[s]
            counted += 1
        if answers[student[i]]:
            own, halves = share[student[i]], 0
            for other in share:
                halves += int(other < own) + int(other <= own)
            ranks[i] = 50 * halves / seen
    return ranks


def answer_features(a: pd.DataFrame) -> dict[str, np.ndarray]:
    """The paper's two, NaN for an action that gives no answer."""
    given = (a["answer"] >= 0) & (a["correct"] | a["wrong"] | ~a["hint"])
    wrong = given & a["wrong"]
    problem = Earlier(a["time"], [a["problem"]])
    same = Earlier(a["time"], [a["problem"], a["answer"]])

    def students(earlier: Earlier, *keys: str) -> np.ndarray:
        so_far = wrong.groupby([a[key] for key in ("student", *keys)]).cumsum()
        return earlier.sum(wrong & (so_far == 1))

    gave, erred = students(same, "problem", "answer"), students(problem, "problem")
    common = wrong & (gave > 0) & (10 * gave >= erred)
    values = (100 * ratio(same.sum(given), problem.sum(given), 0), common)
    return {n: np.where(given, v, np.nan) for n, v in zip(ANSWER_FEATURES, values, strict=True)}
