"""A Gaussian mixture with a variance for each cluster and variable, through scikit-learn."""

from collections.abc import Sequence

import numpy as np
from sklearn.mixture import GaussianMixture

from analytics.clustering import kmeans_search
from analytics.clustering.algorithm import Clusters
from analytics.clustering.patterns import Patterns

MOST_ROWS = 4000
_FLOOR = 0.05
"""The share of each variable's variance that every cluster keeps. Without it, a cluster collapses
onto one value of a count or of a 0/1 variable."""


def solve(data: Patterns, ks: Sequence[int], seed: int, theta: float | None) -> list[Clusters]:
    rows = data.rows[data.repeated(MOST_ROWS)].astype(np.float64)
    spread = np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1.0)
    found = []
    for k in ks:
        start = kmeans_search.fit(data, k, seed)
        mixture = GaussianMixture(
            k,
            covariance_type="diag",
            reg_covar=_FLOOR,
            max_iter=1000,
            weights_init=np.bincount(start.labels, data.weights) / data.weights.sum(),
            means_init=start.model["centers"] / spread,
            precisions_init=np.tile(spread**2 / (_FLOOR * (spread**2).mean()), (k, 1)),
        ).fit(rows / spread)
        model = {
            "centers": mixture.means_ * spread,
            "variances": mixture.covariances_ * spread**2,
            "shares": mixture.weights_,
        }
        winners = _likeliest(model, data.rows)
        labels = data.renumber(winners)
        order = winners[np.unique(labels, return_index=True)[1]]
        found.append(Clusters(labels, {name: values[order] for name, values in model.items()}))
    return found


def assign(data: Patterns, clusters: Clusters, X: np.ndarray) -> np.ndarray:
    return _likeliest(clusters.model, X)


def _likeliest(model: dict[str, np.ndarray], X: np.ndarray) -> np.ndarray:
    costs = [
        ((X - center) ** 2 / variance).sum(axis=1) + np.log(variance).sum() - 2 * np.log(share)
        for center, variance, share in zip(
            model["centers"], model["variances"], model["shares"], strict=True
        )
    ]
    return np.argmin(costs, axis=0)
