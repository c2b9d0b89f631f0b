"""Rules that pick one of a level's solutions."""

import math
from collections.abc import Iterable

from analytics.strategies.results import Agreement, Solution


def agreed(agreements: Iterable[Agreement], min_kappa: float) -> set[tuple[str, int]]:
    """Return each (algorithm, k) with kappa of at least `min_kappa` against another at that k."""
    return {
        (algorithm, pair.k)
        for pair in agreements
        if pair.kappa >= min_kappa - 1e-12
        for algorithm in (pair.first, pair.second)
    }


def lowest_dbi(
    solutions: Iterable[Solution], agreements: Iterable[Agreement], min_kappa: float
) -> tuple[str, int] | None:
    """Return the (algorithm, k) with the lowest DBI among agreed solutions (Fossey, 2017).

    Ties go to the smaller k, then to the solution listed first. None if none qualifies.
    """
    allowed = agreed(agreements, min_kappa)
    eligible = [s for s in solutions if (s.algorithm, s.k) in allowed and not math.isnan(s.dbi)]
    best = min(eligible, key=lambda s: (round(s.dbi, 12), s.k), default=None)
    return (best.algorithm, best.k) if best else None
