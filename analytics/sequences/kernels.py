"""Pattern growth after PrefixSpan (Pei et al., 2001), and the test for closed patterns.

Patterns form a tree, held in the order of a depth-first walk as three arrays: the code that a
node adds, its depth (the number of items) and its support.
"""

import heapq

import numpy as np

from analytics.clustering.kernels import kernel
from analytics.sequences.database import Database

_LONG = 2**31


@kernel
def _count(db: Database, ends: np.ndarray, tally: np.ndarray, seen: np.ndarray) -> tuple[int, int]:
    """Count each extension into `tally` (last sequence, support, entries).

    Return how many codes were listed in `seen`, and how many entries were read.
    """
    item, n, done, read = db.item, 0, 0, 0
    if db.first_only:
        for e in ends:
            stop = db.reach[np.uint32(e)]
            read += stop - e
            for j in range(e + 1, stop):
                code = np.uint32(2 * item[np.uint32(j)])
                seen[n] = code
                n += tally[code, 1] == 0
                tally[code, 1] += tally[code, 0] != e
                tally[code, 0] = e
        return n, read
    for e in ends:
        s, middle, stop = db.owner[e], db.step_end[e], db.reach[e]
        for joined in range(2):
            start, end = (e + 1, middle) if joined else (max(middle, done), stop)
            read += end - start + 1
            for j in range(start, end):
                code = np.uint32(2 * item[np.uint32(j)] + joined)
                if tally[code, 2] == 0:
                    seen[n] = code
                    n += 1
                tally[code, 1] += tally[code, 0] != s
                tally[code, 0] = s
                tally[code, 2] += 1
        done = stop
    return n, read


@kernel
def _place(
    db: Database, ends: np.ndarray, tally: np.ndarray, cursor: np.ndarray, arena: np.ndarray
) -> None:
    """Write where each extension ends, from its `cursor` on; -1 there marks one not wanted."""
    item, done = db.item, 0
    if db.first_only:
        # Every entry is written, the unwanted to a spare place: a branch here is mispredicted.
        spare = len(arena) - 1
        for e in ends:
            for j in range(e + 1, db.reach[np.uint32(e)]):
                code = np.uint32(2 * item[np.uint32(j)])
                at = cursor[code]
                wanted = (at >= 0) & (tally[code, 0] != e)
                arena[np.uint32(spare + wanted * (at - spare))] = j
                tally[code, 0], cursor[code] = e, at + wanted
        return
    for e in ends:
        middle, stop = db.step_end[e], db.reach[e]
        for joined in range(2):
            start, end = (e + 1, middle) if joined else (max(middle, done), stop)
            for j in range(start, end):
                code = np.uint32(2 * item[np.uint32(j)] + joined)
                at = cursor[code]
                if at >= 0:
                    arena[at] = j
                    cursor[code] = at + 1
        done = stop


@kernel
def _always_skips(db: Database, before: np.ndarray, ends: np.ndarray, runs: np.ndarray) -> bool:
    """Whether one item precedes the last step in every match, so nothing below is closed.

    This is the last period of BIDE's BackScan (Wang and Han, 2004). `runs` is left as zeros.
    """
    at, alive, first = 0, True, 0
    for n, e in enumerate(ends):
        while db.owner[before[at]] != db.owner[e]:
            at += 1
        first = first if n else before[at] + 1
        alive = False
        for j in range(before[at] + 1, e):
            if runs[db.item[j]] == n:
                runs[db.item[j]], alive = n + 1, True
        if not alive:
            break
    for j in range(first, ends[0]):
        runs[db.item[j]] = 0
    return alive


@kernel
def grow(
    db: Database,
    arena: np.ndarray,
    least: int,
    lengths: tuple[int, int],
    top_k: int,
    prune: bool,
    most: int,
    budget: int,
) -> tuple[np.ndarray, int, int]:
    """Return the tree (nodes x 3), the budget left, and the highest support below `least`.

    The budget is negative if it, the `most` nodes or the `arena` ran out. With `top_k`, nodes
    that cannot be among the best by support and then shortness are left out as they are found.
    """
    width = 2 * (db.item.max() + 1)
    tally, seen = np.zeros((width, 3), np.int32), np.empty(width, np.int64)
    cursor, runs = np.full(width, -1, np.int32), np.zeros(width, np.int32)
    tally[:, 0] = -1
    tree, size, missed, n = np.empty((most, 3), np.int32), 0, 0, len(db.heads)
    arena[:n] = db.heads
    best = [0]
    # Code, depth, support, own ends, the parent's ends, and the first free place in the arena.
    stack = [(0, 0, n, 0, n, 0, 0, n)]
    while stack:
        code, depth, support, low, high, up_low, up_high, free = stack.pop()
        if support * _LONG - depth < best[0]:
            continue
        if depth:
            if prune and _always_skips(db, arena[up_low:up_high], arena[low:high], runs):
                continue
            if size == most:
                return tree[:0], -1, missed
            tree[size, 0], tree[size, 1], tree[size, 2] = code, depth, support
            size += 1
        if depth == lengths[1]:
            continue
        kinds, read = _count(db, arena[low:high], tally, seen)
        budget -= read
        children = []
        for code in seen[:kinds]:
            support = int(tally[code, 1])
            rank = support * _LONG - depth - 1
            if support < least:
                missed = max(missed, support)
            elif rank >= best[0]:
                children.append(support * _LONG - code)
                if top_k and depth + 1 >= lengths[0]:
                    if len(best) < top_k:
                        heapq.heappush(best, rank)
                    else:
                        heapq.heappushpop(best, rank)
        children.sort()  # the most frequent is taken first, which raises the bar for top-k soonest
        last, top = depth + 1 == lengths[1], free
        for child in children:
            top += 0 if last else tally[-child % _LONG, 1 if db.first_only else 2]
        if budget < 0 or top >= len(arena):
            return tree[:0], -1, missed
        for child in children:
            code = -child % _LONG
            stop = free + (0 if last else tally[code, 1 if db.first_only else 2])
            stack.append((code, depth + 1, (child + code) // _LONG, free, stop, low, high, top))
            cursor[code], tally[code, 0], free = free, -1, stop
        if children and not last:
            _place(db, arena[low:high], tally, cursor, arena)
        for code in seen[:kinds]:
            tally[code, 0], tally[code, 1], tally[code, 2], cursor[code] = -1, 0, 0, -1
    return tree[:size].copy(), budget, missed


@kernel
def closed(tree: np.ndarray, budget: int) -> tuple[np.ndarray, int]:
    """Mark the nodes that no longer pattern with the same support contains.

    From the longest down, each closed pattern walks the part of the tree that it contains.
    """
    n = len(tree)
    keep = np.ones(n, np.bool_)
    if n == 0:
        return keep, budget
    longest = tree[:, 1].max()
    parent, after, path = np.empty(n, np.int64), np.full(n, n), np.full(longest + 1, -1)
    for node in range(n):
        depth = tree[node, 1]
        for d in range(depth, tree[node - 1, 1] + 1 if node else 0):
            after[path[d]] = node
        parent[node], path[depth] = path[depth - 1], node
    codes, within = np.empty(longest, np.int64), np.full(tree[:, 0].max() // 2 + 1, -1)
    ends = np.zeros((longest + 1, longest), np.bool_)
    for whole in np.argsort(-tree[:, 1]):
        if not keep[whole]:
            continue
        length, support, node = tree[whole, 1], tree[whole, 2], whole
        for i in range(length - 1, -1, -1):
            codes[i], within[tree[node, 0] >> 1] = tree[node, 0], whole
            node = parent[node]
        node = 0
        while node < n:
            code, depth, found = tree[node, 0], tree[node, 1], False
            budget -= 1
            if tree[node, 2] < support:  # siblings come in falling support
                node = after[parent[node]] if depth > 1 else n
                continue
            if depth < length and within[code >> 1] == whole:
                budget -= length
                earlier_step, this_step = depth == 1, False
                for i in range(length):
                    if not codes[i] & 1:
                        earlier_step, this_step = earlier_step or this_step, False
                    allowed = this_step if code & 1 else earlier_step
                    ends[depth, i] = allowed and codes[i] >> 1 == code >> 1
                    found |= ends[depth, i]
                    this_step |= ends[depth - 1, i]
            if found and tree[node, 2] == support:
                keep[node] = False
            node = node + 1 if found else after[node]
        if budget < 0:
            break
    return keep, budget
