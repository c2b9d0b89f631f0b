"""Close calls between candidates, as choices that each settle the matter in a recipe."""

from collections.abc import Iterator, Sequence
from typing import Protocol, TypeVar

import numpy as np

from analytics.logs.profile import Profiles
from analytics.logs.proposing import CLOSE, Scored
from analytics.logs.proposing.attempts import Division
from analytics.logs.proposing.hints import name_points
from analytics.logs.proposing.outcomes import Verdict
from analytics.logs.proposing.readings import Reading
from analytics.logs.questions import Choice, Doubt
from analytics.logs.values import without_missing
from analytics.recipe import Recipe
from analytics.wording import listing

CONVINCING = 3.0  # a student with fewer points, and no telling name, is put to the user
MOST_CHOICES = 4
_ASKED = {
    "student": "Which column says who played?",
    "level": "Which column names the level?",
    "action": "Is each row one action within an attempt, or a whole attempt?",
}
_WITHOUT = {
    "level": "No column: the log is one level",
    "action": "Each row is a whole attempt",
    "time": "Keep the order of the file, without times",
    "outcome": "The log has no outcome",
}


class _HasPoints(Protocol):
    @property
    def points(self) -> float: ...


T = TypeVar("T", bound=_HasPoints)


def close(ranked: Sequence[T]) -> list[T]:
    """Return the best with its near rivals. Once there is one, a few more are worth showing."""
    if len(ranked) < 2 or ranked[1].points <= ranked[0].points - CLOSE:
        return list(ranked[:1])
    return [each for each in ranked if each.points > ranked[0].points - 2 * CLOSE][:MOST_CHOICES]


def role_choice(role: str, columns: tuple[str, ...], profiles: Profiles, recipe: Recipe) -> Choice:
    settled = recipe.replace(roles=recipe.roles.replace(**{role: columns}))
    if not columns:
        return Choice("none", _WITHOUT[role], settled)
    column = without_missing(profiles[columns[-1]].column)
    common = np.argsort(-column.counts * column.each.filled, kind="stable")[:2]
    examples = listing(column.texts[i][-30:] for i in common if column.texts[i])
    label = " with ".join(f'"{name}"' for name in reversed(columns)) + f", such as {examples}"
    label = f"Each row is an action: {label}" if role == "action" else label
    options = tuple(word for name in columns for word in (f"--{role}", name))
    return Choice("+".join(columns), label, settled, options)


def of_play(
    readings: Sequence[Reading], profiles: Profiles, recipe: Recipe, settled: set[str]
) -> Iterator[Doubt]:
    best = readings[0]
    students = close([reading.student for reading in readings])
    weak = not best.student.named and best.student.points < CONVINCING
    hinted = any(name_points("student", name) for name in best.student.columns[-1:])
    if len(readings) == 1 and hinted:
        weak = False
    if weak:
        students = [reading.student for reading in readings[:MOST_CHOICES]]
    # Which column is the action changes no count. Whether there is one does.
    action = best.actions[0]
    actions = [action, *(a for a in best.actions if bool(a.columns) != bool(action.columns))][:2]
    rivals: dict[str, list[Scored]] = {
        "student": students,
        "level": close(best.levels),
        "action": close(actions),
    }
    for role, found in rivals.items():
        pressing = role == "student" and weak and bool(best.student.columns)
        if role not in settled and (len(found) > 1 or pressing):
            choices = tuple(role_choice(role, each.columns, profiles, recipe) for each in found)
            yield Doubt(role, _ASKED[role], choices, pressing)


def of_attempts(divisions: Sequence[Division], recipe: Recipe, by_column: bool) -> Iterator[Doubt]:
    choices = []
    for division in close(divisions):
        roles = recipe.roles.replace(attempt=division.columns) if by_column else recipe.roles
        settled = recipe.replace(roles=roles, attempts=division.rule)
        options = ("--attempt", *division.columns) if division.columns else ()
        choices.append(Choice(division.key, division.reason.rstrip("."), settled, options))
    if len(choices) > 1:
        yield Doubt("attempts", "What counts as one attempt?", tuple(choices))


def of_outcome(verdicts: Sequence[Verdict], recipe: Recipe) -> Iterator[Doubt]:
    choices = []
    for verdict in close(verdicts):
        roles = recipe.roles.replace(outcome=verdict.columns)
        settled = recipe.replace(roles=roles, outcome=verdict.rule)
        label = verdict.reason.rstrip(".")
        if verdict.rule.take == "all":
            label = (
                f'"{verdict.columns[0]}" judges steps, and an attempt is solved if none is wrong'
            )
        key = next(iter(verdict.columns), "none")
        if verdict.rule.success and not verdict.rule.from_event:
            key += f"={verdict.rule.success[0]}"
        choices.append(Choice(key, label, settled))
    if len(choices) > 1:
        yield Doubt("outcome", "What says that an attempt was solved?", tuple(choices))
