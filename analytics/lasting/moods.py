"""What varies together within an attempt and does not last, such as how long the attempt is.

Each attempt is in one of three equally likely *moods*, drawn afresh, which shifts every question by
its *load* times -1.22, 0 or 1.22. Without moods, strategies would be spent on long and short
attempts. `asked` gives each cell's question, and `number` marks the questions that are numbers.
"""

import numpy as np

from analytics.clustering.latent_kernel import fast

SHIFTS = np.array([-1.0, 0.0, 1.0]) * 1.5**0.5  # variance 1
_LONGEST_STEP, _LOAD_VARIANCE = 0.5, 4.0


@fast
def shift(
    rates: np.ndarray, asked: np.ndarray, number: np.ndarray, loads: np.ndarray, by_mood: np.ndarray
) -> None:
    """Fill `by_mood` (cells x moods x strategies) from the middle mood's `rates`."""
    factors = np.empty((len(loads), len(SHIFTS)))
    for q in range(len(loads)):  # np.outer takes over a second to compile
        for u in range(len(SHIFTS)):
            factors[q, u] = np.exp(loads[q] * SHIFTS[u])
    for c in range(len(asked)):
        q = asked[c]
        for u in range(len(SHIFTS)):
            for j in range(rates.shape[1]):
                rate, odds = rates[c, j], rates[c, j] * factors[q, u]
                by_mood[c, u, j] = (
                    rate + loads[q] * SHIFTS[u] if number[q] else odds / (odds + 1 - rate)
                )


@fast
def pool(
    counts: np.ndarray,
    rates: np.ndarray,
    by_mood: np.ndarray,
    asked: np.ndarray,
    number: np.ndarray,
    loads: np.ndarray,
    pooled: np.ndarray,
) -> np.ndarray:
    """Return the loads after a Newton step, from `counts` (3 x cells x moods x strategies).

    `pooled` (3 x cells x strategies) gets the counts as they would be in the middle mood.
    """
    score, info = -loads / _LOAD_VARIANCE, np.full(len(loads), 1 / _LOAD_VARIANCE)
    for c in range(len(asked)):
        q = asked[c]
        for j in range(rates.shape[1]):
            plain, trials, squares = 0.0, 0.0, 0.0
            for u in range(len(SHIFTS)):
                yes, n, rate = counts[0, c, u, j], counts[1, c, u, j], by_mood[c, u, j]
                gap = rate - rates[c, j]
                plain, trials = plain + yes - n * gap, trials + n
                squares += counts[2, c, u, j] - gap * (2 * yes - n * gap)
                score[q] += (yes - n * rate) * SHIFTS[u]
                info[q] += n * (1.0 if number[q] else rate * (1 - rate)) * SHIFTS[u] ** 2
            pooled[0, c, j] = plain if number[q] else min(max(plain, 0.0), trials)
            pooled[1, c, j], pooled[2, c, j] = trials, squares
    return loads + np.minimum(np.maximum(score / info, -_LONGEST_STEP), _LONGEST_STEP)
