"""Training Kohonen's self-organising map on weighted patterns.

A table of codes is variables x padded units, and `grid` is units x units.
"""

import numpy as np

from analytics.clustering.kernels import (
    SparseRows,
    add_row,
    closest,
    dot_products,
    fill_empty,
    kernel,
    nearest_centers,
    padded,
    squared_lengths,
    uniform,
)

_PATIENCE, _GAIN = 2, 2e-4
"""Units are moved until so many moves have lowered the error by less than this share."""


@kernel
def train(
    rows: SparseRows,
    table: np.ndarray,
    grid: np.ndarray,
    order: np.ndarray,
    schedule: np.ndarray,
    wins: np.ndarray,
) -> None:
    """Present the rows `order` to the codes in `table` (variables x padded units), in place.

    `grid` holds the distances between units, for a map of any shape. `schedule` is the first and
    last alpha, then the first and last radius; both change linearly. Unless `wins` is empty,
    it holds the weight that each unit has won, and alpha is a row's share of its winner's.
    A code is kept as a scale times a vector, so a step touches only the variables that the row has.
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
        if len(wins):
            wins[winner] += rows.weights[i]
            alpha = rows.weights[i] / wins[winner]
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
def _revive(rows: SparseRows, table: np.ndarray, k: int) -> None:
    """Move each unit that wins no row onto a row that is fitted badly."""
    winners, errors = nearest_centers(rows, table, k)
    moved = winners.copy()
    fill_empty(moved, errors, k)
    for i in range(len(moved)):
        if moved[i] != winners[i]:
            table[:, moved[i]] = 0.0
            add_row(rows, i, 1.0, table, moved[i])


@kernel
def _settle(
    rows: SparseRows, table: np.ndarray, grid: np.ndarray, epochs: int, state: np.ndarray
) -> None:
    """Train on at radius 0, on every row in turn and so gently that the noise dies away."""
    k, n = len(grid), len(rows.weights)
    if n >= k:
        _revive(rows, table, k)
    order, wins = np.arange(n), np.full(k, 1e-9)
    winners = nearest_centers(rows, table, k)[0]
    for i in range(n):
        wins[winners[i]] += rows.weights[i]
    for _ in range(epochs):
        for i in range(n):
            other = int(uniform(state) * (i + 1))
            order[i], order[other] = order[other], order[i]
        train(rows, table, grid, order, np.zeros(4), wins.copy())


@kernel
def best_map(
    rows: SparseRows,
    grid: np.ndarray,
    schedule: np.ndarray,
    starts: int,
    steps: int,
    settling: int,
    state: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the codes, and each row's unit and error, for the start with the least error.

    `settling` is the number of epochs that follow the `steps` of the schedule.
    """
    k, n = len(grid), len(rows.weights)
    deck, order = _deck(rows.weights), np.zeros(steps, dtype=np.int64)
    best, least = (np.zeros((rows.width, padded(k))), np.zeros(n, np.int64), np.zeros(n)), np.inf
    for _ in range(starts):
        table = np.zeros((rows.width, padded(k)))
        for c in range(k):
            add_row(rows, deck[int(uniform(state) * len(deck))], 1.0, table, c)
        for step in range(steps):
            order[step] = deck[int(uniform(state) * len(deck))]
        train(rows, table, grid, order, schedule, np.zeros(0))
        if settling:
            _settle(rows, table, grid, settling, state)
        winners, errors = nearest_centers(rows, table, k)
        error = 0.0
        for share in errors:
            error += share
        if error < least:
            best, least = (table, winners, errors), error
    return best


@kernel
def _moved(rows: SparseRows, table: np.ndarray, k: int, state: np.ndarray) -> np.ndarray:
    """Return the codes with the least useful unit taken out, and a new one put into the line.

    It goes beside a unit drawn by its error, on the way to one of that unit's rows.
    """
    lengths, dots = squared_lengths(table), np.zeros(table.shape[1])
    n, use = len(rows.weights), np.zeros(k)
    winners, errors = nearest_centers(rows, table, k)
    for i in range(n):
        dot_products(rows, i, table, dots)
        own = lengths[winners[i]] - 2 * dots[winners[i]]
        dots[winners[i]] = -np.inf
        use[winners[i]] += rows.weights[i] * (closest(lengths, dots, k)[1] - own)
    gone, spread = use.argmin(), np.zeros(k)
    for i in range(n):
        spread[winners[i]] += errors[i]
    spread[gone] = -1.0
    for c in range(k):
        spread[c] *= 1 + 0.3 * uniform(state)  # so that a failed move is not simply repeated
    split, row, top = spread.argmax(), 0, -1.0
    for i in range(n):
        drawn = errors[i] * uniform(state)
        if winners[i] == split and drawn > top:
            row, top = i, drawn
    moved, place = np.zeros(table.shape), 0
    for c in range(k):
        if c != gone:
            moved[:, place] = table[:, c]
            place += 1
        if c == split:
            moved[:, place] = 0.9 * table[:, c]
            add_row(rows, row, 0.1, moved, place)
            place += 1
    return moved


@kernel
def regrown(
    rows: SparseRows,
    table: np.ndarray,
    grid: np.ndarray,
    schedule: np.ndarray,
    steps: int,
    settling: int,
    state: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Move a unit and train on, for as long as that lowers the error, as in Fritzke's maps."""
    k, deck, order = len(grid), _deck(rows.weights), np.zeros(steps, dtype=np.int64)
    alone = np.array([schedule[0], schedule[1], 0.0, 0.0])
    (winners, errors), failures = nearest_centers(rows, table, k), 0
    while failures < _PATIENCE:
        trial = _moved(rows, table, k, state)
        for step in range(steps):
            order[step] = deck[int(uniform(state) * len(deck))]
        train(rows, trial, grid, order, alone, np.zeros(0))
        _settle(rows, trial, grid, settling, state)
        found = nearest_centers(rows, trial, k)
        failures += not found[1].sum() < errors.sum() * (1 - _GAIN)
        if found[1].sum() < errors.sum():
            table, (winners, errors) = trial, found
    return table, winners, errors
