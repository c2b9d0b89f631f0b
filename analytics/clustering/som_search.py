"""The search for the self-organising map with the least error."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from analytics.clustering.algorithm import Clusters
from analytics.clustering.kernels import (
    fill_empty,
    random_state,
)
from analytics.clustering.kmeans_kernel import descend
from analytics.clustering.kmeans_search import MAX_PASSES
from analytics.clustering.patterns import Patterns, nearest
from analytics.clustering.som_kernel import best_map, regrown

ALPHA = (0.05, 0.01)
RADIUS_END = -1.0
_STEPS_A_VARIABLE, _STEPS_A_UNIT = 6, (100, 4000)
_FEW_PATTERNS, _FEW_STARTS = 150, 6
"""On few patterns a start is cheap. On more, one map is trained and then mended."""
_SETTLING_STEPS, _SETTLING_EPOCHS = 300, (2, 12)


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
    refine: bool = False,
) -> Clusters:
    """Return the best of several maps. The options are those of `SOM`.

    The model has `codes` (every unit, in grid order), `units` (each cluster's unit) and `centers`
    (their codes).
    """
    rows = data.sparse
    grid, radius = line_grid(k)
    settles = steps is None
    steps = steps or k * int(np.clip(_STEPS_A_VARIABLE * rows.width, *_STEPS_A_UNIT))
    few = len(data) < _FEW_PATTERNS
    starts = starts or (_FEW_STARTS if few else 1)
    schedule = np.array([*alpha, radius, radius * radius_end], dtype=np.float64)
    epochs = int(np.clip(_SETTLING_STEPS // len(data), *_SETTLING_EPOCHS)) if settles else 0
    state = random_state(seed, k)
    table, winners, errors = best_map(rows, grid, schedule, starts, steps, epochs, state)
    if settles and not few and 2 < k <= len(data):
        table, winners, errors = regrown(rows, table, grid, schedule, steps, epochs, state)
    if refine:
        filled = min(k, len(data))
        winners = np.arange(filled) if len(data) < k else winners
        fill_empty(winners, errors, filled)
        descend(rows, np.arange(len(data)), winners, filled, MAX_PASSES, 0.0, state)
    labels = data.renumber(winners)
    units = np.empty(labels.max() + 1, dtype=np.int64)
    units[labels] = winners
    codes = table[:, :k].T + data.origin
    if refine:
        codes[units] = data.centers(labels, len(units))
    return Clusters(labels, {"centers": codes[units], "codes": codes, "units": units})
