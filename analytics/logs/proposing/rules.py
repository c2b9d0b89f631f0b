"""Settling attempts and outcomes, by trying each way on the events of some students."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from analytics.logs import defaults
from analytics.logs.column import run_ends, run_starts
from analytics.logs.conditions import holds
from analytics.logs.notes import Report
from analytics.logs.proposing import doubts, hints
from analytics.logs.proposing.attempts import Division, find_divisions
from analytics.logs.proposing.outcomes import Tries, find_verdicts, for_column
from analytics.logs.proposing.play import SAMPLE_ROWS, some_students
from analytics.logs.proposing.proposal import ABSENT, Proposal
from analytics.logs.proposing.visits import Visits
from analytics.logs.table import Table
from analytics.logs.timeline import build_timeline
from analytics.logs.values import without_missing
from analytics.recipe import ROLES, AttemptRule, OutcomeRule, Roles

if TYPE_CHECKING:
    from analytics.logs.roles import Proposer

_TRIED_ROWS = 5 * SAMPLE_ROWS  # second attempts are rarer than events
_MOST_EDGES = 4  # a start, a win, a loss and an exit


def settle(roles: "Proposer") -> None:
    """Fill in the attempt and outcome roles and their rules, wherever they are open."""
    visits = _visits(roles)
    opens = visits.first if roles.attempts else _settle_attempts(roles, visits)
    roles.found.setdefault("attempt", ABSENT)
    tries = Tries(visits, opens)
    if "outcome" in roles.found:
        roles.outcome = roles.outcome or _rule_for(roles, tries)
    else:
        _settle_outcome(roles, tries)


def _visits(roles: "Proposer") -> Visits:
    known = {role: own.columns for role, own in roles.found.items() if role in ROLES}
    known["event_id"] = roles.columns("event_id")
    table, filters = roles.table, roles.recipe.filters
    filters = tuple(f for f in filters if table.has(n for c in f.when for n in c.column))
    if len(table) > _TRIED_ROWS:
        table = table.take(some_students(roles.joined("student"), _TRIED_ROWS))
        filters = tuple(rule for rule in filters if rule.do == "drop rows")
    recipe = roles.recipe.replace(
        roles=Roles(**dict.fromkeys(ROLES, ()) | known),
        attempts=roles.attempts or _carrying(roles),
        filters=filters,
    )
    line = build_timeline(table, recipe, [], Report())
    free = hints.worth_trying(profile.name for profile in roles.free())
    return Visits(line, roles.spelt("action"), roles.joined("action"), free)


def _carrying(roles: "Proposer") -> AttemptRule:
    """Carry levels on, or back, where only the events at an attempt's edges name them."""
    if roles.format and roles.format.carries_level:
        return AttemptRule(carry_level=True)
    if not (roles.columns("level") and roles.columns("action")):
        return AttemptRule()
    named, action = without_missing(roles.joined("level")).filled, roles.joined("action")
    if named.mean() > 0.9:
        return AttemptRule()
    naming = action.take(np.flatnonzero(named)).counts >= 0.9 * np.maximum(action.counts, 1)
    phase = defaults.phases(action.each)
    if naming[phase != 0].any():
        between = named[phase[action.codes] == 0]
        sparse = len(between) > 0 and between.mean() < 0.3
        on = bool(naming[phase < 0].any())
        return AttemptRule(carry_level=sparse and on, carry_level_back=sparse and not on)
    if named.mean() >= 0.5 or not 0 < naming.sum() <= _MOST_EDGES:
        return AttemptRule()
    play = roles.readings[0].play
    on, back = (named[play.rows[at(play.student)]].mean() > 0.8 for at in (run_starts, run_ends))
    return AttemptRule(carry_level=on, carry_level_back=back and not on)


def _settle_attempts(roles: "Proposer", visits: Visits) -> np.ndarray:
    """Settle what divides attempts, and mark the first event of each."""
    found, carrying = roles.found.get("attempt"), visits.line.rule
    if found and found.columns and not (roles.format and roles.format.retries_within):
        reason = "An attempt is one value of the attempt column."
        divisions = [Division("column", reason, visits.first, 0.0)]
    elif not roles.columns("action"):
        reason = "The log has no action column, so each row is an attempt."
        every = np.ones(len(visits.first), bool)
        divisions = [Division("row", reason, every, 0.0, AttemptRule(each_row=True))]
    else:
        divisions = find_divisions(visits, roles.hints, by_column=found is None)
    carried = carrying.model_dump(exclude_defaults=True)
    divisions = [replace(each, rule=each.rule.replace(**carried)) for each in divisions]
    roles.doubts += doubts.of_attempts(divisions, roles.recipe, by_column=found is None)
    best = divisions[0]
    roles.attempts = best.rule
    if best.columns:
        roles.found["attempt"] = Proposal(best.columns, "guess", best.reason)
    roles.found["attempts"] = Proposal((), "likely", best.reason)
    return best.opens


def _settle_outcome(roles: "Proposer", tries: Tries) -> None:
    verdicts = find_verdicts(tries, roles.hints)
    best = verdicts[0]
    if roles.outcome is None:
        roles.doubts += doubts.of_outcome(verdicts, roles.recipe)
        roles.outcome = best.rule
    elif roles.outcome.from_event:
        reason = "The recipe names the events that decide."
        best = replace(best, columns=tries.visits.column, reason=reason, named=True)
    found = Proposal(best.columns, "likely" if best.named else "guess", best.reason)
    roles.found["outcome"] = found if best.columns else ABSENT


def _rule_for(roles: "Proposer", tries: Tries) -> OutcomeRule:
    """How to read an outcome column that the recipe or the format names."""
    if not roles.columns("outcome"):
        return OutcomeRule()
    name = roles.spelt("outcome")[0]
    found = for_column(tries, name)
    by_steps = found is not None and found.rule.take == "all"
    for declared, rule in roles.format.outcomes if roles.format else ():
        if roles.table.find(declared) == name and _applies(rule, roles.table, name):
            return rule.replace(take="all") if by_steps and rule.at_least is None else rule
    is_score = roles.profiles[name].numeric and roles.profiles[name].outcomes < 1
    return OutcomeRule() if found is None or is_score else found.rule


def _applies(rule: OutcomeRule, table: Table, name: str) -> bool:
    """Whether the table has the columns that a rule tests, and a result on a row that passes."""
    if not table.has(column for condition in rule.when for column in condition.column):
        return False
    return not rule.when or bool((holds(rule.when, table, "") & table.column(name).filled).any())
