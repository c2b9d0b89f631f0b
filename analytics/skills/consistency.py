"""How well two forms of a test agree: functions of arrays."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from analytics.errors import InputError
from analytics.skills.states import ROUNDING
from analytics.validity import cohen_kappa

_Z95 = 1.959963984540054


@dataclass(frozen=True)
class SplitHalf:
    """Pearson's correlation over `n` students, with its 95% interval. NaN where undefined."""

    correlation: float
    low: float
    high: float
    n: int

    @property
    def spearman_brown(self) -> float:
        """The reliability of both halves together."""
        return doubled(self.correlation)


def doubled(correlation: float) -> float:
    """The Spearman-Brown formula for a test of twice the length.

    Halves that do not agree at all have no reliability. Below 0 the formula has no meaning.
    """
    return 0.0 if correlation < 0 else 2 * correlation / (1 + correlation)


def split_half(a: ArrayLike, b: ArrayLike) -> SplitHalf:
    """Correlate the same students' scores on two forms, leaving out those who lack either.

    The result has the `correlation`, and its 95% interval from `low` to `high`.

    Parameters
    ----------
    a, b : each student's score on either form, NaN for none.

    Examples
    --------
    >>> import analytics as pl
    >>> round(pl.split_half([1, 2, 3, 4], [1, 3, 2, 4]).correlation, 2)
    0.8
    """
    x, y = _alike(a, b, 1, "one score for each student")
    both = np.isfinite(x) & np.isfinite(y)
    x, y, n = x[both], y[both], int(both.sum())
    if n < 2 or any(np.ptp(v) <= 1e-12 * np.abs(v).max() for v in (x, y)):
        return SplitHalf(math.nan, math.nan, math.nan, n)
    r = float(np.corrcoef(x, y)[0, 1])
    if n < 4:
        return SplitHalf(r, -1.0, 1.0, n)
    slack = math.tanh(_Z95 / math.sqrt(n - 3))  # Fisher's interval, by the addition rule of tanh
    return SplitHalf(r, (r - slack) / (1 - r * slack), (r + slack) / (1 + r * slack), n)


def expected_table(margins_a: ArrayLike, margins_b: ArrayLike) -> np.ndarray:
    """Sum the outer products of each student's probabilities. Both are students x states."""
    a, b = _alike(margins_a, margins_b, 2, "a row of probabilities for each student")
    for form, margins in zip("AB", (a, b), strict=True):
        for row in improper(margins)[:1]:
            raise InputError(
                f"Row {row + 1} of Form {form} sums to {margins[row].sum():.4g}. Each row must "
                "hold probabilities that sum to 1."
            )
    both = np.isfinite(a + b).all(axis=1)
    return a[both].T @ b[both]


def expected_kappa(margins_a: ArrayLike, margins_b: ArrayLike) -> float:
    """Return Cohen's kappa of the cross-table that two forms' probabilities imply.

    The states are named, so nothing is matched.

    Parameters
    ----------
    margins_a, margins_b : (students, states) probabilities on either form.

    Examples
    --------
    >>> import analytics as pl
    >>> margins = [[0.8, 0.2], [0.2, 0.8]]
    >>> round(pl.expected_kappa(margins, margins), 2)
    0.36
    """
    return table_kappa(expected_table(margins_a, margins_b))


def table_kappa(table: np.ndarray) -> float:
    return cohen_kappa(table) if table.sum() else math.nan


def improper(margins: np.ndarray) -> np.ndarray:
    """The positions of complete rows that are not probabilities summing to 1."""
    return np.flatnonzero((np.abs(margins.sum(axis=1) - 1) > ROUNDING) | (margins < 0).any(axis=1))


def _alike(a: ArrayLike, b: ArrayLike, axes: int, what: str) -> tuple[np.ndarray, np.ndarray]:
    try:
        x, y = np.asarray(a, float), np.asarray(b, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Each form needs {what}, as numbers: {error}.") from None
    if x.ndim != axes or x.shape != y.shape:
        raise InputError(f"Each form needs {what}, but their shapes are {x.shape} and {y.shape}.")
    return x, y
