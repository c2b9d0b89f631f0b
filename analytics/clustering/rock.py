"""ROCK: robust clustering using links (Guha, Rastogi and Shim)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analytics.clustering import rock_search
from analytics.clustering.algorithm import Clusters
from analytics.clustering.estimator import PatternClusterer, check_between, check_whole
from analytics.clustering.patterns import Patterns, is_binary
from analytics.errors import InputError


class ROCK(PatternClusterer):
    """Merge the clusters of 0/1 rows that share the most neighbours, for their sizes.

    Fossey (2017) used `ROCK(k, merge_duplicates=False)`. `predict` gives -1 to a row with no
    neighbour in any cluster of more than one row.

    Parameters
    ----------
    n_clusters : the number of clusters to stop at. Merging stops earlier when no links are left.
    theta : the Jaccard similarity at which rows are neighbours. None takes the first of 0.95,
        0.90, ..., 0.05 that reaches `n_clusters`.
    merge_duplicates : start identical rows as one cluster, so that the order of the rows does not
        matter. False follows R's cba, which can part them.
    max_patterns : the most distinct rows merged; memory is at most 6 bytes times its square.
        Beyond it a sample is merged, and the other rows are assigned to its clusters.
    random_state : the seed of that sample.

    Attributes
    ----------
    labels_ : (rows,) clusters, numbered from 0 by falling size.
    n_clusters_, theta_ : the number of clusters left, and the theta used.
    notes_ : sentences that say if `n_clusters` was not reached or a sample was taken.

    Examples
    --------
    >>> import analytics as pl
    >>> X = [[1, 1, 0, 0]] * 20 + [[1, 1, 1, 0]] * 3 + [[0, 0, 1, 1]] * 10
    >>> pl.ROCK(2, theta=0.6).fit(X).predict([[0, 1, 1, 1], [1, 0, 0, 1]]).tolist()
    [1, -1]
    """

    def __init__(
        self,
        n_clusters: int = 4,
        theta: float | None = None,
        *,
        merge_duplicates: bool = True,
        max_patterns: int = 8192,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.theta = theta
        self.merge_duplicates = merge_duplicates
        self.max_patterns = max_patterns
        self.random_state = random_state

    def _checked(self, X: ArrayLike, reset: bool) -> np.ndarray:
        rows = super()._checked(X, reset)
        if not is_binary(rows):
            value = rows[(rows != 0) & (rows != 1)][0]
            raise InputError(f"ROCK needs 0/1 data, but X holds {value:g}. Use KMeans or SOM.")
        return rows

    def _patterns(self, X: np.ndarray, weights: np.ndarray) -> tuple[Patterns, np.ndarray]:
        if self.merge_duplicates:
            return super()._patterns(X != 0, weights)
        return Patterns(X != 0, weights, binary=True), np.arange(len(X))

    def _cluster(self, data: Patterns, seed: int) -> Clusters:
        if self.theta is not None:
            check_between("theta", self.theta, 0, 1)
        check_whole("max_patterns", self.max_patterns)
        self._require_patterns(data)
        k = int(self.n_clusters)
        [clusters] = rock_search.solve(data, [k], seed, self.theta, max(self.max_patterns, k))
        self._data, self._clusters, self.theta_ = data, clusters, clusters.theta
        if clusters.note:
            self.notes_.append(clusters.note)
        if (left := clusters.labels.max() + 1) > k:
            self.notes_.append(
                f"ROCK did not reach k = {k}: {left:,} clusters are left at theta {self.theta_:g}."
            )
        return clusters

    def _assign(self, X: np.ndarray) -> np.ndarray:
        return rock_search.assign(self._data, self._clusters, X)
