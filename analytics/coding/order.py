"""The order of levels, from how students played."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

FREE_BELOW = 0.85
_MOST_PAIRS = 4_000_000


def first_visits(student: np.ndarray, level: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keep each student's first attempt at each level, from attempts in play order."""
    first = ~pd.DataFrame({"student": student, "level": level}).duplicated().to_numpy()
    return student[first], level[first]


def play_order(student: np.ndarray, level: np.ndarray, natural: np.ndarray) -> np.ndarray:
    """Return level codes in the order played, given first visits and each level's natural rank.

    Each pair of levels is ordered by the majority of the students who met both.
    The next level is always the one with the least of that evidence against it, so the result is
    exact when students agree, however many skip or stop. Natural order is kept where play follows
    it as well.
    """
    size = len(natural)
    before = sparse.csr_array((size, size))
    # In a large log, the pairs met close together are evidence enough.
    for lag in range(1, min(np.bincount(student).max(), 3 + _MOST_PAIRS // len(student))):
        same = student[lag:] == student[:-lag]
        moves = (level[:-lag][same], level[lag:][same])
        before += sparse.coo_array((np.ones(same.sum()), moves), shape=(size, size)).tocsr()
    ahead = (before - before.T).maximum(0).tocsr()
    behind = ahead.T.tocsr()
    against, support = ahead.sum(axis=0), ahead.sum(axis=1)
    order = np.empty(size, np.intp)
    placed = np.zeros(size)
    tie_break = natural * 1e-13
    doubt = against / (against + support + 1) + tie_break
    for i in range(size):
        order[i] = best = np.argmin(doubt)
        doubt[best] = placed[best] = np.inf
        for totals, edges in ((against, ahead), (support, behind)):
            row = slice(edges.indptr[best], edges.indptr[best + 1])
            met = edges.indices[row]
            totals[met] -= edges.data[row]
            doubt[met] = (
                against[met] / (against[met] + support[met] + 1) + tie_break[met] + placed[met]
            )
    by_name = order_fit(student, natural[level]) >= order_fit(student, np.argsort(order)[level])
    return np.argsort(natural) if by_name else order


def with_given(order: np.ndarray, names: Sequence[str], given: Sequence[str]) -> np.ndarray:
    """Move the levels that the recipe lists to the front, in its order."""
    codes = {name.casefold(): code for code, name in enumerate(names)}
    listed = [codes[key] for name in given if (key := name.strip().casefold()) in codes]
    return np.array(list(dict.fromkeys([*listed, *order.tolist()])), np.intp)


def order_fit(student: np.ndarray, rank: np.ndarray) -> float:
    """Return the share of moves to a new level that go to the next of those the student played."""
    moves = student[1:] == student[:-1]
    if not moves.any():
        return 1.0
    place = np.argsort(np.lexsort((rank, student)))
    return float((np.diff(place) == 1)[moves].mean())
