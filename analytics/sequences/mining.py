"""Frequent sequential patterns, in bounded time and memory."""

import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.sequences import kernels
from analytics.sequences.database import Codes, Database, encode, steps_of

MAX_PATTERNS = 1_000_000
MAX_WORK = 3_000_000_000
"""The most events that one search may read: some seconds' worth."""
MAX_HELD = 50_000_000
"""The most matches held at once, beyond four for each event."""
MAX_ITEMS = 20_000_000
"""The most events in all the patterns of one result."""


class TooManyPatterns(InputError):
    """The search was stopped at a limit. The message says what to change."""


def frequent_patterns(
    sequences: Iterable[Iterable[Any]],
    min_support: float = 2,
    max_gap: int | None = None,
    *,
    min_length: int = 1,
    max_length: int | None = None,
    closed: bool = False,
    top_k: int | None = None,
) -> pd.DataFrame:
    """Return the patterns that enough sequences hold, the most frequent and then shortest first.

    Parameters
    ----------
    sequences : each a list of steps. A step is an event, or a set of simultaneous events.
    min_support : an integer counts sequences; a float up to 1.0 is a share of them.
    max_gap : the most steps skipped between two steps of a pattern. None allows any number.
    min_length, max_length : limits on the number of events in a pattern.
    closed : leave out a pattern if a longer one contains it and has the same support.
    top_k : keep only this many.

    Returns
    -------
    `pattern` (a tuple of events, or of frozensets if any step was a set) and `support`.

    Examples
    --------
    >>> import analytics as pl
    >>> found = pl.frequent_patterns(["abc", "ac", "bc"], min_support=2, min_length=2)
    >>> sorted(zip(found["pattern"], found["support"].tolist()))
    [(('a', 'c'), 2), (('b', 'c'), 2)]
    """
    check_limits(min_support, max_gap, min_length, max_length, top_k)
    db, names, sets = encode(sequences, max_gap)
    tree, rows = search(db, min_support, min_length, max_length, closed, top_k)
    if sets:
        found: list[Any] = [tuple(map(frozenset, steps_of(c, names))) for c in spell(tree, rows)]
    else:
        found = spell(tree, rows, [name for name in names for _ in range(2)])
    return pd.DataFrame(
        {"pattern": pd.Series(found, dtype=object), "support": tree[rows, 2].astype(np.int64)}
    )


def check_whole(name: str, value: Any, low: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < low:
        raise InputError(f"{name} must be a whole number of at least {low}, not {value!r}.")


def check_limits(
    min_support: Any, max_gap: Any, min_length: Any, max_length: Any, top_k: Any
) -> None:
    number = isinstance(min_support, Real) and not isinstance(min_support, bool)
    if not (number and min_support > 0 and (isinstance(min_support, Integral) or min_support <= 1)):
        raise InputError(
            "min_support must be a whole number of sequences from 1, or a share of them such as "
            f"0.05, not {min_support!r}."
        )
    check_whole("min_length", min_length, 1)
    optional = ("max_gap", max_gap, 0), ("max_length", max_length, min_length), ("top_k", top_k, 1)
    for name, value, low in optional:
        if value is not None:
            check_whole(name, value, low)


def search(
    db: Database,
    min_support: float,
    min_length: int,
    max_length: int | None,
    closed: bool,
    top_k: int | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the tree of patterns, and the rows of it that were asked for, best first."""
    n, size = len(db.heads), len(db.item)
    share = not isinstance(min_support, Integral)
    least = max(math.ceil(min_support * n - 1e-9), 1) if share else int(min_support)
    if least > n or size == n:
        return np.empty((0, 3), np.int32), np.empty(0, np.intp)
    longest = min(max_length or size, size)
    lengths = (int(min(min_length, size)), int(longest))
    # Pages of the arena that are never written cost no memory.
    arena = np.empty(min(2 * size * (longest + 1), 4 * size + MAX_HELD), np.int32)
    prune, budget = closed and db.first_only and max_length is None, MAX_WORK
    k = min(int(top_k or 0), MAX_PATTERNS + 1)

    def run(support: int, k: int, closed: bool) -> tuple[np.ndarray, np.ndarray | None, int]:
        nonlocal budget
        tree, left, missed = kernels.grow(
            db, arena, support, lengths, k, bool(prune and closed), MAX_PATTERNS, budget
        )
        keep = tree[:, 1] >= min_length
        if closed and left >= 0:
            whole, left = kernels.closed(tree, left)
            keep &= whole
        if left < 0 or tree[:, 1].sum() > MAX_ITEMS:
            budget //= 2
            return tree, None, missed
        budget, rows = left, np.flatnonzero(keep)
        return tree, rows[np.lexsort((tree[rows, 1], -tree[rows, 2]))], missed

    if closed and k:
        # Whether a pattern is closed is known only afterwards, so the support is lowered by turns.
        support = nearest = n
        while True:
            tree, rows, missed = run(support, 0, True)
            if rows is None and support < nearest:
                support = (support + nearest + 1) // 2
            elif rows is None or len(rows) >= k or missed < least:
                break
            else:
                nearest, support = missed, max(min(missed, int(support * 0.8)), least)
    else:
        tree, rows, _ = run(least, k, closed)
    if rows is not None:
        return tree, rows[:top_k]

    budget = MAX_WORK // 10
    tree, rows, _ = run(least, 1000, False)
    enough = n + 1 if rows is None or len(rows) < 1000 else tree[rows[999], 2] + 1
    advice = f" (at {enough:,} there are under 1,000 patterns)" if least < enough <= n else ""
    raise TooManyPatterns(
        f"A support of {least:,} in {n:,} sequences gives too many patterns, so the search was "
        f"stopped. Raise the support{advice}, lower the longest pattern (max_length) or the gap "
        f"(max_gap), or ask for {'fewer' if top_k else 'only the most frequent'} (top_k)."
    )


def spell(tree: np.ndarray, rows: np.ndarray, names: Sequence[Any] | None = None) -> list[Codes]:
    """Return the patterns at some rows of the tree, as codes or as the `names` of the codes."""
    added = tree[:, 0].tolist()
    prefixes: list[tuple[Any, ...]] = [()] * (tree[:, 1].max(initial=0) + 1)
    patterns = []
    parts = added if names is None else map(names.__getitem__, added)
    for part, depth in zip(parts, tree[:, 1].tolist(), strict=True):
        prefixes[depth] = pattern = (*prefixes[depth - 1], part)
        patterns.append(pattern)
    return list(map(patterns.__getitem__, rows.tolist()))
