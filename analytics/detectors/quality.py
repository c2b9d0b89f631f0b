"""Kappa, A' and ROC curves of held-out predictions, with intervals over students.

Each fold has its own model, whose scores mean nothing beside another's. A' and the ROC curve
therefore compare clips only within a fold, and weigh the folds by their numbers of pairs.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

DRAWS = 1000
MEASURES = ("kappa", "a_prime")
ALPHA = 0.05
REFITTING = 2**0.5
"""Each fold trains the others' models, so luck counts twice in a mean over folds: where nothing
can be learned, its variance is up to double what redrawing students shows."""


def kappa_of(hits: ArrayLike, flagged: ArrayLike, observed: ArrayLike, n: ArrayLike) -> np.ndarray:
    """Return Cohen's kappa of many 2 x 2 tables, from their true positives and margins."""
    hits, flagged, observed, n = (np.asarray(v, float) for v in (hits, flagged, observed, n))
    with np.errstate(invalid="ignore"):
        chance = flagged * (n - observed) + observed * (n - flagged)
        return 2 * (hits * n - flagged * observed) / chance


def best_threshold(y: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
    """Return the cut, midway between two scores, with the highest kappa; and that kappa."""
    values, level = np.unique(-scores, return_inverse=True)
    if len(values) < 2:
        return float(scores[0]), 0.0
    hits, flagged = np.bincount(level, y).cumsum(), np.bincount(level).cumsum()
    kappas = kappa_of(hits, flagged, y.sum(), len(y))[:-1]
    best = int(kappas.argmax())
    return float(-values[best : best + 2].mean()), float(kappas[best])


def a_prime(
    y: np.ndarray, scores: np.ndarray, folds: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return the chance that a clip with the state outscores one without; ties count half.

    `weights` (draws x clips) gives one answer per draw.
    """
    weights = np.ones((1, len(y))) if weights is None else weights
    won, pairs = np.zeros(len(weights)), np.zeros(len(weights))
    for fold in np.unique(folds):
        yes, no = np.flatnonzero((folds == fold) & y), np.flatnonzero((folds == fold) & ~y)
        no = no[np.argsort(scores[no])]
        below = np.zeros((len(weights), len(no) + 1))
        np.cumsum(weights[:, no], axis=1, out=below[:, 1:])
        low = np.searchsorted(scores[no], scores[yes], "left")
        high = np.searchsorted(scores[no], scores[yes], "right")
        won += np.vecdot(weights[:, yes], below[:, low] + below[:, high]) / 2
        pairs += weights[:, yes].sum(axis=1) * below[:, -1]
    with np.errstate(invalid="ignore"):
        return won / pairs


def bootstrap(predictions: pd.DataFrame, seed: int) -> np.ndarray:
    """Return (kappa, A') as measured, then for `DRAWS` redraws of the students: (1 + DRAWS) x 2.

    Repeats are averaged. The same students and seed give the same draws, so differences pair up.
    """
    student, ids = pd.factorize(predictions["student"], sort=True)
    rng, even = np.random.default_rng(seed), np.full(len(ids), 1 / len(ids))
    repeats = list(predictions.groupby("repeat").indices.values())
    y, said, scores, folds = (
        predictions[name].to_numpy() for name in ("observed", "flagged", "score", "fold")
    )
    total = np.zeros((1 + DRAWS, 2))
    for part in np.array_split(total, min(DRAWS, 1 + len(repeats[0]) // 500)):
        counts = rng.multinomial(len(ids), even, len(part)).astype(float)
        if np.shares_memory(part, total[0]):
            counts[0] = 1
        for rows in repeats:
            weights = counts[:, student[rows]]
            cells = (y[rows] & said[rows], said[rows], y[rows], np.ones(len(rows)))
            part[:, 0] += kappa_of(*(weights @ cell for cell in cells))
            part[:, 1] += a_prime(y[rows], scores[rows], folds[rows], weights)
    return total / len(repeats)


def intervals(draws: np.ndarray, suffix: str = "") -> dict[str, float]:
    """Name the measures in a `bootstrap`, each with the ends of its 95% percentile interval."""
    low, high = np.nanpercentile(draws[1:], [2.5, 97.5], axis=0)
    return {
        f"{measure}{suffix}{end}": float(values[j])
        for j, measure in enumerate(MEASURES)
        for end, values in (("", draws[0]), ("_low", low), ("_high", high))
    }


def standard_error(table: pd.DataFrame, measure: str) -> pd.Series:
    """The standard error that a measure's 95% interval implies."""
    return (table[f"{measure}_high"] - table[f"{measure}_low"]) / (2 * ndtri(0.975))


def gain_intervals(
    draws: np.ndarray, predictions: pd.DataFrame, base: pd.DataFrame
) -> dict[str, float]:
    """Name the gain over `base`, given its bootstrap, with intervals that allow for refitting.

    Redrawing students holds the models fixed, so one fold's lucky choice would pass for a gain.
    Each interval is widened to Nadeau and Bengio's corrected t interval over the folds.
    """

    def by_fold(frame: pd.DataFrame) -> np.ndarray:
        found = []
        for _, fold in frame.groupby(["repeat", "fold"]):
            y, said, scores = (fold[name].to_numpy() for name in ("observed", "flagged", "score"))
            kappa = kappa_of((y & said).sum(), said.sum(), y.sum(), len(y))
            found.append((kappa, a_prime(y, scores, np.zeros(len(y)))[0]))
        return np.array(found)

    gains, found = by_fold(predictions) - by_fold(base), intervals(draws, "_gain")
    inflation = 1 / len(gains) + 1 / (base["fold"].nunique() - 1)
    halves = stdtrit(len(gains) - 1, 0.975) * gains.std(axis=0, ddof=1) * np.sqrt(inflation)
    for name, half in zip((f"{measure}_gain" for measure in MEASURES), halves, strict=True):
        found[f"{name}_low"] = min(found[f"{name}_low"], found[name] - half)
        found[f"{name}_high"] = max(found[f"{name}_high"], found[name] + half)
    return found


def roc_curve(predictions: pd.DataFrame) -> pd.DataFrame:
    """Return the share of a state's clips caught at each rate of false alarms; its area is A'."""
    grid = np.linspace(0, 1, 201)
    curves, weights = [], []
    for _, fold in predictions.groupby(["repeat", "fold"]):
        y, level = fold["observed"].to_numpy(), np.unique(-fold["score"], return_inverse=True)[1]
        caught, alarms = (np.r_[0, np.bincount(level, side).cumsum()] for side in (y, ~y))
        curves.append(np.interp(grid, alarms / alarms[-1], caught / caught[-1]))
        weights.append(caught[-1] * alarms[-1])
    caught = np.average(curves, axis=0, weights=weights)
    return pd.DataFrame({"false_alarms": np.r_[0, grid], "caught": np.r_[0, caught]})


def confusion(predictions: pd.DataFrame) -> np.ndarray:
    """Return clips by observed (rows) and flagged (columns), yes first; the mean over repeats."""
    cell = 2 * ~predictions["observed"].to_numpy() + ~predictions["flagged"].to_numpy()
    return np.bincount(cell, minlength=4).reshape(2, 2) / predictions["repeat"].nunique()
