"""The search for k strategies that last. EM alone leaves some that change meaning in mid-game."""

import numpy as np

from analytics.lasting.fitting import Fit, sticky
from analytics.lasting.panel import NEW_LEVEL, Panel
from analytics.lasting.persistence import persistence_p
from analytics.lasting.questions import Questions
from analytics.lasting.starts import Starts

MOST_ATTEMPTS, FEWEST_STUDENTS = 20_000, 120
"""The search uses this many attempts, unless that leaves fewer students."""
_TRIAL, _PASSES, _TOLERANCE = 8, 40, 1e-4  # passes, and a change in log-likelihood an attempt
_LOCAL_RHO, _LOCAL_STAY = 0.3, 0.97
_GROWTH_STEPS, _GROWTH_PASSES = 16, 2
_WINDOWS, _WINDOWS_IF_CHEAP, _CHEAP = 2, 6, 4000
_LIKELIHOOD_WEIGHT = 0.25
"""Fits are compared on what lasts, and on their likelihood at this weight: by likelihood alone,
strategies would give way to whatever varies most within an attempt, such as its length."""
_LAPSES_EARN = 0.02
"""Lapses are kept if they add this share to what the strategies add to the log-likelihood."""
_LEAST_KEPT = 0.6
"""A strategy that is played as itself less often than this at a new level is not one."""
LEAST_SHARE, LEAST_LIFT = 0.02, 0.1
OWN_MOVES = 0.02
"""From this rho on, strategies mean different moves on different levels."""
_PEERS = 8
"""Local starts compare students on a level, so a usual attempt needs this many beside it."""


def tolerance(panel: Panel) -> float:
    return _TOLERANCE * len(panel.pattern)


def own_moves(fit: Fit) -> bool:
    return fit.k > 1 and bool(np.quantile(fit.state.terms.rho, 0.6) > OWN_MOVES)


def faithfulness(fit: Fit) -> np.ndarray:
    """Each strategy's chance of being played as itself at a new level."""
    return np.ones(fit.k) if fit.state.lapses is None else fit.state.lapses[NEW_LEVEL].diagonal()


def lifts(moves: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """How far each strategy's chance of staying lies from its share (0) towards certainty (1)."""
    return (moves[NEW_LEVEL].diagonal() - shares) / (1 - shares + 1e-12)


def flaw(fit: Fit) -> str:
    """Why one of a fit's states is no strategy, or "" if all are."""
    shares, lapses = fit.members.mean(axis=0), fit.state.lapses
    if shares.min() < LEAST_SHARE:
        return f"one strategy has under {LEAST_SHARE:.0%} of attempts"
    if lifts(fit.state.moves, shares).min() < LEAST_LIFT:
        return "one strategy does not last"
    if (
        lapses is not None
        and (shares * faithfulness(fit) / (shares @ lapses[NEW_LEVEL])).min() < _LEAST_KEPT
    ):
        return "one strategy is mostly a lapse from the others"
    return ""


def sample_of(panel: Panel, seed: int, most: int = MOST_ATTEMPTS) -> Panel:
    """Some students of a large panel, or the whole of a small one."""
    order = np.random.default_rng(seed).permutation(panel.students)
    fitting = int((np.diff(panel.starts)[order].cumsum() <= most).sum())
    kept = max(fitting, FEWEST_STUDENTS)
    return panel if kept >= panel.students else panel.of(np.sort(order[:kept]))


def one_strategy(panel: Panel, questions: Questions, prior: bool) -> Fit:
    fit = Fit.start(panel, questions, np.ones((len(panel.pattern), 1)), prior)
    return fit.settle(_PASSES, tolerance(panel))


class Search:
    """Fits for one k after another, to a sample's attempts without their retries.

    A retry often departs from the strategy, which would mislead a chain that is not yet sure.
    """

    def __init__(self, panel: Panel, questions: Questions, seed: int) -> None:
        self.panel, self.questions = sample_of(panel.arrivals(), seed), questions
        self.fits = [one_strategy(self.panel, questions, prior=True)]
        self._starts = Starts(self.fits[0], seed)
        self.seed = seed
        sizes = np.bincount(self.panel.level[self.panel.pattern])
        self._comparable = questions.levels > 1 and (sizes**2).sum() >= _PEERS * sizes.sum()

    def persistence_p(self) -> float:
        return persistence_p(self.panel, self.questions, self._starts.by_cell, self.seed)

    def at(self, k: int) -> Fit:
        while len(self.fits) < k:
            self.fits.append(self._next())
        return self.fits[k - 1]

    def _next(self) -> Fit:
        k = len(self.fits) + 1
        found = [self._lapses_decided(self._shared(k))]
        needless = k > 3 and not any(map(own_moves, [*self.fits[-2:], *found]))
        if self._comparable and not needless and (local := self._local(k)):
            found.append(self._lapses_decided(local))
        # What lasts can be swelled by a label that changes meaning, which the likelihood sees.
        weight = 2.0 if any(map(own_moves, found[:1])) else _LIKELIHOOD_WEIGHT
        return max(found, key=lambda fit: self._rank(fit, weight))

    def _gain(self, fit: Fit) -> float:
        return fit.log_likelihood - self.fits[0].log_likelihood

    def _rank(self, fit: Fit, weight: float = _LIKELIHOOD_WEIGHT) -> tuple[bool, float]:
        return not flaw(fit), float(fit.lasting().sum()) + weight * self._gain(fit)

    def _lapses_decided(self, fit: Fit) -> Fit:
        other = fit.lapsing(fit.state.lapses is None).settle(_TRIAL, tolerance(self.panel))
        plain, lapsing = (fit, other) if fit.state.lapses is None else (other, fit)
        cost = fit.k * (fit.k - 1) / 2 * np.log(len(self.panel.pattern))
        earned = lapsing.log_likelihood - plain.log_likelihood
        rare = faithfulness(lapsing).min() >= _LEAST_KEPT
        kept = lapsing if rare and earned > max(cost, _LAPSES_EARN * self._gain(plain)) else plain
        return kept.settle(_PASSES, tolerance(self.panel))

    def _shared(self, k: int) -> Fit:
        splits = self._starts.shared_splits(self.fits[-1].members)
        guesses = [self._starts.shared_groups(k), *splits[:2]]
        trials = [Fit.start(self.panel, self.questions, g, True).settle(_TRIAL) for g in guesses]
        return max(trials, key=self._rank).settle(_PASSES, tolerance(self.panel))

    def _local(self, k: int) -> Fit | None:
        count = _WINDOWS_IF_CHEAP if len(self.panel.pattern) < _CHEAP else _WINDOWS
        trials = [self._grown(*guess) for guess in self._starts.local_groups(k, count)]
        return (
            max(trials, key=self._rank).settle(_PASSES, tolerance(self.panel)) if trials else None
        )

    def _grown(self, window: range, members: np.ndarray) -> Fit:
        """Fit a window of levels, then add levels at both ends.

        Each new level's rates start from who the chain expects there, so a strategy keeps its
        meaning from one level to the next.
        """
        fit = Fit.start(self.panel, self.questions, members, True, _LOCAL_RHO, lapsing=True)
        levels = self.questions.levels
        fit.state.moves[:] = sticky(fit.k, _LOCAL_STAY)
        fit.known, fit.learning = np.zeros(levels + 1, bool), False
        fit.known[window.start : window.stop] = True
        fit.settle(_TRIAL // 2)
        stride = -(-levels // _GROWTH_STEPS)
        for reach in range(stride, max(window.start, levels - window.stop) + stride, stride):
            fit.known[max(window.start - reach, 0) : window.stop + reach] = True
            fit.settle(_GROWTH_PASSES)
        fit.known, fit.learning = None, True
        return fit.settle(_TRIAL)
