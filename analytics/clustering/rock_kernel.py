"""ROCK's kernels: neighbours, links and merging, over weighted 0/1 patterns.

Rows arrive as packed bits, words x rows, so that loops over rows run on vectors.
"""

import numpy as np

from analytics.clustering.kernels import inlined, kernel

# A ratio of counts that equals theta must pass however theta was rounded. Unequal ratios of
# counts differ by far more than this.
_SLACK = 1e-9


@inlined
def _popcount(x: np.uint64) -> np.uint64:
    """Count the ones in a word. LLVM turns this form into one instruction."""
    x = x - ((x >> np.uint64(1)) & np.uint64(0x5555555555555555))
    x = (x & np.uint64(0x3333333333333333)) + ((x >> np.uint64(2)) & np.uint64(0x3333333333333333))
    x = (x + (x >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (x * np.uint64(0x0101010101010101)) >> np.uint64(56)


@kernel
def _similarities(
    new: np.ndarray, i: int, bits: np.ndarray, ones: np.ndarray, out: np.ndarray
) -> None:
    """Write the Jaccard similarity of row i of `new` with each row of `bits` to `out`."""
    own = 0.0
    for j in range(len(out)):
        out[j] = 0.0
    for word in range(len(bits)):
        x = new[word, i]
        own += _popcount(x)
        for j in range(len(out)):
            out[j] += np.int32(_popcount(x & bits[word, j]))
    for j in range(len(out)):
        either = own + ones[j] - out[j]
        out[j] = out[j] / either if either > 0 else 1.0


@kernel
def closeness(
    bits: np.ndarray, ones: np.ndarray, weights: np.ndarray, thetas: np.ndarray
) -> np.ndarray:
    """Return, for each pair of patterns, how many of the rising `thetas` make them neighbours.

    A pattern neighbours itself only if it has duplicates.
    """
    n = len(weights)
    close, similarity = np.zeros((n, n), dtype=np.uint8), np.zeros(n)
    for i in range(n):
        _similarities(bits, i, bits, ones, similarity)
        similarity[i] = 1.0 if weights[i] > 1 else -1.0
        for theta in thetas:
            passed = 0
            for j in range(n):
                near = similarity[j] >= theta - _SLACK
                close[i, j] += near
                passed += near
            if not passed:
                break
    return close


@kernel
def chain(close: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Order the patterns so that, at every theta, those that links can join are consecutive.

    Returns the order and each pattern's closeness to those before it: a new group starts wherever
    that is below theta's rank. Linked patterns are two steps apart in the neighbour graph, so this
    is Prim's spanning tree on a graph with each pattern twice, as an end and as a middle.
    """
    n = len(close)
    order, joins = np.zeros(n, dtype=np.int64), np.zeros(n, dtype=np.int64)
    reach = np.zeros((2, n), dtype=np.uint8)  # 1 + closeness to the tree; 0 once in it
    for j in range(n):
        reach[0, j] = reach[1, j] = 1
    side, i, weakest, found = 0, 0, 0, 0
    while True:
        reach[side, i] = 0
        if side == 0:
            order[found], joins[found] = i, weakest
            found, weakest = found + 1, 255
            if found == n:
                return order, joins
        other, row = reach[1 - side], close[i]
        for j in range(n):
            other[j] = max(other[j], np.uint8(row[j] + 1)) if other[j] else np.uint8(0)
        ends = middles = np.uint8(0)
        for j in range(n):
            ends, middles = max(ends, reach[0, j]), max(middles, reach[1, j])
        side, strongest = (0, ends) if ends >= middles else (1, middles)
        i, weakest = 0, min(weakest, int(strongest) - 1)
        while reach[side, i] != strongest:
            i += 1


@kernel
def _links(
    close: np.ndarray, rank: int, weights: np.ndarray, members: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Count the links between patterns, group by group.

    `members` lists the patterns by group, and the group at position a stops before `ends[a]`.
    The links of positions a < b are at `base[a] + b`; returns (links, base).
    """
    n = len(members)
    base, size = np.zeros(n, dtype=np.int64), 0
    for a in range(n):
        base[a] = size - a - 1
        size += ends[a] - a - 1
    links, first = np.zeros(size), 0
    while first < n:
        width = ends[first] - first
        near = np.zeros((n, width), dtype=np.uint8)
        for a in range(width if width > 1 else 0):
            row = close[members[first + a]]
            for t in range(n):
                if row[t] >= rank:
                    near[t, a] = 1
        shared = np.zeros(width, dtype=np.float32)  # exact up to 16 million attempts
        for a in range(width - 1):
            i, later = members[first + a], shared[a + 1 :]
            for t in range(n):
                if close[i, t] >= rank:
                    weight, others = np.float32(weights[t]), near[t, a + 1 :]
                    for b in range(len(later)):
                        later[b] += weight * np.float32(others[b])
            for b in range(a + 1, width):
                j = members[first + b]
                # Neither row of a pair is one of the pair's shared neighbours.
                count = shared[b] - near[i, b] * (int(weights[i] > 1) + int(weights[j] > 1))
                links[base[first + a] + first + b] = count * weights[i] * weights[j]
                shared[b] = 0
        first += width
    return links, base


@inlined
def _goodness(links: float, na: float, nb: float, exponent: float, powers: np.ndarray) -> float:
    """Return links over the number expected. `powers` spares the powers of whole sizes."""
    if na + nb < len(powers):
        expected = powers[np.uint32(na + nb)] - (powers[np.uint32(na)] + powers[np.uint32(nb)])
    else:
        expected = (na + nb) ** exponent - (na**exponent + nb**exponent)
    return links / max(expected, 1e-12)


@kernel
def _promote(tree: np.ndarray, best: np.ndarray, members: np.ndarray, a: int) -> None:
    """Replay position a's matches in the tournament whose winner, `tree[1]`, merges next."""
    node = (len(best) + a) // 2
    while node:
        x, y = tree[2 * node], tree[2 * node + 1]
        wins = best[x] > best[y] or (best[x] == best[y] and members[x] < members[y])
        tree[node] = x if wins else y
        node //= 2


@kernel
def merge(
    close: np.ndarray,
    rank: int,
    weights: np.ndarray,
    members: np.ndarray,
    ends: np.ndarray,
    exponent: float,
    powers: np.ndarray,
) -> np.ndarray:
    """Merge the best pair until no links are left; return the pairs (kept, absorbed) in order.

    Each cluster remembers its best later partner. When a merge makes that an overestimate it is
    marked stale, and looked for again only if it comes to the top.
    """
    n = len(members)
    links, base = _links(close, rank, weights, members, ends)
    sizes, best = np.zeros(n), np.zeros(n)
    partner, firsts = np.zeros(n, dtype=np.int64), np.zeros(n, dtype=np.int64)
    tree, history = np.zeros(2 * n, dtype=np.int64), np.zeros((n, 2), dtype=np.int64)
    for a in range(n):
        sizes[a], best[a], partner[a], tree[n + a] = weights[members[a]], np.inf, -1, a
        firsts[a] = firsts[a - 1] if a and ends[a] == ends[a - 1] else a
    for a in range(n):
        _promote(tree, best, members, a)
    done = 0
    while best[tree[1]] > 0:
        a = tree[1]
        b = partner[a]
        if b < 0:
            best[a] = 0.0
            for c in range(a + 1, ends[a]):
                if links[base[a] + c] > 0:
                    good = _goodness(links[base[a] + c], sizes[a], sizes[c], exponent, powers)
                    if good > best[a]:
                        best[a], partner[a] = good, c
            _promote(tree, best, members, a)
            continue
        history[done, 0], history[done, 1] = members[a], members[b]
        done += 1
        sizes[a] += sizes[b]
        sizes[b] = best[b] = links[base[a] + b] = 0.0
        best[a], partner[a] = np.inf, -1
        _promote(tree, best, members, b)
        _promote(tree, best, members, a)
        for c in range(firsts[a], ends[a]):
            if c == a or sizes[c] == 0:
                continue
            with_a, with_b = base[min(a, c)] + max(a, c), base[min(b, c)] + max(b, c)
            links[with_a] += links[with_b]
            links[with_b] = 0.0
            if partner[c] == a or partner[c] == b:
                partner[c] = -1
            if c < a and links[with_a] > 0:
                good = _goodness(links[with_a], sizes[a], sizes[c], exponent, powers)
                if good > best[c]:
                    best[c], partner[c] = good, a
                    _promote(tree, best, members, c)
                elif good == best[c]:
                    partner[c] = -1
    return history[:done]


@kernel
def cut(history: np.ndarray, n: int, k: int) -> np.ndarray:
    """Return each pattern's cluster once k are left, or when the merges run out."""
    labels = np.arange(n)
    for step in range(min(n - k, len(history)) - 1, -1, -1):
        labels[history[step, 1]] = labels[history[step, 0]]
    return labels


@kernel
def place(
    new: np.ndarray,
    bits: np.ndarray,
    ones: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    worth: np.ndarray,
    theta: float,
    force: bool,
) -> np.ndarray:
    """Give each new row the cluster with the highest (neighbours in it) x `worth`.

    A row with no such neighbour gets -1, or with `force` the cluster of the most similar row.
    """
    result, similarity = np.zeros(new.shape[1], dtype=np.int64), np.zeros(len(labels))
    neighbours = np.zeros(len(worth))
    for i in range(len(result)):
        _similarities(new, i, bits, ones, similarity)
        closest = 0
        for j in range(len(labels)):
            if similarity[j] >= theta - _SLACK:
                neighbours[labels[j]] += weights[j]
            if similarity[j] > similarity[closest]:
                closest = j
        result[i], most = labels[closest] if force else -1, 0.0
        for c in range(len(worth)):
            if neighbours[c] * worth[c] > most:
                result[i], most = c, neighbours[c] * worth[c]
            neighbours[c] = 0.0
    return result
