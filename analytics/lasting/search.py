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
_LAST_PASSES, _FINER = 80, 20
_LOCAL_RHO, _LOCAL_STAY = 0.3, 0.97
_GROWTH_STEPS, _GROWTH_PASSES = 16, 2
_WINDOWS, _WINDOWS_IF_CHEAP, _CHEAP = 2, 6, 4000
_LIKELIHOOD_WEIGHT = 0.25
"""Fits are compared on what lasts, and on their likelihood at this weight: by likelihood alone,
strategies would give way to whatever varies most within an attempt, such as its length."""
_LAPSES_EARN, _MOODS_EARN = 0.02, 0.08
"""Each is kept if it adds this share to what the strategies add to the log-likelihood."""
_LEAST_KEPT = 0.6
"""A strategy that is played as itself less often than this at a new level is not one."""
LEAST_SHARE, LEAST_LIFT = 0.02, 0.1
_GROWN_FAVOUR = 1.06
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


def finished(fit: Fit, panel: Panel, roughly: bool = False) -> Fit:
    """Carry a fit of the search over to a whole panel, retries included."""
    return fit.on(panel).settle(_TRIAL if roughly else _LAST_PASSES, tolerance(panel) / _FINER)


class Search:
    """Fits for one k after another, to a sample's attempts without their retries.

    A retry often departs from the strategy, which would mislead a chain that is not yet sure.
    """

    def __init__(self, panel: Panel, questions: Questions, seed: int) -> None:
        self.panel, self.questions = sample_of(panel.arrivals(), seed), questions
        self.fits = [one_strategy(self.panel, questions, prior=True)]
        self.starts = Starts(self.fits[0], seed)
        self.seed, self._moodless = seed, 0
        self.loads = self.starts.loads if self.starts.loads.any() else None
        sizes = np.bincount(self.panel.level[self.panel.pattern])
        self._comparable = questions.levels > 1 and (sizes**2).sum() >= _PEERS * sizes.sum()

    def persistence_p(self) -> float:
        return persistence_p(self.panel, self.questions, self.starts.by_cell, self.seed)

    def at(self, k: int) -> Fit:
        while len(self.fits) < k:
            self.fits.append(self._next())
        return self.fits[k - 1]

    def _next(self) -> Fit:
        k = len(self.fits) + 1
        shared = self._shared(k)
        if self.loads is not None:
            shared = self._moods_decided(shared)
        found = [self._lapses_decided(shared)]
        needless = k > 3 and not any(map(own_moves, [*self.fits[-2:], *found]))
        if self._comparable and not needless and (local := self._local(k, shared.state.loads)):
            local = local if local.state.loads is None else self._moods_decided(local)
            found.append(self._lapses_decided(local))
        if len(found) == 2 and all(map(own_moves, found)):
            return max(
                found, key=lambda fit: self._rank_of_own_moves(fit, was_grown=fit is found[1])
            )
        return max(found, key=self._rank)

    def _rank_of_own_moves(self, fit: Fit, was_grown: bool) -> tuple[bool, float]:
        """A label that changes meaning in mid-game can swell a fit. Growing guards against that."""
        return not flaw(fit), self._gain(fit) * (_GROWN_FAVOUR if was_grown else 1.0)

    def _gain(self, fit: Fit) -> float:
        return fit.log_likelihood - self.fits[0].log_likelihood

    def _rank(self, fit: Fit) -> tuple[bool, float]:
        return not flaw(fit), float(fit.lasting().sum()) + _LIKELIHOOD_WEIGHT * self._gain(fit)

    def _moods_decided(self, fit: Fit) -> Fit:
        """Keep moods if they earn their loads. After a few fits without, they are not tried."""
        plain = fit.with_loads(None).settle(_TRIAL, tolerance(self.panel))
        cost = len(self.questions.everywhere) / 2 * np.log(len(self.panel.pattern))
        if fit.log_likelihood - plain.log_likelihood > max(cost, _MOODS_EARN * self._gain(fit)):
            return fit
        self._moodless += 1
        self.loads = self.loads if self._moodless < 2 else None
        return plain.settle(_PASSES, tolerance(self.panel))

    def _lapses_decided(self, fit: Fit) -> Fit:
        other = fit.lapsing(fit.state.lapses is None).settle(_TRIAL, tolerance(self.panel))
        plain, lapsing = (fit, other) if fit.state.lapses is None else (other, fit)
        cost = fit.k * (fit.k - 1) / 2 * np.log(len(self.panel.pattern))
        earned = lapsing.log_likelihood - plain.log_likelihood
        rare = faithfulness(lapsing).min() >= _LEAST_KEPT
        kept = lapsing if rare and earned > max(cost, _LAPSES_EARN * self._gain(plain)) else plain
        return kept.settle(_PASSES, tolerance(self.panel))

    def _shared(self, k: int) -> Fit:
        splits = self.starts.shared_splits(self.fits[-1].members)
        guesses = [self.starts.shared_groups(k), *splits[:2]]
        trials = [
            Fit.start(self.panel, self.questions, g, True, loads=self.loads).settle(_TRIAL)
            for g in guesses
        ]
        return max(trials, key=self._rank).settle(_PASSES, tolerance(self.panel))

    def _local(self, k: int, loads: np.ndarray | None) -> Fit | None:
        count = _WINDOWS_IF_CHEAP if len(self.panel.pattern) < _CHEAP else _WINDOWS
        trials = [
            grown(self.panel, self.questions, *guess, loads)
            for guess in self.starts.local_groups(k, count)
        ]
        return (
            max(trials, key=self._rank).settle(_PASSES, tolerance(self.panel)) if trials else None
        )


def grown(
    panel: Panel, questions: Questions, window: range, members: np.ndarray, loads: np.ndarray | None
) -> Fit:
    """Fit a window of levels, then add levels at both ends.

    Each new level's rates start from who the chain expects there, so a strategy keeps its
    meaning from one level to the next.
    """
    fit = Fit.start(panel, questions, members, True, _LOCAL_RHO, True, loads)
    levels = questions.levels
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
