"""Does anything last? A check against copies in which each level is dealt to other students.

It fits no model, so no search can flatter it.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from analytics.lasting.panel import Panel
from analytics.lasting.questions import Questions
from analytics.lasting.results import COPIES

ALPHA = 0.02
_MOST_STUDENTS = 150
_MOST_CELLS, _BLOCK = 600, 6  # cells compared between students, and levels compared together


def persistence_p(panel: Panel, questions: Questions, left: sparse.csr_array, seed: int) -> float:
    """Return the share of copies, the panel among them, in which students are as like themselves.

    `left` (patterns x cells) is each answer less its level's usual one. Three measures count: the
    same questions from one level to the next, any answers over a few levels, and over all.
    """
    student, level = panel.student, panel.level[panel.pattern]
    rows = np.arange(len(student))
    if questions.levels > 1:  # a return to a level is no evidence about other levels
        rows = np.sort(np.unique(student * (questions.levels + 1) + level, return_index=True)[1])
    student, level, left = student[rows], level[rows], left[panel.pattern[rows]]
    rng = np.random.default_rng(seed)
    repeats = _Repeats(student, level, left, questions)
    found = [[repeats(deal)] for deal in [None, *[rng] * COPIES]]
    if questions.levels > 1:
        likeness = _Likeness(student, level, left, questions, rng)
        found = [[*own, *likeness(rng if n else None)] for n, own in enumerate(found)]
    table = np.array(found)
    highest = ((table - table.mean(axis=0)) / (table.std(axis=0) + 1e-12)).max(axis=1)
    return float(np.mean(highest >= highest[0] - 1e-6))


def _dealt(level: np.ndarray, rng: np.random.Generator | None) -> np.ndarray:
    """For each attempt, another on its level; without `rng`, itself."""
    dealt = np.arange(len(level))
    if rng:
        dealt[np.argsort(level, kind="stable")] = np.argsort(level + rng.random(len(level)))
    return dealt


class _Repeats:
    """How far each question asked everywhere gets the same answer on a student's next level."""

    def __init__(
        self, student: np.ndarray, level: np.ndarray, left: sparse.csr_array, questions: Questions
    ) -> None:
        self.level = level.astype(np.min_scalar_type(level.max()))
        cells = (left.data, questions.asked[left.indices], left.indptr)
        by_question = sparse.csr_array(cells, (left.shape[0], len(questions.table)))
        points = by_question[:, questions.everywhere].toarray().astype(np.float32)
        self.points = points / np.sqrt((points**2).mean(axis=0) + 0.05)
        self.before = np.flatnonzero(student[1:] == student[:-1])

    def __call__(self, rng: np.random.Generator | None) -> float:
        dealt = _dealt(self.level, rng)
        before, after = self.points[dealt[self.before]], self.points[dealt[self.before + 1]]
        alike = np.einsum("tq,tq->q", before, after).astype(float)
        return float((alike.clip(0) ** 2).sum())


class _Likeness:
    """How far students who are alike on one level are alike on others, whatever the moves."""

    def __init__(
        self,
        student: np.ndarray,
        level: np.ndarray,
        left: sparse.csr_array,
        questions: Questions,
        rng: np.random.Generator,
    ) -> None:
        # Short games are cheap, and need more students to show anything.
        most = max(_MOST_STUDENTS, _MOST_STUDENTS * 20 * (student.max() + 1) // len(student))
        chosen = rng.permutation(student.max() + 1)[: min(most, 4 * _MOST_STUDENTS)]
        rows = np.flatnonzero(np.isin(student, chosen))
        self.student, self.level = np.unique(student[rows], return_inverse=True)[1], level[rows]
        sizes = np.bincount(left[rows].indices, left[rows].data ** 2, left.shape[1])
        cells = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_CELLS])
        self.answers = left[rows][:, cells].tocoo()
        levels = np.searchsorted(questions.starts, cells, side="right") - 1
        block = np.unique(levels, return_inverse=True)[1] // _BLOCK
        self.edges = np.searchsorted(block, np.arange(block.max(initial=0) + 2))

    def __call__(self, rng: np.random.Generator | None) -> list[float]:
        holder = self.student[_dealt(self.level, rng)]
        did = np.zeros((self.answers.shape[1], self.student.max() + 1), np.float32)
        did[self.answers.col, holder[self.answers.row]] = self.answers.data
        near = sum(_alike(did[a:b]) for a, b in pairwise(self.edges))
        return [near, _alike(did)]


def _alike(did: np.ndarray) -> float:
    """The sum of squared products between different students (`did` is cells x students)."""
    products = did @ did.T if len(did) < did.shape[1] else did.T @ did
    own = np.einsum("cs,cs->s", did, did).astype(float)
    return float(np.square(products, dtype=float).sum() - (own**2).sum())
