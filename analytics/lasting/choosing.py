"""Choosing the number of strategies: the fewest that hold nearly all of what lasts."""

import numpy as np

from analytics.lasting.fitting import Fit
from analytics.lasting.resampling import stability
from analytics.lasting.search import Search, flaw, own_moves

WORTHWHILE, AFTER_A_GAP, SMALL_BUT_LAST = 0.075, 0.1, 0.02
"""The share of what lasts that each further strategy must add; less will do where BIC stops too."""
STANDARD_ERRORS = 2.0
LEAST_STABILITY = 0.7
LOOK_AHEAD = 2
_PLAIN_PASSES = 8
_QUESTION_COST = 2.0
"""The log-likelihood that a further strategy must earn for each question that it answers."""


def choose(search: Search, most: int) -> tuple[int, list[str]]:
    """Return the chosen k (1 if nothing lasts), and a verdict on each k tried, from 1.

    BIC keeps falling on real data, where no model is exact, so it cannot choose alone.
    """
    best, verdicts, k = 1, [""], 1
    while k < min(most, max(best + LOOK_AHEAD, 4)):
        k += 1
        verdicts.append(_objection(search, best, k, most))
        best = best if verdicts[-1] else k
    while best > 2 and stability(search.at(best), search.seed).min() < LEAST_STABILITY:
        verdicts[best - 1] = "one strategy shifts when other students are drawn"
        best = max(n for n in range(1, best) if not verdicts[n - 1])
    if best == 1:
        # The check has shown that something lasts, even if not all of some model's strategies do.
        best = next((n for n in range(2, k + 1) if _clear(search.at(n).lasting())), 1)
    verdicts = [verdict or "a higher k adds enough" for verdict in verdicts]
    verdicts[best - 1] = "chosen"
    return best, verdicts


def _objection(search: Search, best: int, k: int, most: int) -> str:
    """Why k strategies are no better than the `best` fewer, or "" if they are."""
    fit = search.at(k)
    lasting = fit.lasting()
    gains = lasting - search.at(best).lasting()
    fewer, students = search.at(best), fit.panel.students
    moves_cost = (k * (k - 1) - best * (best - 1)) / 2 * np.log(students)
    rates_cost = _QUESTION_COST * (k - best) * _questions_a_level(fit)
    if fit.state.loads is None and fewer.state.loads is not None:  # compare like with like
        fewer = fewer.with_loads(None).settle(_PLAIN_PASSES)
    earned = fit.log_likelihood - fewer.log_likelihood
    if not _clear(gains) or gains.sum() < moves_cost or earned < rates_cost:
        return "what it adds could be chance"
    if fault := flaw(fit):
        return fault
    added = gains.sum() / lasting.sum() / (k - best)
    # A k that is reached by passing one over has had two chances.
    needed = WORTHWHILE if k == best + 1 else AFTER_A_GAP
    if added >= needed or (added >= SMALL_BUT_LAST and k < most and _bic_stops(search, k)):
        return ""
    return f"it adds only {added:.0%} a strategy to what lasts"


def _questions_a_level(fit: Fit) -> float:
    return float(np.diff(fit.questions.starts)[fit.panel.level[fit.panel.pattern]].mean())


def _clear(gains: np.ndarray) -> bool:
    """Whether students' gains are above 0 by more than chance."""
    return bool(gains.mean() > STANDARD_ERRORS * gains.std() / np.sqrt(len(gains)))


def _bic_stops(search: Search, k: int) -> bool:
    """Whether k has a lower BIC than its neighbours, where strategies need no level's own moves."""
    if own_moves(search.at(k)):
        return False
    fewer, own, more = (_bic(search.at(n)) for n in (k - 1, k, k + 1))
    return own < min(fewer, more)


def _bic(fit: Fit) -> float:
    k, width = fit.k, len(fit.questions.table)
    return k * (width + k) * np.log(len(fit.panel.pattern)) - 2 * fit.log_likelihood
