"""Fitting a latent class model to weighted 0/1 patterns, from given memberships.

Tables are variables x classes, padded as in `kernels`. Unless every question was asked once of
every pattern, the rows have a second column for each: 1 less the times that it was asked.
"""

import numpy as np

from analytics.clustering.kernels import SparseRows, dot_products, padded
from analytics.compiling import cached_njit

fast = cached_njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})

POINTS = 10
_HOMES = np.sin((np.arange(POINTS) + 0.5) / POINTS * np.pi / 2) ** 2
_PULL = 30.0  # attempts' worth of pull on each point towards its home
_BLOCK = 256  # cells handled at once, so that the scratch arrays stay in the fastest cache
_TINY = 1e-12


def new_prior() -> np.ndarray:
    """Return the prior's rates and weights. The last weight is that of a uniform rate."""
    return np.array([[*_HOMES, 0.5], np.full(POINTS + 1, 1 / (POINTS + 1))])


@fast
def _exp(values: np.ndarray) -> None:
    """Exponentiate values of at most 0 in place. Unlike the C library's, this vectorises."""
    for i in range(len(values)):
        x = max(values[i], -40.0) * (1 / 128)
        y = 1 / 120 + x * (1 / 720 + x * (1 / 5040))
        y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * y))))
        for _ in range(7):
            y *= y
        values[i] = y


@fast
def _log(values: np.ndarray, out: np.ndarray) -> None:
    """Write the logarithms of positive values to another array; this too vectorises."""
    bits, mantissas = values.view(np.int64), out.view(np.int64)
    root = 0x3FE6A09E667F3BCD  # the bits of the square root of a half
    for i in range(len(values)):
        mantissas[i] = ((bits[i] - root) & (2**52 - 1)) + root
    for i in range(len(values)):
        z = (out[i] - 1) / (out[i] + 1)
        x = z * z
        series = 1 / 7 + x * (1 / 9 + x * (1 / 11 + x * (1 / 13)))
        series = 1 + x * (1 / 3 + x * (1 / 5 + x * series))
        out[i] = 2 * z * series + np.int32((bits[i] - root) >> 52) * np.log(2.0)


@fast
def _posterior(
    ones: np.ndarray, zeros: np.ndarray, prior: np.ndarray, moments: np.ndarray, work: np.ndarray
) -> float:
    """Return the log marginal likelihood of the counts, and take one EM step on the prior.

    For each cell, `moments` gets the posterior means of rate, 1 - rate and their reciprocals.
    """
    rates, evidence, tally = prior[0], 0.0, np.zeros((3, POINTS + 1))
    weight, yes, no = np.log(prior[1]), np.log(rates), np.log(1 - rates)
    for start in range(0, len(ones), _BLOCK):
        n = min(_BLOCK, len(ones) - start)
        s, f = ones[start : start + n], zeros[start : start + n]
        uniform, top, total, logs = work[POINTS], work[-3], work[-2], work[-1]
        for i in range(n):
            uniform[i] = weight[POINTS] + 0.5 * np.log(2 * np.pi)
        for a, b, sign in ((1.0, 0.0, 1.0), (0.0, 1.0, 1.0), (1.0, 1.0, -1.0)):
            for i in range(n):
                total[i] = a * (s[i] + 1) + b * (f[i] + 1)
            _log(total[:n], logs)
            for i in range(n):  # the beta function, by Stirling's series
                x = 1 / total[i]
                uniform[i] += sign * ((total[i] - 0.5) * logs[i] + x * (1 / 12 - x * x / 440))
        for i in range(n):
            top[i] = uniform[i]
        for g in range(POINTS):
            odds, a, b, c = work[g], yes[g], no[g], weight[g]
            for i in range(n):
                odds[i] = c + a * s[i] + b * f[i]
                top[i] = max(top[i], odds[i])
        for i in range(n):
            total[i] = 0.0
        for g in range(POINTS + 1):
            odds = work[g]
            for i in range(n):
                odds[i] -= top[i]
            _exp(odds[:n])
            for i in range(n):
                total[i] += odds[i]
        _log(total[:n], logs)
        mean, rest = moments[0, start : start + n], moments[1, start : start + n]
        over_yes, over_no = moments[2, start : start + n], moments[3, start : start + n]
        for i in range(n):
            evidence += top[i] + logs[i]
            total[i] = 1 / total[i]
        for i in range(n):
            share, seen = uniform[i] * total[i], s[i] + f[i]
            mean[i] = share * (s[i] + 1) / (seen + 2)
            over_yes[i] = share * (seen + 1) / max(s[i], 0.5)
            over_no[i] = share * (seen + 1) / max(f[i], 0.5)
        for g in range(POINTS + 1):
            odds, cells, hits, misses = work[g], 0.0, 0.0, 0.0
            for i in range(n):
                share = odds[i] * total[i]
                cells += share
                hits += share * s[i]
                misses += share * f[i]
            tally[0, g] += cells
            tally[1, g] += hits
            tally[2, g] += misses
        for g in range(POINTS):
            odds, a, b, c = work[g], rates[g], 1 / rates[g], 1 / (1 - rates[g])
            for i in range(n):
                share = odds[i] * total[i]
                mean[i] += share * a
                over_yes[i] += share * b
                over_no[i] += share * c
        for i in range(n):
            rest[i] = max(1 - mean[i], _TINY)
    for g in range(POINTS + 1):
        prior[1, g] = (tally[0, g] + 0.5) / (len(ones) + 0.5 * (POINTS + 1))
    for g in range(POINTS):
        rates[g] = (tally[1, g] + _PULL * _HOMES[g]) / (tally[1, g] + tally[2, g] + _PULL)
    return evidence


@fast
def _most_likely(ones: np.ndarray, zeros: np.ndarray, moments: np.ndarray) -> None:
    for i in range(len(ones)):
        seen = ones[i] + zeros[i] + 2 * _TINY
        moments[0, i], moments[1, i] = (ones[i] + _TINY) / seen, (zeros[i] + _TINY) / seen


@fast
def _fill(yes: np.ndarray, no: np.ndarray, k: int, table: np.ndarray, base: np.ndarray) -> None:
    """Make a row's log-likelihoods equal `base` plus its dot products with `table`."""
    d = len(yes) // k
    for c in range(k):
        base[c] = 0.0
        for j in range(d):
            base[c] += no[c * d + j]
            table[j, c] = yes[c * d + j] - no[c * d + j]
        for j in range(len(table) - d):
            table[d + j, c] = -no[c * d + j]


@fast
def settle(
    rows: SparseRows,
    columns: SparseRows,
    d: int,
    members: np.ndarray,
    k: int,
    prior: np.ndarray,
    passes: int,
    tolerance: float,
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """Update `members` (patterns x padded classes) and `prior` in place, until they stop moving.

    `columns` is `rows` transposed, with the weights as values; there are d variables. An empty
    prior means maximum likelihood. With one, each pattern is judged by rates learned without
    one of its attempts, since it would otherwise hold itself in its class.

    Returns the fit, each pattern's log score for each class less its best, the rates
    (classes x variables) and the class sizes. The fit is the log-likelihood or, with a prior, the
    log marginal likelihood of the soft counts plus the class weights' term and the entropy.
    """
    n, wide, bayes = len(members), padded(k), prior.size > 0
    ones, zeros, sizes = np.zeros(k * d), np.zeros(k * d), np.zeros(k)
    moments, logs = np.ones((4, k * d)), np.zeros((4, k * d))
    table, own = np.zeros((rows.width, wide)), np.zeros((rows.width, wide))
    base, own_base, dots, more = np.zeros(wide), np.zeros(wide), np.zeros(wide), np.zeros(wide)
    scores, odds, work = np.zeros((n, k)), np.zeros(n * k), np.zeros((POINTS + 4, _BLOCK))
    tops, sums = np.zeros(n), np.ones(n)
    weight, fit, moved, before = 0.0, 0.0, np.inf, -np.inf
    for i in range(n):
        weight += rows.weights[i]
    for step in range(passes + 1):
        for c in range(k):
            sizes[c] = _TINY
        for i in range(n):
            for c in range(k):
                sizes[c] += rows.weights[i] * members[i, c]
        for j in range(d):
            dot_products(columns, j, members, dots)
            for c in range(k):
                ones[c * d + j], zeros[c * d + j] = dots[c], max(sizes[c] - dots[c], 0.0)
        for j in range(rows.width - d):
            dot_products(columns, d + j, members, dots)
            for c in range(k):
                zeros[c * d + j] = max(zeros[c * d + j] - dots[c], 0.0)
        if bayes:
            fit = _posterior(ones, zeros, prior, moments, work)
            if step == passes or moved < tolerance:
                break
        else:
            _most_likely(ones, zeros, moments)
        for m in range(4 if bayes else 2):
            _log(moments[m], logs[m])
        _fill(logs[0], logs[1], k, table, base)
        if bayes:
            for m in range(2):
                for cell in range(k * d):
                    logs[m, cell] += logs[m + 2, cell]
            _fill(logs[0], logs[1], k, own, own_base)
        for c in range(k):
            base[c] += np.log(sizes[c] / weight)
        for i in range(n):
            dot_products(rows, i, table, dots)
            if bayes:
                dot_products(rows, i, own, more)
            top, share = -np.inf, min(rows.weights[i], 1.0)
            for c in range(k):
                dots[c] += base[c] - share * members[i, c] * (own_base[c] + more[c])
                top = max(top, dots[c])
            tops[i] = top
            for c in range(k):
                scores[i, c] = odds[i * k + c] = dots[c] - top
        _exp(odds)
        moved, pace = 0.0, 0.6 if bayes else 1.0  # undamped, leaving rows out can oscillate
        for i in range(n):
            total, change = 0.0, 0.0
            for c in range(k):
                total += odds[i * k + c]
            sums[i], scale = total, 1 / total
            for c in range(k):
                gap = odds[i * k + c] * scale - members[i, c]
                members[i, c] += pace * gap
                change += abs(gap)
            moved += rows.weights[i] * change * k / weight
        if not bayes:
            _log(sums, odds)
            fit = 0.0
            for i in range(n):
                fit += rows.weights[i] * (tops[i] + odds[i])
            if fit - before < tolerance or step == passes:
                break
            before = fit
    if bayes:
        for c in range(k):
            fit += sizes[c] * np.log(sizes[c] / weight)
        for i in range(n):
            for c in range(k):
                if members[i, c] > 1e-7:
                    fit -= rows.weights[i] * members[i, c] * np.log(members[i, c])
    return fit, scores, moments[0].copy().reshape(k, d), sizes


@fast
def drop_losses(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the log-likelihood lost if each class's patterns had to go to the other classes."""
    n, k = scores.shape
    losses = np.zeros(k)
    for i in range(n):
        best, second, rest = 0, -np.inf, 0.0
        for c in range(k):
            if scores[i, c] > scores[i, best]:
                best = c
        for c in range(k):
            if c != best:
                second = max(second, scores[i, c])
        for c in range(k):
            if c != best and scores[i, c] > second - 6:
                rest += np.exp(scores[i, c] - second)
        total = 1 + rest * np.exp(second)
        losses[best] += weights[i] * (np.log(total / rest) - second)
        for c in range(k):
            if c != best and scores[i, c] > -6:
                losses[c] -= weights[i] * np.log(1 - np.exp(scores[i, c]) / total)
    return losses


@fast
def without(members: np.ndarray, scores: np.ndarray, gone: int) -> np.ndarray:
    """Return memberships in which one class's share of each pattern goes to the next best."""
    n, k = scores.shape
    kept = np.zeros((n, padded(k - 1)))
    for i in range(n):
        heir, top = 0, -np.inf
        for c in range(k - 1):
            old = c + (c >= gone)
            kept[i, c] = members[i, old]
            if scores[i, old] > top:
                heir, top = c, scores[i, old]
        kept[i, heir] += members[i, gone]
    return kept
