"""The search for the highest likelihood, with no prior: many short starts, then splits."""

import numpy as np

from analytics.lasting.fitting import Fit, row_shares
from analytics.lasting.panel import Panel
from analytics.lasting.questions import Questions
from analytics.lasting.search import one_strategy, sample_of
from analytics.lasting.starts import Starts

_MOST_ATTEMPTS = 8000
_TRIAL, _FINALISTS, _PASSES = 6, 2, 2000
_ROUGH, _FINE = 2e-5, 2e-8  # changes in log-likelihood an attempt
_SPLITS, _ROUNDS = 3, 10


def most_likely(panel: Panel, questions: Questions, k: int, seed: int) -> Fit:
    sample = sample_of(panel, seed, _MOST_ATTEMPTS)
    best = one_strategy(sample, questions, prior=False)
    if k > 1:
        starts = Starts(best, seed)
        guesses = [starts.shared_groups(k), *(starts.single_groups(k) for _ in range(k))]
        best = _improved(_best_of(best, guesses), starts)
    best = best if sample is panel else best.on(panel)
    return best.settle(_PASSES, _FINE * len(panel.pattern))


def _best_of(like: Fit, guesses: list[np.ndarray], finalists: int = _FINALISTS) -> Fit:
    trials = [Fit.start(like.panel, like.questions, g, False).settle(_TRIAL) for g in guesses]
    trials.sort(key=lambda fit: -fit.log_likelihood)
    finished = [fit.settle(_PASSES, _ROUGH * len(fit.panel.pattern)) for fit in trials[:finalists]]
    return max(finished, key=lambda fit: fit.log_likelihood)


def _improved(best: Fit, starts: Starts) -> Fit:
    """Add a state by splitting one, and take one away, while that raises the likelihood."""
    for _ in range(_ROUNDS):
        splits = starts.shared_splits(best.members)[:_SPLITS]
        splits += starts.single_splits(best.members)[:_SPLITS]
        members = _best_of(best, splits, 1).members
        trial = _best_of(best, _merged(members), 1)
        if trial.log_likelihood < best.log_likelihood + 10 * _ROUGH * len(members):
            break
        best = trial
    return best


def _merged(members: np.ndarray) -> list[np.ndarray]:
    """Memberships with each state in turn given to those that it is confused with."""
    confused = members.T @ members + 1e-9
    np.fill_diagonal(confused, 0.0)
    heirs = row_shares(confused / members.sum(axis=0).clip(1e-9))
    return [
        np.delete(members + np.outer(members[:, j], heirs[j]), j, axis=1)
        for j in range(members.shape[1])
    ]
