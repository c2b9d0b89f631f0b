"""Hartigan's descent on weighted patterns, and moves out of its local minima."""

import numpy as np

from analytics.clustering.kernels import (
    SparseRows,
    add_row,
    dot_products,
    kernel,
    padded,
    plain,
    squared_lengths,
    totals,
    uniform,
)

START_PASSES = 8  # enough to tell a good start from a bad one
_NOISE = np.random.RandomState(0).gumbel(size=1024)  # this generator's stream never changes


@kernel
def descend(
    rows: SparseRows,
    members: np.ndarray,
    labels: np.ndarray,
    k: int,
    passes: int,
    heat: float,
    state: np.ndarray,
) -> float:
    """Move rows between clusters, in place, and return the within-cluster sum of squares.

    A row of weight w leaves a for b when d2(b) nb/(nb + w) < d2(a) na/(na - w). No cluster is
    emptied. With `heat`, costs carry noise that fades over the passes (simulated annealing).
    """
    sums, sizes = totals(rows, members, labels, k)
    lengths, dots = squared_lengths(sums), np.zeros(padded(k))
    counts = np.zeros(k, dtype=np.int64)
    for i in members:
        counts[labels[i]] += 1
    settled = 0
    for step in range(passes):
        temperature = heat * (1 - 0.7 * step / passes)
        for i in members:
            settled += 1
            if settled > len(members):
                break
            a, w, square = labels[i], rows.weights[i], rows.squares[i]
            if counts[a] == 1:
                continue
            dot_products(rows, i, sums, dots)
            n, b = sizes[a], a
            least = (square * n * n - 2 * dots[a] * n + lengths[a]) / (n * (n - w))
            least -= 1e-11 * (least + square)  # rounding must not move a row back and forth
            draw = int(uniform(state) * 1024) if heat > 0 else 0
            least -= temperature * _NOISE[(draw + a) & 1023]
            own, dots[a] = dots[a], -np.inf  # so that a cannot win twice
            for c in range(k):
                n = sizes[c]
                cost = ((square * n - 2 * dots[c]) * n + lengths[c]) / (n * (n + w))
                cost -= temperature * _NOISE[(draw + c) & 1023]
                b += (c - b) * (cost < least)  # a branch here would often be guessed wrong
                least = min(least, cost)
            dots[a] = own
            if b != a:
                lengths[a] += w * (w * square - 2 * dots[a])
                lengths[b] += w * (w * square + 2 * dots[b])
                add_row(rows, i, -w, sums, a)
                add_row(rows, i, w, sums, b)
                sizes[a] -= w
                sizes[b] += w
                counts[a] -= 1
                counts[b] += 1
                labels[i], settled = b, 0
        if settled >= len(members):
            break
    error = 0.0
    for i in members:
        error += rows.weights[i] * rows.squares[i]
    for c in range(k):
        error -= lengths[c] / sizes[c]
    return error


@kernel
def _seed(
    rows: SparseRows,
    members: np.ndarray,
    labels: np.ndarray,
    k: int,
    spread: bool,
    state: np.ndarray,
) -> None:
    """Label each member by the nearest of k distinct rows: k-means++ if `spread`, else uniform."""
    n = len(members)
    distance, odds, center = np.zeros(n), np.zeros(n), np.zeros(rows.width)
    for at in range(n):
        distance[at], odds[at] = np.inf, rows.weights[members[at]] if spread else 1.0
    for c in range(k):
        total = 0.0
        for at in range(n):
            total += odds[at]
        target, pick = uniform(state) * total, 0
        for at in range(n):
            if odds[at] > 0 and target >= 0:
                pick = at
                target -= odds[at]
        first = members[pick]
        labels[first], distance[pick], odds[pick] = c, -np.inf, 0.0
        for p in range(rows.starts[first], rows.starts[first + 1]):
            center[rows.columns[p]] = rows.values[p]
        for at in range(n):
            i = members[at]
            gap = rows.squares[i] + rows.squares[first]
            for p in range(rows.starts[i], rows.starts[i + 1]):
                gap -= 2 * rows.values[np.uint64(p)] * center[rows.columns[np.uint64(p)]]
            if gap < distance[at]:
                distance[at], labels[i] = gap, c
                if spread:
                    odds[at] = max(rows.weights[i] * gap, 1e-300)
        for p in range(rows.starts[first], rows.starts[first + 1]):
            center[rows.columns[p]] = 0.0


@kernel
def best_start(
    rows: SparseRows,
    members: np.ndarray,
    k: int,
    starts: int,
    spread: bool,
    passes: int,
    state: np.ndarray,
) -> tuple[np.ndarray, float]:
    """Return the labels and sum of squares of the best of several starts."""
    n = len(rows.weights)
    best, labels, least = np.zeros(n, dtype=np.int64), np.zeros(n, dtype=np.int64), np.inf
    for _ in range(starts):
        _seed(rows, members, labels, k, spread, state)
        error = descend(rows, members, labels, k, passes, 0.0, state)
        if error < least:
            best, labels, least = labels, best, error
    return best, least


@kernel
def jumps(
    rows: SparseRows, labels: np.ndarray, error: float, k: int, tries: int, state: np.ndarray
) -> tuple[np.ndarray, float]:
    """Try moving a random centre to a badly fitted row; keep each jump that lowers the error."""
    n = len(labels)
    everyone, trial, dots = np.arange(n), labels.copy(), np.zeros(padded(k))
    other, odds, changed = labels.copy(), np.zeros(n), True
    for _ in range(tries):
        if changed:
            sums, sizes = totals(rows, everyone, labels, k)
            lengths, total = squared_lengths(sums), 0.0
            for i in range(n):
                dot_products(rows, i, sums, dots)
                least = np.inf
                for c in range(k):
                    gap = rows.squares[i] + (lengths[c] / sizes[c] - 2 * dots[c]) / sizes[c]
                    if c == labels[i]:
                        total += rows.weights[i] * max(gap, 0.0)
                    elif gap < least:
                        least, other[i] = gap, c
                odds[i] = total
        gone, target, pick, left = int(uniform(state) * k), uniform(state) * odds[n - 1], 0, 0
        while odds[pick] < target:
            pick += 1
        for i in range(n):
            trial[i] = other[i] if labels[i] == gone else labels[i]
        for i in range(n):
            left += trial[i] == trial[pick]
        changed = False
        if left > 1:
            trial[pick] = gone
            jumped = descend(rows, everyone, trial, k, plain(START_PASSES), 0.0, state)
            if jumped < error * (1 - 1e-12):
                labels, trial, error, changed = trial, labels, jumped, True
    return labels, error


@kernel
def halve_each(
    rows: SparseRows, members: np.ndarray, labels: np.ndarray, k: int, state: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return how far halving each cluster lowers the sum of squares, and each row's half."""
    sums, sizes = totals(rows, members, labels, k)
    lengths, inside, halves = squared_lengths(sums), members.copy(), labels.copy()
    two, passes, gains = plain(2), plain(START_PASSES), np.zeros(k)
    for c in range(k):
        n, error, gains[c] = 0, -lengths[c] / sizes[c], -np.inf
        for i in members:
            if labels[i] == c:
                inside[n], halves[i] = i, 0
                n += 1
                error += rows.weights[i] * rows.squares[i]
        if n > 1:
            _seed(rows, inside[:n], halves, two, n > 1, state)
            gains[c] = error - descend(rows, inside[:n], halves, two, passes, 0.0, state)
    return gains, halves


@kernel
def split_and_merge(
    rows: SparseRows, members: np.ndarray, labels: np.ndarray, k: int, state: np.ndarray
) -> tuple[np.ndarray, bool]:
    """Return labels in which one cluster is halved and then the two closest are joined.

    The cluster halved is the one that gains most; its halves are not joined again. Also returns
    whether the gain is near enough to the cost for a descent to be worth its time.
    """
    gains, halves = halve_each(rows, members, labels, k, state)
    trial, split = labels.copy(), 0
    for c in range(k):
        if gains[c] > gains[split]:
            split = c
    for i in members:
        if labels[i] == split and halves[i] == 1:
            trial[i] = k
    sums, sizes = totals(rows, members, trial, k + 1)
    least, kept, gone = np.inf, 0, 0
    for b in range(k + 1):
        for a in range(b):
            gap = 0.0
            for j in range(rows.width):
                gap += (sums[j, a] * sizes[b] - sums[j, b] * sizes[a]) ** 2
            cost = gap / (sizes[a] * sizes[b] * (sizes[a] + sizes[b]))
            if cost < least and not (a == split and b == k):
                least, kept, gone = cost, a, b
    for i in members:
        if trial[i] == gone:
            trial[i] = kept
        elif trial[i] == k:
            trial[i] = gone
    return trial, gains[split] > 0.2 * least


@kernel
def noise_variance(rows: SparseRows, members: np.ndarray, labels: np.ndarray, k: int) -> float:
    """Return a typical variable's variance within clusters; near-constant ones count little."""
    sums, sizes = totals(rows, members, labels, k)
    within, n = np.zeros(rows.width), 0.0
    for i in members:
        n += rows.weights[i]
        for p in range(rows.starts[i], rows.starts[i + 1]):
            within[rows.columns[p]] += rows.weights[i] * rows.values[p] ** 2
    first = second = 0.0
    for j in range(rows.width):
        for c in range(k):
            within[j] -= sums[j, c] ** 2 / sizes[c]
        first += within[j]
        second += within[j] ** 2
    return second / first / n if first > 0 else 0.0
