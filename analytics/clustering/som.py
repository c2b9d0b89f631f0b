"""The self-organising map as a clusterer."""

from typing import Any

from analytics.clustering import som_search
from analytics.clustering.algorithm import Clusters
from analytics.clustering.estimator import PatternClusterer, check_between, check_whole
from analytics.clustering.patterns import Patterns


class SOM(PatternClusterer):
    """Kohonen's self-organising map on a line of units; each occupied unit is a cluster.

    Fossey (2017) used `SOM(k, n_init=1, epochs=2000, radius_end=-1, refine=False)`.

    Parameters
    ----------
    n_clusters : the number of units.
    n_init : the number of maps trained, of which the one with the least error is kept; None
        chooses from the size of the data.
    epochs : training steps per row; None chooses the steps from the size of the data, and
        adds a last phase in which units that won nothing restart and the learning rate fades,
        then moves units that are of little use to where the error is highest and trains on.
    alpha : the learning rate at the first and the last step.
    radius_end : the last radius as a multiple of the first: 0 as in R's kohonen 3, -1 as in
        kohonen 2. Below a radius of 1 only the winning unit learns.
    refine : finish the map with the descent of k-means, which then finds much the same.
    random_state : the seed. With the same one, the order of the rows does not matter.

    Attributes
    ----------
    labels_ : (rows,) clusters, numbered from 0 by falling size.
    n_clusters_ : the number of occupied units; `notes_` says so when some are empty.
    cluster_centers_ : (n_clusters_, variables) codes of the occupied units.
    codes_, units_ : every unit's code in grid order, and each cluster's unit.
    quantization_error_ : the mean squared distance from a row to its code.

    Examples
    --------
    >>> import analytics as pl
    >>> X = [[1, 1, 0, 0]] * 20 + [[1, 1, 1, 0]] * 3 + [[0, 0, 1, 1]] * 10
    >>> pl.SOM(2).fit(X).predict([[1, 0, 0, 0], [0, 0, 0, 1]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        n_clusters: int = 4,
        *,
        n_init: int | None = None,
        epochs: int | None = None,
        alpha: tuple[float, float] = som_search.ALPHA,
        radius_end: float = som_search.RADIUS_END,
        refine: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.epochs = epochs
        self.alpha = alpha
        self.radius_end = radius_end
        self.refine = refine
        self.random_state = random_state

    def _cluster(self, data: Patterns, seed: int) -> Clusters:
        check_whole("n_init", self.n_init, optional=True)
        check_whole("epochs", self.epochs, optional=True)
        check_between("radius_end", self.radius_end, -100, 1)
        first, last = self.alpha
        check_between("alpha", first, 0, 1)
        check_between("alpha", last, 0, 1)
        total = data.weights.sum()
        clusters = som_search.fit(
            data,
            int(self.n_clusters),
            seed,
            starts=self.n_init and int(self.n_init),
            steps=self.epochs and int(self.epochs * max(total, len(data))),
            alpha=(first, last),
            radius_end=self.radius_end,
            refine=bool(self.refine),
        )
        self.codes_, self.units_ = clusters.model["codes"], clusters.model["units"]
        self.quantization_error_ = self._keep_centers(data, clusters) / total
        if len(self.units_) < self.n_clusters:
            self.notes_.append(f"SOM filled {len(self.units_)} of its {self.n_clusters} units.")
        return clusters
