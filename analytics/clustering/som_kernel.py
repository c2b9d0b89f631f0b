"""Kohonen's self-organising map on weighted patterns."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from analytics.clustering.algorithm import Clusters
from analytics.clustering.kernels import (
    SparseRows,
    add_row,
    closest,
    dot_products,
    fill_empty,
    kernel,
    nearest_centers,
    padded,
    plain,
    random_state,
    squared_lengths,
    uniform,
)
from analytics.clustering.kmeans_kernel import START_PASSES, descend
from analytics.clustering.kmeans_search import MAX_PASSES
from analytics.clustering.patterns import Patterns, nearest

ALPHA = (0.05, 0.01)
RADIUS_END = -1.0


def solve(data: Patterns, ks: Sequence[int], seed: int, theta: float | None) -> list[Clusters]:
    return [fit(data, k, seed) for k in ks]


def assign(data: Patterns, clusters: Clusters, X: np.ndarray) -> np.ndarray:
    return nearest(X, clusters.model["centers"])


@lru_cache(maxsize=64)
def line_grid(k: int) -> tuple[np.ndarray, float]:
    """Return the distances between k units in a line, and the radius that training starts at."""
    grid = np.abs(np.subtract.outer(np.arange(k), np.arange(k))).astype(np.float64)
    return grid, float(np.quantile(grid, 2 / 3))


def fit(
    data: Patterns,
    k: int,
    seed: int,
    starts: int | None = None,
    steps: int | None = None,
    alpha: tuple[float, float] = ALPHA,
    radius_end: float = RADIUS_END,
    refine: bool = True,
) -> Clusters:
    """Return the best of several maps. The options are those of `SOM`.

    The model has `codes` (every unit, in grid order), `units` (each cluster's unit) and `centers`
    (their codes).
    """
    rows = data.sparse
    grid, radius = line_grid(k)
    steps = steps or k * min(max(rows.width, 40), 200)
    starts = starts or (5 if len(data) < 150 else 10)
    schedule = np.array([*alpha, radius, radius * radius_end], dtype=np.float64)
    state = random_state(seed, k)
    table, winners = _best_map(rows, grid, schedule, starts, steps, refine, state)
    if refine:
        descend(rows, np.arange(len(data)), winners, min(k, len(data)), MAX_PASSES, 0.0, state)
    labels = data.renumber(winners)
    units = np.empty(labels.max() + 1, dtype=np.int64)
    units[labels] = winners
    codes = table[:, :k].T + data.origin
    if refine:
        codes[units] = data.centers(labels, len(units))
    return Clusters(labels, {"centers": codes[units], "codes": codes, "units": units})


@kernel
def train(
    rows: SparseRows,
    table: np.ndarray,
    grid: np.ndarray,
    order: np.ndarray,
    schedule: np.ndarray,
) -> None:
    """Present the rows `order` to the codes in `table` (variables x padded units), in place.

    `grid` holds the distances between units, for a map of any shape. `schedule` is the first and
    last alpha, then the first and last radius; both change linearly. A code is kept as a scale
    times a vector, so a step touches only the variables that the row has.
    """
    k = len(grid)
    lengths, dots, scale = squared_lengths(table), np.zeros(table.shape[1]), np.zeros(k)
    for c in range(k):
        scale[c] = 1.0
    tick = 1 / len(order)
    for step in range(len(order)):
        i = order[step]
        alpha = schedule[0] + (schedule[1] - schedule[0]) * step * tick
        radius = max(schedule[2] + (schedule[3] - schedule[2]) * step * tick, 0.0)
        dot_products(rows, i, table, dots)
        for c in range(k):
            dots[c] *= scale[c]
        winner, _ = closest(lengths, dots, k)
        alone, keep = radius < 1, 1 - alpha
        for c in range(winner if alone else 0, winner + 1 if alone else k):
            if grid[winner, c] <= radius + 1e-12:
                lengths[c] = keep * (keep * lengths[c] + 2 * alpha * dots[c])
                lengths[c] += alpha * alpha * rows.squares[i]
                scale[c] *= keep
                if scale[c] < 1e-60:
                    for j in range(rows.width):
                        table[j, c] *= scale[c]
                    scale[c] = 1.0
                add_row(rows, i, alpha / scale[c], table, c)
    for j in range(rows.width):
        for c in range(k):
            table[j, c] *= scale[c]


@kernel
def _deck(weights: np.ndarray) -> np.ndarray:
    """Return pattern indices repeated in proportion to their weights, for drawing in one step."""
    deck = np.zeros(len(weights) * max(8, 1024 // len(weights)), dtype=np.int64)
    total = 0.0
    for weight in weights:
        total += weight
    i, reached = 0, weights[0]
    for card in range(len(deck)):
        while reached < (card + 0.5) * total / len(deck) and i < len(weights) - 1:
            i += 1
            reached += weights[i]
        deck[card] = i
    return deck


@kernel
def _best_map(
    rows: SparseRows,
    grid: np.ndarray,
    schedule: np.ndarray,
    starts: int,
    steps: int,
    refine: bool,
    state: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the codes and each row's unit for the start with the least quantisation error."""
    k, n = len(grid), len(rows.weights)
    deck, order, everyone = _deck(rows.weights), np.zeros(steps, dtype=np.int64), np.arange(n)
    best, least = (np.zeros((rows.width, padded(k))), np.zeros(n, dtype=np.int64)), np.inf
    for _ in range(starts):
        table = np.zeros((rows.width, padded(k)))
        for c in range(k):
            add_row(rows, deck[int(uniform(state) * len(deck))], 1.0, table, c)
        for step in range(steps):
            order[step] = deck[int(uniform(state) * len(deck))]
        train(rows, table, grid, order, schedule)
        winners, errors = nearest_centers(rows, table, k)
        error = 0.0
        for share in errors:
            error += share
        if refine:
            filled = min(k, n)  # with more units than rows, each row gets its own
            for i in range(n if n < k else 0):
                winners[i] = i
            fill_empty(winners, errors, filled)
            error = descend(rows, everyone, winners, filled, plain(START_PASSES), 0.0, state)
        if error < least:
            best, least = (table, winners), error
    return best
