"""What the attempts of each cluster look like, and what sets it apart."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analytics.coding.attempts import FOR_STRATEGIES, Attempts, Grid, Variable
from analytics.wording import listing

CLEAR_GAP = 0.25
"""The least difference in rate, or in standard deviations x 1/2, worth putting in words."""
_PACE = {
    "seconds taken": ("quick", "takes long"),
    "seconds before the first action": ("starts at once", "slow to start"),
}


@dataclass(frozen=True, eq=False)
class Profile:
    """`rates` holds each cluster's mean (rows, from 0) of each variable that occurs on a level.

    With no `level`, its rows are strategies, over the whole game.

    `base` is the mean over the whole level. `contrast` is a cluster's mean less that of all
    other attempts, 0 for variables left out of clustering; for numeric variables it is divided
    by two standard deviations, which puts them on the scale of a 0/1 variable.
    """

    level: str
    variables: tuple[Variable, ...]
    rates: np.ndarray
    base: np.ndarray
    contrast: np.ndarray
    grid: Grid | None

    def table(self) -> pd.DataFrame:
        """One row per cluster (from 1) and variable."""
        k, d = self.rates.shape
        return pd.DataFrame(
            {
                "level": self.level,
                "cluster": np.repeat(np.arange(1, k + 1), d),
                "variable": [v.name for v in self.variables] * k,
                "rate": self.rates.ravel(),
                "level_rate": np.tile(self.base, k),
            }
        )

    def _marks(self, cluster: int) -> tuple[list[int], list[int]]:
        """The variables that a cluster has clearly more of, and less of, strongest first.

        Of the steps of one count, only the highest that it has, or the lowest that it lacks.
        """
        gaps = self.contrast[cluster]
        ranked = np.argsort(-np.abs(gaps), kind="stable").tolist()
        clear = [j for j in ranked if abs(gaps[j]) >= CLEAR_GAP] or ranked[:1]
        more, less = [j for j in clear if gaps[j] > 0], [j for j in clear if gaps[j] < 0]
        return self._one_step(more, max), self._one_step(less, min)

    def _one_step(self, columns: list[int], pick: Callable[[list[int]], int]) -> list[int]:
        steps = defaultdict(list)
        for j in columns:
            variable = self.variables[j]
            steps[variable.family if variable.kind == "count" and variable.words else j].append(j)
        return [pick(own) for own in steps.values()]

    def sentence(self, cluster: int) -> str:
        """One plain sentence on what sets a cluster apart."""

        def phrase(j: int) -> str:
            variable, form = self.variables[j], number_format(self.variables[j])
            unit = " times" if variable.numeric and variable.kind == "count" else ""
            own, usual = f"{self.rates[cluster, j]:{form}}{unit}", f"{self.base[j]:{form}}"
            return f"“{variable.said}” ({own} against {usual})"

        more, less = self._marks(cluster)
        parts = [f"more {listing(map(phrase, more[:2]))}"] if more else []
        parts += [f"less {listing(map(phrase, less[: 1 if more else 2]))}"] if less else []
        if not parts:
            return "Nothing sets these attempts apart."
        whole = "the whole level" if self.level else "all attempts on the same levels"
        return f"Compared with {whole}: {', and '.join(parts)}."

    def short_name(self, cluster: int, most: int = 3) -> str:
        """What most marks a cluster, in a few words."""
        more, less = self._marks(cluster)
        # Numbers say as much by being low as by being high.
        also = [j for j in less if self.variables[j].numeric]
        strongest = sorted([*more, *also], key=lambda j: -abs(self.contrast[cluster, j]))
        # Whether an action was taken, and how often, have the same words. The stronger speaks.
        first = {self.variables[j].said: j for j in strongest[::-1]}
        strongest = [j for j in strongest if j in first.values()]
        marks = sorted(strongest[:most]) or less[:1]
        alike = defaultdict(list)
        for j in marks:
            form, said = _mark(self.variables[j], j in more)
            alike[j if form == "{}" else form].append((form, said))
        phrases = [own[0][0].format(listing(said for _, said in own)) for own in alike.values()]
        if any(", " in phrase for phrase in phrases):
            name = "; ".join(phrases)
            return name[0].upper() + name[1:]
        return ", ".join(phrases)

    def differs(self, cluster: int, other: int) -> bool:
        """Whether each of two clusters mostly does something that the other does not."""
        binary = [not v.numeric and not v.left_out for v in self.variables]
        gaps = (self.rates[cluster] - self.rates[other])[binary]
        return bool((gaps >= 0.5).any() and (gaps <= -0.5).any())


def number_format(variable: Variable) -> str:
    if variable.numeric and variable.kind == "count":
        return ",.1f"
    return ".3g" if variable.numeric and variable.kind != "correct" else ".0%"


def _mark(variable: Variable, high: bool) -> tuple[str, str]:
    """A form of words, and what goes into it."""
    said = variable.said
    if not variable.numeric:
        return ("{}", said) if high else ("no {}", re.sub(r"^one ", "", said))
    if said in _PACE:
        return "{}", _PACE[said][high]
    forms = {"correct": ("wrong on {}", "right on {}"), "count": ("seldom {}", "often {}")}
    return forms.get(variable.kind, ("low {}", "high {}"))[high], said


def level_values(attempts: Attempts, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns that occur in `rows`, and their values there as a dense array."""
    block = attempts.values[rows]
    columns = np.flatnonzero(np.bincount(block.indices[block.data != 0]))
    return columns, block[:, columns].toarray()


def is_unused(variable: Variable, used: Collection[str] = ()) -> bool:
    return variable.left_out == FOR_STRATEGIES and variable.name not in used


def profile(
    attempts: Attempts, level: str, members: np.ndarray, k: int, used: Collection[str] = ()
) -> Profile:
    """Describe the `k` clusters of a level's attempts; `members` is negative for no cluster.

    Variables that are meant for strategies are shown only if the clusters `used` them.
    """
    block = attempts.values[attempts.rows[level]].tocoo()
    present = np.unique(block.col).tolist()
    hidden = [j for j in present if is_unused(attempts.variables[j], used)]
    block.data = np.where(np.isin(block.col, hidden), 0, block.data)
    block.eliminate_zeros()
    columns = np.flatnonzero(np.bincount(block.col))
    variables = tuple(
        replace(v, left_out="") if (v := attempts.variables[j]).name in used else v for j in columns
    )
    # Row 0 of each table gathers the attempts in no cluster.
    group = np.maximum(members, -1).astype(np.int64) + 1
    cell = group[block.row] * len(columns) + np.searchsorted(columns, block.col)
    missing = np.isnan(block.data)
    values = np.where(missing, 0, block.data).astype(float)
    sums, squares, gaps = (
        np.bincount(cell, weights, (k + 1) * len(columns)).reshape(k + 1, len(columns))
        for weights in (values, values**2, missing)
    )
    counts = np.bincount(group, minlength=k + 1)[:, None] - gaps
    total, n = sums.sum(axis=0), counts.sum(axis=0)
    with np.errstate(all="ignore"):
        rates, base = sums[1:] / counts[1:], total / n
        spread = np.sqrt(squares.sum(axis=0) / n - base**2)
        scale = np.where([v.numeric for v in variables], 2 * spread, 1)
        contrast = (rates - (total - sums[1:]) / (n - counts[1:])) / scale
    contrast = np.where([not v.left_out for v in variables] & np.isfinite(contrast), contrast, 0)
    rules = {v.rule for v in variables if v.cell}
    grid = next((grid for grid in attempts.grids if grid.rule in rules), None)
    return Profile(level, variables, rates, base, contrast, grid)
