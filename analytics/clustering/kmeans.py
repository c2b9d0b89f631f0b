"""k-means by Hartigan's method."""

from typing import Any

from analytics.clustering import kmeans_search
from analytics.clustering.algorithm import Clusters
from analytics.clustering.estimator import PatternClusterer, check_whole
from analytics.clustering.patterns import Patterns
from analytics.errors import InputError


class KMeans(PatternClusterer):
    """k-means by Hartigan's method, which does not stall on sparse 0/1 data as Lloyd's does.

    Fossey (2017) used `KMeans(k, init="random", n_init=2000, max_passes=10, refine=False)`.

    Parameters
    ----------
    n_clusters : the number of clusters, at most the number of distinct rows.
    init : "k-means++", or "random" for distinct rows drawn uniformly.
    n_init : the number of starts; None chooses from the size of the data.
    max_passes : the most passes over the rows in one descent.
    refine : improve the best start by annealing and by splitting and merging clusters.
    random_state : the seed. With the same one, the order of the rows does not matter.

    Attributes
    ----------
    labels_ : (rows,) clusters, numbered from 0 by falling size.
    cluster_centers_ : (n_clusters, variables) means.
    inertia_ : the within-cluster sum of squares.

    Examples
    --------
    >>> import analytics as pl
    >>> X = [[1, 1, 0, 0]] * 20 + [[1, 1, 1, 0]] * 3 + [[0, 0, 1, 1]] * 10
    >>> pl.KMeans(2).fit(X).predict([[1, 0, 0, 0], [0, 0, 0, 1]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        n_clusters: int = 4,
        *,
        init: str = "k-means++",
        n_init: int | None = None,
        max_passes: int = kmeans_search.MAX_PASSES,
        refine: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_passes = max_passes
        self.refine = refine
        self.random_state = random_state

    def _cluster(self, data: Patterns, seed: int) -> Clusters:
        if not isinstance(self.init, str) or self.init not in ("k-means++", "random"):
            raise InputError(f'init must be "k-means++" or "random", not {self.init!r}.')
        check_whole("n_init", self.n_init, optional=True)
        check_whole("max_passes", self.max_passes)
        self._require_patterns(data)
        clusters = kmeans_search.fit(
            data,
            int(self.n_clusters),
            seed,
            starts=self.n_init and int(self.n_init),
            spread=self.init == "k-means++",
            refine=bool(self.refine),
            max_passes=int(self.max_passes),
        )
        self.inertia_ = self._keep_centers(data, clusters)
        return clusters
