"""Kohonen's self-organising map on weighted patterns."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from analytics.clustering.algorithm import Clusters
from analytics.clustering.kernels import (
    SparseRows,
    add_row,
    dot_products,
    inlined,
    kernel,
    padded,
    random_state,
    squared_lengths,
    totals,
    uniform,
)
from analytics.clustering.patterns import Patterns, nearest

ALPHA = (0.05, 0.01)
RADIUS_END = -1.0
_BATCH_PASSES = 100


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
    if steps is None:
        steps = min(max(5 * len(data), k * min(rows.width * 10, 2000)), 2000 * k)
    if starts is None:
        starts = 5
    schedule = np.array([*alpha, radius, radius * radius_end], dtype=np.float64)
    table, winners = _best_map(rows, grid, schedule, starts, steps, refine, random_state(seed, k))
    labels = data.renumber(winners)
    units = np.empty(labels.max() + 1, dtype=np.int64)
    units[labels] = winners
    codes = table[:, :k].T + data.origin
    return Clusters(labels, {"centers": codes[units], "codes": codes, "units": units})


@inlined
def _winner(lengths: np.ndarray, dots: np.ndarray, k: int) -> tuple[int, float]:
    """Return the nearest unit, and its squared distance less the row's own squared length."""
    winner, least = 0, np.inf
    for c in range(k):
        distance = lengths[c] - 2 * dots[c]
        if distance < least:
            winner, least = c, distance
    return winner, least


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
        winner, _ = _winner(lengths, dots, k)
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
def _settle(rows: SparseRows, table: np.ndarray, winners: np.ndarray, k: int, passes: int) -> float:
    """Find each row's unit and return the quantisation error, after at most `passes` batch steps.

    A batch step moves each code to the mean of its rows, or an empty unit to the worst-fitted row.
    """
    everyone, dots = np.arange(len(winners)), np.zeros(table.shape[1])
    previous = np.inf
    for step in range(passes + 1):
        lengths = squared_lengths(table)
        error, worst, misfit, moved = 0.0, 0, 0.0, step == 0
        for i in everyone:
            dot_products(rows, i, table, dots)
            winner, distance = _winner(lengths, dots, k)
            moved |= winner != winners[i]
            winners[i] = winner
            cost = rows.weights[i] * (distance + rows.squares[i])
            error += cost
            if cost > misfit:
                worst, misfit = i, cost
        if step == passes or not moved:
            break
        sums, sizes = totals(rows, everyone, winners, k)
        empty = -1
        for c in range(k):
            if sizes[c] == 0:
                empty = c
        if empty < 0 and error > previous * (1 - 1e-5):
            break
        previous = error
        for j in range(rows.width):
            for c in range(k):
                if sizes[c] > 0:
                    table[j, c] = sums[j, c] / sizes[c]
        if empty >= 0 and misfit > 1e-12 * rows.weights[worst] * rows.squares[worst]:
            for j in range(rows.width):
                table[j, empty] = 0.0
            add_row(rows, worst, 1.0, table, empty)
            winners[worst] = -1  # so that the next pass counts as a move
    return error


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
    deck, order = _deck(rows.weights), np.zeros(steps, dtype=np.int64)
    best, least = (np.zeros((rows.width, padded(k))), np.zeros(n, dtype=np.int64)), np.inf
    for _ in range(starts):
        table, winners = np.zeros((rows.width, padded(k))), np.zeros(n, dtype=np.int64)
        for c in range(k):
            add_row(rows, deck[int(uniform(state) * len(deck))], 1.0, table, c)
        for step in range(steps):
            order[step] = deck[int(uniform(state) * len(deck))]
        train(rows, table, grid, order, schedule)
        error = _settle(rows, table, winners, k, _BATCH_PASSES + k if refine else 0)
        if error < least:
            best, least = (table, winners), error
    return best
