"""Between a panel's answers and the strategies: likelihoods one way, and counts the other.

Tables have a padded column for each strategy, and `lapses` stacks a k-row matrix for each step.
"""

import numpy as np

from analytics.clustering.kernels import LANES, kernel
from analytics.lasting.panel import Panel
from analytics.lasting.vectors import at, each, larger, put

_LEFT = 0.02
"""The least share of a count that is left when an attempt is taken out of it."""
_IN_A_PRODUCT = 24  # answers, before a product could underflow
_SMALL, _TINY = 1e-20, 1e-100


@kernel
def tally(panel: Panel, shares: np.ndarray, with_squares: bool, counts: np.ndarray) -> None:
    """Add to `counts` (3 x cells) the yeses, trials and squares, by each pattern's `shares`."""
    yeses, trials, squares = counts[0], counts[1], counts[2]
    bounds, cell, yes, out_of = panel.bounds, panel.cell, panel.yes, panel.trials
    for p in range(len(shares)):
        for c in range(0, shares.shape[1], LANES):
            share = at(shares, p, c)
            for e in range(np.uint64(bounds[p]), np.uint64(bounds[p + 1])):
                put(yeses, cell[e], c, at(yeses, cell[e], c) + share * yes[e])
                put(trials, cell[e], c, at(trials, cell[e], c) + share * out_of[e])
                if with_squares:
                    put(squares, cell[e], c, at(squares, cell[e], c) + share * (yes[e] * yes[e]))


@kernel
def likelihoods(
    panel: Panel,
    plain: np.ndarray,
    tables: np.ndarray,
    own: np.ndarray,
    products: np.ndarray,
    logs: np.ndarray,
) -> None:
    """Write each pattern's likelihood under each strategy, as `products` times e to the `logs`.

    `tables` (5 x cells) holds the rate and the attempts behind it. For a cell that is not a `plain`
    yes or no, it also holds `base`, `slope` and `bend`: the log-likelihood of y out of n is
    n base + y slope + y^2 bend, where bend is 0 unless y is a number.

    `own` is the weight of itself that a pattern takes out of the rates first. It would otherwise
    hold itself in its strategy, and flatter the fit.
    """
    rates, behind, base, slope, bend = tables[0], tables[1], tables[2], tables[3], tables[4]
    bounds, cell, yes, out_of = panel.bounds, panel.cell, panel.yes, panel.trials
    for p in range(len(own)):
        for c in range(0, own.shape[1], LANES):
            weight, above, below, total, factors = at(own, p, c), each(1.0), each(1.0), each(0.0), 0
            for j in range(c, c + LANES):
                logs[p, j] = 0.0
            for e in range(np.uint64(bounds[p]), np.uint64(bounds[p + 1])):
                y, n, row = yes[e], out_of[e], cell[e]
                rate, size = at(rates, row, c), at(behind, row, c)
                if plain[np.uint64(row)]:
                    seen = ((1 - y) + (2 * y - 1) * rate) * size
                    left = larger(seen - weight, seen * _LEFT)
                    above, below = above * left, below * larger(size - weight, left)
                    factors += 1
                    if factors % _IN_A_PRODUCT == 0:
                        put(products, p, c, above / below)
                        above, below = each(1.0), each(1.0)
                        for j in range(c, c + LANES):
                            logs[p, j] += np.log(products[p, j])
                else:
                    curve, gap = at(bend, row, c), y - n * rate
                    total += n * at(base, row, c) + y * (at(slope, row, c) + y * curve)
                    # To first order, leaving an answer out costs its squared gap over the noise.
                    noise = -0.5 / curve if bend[row, 0] else rate * (1 - rate)
                    total += larger(0 - weight * gap * gap / (noise * size), each(-3 * n))
            put(products, p, c, above / below)
            put(logs, p, c, at(logs, p, c) + total)


@kernel
def scaled(
    real: np.ndarray, logged: bool, products: np.ndarray, logs: np.ndarray, scale: np.ndarray
) -> None:
    """Fold `logs` into `products`, less each pattern's `scale`, so that nothing underflows.

    `real` marks the columns that are not padding.
    """
    wide = products.shape[1]
    for p in range(len(products)):
        top, best = -np.inf if logged else 0.0, 0.0
        for j in range(wide if logged else 0):
            top = max(top, logs[p, j]) if real[j] else top
        for j in range(wide):
            if not real[j]:
                products[p, j] = 0.0
            elif logged:
                products[p, j] *= np.exp(logs[p, j] - top)
            best = max(best, products[p, j])
        scale[p] = top + (np.log(best) if best < _SMALL else 0.0)
        for j in range(wide):
            products[p, j] = products[p, j] / (best if best < _SMALL else 1.0) + _TINY * real[j]


@kernel
def with_lapses(
    played: np.ndarray, retry: np.ndarray, k: int, reversed_lapses: np.ndarray, emitted: np.ndarray
) -> None:
    """Fill `emitted` with each strategy's likelihood, when it may be played as another."""
    for p in range(len(played)):
        for c in range(0, played.shape[1], LANES):
            total = each(0.0)
            for j in range(k):
                total += played[p, j] * at(reversed_lapses, retry[p] * k + j, c)
            put(emitted, p, c, total)


@kernel
def gather(
    panel: Panel, members: np.ndarray, weights: np.ndarray, held: np.ndarray, squares: np.ndarray
) -> None:
    """Add each attempt's `members`, by its student's weight, and their squares to its pattern's."""
    starts, pattern = panel.starts, panel.pattern
    for s in range(len(weights)):
        for t in range(starts[s], starts[s + 1]):
            p = pattern[np.uint64(t)]
            for c in range(0, members.shape[1], LANES):
                share = at(members, t, c) * weights[s]
                put(held, p, c, at(held, p, c) + share)
                put(squares, p, c, at(squares, p, c) + share * share)


@kernel
def as_played(
    retry: np.ndarray,
    played: np.ndarray,
    emitted: np.ndarray,
    k: int,
    lapses: np.ndarray,
    shares: np.ndarray,
    squares: np.ndarray,
    lapsed: np.ndarray,
) -> None:
    """Turn `gather`'s sums from the strategy held into the one played, and add up the lapses."""
    held = np.zeros((3, k))
    for p in range(len(shares)):
        for i in range(k):
            held[0, i], held[1, i], held[2, i] = shares[p, i], squares[p, i], 1 / emitted[p, i]
        for c in range(0, shares.shape[1], LANES):
            total, square = each(0.0), each(0.0)
            for i in range(k):
                row = retry[p] * k + i
                part = at(lapses, row, c) * at(played, p, c) * held[2, i]
                put(lapsed, row, c, at(lapsed, row, c) + held[0, i] * part)
                total += held[0, i] * part
                square += held[1, i] * part * part
            put(shares, p, c, total)
            put(squares, p, c, square)
