"""Students' attempts in the order played, as answers to the questions."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from analytics.clustering.kernels import kernel
from analytics.lasting.questions import NUMBER, OUT_OF, SCORES, Questions

NEW_LEVEL, RETRY = 0, 1


class Panel(NamedTuple):
    """Student s has the attempts `starts[s]` to `starts[s + 1]`, and attempt t the `pattern[t]`.

    `step[t]` is RETRY if the student's attempt before was on the same level, else NEW_LEVEL.
    Attempts with the same level, step and answers share a pattern. Pattern p is on the `level[p]`,
    has the step `retry[p]` and the answers `bounds[p]` to `bounds[p + 1]`. Answer e is `yes[e]`
    out of `trials[e]` in the `cell[e]`; for a number, `yes` is its value.
    """

    starts: np.ndarray
    pattern: np.ndarray
    step: np.ndarray
    level: np.ndarray
    retry: np.ndarray
    bounds: np.ndarray
    cell: np.ndarray
    yes: np.ndarray
    trials: np.ndarray

    @property
    def students(self) -> int:
        return len(self.starts) - 1

    @property
    def student(self) -> np.ndarray:
        """Each attempt's student."""
        return np.repeat(np.arange(self.students), np.diff(self.starts))

    def of(self, students: np.ndarray) -> "Panel":
        """The attempts of some students, in the order given."""
        return self._rows(*spans(self.starts, students))

    def arrivals(self) -> "Panel":
        """The same students without their retries."""
        rows = np.flatnonzero(self.step == NEW_LEVEL)
        return self._rows(np.searchsorted(rows, self.starts), rows)

    def _rows(self, starts: np.ndarray, rows: np.ndarray) -> "Panel":
        kept, pattern = np.unique(self.pattern[rows], return_inverse=True)
        bounds, answers = spans(self.bounds, kept)
        per_pattern = (self.level[kept], self.retry[kept], bounds)
        per_answer = (self.cell[answers], self.yes[answers], self.trials[answers])
        return Panel(starts, pattern, self.step[rows], *per_pattern, *per_answer)

    def own_order(self) -> np.ndarray:
        """Students shuffled by what they did, so that their ids decide no sum and no draw."""
        turn = np.arange(len(self.pattern)) - self.starts[self.student]
        marks = np.sin(self.pattern * 12.9898 + turn * 78.233)
        return np.argsort(np.add.reduceat(marks, self.starts[:-1]) * 1e3 % 1, kind="stable")

    def in_own_order(self) -> "Panel":
        return self.of(self.own_order())


def spans(bounds: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the bounds that some spans have when put end to end, and their members."""
    lengths = bounds[chosen + 1] - bounds[chosen]
    joined = np.concatenate([[0], lengths.cumsum()]).astype(np.int64)
    return joined, np.arange(joined[-1]) + np.repeat(bounds[chosen] - joined[:-1], lengths)


def make_panel(
    questions: Questions,
    values: sparse.csr_array,
    trials: sparse.csr_array,
    starts: np.ndarray,
    level: np.ndarray,
    retry: np.ndarray,
) -> Panel:
    """`values` and `trials` are attempts x variables. An unseen level is `questions.levels`."""
    weights = np.random.default_rng(0).random((2, values.shape[1])) + 1
    cells = np.where(np.isnan(values.data), -np.pi, values.data).astype(float)
    # Equal rows have equal keys, and unequal ones only by a chance of about 2 to the -50.
    keys = sparse.csr_array((cells, values.indices, values.indptr), values.shape) @ weights[0]
    keys += trials @ weights[1]
    order = np.lexsort((keys, retry, level))
    fresh = np.ones(len(order), bool)
    fresh[1:] = np.any(
        [np.diff(key[order].astype(float)) != 0 for key in (keys, retry, level)], axis=0
    )
    pattern = np.empty(len(order), np.int64)
    pattern[order] = fresh.cumsum() - 1
    first = order[fresh]
    level, step = level[first].astype(np.int64), retry.astype(np.int64)
    parts = [
        (m.indptr.astype(np.int64), m.indices.astype(np.int64), m.data.astype(np.float64))
        for m in (values[first], trials[first])
    ]
    cells_of = (questions.starts.astype(np.int64), questions.asked.astype(np.int64))
    tables = (*parts[0], *parts[1], values.shape[1])
    bounds, cell, yes, out_of = _answers(questions.table, *cells_of, level, *tables)
    if questions.knots is not None:
        for q in np.flatnonzero(questions.forms == NUMBER):
            own = np.flatnonzero((questions.asked == q)[cell])
            yes[own] = np.interp(yes[own], questions.knots[q], SCORES)
    return Panel(
        starts.astype(np.int64), pattern, step, level, step[first], bounds, cell, yes, out_of
    )


@kernel
def _answers(
    table: np.ndarray,
    starts: np.ndarray,
    asked: np.ndarray,
    level: np.ndarray,
    value_bounds: np.ndarray,
    value_columns: np.ndarray,
    values: np.ndarray,
    trial_bounds: np.ndarray,
    trial_columns: np.ndarray,
    trials: np.ndarray,
    width: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return a panel's bounds, cell, yes and trials, from two sparse patterns x variables."""
    room = 0
    for own in level:
        room += starts[own + 1] - starts[own]
    bounds, cell = np.zeros(len(level) + 1, np.int64), np.zeros(room, np.int32)
    yes, out_of = np.zeros(room, np.float64), np.zeros(room, np.float32)
    row, shown, taken = np.zeros(width), np.zeros(width), np.zeros(len(table) + 1, np.int64)
    e = 0
    for p in range(len(level)):
        for i in range(value_bounds[p], value_bounds[p + 1]):
            row[value_columns[i]] = values[i]
        for i in range(trial_bounds[p], trial_bounds[p + 1]):
            shown[trial_columns[i]] = trials[i]
        for c in range(starts[level[p]], starts[level[p] + 1]):
            q = table[asked[c]]
            column, form, bar, parent, rivals = int(q[0]), q[1], q[2], int(q[3]), int(q[5])
            value, n = row[column], 1.0
            closed = (parent >= 0 and not row[parent] >= q[4]) or taken[rivals + 1] == p + 1
            if np.isnan(value) or closed or (form == OUT_OF and shown[column] == 0):
                continue
            if form == OUT_OF:
                n = shown[column]
                value = np.rint(value * n * 1000) / 1000
            elif form != NUMBER:
                value = 1.0 if value >= bar else 0.0
                if value and rivals >= 0:
                    taken[rivals + 1] = p + 1
            cell[e], yes[e], out_of[e] = c, value, n
            e += 1
        bounds[p + 1] = e
        for i in range(value_bounds[p], value_bounds[p + 1]):
            row[value_columns[i]] = 0.0
        for i in range(trial_bounds[p], trial_bounds[p + 1]):
            shown[trial_columns[i]] = 0.0
    return bounds, cell[:e], yes[:e], out_of[:e]
