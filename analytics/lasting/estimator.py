"""Latent transition analysis for people's scripts."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from analytics.clustering.estimator import check_whole, seed_from
from analytics.errors import InputError
from analytics.lasting.choosing import choose
from analytics.lasting.classical import most_likely
from analytics.lasting.fitting import Fit
from analytics.lasting.model import constant, decode
from analytics.lasting.panel import NEW_LEVEL, RETRY, Panel, make_panel
from analytics.lasting.persistence import ALPHA
from analytics.lasting.questions import NUMBER, OUT_OF, YES_NO, Question, Questions
from analytics.lasting.search import Search, finished
from analytics.wording import listing

KINDS = ("binary", "categorical", "numeric")
MOST_CATEGORIES, MOST_STRATEGIES = 1000, 32


class LatentTransitions(BaseEstimator):
    """A hidden Markov model of the strategies that students carry from one attempt to the next.

    Parameters
    ----------
    n_strategies : the number of strategies, or "auto". With the prior, "auto" takes the fewest
        that hold nearly all of what lasts, and 1 if nothing does; without, the lowest BIC.
    kind : "binary" (0 or 1; with `trials`, the number correct), "categorical" (codes from 0) or
        "numeric" (Gaussian); or one of those for each column. NaN is a missing cell.
    prior : shrink the terms, and let strategies mean different moves on different `levels`. False
        gives classical maximum likelihood, in which a level only shifts each log odds or mean.
    max_strategies : the most strategies that "auto" tries.
    random_state : the seed. With the same one, the order of the students does not matter.

    Attributes
    ----------
    n_strategies_ : the number of strategies, which are numbered from 0 by falling size.
    first_, transitions_ : (k,) chances at a student's first row, and (k, k) from one row (the
        matrix's row) to the next. With `levels`, `retry_transitions_` holds on the same level.
    rates_ : (k, columns) each strategy's share of ones or mean; a categorical column takes one
        place for each category.
    labels_ : (rows,) each row's likeliest strategy.
    log_likelihood_, n_parameters_, bic_ : binomial coefficients included; n is the number of rows.

    Examples
    --------
    >>> import analytics as pl
    >>> X = ([[1, 1, 0]] * 4 + [[0, 0, 1]] * 2) * 20
    >>> model = pl.LatentTransitions(2, prior=False).fit(X, lengths=[6] * 20)
    >>> model.transitions_.round(2).tolist()
    [[0.75, 0.25], [0.0, 1.0]]
    """

    def __init__(
        self,
        n_strategies: int | str = "auto",
        kind: str | Sequence[str] = "binary",
        prior: bool = True,
        random_state: Any = 0,
        *,
        max_strategies: int = 8,
    ) -> None:
        self.n_strategies = n_strategies
        self.kind = kind
        self.prior = prior
        self.random_state = random_state
        self.max_strategies = max_strategies

    def fit(
        self,
        X: ArrayLike,
        lengths: ArrayLike | None = None,
        trials: ArrayLike | None = None,
        levels: ArrayLike | None = None,
    ) -> Self:
        """Fit to X (rows x columns), whose rows are each student's attempts in order.

        `lengths` has each student's number of rows (default: one student). `trials` is the n of
        each binary cell, in any shape that broadcasts to X; 0 is a missing cell. `levels` names
        each row's level.
        """
        rows = self._checked(X, reset=True)
        if np.isnan(rows).all():
            raise InputError("Every cell of X is missing.")
        self._levels = (
            None if levels is None else _in_play_order(levels, _starts(lengths, len(rows)))
        )
        self._learn_columns(rows, trials is not None)
        everyone = self._panel(rows, lengths, trials, levels)
        fit = self._fitted(everyone.in_own_order())
        order = np.argsort(-fit.members.sum(axis=0).round(6), kind="stable")
        self._model = model = fit.model().reordered(order)
        decoded = decode(model, self._questions, everyone)
        self.n_strategies_, self.first_ = model.k, model.first
        self.transitions_ = model.moves[NEW_LEVEL]
        self.retry_transitions_ = model.moves[RETRY] if everyone.step.any() else None
        self.labels_ = decoded.members.argmax(axis=1)
        self.rates_ = self._rates(rows, trials, decoded.members)
        self.log_likelihood_ = self._total(rows, everyone, decoded.log_chance)
        self.n_parameters_ = fit.parameters()
        self.bic_ = float(self.n_parameters_ * np.log(len(rows)) - 2 * self.log_likelihood_)
        return self

    def predict_proba(
        self,
        X: ArrayLike,
        lengths: ArrayLike | None = None,
        trials: ArrayLike | None = None,
        levels: ArrayLike | None = None,
    ) -> np.ndarray:
        """Return each row's probability of each strategy, given its student's whole sequence."""
        check_is_fitted(self)
        panel = self._panel(self._checked(X, reset=False), lengths, trials, levels)
        return decode(self._model, self._questions, panel).members.copy()

    def predict(
        self,
        X: ArrayLike,
        lengths: ArrayLike | None = None,
        trials: ArrayLike | None = None,
        levels: ArrayLike | None = None,
    ) -> np.ndarray:
        """Return each row's likeliest strategy."""
        return self.predict_proba(X, lengths, trials, levels).argmax(axis=1)

    def score(
        self,
        X: ArrayLike,
        lengths: ArrayLike | None = None,
        trials: ArrayLike | None = None,
        levels: ArrayLike | None = None,
    ) -> float:
        """Return the log-likelihood of other students' rows."""
        check_is_fitted(self)
        rows = self._checked(X, reset=False)
        panel = self._panel(rows, lengths, trials, levels)
        return self._total(rows, panel, decode(self._model, self._questions, panel).log_chance)

    def _checked(self, X: ArrayLike, reset: bool) -> np.ndarray:
        try:
            return validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan")
        except ValueError as error:
            raise InputError(str(error)) from error

    def _learn_columns(self, rows: np.ndarray, counted: bool) -> None:
        """Set the questions. Each has a column of its own in `_spread`'s table."""
        kinds = [self.kind] * rows.shape[1] if isinstance(self.kind, str) else list(self.kind)
        if len(kinds) != rows.shape[1] or not set(kinds) <= set(KINDS):
            raise InputError(
                f"kind must be {listing(KINDS, joiner='or')}, or one of those for each of the "
                f"{rows.shape[1]} columns; not {self.kind!r}."
            )
        self._kinds, known = np.array(kinds), np.ma.masked_invalid(rows)
        numeric = self._kinds == "numeric"
        self._center = np.where(numeric, np.ma.median(known, axis=0).filled(0), 0.0)
        spread = np.ma.sort(known, axis=0).std(axis=0).filled(0)
        self._scale = np.where(numeric & (spread > 0), spread, 1.0)
        top = known.max(axis=0).filled(0).clip(0, MOST_CATEGORIES - 1)
        self._widths = np.where(self._kinds == "categorical", top + 1, 1).astype(int)
        forms = {"numeric": NUMBER, "binary": OUT_OF if counted else YES_NO}
        questions = []
        for j, (kind, end) in enumerate(zip(kinds, self._widths.cumsum().tolist(), strict=True)):
            if kind in forms:
                questions.append(Question(end - 1, forms[kind]))
            else:  # the last category is what the others leave
                questions += [Question(c, rivals=j) for c in range(end - self._widths[j], end - 1)]
        if not questions:
            raise InputError("No column of X has two categories, so there is nothing to fit.")
        self._questions = Questions.on_every_level(
            questions, 1 if self._levels is None else len(self._levels)
        )

    def _spread(self, rows: np.ndarray, trials: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
        """Return shares, 0/1 categories and scaled numbers, and the trials behind each."""
        binary, codes = self._kinds == "binary", self._kinds == "categorical"
        try:
            shown = np.where(
                binary,
                np.broadcast_to(np.asarray(1 if trials is None else trials, float), rows.shape),
                1,
            )
        except ValueError as error:
            raise InputError(f"trials must fit the shape of X, {rows.shape}.") from error
        shown = np.where(np.isnan(rows), 0, np.nan_to_num(shown))
        most = np.where(codes, self._widths - 1, shown)
        wrong = (binary | codes) & ((rows % 1 > 0) | (rows < 0) | (rows > most) | (shown % 1 > 0))
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            raise InputError(
                f"Column {column} is {self._kinds[column]}, so it takes whole numbers from 0 to "
                f"{most[row, column]:g}, but row {row} holds {rows[row, column]:g}. Check kind and "
                "trials."
            )
        values = (rows - self._center) / self._scale / np.where(shown > 0, shown, np.nan)
        values, shown = (np.repeat(table, self._widths, axis=1) for table in (values, shown))
        category = np.concatenate([np.arange(width) for width in self._widths])
        marks = np.repeat(codes, self._widths) & ~np.isnan(values)
        return np.where(marks, values == category, values), shown

    def _panel(
        self,
        rows: np.ndarray,
        lengths: ArrayLike | None,
        trials: ArrayLike | None,
        levels: ArrayLike | None,
    ) -> Panel:
        starts, level, retry = (
            _starts(lengths, len(rows)),
            np.zeros(len(rows), int),
            np.zeros(len(rows), bool),
        )
        if (levels is None) != (self._levels is None):
            raise InputError("Give levels to fit and to predict alike, or to neither.")
        if self._levels is not None:
            names = _names(levels, len(rows))
            level = self._levels.get_indexer(names) % (len(self._levels) + 1)
            retry[1:] = names[1:] == names[:-1]
            retry[starts[:-1]] = False
        counted = (self._questions.forms == OUT_OF).any()
        if trials is not None and not counted and (self._kinds == "binary").any():
            raise InputError("The model was fitted without trials, so it takes none.")
        values, shown = self._spread(rows, trials)
        tables = sparse.csr_array(values), sparse.csr_array(shown * counted)
        return make_panel(self._questions, *tables, starts, level, retry)

    def _fitted(self, panel: Panel) -> Fit:
        auto, seed = (
            isinstance(self.n_strategies, str) and self.n_strategies == "auto",
            seed_from(self.random_state),
        )
        check_whole("max_strategies", self.max_strategies)
        most = self.max_strategies if auto else self.n_strategies
        check_whole('n_strategies, unless it is "auto",', most)
        limit = min(len(panel.pattern), MOST_STRATEGIES)
        if int(most) > limit and not auto:
            raise InputError(
                f"n_strategies={most} is too many for these rows. Ask for {limit} or fewer."
            )
        most = min(int(most), limit)
        if not self.prior:
            fits = [
                most_likely(panel, self._questions, k, seed)
                for k in range(1 if auto else most, most + 1)
            ]
            return min(
                fits,
                key=lambda f: f.parameters() * np.log(len(panel.pattern)) - 2 * f.log_likelihood,
            )
        search = Search(panel, self._questions, seed)
        if auto:
            most = choose(search, most)[0] if search.persistence_p() <= ALPHA else 1
        return finished(search.at(most), panel)

    def _rates(self, rows: np.ndarray, trials: ArrayLike | None, members: np.ndarray) -> np.ndarray:
        values, shown = self._spread(rows, trials)
        means = members.T @ (np.nan_to_num(values) * shown) / (members.T @ shown + 1e-300)
        return means * np.repeat(self._scale, self._widths) + np.repeat(self._center, self._widths)

    def _total(self, rows: np.ndarray, panel: Panel, log_chance: np.ndarray) -> float:
        stretch = (~np.isnan(rows)).sum(axis=0) @ np.log(self._scale)
        return float(np.sort(log_chance).sum() + constant(self._questions, panel) - stretch)


def _starts(lengths: ArrayLike | None, rows: int) -> np.ndarray:
    sizes = np.asarray([rows] if lengths is None else lengths, dtype=float)
    if sizes.ndim != 1 or (sizes < 1).any() or (sizes % 1).any() or sizes.sum() != rows:
        raise InputError(
            f"lengths must be each student's number of rows, 1 or more, and add up to the {rows:,} "
            f"rows of X; they add up to {sizes.sum():,.0f}."
        )
    return np.concatenate([[0], sizes.cumsum()]).astype(np.int64)


def _names(levels: ArrayLike | None, rows: int) -> np.ndarray:
    names = np.asarray(levels).astype(str)
    if names.shape != (rows,):
        raise InputError(f"There are {rows:,} rows but levels has shape {names.shape}.")
    return names


def _in_play_order(levels: ArrayLike, starts: np.ndarray) -> pd.Index:
    turn = np.arange(starts[-1]) - np.repeat(starts[:-1], np.diff(starts))
    return (
        pd.Series(turn).groupby(_names(levels, len(turn))).mean().sort_values(kind="stable").index
    )
