"""The search for latent classes: starts, moves out of local optima, and the path over k."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analytics.clustering import kmeans_search
from analytics.clustering.algorithm import Clusters
from analytics.clustering.kernels import LANES, SparseRows, random_state
from analytics.clustering.kmeans_kernel import best_start
from analytics.clustering.latent_kernel import drop_losses, new_prior, settle, without
from analytics.clustering.patterns import Patterns

MISSING = 0.5
"""What stands for a missing cell in patterns that are not `binary`."""

_PASSES, _SHORT, _TOLERANCE = 30, 4, 0.02
_NO_PRIOR = np.zeros((0, 0))


class State(NamedTuple):
    """A fitted model. `fit` and the next three are as `settle` returns them."""

    fit: float
    scores: np.ndarray
    rates: np.ndarray
    sizes: np.ndarray
    members: np.ndarray
    prior: np.ndarray

    @property
    def k(self) -> int:
        return len(self.sizes)


def solve(data: Patterns, ks: Sequence[int], seed: int, theta: float | None) -> list[Clusters]:
    search = Search(data, seed)
    return [search.clusters(search.at(k)) for k in ks]


def assign(data: Patterns, clusters: Clusters, X: np.ndarray) -> np.ndarray:
    occupied = clusters.labels.max() + 1
    return log_joint(clusters.model, X)[:, :occupied].argmax(axis=1)


def log_joint(model: dict[str, np.ndarray], X: np.ndarray) -> np.ndarray:
    """Return log P(row, class), rows x classes. Cells that are neither 0 nor 1 are left out."""
    rates = model["rates"].T.clip(1e-15, 1 - 1e-15)
    joint = (X == 1) @ np.log(rates) + (X == 0) @ np.log1p(-rates)
    return joint + np.log(model["shares"])


class Search:
    """Fits to one set of patterns: with the learned prior, or else by maximum likelihood."""

    def __init__(self, data: Patterns, seed: int, prior: bool = True) -> None:
        self.data, self.seed, self.bayes = data, seed, prior
        self.d, self.total = data.rows.shape[1], float(data.weights.sum())
        missing = data.rows == MISSING
        # Counting each variable's rarer value keeps the rows sparse, and 0 and 1 interchangeable.
        self.flipped = np.einsum("i,ij->j", data.weights, data.rows) > self.total / 2
        marks = data.rows == ~self.flipped
        self.filled = data if data.binary else Patterns(marks, data.weights, binary=True)
        marks = marks if data.binary else np.hstack([marks, missing])
        self.rows = _compressed(marks, np.ones(marks.shape[1]), data.weights)
        self.columns = _compressed(marks.T, data.weights, data.weights)

    def evidence(self, state: State) -> float:
        """The log evidence for the state's k; without the prior, minus half the BIC."""
        parameters = state.k - 1 if self.bayes else state.k * (self.d + 1) - 1
        return state.fit - parameters / 2 * np.log(max(self.total, 2))

    def at(self, k: int, starts: int = 0) -> State:
        """Return the best model found with k classes, from k-means and `starts` random starts."""
        state = self._from(kmeans_search.fit(self.filled, k, self.seed).labels, k, _PASSES)
        if k > 1 and starts:
            random = np.random.default_rng([self.seed, k])
            tried = (
                self._from(random.integers(k, size=len(self.data)), k, 20, 0.5)
                for _ in range(starts)
            )
            for trial in sorted(tried, key=lambda s: -s.fit)[: 1 + starts // 5]:
                state = _better(state, self._settled(trial.members, k, trial.prior, _PASSES))
        return self._finished(self._improved(state))

    def clusters(self, state: State) -> Clusters:
        """Return the state's partition. Classes that win no pattern come last in the model."""
        rates = np.where(self.flipped, 1 - state.rates, state.rates)
        model = {"rates": rates, "shares": state.sizes / state.sizes.sum()}
        winners = log_joint(model, self.data.rows).argmax(axis=1)
        labels, rank = self.data.renumber(winners), np.full(state.k, state.k)
        rank[winners] = labels
        order = np.argsort(rank, kind="stable")
        model = {name: values[order] for name, values in model.items()}
        return Clusters(labels, model, evidence=self.evidence(state))

    def _from(self, labels: np.ndarray, k: int, passes: int, doubt: float = 0.0) -> State:
        members = _blank(len(labels), k)
        doubt = doubt or (0.0 if self.bayes else 0.05)  # a rate of exactly 0 could never rise
        members[:, :k] = doubt / k
        members[np.arange(len(labels)), labels] += 1 - doubt
        return self._settled(members, k, _FIRST_PRIOR if self.bayes else _NO_PRIOR, passes)

    def _settled(
        self,
        members: np.ndarray,
        k: int,
        prior: np.ndarray,
        passes: int,
        tolerance: float = _TOLERANCE,
    ) -> State:
        prior = prior.copy()
        found = settle(self.rows, self.columns, self.d, members, k, prior, passes, tolerance)
        return State(*found, members, prior)

    def _finished(self, state: State) -> State:
        if self.bayes:
            return state
        return self._settled(state.members, state.k, state.prior, 5000, 1e-9 * self.total)

    def _improved(self, state: State) -> State:
        """Split some classes and drop as many, for as long as that raises the fit."""
        k, failures, random = state.k, 0, random_state(self.seed, state.k)
        spare = min(1 + k // SPARE, len(self.data) - k)
        for _ in range(2 + k if k > 1 and spare else 0):
            trial = self._grown(state, spare, random, GROW)
            while trial.k > k:
                trial = self._shrunk(trial, _SHORT if trial.k > k + 1 else _PASSES)
            failures = 0 if trial.fit > state.fit + 1 else failures + 1
            state = _better(state, trial)
            if failures > k // FAIL:
                break
        return state

    def _grown(self, state: State, more: int, random: np.ndarray, passes: int) -> State:
        """Halve the classes whose sum of squares falls most by it."""
        k, rows = state.k, self.filled.sparse
        labels, splits = state.scores.argmax(axis=1), []
        for c in range(k):
            inside = np.flatnonzero(labels == c)
            if len(inside) > 1:
                whole = best_start(rows, inside, 1, 1, True, 1, random)[1]
                halves, error = best_start(rows, inside, 2, 2, True, 8, random)
                splits.append((error - whole, c, halves == 1))
        members = _blank(len(labels), k + more)
        members[:, :k] = state.members[:, :k]
        for new, (_, c, half) in enumerate(sorted(splits, key=lambda s: s[:2])[:more], k):
            members[half, new], members[half, c] = members[half, c], 0.0
        return self._settled(members, k + more, state.prior, passes)

    def _shrunk(self, state: State, passes: int) -> State:
        """Drop the class that is needed least."""
        losses = drop_losses(state.scores, self.rows.weights) - state.sizes
        members = without(state.members, state.scores, int(losses.argmin()))
        return self._settled(members, state.k - 1, state.prior, passes)


SPARE, GROW, FAIL = 8, 12, 12
_FIRST_PRIOR = new_prior()


def _better(state: State, trial: State) -> State:
    return trial if trial.fit > state.fit + 1e-6 else state


def _blank(n: int, k: int) -> np.ndarray:
    return np.zeros((n, -(-k // LANES) * LANES))


def _compressed(marks: np.ndarray, values: np.ndarray, weights: np.ndarray) -> SparseRows:
    """Return the marked cells by row, each with its column's value."""
    row, column = np.divmod(np.flatnonzero(marks), marks.shape[1])
    starts = np.searchsorted(row, np.arange(len(marks) + 1)).astype(np.uint32)
    weights = np.array(weights, dtype=np.float64)
    return SparseRows(
        starts, column.astype(np.uint32), values[column], weights, weights, marks.shape[1]
    )
