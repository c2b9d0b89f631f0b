"""What the estimators share: checking input, finding patterns, and labelling every row."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from analytics.clustering.algorithm import Clusters
from analytics.clustering.patterns import Patterns, checked_weights, distinct, nearest
from analytics.errors import InputError
from analytics.wording import count


def check_whole(name: str, value: Any, optional: bool = False) -> None:
    if value is None and optional:
        return
    if isinstance(value, bool) or not isinstance(value, Integral) or value < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {value!r}.")


def check_between(name: str, value: Any, low: float, high: float) -> None:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state) % 2**32
    return int(check_random_state(random_state).randint(2**31 - 1))


class PatternClusterer(ClusterMixin, BaseEstimator):
    """Base of the estimators. A subclass defines `_cluster`, and `_assign` if it has no centres."""

    n_clusters: Any
    random_state: Any
    _missing_cells = False

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X (attempts x variables). A weight of 3 counts as three rows."""
        self._check_k()
        rows = self._checked(X, reset=True)
        weights = checked_weights(sample_weight, len(rows))
        if not weights.any():
            raise InputError("Every sample weight is zero. Give at least one row some weight.")
        counted = slice(None) if weights.all() else weights > 0
        data, index = self._patterns(rows[counted], weights[counted])
        self.notes_: list[str] = []
        clusters = self._cluster(data, seed_from(self.random_state))
        self.n_clusters_ = int(clusters.labels.max()) + 1
        self.labels_ = np.empty(len(rows), dtype=np.int64)
        self.labels_[counted] = clusters.labels[index]
        if not weights.all():
            self.labels_[weights == 0] = self._assign(rows[weights == 0])
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the cluster of each new row."""
        check_is_fitted(self)
        return self._assign(self._checked(X, reset=False))

    def _check_k(self) -> None:
        check_whole("n_clusters", self.n_clusters)

    def _checked(self, X: ArrayLike, reset: bool) -> np.ndarray:
        kinds = [np.float64, np.float32, np.uint8, np.int8, np.int32, np.int64, np.bool_]
        try:
            finite = "allow-nan" if self._missing_cells else True
            rows = validate_data(self, X, reset=reset, dtype=kinds, ensure_all_finite=finite)
        except ValueError as error:
            raise InputError(str(error)) from error
        if rows.dtype == np.float64 and max(rows.max(), -rows.min()) > 1e100:
            raise InputError("X holds values beyond 1e100, whose squares overflow. Rescale them.")
        return rows

    def _patterns(self, X: np.ndarray, weights: np.ndarray) -> tuple[Patterns, np.ndarray]:
        return distinct(X, weights)

    def _require_patterns(self, data: Patterns) -> None:
        if self.n_clusters > len(data):
            raise InputError(
                f"n_clusters={self.n_clusters} is more than the {count(len(data), 'distinct row')} "
                "in the data. Ask for fewer clusters."
            )

    def _keep_centers(self, data: Patterns, clusters: Clusters) -> float:
        """Store the centres and return the weighted sum of squared distances to them."""
        self.cluster_centers_ = clusters.model["centers"]
        rows, labels = data.sparse, clusters.labels
        centers = self.cluster_centers_ - data.origin
        means = data.centers(labels, len(centers)) - data.origin
        between = np.bincount(labels, data.weights) @ (centers * (2 * means - centers)).sum(axis=1)
        return max(float((rows.weights * rows.squares).sum() - between), 0.0)

    def _cluster(self, data: Patterns, seed: int) -> Clusters:
        raise NotImplementedError

    def _assign(self, X: np.ndarray) -> np.ndarray:
        return nearest(X, self.cluster_centers_)
