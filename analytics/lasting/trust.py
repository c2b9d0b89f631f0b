"""How far each strategy can be trusted, and which are the more successful."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtr

from analytics.coding.attempts import Attempts
from analytics.lasting.fitting import row_shares
from analytics.lasting.model import decode, scorer_for
from analytics.lasting.panel import Panel
from analytics.lasting.questions import Questions
from analytics.lasting.results import Strategies, Strategy, StrategyFit
from analytics.lasting.search import LEAST_LIFT, lifts
from analytics.strategies.trust import (
    SOLID_JACCARD,
    SOLID_STUDENTS,
    WEAK_JACCARD,
    WEAK_STUDENTS,
    verdict,
)
from analytics.wording import count

HOLDOUT_ALPHA = 0.05
_LEAST_GAP = 0.1
_TIER_GAP, _TIER_ERRORS = 0.05, 1.645
"""A strategy is in a higher tier from this gap in success, and this many standard errors."""


def judge(
    fit: StrategyFit,
    questions: Questions,
    training: Panel,
    held: Panel | None,
    stability: np.ndarray,
    passed: bool,
) -> tuple[Strategy, ...]:
    """Sum up each strategy as solid, tentative or weak, with the doubts behind that word."""
    labels = decode(fit.model, questions, training).members.argmax(axis=1)
    lift, found = lifts(fit.model.moves, fit.shares), []
    lasts = _holdout_p(fit, questions, held) if held is not None else None
    for j, steady in enumerate(stability):
        size = len(np.unique(training.student[labels == j]))
        grave = {
            "students are no more like themselves than by chance": not passed,
            f"it was learned from only {count(size, 'student')}": size < WEAK_STUDENTS,
            "it dissolves when other students are drawn": steady < WEAK_JACCARD,
            "students hardly stay with it": lift[j] < LEAST_LIFT,
        }
        mild = {
            f"it was learned from {count(size, 'student')}": WEAK_STUDENTS <= size < SOLID_STUDENTS,
            "it shifts when other students are drawn": WEAK_JACCARD <= steady < SOLID_JACCARD,
            "no students were held out to check it": lasts is None,
            "held-out students do not confirm that it lasts": lasts is not None
            and not lasts[j] <= HOLDOUT_ALPHA,
        }
        found.append(Strategy(float(steady), *verdict(grave, mild)))
    return tuple(found)


def _holdout_p(fit: StrategyFit, questions: Questions, held: Panel) -> np.ndarray:
    """Per strategy, test that held-out attempts that look like it follow each other across levels.

    Each attempt is judged alone and against its level, so the chain cannot supply the answer.
    """
    panel = held.arrivals()
    played = scorer_for(fit.model, questions, panel).played[panel.pattern, : fit.k]
    looks = pd.DataFrame(row_shares(played * (fit.shares + 1e-9)))
    left = (looks - looks.groupby(panel.level[panel.pattern]).transform("mean")).to_numpy()
    products = left * np.roll(left, 1, axis=0)
    products[panel.starts[:-1]] = 0.0
    each = np.add.reduceat(products, panel.starts[:-1])
    error = each.std(axis=0) / np.sqrt(max(len(each) - 1, 1)) + 1e-12
    return stdtr(max(len(each) - 1, 1), -each.mean(axis=0) / error)


def with_ranks(found: Strategies, attempts: Attempts, holdout: np.ndarray) -> Strategies:
    """Order the strategies by success, and put those that do not clearly differ in one tier.

    Levels differ in difficulty, so each first try is measured against its level's. Without any
    measure, or with under ten points between them all, no strategy ranks above another.
    """
    assert found.members
    unranked = replace(found, ranks=(), tiers=(), ranked_by="")
    table = attempts.table
    correct = [j for j, variable in enumerate(attempts.variables) if variable.kind == "correct"]
    if attempts.has_outcome:
        success, measure = table["outcome"], "the share solved"
    elif correct:
        shown = attempts.trials[:, correct]
        right = np.nan_to_num(attempts.values[:, correct].toarray()) * shown.toarray()
        total = pd.Series(shown.sum(axis=1))
        success, measure = right.sum(axis=1) / total.where(total > 0), "the share correct"
    else:
        return unranked
    student = table["student"].cat.codes.to_numpy()
    counted = (table["attempt"] == 1) & success.notna() & ~holdout[student]
    left = (success - success[counted].groupby(table["level"], observed=False).transform("mean"))[
        counted
    ]
    weights = found.members.chances[counted.to_numpy()].astype(float)
    means = left.to_numpy() @ weights / (weights.sum(axis=0) + 1e-9)
    if np.ptp(means) < _LEAST_GAP:
        return unranked
    parts = pd.DataFrame(weights * (left.to_numpy()[:, None] - means))
    by_student = parts.groupby(student[counted.to_numpy()]).sum().to_numpy()
    variances = (by_student**2).sum(axis=0) / (weights.sum(axis=0) + 1e-9) ** 2
    order = np.argsort(means.round(9), kind="stable")
    errors = np.sqrt(variances[order][1:] + variances[order][:-1])
    steps = np.diff(means[order]) >= np.maximum(_TIER_GAP, _TIER_ERRORS * errors)
    ranks = np.argsort(order)
    tiers = np.append(0, steps.cumsum())[ranks]
    return replace(
        found, ranks=tuple(ranks.tolist()), tiers=tuple(tiers.tolist()), ranked_by=measure
    )
