"""A level's variables in families, each of which latent classes model as one item."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import comb, log

import numpy as np
from numpy.typing import ArrayLike

from analytics.coding.attempts import Kind, Variable

FEWEST_BINS, MOST_BINS = 3, 8
_NOTHING = 1e-4  # 0, after a round trip through the clustering scale
_SURPRISE = 3.0
"""Variables are one choice if chance would keep them apart in one level of e to this power."""


@dataclass(frozen=True)
class Family:
    """`columns` are positions among a level's variables.

    A family of 0/1 variables has the value 0, or 1 + the place of the last one that is 1. A number
    has the bin that `cuts` put it in. `values` lists those seen, in the order they are modelled.
    """

    name: str
    kind: Kind
    columns: tuple[int, ...]
    cuts: tuple[float, ...] | None = None
    values: tuple[int, ...] = ()

    def codes(self, rows: np.ndarray) -> np.ndarray:
        """Each row's value, or -1 where it is missing."""
        cells = rows[:, self.columns]
        if self.cuts is None:
            codes = ((cells == 1) * np.arange(1, len(self.columns) + 1)).max(axis=1)
        else:
            codes = np.searchsorted(self.cuts, cells[:, 0])
        return np.where(np.isnan(cells).any(axis=1), -1, codes)


def find_families(X: np.ndarray, variables: Sequence[Variable]) -> list[Family]:
    """Group the columns of X as coding did, and join those that never occur together.

    Events such as "pick red" and "pick blue" are one choice, though only the attempts show it.
    """
    members: dict[tuple[str, str], list[int]] = defaultdict(list)
    for j, variable in enumerate(variables):
        members[variable.rule, variable.family].append(j)
    families, rivals = [], defaultdict(list)
    for (rule, name), columns in members.items():
        variable = variables[columns[0]]
        family = Family(name, variable.kind, tuple(columns))
        if variable.numeric or variable.kind not in ("yes/no", "count"):
            families.append(family)
        else:
            # Yes/no columns come from a rule each, and may be one choice all the same.
            rivals[rule if name != rule else ""].append(family)
    for source, candidates in rivals.items():
        present = np.column_stack([(X[:, f.columns] == 1).any(axis=1) for f in candidates])
        sizes, marks = present.sum(axis=0), present.astype(np.float32)
        for group in exclusive_groups(marks.T @ marks, np.outer(sizes, sizes) / max(len(X), 1)):
            if len(group) == 1:
                families.append(candidates[group[0]])
            else:
                columns = sorted(j for i in group for j in candidates[i].columns)
                name = source or " or ".join(candidates[i].name for i in sorted(group))
                families.append(Family(name, "choice", tuple(columns)))
    return sorted(families, key=lambda family: family.columns)


def exclusive_groups(together: np.ndarray, expected: np.ndarray) -> list[list[int]]:
    """Part variables into groups of which no attempt has two, where chance would not do that.

    Both tables are variables x variables: the attempts that have both, and those that would.
    """
    width = len(together)
    groups: list[list[int]] = []
    met = np.zeros((width, width), bool)
    for j in np.argsort(-together.diagonal(), kind="stable").tolist():
        free = np.flatnonzero(~met[: len(groups), j])
        if not len(free):
            groups.append([])
        place = free[0] if len(free) else len(groups) - 1
        groups[place].append(j)
        met[place] |= together[j] > 0
    found = []
    for group in groups:
        collisions = np.triu(expected[np.ix_(group, group)], 1).sum()
        if collisions >= _SURPRISE + log(comb(width, len(group))):
            found.append(group)
        else:
            found += [[j] for j in group]
    return found


def on_columns(families: Sequence[Family], kept: Sequence[int]) -> list[Family]:
    """The families once only the columns `kept` are left."""
    place = {column: j for j, column in enumerate(kept)}
    cut = [replace(f, columns=tuple(place[c] for c in f.columns if c in place)) for f in families]
    return [family for family in cut if family.columns]


def learned(
    families: Sequence[Family], rows: np.ndarray, variables: Sequence[Variable]
) -> tuple[Family, ...]:
    """Set each family's bins and values from the training attempts.

    Numbers are cut at their quantiles. A Gaussian model would read one skewed variable, such as a
    time, as several clusters; bins have no shape to get wrong.
    """
    bins = int(np.clip(len(rows) ** (1 / 3), FEWEST_BINS, MOST_BINS))
    found = []
    for family in families:
        if family.kind != "correct":
            if variables[family.columns[0]].numeric:
                family = replace(family, cuts=quantile_cuts(rows[:, family.columns[0]], bins))
            codes = family.codes(rows)
            values, sizes = np.unique(codes[codes >= 0], return_counts=True)
            if family.kind == "choice":  # the rarest first, so that few cells are left unasked
                values = values[np.argsort(sizes, kind="stable")]
            family = replace(family, values=tuple(values.tolist()))
        found.append(family)
    return tuple(found)


def quantile_cuts(numbers: np.ndarray, most: int) -> tuple[float, ...]:
    """Return edges between at most `most` bins of about equal size. Equal numbers share a bin."""
    values, sizes = np.unique(numbers[np.isfinite(numbers)].astype(float), return_counts=True)
    between = (values[:-1] + values[1:]) / 2
    if len(values) > most:
        middles = (sizes.cumsum() - sizes / 2) / sizes.sum()
        between = between[np.diff((middles * most).astype(np.int64)) > 0]
    return tuple(between.tolist())


def items(
    families: Sequence[Family],
    telling: Sequence[Sequence[int]],
    rows: np.ndarray,
    shares: np.ndarray,
    trials: np.ndarray | None,
) -> np.ndarray:
    """Return attempts x (the yeses to each question, then the noes).

    A family of m values is m - 1 questions: "the first?", "if not, the second?" and so on. Those
    that an attempt is not asked count as neither, so the product of the answers' rates is exactly
    the chance of its value. `rows` are on the clustering scale, and `shares` on the raw one.

    Whether an attempt has any of a `telling` set of columns is asked once more. Classes then part
    on what the user's labels part on, though no other family may go with it.
    """
    yes: list[ArrayLike] = [np.zeros((len(rows), 0))]
    no = yes.copy()
    for family in families:
        if family.kind == "correct":
            n = np.ones((len(rows), 1)) if trials is None else trials[:, family.columns]
            right = np.nan_to_num(shares[:, family.columns] * n).round(3)
            yes.append(right)
            no.append(n - right)
        else:
            lookup = np.full(max(len(family.columns), len(family.cuts or ())) + 2, -1)
            lookup[list(family.values)] = np.arange(len(family.values))
            turn, asked = lookup[family.codes(rows)][:, None], np.arange(len(family.values) - 1)
            yes.append(turn > asked)
            no.append(turn == asked)
    for columns in telling:
        cells = shares[:, columns]
        yes.append((cells > _NOTHING).any(axis=1, keepdims=True))
        no.append((cells <= _NOTHING).all(axis=1, keepdims=True))
    return np.hstack([*yes, *no], dtype=np.float32)
