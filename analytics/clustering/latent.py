"""Latent classes for 0/1 data."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp, softmax
from sklearn.utils.validation import check_is_fitted

from analytics.clustering.algorithm import Clusters
from analytics.clustering.estimator import PatternClusterer, check_whole
from analytics.clustering.latent_search import Search, assign, log_joint, yes_and_no
from analytics.clustering.patterns import Patterns, is_binary
from analytics.errors import InputError

_MISSING = 0.5  # neither answer, and midway for the k-means starts


class LatentClasses(PatternClusterer):
    """Classes of 0/1 rows within which the variables are independent. NaN is a missing cell.

    Parameters
    ----------
    n_clusters : the number of classes, or "auto" for the one with the most evidence.
    max_clusters : the most classes that "auto" tries, starting from 1.
    prior : learn one prior for all the rates, which pools what sparse data says about them.
        False gives classical latent class analysis, by maximum likelihood.
    n_init : the random starts tried beside the k-means one, when the prior is off.
    random_state : the seed. With the same one, the order of the rows does not matter.

    Attributes
    ----------
    labels_ : (rows,) each row's likeliest class, numbered from 0 by falling size.
    n_clusters_ : the number of classes that are some row's likeliest; `notes_` says so when
        there are others, which come last in `rates_`, `shares_` and `predict_proba`.
    rates_, shares_ : (classes, variables) chances of a 1, and (classes,) shares of the rows.
    evidence_ : {k: log evidence} for each k tried. With the prior off it is minus half the BIC.
    log_likelihood_ : of the rows at `rates_` and `shares_`.
    aic_, bic_ : only with the prior off.

    Examples
    --------
    >>> import analytics as pl
    >>> X = [[1, 1, 0, 0]] * 20 + [[1, 1, 1, 0]] * 3 + [[0, 0, 1, 1]] * 10
    >>> model = pl.LatentClasses(max_clusters=3).fit(X)
    >>> model.n_clusters_, model.shares_.round(1).tolist()
    (2, [0.7, 0.3])
    """

    _missing_cells = True

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        max_clusters: int = 10,
        prior: bool = True,
        n_init: int = 20,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_clusters = max_clusters
        self.prior = prior
        self.n_init = n_init
        self.random_state = random_state

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each row's probability of each class (rows x classes)."""
        check_is_fitted(self)
        answers = yes_and_no(self._checked(X, reset=False))
        return softmax(log_joint(self._clusters.model, answers), axis=1)

    def _check_k(self) -> None:
        if not (isinstance(self.n_clusters, str) and self.n_clusters == "auto"):
            check_whole('n_clusters, unless it is "auto",', self.n_clusters)

    def _checked(self, X: ArrayLike, reset: bool) -> np.ndarray:
        rows = super()._checked(X, reset)
        if is_binary(rows):
            return rows == 1
        missing = np.isnan(rows)
        if len(others := rows[(rows != 0) & (rows != 1) & ~missing]):
            raise InputError(
                f"LatentClasses needs 0/1 data, but X holds {others[0]:g}. Code each variable as "
                "0 or 1, with NaN for a missing cell, or use KMeans."
            )
        return np.where(missing, _MISSING, rows).astype(np.float32)

    def _cluster(self, data: Patterns, seed: int) -> Clusters:
        check_whole("max_clusters", self.max_clusters)
        check_whole("n_init", self.n_init)
        search = Search(data, seed, bool(self.prior))
        starts, most = 0 if self.prior else int(self.n_init), min(self.max_clusters, len(data))
        if self.n_clusters == "auto" and self.prior:
            self.evidence_, best = search.path(most)
        else:
            ks = range(1, most + 1) if self.n_clusters == "auto" else [int(self.n_clusters)]
            if self.n_clusters != "auto":
                self._require_patterns(data)
            states = [search.at(k, starts) for k in ks]
            self.evidence_ = {state.k: search.evidence(state) for state in states}
            best = max(states, key=search.evidence)
        self._data, self._clusters = data, search.clusters(best)
        model = self._clusters.model
        self.rates_, self.shares_ = model["rates"], model["shares"]
        joint = log_joint(model, search.answers)
        self.log_likelihood_ = float(data.weights @ logsumexp(joint, axis=1))
        if not self.prior:
            parameters = self.rates_.size + best.k - 1
            self.aic_ = 2 * parameters - 2 * self.log_likelihood_
            self.bic_ = float(np.log(search.total)) * parameters - 2 * self.log_likelihood_
        if (occupied := self._clusters.labels.max() + 1) < best.k:
            self.notes_.append(f"Only {occupied} of the {best.k} classes are some row's likeliest.")
        return self._clusters

    def _assign(self, X: np.ndarray) -> np.ndarray:
        return assign(self._data, self._clusters, yes_and_no(X))
