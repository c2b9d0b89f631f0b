"""The search for the k-means partition with the lowest sum of squares."""

from collections.abc import Sequence

import numpy as np

from analytics.clustering.algorithm import Clusters
from analytics.clustering.kernels import (
    SparseRows,
    fill_empty,
    nearest_centers,
    padded,
    random_state,
)
from analytics.clustering.kmeans_kernel import (
    START_PASSES,
    best_start,
    descend,
    jumps,
    noise_variance,
    split_and_merge,
)
from analytics.clustering.patterns import Patterns, nearest

MAX_PASSES = 300
_COOLING_PASSES = 40
_WARMTH = 1.5  # enough for the boundaries found on a sample to drift to their best places
_WARM_PASSES = 12
_HEAT = 6.0  # the first temperature, in variances: hot enough to melt overlapping clusters


def solve(data: Patterns, ks: Sequence[int], seed: int, theta: float | None) -> list[Clusters]:
    return [fit(data, k, seed) for k in ks]


def assign(data: Patterns, clusters: Clusters, X: np.ndarray) -> np.ndarray:
    return nearest(X, clusters.model["centers"])


def fit(
    data: Patterns,
    k: int,
    seed: int,
    starts: int | None = None,
    spread: bool = True,
    refine: bool = True,
    max_passes: int = MAX_PASSES,
) -> Clusters:
    """Return the best partition found. The options are those of `KMeans`."""
    state = random_state(seed, k)
    rows, everyone = data.sparse, np.arange(len(data))
    enough = max(6000, 200 * k)
    if refine and len(data) > 2 * enough:
        sample = data.take(*data.sample(enough, seed))
        labels = _search(sample.sparse, k, starts, spread, refine, max_passes, state)
        labels = _extend(data, sample, labels, k)
        heat = _WARMTH * noise_variance(rows, everyone, labels, k)
        descend(rows, everyone, labels, k, _WARM_PASSES, heat, state)
    else:
        labels = _search(rows, k, starts, spread, refine, max_passes, state)
    if refine:
        descend(rows, everyone, labels, k, max_passes, 0.0, state)
    labels = data.renumber(labels)
    return Clusters(labels, {"centers": data.centers(labels, k)})


def from_sample(data: Patterns, drawn: np.ndarray, groups: np.ndarray) -> Clusters:
    """Return clusters in which the patterns `drawn` keep their groups and the rest go by means."""
    names, groups = np.unique(groups, return_inverse=True)
    labels = nearest(data.rows, data.take(drawn).centers(groups, len(names)))
    labels[drawn] = groups
    labels = data.renumber(labels)
    return Clusters(labels, {"centers": data.centers(labels, len(names))})


def _extend(data: Patterns, sample: Patterns, labels: np.ndarray, k: int) -> np.ndarray:
    """Label every pattern by the nearest centre of a sample's clusters."""
    table = np.zeros((data.sparse.width, padded(k)))
    table[:, :k] = (sample.centers(labels, k) - data.origin).T
    labels, errors = nearest_centers(data.sparse, table, k)
    fill_empty(labels, errors, k)
    return labels


def _search(
    rows: SparseRows,
    k: int,
    starts: int | None,
    spread: bool,
    refine: bool,
    max_passes: int,
    state: np.ndarray,
) -> np.ndarray:
    """Return the best start's labels, after three kinds of escape from a local minimum.

    Jumps pay where a few patterns decide the result, and there they cost little. Annealing mends
    overlapping clusters, whose rows hold each other in the wrong place. Splitting and merging
    mends two clusters that share a centre.
    """
    n = len(rows.weights)
    everyone, cheap_tries = np.arange(n), 40_000 // (n * rows.width)
    starts = starts or min(max(cheap_tries, 2), 10)
    passes = min(max_passes, START_PASSES) if refine else max_passes
    labels, error = best_start(rows, everyone, k, starts, spread, passes, state)
    if not refine or k in (1, n):
        return labels
    if cheap_tries:
        tries = min(8 * cheap_tries, (3 if n < 120 else 10) * k)
        labels, error = jumps(rows, labels, error, k, tries, state)
    for turn in range(2 + k // 15):
        if cheap_tries < 16 or n > 200:
            trial, heat = labels.copy(), _HEAT * noise_variance(rows, everyone, labels, k)
            descend(rows, everyone, trial, k, _COOLING_PASSES, heat, state)
            cooled = descend(rows, everyone, trial, k, START_PASSES, 0.0, state)
            if cooled < error:
                labels, error = trial, cooled
        before, failures = error, 0
        while failures < 2 and error > 0:
            trial, promising = split_and_merge(rows, everyone, labels, k, state)
            moved = (
                descend(rows, everyone, trial, k, START_PASSES, 0.0, state) if promising else error
            )
            failures += not moved < error * (1 - 1e-4)
            if moved < error:
                labels, error = trial, moved
        if error >= before * (1 - 1e-4) and turn >= k // 15:  # many clusters, many minima
            break
    if cheap_tries < 16 and n <= 75 * k:  # a small cluster lost among overlapping ones
        labels, error = jumps(rows, labels, error, k, min(2 * k, 20), state)
    return labels
