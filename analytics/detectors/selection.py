"""Forward selection by cross-validated kappa.

The regressions and naive Bayes try every candidate feature at once, as array operations, in place
of one scikit-learn fit per candidate and fold.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from analytics.detectors.models import VARIANCE_FLOOR, bayes_evidence, fit_model
from analytics.detectors.quality import kappa_of
from analytics.tasks import task_seed

QUICK = ("logistic", "linear", "bayes")
SHORTLIST = 10
"""How many candidates logistic regression fits in full, after one Newton step has ranked them."""
LEAST_GAIN = 0.005
_CELLS = 200_000  # candidates x clips handled at once: keeps memory flat and arrays in cache

Chosen = tuple[int, ...]


def resample(y: np.ndarray, seed: int) -> np.ndarray:
    """Return how often each clip counts once the rarer class is copied to match the other."""
    rare = np.flatnonzero(y == (y.mean() < 0.5))
    each, extra = divmod(len(y) - len(rare), len(rare))
    copies = np.ones(len(y))
    copies[rare] = each
    copies[np.random.default_rng(seed).choice(rare, extra, replace=False)] += 1
    return copies


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers to fit on and to score. Only the former are resampled, by `copies`."""

    train: np.ndarray
    test: np.ndarray
    copies: np.ndarray


class Selector:
    """Scores sets of columns of `X` by cross-validation over `folds`, remembering each answer.

    `tick` is called every few hundredths of a second; raising from it cancels the work.
    """

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        folds: np.ndarray,
        seed: int = 0,
        tick: Callable[[], None] = lambda: None,
    ) -> None:
        self.X, self.y, self.tick = X, y, tick
        self._columns = np.ascontiguousarray(X.T)
        self.splits = []
        for fold in np.unique(folds):
            train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            self.splits.append(Split(train, test, resample(y[train], task_seed(seed, fold))))
        self._kappas: dict[tuple[str, Chosen, bool], np.ndarray] = {}
        self._scores: dict[tuple[str, Chosen], np.ndarray] = {}
        self._slopes: dict[tuple[Chosen, Split], np.ndarray] = {}

    def select(self, kind: str, among: Sequence[int], most: int) -> Chosen:
        """Drop the features that score zero or less alone, then add the best while kappa rises."""
        left = np.asarray(among, np.intp)
        left = left[self.kappas(kind, (), left, rough=kind == "logistic") > 0]
        chosen: Chosen = ()
        reached = -np.inf
        while len(left) and len(chosen) < most:
            tried = left
            if kind == "logistic" and len(left) > SHORTLIST:
                rough = self.kappas(kind, chosen, left, rough=True)
                tried = np.sort(left[np.argsort(-rough, kind="stable")[:SHORTLIST]])
            kappas = self.kappas(kind, chosen, tried)
            if kappas.max() < reached + LEAST_GAIN:
                break
            reached, best = kappas.max(), int(tried[kappas.argmax()])
            chosen, left = (*chosen, best), left[left != best]
        return chosen

    def kappas(
        self, kind: str, chosen: Chosen, candidates: np.ndarray, rough: bool = False
    ) -> np.ndarray:
        """Return the kappa, pooled over the folds, of `chosen` plus each candidate in turn."""
        known = self._kappas.setdefault((kind, chosen, rough), np.full(self.X.shape[1], np.nan))
        new = candidates[np.isnan(known[candidates])]
        size = max(1, _CELLS // len(self.y)) if kind in QUICK else 1
        for start in range(0, len(new), size):
            some = new[start : start + size]
            said = np.empty((len(some), len(self.y)), bool)
            if kind in QUICK:
                for split in self.splits:
                    said[:, split.test] = self._quick(kind, chosen, some, split, rough) > 0
            else:
                said[0] = self._cross_validate(kind, (*chosen, int(some[0]))) > 0
            hits = np.count_nonzero(said[:, self.y], axis=1)
            known[some] = kappa_of(hits, np.count_nonzero(said, axis=1), self.y.sum(), len(self.y))
            self.tick()
        return known[candidates]

    def scores(self, kind: str, chosen: Chosen) -> np.ndarray:
        """Return each clip's score from a model fitted without its fold."""
        if (kind, chosen) not in self._scores:
            validate = (
                self._quick_scores if kind in ("logistic", "linear") else self._cross_validate
            )
            self._scores[kind, chosen] = validate(kind, chosen)
        return self._scores[kind, chosen]

    def _quick_scores(self, kind: str, chosen: Chosen) -> np.ndarray:
        scores, last = np.empty(len(self.y)), np.array(chosen[-1:])
        for split in self.splits:
            scores[split.test] = self._quick(kind, chosen[:-1], last, split, rough=False)[0]
        return scores

    def _cross_validate(self, kind: str, chosen: Chosen) -> np.ndarray:
        X, scores = self.X[:, chosen], np.empty(len(self.y))
        for split in self.splits:
            model = fit_model(kind, X[split.train], self.y[split.train], split.copies)
            scores[split.test] = model.score(X[split.test])
            self.tick()
        return scores

    @cached_property
    def _evidence(self) -> np.ndarray:
        """What each feature adds to each held-out clip's log odds under naive Bayes."""
        evidence = np.empty(self._columns.shape)
        for split in self.splits:
            X, y = self.X[split.train], self.y[split.train]
            shares = np.array([~y, y]) * split.copies
            shares /= shares.sum(axis=1, keepdims=True)
            means = shares @ X
            variances = shares @ X**2 - means**2 + VARIANCE_FLOOR
            evidence[:, split.test] = bayes_evidence(self.X[split.test], means, variances).T
        return evidence

    def _quick(
        self, kind: str, chosen: Chosen, some: np.ndarray, split: Split, rough: bool
    ) -> np.ndarray:
        """Return candidates x held-out clips of scores. Resampling leaves the prior odds even."""
        if kind == "bayes":
            base = self._evidence[list(chosen)].sum(axis=0)
            return (base + self._evidence[some]).take(split.test, axis=1)
        shared = np.vstack([np.ones(len(self.y)), self._columns[list(chosen)]])
        added = self._columns[some]
        fit = (shared.take(split.train, axis=1), added.take(split.train, axis=1))
        y = self.y[split.train]
        if kind == "linear":
            residuals = split.copies * np.where(y, 1, -1)
            slopes = _newton_step(*fit, split.copies[None], residuals[None], np.zeros((1, 1)))
        else:
            start = np.append(self._slopes.get((chosen, split), np.zeros(len(shared))), 0)
            slopes = _logistic(*fit, y, split.copies, start, 1 if rough else 50)
            for column, found in zip(some, () if rough else slopes, strict=False):
                self._slopes[(*chosen, int(column)), split] = found
        return _predict(shared.take(split.test, axis=1), added.take(split.test, axis=1), slopes)


def _predict(shared: np.ndarray, added: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    return slopes[:, :-1] @ shared + slopes[:, -1:] * added


def _logistic(
    shared: np.ndarray,
    added: np.ndarray,
    y: np.ndarray,
    copies: np.ndarray,
    start: np.ndarray,
    most_steps: int,
) -> np.ndarray:
    """Fit one logistic regression per row of `added`, each with all the rows of `shared`."""
    slopes, active = np.tile(start, (len(added), 1)), np.arange(len(added))
    p = expit(start[:-1] @ shared)[None]  # the same for every candidate, whose slope is still 0
    for number in range(most_steps):
        if number:
            p = expit(_predict(shared, added, slopes[active]))
        step = _newton_step(shared, added, copies * p * (1 - p), copies * (y - p), slopes[active])
        longest = np.abs(step).max(axis=1, keepdims=True)
        slopes[active] += step / np.maximum(longest / 2, 1)  # a long Newton step can overshoot
        moving = longest[:, 0] > 0.01  # the error left is about the square of the last step
        if not moving.any():
            break
        active, added = active[moving], added[moving]
    return slopes


def _newton_step(
    shared: np.ndarray,
    added: np.ndarray,
    weights: np.ndarray,
    residuals: np.ndarray,
    slopes: np.ndarray,
) -> np.ndarray:
    """Solve each candidate's weighted least squares, with scikit-learn's default penalty.

    `shared` is d x clips, its first row the unpenalised constant; `added` is candidates x clips.
    `weights` and `residuals` have a row per candidate, or one for all.
    """
    d, weighted = len(shared), weights * added
    curvature, slope = np.empty((len(added), d + 1, d + 1)), np.empty((len(added), d + 1))
    curvature[:, :d, :d] = (weights[:, None] * shared) @ shared.T
    curvature[:, d, :d] = curvature[:, :d, d] = weighted @ shared.T
    curvature[:, d, d] = np.vecdot(weighted, added)
    slope[:, :d], slope[:, d] = residuals @ shared.T, np.vecdot(residuals, added)
    penalty = np.r_[1e-9, np.ones(d)]
    step = np.linalg.solve(curvature + np.diag(penalty), (slope - penalty * slopes)[..., None])
    return step[..., 0]
