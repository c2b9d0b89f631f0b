"""What the sweep finds on one level. A study stores these as they are."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Solution:
    """One algorithm's clusters for one level at one k.

    `labels` has one entry per row of the level's `patterns`, numbered from 0 by falling size, so
    that equal partitions have equal numbers. `model` holds the arrays that assign new attempts.
    """

    algorithm: str
    k: int
    labels: np.ndarray
    dbi: float
    theta: float | None = None
    model: dict[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class Agreement:
    """How far two algorithms agree at one k.

    `percent` runs from 0 to 100. `shuffled_kappa` is NaN where it was not measured.
    """

    k: int
    first: str
    second: str
    kappa: float
    percent: float
    adjusted_rand: float
    shuffled_kappa: float


@dataclass(frozen=True)
class NullCheck:
    """A level compared with copies whose columns are shuffled."""

    p_value: float
    copies: int
    passed: bool


@dataclass(frozen=True, eq=False)
class LevelFit:
    """Every solution tried on one level's training attempts, and the one that the rule picks.

    `status` is "clustered", "skipped" (too small), "no clear clusters" (no better than shuffled
    copies or than one cluster) or "no agreement" (no solution qualifies); `reason` says why.
    `variables` are the names kept, in the column order of `patterns`, the distinct training rows,
    which `weights` attempts each share. `dropped` gives the reason for each other name that was
    offered and occurs on this level. `chosen` is one of `solutions`, by (algorithm, k).
    A pattern is (attempt - `center`) / `scale`; both are None where every variable is 0/1.
    `theta` is the value that ROCK was held to, or None if it searched.
    `evidence` pairs k, from 1, with its log evidence. `picks` has the solution that each rule
    would take, if any, whatever the null check says.
    """

    level: str
    status: str
    reason: str
    n_attempts: int
    n_students: int
    variables: tuple[str, ...]
    dropped: dict[str, str]
    patterns: np.ndarray
    weights: np.ndarray
    solutions: tuple[Solution, ...] = ()
    agreements: tuple[Agreement, ...] = ()
    null: NullCheck | None = None
    chosen: tuple[str, int] | None = None
    notes: tuple[str, ...] = ()
    center: np.ndarray | None = None
    scale: np.ndarray | None = None
    theta: float | None = None
    evidence: tuple[tuple[int, float], ...] = ()
    picks: dict[str, tuple[str, int]] = field(default_factory=dict)

    def solution(self, algorithm: str, k: int) -> Solution | None:
        return next((s for s in self.solutions if (s.algorithm, s.k) == (algorithm, k)), None)
