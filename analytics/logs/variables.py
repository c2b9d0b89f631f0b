"""Proposing the variables of a recipe that has none."""

import re
from collections.abc import Sequence

import numpy as np

from analytics.logs.column import combine
from analytics.logs.defaults import outcome_events
from analytics.logs.profile import Profile
from analytics.logs.roles import Proposer
from analytics.recipe import Condition, VariableRule
from analytics.wording import listing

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


def propose_variables(
    roles: Proposer, own: Sequence[str], joined_actions: bool, notes: list[str]
) -> tuple[VariableRule, ...]:
    """Propose a variable per action or, where rows are attempts, per column of `own`."""
    if action := roles.columns("action"):
        details = [] if joined_actions else detail_columns(roles, own)
        columns = (*action, *details) if details else ()
        name = " / ".join(columns) or "actions"
        if details:
            notes.append(f"Each variable is a combination of {name}.")
        when: tuple[Condition, ...] = ()
        if roles.columns("outcome") and (results := outcome_events(roles)):
            when = (Condition(none_of=results),)
            notes.append(f"Events that state the outcome are not variables: {listing(results)}.")
        return (VariableRule(name=name, columns=columns, when=when, template="{value}"),)
    rules = [VariableRule(name="actions", template="{value}")] if joined_actions else []
    skipped = []
    for profile in _free(roles, own):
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


def _free(roles: Proposer, own: Sequence[str]) -> list[Profile]:
    """The columns among `own` that have no role, in an order that the file's does not change."""
    return sorted((p for p in roles.free() if p.name in own), key=lambda p: p.words)


def detail_columns(roles: Proposer, own: Sequence[str]) -> list[str]:
    """Pick the columns that say what an action was done to, where the action alone says little."""
    if roles.found["action"].sureness == "given":
        return []
    action, free = roles.joined("action"), _free(roles, own)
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
