"""Some students' rows in the order played, and what each column does along them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analytics.logs.column import Column, run_ends, run_starts
from analytics.logs.profile import Profiles
from analytics.logs.segment import sort_order
from analytics.logs.times import DATED
from analytics.logs.values import MEDALS, among

SAMPLE_ROWS = 20_000
_FEWEST_STUDENTS = 30  # a sample may grow fivefold to hold this many
_MOST_MARKS = 8
_MOST_MARK_VALUES = 100


def some_students(student: Column, rows: int = SAMPLE_ROWS) -> np.ndarray:
    """Return all the rows of some students, chosen by their ids, whatever the order of the rows."""
    sizes = np.where(student.each.filled, student.counts, 0)
    if sizes.sum() <= rows:
        return np.flatnonzero(student.filled)
    turn = np.random.default_rng(0).permutation(len(sizes))
    before = np.cumsum(sizes[turn]) - sizes[turn]
    few = (np.arange(len(turn)) < _FEWEST_STUDENTS) & (before < 5 * rows)
    chosen = np.zeros(len(sizes), bool)
    chosen[turn[(before < rows) | few]] = True
    return np.flatnonzero((chosen & (sizes > 0))[student.codes])[: 10 * rows]


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return one code for each pair of codes, or -1 where either is missing."""
    both = first.astype(np.int64) * (second.max(initial=0) + 1) + second
    return np.where((first < 0) | (second < 0), -1, pd.factorize(both)[0])


def kinds(codes: np.ndarray) -> int:
    return len(pd.unique(codes[codes >= 0]))


def nested(inner: np.ndarray, outer: np.ndarray) -> float:
    """Return the share of `inner`'s values that occur with one value of `outer` only."""
    both = paired(inner, outer)
    owners = inner[both >= 0][~pd.Series(both[both >= 0]).duplicated().to_numpy()]
    times = np.bincount(owners)
    return float((times == 1).sum() / max((times > 0).sum(), 1))


@dataclass(frozen=True)
class Runs:
    """How a column's filled cells follow each other within each of some units, such as students.

    A *return* is a run of a value that its unit has had before. `by_chance` counts the returns
    after shuffling the cells. `varying` is the share of units, of the `several` with more than one
    cell, in which the value changes. Of the pairs of a unit and a value, `recurring` is the share
    whose value another unit has too, and `common` the mean share of units that have it.
    """

    cells: int
    pairs: int
    returns: int
    by_chance: int
    several: int
    varying: float
    recurring: float
    common: float

    @classmethod
    def of(cls, unit: np.ndarray, codes: np.ndarray) -> "Runs":
        unit, codes = unit[codes >= 0].astype(np.int64), codes[codes >= 0]
        if not len(codes):
            return cls(0, 0, 0, 0, 0, 0.0, 0.0, 0.0)
        width = int(codes.max()) + 1
        pairs = pd.unique(unit * width + codes)
        shuffled = np.random.default_rng(0).permutation(codes)
        several = np.bincount(unit) > 1
        varying = np.bincount(pairs // width) > 1
        units = np.bincount(pairs % width)[pairs % width]
        return cls(
            cells=len(codes),
            pairs=len(pairs),
            returns=int(run_starts(unit, codes).sum()) - len(pairs),
            by_chance=int(run_starts(unit, shuffled).sum()) - kinds(unit * width + shuffled),
            several=int(several.sum()),
            varying=float(varying.sum() / max(several.sum(), 1)),
            recurring=float((units > 1).mean()),
            common=float(units.mean() / kinds(unit)),
        )

    @property
    def held(self) -> float:
        """1 where a unit never comes back to a value, and 0 where it does as often as by chance."""
        return max(0.0, 1 - self.returns / self.by_chance) if self.by_chance else 0.0

    @property
    def certainty(self) -> float:
        """From 0 to 1: whether there are enough rows for `held` to mean anything."""
        return self.by_chance / (self.by_chance + 4)

    @property
    def blocks(self) -> float:
        """The share of runs that are a unit's first of their value."""
        return self.pairs / max(self.pairs + self.returns, 1)

    @property
    def length(self) -> float:
        return self.cells / max(self.pairs + self.returns, 1)

    @property
    def constant(self) -> bool:
        """Whether the column describes its units, such as an age, and not their play."""
        return self.several >= 5 and self.varying < 0.03


class Play:
    """`rows` of a table, by `student` and then by the `clocks`. Without any, as in the file."""

    def __init__(
        self,
        profiles: Profiles,
        rows: np.ndarray,
        student: np.ndarray,
        clocks: Sequence[np.ndarray] = (),
    ) -> None:
        self.profiles = profiles
        order = sort_order([student])
        if clocks:
            keys = [student, *(np.nan_to_num(clock) for clock in clocks)]
            rising, falling = direction(student[order], clocks[0][order])
            if rising + falling and max(rising, falling) < 0.9 * (rising + falling):
                order = sort_order([*keys, _content(profiles, rows)])
            elif falling > rising:
                order = len(rows) - 1 - sort_order([key[::-1] for key in keys])
            else:
                order = sort_order(keys)
        self.rows = rows[order]
        self.student = pd.factorize(student[order])[0]
        self.time = clocks[0][order] if clocks else None
        self._codes: dict[tuple[str, ...], np.ndarray] = {}
        self._runs: dict[tuple[str, ...], Runs] = {}

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def students(self) -> int:
        return kinds(self.student)

    @cached_property
    def dated(self) -> bool:
        return self.time is not None and bool((self.time > DATED).mean() > 0.5)

    def codes(self, *names: str) -> np.ndarray:
        """A code for each row's value of these columns, or -1 where it is missing."""
        if names not in self._codes:
            codes = self.profiles[names[-1]].codes(self.rows) if names else np.zeros(len(self), int)
            self._codes[names] = paired(self.codes(*names[:-1]), codes) if names[1:] else codes
        return self._codes[names]

    def runs(self, *names: str) -> Runs:
        if names not in self._runs:
            self._runs[names] = Runs.of(self.student, self.codes(*names))
        return self._runs[names]

    @cached_property
    def results(self) -> list[str]:
        """The columns that say yes or no on every row. No medal is a result too."""
        judged = (p for p in self.profiles.values() if 1 < p.distinct <= 20 and p.outcomes > 0.9)
        return [p.name for p in judged if p.filled > 0.98 or among(p.examples, MEDALS).all()]

    @cached_property
    def of_results(self) -> bool:
        """Whether each row has a result of its own, and not its attempt's."""
        runs = (self.runs(name) for name in self.results if self.profiles[name].spells_results)
        return any(own.varying > 0.5 and own.length < 5 for own in runs)

    def sorted_by(self, *names: str) -> bool:
        """Whether the file has all the rows of one value, and then all those of the next."""
        codes = self.codes(*names)[np.argsort(self.rows)]
        return bool(run_starts(codes).sum() <= 1.5 * kinds(codes))

    def alike_in_order(self, *names: str) -> float:
        """From 0 to 1: how often two students who leave one value go on to the same one."""
        codes = self.codes(*names)
        student, codes = self.student[codes >= 0], codes[codes >= 0]
        moves = np.flatnonzero((np.diff(codes) != 0) & (np.diff(student) == 0))
        if len(moves) < 10:
            return 0.0
        came, went = codes[moves], codes[moves + 1]
        same, meetings = (_meetings(own) for own in (paired(came, went), came))
        chance = _meetings(went) / len(moves) ** 2
        return max(0.0, (same / max(meetings, 1) - chance) / max(1 - chance, 0.01))

    @cached_property
    def _marks(self) -> list[str]:
        """Columns of a few values that change from row to row: those that could mark a boundary."""
        few = [p for p in self.profiles.values() if 0 < p.distinct <= _MOST_MARK_VALUES]
        few.sort(key=lambda p: (p.numeric and p.outcomes < 1, p.distinct, p.words))
        changing = (p.name for p in few if p.filled < 0.9 or self.runs(p.name).blocks < 0.5)
        return [name for name, _ in zip(changing, range(_MOST_MARKS), strict=False)]

    def marked(self, *names: str) -> float:
        """From 0 to 1: how well one value of another column picks out the runs' starts or ends."""
        filled = np.flatnonzero(self.codes(*names) >= 0)
        keys = self.student[filled], self.codes(*names)[filled]
        starts, ends = run_starts(*keys), run_ends(*keys)
        if not len(filled) or starts.mean() > 0.6:
            return 0.0
        others = [self.codes(name)[filled] + 1 for name in self._marks if name not in names]
        others += [np.minimum(codes, 1) for codes in others]
        return max((picks(codes, at) for codes in others for at in (starts, ends)), default=0.0)


def _meetings(codes: np.ndarray) -> int:
    """The number of ordered pairs of rows with one code."""
    sizes = np.bincount(codes)
    return int(sizes @ (sizes - 1))


def picks(codes: np.ndarray, chosen: np.ndarray) -> float:
    """The highest correlation between having one value and being chosen."""
    share, base = np.bincount(codes) / len(codes), chosen.mean()
    both = np.bincount(codes, chosen) / len(codes)
    spread = np.sqrt(share * (1 - share) * base * (1 - base))
    return float(np.max((both - share * base) / np.maximum(spread, 1e-9)))


def direction(student: np.ndarray, clock: np.ndarray) -> tuple[int, int]:
    """Count the steps up and down that a clock takes between each student's successive rows."""
    steps = np.diff(clock)[student[1:] == student[:-1]]
    return int((steps > 0).sum()), int((steps < 0).sum())


def _content(profiles: Profiles, rows: np.ndarray) -> np.ndarray:
    """An arbitrary order for tied rows that comes from their cells, not their place in the file."""
    mixed = np.zeros(len(rows), np.int64)
    for name in sorted(profiles)[:30]:
        mixed = (mixed * 48_271 + profiles[name].codes(rows)) % (2**31 - 1)
    return mixed * 48_271 % (2**31 - 1)
