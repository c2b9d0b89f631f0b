"""How well separated clusters are. Unassigned rows (-1) belong to none and are left out."""

import numpy as np
from numpy.typing import ArrayLike

from analytics.clustering.kernels import kernel
from analytics.clustering.patterns import checked_weights, distinct
from analytics.validity.inputs import checked_rows, label_codes

SILHOUETTE_PATTERNS = 2000
"""The most patterns that a row's distances are measured to."""


def dbi(X: ArrayLike, labels: ArrayLike, weights: ArrayLike | None = None) -> float:
    """Return the Davies-Bouldin index of the rows of X; lower is better.

    NaN with one cluster, with only single rows, or when two centres coincide.

    Parameters
    ----------
    X : (rows, variables) numbers, none missing.
    labels : each row's cluster. Rows with -1 or no label are left out.
    weights : how many times each row counts; by default once.

    Examples
    --------
    >>> import analytics as pl
    >>> round(pl.dbi([[0], [2], [10], [12]], ["a", "a", "b", "b"]), 2)
    0.2
    """
    rows, codes, counts, _ = _assigned(X, labels, weights)
    return davies_bouldin(rows, codes, counts)


def silhouette(X: ArrayLike, labels: ArrayLike, weights: ArrayLike | None = None) -> np.ndarray:
    """Return each row's silhouette, from -1 (nearer another cluster) to 1. Weights are counts.

    A row alone in its cluster has 0. It is NaN for a row that is unassigned or has no weight, and
    throughout with one cluster. Large clusters are represented by a fixed sample of their rows.
    """
    from scipy.spatial.distance import cdist  # slow to import

    rows, codes, counts, kept = _assigned(X, labels, weights)
    result = np.full(len(kept), np.nan)
    if not codes.any():
        return result
    data, index = distinct(np.column_stack([codes, rows]), counts)
    own, points = data.rows[:, 0].astype(np.int64), data.rows[:, 1:]
    sizes = np.bincount(own, data.weights)
    quota = len(data) if len(data) <= SILHOUETTE_PATTERNS else SILHOUETTE_PATTERNS // len(sizes)
    inside, outside = np.zeros(len(data)), np.full(len(data), np.inf)
    for cluster, size in enumerate(sizes):
        members, shares = _representatives(data.weights * (own == cluster), max(quota, 50))
        blocks = np.split(points, range(2048, len(points), 2048))
        mean = np.concatenate([cdist(block, points[members]) @ shares for block in blocks])
        inside[own == cluster] = mean[own == cluster] * size / max(size - 1, 1e-12)
        outside = np.where(own == cluster, outside, np.minimum(outside, mean))
    larger = np.maximum(inside, outside)
    defined = (sizes[own] > 1) & (larger > 0)
    result[kept] = np.divide(outside - inside, larger, np.zeros(len(data)), where=defined)[index]
    return result


def _representatives(weights: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return at most `most` of the rows that have weight, and the share that each stands for."""
    members = np.flatnonzero(weights)
    shares = weights[members] / weights.sum()
    if len(members) <= most:
        return members, shares
    evenly = shares.cumsum().searchsorted((np.arange(most) + 0.5) / most)
    return members[evenly], np.full(most, 1 / most)


def _assigned(
    X: ArrayLike, labels: ArrayLike, weights: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the rows that count, their codes and weights, and the mask that picks them."""
    rows = checked_rows(X)
    codes, names = label_codes(labels, len(rows))
    counts = checked_weights(weights, len(rows))
    kept = (counts > 0) & ~(names.isin([-1]) | names.isna())[codes]
    codes = np.unique(codes[kept], return_inverse=True)[1].astype(np.int64)
    return rows if kept.all() else rows[kept], codes, counts[kept], kept


@kernel
def davies_bouldin(X: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """Return the index for unchecked float64 rows and int64 codes from 0, none of them unused."""
    k, heaviest = 0, 0.0
    for i in range(len(X)):
        k, heaviest = max(k, labels[i] + 1), max(heaviest, weights[i])
    if k < 2 or (k == len(X) and heaviest <= 1):
        return np.nan
    width = X.shape[1]
    centers, sizes, scatter = np.zeros((k, width)), np.zeros(k), np.zeros(k)
    for i in range(len(X)):
        c = labels[i]
        sizes[c] += weights[i]
        for j in range(width):
            centers[c, j] += weights[i] * (X[i, j] - X[0, j])  # from row 0, for less rounding
    for c in range(k):
        for j in range(width):
            centers[c, j] /= sizes[c]
    for i in range(len(X)):
        c, square = labels[i], 0.0
        for j in range(width):
            square += (X[i, j] - X[0, j] - centers[c, j]) ** 2
        scatter[c] += weights[i] * np.sqrt(square) / sizes[c]
    total = 0.0
    for a in range(k):
        worst = 0.0
        for b in range(k):
            if a != b:
                square = 0.0
                for j in range(width):
                    square += (centers[a, j] - centers[b, j]) ** 2
                if np.sqrt(square) <= 1e-10 * (scatter[a] + scatter[b]):
                    return np.nan
                worst = max(worst, (scatter[a] + scatter[b]) / np.sqrt(square))
        total += worst
    return total / k
