"""Proposing the rules that a recipe leaves out: attempts, the outcome and variables."""

import re
from collections.abc import Sequence

import numpy as np

from analytics.logs.column import Column, combine, run_ends
from analytics.logs.profile import Profile, words
from analytics.logs.roles import Proposal, Proposer
from analytics.logs.segment import past_trailing, sort_order
from analytics.logs.values import FORMULA_ERRORS, MEDALS, MISSING, among
from analytics.recipe import AttemptRule, Condition, OutcomeRule, VariableRule
from analytics.wording import listing

_UNIT = "(level|puzzle|problem|task|attempt|item|round|stage|mission|challenge|job)"
_STARTS = "((re)?(begin|start|started)|retry)"
_WINS = "(complete|completed|solved|win|won|success|passed|cleared)"
_SUCCEEDS = "(succeed|succeeded)"
_LOSSES = "(fail|failed|failure|lose|lost)"
_DETAILS = re.compile(
    r"\b(target|object|tool|item|setting|position|input|choice|slider|selection|button|option)$"
)
_NOT_BEHAVIOUR = re.compile(
    r"\b(time|timestamp|date|duration|seconds|secs?|ms|elapsed|score|points|grade|stars|marks?"
    r"|(pre|post) ?test|correct|success|solved|passed|result|outcome|age|gender|sex|ethnicity|race"
    r"|school|teacher|class|condition)\b"
)
_FEW_ACTIONS = 7
_MOST_COMBINATIONS = 500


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


def propose_variables(
    roles: Proposer, own: Sequence[str], joined_actions: bool, notes: list[str]
) -> tuple[VariableRule, ...]:
    """Propose a variable per action or, where rows are attempts, per column of `own`."""
    free = sorted((p for p in roles.free() if p.name in own), key=lambda p: p.words)
    if action := roles.columns("action"):
        details = [] if joined_actions else _details(roles, free)
        columns = (*action, *details) if details else ()
        name = " / ".join(columns) or "actions"
        if details:
            notes.append(f"Each variable is a combination of {name}.")
        when: tuple[Condition, ...] = ()
        if roles.columns("outcome") and (results := _giveaways(roles)):
            when = (Condition(none_of=results),)
            notes.append(f"Events that state the outcome are not variables: {listing(results)}.")
        return (VariableRule(name=name, columns=columns, when=when, template="{value}"),)
    rules = [VariableRule(name="actions", template="{value}")] if joined_actions else []
    skipped = []
    for profile in free:
        rule = _column_rule(profile, binary=joined_actions)
        if rule and rule.name not in [other.name for other in rules]:
            rules.append(rule)
        elif profile.distinct > 1 and not profile.name.startswith("column "):
            skipped.append(profile.name)
    if skipped:
        notes.append(
            "These columns look like ids, times, scores, background or free text, so they are not "
            f"variables unless you add them: {listing(skipped, 12)}."
        )
    return tuple(rules)


def _giveaways(roles: Proposer) -> tuple[str, ...]:
    """List the events that repeat the outcome or a part of it, making its check circular."""
    action = roles.joined("action")
    apart = roles.columns("outcome") != roles.columns("action") and not roles.format
    whole = _endings(action) if apart and _events_named(action, _LOSSES) else ()
    return whole + (_events_named(action, _SUCCEEDS) if _events_named(action, _WINS) else ())


def _details(roles: Proposer, free: list[Profile]) -> list[str]:
    """Pick the columns that say what an action was done to, where the action alone says little."""
    if roles.found["action"].sureness == "given":
        return []
    action = roles.joined("action")
    if roles.format:
        wanted = set(map(roles.table.find, roles.format.details))
        fits = [p for p in free if p.name in wanted]
    else:
        few = len(action.values) <= _FEW_ACTIONS
        fits = [p for p in free if few and _DETAILS.search(p.words) and p.distinct <= 30]
    fits = [p for p in fits if p.distinct > 1 and not (p.unique or p.personal or p.json)]
    fits = [p for p in fits if p.share(r"^.{60}") < 0.1]
    if not fits or len(fits) > 4:
        return []
    together = combine([action, *(roles.table.column(p.name) for p in fits)])
    fine = len(together.values) <= min(_MOST_COMBINATIONS, len(together) / 10)
    return [p.name for p in fits] if fine else []


def _column_rule(p: Profile, binary: bool) -> VariableRule | None:
    name = p.name
    marks = p.distinct == 1 and p.filled < 1 and p.outcomes == 1  # "x" or blank
    if p.distinct < 2 and not marks:
        return None
    if p.personal or p.identifier or p.json or (p.time_kind and not p.numeric):
        return None
    if p.outcomes == 1 and not re.search(r"\b(correct|success|solved|passed|score)\b", p.words):
        flag = not re.search(r"\b(gender|sex|condition|class)\b", p.words)
        return VariableRule(name=name, kind="flag", columns=(name,)) if flag else None
    if _NOT_BEHAVIOUR.search(p.words):
        return None
    if not p.numeric:
        few = p.distinct <= 20 and p.distinct <= len(p.column) / 2
        return VariableRule(name=name, columns=(name,)) if few else None
    if p.whole and p.unique and np.ptp(p.numbers[np.isfinite(p.numbers)]) < len(p.table):
        return None  # a row number
    if binary and p.whole and np.nanmin(p.numbers) in (0, 1):
        # Beside 0/1 variables a count becomes 0/1 too, so that every algorithm can run.
        more = int(np.nanmin(p.numbers)) + 1
        when = Condition(column=(name,), at_least=more)
        return VariableRule(name=f"{name} ≥ {more}", kind="event", when=(when,))
    return VariableRule(name=name, kind="number", columns=(name,))
