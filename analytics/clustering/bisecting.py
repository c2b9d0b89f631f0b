"""Bisecting k-means, through scikit-learn: the loosest cluster is halved until there are k."""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import BisectingKMeans

from analytics.clustering.algorithm import Clusters
from analytics.clustering.kmeans_search import assign, from_sample
from analytics.clustering.patterns import Patterns

__all__ = ["assign", "solve"]

MOST_PATTERNS = 4000


def solve(data: Patterns, ks: Sequence[int], seed: int, theta: float | None) -> list[Clusters]:
    drawn, weights = np.arange(len(data)), data.weights
    if len(data) > MOST_PATTERNS:
        drawn, weights = data.sample(MOST_PATTERNS, seed)
    rows = data.rows[drawn].astype(np.float64)
    models = (BisectingKMeans(k, init="k-means++", n_init=3, random_state=seed) for k in ks)
    return [from_sample(data, drawn, m.fit(rows, sample_weight=weights).labels_) for m in models]
