"""What resampling the students says: each strategy's stability, and intervals for the moves."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from analytics.lasting.fitting import Fit
from analytics.lasting.results import RESAMPLES
from analytics.lasting.search import sample_of, tolerance
from analytics.strategies.criteria import wilson
from analytics.validity.recovery import best_jaccard

_FIRST_LOOK, _PASSES = 8, 40
_STILL = 0.04
"""A refit ends once no move changes by this share of its standard error in a pass."""


@dataclass(frozen=True, eq=False)
class Resampled:
    """`low` and `high` have the shape of the moves, and `stability` an entry for each strategy."""

    low: np.ndarray
    high: np.ndarray
    stability: np.ndarray


def stability(fit: Fit, seed: int) -> np.ndarray:
    """A first look at stability, for choosing k."""
    return resample(fit, seed, _FIRST_LOOK).stability


def resample(fit: Fit, seed: int, count: int = RESAMPLES) -> Resampled:
    """Refit on students drawn with replacement, from the fit itself so that labels stay put.

    A large panel is resampled through a part of it, and the variance scaled to the whole.
    """
    moves = fit.state.moves
    expected = fit.moved.sum(axis=2, keepdims=True)
    sample = sample_of(fit.panel, seed)
    part = sample.students / fit.panel.students
    base = fit if part == 1 else fit.on(sample).settle(_PASSES, tolerance(sample))
    labels, rng = base.members.argmax(axis=1), np.random.default_rng(seed)
    still = _STILL * np.sqrt((moves * (1 - moves) + 0.01) / (expected * part + 1))
    found, steady = [], np.zeros(fit.k)
    for _ in range(count):
        draws = rng.multinomial(sample.students, np.full(sample.students, 1 / sample.students))
        again = base.reweighted(draws.astype(float))
        for _ in range(_PASSES):
            before = again.state.moves
            if (np.abs(again.settle(1).state.moves - before) < still).all():
                break
        found.append(again.state.moves)
        steady += best_jaccard(labels, again.members.argmax(axis=1), np.ones(len(labels)), fit.k)
    variance = np.var(found, axis=0, ddof=1) * part
    # A move that nobody made has no variance, yet it may only be rare.
    size = np.minimum(moves * (1 - moves) / (variance + 1e-300), expected).clip(1e-3)
    low, high = wilson(moves, size, stdtrit(count - 1, 0.975))
    return Resampled(low, high, steady / count)
