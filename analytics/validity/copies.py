"""Copies of a level's attempts in which nothing but the coding ties variables together.

A *shuffled* copy gives each source's cells to other attempts, whole. A *dealt* copy also keeps how
much was done: events are dealt among the attempts, each keeping its length, and coded again, while
the other sources move only among attempts of the same length.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analytics.clustering.kernels import kernel, random_state, uniform

BATCH_CELLS = 2_000_000
"""The most cells of copies that are held at once."""


class Deck(NamedTuple):
    """Events to deal, and how variables are coded from them.

    Attempt i has the places `starts[i]` to `starts[i + 1]`, and event e the marks
    `marks[bounds[e]:bounds[e + 1]]`. Only the places `movable` change hands. No attempt gets more
    or fewer of a mark than some real attempt has.

    `tallies` (dealt variables x 4) holds each one's column, mark, after and among, as in
    `coding.Tally`. `steps` (dealt variables x 4) holds its low and high, which are NaN for a plain
    count, and the centre and scale of such a count.
    """

    starts: np.ndarray
    bounds: np.ndarray
    marks: np.ndarray
    movable: np.ndarray
    tallies: np.ndarray
    steps: np.ndarray


@dataclass(frozen=True, eq=False)
class Copies:
    """`rows` is attempts x variables, without NaN. `sources` numbers the source of each variable.

    Cells move only between attempts with the same `trials` (attempts x variables, 0 for a missing
    cell), so gaps stay where they are. `lengths` counts each attempt's events.
    """

    rows: np.ndarray
    sources: np.ndarray
    trials: np.ndarray | None = None
    lengths: np.ndarray | None = None
    deck: Deck | None = None

    @property
    def amounts_matter(self) -> bool:
        """Whether a dealt copy differs from a shuffled one."""
        return self.deck is not None or (self.lengths is not None and np.ptp(self.lengths) > 0)

    def batches(self, copies: int, seed: int, dealt: bool) -> Iterator[np.ndarray]:
        """Yield float32 arrays of copies x variables x attempts, `copies` copies in all."""
        columns = np.ascontiguousarray(self.rows.T, dtype=np.float32)
        deck = self.deck if dealt else None
        order, firsts = self._strata(dealt)
        moved = self.sources.astype(np.int64)
        if deck is not None:
            moved[deck.tallies[:, 0]] = -1
        state, size = random_state(seed, int(dealt)), max(BATCH_CELLS // max(columns.size, 1), 1)
        # Two chains leave the real deal, which so has a random place in one chain. A test is then
        # exact however slowly the chain forgets it (Besag and Clifford, 1989).
        back = int(uniform(state) * (copies + 1))
        for chain in (back, copies - back):
            cards = np.arange(deck.starts[-1] if deck is not None else 0)
            for start in range(0, chain, size):
                batch = np.empty((min(size, chain - start), *columns.shape), np.float32)
                _shuffle(columns, moved, order, firsts, state, batch)
                if deck is not None:
                    _deal(deck, cards, state, batch)
                yield batch

    def one(self, seed: int) -> np.ndarray:
        """Return one copy (attempts x variables), dealt long enough to forget the real deal."""
        batches = list(self.batches(_MIXING, seed, self.amounts_matter))
        return max(batches, key=len)[-1].T

    def _strata(self, by_length: bool) -> tuple[np.ndarray, np.ndarray]:
        """Per source, the attempts sorted by stratum, and the place where each one's begins."""
        n, count = len(self.rows), self.sources.max(initial=-1) + 1
        keys = np.zeros((count, n), np.int64)
        if by_length and self.lengths is not None:
            keys += self.lengths
        if self.trials is not None:
            for j in np.flatnonzero(np.ptp(self.trials, axis=0) > 0):
                source, own = self.sources[j], np.unique(self.trials[:, j], return_inverse=True)[1]
                keys[source] = np.unique(keys[source] * n + own, return_inverse=True)[1]
        order = np.argsort(keys, axis=1, kind="stable")
        begins = np.diff(np.take_along_axis(keys, order, axis=1), axis=1, prepend=-1) != 0
        return order, np.maximum.accumulate(np.where(begins, np.arange(n), 0), axis=1)


_MIXING = 12


@kernel
def _shuffle(
    columns: np.ndarray,
    sources: np.ndarray,
    order: np.ndarray,
    firsts: np.ndarray,
    state: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out` (copies x variables x attempts) from `columns` (variables x attempts).

    `order` and `firsts` are sources x attempts. Variables whose source is -1 are left alone.
    """
    count, n = order.shape
    drawn, needed = order.copy(), np.zeros(count, np.bool_)
    for source in sources:
        if source >= 0:
            needed[source] = True
    for copy in range(len(out)):
        for source in range(count):
            for i in range(n if needed[source] else 0):
                first = firsts[source, i]
                other = first + int(uniform(state) * (i - first + 1))
                drawn[source, i], drawn[source, other] = drawn[source, other], drawn[source, i]
        for j in range(len(columns)):
            source = sources[j]
            for i in range(n if source >= 0 else 0):
                out[copy, j, order[source, i]] = columns[j, drawn[source, i]]


@kernel
def _counts(deck: Deck, cards: np.ndarray) -> np.ndarray:
    """Count marks (marks x attempts), when place p holds the event `cards[p]`."""
    width = 0
    for mark in deck.marks:
        width = max(width, mark + 1)
    for mark in deck.tallies[:, 1]:
        width = max(width, mark + 1)
    counts = np.zeros((width, len(deck.starts) - 1), np.int32)
    for i in range(len(deck.starts) - 1):
        for event in cards[deck.starts[i] : deck.starts[i + 1]]:
            for p in range(deck.bounds[event], deck.bounds[event + 1]):
                counts[deck.marks[p], i] += 1
    return counts


@kernel
def _deal(deck: Deck, cards: np.ndarray, state: np.ndarray, out: np.ndarray) -> None:
    """For each copy in `out` (copies x variables x attempts), swap events on, and code them."""
    real, counts = _counts(deck, np.arange(len(cards))), _counts(deck, cards)
    fewest, most = np.zeros(len(real), np.int32), np.zeros(len(real), np.int32)
    for mark in range(len(real)):
        fewest[mark], most[mark] = real[mark].min(), real[mark].max()
    owner = np.zeros(len(cards), np.int64)
    for i in range(len(deck.starts) - 1):
        owner[deck.starts[i] : deck.starts[i + 1]] = i
    bounds, marks, movable = deck.bounds, deck.marks, deck.movable
    for copy in range(len(out)):
        for _ in range(len(movable)):
            here = movable[int(uniform(state) * len(movable))]
            there = movable[int(uniform(state) * len(movable))]
            i, j, given, taken = owner[here], owner[there], cards[here], cards[there]
            # The swap is made, and made again backwards if it breaks a limit.
            for _ in range(2):
                for p in range(bounds[given], bounds[given + 1]):
                    counts[marks[p], i] -= 1
                    counts[marks[p], j] += 1
                for p in range(bounds[taken], bounds[taken + 1]):
                    counts[marks[p], i] += 1
                    counts[marks[p], j] -= 1
                cards[here], cards[there] = taken, given
                broken = False
                for p in range(bounds[given], bounds[given + 1]):
                    m = marks[p]
                    broken |= (counts[m, i] < fewest[m]) | (counts[m, j] > most[m])
                for p in range(bounds[taken], bounds[taken + 1]):
                    m = marks[p]
                    broken |= (counts[m, j] < fewest[m]) | (counts[m, i] > most[m])
                if not broken:
                    break
                given, taken = taken, given
        _code(deck, cards, counts, out[copy])


@kernel
def _code(deck: Deck, cards: np.ndarray, counts: np.ndarray, out: np.ndarray) -> None:
    """Write the dealt variables' rows of `out` (variables x attempts)."""
    for t in range(len(deck.tallies)):
        column, mark, after, among = deck.tallies[t]
        low, high, center, scale = deck.steps[t]
        found = counts[mark] if after < 0 else _pairs(deck, cards, mark, after, among)
        if np.isnan(low):
            for i in range(len(found)):
                out[column, i] = (found[i] - center) / scale
        else:
            for i in range(len(found)):
                out[column, i] = (found[i] >= low) & (found[i] < high)


@kernel
def _pairs(deck: Deck, cards: np.ndarray, mark: int, after: int, among: int) -> np.ndarray:
    """Count, per attempt, the events with `mark` that come directly after one with `after`."""
    found = np.zeros(len(deck.starts) - 1, np.int32)
    for i in range(len(found)):
        primed = False
        for event in cards[deck.starts[i] : deck.starts[i + 1]]:
            counted, second, first = among < 0, False, False
            for p in range(deck.bounds[event], deck.bounds[event + 1]):
                counted |= deck.marks[p] == among
                second |= deck.marks[p] == mark
                first |= deck.marks[p] == after
            if counted:
                found[i] += primed and second
                primed = first
    return found
