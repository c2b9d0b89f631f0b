"""How a table's number columns relate: codes for missing, correct out of n, and sums."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import permutations

import numpy as np

from analytics.logs.profile import Profile, words
from analytics.logs.table import Table
from analytics.logs.values import parse_numbers

_CODE = re.compile(r"-[1789]|-?9+[6789]|-?(66+|77+|88+)|9")
"""What survey programs write for "missing"."""
_WRONG = re.compile(r"\b(incorrect|wrong|errors?|miss(ed|es)?|fail\w*|false)\b")
_TOTAL = re.compile(r"\b(total|trials|items|shown|asked|of|n|max\w*|possible|attempted)\b")
_FEWEST_ROWS = 20
_MOST_ROWS = 5000
_MOST_COLUMNS = 150
_BY_CHANCE = 1e-6


class NumberColumns:
    """`codes` has each column's codes for a missing value.

    `totals` maps a column of numbers correct to the column of their n. `implied` holds those n,
    and every column that others determine exactly: as variables they would vary together in any
    data.
    """

    def __init__(self, table: Table, profiles: Sequence[Profile]) -> None:
        self.codes: dict[str, tuple[str, ...]] = {}
        self._distinct: dict[str, np.ndarray] = {}
        columns, wanted = {}, {profile.name for profile in profiles}
        for name in (name for name in table.names if name in wanted):
            cells = table.raw(name)
            numbers = parse_numbers(cells, table.decimal_comma)
            distinct = np.unique(numbers[np.isfinite(numbers)])
            codes = _missing_codes(distinct)
            self.codes[name] = tuple(f"{code:g}" for code in codes)
            self._distinct[name] = np.setdiff1d(distinct, codes)
            columns[name] = np.where(np.isin(numbers, codes), np.nan, numbers)
        columns = _sample(columns) if len(columns) <= _MOST_COLUMNS else {}
        self.totals, rests = _out_of(columns)
        self.implied = {*self.totals.values(), *rests}
        self.implied |= _determined(columns, first=[*self.totals, *self.totals.values()])
        self.totals = {c: n for c, n in self.totals.items() if not _is_sum(c, self.totals, columns)}
        self.implied -= self.totals.keys()

    def known(self, name: str) -> np.ndarray:
        """A column's distinct numbers, without its codes."""
        return self._distinct.get(name, np.zeros(0))


def _missing_codes(distinct: np.ndarray) -> np.ndarray:
    """Pick out the numbers, such as -99, that look like codes and lie far from all the rest."""
    ends = np.unique(np.concatenate([distinct[:3], distinct[-3:]]))
    suspects = np.array([x for x in ends if _CODE.fullmatch(f"{x:g}")])
    rest = np.setdiff1d(distinct, suspects)
    if len(rest) < 2:
        return np.zeros(0)
    reach = np.abs(rest).max()
    # -1 beside 0 and 1 is as likely a direction, and beside other counts an "unknown".
    impossible = (suspects < 0) & (rest.min() >= 0) & ((suspects < -1) | (reach > 1))
    return suspects[impossible | (np.abs(suspects) > 4 * reach)]


def _sample(columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Take rows at even steps through their sorted order, so that the file's plays no part."""
    rows = len(next(iter(columns.values()), ()))
    if rows <= _MOST_ROWS:
        return columns if rows >= _FEWEST_ROWS else {}
    weights = np.random.default_rng(0).random(len(columns))
    keys = sum(
        w * np.nan_to_num(columns[name], nan=-1)
        for w, name in zip(weights, sorted(columns), strict=True)
    )
    kept = np.argsort(keys)[:: -(-rows // _MOST_ROWS)]
    return {name: numbers[kept] for name, numbers in columns.items()}


def _out_of(columns: dict[str, np.ndarray]) -> tuple[dict[str, str], set[str]]:
    """Pair counts with the counts that bound them. Also return those that are the remainders."""
    counts = {
        name: numbers
        for name, numbers in columns.items()
        if not np.any((numbers < 0) | (numbers % 1 > 0))
    }
    found = []
    for part, whole in permutations(counts, 2):
        if _bounds(counts[part], counts[whole], _named_alike(part, whole)):
            likeness = SequenceMatcher(None, words(part), words(whole)).ratio()
            rest = _remainder(counts, part, whole)
            places = [list(counts).index(name) for name in (part, whole)]
            wrong = bool(_WRONG.search(words(part)))
            rank = (rest is None, wrong, -round(likeness, 1), places[0], abs(places[0] - places[1]))
            found.append((rank, part, whole, rest))
    totals: dict[str, str] = {}
    rests: set[str] = set()
    for _, part, whole, rest in sorted(found, key=lambda pair: pair[0]):
        if {part, whole}.isdisjoint({*totals, *rests}) and part not in totals.values():
            totals[part] = whole
            rests |= {rest} if rest else set()
    return totals, rests - totals.keys()


def _named_alike(part: str, whole: str) -> bool:
    return bool(_TOTAL.search(words(whole))) and not _TOTAL.search(words(part))


def _bounds(part: np.ndarray, whole: np.ndarray, named: bool) -> bool:
    """Whether `part` never passes `whole` and sometimes reaches it, which chance would not do."""
    both = np.isfinite(part) & np.isfinite(whole)
    part, whole = part[both], whole[both]
    if both.sum() < _FEWEST_ROWS or (part > whole).any() or not np.ptp(part) or whole.max() < 2:
        return False
    reaches = (part == whole)[whole > 0].mean()
    if reaches > 0.99:
        return False
    passing = np.searchsorted(np.sort(whole), part).sum() / len(whole)
    return bool((named and part.max() > 1) or (reaches > 0 and np.exp(-passing) < _BY_CHANCE))


def _remainder(counts: dict[str, np.ndarray], part: str, whole: str) -> str | None:
    """The column that holds `whole` less `part`, if one does."""
    left = counts[whole] - counts[part]
    others = (name for name in counts if name not in (part, whole))
    return next((name for name in others if np.array_equal(counts[name], left, True)), None)


def _is_sum(name: str, totals: dict[str, str], columns: dict[str, np.ndarray]) -> bool:
    """Whether a number correct adds up the others."""
    others = [np.nan_to_num(columns[other]) for other in totals if other != name]
    return len(others) > 1 and bool(np.all(np.nan_to_num(columns[name]) == sum(others)))


def _determined(columns: dict[str, np.ndarray], first: Sequence[str]) -> set[str]:
    """Return the columns that are exact sums or multiples of others, larger ones for choice."""
    names = sorted(columns, key=lambda name: (name not in first, np.nanmean(np.abs(columns[name]))))
    # Yes/no columns that add up to 1 are one choice, which the analysis sees for itself.
    names = [name for name in names if np.nanmax(np.abs(columns[name])) > 1]
    found, basis = set[str](), list[str]()
    for name in names:
        known = np.isfinite(columns[name])
        parts = [columns[other] for other in basis]
        rows = known & np.isfinite(parts).all(axis=0) if parts else known
        numbers = columns[name][rows]
        if parts and rows.sum() >= _FEWEST_ROWS + len(parts) and np.ptp(numbers):
            design = np.column_stack([*(part[rows] for part in parts), np.ones(rows.sum())])
            left = numbers - design @ np.linalg.lstsq(design, numbers)[0]
            if np.abs(left).max() < 1e-6 * np.ptp(numbers):
                found.add(name)
                continue
        basis.append(name)
    return found
