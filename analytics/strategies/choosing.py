"""The two rules that pick one of a level's solutions."""

import math
from collections.abc import Iterable
from dataclasses import replace

from analytics.clustering import ALGORITHMS
from analytics.strategies.results import Agreement, LevelFit, Solution
from analytics.strategies.settings import Settings
from analytics.validity.recovery import best_jaccard

Pick = tuple[str, int]


def rule_sentence(settings: Settings) -> str:
    """One sentence that states the rule in force."""
    bar = _bar(settings.min_kappa)
    if settings.rule == "dbi":
        return (
            f"The solution with the lowest DBI was chosen among those with {bar} against another "
            "algorithm at the same k (Fossey, 2017)."
        )
    return (
        "The evidence of a latent class model chose k, with k = 1 meaning no clear clusters, and "
        "at that k the solution with the lowest DBI was chosen among those that find its classes "
        f"with {bar} against an independent algorithm "
        "or, if there was none, the one that the evidence was measured on."
    )


def agreed(agreements: Iterable[Agreement], min_kappa: float) -> set[Pick]:
    """Return each (algorithm, k) with kappa of at least `min_kappa` against another at that k."""
    return {
        (algorithm, pair.k)
        for pair in agreements
        if pair.kappa >= min_kappa - 1e-12
        for algorithm in (pair.first, pair.second)
    }


def lowest_dbi(
    solutions: Iterable[Solution], agreements: Iterable[Agreement], min_kappa: float
) -> Pick | None:
    """Return the (algorithm, k) with the lowest DBI among agreed solutions (Fossey, 2017).

    Ties go to the smaller k, then to the solution listed first. None if none qualifies.
    """
    allowed = agreed(agreements, min_kappa)
    eligible = [s for s in solutions if (s.algorithm, s.k) in allowed and not math.isnan(s.dbi)]
    best = min(eligible, key=lambda s: (round(s.dbi, 12), s.k), default=None)
    return (best.algorithm, best.k) if best else None


def independent(first: str, second: str) -> bool:
    """Whether one algorithm's clusters can confirm the other's."""
    return (ALGORITHMS[first].kin or first) != (ALGORITHMS[second].kin or second)


def evidence_k(fit: LevelFit) -> int:
    """The k with the most evidence; among equals, the smallest."""
    return max(fit.evidence, key=lambda pair: pair[1], default=(1, 0.0))[0]


def decide(fit: LevelFit, settings: Settings) -> LevelFit:
    """Set each rule's pick and, by the rule in force, the status, reason and chosen solution."""
    if not fit.swept:
        return fit
    verdicts = {
        "evidence": _by_evidence(fit, settings.min_kappa),
        "dbi": _by_dbi(fit, settings.min_kappa),
    }
    picks = {rule: pick for rule, (pick, _, _) in verdicts.items() if pick}
    chosen, status, reason = verdicts[settings.rule]
    if fit.null and not fit.null.passed:
        chosen, status = None, "no clear clusters"
        if fit.null.amount_only:
            reason = (
                "The attempts differ only in how much they did: they form groups no more than "
                f"with their events dealt among them again (p = {fit.null.p_value:.2g})."
            )
        else:
            reason = (
                "The attempts form groups no more than shuffled copies of them do "
                f"(p = {fit.null.p_value:.2g})."
            )
    return replace(fit, status=status, reason=reason, chosen=chosen, picks=picks)


def _bar(min_kappa: float) -> str:
    return f"kappa of {min_kappa:.2f} or more"


def _by_dbi(fit: LevelFit, min_kappa: float) -> tuple[Pick | None, str, str]:
    pick = lowest_dbi(fit.solutions, fit.agreements, min_kappa)
    if pick is None:
        return _no_agreement(fit, f"No two algorithms agree at any k with {_bar(min_kappa)}.")
    reason = (
        f"{ALGORITHMS[pick[0]].title} at k = {pick[1]} has the lowest DBI among solutions "
        f"with {_bar(min_kappa)} against another algorithm."
    )
    return pick, "clustered", reason


def _by_evidence(fit: LevelFit, min_kappa: float) -> tuple[Pick | None, str, str]:
    k = evidence_k(fit)
    if k == 1:
        return None, "no clear clusters", "The evidence is highest for a single cluster."
    lead = f"The evidence is highest at k = {k}"
    lead += ", the largest tried." if k == fit.evidence[-1][0] else "."
    pairs = _confirming(fit, k)
    own = fit.solution(fit.weighed_on, k)
    alike = [s for s in fit.solutions if s.k == k and (not own or _same_clusters(fit, own, s))]
    if pick := lowest_dbi(alike, pairs, min_kappa):
        among = f"Of the solutions that find those clusters with {_bar(min_kappa)}"
        best = ALGORITHMS[pick[0]].title
        return pick, "clustered", f"{lead} {among}, the lowest DBI is from {best}."
    if own:
        used = f"The solution it was measured on is used ({ALGORITHMS[own.algorithm].title})"
        why = f"no independent algorithm confirms it with {_bar(min_kappa)}"
        return (own.algorithm, k), "clustered", f"{lead} {used}, though {why}."
    return _no_agreement(fit, f"{lead} No two algorithms agree there with {_bar(min_kappa)}.")


def _confirming(fit: LevelFit, k: int) -> list[Agreement]:
    """The pairs at k that can confirm each other: independent ones, if there are any."""
    pairs = [pair for pair in fit.agreements if pair.k == k]
    return [pair for pair in pairs if independent(pair.first, pair.second)] or pairs


def passed_over(fit: LevelFit, settings: Settings) -> dict[Pick, str]:
    """Say, for each solution with a lower DBI than the rule's pick, why the rule passed it over."""
    chosen = fit.solution(*fit.chosen) if fit.chosen else None
    if chosen is None:
        return {}
    bar, evidence = _bar(settings.min_kappa), dict(fit.evidence)
    own, reasons = fit.solution(fit.weighed_on, chosen.k), {}
    for other in (s for s in fit.solutions if round(s.dbi, 12) < round(chosen.dbi, 12)):
        if settings.rule == "dbi":
            reason = f"no other algorithm agrees with it with {bar}"
        elif other.k != chosen.k:
            gap = evidence[chosen.k] - evidence.get(other.k, -math.inf)
            reason = f"the log evidence for k = {other.k} is {gap:,.1f} lower"
        elif own and not _same_clusters(fit, own, other):
            reason = "it lacks one of the clusters that the evidence is for"
        else:
            reason = f"no independent algorithm confirms it with {bar}"
        reasons[other.algorithm, other.k] = reason
    return reasons


def _same_clusters(fit: LevelFit, weighed: Solution, other: Solution) -> bool:
    """Whether `other` has each cluster that the evidence is for.

    Kappa hardly notices a small cluster traded for a few stray attempts, and DBI rewards it.
    """
    return bool(best_jaccard(weighed.labels, other.labels, fit.weights, weighed.k).min() >= 0.5)


def _no_agreement(fit: LevelFit, reason: str) -> tuple[None, str, str]:
    if len({s.algorithm for s in fit.solutions}) == 1:
        reason = "Only one algorithm ran, so no other could confirm its clusters."
    return None, "no agreement", reason
