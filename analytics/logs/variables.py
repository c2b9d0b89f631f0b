"""Proposing the variables of a recipe that has none."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from analytics.logs.column import combine
from analytics.logs.defaults import outcome_events
from analytics.logs.numbers import NumberColumns
from analytics.logs.profile import Profile, pairs, words
from analytics.logs.roles import Proposer
from analytics.logs.values import without_missing
from analytics.recipe import Condition, VariableRule
from analytics.wording import listing

_DETAILS = re.compile(
    r"\b(target|object|tool|item|setting|position|input|choice|slider|selection|button|option)$"
)
_BACKGROUND = r"age|gender|sex|ethnicity|race|school|teacher|class|condition"
_NOT_BEHAVIOUR = re.compile(
    r"\b(time|timestamp|date|duration|seconds|secs?|ms|elapsed|score|points|grade|stars|marks?"
    rf"|(pre|post) ?test|correct|success|solved|passed|result|outcome|{_BACKGROUND})\b"
)
_NO_FLAG = re.compile(r"\b(correct|success|solved|passed|score|gender|sex|condition|class)\b")
_FEW_ACTIONS, _FEW_VALUES = 7, 20
_MOST_COMBINATIONS, _MOST_ORDERED_ACTIONS, _MOST_NAMED = 500, 15, 2000
_OPENS = re.compile(r"\b(begin|start|started|initiali[sz]ed|launched|load|loaded)\b")


def propose_variables(
    roles: Proposer, own: Sequence[str], joined_actions: bool, notes: list[str]
) -> tuple[VariableRule, ...]:
    """Propose variables for each action or, where rows are attempts, for each column of `own`."""
    free = _free(roles, own)
    traits = [profile.name for profile in free if _describes_students(roles, profile)]
    own = [name for name in own if name not in traits]
    if roles.columns("action"):
        rules = _from_actions(roles, [] if joined_actions else detail_columns(roles, own), notes)
    else:
        rules = [VariableRule(name="actions", template="{value}")] if joined_actions else []
        rules += _from_columns(roles, _free(roles, own), joined_actions, notes)
    if kept := [p.name for p in free if p.name in traits and _worth_keeping(p)]:
        notes.append(
            f"These columns describe students, who can be compared by them: {listing(kept)}."
        )
        rules.append(VariableRule(name="about students", kind="student", columns=tuple(kept)))
    return tuple(rules)


def _describes_students(roles: Proposer, p: Profile) -> bool:
    """Whether a column keeps one value for each student, though most have several rows."""
    student = roles.joined("student")
    if not 1 < p.distinct <= len(student.values) or len(student) < 2 * len(student.values):
        return False
    if p.filled < 0.5:  # a rare event would be alone in its student's rows too
        return False
    column = without_missing(roles.table.column(p.name))
    return bool(pairs(student, column).max() <= 1) or (p.numeric and p.words == "age")


def _worth_keeping(p: Profile) -> bool:
    plain = not (_names_someone(p) or p.json or p.time_kind in ("stamp", "date"))
    return plain and (p.numeric or p.distinct <= _FEW_VALUES)


def _from_actions(roles: Proposer, details: Sequence[str], notes: list[str]) -> list[VariableRule]:
    """For clusters, whether each action was taken; for strategies, what travels between levels."""
    columns = (*roles.columns("action"), *details) if details else ()
    name = " / ".join(columns) or "actions"
    if details:
        notes.append(f"Each variable is a combination of {name}.")
    results = outcome_events(roles) if roles.columns("outcome") else ()
    if results:
        notes.append(f"Events that state the outcome are not variables: {listing(results)}.")
    play, moves = _other_than(results), _other_than((*results, *_openers(roles)))
    rules: list[dict[str, Any]] = [
        {
            "name": "how often",
            "kind": "count",
            "columns": columns or roles.columns("action"),
            "when": play,
        }
    ]
    if roles.columns("time"):
        rules.append({"name": "seconds taken", "kind": "duration"})
        rules.append({"name": "seconds before the first action", "kind": "delay", "when": moves})
    in_order = roles.columns("time") or roles.columns("order")
    if in_order and len(roles.joined("action").values) <= _MOST_ORDERED_ACTIONS:
        rules.append({"name": "first", "kind": "first", "when": moves})
        rules.append({"name": "in a row", "kind": "sequence", "when": moves})
    taken = VariableRule(
        name=name, columns=columns, when=play, template="{value}", used_for="clusters"
    )
    return [taken, *(VariableRule(**rule, used_for="strategies") for rule in rules)]


def _other_than(actions: tuple[str, ...]) -> tuple[Condition, ...]:
    return (Condition(none_of=actions),) if actions else ()


def _openers(roles: Proposer) -> tuple[str, ...]:
    """The actions, such as "start", that the game logs once before the student does anything."""
    action = roles.joined("action")
    return tuple(text for text in action.texts[:_MOST_NAMED] if _OPENS.search(words(text)))


def _from_columns(
    roles: Proposer, free: Sequence[Profile], binary: bool, notes: list[str]
) -> list[VariableRule]:
    numbers = NumberColumns(roles.table, [p for p in free if p.numeric and not _names_someone(p)])
    rules, skipped = [], []
    for profile in free:
        name, rule = profile.name, None
        if name in numbers.totals:
            rule = VariableRule(
                name=name,
                kind="correct",
                columns=(name,),
                out_of=(numbers.totals[name],),
                missing=(*numbers.codes[name], *numbers.codes[numbers.totals[name]]),
            )
        elif name not in numbers.implied:
            rule = _column_rule(profile, numbers, binary)
            if not rule and profile.distinct > 1 and not name.startswith("column "):
                skipped.append(name)
        if rule and not (binary and rule.name == "actions"):
            rules.append(rule)
    if coded := {rule.columns[0]: rule.missing for rule in rules if rule.missing}:
        codes = dict.fromkeys(code for own in coded.values() for code in own)
        notes.append(f"In {listing(coded)}, {listing(codes, joiner='or')} is read as missing.")
    if numbers.totals:
        pairs = (f"{correct} of {total}" for correct, total in numbers.totals.items())
        notes.append(f"These columns are read as the number correct out of n: {listing(pairs)}.")
    if implied := sorted(numbers.implied - set(numbers.totals.values())):
        notes.append(f"These follow from other columns, so they are left out: {listing(implied)}.")
    if skipped:
        notes.append(
            "These columns look like ids, times, scores, background or free text, so they are not "
            f"variables unless you add them: {listing(skipped, 12)}."
        )
    return rules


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


def _names_someone(p: Profile) -> bool:
    return p.personal or p.identifier


def _column_rule(p: Profile, numbers: NumberColumns, binary: bool) -> VariableRule | None:
    name, codes = p.name, numbers.codes.get(p.name, ())
    marks = p.distinct == 1 and p.filled < 1 and p.outcomes == 1  # "x" or blank
    if p.distinct < 2 and not marks:
        return None
    if (
        _names_someone(p)
        or p.json
        or (
            p.time_kind
            and not p.numeric
            and (p.distinct > _FEW_VALUES or p.share(r"\d[-/:]\d") > 0.5)
        )
    ):
        return None
    known = numbers.known(name)
    if p.outcomes == 1 or (codes and np.isin(known, (0, 1)).all()):
        flag = VariableRule(name=name, kind="flag", columns=(name,), missing=codes)
        return None if _NO_FLAG.search(p.words) else flag
    if _NOT_BEHAVIOUR.search(p.words):
        return None
    if not p.numeric:
        few = p.distinct <= _FEW_VALUES and p.distinct <= len(p.column) / 2
        return VariableRule(name=name, columns=(name,)) if few else None
    if p.whole and p.unique and np.ptp(known) < len(p.table):
        return None  # a row number
    if binary and p.whole and not codes and known.min() in (0, 1):
        # Beside 0/1 variables a count becomes 0/1 too, so that every algorithm can run.
        more = int(known.min()) + 1
        when = Condition(column=(name,), at_least=more)
        return VariableRule(name=f"{name} ≥ {more}", kind="event", when=(when,))
    return VariableRule(name=name, kind="number", columns=(name,), missing=codes)
