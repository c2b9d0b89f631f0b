"""What each event says of the outcome, and from that, each attempt's outcome."""

import numpy as np

from analytics.errors import InputError
from analytics.logs.column import run_ends, run_starts
from analytics.logs.conditions import holds
from analytics.logs.notes import Report
from analytics.logs.table import Table
from analytics.logs.values import MISSING, among, parse_numbers, parse_outcomes
from analytics.recipe import OutcomeRule
from analytics.wording import count, listing


def outcomes_of(table: Table, name: str, rule: OutcomeRule, report: Report) -> np.ndarray:
    """Return what each event says of the outcome: 1, 0 or NaN."""
    column = table.column(table.need(name, "the outcome")).used()
    each = column.each
    silent = among(each, MISSING + rule.ignore)
    if rule.at_least is not None:
        scores = parse_numbers(each, table.decimal_comma)
        said = np.where(np.isnan(scores), np.nan, scores >= rule.at_least)
    elif rule.success:
        others_fail = not (rule.failure or rule.from_event)
        said = np.where(others_fail & ~silent, 0.0, np.nan)
        said[among(each, rule.success)] = 1.0
    else:
        said = parse_outcomes(each).astype(float)
    said[among(each, rule.failure)] = 0.0
    said[among(each, rule.ignore)] = np.nan
    unread = np.isnan(said) & ~silent
    if unread.any() and not rule.from_event:
        shown = listing((text[:30] for text in each.values.filter(unread)[:50].to_pylist()), 5)
        by_spelling = not rule.success and rule.at_least is None
        if by_spelling and np.isfinite(parse_numbers(each))[~silent].all():
            raise InputError(
                f'The outcome "{name}" holds scores such as {shown}, not only 0 and 1. Say which '
                "score counts as solved.",
                hint="Give it as at_least under [outcome] in the recipe.",
            )
        if np.isnan(said).all():
            raise InputError(
                f'No value of the outcome "{name}" ({shown}) is known to mean success or failure. '
                "Say which do.",
                hint="List them as success under [outcome] in the recipe.",
            )
        rows = count(column.counts[unread].sum(), "row")
        report.warn(f'"{name}" is neither a success nor a failure in {rows}: {shown}.')
    if rule.success and not (said == 1).any():
        report.warn(f'"{name}" never has the value {listing(rule.success, joiner="or")}.')
    outcomes = said.astype(np.float32)[column.codes]
    outcomes[~holds(rule.when, table, "for the outcome")] = np.nan
    return outcomes


def attempt_outcomes(attempt: np.ndarray, said: np.ndarray, rule: OutcomeRule) -> np.ndarray:
    """Return 1, 0 or NaN for each attempt, from events that are sorted by attempt."""
    outcomes = np.full(attempt[-1] + 1, 0.0 if rule.from_event else np.nan)
    known = np.flatnonzero(np.isfinite(said))
    if len(known):
        deciding = known[(run_starts if rule.take == "first" else run_ends)(attempt[known])]
        outcomes[attempt[deciding]] = said[deciding]
    if rule.take == "any":
        outcomes[attempt[said == 1]] = 1.0
    if rule.take == "all":
        outcomes[attempt[said == 0]] = 0.0
    return outcomes
