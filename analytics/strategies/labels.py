"""Apply the recipe's label rules to clusters, or to single attempts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.coding.attempts import Attempts
from analytics.recipe.labels import LabelRule, fits_any

NO_OUTCOME = "No outcome"
NO_RULE = "Unlabelled"
FEWEST_OUTCOMES, PLENTY_OF_OUTCOMES = 5, 20


def matching(attempts: Attempts, patterns: Sequence[str]) -> list[int]:
    """The columns of the variables that any of `patterns` names."""
    return [j for name, j in attempts.columns.items() if fits_any(name, patterns)]


def label_evidence(attempts: Attempts, rules: Sequence[LabelRule]) -> pd.DataFrame:
    """Per attempt, all that the rules look at. The mean over a cluster is the cluster's."""
    evidence = {"success": attempts.table["outcome"].to_numpy()}
    for i, rule in enumerate(rules):
        for side, patterns in (("uses", rule.uses), ("avoids", rule.avoids)):
            if patterns:
                cells = attempts.values[:, matching(attempts, patterns)]
                used = (cells > 0).sum(axis=1) > 0
                unknown = ~used & np.isnan(cells.sum(axis=1))
                evidence[f"{side} {i}"] = np.where(unknown, np.nan, used)
    return pd.DataFrame(evidence)


def too_few_outcomes(outcomes: np.ndarray) -> bool:
    """Whether a cluster's known outcomes cannot speak for it: under five, or a small part."""
    needed = np.clip(len(outcomes) / 2, FEWEST_OUTCOMES, PLENTY_OF_OUTCOMES)
    return bool(np.isfinite(outcomes).sum() < min(needed, len(outcomes)))


def apply_rules(evidence: pd.DataFrame, rules: Sequence[LabelRule]) -> pd.Categorical:
    """The label of each row of `evidence`."""
    # Rounded so that 17 of 20 counts as 85%.
    success = evidence["success"].to_numpy(dtype=float).round(9)
    names = list(dict.fromkeys([*(rule.name for rule in rules), NO_RULE, NO_OUTCOME]))
    codes = np.full(len(evidence), names.index(NO_RULE))
    for i, rule in reversed(list(enumerate(rules))):
        fits = np.ones(len(evidence), dtype=bool)
        if rule.success_at_least is not None:
            fits &= success >= rule.success_at_least
        if rule.success_above is not None:
            fits &= success > rule.success_above
        if rule.uses:
            fits &= evidence[f"uses {i}"].to_numpy() > 0.5
        if rule.avoids:
            fits &= ~(evidence[f"avoids {i}"].to_numpy() > 0.5)
        codes[fits] = names.index(rule.name)
    # A last rule such as "Incorrect" would otherwise catch attempts whose outcome nobody knows.
    if any(r.success_at_least is not None or r.success_above is not None for r in rules):
        codes[np.isnan(success)] = names.index(NO_OUTCOME)
    return pd.Categorical.from_codes(codes, names)
