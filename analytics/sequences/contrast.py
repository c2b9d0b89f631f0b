"""Do two sides use a pattern at different rates? A permutation test over groups or students.

A cell is one unit's sequences on one side, and its rate the share of them that hold the pattern.
Cells weigh the same however many sequences they have, since sequences of a unit are not
independent. The correction for many patterns is Westfall and Young's (1993) maximum statistic.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from math import comb, prod

import numpy as np
import pandas as pd

from analytics.tasks import Progress

ALPHA = 0.05
_BLOCK = 4_000_000


@dataclass(frozen=True, eq=False)
class Design:
    """For each cell: whether it is on the `first` side, and its `block`.

    Sides are shuffled only among the cells of a block.
    """

    first: np.ndarray
    block: np.ndarray

    @classmethod
    def of(cls, unit: np.ndarray, first: np.ndarray, stratum: np.ndarray) -> "Design":
        """A unit on both sides may swap its own two cells; others trade places in their stratum."""
        paired = np.bincount(unit)[unit] > 1
        return cls(first, pd.factorize(np.where(paired, -1 - unit, stratum))[0])

    @cached_property
    def sizes(self) -> np.ndarray:
        """Blocks x (cells, cells on the first side)."""
        return np.c_[np.bincount(self.block), np.bincount(self.block, self.first)].astype(int)

    @cached_property
    def arrangements(self) -> int:
        """In how many ways the sides can be assigned, or at least a million if in more."""
        mixed = [(n, k) for n, k in self.sizes.tolist() if 0 < k < n][:20]
        return prod(comb(n, min(k, n - k, 20)) for n, k in mixed)

    def shuffles(self, most: int, seed: int) -> Iterator[np.ndarray]:
        """Yield batches of assignments: all of them if there are at most `most` + 1."""
        order, n = np.argsort(self.block, kind="stable"), len(self.block)
        batch = min(max(_BLOCK // n, 1), 250)
        if self.arrangements <= most + 1:
            blocks = np.split(order, np.cumsum(self.sizes[:-1, 0]))
            mixed = [
                (c, k) for c, k in zip(blocks, self.sizes[:, 1], strict=True) if 0 < k < len(c)
            ]
            for choice in product(*(combinations(cells, k) for cells, k in mixed)):
                one = self.first.copy()
                for (cells, _), chosen in zip(mixed, choice, strict=True):
                    one[cells] = np.isin(cells, chosen)
                yield one[None]
            return
        yield self.first[None]
        rng = np.random.default_rng(seed)
        for done in range(0, most, batch):
            keys = self.block + rng.random((min(batch, most - done), n))
            drawn = np.empty(keys.shape, bool)
            np.put_along_axis(drawn, keys.argsort(axis=1), self.first[order][None], axis=1)
            yield drawn


def evened(cell: np.ndarray, design: Design, seed: int) -> np.ndarray:
    """Mark the sequences to test, given each one's cell, so that both sides' cells are as large.

    Rates from two sequences vary more than rates from twenty, and shuffling would report that as
    a difference. So a cell is cut, at random, to the other side's size at its rank in the block.
    """
    rng, sizes = np.random.default_rng(seed), np.bincount(cell)
    half = 2 * design.block + design.first
    counts = np.bincount(half, minlength=2 * len(design.sizes))
    starts, order = np.cumsum(counts) - counts, np.lexsort((sizes, half))
    quantile = (np.argsort(order) - starts[half] + 0.5) / counts[half]
    other = half ^ 1
    at = np.minimum(starts[other] + (quantile * counts[other]).astype(int), len(sizes) - 1)
    most = np.where(counts[other] > 0, sizes[order[at]], sizes)
    drawn = np.argsort(np.lexsort((rng.random(len(cell)), cell)))
    return drawn - (np.cumsum(sizes) - sizes)[cell] < most[cell]


def effects(held: np.ndarray, sizes: np.ndarray, first: np.ndarray) -> pd.DataFrame:
    """Describe each column of `held`, cells x patterns, which counts sequences out of `sizes`."""
    table, squares, n = {}, 0.0, len(sizes)
    for name, own in (("first", first), ("second", ~first)):
        rates = held[own] / sizes[own, None]
        table[f"support_{name}"] = held[own].sum(axis=0, dtype=np.int64)
        table[f"rate_{name}"] = rates.mean(axis=0)
        squares += rates.var(axis=0) * len(rates)
    difference = table["rate_first"] - table["rate_second"]
    deviation = np.sqrt(squares / max(n - 2, 1))
    deviation = np.where((deviation > 1e-6) & (n > 3), deviation, np.nan)
    g = difference / deviation * (1 - 3 / (4 * n - 9))
    return pd.DataFrame(table).assign(difference=difference, effect_size=g)


def contrast(
    held: np.ndarray,
    sizes: np.ndarray,
    design: Design,
    permutations: int = 1999,
    seed: int = 0,
    progress: Progress | None = None,
) -> tuple[pd.DataFrame, float]:
    """Test each column of `held`, as given to `effects`.

    Return a row per pattern, and the smallest p that so many cells allow.
    """
    first, n = design.first, len(sizes)
    n1, n2 = int(first.sum()), int((~first).sum())
    rates = held / sizes[:, None]
    mean, scale = rates.mean(axis=0), 1 / n1 + 1 / n2
    rates -= mean
    total = np.einsum("ij,ij->j", rates, rates)
    # Sampling noise is added to the spread, or a rare pattern that happens to be equally rare in
    # three groups would outrank a large difference.
    noise = mean * (1 - mean) * (1 / sizes).mean() + 1e-12
    expected = (design.sizes[:, 1] / design.sizes[:, 0])[design.block] @ rates * scale

    def strength(assignments: np.ndarray) -> np.ndarray:
        gap = assignments.astype(float) @ rates * scale
        spread = np.maximum(total - gap**2 / scale, 0) / max(n - 2, 1)
        return np.abs(gap - expected) / np.sqrt((spread + noise) * scale)

    observed = strength(first[None])[0]
    bar, done = observed - 1e-7, 0
    alone, overall = np.zeros(len(mean)), np.zeros(len(mean))
    for assignments in design.shuffles(permutations, seed):
        found = strength(assignments)
        alone += (found >= bar).sum(axis=0)
        overall += (found.max(axis=1, initial=0)[:, None] >= bar).sum(axis=0)
        done += len(assignments)
        if progress and len(assignments) > 1:
            progress(done - 1, permutations)
    table = {"strength": observed, "p": alone / done, "p_corrected": overall / done}
    # With equal sides, the mirror image of the observed split is always as extreme.
    cells, firsts = design.sizes.T
    mirrored = ((2 * firsts == cells) | (firsts % cells == 0)).all() and design.arrangements > 1
    return pd.DataFrame(table), (2 if mirrored and done == design.arrangements else 1) / done
