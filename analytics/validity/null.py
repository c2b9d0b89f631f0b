"""The null check: is there more structure than in copies whose columns are shuffled?

Groups of rows with different rates make variables vary together, and shuffling each column
removes exactly that. The statistic is the sum of squared covariances between variables.
"""

import numpy as np
from numba import njit

from analytics.clustering.kernels import kernel, random_state, uniform

MOST_ROWS = 2000
MOST_VARIABLES = 100


def shuffle_columns(X: np.ndarray, seed: int) -> np.ndarray:
    """Return a copy of X in which each column is shuffled by itself."""
    return np.random.default_rng(seed).permuted(X, axis=0)


def null_p_value(
    X: np.ndarray, students: np.ndarray | None = None, copies: int = 199, seed: int = 0
) -> float:
    """Return the share of copies, X among them, whose variables vary together as much as X's.

    One row is drawn for each student, because a student who repeats an attempt would otherwise
    look like a cluster. The draw goes by position: sort the rows if their order should not matter.
    Large data is cut to `MOST_ROWS` rows and the `MOST_VARIABLES` variables that vary most.
    """
    order = np.random.default_rng(seed).permutation(len(X))
    if students is not None:
        order = order[np.sort(np.unique(students[order], return_index=True)[1])]
    rows = X[order[:MOST_ROWS]].astype(np.float64)
    if len(rows) < 2:
        return 1.0
    varied = np.argsort(-rows.var(axis=0).round(12), kind="stable")[:MOST_VARIABLES]
    columns = rows.T[varied]
    # Measured from the median, a 0/1 column has few entries to shuffle.
    columns -= np.sort(columns, axis=1)[:, [len(rows) // 2]]
    columns = np.ascontiguousarray(columns / (np.abs(columns).max() or 1), dtype=np.float32)
    return (1 + _copies_as_high(columns, copies, random_state(seed))) / (1 + copies)


@njit(nogil=True, cache=True, fastmath={"reassoc"})
def _covariation(columns: np.ndarray, sums: np.ndarray) -> float:
    """Return the sum over pairs of variables of their squared covariance, times n to the fourth."""
    total, n = 0.0, columns.shape[1]
    for a in range(len(columns)):
        for b in range(a):
            product = np.float32(0)
            for i in range(n):
                product += columns[a, i] * columns[b, i]
            total += (n * np.float64(product) - sums[a] * sums[b]) ** 2
    return total


@kernel
def _copies_as_high(columns: np.ndarray, copies: int, state: np.ndarray) -> int:
    """Count the shuffled copies of `columns` (variables x rows) with at least its covariation."""
    width, n = columns.shape
    entries, counts = np.zeros((width, n)), np.zeros(width, dtype=np.int64)
    sums, places, copy = np.zeros(width), np.arange(n), np.zeros((width, n), dtype=np.float32)
    for j in range(width):
        for value in columns[j]:
            if value != 0:
                entries[j, counts[j]] = value
                counts[j] += 1
                sums[j] += value
    observed, high = _covariation(columns, sums), 0
    for _ in range(copies):
        for j in range(width):
            for i in range(n):
                copy[j, i] = 0
            for i in range(counts[j]):
                swap = i + int(uniform(state) * (n - i))
                places[i], places[swap] = places[swap], places[i]
                copy[j, places[i]] = entries[j, i]
        high += _covariation(copy, sums) >= observed * (1 - 1e-6)
    return high
