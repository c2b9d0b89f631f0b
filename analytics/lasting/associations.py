"""Whether a move between strategies goes with something else, such as age or a hint.

Each covariate gets its own model, in which it shifts the log odds of each move against staying, and
of the first strategy. What strategies look like stays fixed, and nobody's strategy is taken as
known: the likelihood sums over them. Standard errors treat students as the sample.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax, stdtr, stdtrit

from analytics.lasting.fitting import row_shares
from analytics.lasting.model import Scorer, scorer_for
from analytics.lasting.panel import NEW_LEVEL, RETRY, Panel
from analytics.lasting.questions import Questions
from analytics.lasting.results import Association, Model
from analytics.validity.claims import holm

FEWEST_MOVES, MOST_MOVES = 10.0, 8
"""A move is tested if this many are expected; of those, this many of the commonest are."""
FEWEST_STUDENTS = 5
_MOST_VALUES = 8
_RIDGE, _NUDGE, _STEPS, _LONGEST_STEP = 0.1, 1e-4, 12, 1.5
_SIGN_PASSES = 4
_LEAST_OF_USUAL = 0.2
"""If a move all but vanishes for usual students, a few odd ones carry it, and no test holds."""


@dataclass(frozen=True, eq=False)
class Covariate:
    """`values` has a number for each attempt: what it was as the student arrived there.

    One unit of it is `unit`. `signs`, if given, marks attempts with something that the model does
    not see but that tells about their strategy, such as failing; it is then modelled too, or it
    would pass for a cause of the next move.
    """

    name: str
    unit: str
    values: np.ndarray
    of_student: bool
    signs: np.ndarray | None = None


def associations(
    model: Model, questions: Questions, panel: Panel, covariates: Iterable[Covariate]
) -> tuple[Association, ...]:
    """Test each covariate on the common moves.

    Each name gets an equal part of the error rate, and Holm's correction within it.
    """
    scorer = scorer_for(model, questions, panel)
    expected = scorer.backward(model.moves, np.ones(panel.students))[NEW_LEVEL] * (
        1 - np.eye(model.k)
    )
    commonest = np.argsort(-expected.ravel(), kind="stable")[:MOST_MOVES]
    tested = np.sort(commonest[expected.ravel()[commonest] >= FEWEST_MOVES])
    found: dict[str, list[Association]] = defaultdict(list)
    for covariate in covariates if len(tested) else ():
        found[covariate.name] += _Test(
            model, scorer, covariate, *np.divmod(tested, model.k)
        ).results()
    return tuple(
        replace(one, p=min(float(p) * len(found), 1.0))
        for own in filter(None, found.values())
        for one, p in zip(own, holm(np.array([one.p_alone for one in own])), strict=True)
    )


class _Test:
    """One covariate's model. Its parameters are 2 x (moves tested, then first strategies but one):
    a shift of each log odds, and its slope on the covariate."""

    def __init__(
        self,
        model: Model,
        base: Scorer,
        covariate: Covariate,
        sources: np.ndarray,
        targets: np.ndarray,
    ) -> None:
        self.model, self.covariate, self.sources, self.targets = model, covariate, sources, targets
        panel, known = base.panel, np.isfinite(covariate.values)
        self.center = float(covariate.values[known].mean())
        value, means = _coarse(covariate.values[known] - self.center)
        # Kinds of step: one for each value, one for not knowing it, and a retry.
        self.x = np.append(means, 0.0)
        kind = np.full(len(known), len(means))
        kind[known] = value
        self.opening = self.x[kind[panel.starts[:-1]]] * covariate.of_student
        steps = np.where(panel.step == RETRY, len(self.x), kind)
        self.scorer = base.with_steps(steps, covariate.signs is not None)
        self.ones = np.ones(panel.students)
        if covariate.signs is not None:
            self._model_signs(base, covariate.signs)
        self.shape = (2, len(sources) + model.k - 1)

    def _model_signs(self, base: Scorer, signs: np.ndarray) -> None:
        """Give each attempt's likelihood the chance of its sign, for its level and strategy."""
        k, panel, known = self.model.k, base.panel, np.isfinite(signs)
        level, shown = panel.level[panel.pattern], np.nan_to_num(signs)[:, None]
        emitted, members = base.emitted[panel.pattern], base.members[:, :k] * known[:, None]
        for _ in range(_SIGN_PASSES):
            seen, n = (
                np.column_stack([np.bincount(level, own) for own in table.T])
                for table in (members * shown, members)
            )
            usual = (seen.sum(axis=0) + 0.5) / (n.sum(axis=0) + 1)
            rate = ((seen + 10 * usual) / (n + 10))[level]
            chance = np.where(known[:, None], np.where(shown > 0, rate, 1 - rate), 1.0)
            self.scorer.emitted[:, :k] = emitted[:, :k] * chance
            self._scores(np.zeros((2, len(self.sources) + k - 1)))
            members = self.scorer.members[:, :k] * known[:, None]

    def _moves(self, terms: np.ndarray, x: np.ndarray) -> np.ndarray:
        """The matrix of moves (len(x) x k x k) at each value of the covariate."""
        odds = np.tile(self.model.moves[NEW_LEVEL], (len(x), 1, 1))
        shift, slope = terms[:, : len(self.sources)]
        odds[:, self.sources, self.targets] *= np.exp(shift + x[:, None] * slope)
        return row_shares(odds)

    def _scores(self, terms: np.ndarray, apart: bool = False) -> np.ndarray:
        """The log-likelihood's gradient (1 x parameters), or `apart` each student's."""
        shift, slope = terms[:, len(self.sources) :]
        logits = np.tile(np.log(self.model.first), (len(self.opening), 1))
        logits[:, 1:] += shift + self.opening[:, None] * slope
        first, moves = softmax(logits, axis=1), self._moves(terms, self.x)
        table = np.concatenate([moves, self.model.moves[[RETRY]]])
        self.scorer.forward(first, table)
        moved = self.scorer.backward(table, self.ones, apart).reshape(-1, *table.shape)[:, :-1]
        extra = (moved - moved.sum(axis=3, keepdims=True) * moves)[:, :, self.sources, self.targets]
        began = (self.scorer.members[self.scorer.panel.starts[:-1], : self.model.k] - first)[:, 1:]
        began = np.stack([began, began * self.opening[:, None]], axis=1)
        began = began if apart else began.sum(axis=0, keepdims=True)
        moving = np.stack([extra.sum(axis=1), np.einsum("svm,v->sm", extra, self.x)], axis=1)
        return np.concatenate([moving, began], axis=2).reshape(len(moved), -1)

    def _information(self, terms: np.ndarray) -> np.ndarray:
        here, nudges = self._scores(terms)[0], np.eye(terms.size).reshape(-1, *self.shape) * _NUDGE
        curve = np.array([(here - self._scores(terms + nudge)[0]) / _NUDGE for nudge in nudges])
        values, vectors = np.linalg.eigh((curve + curve.T) / 2)
        return (vectors * (values.clip(0) + _RIDGE)) @ vectors.T

    def results(self) -> list[Association]:
        terms = np.zeros(self.shape)
        each = self._scores(terms, apart=True)
        inverse = np.linalg.inv(each.T @ each + np.eye(terms.size))
        gradient = each.sum(axis=0)
        for _ in range(_STEPS):  # BFGS, from the information that the students' scores imply
            step = inverse @ gradient
            step *= min(1.0, _LONGEST_STEP / (np.abs(step).max() + 1e-300))
            terms = terms + step.reshape(self.shape)
            before, gradient = gradient, self._scores(terms)[0] - _RIDGE * terms.ravel()
            if np.abs(step).max() < 0.01:
                break
            if (curve := step @ (before - gradient)) > 1e-12:
                turn = np.eye(terms.size) - np.outer(step, before - gradient) / curve
                inverse = turn @ inverse @ turn.T + np.outer(step, step) / curve
        inverse = np.linalg.inv(self._information(terms))
        terms = terms + (inverse @ gradient).clip(-0.5, 0.5).reshape(self.shape)
        pulls = self._scores(terms, apart=True) @ inverse
        variance = np.maximum((pulls**2).sum(axis=0), inverse.diagonal()).reshape(self.shape)[1]
        binary = np.isin(self.covariate.values, (0, 1)).any() and len(self.x) == 3
        freedom, found = len(self.ones) - 1, []
        for m, (i, j) in enumerate(zip(self.sources.tolist(), self.targets.tolist(), strict=True)):
            slope, error = terms[1, m], np.sqrt(variance[m])
            half, p = stdtrit(freedom, 0.975) * error, 2 * stdtr(freedom, -abs(slope) / error)
            ratio, low, high = np.exp([slope, slope - half, slope + half]).tolist()
            start = -self.center if binary else self._usual(i) - 0.5
            without, with_it = self._moves(terms, start + np.arange(2.0))[:, i, j].tolist()
            if max(without, with_it) < _LEAST_OF_USUAL * self.model.moves[NEW_LEVEL, i, j]:
                continue
            figures = (ratio, low, high, without, with_it, float(p))
            found.append(Association(self.covariate.name, self.covariate.unit, i, j, *figures))
        return found

    def _usual(self, source: int) -> float:
        """The covariate's mean, less `center`, among those who could make a move from `source`."""
        values = self.covariate.values[1:] - self.center
        could = self.scorer.members[:-1, source] * np.isfinite(values)
        return float(could @ np.nan_to_num(values) / (could.sum() + 1e-12))


def _coarse(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Put values in a few bins of about equal size; return each one's bin, and the bins' means."""
    distinct, index, sizes = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) > _MOST_VALUES:
        middles = (sizes.cumsum() - sizes / 2) / len(values)
        index = np.unique((middles * _MOST_VALUES).astype(int), return_inverse=True)[1][index]
    return index, np.bincount(index, values) / np.bincount(index)
