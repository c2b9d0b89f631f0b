"""Sequences as flat arrays, and finding a given pattern in them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from analytics.clustering.kernels import kernel
from analytics.errors import InputError

Codes = tuple[int, ...]
"""A pattern: twice each item's number, plus 1 where it shares a step with the item before."""

_SETS = (set, frozenset, list)


class Database(NamedTuple):
    """One entry per item of a step, after an empty entry (`heads`) that opens each sequence.

    After entry e, the rest of its step lies before `step_end[e]`, and the steps that may come
    next lie from there to `reach[e]`. `source` is the entry's position in the input.
    With `first_only`, a pattern's earliest match in a sequence is as good as any other.
    """

    item: np.ndarray
    owner: np.ndarray
    step_end: np.ndarray
    reach: np.ndarray
    heads: np.ndarray
    source: np.ndarray
    first_only: bool


def build(
    item: np.ndarray, sequence: np.ndarray, step: np.ndarray | None, n: int, max_gap: int | None
) -> Database:
    """Index items that are sorted by sequence (0 to n - 1).

    `step` rises through the whole input; None gives each item a step of its own.
    """
    source: np.ndarray = np.arange(len(item), dtype=np.int32)
    if step is not None and len(item):
        key = step.astype(np.int64) * (int(item.max()) + 1) + item
        source = np.unique(key, return_index=True)[1]
        item, sequence, step = item[source], sequence[source], step[source]
    step = source if step is None else step
    gap = len(item) if max_gap is None else min(max_gap, len(item))
    item, sequence, step, source = (
        np.require(a, np.int32, ["C", "W"]) for a in (item, sequence, step, source)
    )
    arrays = _index(item, sequence, step, source, n, gap)
    single = bool((np.diff(step) > 0).all())
    return Database._make((*arrays, single and max_gap is None))


@kernel
def _index(
    items: np.ndarray, sequence: np.ndarray, step: np.ndarray, rows: np.ndarray, n: int, gap: int
) -> tuple[np.ndarray, ...]:
    size = len(items) + n
    item, source = np.full(size, -1, np.int32), np.full(size, -1, np.int32)
    owner, heads = np.empty(size, np.int32), np.empty(n, np.int32)
    step_end, reach = np.empty(size, np.int32), np.empty(size, np.int32)
    ends = np.empty(len(items) + 1, np.int32)
    stop = 0
    for s in range(n):
        start = stop
        while stop < len(items) and sequence[stop] == s:
            stop += 1
        head, steps = start + s, 0
        heads[s], owner[head], step_end[head], reach[head] = head, s, head + 1, stop + s + 1
        for i in range(stop - 1, start - 1, -1):
            e = i + s + 1
            if i == stop - 1 or step[i] != step[i + 1]:
                ends[steps] = e + 1
                steps += 1
            item[e], owner[e], source[e] = items[i], s, rows[i]
            step_end[e], reach[e] = ends[steps - 1], ends[max(steps - 2 - gap, 0)]
    return item, owner, step_end, reach, heads, source


def encode(
    sequences: Iterable[Iterable[Any]], max_gap: int | None
) -> tuple[Database, list[Hashable], bool]:
    """Return the database, the item that each number stands for, and whether steps are sets."""
    try:
        if isinstance(sequences, str | dict) or hasattr(sequences, "columns"):
            raise TypeError(f"a {type(sequences).__name__} is not a list of sequences")
        rows = [row if type(row) is list else list(row) for row in sequences]
        sizes = np.fromiter(map(len, rows), np.intp, len(rows))
        sequence, step = np.repeat(np.arange(len(rows), dtype=np.int32), sizes), None
        try:
            item, seen = _numbered(rows, len(sequence))
            sets = any(isinstance(name, frozenset) for name in seen)
        except TypeError:  # a set or a list cannot be an event
            sets = True
        if sets:
            steps = [one if isinstance(one, _SETS) else (one,) for one in chain.from_iterable(rows)]
            step = np.repeat(np.arange(len(steps)), list(map(len, steps)))
            (item, seen), sequence = _numbered(steps, len(step)), sequence[step]
    except TypeError as error:
        raise InputError(
            "Give a list of sequences, each a list of events or of sets of events, "
            f'such as [["a", "b"], ["a", {{"b", "c"}}]]: {error}.'
        ) from None
    if any(isinstance(name, float | np.floating) and np.isnan(name) for name in seen):
        raise InputError("The sequences hold NaN. Drop the missing events, or give them a name.")
    order = sorted(range(len(seen)), key=lambda i: (type(seen[i]).__name__, str(seen[i])))
    item = np.argsort(order).astype(np.int32)[item]
    return build(item, sequence, step, len(rows), max_gap), [seen[i] for i in order], sets


def _numbered(rows: Iterable[Iterable[Any]], size: int) -> tuple[np.ndarray, list[Hashable]]:
    number: dict[Hashable, int] = defaultdict(count().__next__)
    item = np.fromiter(map(number.__getitem__, chain.from_iterable(rows)), np.int32, size)
    return item, list(number)


def steps_of(codes: Codes, names: Sequence[Any]) -> list[list[Any]]:
    steps: list[list[Any]] = []
    for code in codes:
        if not code & 1:
            steps.append([])
        steps[-1].append(names[code >> 1])
    return steps


@kernel
def _follow(db: Database, ends: np.ndarray, code: int) -> np.ndarray:
    """Return where a pattern ends once `code` is added, given where it ends now."""
    found, n, done = np.empty(len(db.item), np.int32), 0, 0
    for e in ends:
        start, stop = (e + 1, db.step_end[e]) if code & 1 else (db.step_end[e], db.reach[e])
        for j in range(max(start, done), stop):
            if db.item[j] == code >> 1:
                found[n] = j
                n += 1
                if db.first_only:
                    break
        done = stop
    return found[:n].copy()


def holders(db: Database, patterns: Sequence[Codes]) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each pattern's position and the sequences that hold it. Prefixes are matched once."""
    trail: list[np.ndarray] = [db.heads]
    before: Codes = ()
    for position in sorted(range(len(patterns)), key=patterns.__getitem__):
        codes = patterns[position]
        while codes[: len(trail) - 1] != before[: len(trail) - 1]:
            trail.pop()
        for code in codes[len(trail) - 1 :]:
            trail.append(_follow(db, trail[-1], code))
        before, owners = codes, db.owner[trail[-1]]
        yield position, owners[np.diff(owners, prepend=-1) > 0]


def matches(db: Database, codes: Codes) -> np.ndarray:
    """Return sequences that hold the pattern x its items: the input positions of a first match."""
    trail = [db.heads]
    for code in codes:
        trail.append(_follow(db, trail[-1], code))
    last = trail.pop()
    found = [last[np.diff(db.owner[last], prepend=-1) > 0]]
    for code in codes[:0:-1]:
        # The nearest earlier end is in reach whenever any is.
        ends = trail.pop()
        keys = ends + 1 if code & 1 else db.step_end[ends]
        found.append(ends[np.searchsorted(keys, found[-1], "right") - 1])
    return db.source[np.column_stack(found[::-1])]
