"""What the sweep finds on one level. A study stores these as they are."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from analytics.strategies.families import Family

CHOICE = "choice"
"""The "algorithm" of a level whose attempts are simply grouped by their one choice."""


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
    """A level compared with shuffled copies and with dealt ones; `p_value` is the higher p.

    `amount_only` says that variables rise together, but only as far as attempts' lengths explain.
    A check that shuffled each variable alone, and so could not see coding's ties, is `outdated`.
    """

    p_value: float
    copies: int
    passed: bool
    amount_only: bool = False
    outdated: bool = False


@dataclass(frozen=True)
class ClassFit:
    """Latent classes at one k. `held_out` is the holdout's log-likelihood an attempt."""

    k: int
    log_likelihood: float
    parameters: int
    entropy: float
    held_out: float


@dataclass(frozen=True, eq=False)
class LevelFit:
    """Every solution tried on one level's training attempts, and the one that the rule picks.

    `status` is "clustered", "skipped" (too small), "single choice" (grouped by it, unchecked),
    "no clear clusters" (no better than shuffled copies or than one cluster) or "no agreement" (no
    solution qualifies); `reason` says why.
    `variables` are the names kept, in the column order of `patterns`, the distinct training rows,
    which `weights` attempts each share. `dropped` gives the reason for each other name that was
    offered and occurs on this level. `chosen` is one of `solutions`, by (algorithm, k).
    A pattern is (attempt - `center`) / `scale`; both are None where every variable is 0/1.
    A missing cell is NaN, and `trials` is as in `LevelData`. `algorithms` are those that ran.
    `theta` is the value that ROCK was held to, or None if it searched.
    `evidence` pairs k, from 1, with its log evidence, measured on the algorithm `weighed_on`.
    `picks` has the solution that each rule would take, if any, whatever the null check says.
    `telling` holds the sets of columns by which label rules tell attempts apart.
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
    families: tuple[Family, ...] = ()
    telling: tuple[tuple[int, ...], ...] = ()
    trials: np.ndarray | None = None
    algorithms: tuple[str, ...] = ()
    weighed_on: str = "latent"
    class_fits: tuple[ClassFit, ...] = ()

    @property
    def swept(self) -> bool:
        """Whether the algorithms ran, so that there is something to choose from."""
        return self.status not in ("skipped", "single choice")

    def scaled(self, X: np.ndarray) -> np.ndarray:
        """Return raw attempts x `variables` as float32 in the space of `patterns`."""
        if self.center is None or self.scale is None:
            return np.asarray(X, dtype=np.float32)
        return ((X - self.center) / self.scale).astype(np.float32)

    def unscaled(self, rows: np.ndarray) -> np.ndarray:
        return (
            rows if self.center is None or self.scale is None else rows * self.scale + self.center
        )

    def filled(self, rows: np.ndarray) -> np.ndarray:
        """Return scaled rows with the training mean in their missing cells."""
        missing = np.isnan(rows)
        return np.where(missing, self._means, rows) if missing.any() else rows

    @cached_property
    def _means(self) -> np.ndarray:
        known = self.weights @ ~np.isnan(self.patterns)
        return (self.weights @ np.nan_to_num(self.patterns) / known).astype(np.float32)

    def solution(self, algorithm: str, k: int) -> Solution | None:
        return next((s for s in self.solutions if (s.algorithm, s.k) == (algorithm, k)), None)
