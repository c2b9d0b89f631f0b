"""Ward's agglomerative clustering, through scikit-learn. One tree answers every k."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import ward_tree

from analytics.clustering.algorithm import Clusters
from analytics.clustering.kmeans_search import assign, from_sample
from analytics.clustering.patterns import Patterns

__all__ = ["assign", "solve"]

MOST_ROWS = 1500  # time and memory grow with its square


def solve(data: Patterns, ks: Sequence[int], seed: int, theta: float | None) -> list[Clusters]:
    index = data.repeated(MOST_ROWS)
    n, merges = len(index), ward_tree(data.rows[index].astype(np.float64))[0]
    drawn, first = np.unique(index, return_index=True)
    found = []
    for k in ks:
        root = np.arange(2 * n - 1)
        for step in reversed(range(n - min(k, len(drawn)))):
            root[merges[step]] = root[n + step]
        found.append(from_sample(data, drawn, root[first]))
    return found
