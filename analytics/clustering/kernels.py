"""Pieces that the numba kernels share.

numba's cache does not notice a change in a callee's file: after editing this one, delete the
`__pycache__` folders.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from analytics.clustering.lanes import weighted_sum
from analytics.compiling import cached_njit

kernel = cached_njit(nogil=True, error_model="numpy")
inlined = njit(nogil=True, error_model="numpy", inline="always")

LANES = 4
"""Tables of centres are variables x clusters, padded to a multiple of this many clusters."""
_sum_4, _sum_8, _sum_12, _sum_16 = (weighted_sum(n * LANES) for n in (1, 2, 3, 4))


class SparseRows(NamedTuple):
    """Weighted rows in compressed form, so a distance costs only as much as a row has entries.

    Unsigned indices spare numba its test for negative ones.
    """

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    squares: np.ndarray
    weights: np.ndarray
    width: int


def random_state(seed: int, stream: int = 0) -> np.ndarray:
    """Return the state that `uniform` advances. Each task has its own, so threads share none."""
    return np.array([(seed << 32 | stream) % 2**64], dtype=np.uint64)


@kernel
def uniform(state: np.ndarray) -> float:
    """Return the next number in [0, 1) from the SplitMix64 generator."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    z = state[0]
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z >> np.uint64(11)) * 2.0**-53


@kernel
def plain(constant: int) -> int:
    """Hide that a value is constant, for which numba would compile a callee a second time."""
    return constant + 0


@kernel
def padded(k: int) -> int:
    """Return the width of a table that holds k centres."""
    return (k + LANES - 1) // LANES * LANES


@inlined
def dot_products(rows: SparseRows, i: int, table: np.ndarray, out: np.ndarray) -> None:
    """Write row i's dot product with each column of `table` to `out`."""
    a, b = np.int64(rows.starts[i]), np.int64(rows.starts[i + 1])
    for c in range(0, table.shape[1], 16):
        left = table.shape[1] - c
        if left == 4:
            _sum_4(rows.columns, rows.values, table, out, a, b, c)
        elif left == 8:
            _sum_8(rows.columns, rows.values, table, out, a, b, c)
        elif left == 12:
            _sum_12(rows.columns, rows.values, table, out, a, b, c)
        else:
            _sum_16(rows.columns, rows.values, table, out, a, b, c)


@inlined
def add_row(rows: SparseRows, i: int, times: float, table: np.ndarray, c: int) -> None:
    """Add a multiple of row i to column c of `table`."""
    for p in range(rows.starts[i], rows.starts[i + 1]):
        table[rows.columns[np.uint64(p)], np.uint64(c)] += times * rows.values[np.uint64(p)]


@kernel
def totals(
    rows: SparseRows, members: np.ndarray, labels: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each cluster's column sums (a padded table) and weight, over the rows `members`."""
    sums, sizes = np.zeros((rows.width, padded(k))), np.zeros(k)
    for i in members:
        add_row(rows, i, rows.weights[i], sums, labels[i])
        sizes[labels[i]] += rows.weights[i]
    return sums, sizes


@kernel
def squared_lengths(table: np.ndarray) -> np.ndarray:
    """Return the sum of squares of each column."""
    lengths = np.zeros(table.shape[1])
    for j in range(table.shape[0]):
        for c in range(table.shape[1]):
            lengths[c] += table[j, c] * table[j, c]
    return lengths


@inlined
def closest(lengths: np.ndarray, dots: np.ndarray, k: int) -> tuple[int, float]:
    """Return the nearest centre, and its squared distance less the row's own squared length."""
    winner, least = 0, np.inf
    for c in range(k):
        distance = lengths[c] - 2 * dots[c]
        if distance < least:
            winner, least = c, distance
    return winner, least


@kernel
def nearest_centers(rows: SparseRows, table: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's nearest centre, and its share of the sum of squares."""
    n, lengths, dots = len(rows.weights), squared_lengths(table), np.zeros(table.shape[1])
    winners, errors = np.zeros(n, dtype=np.int64), np.zeros(n)
    for i in range(n):
        dot_products(rows, i, table, dots)
        winners[i], distance = closest(lengths, dots, k)
        errors[i] = rows.weights[i] * (distance + rows.squares[i])
    return winners, errors


@kernel
def fill_empty(winners: np.ndarray, errors: np.ndarray, k: int) -> None:
    """Give each empty centre the worst-fitted row that another can spare. Needs k rows or more."""
    counts = np.zeros(k, dtype=np.int64)
    for winner in winners:
        counts[winner] += 1
    for c in range(k):
        if counts[c] == 0:
            worst = -1
            for i in range(len(winners)):
                if counts[winners[i]] > 1 and (worst < 0 or errors[i] > errors[worst]):
                    worst = i
            counts[winners[worst]] -= 1
            winners[worst], counts[c] = c, 1
