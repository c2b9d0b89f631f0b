"""A level's distinct attempts as each algorithm sees them, missing cells included."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analytics.clustering import ALGORITHMS, Clusters
from analytics.clustering.patterns import Patterns, distinct, nearest
from analytics.strategies.families import items
from analytics.strategies.results import LevelFit


@dataclass(frozen=True, eq=False)
class Space:
    """Weighted patterns on the scale of `fit`, with `rows` and `trials` as in `LevelFit`.

    Latent classes leave a missing cell out of the likelihood, and ROCK out of the attempt's set.
    The others learn with the level's mean in its place, then go by the known cells alone.
    """

    fit: LevelFit
    rows: np.ndarray
    trials: np.ndarray | None
    weights: np.ndarray
    part_of: "tuple[Space, np.ndarray] | None" = None

    @classmethod
    def training(cls, fit: LevelFit) -> "Space":
        return cls(fit, fit.patterns, fit.trials, fit.weights.astype(np.float64))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, index: np.ndarray, weights: np.ndarray) -> "Space":
        trials = None if self.trials is None else self.trials[index]
        return Space(self.fit, self.rows[index], trials, weights, (self, index))

    @cached_property
    def filled(self) -> Patterns:
        binary = self.fit.center is None and not np.isnan(self.rows).any()
        return Patterns(self.fit.filled(self.rows), self.weights, binary)

    @cached_property
    def _marked(self) -> Patterns:
        return Patterns(self.rows == 1, self.weights, binary=True)

    @cached_property
    def _answered(self) -> Patterns:
        # Each resample of a level would else work out the same answers again.
        if self.part_of and (known := self.part_of[0]._answered.answers) is not None:
            return replace(self.filled, answers=known[self.part_of[1]])
        return replace(self.filled, answers=self._answers(self.rows, self.trials))

    def _answers(self, rows: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        return items(self.fit.families, self.fit.telling, rows, self.fit.unscaled(rows), trials)

    def seen_by(self, algorithm: str) -> Patterns:
        if ALGORITHMS[algorithm].on_answers:
            return self._answered
        return self._marked if ALGORITHMS[algorithm].binary_only else self.filled

    def solve(
        self, algorithm: str, ks: Sequence[int], seed: int, theta: float | None
    ) -> list[Clusters]:
        found = ALGORITHMS[algorithm].solve(self.seen_by(algorithm), ks, seed, theta)
        gaps = np.isnan(self.rows).any(axis=1)
        return [self._by_known_cells(clusters, gaps) for clusters in found]

    def _by_known_cells(self, clusters: Clusters, gaps: np.ndarray) -> Clusters:
        if not gaps.any() or "centers" not in clusters.model:
            return clusters
        moved = clusters.labels.copy()
        moved[gaps] = nearest(self.rows[gaps], clusters.model["centers"])
        labels = self.filled.renumber(moved)
        order = moved[np.unique(labels, return_index=True)[1]]
        model = {name: values[order] for name, values in clusters.model.items()}
        return replace(clusters, labels=labels, model=model)

    def assign(
        self, algorithm: str, clusters: Clusters, rows: np.ndarray, trials: np.ndarray | None
    ) -> np.ndarray:
        """Return the cluster of each new row, or -1."""
        code, data = ALGORITHMS[algorithm], self.seen_by(algorithm)
        if code.on_answers:
            return code.assign(data, clusters, self._answers(rows, trials))
        if code.binary_only:
            return code.assign(data, clusters, rows == 1)
        labels = code.assign(data, clusters, self.fit.filled(rows))
        gaps = np.isnan(rows).any(axis=1)
        if gaps.any() and "centers" in clusters.model:
            labels[gaps] = nearest(rows[gaps], clusters.model["centers"])
        return labels

    def index_of(self, rows: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        """Return the pattern that each row equals, or -1."""
        if self.trials is None:
            trials = None
        elif trials is None:
            trials = np.ones_like(rows)
        both = np.concatenate([_keys(self.rows, self.trials), _keys(rows, trials)])
        patterns, index = distinct(both)
        lookup = np.full(len(patterns), -1)
        lookup[index[: len(self)]] = np.arange(len(self))
        return lookup[index[len(self) :]]


def gathered(
    rows: np.ndarray, trials: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
    """Return the sorted distinct attempts, their trials, and how often each occurs."""
    patterns, index = distinct(_keys(rows, trials))
    first = np.unique(index, return_index=True)[1]
    return rows[first], None if trials is None else trials[first], patterns.weights


def _keys(rows: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
    """Rows that are equal where attempts are, which rows with NaN never would be."""
    keys = np.where(np.isnan(rows), np.float32(np.inf), rows)
    return keys if trials is None else np.hstack([keys, trials])
