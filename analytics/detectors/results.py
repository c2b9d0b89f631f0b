"""What a study stores about its detectors."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtr

from analytics.detectors.actions import Fields
from analytics.detectors.models import MODELS, Model
from analytics.detectors.quality import ALPHA, REFITTING, standard_error
from analytics.errors import InputError
from analytics.validity.claims import holm
from analytics.wording import listing

FOLDS = 5
RARE = 60  # clips
MOST_REPEATS, MOST_SELECTED = 20, 30


@dataclass(frozen=True)
class Options:
    """`thorough` gives the slow classifiers their own forward selection.

    Without `repeats` the folds are dealt once, or five times for a rare state, whose figures
    would otherwise depend much on the deal.
    """

    seed: int = 0
    repeats: int | None = None
    most_features: int = 8
    models: tuple[str, ...] = tuple(MODELS)
    thorough: bool = False
    compare: bool = False

    def __post_init__(self) -> None:
        for name, most in (("repeats", MOST_REPEATS), ("most_features", MOST_SELECTED)):
            if (value := getattr(self, name)) is not None and not 1 <= value <= most:
                raise InputError(f"{name} must be from 1 to {most}, not {value}.")
        if not self.models or set(self.models) - set(MODELS):
            given = listing(self.models) or "none"
            raise InputError(f"Choose classifiers from {listing(MODELS, 10)}, not {given}.")
        object.__setattr__(self, "models", tuple(m for m in MODELS if m in self.models))

    def deals(self, labels: pd.Series) -> int:
        """How often to deal the folds for a state with these labels."""
        return self.repeats or (5 if labels.value_counts().min() < RARE else 1)


@dataclass(frozen=True, eq=False)
class Scale:
    """The training clips' median, which fills gaps, and their mean and spread, per feature."""

    fill: np.ndarray
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray) -> "Scale":
        gaps, fill = np.isnan(X), np.median(X, axis=0)
        for j in np.flatnonzero(gaps.any(axis=0)):
            fill[j] = 0 if gaps[:, j].all() else np.nanmedian(X[:, j])
        X = np.where(gaps, fill, X)
        return cls(fill, X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf))

    def only(self, columns: list[int]) -> "Scale":
        return Scale(self.fill[columns], self.centre[columns], self.spread[columns])

    def __call__(self, X: np.ndarray) -> np.ndarray:
        # One wild value in a new clip must not overflow a model.
        return ((np.where(np.isnan(X), self.fill, X) - self.centre) / self.spread).clip(-1e6, 1e6)


@dataclass(frozen=True, eq=False)
class Detector:
    """One state's classifier. A clip is flagged where its score is above `threshold`."""

    features: tuple[str, ...]
    scale: Scale
    model: Model
    threshold: float

    def score(self, clips: pd.DataFrame) -> np.ndarray:
        """Score clips, whose features are found by name."""
        if missing := [name for name in self.features if name not in clips]:
            raise InputError(f"The detector needs {listing(missing)}, which these clips lack.")
        return self.model.score(self.scale(clips[list(self.features)].to_numpy(dtype=float)))

    def predict(self, clips: pd.DataFrame) -> np.ndarray:
        return self.score(clips) > self.threshold


@dataclass(frozen=True, eq=False)
class Detection:
    """Detectors by label, each fitted to all observed clips, and how well the method did.

    - `quality`: a row per label. `kappa` and `a_prime`, with `_low` and `_high`, are for students
      who had no part in any choice. `paper_` figures come from the folds that made the choices,
      `plain_` from plain logistic regression, and `_gain` is ours less that.
    - `predictions`: a row per label, repeat and observed clip, made without the clip's student.
    - `features`: those of each detector, with how often the held-out runs chose them too.
    - `candidates`: every classifier tried for the final detector, as scored while choosing.
    - `comparison`: a row per label and feature set; `_gain` is over the first set.
    - `unmatched`: the observations, or rows, that were left out, by `line` and `reason`.
    - `applied`: a row per unobserved clip, with a `flagged (LABEL)` column per detector.

    `fields` is None where the clips came as a ready table, whose student column is `key_column`.
    `transferred` says that `applied` is of other data than the detectors were built from.
    """

    options: Options
    detectors: dict[str, Detector]
    quality: pd.DataFrame = field(repr=False)
    predictions: pd.DataFrame = field(repr=False)
    features: pd.DataFrame = field(repr=False)
    candidates: pd.DataFrame = field(repr=False)
    comparison: pd.DataFrame = field(repr=False)
    unmatched: pd.DataFrame = field(repr=False)
    applied: pd.DataFrame = field(repr=False)
    fields: Fields | None = None
    key_column: str = ""
    simulated: bool = False
    transferred: bool = False
    notes: tuple[str, ...] = ()

    @cached_property
    def measured(self) -> pd.DataFrame:
        """`quality` by label, with `beats_chance`, which has a 5% chance of any false yes.

        It needs both intervals clear of chance, and A' to pass a one-sided t test with Holm's
        correction.
        """
        table = self.quality.set_index("label")
        error = standard_error(table, "a_prime") * REFITTING
        p = stdtr(table["students"] - 1, (0.5 - table["a_prime"]) / error.clip(lower=1e-9))
        clear = (table["kappa_low"] > 0) & (table["a_prime_low"] > 0.5)
        return table.assign(beats_chance=clear & (holm(p.to_numpy()) <= ALPHA))

    @property
    def trusted(self) -> list[str]:
        """The labels whose detectors beat chance: the only ones whose flags are summarised."""
        return self.measured.index[self.measured["beats_chance"]].tolist()

    def by_student(self) -> "Detection":
        """The same, with rows in the order of the ids that they now hold."""
        tables = {
            name: table.sort_values("student", kind="stable", ignore_index=True)
            for name in ("predictions", "unmatched", "applied")
            if "student" in (table := getattr(self, name))
        }
        return replace(self, **tables)

    def held_out(self, label: str) -> pd.DataFrame:
        return self.predictions[self.predictions["label"] == label]


def flag_column(label: str) -> str:
    return f"flagged ({label})"
