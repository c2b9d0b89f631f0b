"""Agreement between two clusterings of the same rows.

Labels can be any values. Unassigned rows (-1) count as one more group, since leaving them out
would reward an algorithm for declining the hard rows.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analytics.clustering.kernels import kernel
from analytics.clustering.patterns import checked_weights
from analytics.errors import InputError
from analytics.validity.inputs import label_codes


def kappa(a: ArrayLike, b: ArrayLike, weights: ArrayLike | None = None) -> float:
    """Return Cohen's kappa after the one-to-one match of clusters with the most agreement.

    Among equal matches the highest kappa counts. NaN if both put every row in one cluster.

    Parameters
    ----------
    a, b : each row's cluster in two partitions, whose names need not correspond.
    weights : how many times each row counts; by default once.

    Examples
    --------
    >>> import analytics as pl
    >>> pl.kappa([0, 0, 1, 1], ["y", "y", "x", "x"])
    1.0
    """
    return compare(*_checked(a, b, weights))[0]


def adjusted_rand(a: ArrayLike, b: ArrayLike, weights: ArrayLike | None = None) -> float:
    """Return the adjusted Rand index. Weights are counts of rows; NaN for fewer than two rows."""
    return _adjusted_rand(cross_table(*_checked(a, b, weights)))


def matched_table(a: ArrayLike, b: ArrayLike, weights: ArrayLike | None = None) -> pd.DataFrame:
    """Return the cross-table of a (rows) and b (columns), with matched clusters on the diagonal.

    Clusters left without a match come last.
    """
    table = cross_table(*_checked(a, b, weights))
    rows, columns = (
        np.concatenate([matched, np.setdiff1d(np.arange(size), matched)])
        for matched, size in zip(_match(table), table.shape, strict=True)
    )
    counts = table if (table % 1).any() else table.astype(np.int64)
    return pd.DataFrame(counts, label_codes(a)[1], label_codes(b)[1]).iloc[rows, columns]


def cohen_kappa(table: ArrayLike) -> float:
    """Return Cohen's kappa of a square table as it stands. Counts may be fractional."""
    counts = np.array(table, dtype=np.float64, order="C")
    if counts.ndim != 2 or counts.shape[0] != counts.shape[1]:
        raise InputError(f"Kappa needs a square table, not one of shape {counts.shape}.")
    if (counts < 0).any():
        raise InputError("Kappa needs counts that are not negative.")
    diagonal = np.arange(len(counts))
    return _kappa(counts, diagonal, diagonal)[0]


def compare(a: np.ndarray, b: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    """Return kappa, the share of rows that agree and adjusted Rand, for unchecked int64 codes."""
    table = cross_table(a, b, weights)
    return (*_kappa(table, *_match(table)), _adjusted_rand(table))


def _checked(
    a: ArrayLike, b: ArrayLike, weights: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    first = label_codes(a)[0]
    return first, label_codes(b, len(first))[0], checked_weights(weights, len(first))


def _match(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy.optimize import linear_sum_assignment  # slow to import; opening a study needs none

    return linear_sum_assignment(_match_costs(table))


@kernel
def cross_table(a: np.ndarray, b: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the weight in each pair of clusters, given int64 codes from 0."""
    height = width = 0
    for i in range(len(a)):
        height, width = max(height, a[i] + 1), max(width, b[i] + 1)
    table = np.zeros((height, width))
    for i in range(len(a)):
        table[a[i], b[i]] += weights[i]
    return table


@kernel
def _margins(table: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the row sums, the column sums and the total."""
    rows, columns, n = np.zeros(table.shape[0]), np.zeros(table.shape[1]), 0.0
    for i in range(len(rows)):
        for j in range(len(columns)):
            rows[i] += table[i, j]
            columns[j] += table[i, j]
            n += table[i, j]
    return rows, columns, n


@kernel
def _match_costs(table: np.ndarray) -> np.ndarray:
    """Return costs that put agreement first and, worth less than one row, low chance agreement."""
    rows, columns, n = _margins(table)
    tie_break = 0.5
    for value in table.flat:
        if value % 1:
            tie_break = 1e-9 * n
    costs = np.zeros(table.shape)
    for i in range(len(rows) if n else 0):
        for j in range(len(columns)):
            costs[i, j] = tie_break * rows[i] * columns[j] / (n * n) - table[i, j]
    return costs


@kernel
def _kappa(table: np.ndarray, first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """Return kappa and the share that agrees, when row first[m] is matched to column second[m]."""
    rows, columns, n = _margins(table)
    agree = chance = 0.0
    for m in range(len(first)):
        agree += table[first[m], second[m]]
        chance += rows[first[m]] * columns[second[m]]
    defined = chance < n * n * (1 - 1e-13)
    return (agree * n - chance) / (n * n - chance) if defined else np.nan, agree / n


@kernel
def _adjusted_rand(table: np.ndarray) -> float:
    """Compare the pairs of rows that each clustering keeps together (Hubert and Arabie)."""
    rows, columns, n = _margins(table)
    if n < 2:
        return np.nan
    both = first = second = 0.0
    for value in table.flat:
        both += value * (value - 1)
    for value in rows:
        first += value * (value - 1)
    for value in columns:
        second += value * (value - 1)
    if both == first == second:
        return 1.0
    chance = first * second / (n * (n - 1))
    return (both - chance) / ((first + second) / 2 - chance)
