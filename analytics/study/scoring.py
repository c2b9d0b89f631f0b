"""Whether held-out students, or a new cohort, fit a study's clusters."""

import numpy as np
import pandas as pd
from scipy.special import betainc

from analytics.study.model import Study
from analytics.wording import count, listing

POOR_FIT = 0.2
"""The share of misfits from which a level fits poorly; at most 5% of training attempts are."""
FEW_ATTEMPTS = 10
USUAL_MISFIT, ALPHA = 0.1, 0.05
"""A poor fit must also be more than chance makes of this share, on any level at all. The share is
above the training attempts', since clusters fit the attempts that they came from best."""


def cohort_fit(study: Study) -> pd.DataFrame:
    """Per clustered level, how well the holdout (in a scored study, everyone) fits the clusters.

    `moved` is the share of attempts that would have to change cluster for the sizes to match
    those of the training attempts.
    """
    rows = []
    for level, found in study.clustered.items():
        held, fit = study.is_holdout[study.attempts.rows[level]], study.fits[level]
        held = held & ((found.members >= 0) | found.misfit)
        n, members = int(held.sum()), found.members[held]
        trained = np.bincount(found.solution.labels, fit.weights) / fit.weights.sum()
        sizes = np.bincount(members[members >= 0], minlength=len(trained)) / max(n, 1)
        misfit = found.misfit[held].mean() if n else np.nan
        moved = 1 - np.minimum(trained, sizes).sum() if n else np.nan
        students = study.attempts.table["student"].array.codes[study.attempts.rows[level][held]]
        verdict = _verdict(found.misfit[held], students, ALPHA / len(study.clustered))
        rows.append((level, n, found.solution.dbi, found.holdout_dbi, misfit, moved, verdict))
    columns = ["level", "attempts", "training_dbi", "holdout_dbi", "misfit", "moved", "verdict"]
    return pd.DataFrame(rows, columns=columns)


def _verdict(misfit: np.ndarray, students: np.ndarray, alpha: float) -> str:
    """Students are the sample, each with their own share of misfits."""
    if len(misfit) < FEW_ATTEMPTS:
        return "too few"
    if misfit.mean() < POOR_FIT:
        return "fits"
    student = np.unique(students, return_inverse=True)[1]
    shares = np.bincount(student, misfit) / np.bincount(student)
    p = betainc(shares.sum(), len(shares) - shares.sum() + 1, USUAL_MISFIT)
    return "poor" if p <= alpha else "unclear"


def fit_finding(study: Study) -> str:
    """`cohort_fit` in one sentence."""
    table = cohort_fit(study)
    who = "The new students" if study.scored else "Held-out students"
    judged = table[table["verdict"] != "too few"]
    if study.scored and table.empty:
        return "The new students were placed in the study's strategies."
    if judged.empty:
        return f"{who} made too few attempts to check the clusters against.{_unchecked(study)}"
    poor = judged.loc[judged["verdict"] == "poor", "level"]
    verdicts = judged["verdict"].value_counts()
    fitting, unclear = verdicts.get("fits", 0), verdicts.get("unclear", 0)
    text = f"{who} fit the clusters on {fitting:,} of {count(len(judged), 'level')}."
    if len(poor):
        text += f" On {listing(poor)}, {POOR_FIT:.0%} or more of their attempts fit no cluster."
    if unclear:
        text += f" On {unclear:,} they fit less well, but chance could explain it."
    if unjudged := len(table) - len(judged):
        text += f" On {unjudged:,} more they made too few attempts to judge."
    return text + _unchecked(study)


def _unchecked(study: Study) -> str:
    """The levels that a new cohort played and that have no clusters to judge it by."""
    others = len(study.levels) - len(study.clustered)
    if not study.scored or not others:
        return ""
    return f" {count(others, 'level')} that they played had no clusters to compare with."


def strategy_shares(original: Study, cohort: Study) -> pd.DataFrame:
    """Each strategy's share of the attempts of the original students, and of the new ones."""
    columns = {
        "strategy": original.strategy_table["name"],
        "original students": original.strategy_table["share"],
        "new students": cohort.strategy_table["share"],
    }
    return pd.DataFrame(columns)
