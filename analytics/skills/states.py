"""High, Medium and Low: Bayes' rule over them, and the scores read from their probabilities."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analytics.errors import InputError
from analytics.logs import limits

STATES = ("High", "Medium", "Low")
MARGIN = ["high", "medium", "low"]
"""The columns that hold the three probabilities. Every array has them in this order."""
SPELLINGS = {"high": 0, "h": 0, "3": 0, "medium": 1, "med": 1, "m": 1, "2": 1}
SPELLINGS |= {"low": 2, "l": 2, "1": 2}
ROUNDING = 0.0151
"""How far from 1 three probabilities can sum when each is rounded to two places."""
MOST_SCORES = 20_000_000


def normalised(logs: np.ndarray) -> np.ndarray:
    """Turn log weights into probabilities along the last axis, however small they are."""
    weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def bayes(prior: ArrayLike, likelihood: ArrayLike) -> np.ndarray:
    """Return each hypothesis's probability after one row of likelihoods, or after several."""
    before, rows = np.asarray(prior, float), np.atleast_2d(np.asarray(likelihood, float))
    if before.ndim != 1 or rows.shape[1:] != before.shape:
        raise InputError("Give one prior and one likelihood for each hypothesis.")
    if not all((np.isfinite(part) & (part >= 0)).all() for part in (before, rows)):
        raise InputError("Priors and likelihoods must be numbers that are not negative.")
    distinct, times = np.unique(rows, axis=0, return_counts=True)
    with np.errstate(divide="ignore"):
        logs = np.log(before) + (times[:, None] * np.log(distinct)).sum(axis=0)
    if not np.isfinite(logs).any():
        raise InputError("The evidence is impossible under every hypothesis.")
    return normalised(logs)


def modes(margins: np.ndarray) -> np.ndarray:
    """Name each row's likeliest state. A row without one, or without numbers, gets ""."""
    ranked = np.sort(margins, axis=1)
    clear = ranked[:, 2] - ranked[:, 1] > 1e-9
    return np.array([*STATES, ""])[np.where(clear, margins.argmax(axis=1), 3)]


def check_scores(rows: int, skills: int, unit: str) -> None:
    fix = "Use fewer skills, or one group of students at a time."
    limits.check(rows * skills, MOST_SCORES, "The result", f"scores ({unit} times skills)", fix)


def score_table(who: pd.DataFrame, skills: list[str], margins: np.ndarray) -> pd.DataFrame:
    """One row for each row of `who` and skill, from margins of shape (who, skills, 3)."""
    flat = margins.reshape(-1, 3)
    rows = who.iloc[np.repeat(np.arange(len(who)), len(skills))].reset_index(drop=True)
    return rows.assign(
        skill=np.tile(skills, len(who)),
        **dict(zip(MARGIN, flat.T, strict=True)),
        mode=modes(flat),
        eap=flat[:, 0] - flat[:, 2],
    )


def mode_counts(scores: pd.DataFrame) -> pd.DataFrame:
    """Count the rows of a `score_table` by skill and likeliest state."""
    counts = scores.groupby(["skill", "mode"]).size().unstack(fill_value=0)
    counts = counts.reindex(index=scores["skill"].unique(), columns=[*STATES, ""], fill_value=0)
    return counts.rename(columns={"": "Undecided"}).rename_axis(index="skill", columns=None)
