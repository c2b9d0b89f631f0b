"""The evidence for a number of clusters where variables are numeric.

Each variable is cut at its quantiles, and the bins are modelled as latent classes. A Gaussian
model would read one skewed variable, such as a time, as several clusters; bins have no shape to
get wrong, so only variables that vary together count.
"""

import numpy as np
from scipy import sparse
from scipy.special import entr, gammaln, logsumexp, softmax, xlogy

from analytics.clustering.patterns import Patterns

_PRIOR = 0.5  # attempts added to each bin of each class
_PASSES = 12


class Bins:
    """A level's patterns with each variable cut into 3 to 8 bins, more for more attempts."""

    def __init__(self, data: Patterns) -> None:
        self.weights, self.total = data.weights, float(data.weights.sum())
        most = int(np.clip(self.total ** (1 / 3), 3, 8))
        codes = np.column_stack([_bin(column, data.weights, most) for column in data.rows.T])
        self.widths = codes.max(axis=0) + 1
        columns = (codes + self.widths.cumsum() - self.widths).ravel()
        starts = np.arange(len(data) + 1) * len(self.widths)
        self.marks = sparse.csr_array((np.ones(len(columns)), columns, starts))

    def evidence(self, labels: np.ndarray) -> float:
        """Return the log evidence for as many classes as `labels` has, fitted from those."""
        k = int(labels.max()) + 1
        members, room = np.eye(k)[labels], _PRIOR * self.widths[:, None]
        for step in range(_PASSES + 1):
            weighted = members * self.weights[:, None]
            counts, sizes = self.marks.T @ weighted + _PRIOR, weighted.sum(axis=0) + 1e-12
            if step < _PASSES:
                base = np.log(sizes) - np.log(sizes + room).sum(axis=0)
                members = softmax(self.marks @ np.log(counts) + base, axis=1)
        counts -= _PRIOR
        # A variable separates the classes sharply, or loosely, or not at all.
        ways = [self._marginal(counts, prior) for prior in (0.1, _PRIOR)]
        ways.append(self._marginal(counts.sum(axis=1, keepdims=True), _PRIOR))
        fit = logsumexp(ways, axis=0, b=1 / len(ways)).sum()
        fit += (
            xlogy(sizes, sizes / self.total).sum() + (self.weights[:, None] * entr(members)).sum()
        )
        return float(fit - (k - 1) / 2 * np.log(self.total))

    def _marginal(self, counts: np.ndarray, prior: float) -> np.ndarray:
        """Return each variable's log marginal likelihood of `counts` (bins x classes)."""
        room, firsts = prior * self.widths[:, None], self.widths.cumsum() - self.widths
        cells = np.add.reduceat(gammaln(counts + prior) - gammaln(prior), firsts)
        return (cells + gammaln(room) - gammaln(room + counts.sum(axis=0) / len(room))).sum(axis=1)


def _bin(values: np.ndarray, weights: np.ndarray, most: int) -> np.ndarray:
    """Number the bins from 0. Equal values share one, and a 0/1 variable keeps both of its own."""
    index = np.unique(values, return_inverse=True)[1]
    shares = np.bincount(index, weights) / weights.sum()
    if len(shares) <= most:
        return index
    middles = shares.cumsum() - shares / 2
    return np.unique((middles * most).astype(np.int64), return_inverse=True)[1][index]
