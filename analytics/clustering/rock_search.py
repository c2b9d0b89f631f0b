"""ROCK for several k at once: the theta search, sampling of large data, and new rows."""

from collections.abc import Sequence

import numpy as np

from analytics.clustering import rock_kernel
from analytics.clustering.algorithm import Clusters
from analytics.clustering.patterns import Patterns, pack
from analytics.wording import count

THETAS = np.arange(1, 20) / 20
"""The values searched, from the last to the first."""

SWEEP_PATTERNS = 1000
"""The most patterns merged on one level, which keeps the theta slider quick."""


def solve(
    data: Patterns,
    ks: Sequence[int],
    seed: int,
    theta: float | None,
    most: int = SWEEP_PATTERNS,
) -> list[Clusters]:
    """Return a partition for each k, at `theta` or at the highest theta that reaches k.

    Where k is not reached the partition has more clusters. Beyond `most` patterns, a sample is
    merged and the rest are assigned to its clusters.
    """
    sample, index = _sample(data, most, seed)
    graph = _Graph(sample, THETAS if theta is None else np.array([float(theta)]))
    found = [graph.clusters(k) for k in ks]
    if index is None:
        return found
    note = (
        f"ROCK merged a sample of {most:,} of the {count(len(data), 'distinct pattern')} "
        "and assigned the rest to its clusters."
    )
    whole = []
    for clusters in found:
        labels = _place(sample, clusters, data.rows, force=True)
        labels[index] = clusters.labels
        whole.append(Clusters(data.renumber(labels), {"sample": index}, clusters.theta, note))
    return whole


def assign(data: Patterns, clusters: Clusters, X: np.ndarray) -> np.ndarray:
    if "sample" in clusters.model:
        index = clusters.model["sample"]
        data, clusters = data.take(index), Clusters(clusters.labels[index], theta=clusters.theta)
    return _place(data, clusters, X, force=False)


def clusters_left(data: Patterns, seed: int) -> np.ndarray:
    """Return the fewest clusters that merging can reach at each of `THETAS`."""
    return _Graph(_sample(data, SWEEP_PATTERNS, seed)[0], THETAS).left


def _sample(data: Patterns, most: int, seed: int) -> tuple[Patterns, np.ndarray | None]:
    if len(data) <= most:
        return data, None
    index = data.sample(most, seed)[0]  # the true weights, or lone rows would gain duplicates
    return data.take(index), index


def _exponent(theta: float) -> float:
    return 1 + 2 * (1 - theta) / (1 + theta)


def _bits(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return rows as the kernels take them, and the number of ones in each."""
    words = pack(X)
    return np.ascontiguousarray(words.T), np.bitwise_count(words).sum(axis=1, dtype=np.float64)


def _place(data: Patterns, clusters: Clusters, X: np.ndarray, force: bool) -> np.ndarray:
    assert clusters.theta is not None
    labels, theta = clusters.labels.astype(np.int64), float(clusters.theta)
    sizes = np.bincount(labels, data.weights)
    several = (sizes > 1) | (np.bincount(labels) > 1)
    worth = several / (1 + sizes) ** _exponent(theta)
    return rock_kernel.place(
        _bits(X)[0], *_bits(data.rows), data.weights, labels, worth, theta, force
    )


class _Graph:
    """The neighbours of some patterns at each of the rising `thetas`, merged only on demand."""

    def __init__(self, data: Patterns, thetas: np.ndarray) -> None:
        self.data, self.thetas = data, thetas
        self.close = rock_kernel.closeness(*_bits(data.rows), data.weights, thetas)
        self.order, self.joins = rock_kernel.chain(self.close)
        self.left = np.bincount(self.joins, minlength=len(thetas)).cumsum()[: len(thetas)]
        self.histories: dict[int, np.ndarray] = {}
        whole = (data.weights % 1 == 0).all()
        self.sizes = np.arange(min(data.weights.sum() + 1, 2**16) if whole else 0.0)

    def clusters(self, k: int) -> Clusters:
        rank = max(int(self.left.searchsorted(k, side="right")), 1)
        if rank not in self.histories:
            self.histories[rank] = self._merge(rank)
        labels = rock_kernel.cut(self.histories[rank], len(self.data), k)
        return Clusters(self.data.renumber(labels), theta=float(self.thetas[rank - 1]))

    def _merge(self, rank: int) -> np.ndarray:
        group = (self.joins < rank).cumsum()
        members = self.order[np.lexsort((self.order, group))]
        ends = group.searchsorted(group, side="right")
        exponent = _exponent(float(self.thetas[rank - 1]))
        return rock_kernel.merge(
            self.close, rank, self.data.weights, members, ends, exponent, self.sizes**exponent
        )
