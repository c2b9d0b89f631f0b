"""Students' paths through the game, and the group transition map drawn from them (Figure 22)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from analytics.recipe.labels import SKIPPED, STOPPED
from analytics.strategies.cohort import Cohort
from analytics.wording import level_words

Which = Literal["first", "last"]
Bands = Literal["label", "strategy"]
USUAL_COLUMNS, DETAILED_COLUMNS = 12, 30
MOST_COLUMNS = 120
"""The most columns laid out at once; beyond that no flow is a pixel wide."""


@dataclass(frozen=True, eq=False)
class Paths:
    """`steps` has one attempt for each student and `step`, a position in `columns`.

    With a common level order a step is a level, and replays count as later attempts at it.
    With free order a step is one unbroken stay on a level, so every flow is a real move.
    A step's `label` is its band: by `by`, its label or its strategy's name.
    """

    cohort: Cohort
    which: Which
    columns: tuple[str, ...]
    steps: pd.DataFrame
    by: Bands = "label"

    @cached_property
    def moves(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Two aligned frames: the steps before and after each move to the next column."""
        student, step = self.steps["student"].cat.codes.to_numpy(), self.steps["step"].to_numpy()
        at = np.flatnonzero((np.diff(student) == 0) & (np.diff(step) == 1))
        return self.steps.iloc[at], self.steps.iloc[at + 1]

    @cached_property
    def counts(self) -> pd.DataFrame:
        """Students per column (rows) and label, counting only those who played it."""
        labels, width = self.steps["label"].cat, len(self.columns)
        cells = self.steps["step"].to_numpy() * len(labels.categories) + labels.codes.to_numpy()
        counts = np.bincount(cells, minlength=width * len(labels.categories))
        return pd.DataFrame(counts.reshape(width, -1), columns=labels.categories)

    @cached_property
    def thirds(self) -> pd.DataFrame:
        """Steps per label in the first and last third of each student's own play (two rows)."""
        student, labels = self.steps["student"].cat.codes.to_numpy(), self.steps["label"].cat
        lengths = np.bincount(student)
        position = np.arange(len(student)) - (lengths.cumsum() - lengths)[student]
        length, codes = lengths[student], labels.codes.to_numpy()
        parts = (position < length // 3, position >= length - length // 3)
        counts = [np.bincount(codes[part], minlength=len(labels.categories)) for part in parts]
        return pd.DataFrame(counts, columns=labels.categories)

    @cached_property
    def furthest(self) -> np.ndarray:
        """Each student's last step."""
        student = self.steps["student"].cat
        furthest = np.full(len(student.categories), -1)
        np.maximum.at(furthest, student.codes.to_numpy(), self.steps["step"].to_numpy())
        return furthest

    def place(self, step: int) -> str:
        """A column, as a sentence refers to it."""
        name = self.columns[step]
        return f"their {name} level" if self.cohort.free_order else level_words(name)


@dataclass(frozen=True, eq=False)
class TransitionMap:
    """The columns from `first` on. Every student is in exactly one node of every column.

    `nodes` has step, label, cluster (0 for none), students, solved and failed, in drawing
    order: by column, band and falling size. `flows` has source, target (rows of `nodes`) and
    students. `node_of` is students x columns, the students being `paths.steps["student"]`'s
    categories.
    """

    paths: Paths
    first: int
    bands: tuple[str, ...]
    nodes: pd.DataFrame
    flows: pd.DataFrame
    node_of: np.ndarray

    @property
    def columns(self) -> tuple[str, ...]:
        return self.paths.columns[self.first : self.first + self.node_of.shape[1]]

    def members(self, node: int) -> pd.DataFrame:
        """The students in a node, each with their own attempt there (if they played)."""
        steps, step = self.paths.steps, self.nodes.at[node, "step"]
        inside = steps["student"].cat.categories[self.node_of[:, step - self.first] == node]
        return steps[steps["step"] == step].set_index("student").reindex(inside)

    def around(self, node: int) -> dict[str, pd.DataFrame]:
        """The nodes that a node's students came from and went to, even beyond the columns drawn."""
        step = self.nodes.at[node, "step"]
        inside = self.node_of[:, step - self.first] == node
        by_cluster, found = bool(self.nodes["cluster"].any()), {}
        for heading, other in (("Came from", step - 1), ("Went to", step + 1)):
            if 0 <= other < len(self.paths.columns):
                column = transition_map(self.paths, other, other, by_cluster)
                counts = pd.Series(column.node_of[inside, 0]).value_counts()
                found[heading] = column.nodes.loc[counts.index].assign(students=counts)
        return found


def ordinal(n: int) -> str:
    suffix = "th" if 11 <= n % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th")
    return f"{n}{suffix}"


def aligned(walks: list[Paths]) -> list[Paths]:
    """The paths of several groups on the same columns, which differ under free order."""
    longest = max((walked.columns for walked in walks), key=len)
    return [replace(walked, columns=longest) for walked in walks]


def usual_bands(cohort: Cohort) -> Bands:
    return "label" if cohort.strategies.empty else "strategy"


def paths(cohort: Cohort, which: Which = "first", by: Bands = "label") -> Paths:
    """Pick each student's first or last attempt at every step."""
    attempts = cohort.attempts
    student = attempts["student"].cat.codes.to_numpy().astype(np.int64)
    step = attempts["level"].cat.codes.to_numpy().astype(np.int64)
    columns = cohort.levels
    on_level = student * len(columns) + step
    if cohort.free_order:
        new_student = np.diff(student, prepend=-1) != 0
        stay = np.cumsum(new_student | (np.diff(step, prepend=-1) != 0))
        step = stay - np.maximum.accumulate(np.where(new_student, stay, 0))
        columns = tuple(ordinal(n + 1) for n in range(step.max(initial=-1) + 1))
    key = student * len(columns) + step
    order = np.argsort(key, kind="stable")
    starts = np.flatnonzero(np.diff(key[order], prepend=-1))
    tries = np.diff(starts, append=len(key))
    picked = order[starts if which == "first" else starts + tries - 1]

    helped = cohort.toned(attempts["own_label"], "helped")[order]
    won = attempts["outcome"].to_numpy() == 1
    bands = attempts["band"].iloc[picked]
    if by == "strategy":
        bands = cohort.strategy_names(attempts["strategy"].iloc[picked])
    steps = attempts.iloc[picked].assign(
        label=bands,
        step=step[picked],
        ever_solved=np.isin(on_level[picked], on_level[won]),
        ever_helped=np.maximum.reduceat(helped, starts) if len(starts) else helped,
    )
    return Paths(cohort, which, columns, steps, by)


def transition_map(
    paths: Paths, first: int = 0, last: int | None = None, by_cluster: bool = True
) -> TransitionMap:
    """Lay out the columns `first` to `last`; without `by_cluster` a label is one node."""
    last = min(len(paths.columns) - 1 if last is None else last, first + MOST_COLUMNS - 1)
    width = last - first + 1
    step = paths.steps["step"].to_numpy()
    inside = np.flatnonzero((step >= first) & (step <= last))
    steps = paths.steps[["student", "label", "cluster", "outcome"]].take(inside)
    bands = (*steps["label"].cat.categories, SKIPPED, STOPPED)
    cluster = steps["cluster"].fillna(0).to_numpy(dtype=np.int64)
    cluster = cluster * (by_cluster and paths.by == "label" and not paths.cohort.free_order)
    slots = cluster.max(initial=0) + 1
    gone = np.arange(first, last + 1) > paths.furthest[:, None]
    cell = (len(bands) - 2 + gone) * slots
    played = steps["label"].cat.codes.to_numpy().astype(np.int64) * slots + cluster
    at = steps["student"].cat.codes.to_numpy(), step[inside] - first
    cell[at] = played
    cell += np.arange(width) * len(bands) * slots

    sizes = np.bincount(cell.ravel(), minlength=width * len(bands) * slots)
    solved, failed = (np.bincount(cell[at], steps["outcome"] == n, len(sizes)) for n in (1, 0))
    used = np.flatnonzero(sizes)
    used = used[np.lexsort((-sizes[used], used // slots))]
    column, band = np.divmod(used // slots, len(bands))
    nodes = pd.DataFrame(
        {
            "step": column + first,
            "label": pd.Categorical.from_codes(band, bands),
            "cluster": used % slots,
            "students": sizes[used],
            "solved": solved[used].astype(int),
            "failed": failed[used].astype(int),
        }
    )
    number = np.zeros(len(sizes), dtype=np.int64)
    number[used] = np.arange(len(used))
    node_of = number[cell]
    pairs, counts = np.unique(node_of[:, :-1] * len(used) + node_of[:, 1:], return_counts=True)
    source, target = np.divmod(pairs, max(len(used), 1))
    flows = pd.DataFrame({"source": source, "target": target, "students": counts})
    return TransitionMap(paths, first, bands, nodes, flows, node_of)


def readable_map(paths: Paths, first: int = 0, last: int | None = None) -> TransitionMap:
    """The map by cluster, or by label where so many columns would make flows too thin."""
    last = len(paths.columns) - 1 if last is None else last
    return transition_map(paths, first, last, by_cluster=last - first < DETAILED_COLUMNS)


def flow_table(paths: Paths) -> pd.DataFrame:
    """Every flow of the whole map, one row each."""
    parts = []
    for first in range(0, max(len(paths.columns) - 1, 1), MOST_COLUMNS - 1):
        found = transition_map(paths, first)
        ends = found.nodes.assign(
            level=np.array(paths.columns, dtype=object)[found.nodes["step"]],
            cluster=found.nodes["cluster"].astype("Int64").replace(0, pd.NA),
        )[["level", "cluster", "label"]]
        sides = (
            ends.loc[found.flows[side]].add_prefix(prefix).reset_index(drop=True)
            for side, prefix in (("source", "from_"), ("target", "to_"))
        )
        parts.append(pd.concat([*sides, found.flows["students"]], axis=1))
    return pd.concat(parts, ignore_index=True)


def _crosstab(before: pd.Series, after: pd.Series) -> pd.DataFrame:
    names = before.cat.categories
    pairs = before.cat.codes.to_numpy().astype(int) * len(names) + after.cat.codes.to_numpy()
    counts = np.bincount(pairs, minlength=len(names) ** 2).reshape(len(names), len(names))
    return pd.DataFrame(counts, names, names)


def label_matrix(paths: Paths) -> pd.DataFrame:
    """Moves from each label (rows) to each label in the next column, over the whole game."""
    before, after = paths.moves
    return _crosstab(before["label"], after["label"])


def retry_matrix(cohort: Cohort, level: str) -> pd.DataFrame:
    """Within a level, moves from one attempt's group (rows) to the next attempt's."""
    tries = cohort.attempts[cohort.attempts["level"] == level]
    number = tries["cluster"].astype("string").add(". ").fillna("")
    group = (number + tries["band"].astype("string")).astype("category")
    again = np.flatnonzero(np.diff(tries["student"].cat.codes.to_numpy()) == 0)
    matrix = _crosstab(group.iloc[again], group.iloc[again + 1])
    return matrix.loc[matrix.any(axis=1), matrix.any(axis=0)]


def sequences(paths: Paths) -> pd.DataFrame:
    """Students x columns: each step's band as its position, or -1, with like paths together."""
    student = paths.steps["student"].cat
    table = np.full((len(student.categories), len(paths.columns)), -1, np.int16)
    table[student.codes, paths.steps["step"]] = paths.steps["label"].cat.codes
    played = table >= 0
    first = table[np.arange(len(table)), played.argmax(axis=1)]
    last = table[np.arange(len(table)), paths.furthest]
    middle = (table * played).sum(axis=1) / played.sum(axis=1).clip(1)
    order = np.lexsort((-paths.furthest, middle, last, first))
    return pd.DataFrame(table[order], student.categories[order], list(paths.columns))
