"""Proposing the rules that a recipe leaves out: attempts and the outcome."""

import re

import numpy as np

from analytics.logs.column import Column, run_ends
from analytics.logs.profile import words
from analytics.logs.roles import Proposal, Proposer
from analytics.logs.segment import past_trailing, sort_order
from analytics.logs.values import FORMULA_ERRORS, MEDALS, MISSING, among
from analytics.recipe import AttemptRule, Condition, OutcomeRule
from analytics.wording import listing

_UNIT = "(level|puzzle|problem|task|attempt|item|round|stage|mission|challenge|job)"
_STARTS = "((re)?(begin|start|started)|retry)"
_WINS = "(complete|completed|solved|win|won|success|passed|cleared)"
_SUCCEEDS = "(succeed|succeeded)"
_LOSSES = "(fail|failed|failure|lose|lost)"


def _events_named(action: Column, verb: str) -> tuple[str, ...]:
    """List the actions such as "BEGIN.0", "level_start" and "StartLevel"."""
    if len(action.values) > 2_000:
        return ()
    pattern = re.compile(rf"({_UNIT} )?{verb}( {_UNIT})?( \d+)?")
    return tuple(text for text in action.used().texts if pattern.fullmatch(words(text[:80])))


def _wins(action: Column) -> tuple[str, ...]:
    """Beside another win, "succeed" marks only part of a level, as in Waves."""
    return _events_named(action, _WINS) or _events_named(action, _SUCCEEDS)


def _endings(action: Column) -> tuple[str, ...]:
    return _wins(action) + _events_named(action, _LOSSES)


def phases(action: Column) -> np.ndarray:
    """Return -1 for the events named as starts, 1 for those named as results, and otherwise 0."""
    starts = among(action, _events_named(action, _STARTS))
    return among(action, _endings(action)).astype(np.int8) - starts


def propose_attempts(
    roles: Proposer, student: np.ndarray, level: Column, action: Column | None
) -> tuple[AttemptRule, Proposal]:
    """Propose what divides attempts, from events in play order."""
    starts = _events_named(action, _STARTS) if action is not None else ()
    opening = among(action, starts) if action is not None else np.zeros(len(level), bool)
    named = level.filled
    carry = bool(starts) and named.mean() < 0.5 and bool(named[opening].mean() > 0.9)
    rule = AttemptRule(carry_level=carry)
    if roles.columns("attempt"):
        return rule, Proposal((), "sure", "An attempt is one value of the attempt column.")
    if action is None:
        reason = "The log has no action column, so each row is an attempt."
        return AttemptRule(each_row=True), Proposal((), "likely", reason)
    if (starts or _endings(action)) and named.any():
        rows = np.flatnonzero(named)
        rows = rows[sort_order([student[rows], level.codes[rows]])]
        action, last = action.take(rows), run_ends(student[rows], level.codes[rows])
        column = roles.columns("action") if len(roles.columns("action")) == 1 else ()
        if starts := _dividing_starts(action, last, carry):
            reason = f"An attempt starts at each {listing(starts, joiner='or')} event."
            start = Condition(column=column, one_of=starts)
            return rule.replace(start=(start,)), Proposal((), "likely", reason)
        trailing = _trailing(action, last)
        if ends := _dividing_ends(action, last, trailing):
            reason = f"An attempt ends at each {listing(ends, joiner='or')} event."
            end = Condition(column=column, one_of=ends)
            return rule.replace(end=(end,), trailing=trailing), Proposal((), "likely", reason)
    return rule, Proposal((), "likely", "Each student has one attempt per level.")


def _dividing_starts(action: Column, last: np.ndarray, sparse: bool) -> tuple[str, ...]:
    """Return the events that start attempts. `last` marks each student's last on each level.

    Where levels are `sparse`, the events between two starts may be absent.
    """
    starts = _events_named(action, _STARTS)
    first = np.roll(last, 1)
    # "level_start" may follow a loading event. Beside it, a bare "start" only runs a machine.
    explicit = tuple(text for text in starts if re.search(_UNIT, words(text)))
    if np.logical_or.reduceat(among(action, explicit), np.flatnonzero(first)).mean() >= 0.9:
        starts = tuple(text for text in starts if text in explicit or words(text).startswith("re"))
    elif among(action, starts)[first].mean() < 0.9:
        return ()
    # A "retry" button that leads to "level_start" must not count a second time.
    other = np.roll(among(action, starts), -1) & (action.codes != np.roll(action.codes, -1))
    leads = np.bincount(action.codes[other & ~last], minlength=len(action.values))
    leading = action.values.filter(leads >= 0.9 * action.counts).to_pylist()
    return tuple(text for text in starts if sparse or text not in leading)


def _trailing(action: Column, last: np.ndarray) -> tuple[str, ...]:
    """List the actions, such as "show_stars" and "exit", that come only just after a result."""
    results = among(action, _endings(action))
    closing = results
    for _ in range(3):
        follows = np.roll(closing & ~last, 1) & ~results
        trails = action.take(np.flatnonzero(follows)).counts > 0.9 * action.counts
        closing = results | (trails[action.codes] & follows)
    return tuple(sorted(action.values.filter(trails).to_pylist()))


def _dividing_ends(action: Column, last: np.ndarray, trailing: tuple[str, ...]) -> tuple[str, ...]:
    """Return the results that end attempts, if they close the levels and some are played on."""
    results = among(action, ends := _endings(action))
    marks = past_trailing(results, among(action, trailing), np.roll(last, 1))
    within = marks & ~last
    if marks[last].mean() < 0.9 or not within.any():
        return ()
    doubled = (
        not results.all() and np.roll(results, -1)[within].mean() >= 0.1
    )  # "passed", "completed"
    return () if doubled else ends


def propose_outcome(roles: Proposer) -> OutcomeRule:
    """Propose how to read the outcome. Where no column holds one, an event may."""
    if not roles.columns("outcome") or _judges_moves(roles):
        action = roles.columns("action")
        if roles.found["outcome"].sureness == "given" or len(action) != 1:
            return OutcomeRule()
        if roles.format and roles.format.roles.get("outcome") == []:
            return OutcomeRule()
        if wins := _wins(roles.table.column(action[0])):
            reason = f"An attempt with a {listing(wins, joiner='or')} event counts as solved."
            roles.found["outcome"] = Proposal(action, "likely", reason)
            return _by_event(roles.table.column(action[0]))
        return OutcomeRule()
    name = roles.table.need(roles.columns("outcome")[0], "the outcome")
    for declared, rule in roles.format.outcomes.items() if roles.format else ():
        if roles.table.find(declared) == name:
            return rule
    column = roles.table.column(name).used()
    if name in map(roles.table.find, roles.columns("action")) and _wins(column):
        return _by_event(column)
    each = column.each
    medals = among(each, MEDALS)
    if medals.any() and (medals | among(each, MISSING)).all():
        texts = np.array(column.texts, object)
        none = ~medals & ~among(each, FORMULA_ERRORS)  # no medal is a result, not a gap
        return OutcomeRule(success=tuple(texts[medals]), failure=tuple(texts[none]))
    return OutcomeRule()


def _judges_moves(roles: Proposer) -> bool:
    """Whether the proposed outcome is blank on the very events that say a level was won or lost."""
    if roles.format or roles.found["outcome"].sureness == "given":
        return False
    action = roles.joined("action")
    if not (_wins(action) and _events_named(action, _LOSSES)):
        return False
    results = roles.joined("outcome").take(np.flatnonzero(among(action, _endings(action))))
    return len(roles.columns("action")) == 1 and among(results, MISSING).mean() > 0.9


def _by_event(action: Column) -> OutcomeRule:
    wins, losses = _wins(action), _events_named(action, _LOSSES)
    return OutcomeRule(success=wins, failure=losses, take="any", from_event=True)


def outcome_events(roles: Proposer) -> tuple[str, ...]:
    """List the events that repeat the outcome or a part of it, making its check circular."""
    action = roles.joined("action")
    apart = roles.columns("outcome") != roles.columns("action") and not roles.format
    whole = _endings(action) if apart and _events_named(action, _LOSSES) else ()
    return whole + (_events_named(action, _SUCCEEDS) if _events_named(action, _WINS) else ())
