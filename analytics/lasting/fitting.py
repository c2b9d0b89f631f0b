"""Fitting the model by EM, from a given start."""

from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from analytics.lasting import answers_kernel, moods, rates_kernel
from analytics.lasting.model import Scorer, padded
from analytics.lasting.panel import NEW_LEVEL, RETRY, Panel
from analytics.lasting.questions import Questions
from analytics.lasting.rates_kernel import Terms
from analytics.lasting.results import Model

_FIRST_STAY, _FIRST_TWIN = 0.9, 0.3
_FIRST_LAPSES = (0.08, 0.4)  # at a new level, and at a retry
_FIRST_STEPS = 3
_TWINS_EVERY = 4  # passes; weighing them is slow, and they change slowly
_MOVE_PRIOR, _LAPSE_PRIOR, _LEVEL_PRIOR = 0.1, 10.0, 10.0
"""Attempts added to each move, to each strategy's lapses, and to a level's mix of strategies."""


@dataclass(eq=False)
class State:
    """All that EM changes. `first`, `moves`, `lapses` and `loads` are as in `Model`.

    `shares` (patterns x padded k) is a pattern's weight of attempts played as each strategy, and
    `own` the weight of a typical one among them.
    """

    terms: Terms
    first: np.ndarray
    moves: np.ndarray
    lapses: np.ndarray | None
    loads: np.ndarray | None
    shares: np.ndarray
    own: np.ndarray


class Fit:
    """A model being fitted to a panel. Its methods change it in place.

    With `prior` the terms are shrunk, and every likelihood leaves the attempt itself out. `known`
    marks the levels that count so far, or is None for all; `learning` and `twinning` are whether
    rho and the twins may change.
    """

    def __init__(
        self,
        panel: Panel,
        questions: Questions,
        prior: bool,
        state: State,
        weights: np.ndarray | None = None,
    ) -> None:
        self.panel, self.questions, self.prior, self.state = panel, questions, prior, state
        self.k = len(state.first)
        self.weights = np.ones(panel.students) if weights is None else weights
        self.known: np.ndarray | None = None
        self.learning, self.passes, self.log_likelihood = prior, 0, -np.inf
        self.twinning = True
        self.scorer = Scorer(panel, questions, self.k, state.loads is not None)
        self._scored = False
        self._cells = self.scorer.cells
        self._counts = np.zeros((3, *self.scorer.rates.shape[1:]))
        self._attempt_weights = np.repeat(self.weights, np.diff(panel.starts))
        self._pattern_weights = np.bincount(panel.pattern, self._attempt_weights, len(panel.level))

    @classmethod
    def start(
        cls,
        panel: Panel,
        questions: Questions,
        members: np.ndarray,
        prior: bool,
        rho: float = 0.0,
        lapsing: bool = False,
        loads: np.ndarray | None = None,
    ) -> "Fit":
        """Begin from each attempt's chances of each strategy (attempts x k).

        A `rho` above 0 expects strategies to mean different moves on each level.
        """
        k, width = members.shape[1], len(questions.table)
        terms = Terms(
            level=np.zeros(len(questions.asked)),
            strategy=np.zeros((width, k)),
            variance=np.ones((width, k)),
            rho=np.full(width if prior or questions.levels > 1 else 0, rho),
            spread=np.full(width, 1.0 if prior else 1e4),
            twins=np.tile(np.eye(k), (questions.levels if rho else 0, 1, 1)),
            usually_twins=sticky(k, 1 - _FIRST_TWIN),
        )
        moves = np.stack([sticky(k, _FIRST_STAY)] * 2)
        lapses = first_lapses(k) if lapsing and k > 1 else None
        blank = padded(np.zeros((len(panel.level), k)))
        state = State(terms, np.full(k, 1 / k), moves, lapses, loads, blank, blank.copy())
        return cls(panel, questions, prior, state).relabel(members)

    def relabel(self, members: np.ndarray) -> "Fit":
        """Learn the rates anew from other memberships; the chain stays."""
        self._gather(padded(members), None)
        self._tally()
        for _ in range(_FIRST_STEPS if len(self.state.terms.rho) else 0):
            self._smooth()
            rates_kernel.update_terms(
                self._counts, *self._cells, self.questions.blocks, self.state.terms, False
            )
        self.passes, self.log_likelihood = 0, -np.inf
        return self

    def copy(self, weights: np.ndarray | None = None) -> "Fit":
        """The same fit to carry on from."""
        return Fit(self.panel, self.questions, self.prior, deepcopy(self.state), weights)

    def reweighted(self, weights: np.ndarray) -> "Fit":
        """The same fit to carry on from, with each student counted as often as `weights` says."""
        fit = self.copy(weights)
        fit._take_scores(self)
        fit._gather(self.scorer.members, self.state.lapses)
        fit.learning = fit.twinning = False  # slow, and they hardly move
        return fit

    def lapsing(self, lapses: bool) -> "Fit":
        """The same fit to carry on from, with lapses or without."""
        fit = self.copy()
        fit._take_scores(self)
        fit.state.lapses = first_lapses(self.k) if lapses else None
        return fit

    def with_loads(self, loads: np.ndarray | None) -> "Fit":
        """The same fit to carry on from, with other loads or without moods."""
        return Fit(
            self.panel, self.questions, self.prior, replace(deepcopy(self.state), loads=loads)
        )

    def _take_scores(self, other: "Fit") -> None:
        self.scorer, self._scored = other.scorer.copy(), other._scored

    def on(self, panel: Panel) -> "Fit":
        """The same model to carry on from, with other students."""
        blank = padded(np.zeros((len(panel.level), self.k)))
        state = deepcopy(replace(self.state, shares=blank, own=blank.copy()))
        fit = Fit(panel, self.questions, self.prior, state)
        if not self.panel.step.any():
            fit.state.moves[RETRY] = sticky(self.k, _FIRST_STAY)
        fit.scorer.rates[:] = self.scorer.rates
        fit._expect()
        return fit

    def settle(self, passes: int, tolerance: float = 0.0) -> "Fit":
        """Run EM until a pass changes the log-likelihood by less than `tolerance`."""
        for _ in range(passes):
            before = self.log_likelihood
            self._learn_rates()
            self._expect()
            self.passes += 1
            if abs(self.log_likelihood - before) < tolerance:
                break
        return self

    @property
    def members(self) -> np.ndarray:
        return self.scorer.members[:, : self.k]

    def model(self) -> Model:
        state, rates = self.state, self.scorer.rates[0, :, : self.k].copy()
        return Model(
            rates, state.terms.variance.copy(), state.first, state.moves, state.lapses, state.loads
        )

    def parameters(self) -> float:
        """Count the parameters, each shrunk one by the share of it that the data decide."""
        terms, k, number = self.state.terms, self.k, self._cells[1]
        steps = 1 + self.panel.step.any()
        chain = k - 1 + steps * k * (k - 1) * (1 + (self.state.lapses is not None))
        count = chain + k * (len(number) + number.sum())
        count += 0 if self.state.loads is None else len(number)
        if not len(terms.rho):
            return float(count)
        asked, n = self.questions.asked, self._counts[1, :, :k]
        rates, behind = self.scorer.rates[:, :, :k]
        own = (n / behind).sum(axis=1)
        known = np.where(number[asked, None], n / terms.variance[asked], n * rates * (1 - rates))
        level = 1 - 1 / (1 + known.sum(axis=1) * terms.spread[asked])
        by_question = np.bincount(asked, own + level * (1 - own / k), len(number))
        return float(count + (by_question - 1).clip(0).sum())

    def lasting(self) -> np.ndarray:
        """Per student, how much better their past foretells each new level than the level does.

        This gain in log-likelihood is what a strategy that lasts adds. Variables that merely vary
        together within an attempt add nothing to it.
        """
        panel, shares = self.panel, self.state.shares[:, : self.k]
        others = level_counts(panel, shares, self.questions.levels)[slots(panel)]
        others -= shares / self._pattern_weights.clip(1)[:, None]
        afresh = np.einsum("pk,pk->p", row_shares(others), self.scorer.played[:, : self.k])
        gains = np.log(self.scorer.chance) - np.log(afresh)[panel.pattern]
        gains[panel.starts[:-1]] = 0.0
        return np.add.reduceat(gains * (panel.step == NEW_LEVEL), panel.starts[:-1])

    def _tally(self) -> None:
        """Count the answers by strategy. With moods, also take a step on the loads."""
        scorer, state, squared = self.scorer, self.state, self._cells[1].any()
        if state.loads is None or not self._scored:
            self._counts[:] = 0.0
            answers_kernel.tally(self.panel, state.shares, squared, self._counts)
            return
        each = state.shares / (scorer.played * scorer.moods + 1e-300)
        counts, by_mood = np.zeros_like(scorer.tables[:3]), scorer.tables[0]
        flat = counts.reshape(3, len(by_mood), -1)
        answers_kernel.tally(
            self.panel, np.tile(each, scorer.moods) * scorer.by_mood, squared, flat
        )
        tables = (counts, scorer.rates[0], by_mood, *self._cells)
        state.loads = moods.pool(*tables, state.loads, self._counts)

    def _smooth(self) -> None:
        cells = (self.questions.starts, *self._cells)
        rates_kernel.smoothed(self._counts, *cells, self.state.terms, self.scorer.rates)

    def _learn_rates(self) -> None:
        terms = self.state.terms
        self._tally()
        if len(terms.rho):
            rates_kernel.update_terms(
                self._counts, *self._cells, self.questions.blocks, terms, self.learning
            )
        if self.twinning and len(terms.twins) and self.passes % _TWINS_EVERY == 0:
            rates_kernel.update_twins(self._counts, self.questions.starts, *self._cells, terms)
        self._smooth()

    def _expect(self) -> None:
        """Score the attempts, and learn the chain from them."""
        scorer, state = self.scorer, self.state
        scorer.answers(state.terms.variance, state.loads, state.own if self.prior else None)
        if self.known is not None:
            unknown = ~self.known[self.panel.level]
            scorer.by_mood[unknown] = scorer.real
            scorer.played[unknown, : self.k], scorer.scale[unknown] = 1.0, 0.0
        self._scored = True
        scorer.lapse(state.lapses)
        scorer.forward(state.first, state.moves)
        self.moved = scorer.backward(state.moves, self.weights)
        total = np.einsum("t,t", self._attempt_weights, np.log(scorer.chance))
        self.log_likelihood = float(total + np.einsum("p,p", self._pattern_weights, scorer.scale))
        lapsed = self._gather(scorer.members, state.lapses)
        if self.known is not None:  # a chain learned from a few levels would mislead the rest
            return
        added = _MOVE_PRIOR if self.prior else 1e-12
        state.first = row_shares(self.weights @ self.members[self.panel.starts[:-1]] + added)
        state.moves = row_shares(self.moved + added)
        if lapsed is not None:
            state.lapses = row_shares(lapsed + _LAPSE_PRIOR * first_lapses(self.k))

    def _gather(self, members: np.ndarray, lapses: np.ndarray | None) -> np.ndarray | None:
        """Set `shares` and `own`, and return the expected lapses."""
        shares, own, lapsed = self.state.shares, self.state.own, None
        shares[:], own[:] = 0.0, 0.0
        answers_kernel.gather(self.panel, members, self.weights, shares, own)
        if lapses is not None:
            table = padded(lapses)
            tables = (self.scorer.played, self.scorer.emitted, self.k, table, shares, own)
            answers_kernel.as_played(self.panel.retry, *tables, sums := np.zeros_like(table))
            lapsed = sums[:, : self.k].reshape(lapses.shape)
        own /= shares + 1e-12
        return lapsed


def slots(panel: Panel) -> np.ndarray:
    """Each pattern's level and step, as one number."""
    return 2 * panel.level + panel.retry


def level_counts(panel: Panel, shares: np.ndarray, levels: int) -> np.ndarray:
    """Sum `shares` (patterns x k) by `slots`, with a few attempts of the usual mix added."""
    counts = np.column_stack([np.bincount(slots(panel), own, 2 * levels + 2) for own in shares.T])
    return counts + _LEVEL_PRIOR * row_shares(shares.sum(axis=0) + 1e-9)


def sticky(k: int, stay: float) -> np.ndarray:
    return np.eye(k) if k == 1 else np.where(np.eye(k) > 0, stay, (1 - stay) / (k - 1))


def first_lapses(k: int) -> np.ndarray:
    return np.stack([sticky(k, 1 - share) for share in _FIRST_LAPSES])


def row_shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True)
