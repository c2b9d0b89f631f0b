"""Each attempt's outcome, from what its events say."""

import numpy as np

from analytics.logs import Log
from analytics.logs.column import run_ends, run_starts
from analytics.recipe import OutcomeRule


def attempt_outcomes(log: Log) -> np.ndarray:
    attempt, said = log.events["attempt_id"].to_numpy(), log.events["outcome"].to_numpy()
    size = attempt[-1] + 1
    rule = log.recipe.outcome or OutcomeRule()
    outcomes = np.full(size, 0.0 if rule.from_event and log.recipe.roles.outcome else np.nan)
    known = np.flatnonzero(np.isfinite(said))
    if len(known):
        deciding = known[(run_starts if rule.take == "first" else run_ends)(attempt[known])]
        outcomes[attempt[deciding]] = said[deciding]
    if rule.take == "any":
        outcomes[attempt[said == 1]] = 1.0
    return outcomes
