"""A name belongs to the group of attempts that it was given to, and returns whenever that does."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.coding.attempts import Attempts

SAME_GROUP = 0.75
"""The Jaccard index, over the attempts that both know, from which two groups count as one."""
MOST_KEYS = 2000
STRATEGIES = ""
"""Stands for the level of a name that is a strategy's."""


@dataclass(frozen=True, eq=False)
class Name:
    """What the user called a cluster of `level`, or a strategy. Empty text undoes an older name.

    `keys` are hashes of a sample of the attempts that there were, and `inside` marks the group's.
    """

    level: str
    keys: np.ndarray
    inside: np.ndarray
    name: str = ""
    label: str = ""
    note: str = ""

    @classmethod
    def of(cls, level: str, keys: np.ndarray, inside: np.ndarray, **words: str) -> "Name":
        """A name for those of all attempts that `inside` marks."""
        order = np.argsort(keys)
        kept = order[:MOST_KEYS]
        if not inside[kept].any():  # a rare group must not fall out of the sample
            kept = np.concatenate([kept, order[inside[order]][:MOST_KEYS]])
        return cls(level, keys[kept], inside[kept], **words)

    @property
    def given(self) -> str:
        return self.name or self.label or self.note


def attempt_keys(attempts: Attempts, level: str) -> np.ndarray:
    """A hash of each attempt's student, level and number: on one level, or on all."""
    table = attempts.table[["student", "level", "attempt"]].astype({"attempt": np.int64})
    table = table if level == STRATEGIES else table.iloc[attempts.rows[level]]
    return pd.util.hash_pandas_object(table, index=False).to_numpy()


def with_name(names: tuple[Name, ...], new: Name) -> tuple[Name, ...]:
    """Add a name, in place of any for that very group."""
    members = np.where(new.inside, 0, -1)
    others = [n for n in names if n.level != new.level or _overlaps(n, new.keys, members, 1)[0] < 1]
    return (*others, new)


def names_for(
    names: tuple[Name, ...], level: str, keys: np.ndarray, members: np.ndarray, k: int
) -> list[Name | None]:
    """For each of k groups, the name that fits it best; among equals, the latest."""
    found: list[Name | None] = [None] * k
    best = np.full(k, SAME_GROUP)
    for name in (name for name in names if name.level == level):
        overlaps = _overlaps(name, keys, members, k)
        for group in np.flatnonzero(overlaps >= best):
            found[group], best[group] = name, overlaps[group]
    return found


def _overlaps(name: Name, keys: np.ndarray, members: np.ndarray, k: int) -> np.ndarray:
    _, then, now = np.intersect1d(name.keys, keys, return_indices=True)
    inside, group = name.inside[then], members[now] + 1
    both = np.bincount(group, inside, k + 1)[1:]
    return both / np.maximum(np.bincount(group, minlength=k + 1)[1:] + inside.sum() - both, 1)
