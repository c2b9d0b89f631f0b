"""What each strategy answers in each cell: its rate, from counts.

A cell's usual rate is link(level term + strategy term). What a strategy does on one level alone is
kept as far as its counts outweigh that usual rate, which counts as (1 - rho) / rho attempts; rho is
learned for each question. For a number the link is the identity, and the rate is its mean.

`counts` is 3 x cells x padded k: the yeses, the trials, and the squares of a number. `asked` gives
each cell's question, and `number` marks the questions that are numbers.
"""

from math import lgamma
from typing import NamedTuple

import numpy as np

from analytics.clustering.latent_kernel import fast

LEAST_VARIANCE = 0.02
"""Of a number within a strategy, as a share of its variance over all attempts."""
_STRATEGY_VARIANCE, _LONGEST_STEP = 9.0, 1.5  # in logits
_LEAST_RHO, _MOST_RHO, _POOLED_RHO = 1e-4, 0.8, 0.3
_TOGETHER = 0.85
_LEAST_OWN = 0.005
_TINY = 1e-10


class Terms(NamedTuple):
    """`level` has one entry for each cell, and `strategy` and `variance` are questions x k.

    `rho` and `spread`, the variance of the level terms, have one entry for each question.
    `twins[l, j, i]` is the chance that strategy j comes to the same moves as i on level l (or as
    no other, where i is j), and `usually_twins` its mean over levels. `twins` may have no levels.
    """

    level: np.ndarray
    strategy: np.ndarray
    variance: np.ndarray
    rho: np.ndarray
    spread: np.ndarray
    twins: np.ndarray
    usually_twins: np.ndarray


@fast
def _usual(term: float, is_number: bool) -> float:
    return term if is_number else 1 / (1 + np.exp(-term))


@fast
def _weigh(counts: np.ndarray, asked: np.ndarray, number: np.ndarray, terms: Terms) -> np.ndarray:
    """Return cells x k x (information, score, attempts' worth, noise) about the usual rates.

    Attempts are worth less than their number where strategies do their own thing on a level.
    """
    k = terms.strategy.shape[1]
    weights, odds = np.zeros((len(asked), k, 4)), np.exp(-terms.strategy)
    for c in range(len(asked)):
        q, level_odds = asked[c], np.exp(-terms.level[c])
        for j in range(k):
            n = counts[1, c, j] + _TINY
            worth = n / (1 + max(n - 1, 0.0) * terms.rho[q])
            if number[q]:
                usual, noise = terms.level[c] + terms.strategy[q, j], terms.variance[q, j]
                slope = 1 / noise
            else:
                usual, slope = 1 / (1 + level_odds * odds[q, j]), 1.0
                noise = usual * (1 - usual) + _TINY
            weights[c, j, 0] = worth * noise * slope * slope
            weights[c, j, 1] = worth * (counts[0, c, j] / n - usual) * slope
            weights[c, j, 2], weights[c, j, 3] = worth, noise
    return weights


@fast
def _level_steps(
    weights: np.ndarray, asked: np.ndarray, blocks: np.ndarray, terms: Terms
) -> tuple[np.ndarray, np.ndarray]:
    """Return a Newton step for each level term, and its variance given the data.

    The cells `blocks[b]` to `blocks[b + 1]` are the steps of one count on one level. Their terms
    are correlated, so that a small level needs to show only how much is done there.
    """
    steps, variances = np.zeros(len(asked)), np.zeros(len(asked))
    for b in range(len(blocks) - 1):
        low, high, total, spread = blocks[b], blocks[b + 1], 0.0, 0.0
        for c in range(low, high):
            total += terms.level[c]
            spread += terms.spread[asked[c]] / (high - low)
        apart = 1 / (spread * (1 - _TOGETHER))
        together = apart * _TOGETHER / (1 + _TOGETHER * (high - low - 1))
        pulled, loose = 0.0, 0.0
        for c in range(low, high):
            pull, curve = together * total - apart * terms.level[c], apart
            for j in range(weights.shape[1]):
                pull, curve = pull + weights[c, j, 1], curve + weights[c, j, 0]
            steps[c], variances[c] = pull / curve, 1 / curve
            pulled, loose = pulled + steps[c], loose + variances[c]
        shared = together / (1 - together * loose)  # Sherman and Morrison
        for c in range(low, high):
            steps[c] = min(
                max(steps[c] + shared * variances[c] * pulled, -_LONGEST_STEP), _LONGEST_STEP
            )
            variances[c] += shared * variances[c] ** 2
    return steps, variances


@fast
def update_terms(
    counts: np.ndarray,
    asked: np.ndarray,
    number: np.ndarray,
    blocks: np.ndarray,
    terms: Terms,
    learn: bool,
) -> None:
    """Take one Newton step on the level terms and one on the strategy terms, in place.

    With `learn`, rho and the spread of the level terms take a step too, by their moments.
    """
    level, strategy, _, rho, spread = terms[:5]
    width, k = strategy.shape
    weights = _weigh(counts, asked, number, terms)
    steps, variances = _level_steps(weights, asked, blocks, terms)
    score, info = np.zeros((width, k)), np.zeros((width, k))
    excess, room = np.zeros(width), np.zeros(width)
    sums, squares, decided = np.zeros(width), np.zeros(width), np.zeros(width)
    for c in range(len(asked)):
        q = asked[c]
        level[c] += steps[c]
        known = max(1 - variances[c] / spread[q], 0.0)
        sums[q], squares[q] = sums[q] + known * level[c], squares[q] + level[c] ** 2
        decided[q] += known
        for j in range(k):
            n, worth, noise = counts[1, c, j], weights[c, j, 2], weights[c, j, 3]
            left = weights[c, j, 1] - weights[c, j, 0] * steps[c]
            score[q, j] += left
            info[q, j] += weights[c, j, 0]
            if n > 1:
                gap = left / worth * (noise if number[q] else 1.0)
                free = noise * (1 - weights[c, j, 0] * variances[c])
                excess[q] += worth**2 * (gap * gap - free / n)
                room[q] += worth**2 * free * (1 - 1 / n)
    all_excess, all_room = 0.0, _TINY
    for q in range(width):
        all_excess += excess[q] * _POOLED_RHO / width
        all_room += room[q] * _POOLED_RHO / width
    for q in range(width):
        middle = 0.0
        for j in range(k):
            middle += strategy[q, j] / k
        sums[q] /= decided[q] + 1e-6  # the level terms' mean, which the strategy terms take over
        for j in range(k):
            pull = score[q, j] - (strategy[q, j] - middle) / _STRATEGY_VARIANCE - 0.01 * middle
            move = pull / (info[q, j] + 1 / _STRATEGY_VARIANCE + 0.01)
            strategy[q, j] += min(max(move, -_LONGEST_STEP), _LONGEST_STEP) + sums[q]
        if learn:
            found = (excess[q] + all_excess) / (room[q] + all_room)
            rho[q] = min(max(0.5 * (rho[q] + found), _LEAST_RHO), _MOST_RHO)
            spread[q] = min(max((squares[q] + 0.01) / (decided[q] + 0.1), 1e-3), 25.0)
    for c in range(len(asked)):
        level[c] -= sums[asked[c]]


@fast
def _evidence(yes: float, n: float, usual: float, prior: float, variance: float) -> float:
    """The log marginal likelihood of a cell's counts. A yes/no question has `variance` 0."""
    if variance:
        gain = (yes + prior * usual) ** 2 / (n + prior) - prior * usual * usual
        return 0.5 * (gain / variance + np.log(prior / (n + prior)))
    a, b = prior * usual + _TINY, prior * (1 - usual) + _TINY
    both = lgamma(a + yes) - lgamma(a) + lgamma(b + max(n - yes, 0.0)) - lgamma(b)
    return both - lgamma(prior + n) + lgamma(prior)


@fast
def update_twins(
    counts: np.ndarray, starts: np.ndarray, asked: np.ndarray, number: np.ndarray, terms: Terms
) -> None:
    """Weigh, on each level, whether two strategies come to the same moves there.

    Without this the smaller of the two, whose rates rest on less, would be emptied into the other.
    """
    twins, usually = terms.twins, terms.usually_twins
    k, total = len(usually), np.zeros(usually.shape)
    odds, alone, usual = np.zeros((k, k)), np.zeros(k), np.zeros(k)
    for level in range(len(twins)):
        odds[:] = 0.0
        for c in range(starts[level], starts[level + 1]):
            q, yeses, trials, variance = asked[c], 0.0, 0.0, 0.0
            for j in range(k):
                yeses, trials = yeses + counts[0, c, j], trials + counts[1, c, j]
                variance += terms.variance[q, j] / k * number[q]
            if terms.rho[q] < _LEAST_OWN or (not number[q] and min(yeses, trials - yeses) < 1.5):
                continue  # nothing here could tell two strategies apart
            prior = (1 - terms.rho[q]) / terms.rho[q]
            for j in range(k):
                usual[j] = _usual(terms.level[c] + terms.strategy[q, j], number[q])
                alone[j] = _evidence(counts[0, c, j], counts[1, c, j], usual[j], prior, variance)
                for i in range(j):
                    yes, n = counts[0, c, i] + counts[0, c, j], counts[1, c, i] + counts[1, c, j]
                    joint = _evidence(yes, n, (usual[i] + usual[j]) / 2, prior, variance)
                    odds[j, i] += joint - alone[i] - alone[j]
        for j in range(k):
            for i in range(k):
                twins[level, j, i] = usually[j, i] * np.exp(min(odds[max(i, j), min(i, j)], 50.0))
            twins[level, j] /= twins[level, j].sum()
        total += twins[level]
    for j in range(k):
        for i in range(k):
            usually[j, i] = (total[j, i] + (1.0 if i == j else 0.1)) / (len(twins) + 1)


@fast
def smoothed(
    counts: np.ndarray,
    starts: np.ndarray,
    asked: np.ndarray,
    number: np.ndarray,
    terms: Terms,
    rates: np.ndarray,
) -> None:
    """Fill `rates` (2 x cells x k) with each rate and the attempts behind it; update variances.

    Without rho (an empty array) the rates are the plain shares, as maximum likelihood has them.
    """
    width, k = terms.strategy.shape
    squares, sizes = np.zeros((width, k)), np.zeros((width, k))
    classical = len(terms.rho) == 0
    usual, level = np.zeros(k), 0
    for c in range(len(asked)):
        q = asked[c]
        while c >= starts[level + 1]:
            level += 1
        prior = _TINY if classical else (1 - terms.rho[q]) / max(terms.rho[q], _TINY)
        for j in range(k):
            usual[j] = _usual(terms.level[c] + terms.strategy[q, j], number[q])
        for j in range(k):
            yes, n = counts[0, c, j], counts[1, c, j]
            rate, pull = (yes + prior * usual[j]) / (n + prior), 1 / (n + prior)
            if level < len(terms.twins):
                alone = terms.twins[level, j, j]
                rate, pull = alone * rate, alone * pull
                for i in range(k):
                    if i != j:
                        share = terms.twins[level, j, i] / (n + counts[1, c, i] + prior)
                        rate += share * (yes + counts[0, c, i] + prior * (usual[i] + usual[j]) / 2)
                        pull += share
            if number[q]:
                squares[q, j] += counts[2, c, j] - 2 * rate * yes + n * rate * rate
                sizes[q, j] += n - (0.0 if classical else n * pull)
            else:
                rate = min(max(rate, _TINY), 1 - _TINY)
            rates[0, c, j], rates[1, c, j] = rate, 1 / pull
    for q in range(width):
        if number[q]:
            # Each strategy borrows a few attempts' worth of the variance that all have.
            borrowed, least = (_TINY, 1e-6) if classical else (5.0, LEAST_VARIANCE)
            pooled = squares[q].sum() / (sizes[q].sum() + _TINY)
            for j in range(k):
                own = (squares[q, j] + borrowed * pooled) / (sizes[q, j] + borrowed)
                terms.variance[q, j] = max(own, least)
