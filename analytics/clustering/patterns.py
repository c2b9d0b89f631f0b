"""Distinct rows with weights: what every algorithm works on.

Patterns are sorted, so nothing computed from them depends on the order of the rows.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from analytics.clustering.kernels import SparseRows, kernel, totals
from analytics.errors import InputError


@dataclass(frozen=True, eq=False)
class Patterns:
    """`rows` (patterns x variables), each standing for a positive float64 weight of attempts.

    `answers` restates them for latent classes as patterns x (the yeses to each question, then the
    noes). Without it, each 0/1 variable is a question.
    """

    rows: np.ndarray
    weights: np.ndarray
    binary: bool
    answers: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def origin(self) -> np.ndarray:
        """The point that `sparse` measures from: it leaves most zeros and least rounding."""
        mean = np.einsum("i,ij->j", self.weights, self.rows) / self.weights.sum()
        return mean.round() if self.binary else mean

    @cached_property
    def sparse(self) -> SparseRows:
        n, width = self.rows.shape
        origin = self.origin.astype(self.rows.dtype) if self.binary else self.origin
        flat = np.flatnonzero(self.rows != origin)
        row, column = np.divmod(flat, width)
        values = self.rows.ravel()[flat] - self.origin[column]
        return SparseRows(
            np.searchsorted(row, np.arange(n + 1)).astype(np.uint32),
            column.astype(np.uint32),
            values,
            np.bincount(row, values * values, n).astype(np.float64),
            np.array(self.weights, dtype=np.float64),
            width,
        )

    def take(self, index: np.ndarray, weights: np.ndarray | None = None) -> "Patterns":
        """Return some of the patterns, with their own weights or the given ones."""
        kept = self.weights[index] if weights is None else weights
        answers = None if self.answers is None else self.answers[index]
        return Patterns(self.rows[index], kept, self.binary, answers)

    def sample(self, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the sorted indices of `size` patterns, fewer than there are, and new weights.

        Frequent patterns are favoured, and the new weights undo that bias (priority sampling).
        """
        priority = self.weights / (1 - np.random.default_rng(seed).random(len(self)))
        order = np.argsort(-priority)
        index = np.sort(order[:size])
        return index, np.maximum(self.weights[index], priority[order[size]])

    def repeated(self, most: int) -> np.ndarray:
        """Return each pattern's index once per attempt, for code that takes no weights.

        Beyond `most` attempts, that many are taken at even steps.
        """
        reached = self.weights.cumsum()
        n = int(np.clip(round(reached[-1]), 2, most))
        return reached.searchsorted((np.arange(n) + 0.5) * reached[-1] / n)

    def renumber(self, labels: np.ndarray) -> np.ndarray:
        """Number clusters from 0 by falling weight, then by their first pattern."""
        return _renumber(labels.astype(np.int64, copy=False), self.weights)

    def centers(self, labels: np.ndarray, k: int) -> np.ndarray:
        """Return the means (k x variables) of clusters 0 to k - 1, none of them empty."""
        sums, sizes = totals(self.sparse, np.arange(len(self)), labels, k)
        return (sums[:, :k] / sizes).T + self.origin


def checked_weights(weights: ArrayLike | None, n: int) -> np.ndarray:
    """Return a caller's weights for n rows as a new float64 array; None means one each."""
    if weights is None:
        return np.ones(n)
    values = np.array(weights, dtype=np.float64)
    if values.shape != (n,):
        raise InputError(f"There are {n:,} rows but the weights have shape {values.shape}.")
    if not (np.isfinite(values) & (values >= 0)).all():
        raise InputError("Weights must be finite and not negative.")
    return values


def is_binary(X: np.ndarray) -> bool:
    return X.dtype == bool or np.count_nonzero(X == 1) == np.count_nonzero(X != 0)


def pack(X: np.ndarray) -> np.ndarray:
    """Return 0/1 rows as 64-bit words (rows x words) that sort as the rows do."""
    packed = np.zeros((len(X), -(-X.shape[1] // 64) * 8), dtype=np.uint8)
    packed[:, : -(-X.shape[1] // 8)] = np.packbits(X != 0, axis=1)
    return packed.view(">u8").astype(np.uint64)


def distinct(X: np.ndarray, weights: np.ndarray | None = None) -> tuple[Patterns, np.ndarray]:
    """Return the sorted distinct rows of X, and the index among them of each row."""
    binary = is_binary(X)
    keys = pack(X) if binary else X
    order = np.lexsort(keys.T[::-1]) if X.shape[1] else np.arange(len(X))
    keys = keys[order]
    first = np.ones(len(X), dtype=bool)
    first[1:] = (keys[1:] != keys[:-1]).any(axis=1)
    index = np.empty(len(X), dtype=np.int64)
    index[order] = np.cumsum(first) - 1
    total = np.bincount(index, weights).astype(np.float64)
    return Patterns(np.ascontiguousarray(X[order[first]]), total, binary), index


def nearest(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Return the nearest centre to each row, by its known cells; ties go to the first."""
    centers = np.array(centers, dtype=np.float64, order="C")
    labels = np.empty(len(X), dtype=np.int64)
    for start in range(0, len(X), 4096):
        block = np.array(X[start : start + 4096], dtype=np.float64, order="C")
        labels[start : start + 4096] = _nearest(block, centers)
    return labels


@kernel
def _nearest(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Measure each distance directly, so a row's answer does not depend on the other rows."""
    labels = np.zeros(len(X), dtype=np.int64)
    for i in range(len(X)):
        least = np.inf
        for c in range(len(centers)):
            distance = 0.0
            for j in range(X.shape[1]):
                if not np.isnan(X[i, j]):
                    distance += (X[i, j] - centers[c, j]) ** 2
            if distance < least * (1 - 1e-12):
                least, labels[i] = distance, c
    return labels


@kernel
def _renumber(labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Rank the clusters by weight; among equals, the one seen first comes first."""
    top = 0
    for label in labels:
        top = max(top, label)
    seen, sizes, k = np.zeros(top + 1, dtype=np.int64), np.zeros(top + 1), 0
    for i in range(len(labels)):
        if seen[labels[i]] == 0:
            k += 1
            seen[labels[i]] = k
        sizes[seen[labels[i]] - 1] += weights[i]
    rank = np.zeros(k, dtype=np.int64)
    for a in range(k):
        for b in range(a):
            rank[b if sizes[a] > sizes[b] else a] += 1
    result = np.zeros(len(labels), dtype=np.int64)
    for i in range(len(labels)):
        result[i] = rank[seen[labels[i]] - 1]
    return result
