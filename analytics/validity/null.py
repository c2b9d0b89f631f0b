"""The null check: is there more structure than in copies that the same coding could have made?

Groups of attempts with different rates make variables vary together, and the copies remove just
that. Structure must stand out from both the shuffled copies and the dealt ones.
"""

from collections.abc import Callable

import numpy as np

from analytics.validity.copies import Copies

MOST_VARIABLES = 100

_Summary = Callable[[np.ndarray], np.ndarray]
"""From copies x variables x attempts to a number, or a row of numbers, for each copy."""


def covariation_p(copies: Copies, tied: np.ndarray, count: int, seed: int) -> tuple[float, float]:
    """Return p against `count` shuffled copies, and against as many dealt ones.

    The statistic sums squared covariances over the pairs that `tied` (variables x variables)
    leaves, among the `MOST_VARIABLES` that vary most. Against dealt copies, a covariance counts
    only as far as it lies outside the range from 0 to their mean: actions that come in bursts
    loosen the tie that length makes, and are no sign of groups.
    """
    spread = copies.rows.var(axis=0, dtype=float).round(9)
    varied = np.sort(np.argsort(-spread, kind="stable")[:MOST_VARIABLES])
    first, second = np.nonzero(np.triu(~tied[np.ix_(varied, varied)]))
    if len(copies.rows) < 2 or not len(first):
        return 1.0, 1.0

    def covariances(batch: np.ndarray) -> np.ndarray:
        if len(varied) < batch.shape[1]:
            batch = batch[:, varied]
        n = batch.shape[2]
        sums = (batch @ np.ones(n, np.float32)).astype(float)
        products = (batch @ batch.transpose(0, 2, 1))[:, first, second]
        return products - sums[:, first] * sums[:, second] / n

    shuffled = _p((_summaries(copies, covariances, count, seed, dealt=False) ** 2).sum(axis=1))
    if not copies.amounts_matter:
        return shuffled, shuffled
    found = _summaries(copies, covariances, count, seed, dealt=True)
    usual = found.mean(axis=0)
    beyond = found - found.clip(np.minimum(usual, 0), np.maximum(usual, 0))
    return shuffled, _p((beyond**2).sum(axis=1))


def closeness_p(copies: Copies, centres: np.ndarray, count: int, seed: int) -> float:
    """Return p for how close attempts lie to `centres`: the higher, of both kinds of copy."""
    table = centres.astype(np.float32)
    offsets = (table**2).sum(axis=1)[:, None]

    def closeness(batch: np.ndarray) -> np.ndarray:
        nearest = (2 * (table @ batch) - offsets).max(axis=1).sum(axis=1, dtype=float)
        return nearest - np.einsum("cvn,cvn->cv", batch, batch).sum(axis=1, dtype=float)

    kinds = (False, True) if copies.amounts_matter else (False,)
    return max(_p(_summaries(copies, closeness, count, seed, dealt)) for dealt in kinds)


def _summaries(copies: Copies, summary: _Summary, count: int, seed: int, dealt: bool) -> np.ndarray:
    """Return the summary of the real attempts, then those of the copies."""
    real = np.ascontiguousarray(copies.rows.T[None], dtype=np.float32)
    return np.concatenate([summary(real), *map(summary, copies.batches(count, seed, dealt))])


def _p(statistics: np.ndarray) -> float:
    """The share that reach the first, itself included. Rounding must not break a tie."""
    real = statistics[0]
    return float(np.mean(statistics >= real - 1e-5 * abs(real) - 1e-6))
