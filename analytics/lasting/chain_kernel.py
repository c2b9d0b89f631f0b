"""The forward and backward passes over each student's attempts.

Tables have a padded column for each strategy. `moves` stacks a k-row matrix for each kind of step,
and attempt t is reached by the one numbered `step[t]`. A few students are walked side by side,
since each step must wait for the one before it and the processor would otherwise stand idle.
"""

import numpy as np

from analytics.clustering.kernels import LANES, kernel
from analytics.lasting.vectors import added, at, each, put

_ABREAST = 4


@kernel
def _longest(starts: np.ndarray, low: int, high: int) -> int:
    longest = 0
    for s in range(low, high):
        longest = max(longest, starts[s + 1] - starts[s])
    return longest


@kernel
def forward(
    starts: np.ndarray,
    pattern: np.ndarray,
    step: np.ndarray,
    emitted: np.ndarray,
    k: int,
    first: np.ndarray,
    moves: np.ndarray,
    so_far: np.ndarray,
    chance: np.ndarray,
) -> None:
    """Fill `so_far` (a row for each attempt) with probabilities given the student's past alone.

    `chance` gets each attempt's likelihood given that past. `emitted` has a row for each pattern,
    and `first` one for all students or for each.
    """
    wide, students = emitted.shape[1], len(starts) - 1
    for low in range(0, students, _ABREAST):
        high = min(low + _ABREAST, students)
        for turn in range(_longest(starts, low, high)):
            for s in range(low, high):
                t = starts[np.uint64(s)] + turn
                if t >= starts[np.uint64(s + 1)]:
                    continue
                p, rows, total = pattern[np.uint64(t)], step[np.uint64(t)] * k, each(0.0)
                for c in range(0, wide, LANES):
                    ahead = each(0.0) if turn else at(first, min(s, len(first) - 1), c)
                    for i in range(k if turn else 0):
                        ahead += so_far[np.uint64(t - 1), np.uint64(i)] * at(moves, rows + i, c)
                    ahead *= at(emitted, p, c)
                    total += ahead
                    put(so_far, t, c, ahead)
                chance[np.uint64(t)] = found = added(total)
                for c in range(0, wide, LANES):
                    put(so_far, t, c, at(so_far, t, c) * (1 / found))


@kernel
def backward(
    starts: np.ndarray,
    pattern: np.ndarray,
    step: np.ndarray,
    emitted: np.ndarray,
    k: int,
    reversed_moves: np.ndarray,
    weights: np.ndarray,
    members: np.ndarray,
    chance: np.ndarray,
    moved: np.ndarray,
) -> None:
    """Turn `members` from `forward`'s `so_far` into probabilities given the student's whole play.

    `reversed_moves` is `moves` with each matrix transposed. `moved` has that shape, or stacks it
    for each student. Times `moves`, it comes to the expected moves, by the students' `weights`.
    """
    wide, students = emitted.shape[1], len(starts) - 1
    later, sent = np.ones((_ABREAST, wide)), np.zeros((_ABREAST, wide))
    apart = len(reversed_moves) if len(moved) > len(reversed_moves) else 0
    for low in range(0, students, _ABREAST):
        high = min(low + _ABREAST, students)
        for turn in range(_longest(starts, low, high)):
            for s in range(low, high):
                t, own = starts[np.uint64(s + 1)] - 1 - turn, s - low
                if t < starts[np.uint64(s)]:
                    continue
                p, rows = pattern[np.uint64(t)], step[np.uint64(t)] * k
                scale, weight = 1 / chance[np.uint64(t)], weights[np.uint64(s)]
                for c in range(0, wide, LANES):
                    after = at(later, own, c) if turn else each(1.0)
                    put(members, t, c, at(members, t, c) * after)
                    put(sent, own, c, after * at(emitted, p, c) * scale)
                for c in range(0, wide if t > starts[np.uint64(s)] else 0, LANES):
                    total, arriving = each(0.0), at(sent, own, c) * weight
                    for i in range(k):
                        total += sent[np.uint64(own), np.uint64(i)] * at(
                            reversed_moves, rows + i, c
                        )
                        row, share = apart * s + rows + i, members[np.uint64(t - 1), np.uint64(i)]
                        put(moved, row, c, at(moved, row, c) + share * arriving)
                    put(later, own, c, total)
