"""A fitted model, and scoring attempts with it."""

from copy import copy, deepcopy
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from analytics.clustering.kernels import LANES
from analytics.lasting import answers_kernel, chain_kernel, moods
from analytics.lasting.panel import Panel
from analytics.lasting.questions import NUMBER, OUT_OF, YES_NO, Questions
from analytics.lasting.results import Model


def padded(table: np.ndarray, fill: float = 0.0) -> np.ndarray:
    """Return a table as the kernels take it: two dimensions, and columns up to a multiple of 4."""
    k = table.shape[-1]
    wide = np.full((table.size // k, -(-k // LANES) * LANES), fill)
    wide[:, :k] = table.reshape(-1, k)
    return wide


class Scorer:
    """Works out likelihoods and memberships of one panel, in tables that it reuses.

    `played` (patterns x padded k) times e to the `scale` is a pattern's likelihood when played as
    each strategy, and `emitted` when that strategy is held. `members` (attempts x padded k) has
    the probabilities, and `chance` each attempt's scaled likelihood given the student's past.
    """

    def __init__(self, panel: Panel, questions: Questions, k: int, with_moods: bool) -> None:
        self.panel, self.questions, self.k = panel, questions, k
        patterns, attempts, wide = len(panel.level), len(panel.pattern), -(-k // LANES) * LANES
        self.moods = len(moods.SHIFTS) if with_moods else 1
        self.by_mood = np.ones((patterns, self.moods * wide))
        self._logs, self.real = (
            np.zeros_like(self.by_mood),
            np.tile(np.arange(wide) < k, self.moods),
        )
        self.played = np.ones((patterns, wide)) if with_moods else self.by_mood
        self.emitted, self.scale = self.played, np.zeros(patterns)
        self.members, self.chance = np.zeros((attempts, wide)), np.ones(attempts)
        forms = questions.forms[questions.asked]
        self._plain, self.cells = forms == YES_NO, (questions.asked, questions.forms == NUMBER)
        self._counted, self._numbers = (
            np.flatnonzero(forms == OUT_OF),
            np.flatnonzero(forms == NUMBER),
        )
        self._logged = not self._plain.all() or np.diff(panel.bounds).max(initial=0) >= 20
        self.rates = np.stack([np.full((len(forms), wide), 0.5), np.ones((len(forms), wide))])
        """Each cell's rate in the middle mood, and the attempts behind it."""
        self.tables = np.zeros((5, len(forms), self.moods, wide))
        self.tables[0] = 0.5

    def copy(self) -> "Scorer":
        """A scorer of the same panel with tables of its own."""
        return deepcopy(self, {id(self.panel): self.panel, id(self.questions): self.questions})

    def with_steps(self, step: np.ndarray, one_by_one: bool) -> "Scorer":
        """A scorer of the same likelihoods with other kinds of step; if asked, a pattern each."""
        other = copy(self)
        other.panel, other.members = self.panel._replace(step=step), self.members.copy()
        if one_by_one:
            other.emitted = self.emitted[self.panel.pattern]
            other.panel = other.panel._replace(pattern=np.arange(len(step)))
        return other

    def answers(
        self, variance: np.ndarray, loads: np.ndarray | None, own: np.ndarray | None = None
    ) -> None:
        """Set `played` and `scale` from `rates`."""
        self.tables[:2] = self.rates[:, :, None]
        if loads is not None:
            moods.shift(self.rates[0], *self.cells, loads, self.tables[0])
        rates, _, base, slope, bend = self.tables
        if len(counted := self._counted):
            base[counted] = np.log1p(-rates[counted])
            slope[counted] = np.log(rates[counted]) - base[counted]
        if len(number := self._numbers):
            spread, mean = padded(variance, 1.0)[self.questions.asked[number], None], rates[number]
            base[number] = -0.5 * (mean**2 / spread + np.log(2 * np.pi * spread))
            slope[number], bend[number] = mean / spread, -0.5 / spread
        own = np.zeros_like(self.by_mood) if own is None else np.tile(own, self.moods)
        tables, out = self.tables.reshape(5, len(rates), -1), (self.by_mood, self._logs)
        answers_kernel.likelihoods(self.panel, self._plain, tables, own, *out)
        answers_kernel.scaled(self.real, self._logged, *out, self.scale)
        if loads is not None:
            self.played[:] = sum(np.split(self.by_mood, self.moods, axis=1)) / self.moods

    def lapse(self, lapses: np.ndarray | None) -> None:
        """Set `emitted` from `played`."""
        if lapses is None:
            self.emitted = self.played
            return
        if self.emitted is self.played:
            self.emitted = np.zeros_like(self.played)
        flipped = padded(lapses.transpose(0, 2, 1))
        answers_kernel.with_lapses(self.played, self.panel.retry, self.k, flipped, self.emitted)

    def forward(self, first: np.ndarray, moves: np.ndarray) -> None:
        """Set `chance`, and `members` from each student's past alone."""
        chain = (self.panel.starts, self.panel.pattern, self.panel.step, self.emitted, self.k)
        chain_kernel.forward(*chain, padded(first), padded(moves), self.members, self.chance)

    def backward(self, moves: np.ndarray, weights: np.ndarray, apart: bool = False) -> np.ndarray:
        """Finish `members`; return the expected moves, for all students or `apart` for each."""
        chain = (self.panel.starts, self.panel.pattern, self.panel.step, self.emitted, self.k)
        flipped, slots = padded(moves.transpose(0, 2, 1)), self.panel.students if apart else 1
        moved = np.zeros((slots * len(flipped), flipped.shape[1]))
        chain_kernel.backward(*chain, flipped, weights, self.members, self.chance, moved)
        expected = moved[:, : self.k].reshape(slots, *moves.shape) * moves
        return expected if apart else expected[0]

    @property
    def log_chance(self) -> np.ndarray:
        """Each attempt's log-likelihood, given the student's past."""
        return np.log(self.chance) + self.scale[self.panel.pattern]


def scorer_for(model: Model, questions: Questions, panel: Panel) -> Scorer:
    """Return a scorer whose `members` go by each student's past alone, under a frozen model."""
    scorer = Scorer(panel, questions, model.k, model.loads is not None)
    scorer.rates[0, :, : model.k] = model.rates
    scorer.answers(model.variance, model.loads)
    scorer.lapse(model.lapses)
    scorer.forward(model.first, model.moves)
    return scorer


@dataclass(frozen=True, eq=False)
class Decoded:
    """`members` and `so_far` are attempts x k: given the student's whole play, and their past."""

    members: np.ndarray
    so_far: np.ndarray
    log_chance: np.ndarray


def decode(model: Model, questions: Questions, panel: Panel) -> Decoded:
    scorer = scorer_for(model, questions, panel)
    so_far = scorer.members[:, : model.k].copy()
    scorer.backward(model.moves, np.ones(panel.students))
    return Decoded(scorer.members[:, : model.k], so_far, scorer.log_chance)


def constant(questions: Questions, panel: Panel) -> float:
    """The part of the log-likelihood that no parameter changes.

    That is the binomial coefficients. Numbers count on the scale that they are modelled on.
    """
    times = np.repeat(np.bincount(panel.pattern, minlength=len(panel.level)), np.diff(panel.bounds))
    counted = np.flatnonzero(questions.forms[questions.asked[panel.cell]] == OUT_OF)
    n, yes = panel.trials[counted].astype(float), panel.yes[counted]
    return float(
        (times[counted] * (gammaln(n + 1) - gammaln(yes + 1) - gammaln(n - yes + 1))).sum()
    )
