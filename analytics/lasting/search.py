"""The search for k strategies that last. EM alone leaves some that change meaning in mid-game."""

import numpy as np

from analytics.lasting.fitting import Fit, sticky
from analytics.lasting.panel import Panel
from analytics.lasting.questions import Questions
from analytics.lasting.starts import Starts

MOST_ATTEMPTS, FEWEST_STUDENTS = 20_000, 120
"""The search uses this many attempts, unless that leaves fewer students."""
_TRIAL, _PASSES, _TOLERANCE = 8, 60, 2e-5  # passes, and a change in log-likelihood an attempt
_LOCAL_RHO, _LOCAL_STAY = 0.3, 0.97
_GROWTH_STEPS, _GROWTH_PASSES = 16, 2
_WINDOWS, _WINDOWS_IF_CHEAP, _CHEAP = 2, 6, 4000
_LEFT_BEHIND = 0.7
"""A kind of start is dropped once it has twice reached less than this share of the best."""


def tolerance(panel: Panel) -> float:
    return _TOLERANCE * len(panel.pattern)


def sample_of(panel: Panel, seed: int, most: int = MOST_ATTEMPTS) -> Panel:
    """Some students of a large panel, or the whole of a small one."""
    order = np.random.default_rng(seed).permutation(panel.students)
    fitting = np.count_nonzero(np.diff(panel.starts)[order].cumsum() <= most)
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
        self._behind = {"shared": 0, "local": 0}

    def at(self, k: int) -> Fit:
        while len(self.fits) < k:
            self.fits.append(self._next())
        return self.fits[k - 1]

    def _next(self) -> Fit:
        k, found = len(self.fits) + 1, {}
        if self._behind["shared"] < 2:
            found["shared"] = self._shared(k)
        if self._behind["local"] < 2 and self.questions.levels > 1 and (local := self._local(k)):
            found["local"] = local
        found = found or {"shared": self._shared(k)}
        gains = {kind: fit.lasting().sum() for kind, fit in found.items()}
        best = max(gains, key=gains.__getitem__)
        for kind, gain in gains.items():
            needed = _LEFT_BEHIND if kind == "shared" else 1.0
            self._behind[kind] += kind != best and gain < needed * gains[best]
        return found[best]

    def _shared(self, k: int) -> Fit:
        splits = self._starts.shared_splits(self.fits[-1].members)
        guesses = [self._starts.shared_groups(k), *splits[:2]]
        trials = [Fit.start(self.panel, self.questions, g, True).settle(_TRIAL) for g in guesses]
        return _most_lasting(trials).settle(_PASSES, tolerance(self.panel))

    def _local(self, k: int) -> Fit | None:
        count = _WINDOWS_IF_CHEAP if len(self.panel.pattern) < _CHEAP else _WINDOWS
        trials = [self._grown(*guess) for guess in self._starts.local_groups(k, count)]
        return _most_lasting(trials).settle(_PASSES, tolerance(self.panel)) if trials else None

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


def _most_lasting(fits: list[Fit]) -> Fit:
    return max(fits, key=lambda fit: fit.lasting().sum())
