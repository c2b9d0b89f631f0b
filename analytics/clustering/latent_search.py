"""The search for latent classes: starts, moves out of local optima, and the path over k."""

from collections.abc import Sequence
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from analytics.clustering import kmeans_search
from analytics.clustering.algorithm import Clusters
from analytics.clustering.kernels import LANES, SparseRows, random_state
from analytics.clustering.kmeans_kernel import START_PASSES, best_start, halve_each
from analytics.clustering.latent_kernel import drop_losses, new_prior, settle, without
from analytics.clustering.patterns import Patterns

_PASSES, _SHORT, _TOLERANCE = 30, 2, 0.02
_FEW = 120  # patterns
_MANY = 12  # from this many classes on, a start needs the full k-means search and spare classes
_FIRST_PRIOR = new_prior()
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


def assign(data: Patterns, clusters: Clusters, answers: np.ndarray) -> np.ndarray:
    occupied = clusters.labels.max() + 1
    return log_joint(clusters.model, answers)[:, :occupied].argmax(axis=1)


def yes_and_no(X: np.ndarray) -> np.ndarray:
    """Return 0/1 rows as answers. A cell that is neither 0 nor 1 gives no answer."""
    return np.hstack([X == 1, X == 0])


def log_joint(model: dict[str, np.ndarray], answers: np.ndarray) -> np.ndarray:
    """Return log P(row, class), rows x classes."""
    rates = model["rates"].T.clip(1e-15, 1 - 1e-15)
    return answers @ np.vstack([np.log(rates), np.log1p(-rates)]) + np.log(model["shares"])


class Search:
    """Fits to one set of patterns: with the learned prior, or else by maximum likelihood."""

    def __init__(self, data: Patterns, seed: int, prior: bool = True) -> None:
        self.data, self.seed, self.bayes = data, seed, prior
        self.answers = yes_and_no(data.rows) if data.answers is None else data.answers
        self.d, self.total = self.answers.shape[1] // 2, float(data.weights.sum())
        yes, no = self.answers[:, : self.d], self.answers[:, self.d :]
        # Counting each question's rarer answer keeps the rows sparse, and the two interchangeable.
        totals = np.einsum("i,ij->j", data.weights, self.answers)
        self.flipped = totals[: self.d] > totals[self.d :]
        cells = np.where(self.flipped, no, yes)
        if not data.binary or data.answers is not None:
            unasked = 1 - yes.astype(np.float32) - no
            cells = np.hstack([cells, unasked]) if unasked.any() else cells
        self.rows = _compressed(cells, np.ones(cells.shape[1]), data.weights)
        self.columns = _compressed(cells.T, data.weights, data.weights)

    def evidence(self, state: State) -> float:
        """The log evidence for the state's k; without the prior, minus half the BIC."""
        parameters = state.k - 1 if self.bayes else state.k * (self.d + 1) - 1
        return state.fit - parameters / 2 * float(np.log(max(self.total, 2)))

    def at(self, k: int, starts: int = 0) -> State:
        """Return the best model found with k classes, from k-means and `starts` random starts."""
        state = self._down_to(self._start(k + self._spare(k) * (k >= _MANY)), k)
        if k > 1 and starts:
            draws = np.random.default_rng([self.seed, k]).integers
            tried = (self._from(draws(k, size=len(self.data)), k, 20, 0.5) for _ in range(starts))
            for trial in nlargest(1 + starts // 5, tried, key=lambda s: s.fit):
                state = _better(state, self._settled(trial.members, k, trial.prior))
        if len(self.data) > _FEW or state.fit > self._unclustered + 1:
            state = self._improved(state)
        if self.bayes:
            return state
        return self._settled(state.members, k, state.prior, 5000, 1e-9 * self.total)

    def path(self, most: int) -> tuple[dict[int, float], State]:
        """Return the evidence for each k from 1 to `most`, and the model that has the highest.

        Classes are dropped one at a time from a fit with too many. Only around the peak is the
        full search worth its time.
        """
        state = best = self._start(min(most + 1, len(self.data)), rough=True)
        evidence: dict[int, float] = {}
        while True:
            if state.k <= most:
                evidence[state.k] = self.evidence(state)
                best = state if best.k > most or evidence[state.k] >= evidence[best.k] else best
            if state.k == 1:
                break
            state = self._shrunk(state, max(_SHORT, _PASSES * 4 // state.k))
        best = self._improved(self._settled(best.members, best.k, best.prior))
        evidence[best.k] = self.evidence(best)
        for step in (1, -1):
            while 1 <= best.k + step <= min(most, len(self.data)):
                k, random = best.k + step, random_state(self.seed, best.k)
                trial = self._split(best, 1, random) if step > 0 else self._down_to(best, k)
                trial = self._improved(trial, patience=1)
                if self.evidence(trial) <= evidence[best.k]:
                    evidence[k] = min(max(evidence[k], self.evidence(trial)), evidence[best.k])
                    break
                best, evidence[k] = trial, self.evidence(trial)
        return dict(sorted(evidence.items())), best

    def clusters(self, state: State) -> Clusters:
        """Return the state's partition. Classes that win no pattern come last in the model."""
        rates = np.where(self.flipped, 1 - state.rates, state.rates)
        model = {"rates": rates, "shares": state.sizes / state.sizes.sum()}
        winners = log_joint(model, self.answers).argmax(axis=1)
        labels, rank = self.data.renumber(winners), np.full(state.k, state.k)
        rank[winners] = labels
        order = np.argsort(rank, kind="stable")
        model = {name: values[order] for name, values in model.items()}
        return Clusters(labels, model, evidence=self.evidence(state))

    @cached_property
    def _unclustered(self) -> float:
        """The fit of one class. On few patterns, a start that is no better has nothing to mend."""
        return self._from(np.zeros(len(self.data), dtype=np.int64), 1, _PASSES).fit

    def _spare(self, k: int) -> int:
        """How many extra classes give lost ones room to form."""
        return min(1 + k // 5, len(self.data) - k)

    def _start(self, k: int, rough: bool = False) -> State:
        if rough or k < _MANY:
            everyone, random = np.arange(len(self.data)), random_state(self.seed, k)
            labels = best_start(self.data.sparse, everyone, k, 3, True, START_PASSES, random)[0]
        else:
            labels = kmeans_search.fit(self.data, k, self.seed).labels
        # By maximum likelihood, a rate that starts at exactly 0 can never rise.
        return self._from(labels, k, _PASSES, 0.0 if self.bayes else 0.05)

    def _from(self, labels: np.ndarray, k: int, passes: int, doubt: float = 0.0) -> State:
        members = _blank(len(labels), k)
        members[:, :k] = doubt / k
        members[np.arange(len(labels)), labels] += 1 - doubt
        return self._settled(members, k, _FIRST_PRIOR if self.bayes else _NO_PRIOR, passes)

    def _settled(
        self,
        members: np.ndarray,
        k: int,
        prior: np.ndarray,
        passes: int = _PASSES,
        tolerance: float = _TOLERANCE,
    ) -> State:
        prior = prior.copy()
        if k == 1 and self.bayes:  # no row can move, but the prior must settle as it does for more
            passes, tolerance = _PASSES, 0.0
        found = settle(self.rows, self.columns, self.d, members, k, prior, passes, tolerance)
        return State(*found, members, prior)

    def _improved(self, state: State, patience: int = 0) -> State:
        """Add some classes and drop as many, for as long as that raises the fit.

        Splitting mends two groups that share a class. Regrouping finds a small group whose
        patterns are scattered over the other classes, which happens only where some are in doubt.
        """
        k, failures, random = state.k, 0, random_state(self.seed, state.k)
        spare = self._spare(k)
        for turn in range(4 + k if k > 1 and spare else 0):
            faint = len(self.data) > _FEW and state.members.max(axis=1).mean() < 0.97
            if faint and turn % 4:
                trial = self._regrouped(state, spare, turn)
            else:
                trial = self._split(state, spare, random)
            trial = self._down_to(trial, k)
            failures = 0 if trial.fit > state.fit + 2 else failures + 1
            state = _better(state, trial)
            if failures > ((patience or 1 + k // 8) if faint else 0):
                break
        return state

    def _split(self, state: State, more: int, random: np.ndarray) -> State:
        """Halve the classes whose sum of squares falls most by it."""
        k, labels = state.k, state.scores.argmax(axis=1)
        gains, halves = halve_each(self.data.sparse, np.arange(len(labels)), labels, k, random)
        members = _blank(len(labels), k + more)
        members[:, :k] = state.members[:, :k]
        for new, c in enumerate(np.argsort(-gains, kind="stable")[:more], k):
            half = (labels == c) & (halves == 1)
            members[half, new], members[half, c] = members[half, c], 0.0
        return self._settled(members, k + more, state.prior, _PASSES // 2)

    def _regrouped(self, state: State, more: int, turn: int) -> State:
        """Make new classes of the patterns whose own is most in doubt."""
        k, n = state.k, len(self.data)
        surest = state.members.max(axis=1)
        doubtful = np.sort(np.argsort(surest, kind="stable")[: max(n // (2 + turn % 4), more)])
        labels = kmeans_search.fit(self.data.take(doubtful), more, self.seed + turn).labels
        members = _blank(n, k + more)
        members[:, :k] = state.members[:, :k]
        members[doubtful] = 0.0
        members[doubtful, k + labels] = 1.0
        return self._settled(members, k + more, state.prior)

    def _down_to(self, state: State, k: int) -> State:
        while state.k > k:
            state = self._shrunk(state, _SHORT if state.k > k + 1 else _PASSES)
        return state

    def _shrunk(self, state: State, passes: int) -> State:
        """Drop the class that is needed least."""
        losses = drop_losses(state.scores, self.rows.weights) - state.sizes
        members = without(state.members, state.scores, int(losses.argmin()))
        return self._settled(members, state.k - 1, state.prior, passes)


def _better(state: State, trial: State) -> State:
    return trial if trial.fit > state.fit + 1e-6 else state


def _blank(n: int, k: int) -> np.ndarray:
    return np.zeros((n, -(-k // LANES) * LANES))


def _compressed(cells: np.ndarray, factors: np.ndarray, weights: np.ndarray) -> SparseRows:
    """Return the cells that are not 0 by row, each times its column's factor."""
    row, column = np.divmod(np.flatnonzero(cells), cells.shape[1])
    starts = np.searchsorted(row, np.arange(len(cells) + 1)).astype(np.uint32)
    weights, values = np.array(weights, dtype=np.float64), cells[row, column] * factors[column]
    return SparseRows(starts, column.astype(np.uint32), values, weights, weights, cells.shape[1])
