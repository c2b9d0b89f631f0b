"""Choosing features, classifier and threshold from one set of training clips."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from analytics.detectors.models import fit_model
from analytics.detectors.quality import a_prime, best_threshold
from analytics.detectors.results import FOLDS, Detector, Options, Scale
from analytics.detectors.selection import QUICK, Chosen, Selector, resample
from analytics.tasks import task_seed

_ENOUGH_CLIPS, _ENOUGH_RARE = 1500, 150
"""More clips than this, with this many of the rarer class, hardly change which features are picked.
Thresholds, the choice of classifier and the fit itself use them all."""


def student_folds(students: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Deal whole students to the folds, so that each fold has clips with and without the state."""
    student = np.unique(students, return_inverse=True)[1]
    share = np.bincount(student, y) / np.bincount(student)
    shuffled = np.random.default_rng(seed).permutation(len(share))
    order = np.lexsort([shuffled, share == 1, share > 0])
    return (np.argsort(order) % FOLDS)[student]


def _enough(y: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """The clips to pick features on: all, or of very many the same share of each fold and class."""
    stride = int(min(len(y) / _ENOUGH_CLIPS, min(y.sum(), (~y).sum()) / _ENOUGH_RARE))
    if stride < 2:
        return np.arange(len(y))
    cells = 2 * folds + y
    kept = [np.flatnonzero(cells == cell)[::stride] for cell in np.unique(cells)]
    return np.sort(np.concatenate(kept))


@dataclass(frozen=True)
class Candidate:
    """A classifier on some columns, with its scores on the folds that chose both."""

    kind: str
    columns: Chosen
    threshold: float
    kappa: float
    a_prime: float

    @property
    def merit(self) -> float:
        """Kappa plus A' on kappa's scale. Alone, a rare state's kappa turns on a few clips."""
        return self.kappa + 2 * self.a_prime - 1


class Trainer:
    """Sees only the clips that it is given, so no other can reach a choice."""

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        folds: np.ndarray,
        names: Sequence[str],
        options: Options,
        tick: Callable[[], None] = lambda: None,
    ) -> None:
        self.y, self.folds, self.names, self.options = y, folds, names, options
        self.scale = Scale.of(X)
        self.X = self.scale(X)
        self.selector = self.picker = Selector(self.X, y, folds, options.seed, tick)
        if len(some := _enough(y, folds)) < len(y):
            self.picker = Selector(self.X[some], y[some], folds[some], options.seed, tick)

    def candidates(self, among: Sequence[int]) -> list[Candidate]:
        """Try each classifier on the columns `among`; the best comes first."""
        options = self.options
        varied = tuple(j for j in among if np.isfinite(self.scale.spread[j])) or (among[0],)

        def selected(kind: str) -> Candidate:
            chosen = self.picker.select(kind, varied, options.most_features)
            if not chosen:  # nothing scores above zero alone, so the least bad feature stands in
                chosen = (varied[self.picker.kappas(kind, (), np.array(varied)).argmax()],)
            return self._tried(kind, chosen)

        own = [k for k in options.models if k in QUICK or (options.thorough and k != "shrunk")]
        found = [selected(kind) for kind in own]
        if borrowers := [kind for kind in options.models if kind not in (*own, "shrunk")]:
            lender = max(found or [selected("logistic")], key=lambda tried: tried.merit)
            found += [self._tried(kind, lender.columns) for kind in borrowers]
        if "shrunk" in options.models:
            found.append(self._tried("shrunk", varied))
        return sorted(found, key=lambda tried: -tried.merit)

    def fit(self, candidate: Candidate) -> Detector:
        copies = resample(self.y, task_seed(self.options.seed, "fit"))
        return self._detector(candidate.kind, candidate.columns, copies, candidate.threshold)

    def plain(self, among: Sequence[int]) -> Detector:
        """Logistic regression on every feature, with no resampling and a cut at even odds."""
        return self._detector("logistic", among, np.ones(len(self.y)), 0.0)

    def _detector(
        self, kind: str, columns: Sequence[int], copies: np.ndarray, threshold: float
    ) -> Detector:
        model = fit_model(kind, self.X[:, list(columns)], self.y, copies)
        names = tuple(self.names[j] for j in columns)
        return Detector(names, self.scale.only(list(columns)), model, threshold)

    def _tried(self, kind: str, columns: Chosen) -> Candidate:
        scores = self.selector.scores(kind, columns)
        area = float(a_prime(self.y, scores, self.folds)[0])
        return Candidate(kind, columns, *best_threshold(self.y, scores), area)
