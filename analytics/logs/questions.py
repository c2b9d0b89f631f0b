"""What the reader asks when a log can be read in ways that give different results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from analytics.errors import InputError
from analytics.recipe import Recipe
from analytics.wording import count, listing

T = TypeVar("T")


@dataclass(frozen=True)
class Counts:
    """What one reading of a log comes to."""

    students: int
    levels: int
    attempts: int
    solved: int
    not_solved: int
    rejected_rows: int

    def __str__(self) -> str:
        parts = [
            count(self.students, "student"),
            count(self.levels, "level"),
            count(self.attempts, "attempt"),
            f"{self.solved:,} solved" if self.solved + self.not_solved else "no outcomes",
        ]
        if self.rejected_rows:
            parts.append(f"{count(self.rejected_rows, 'row')} left out")
        return ", ".join(parts)


@dataclass(frozen=True)
class Choice:
    """One answer. Reading with `recipe`, or with `options` on the command line, settles it.

    `key` names it after `--answer`. `story` is one student's play under this reading.
    """

    key: str
    label: str
    recipe: Recipe
    options: tuple[str, ...] = ()
    counts: Counts | None = None
    story: tuple[str, ...] = ()


@dataclass(frozen=True)
class Doubt:
    """A question before its choices are tried. The first is the reading that was taken.

    It is dropped if they all come to the same, unless it is `pressing`. With `by_rows`, they
    must also give each row the same cells.
    """

    topic: str
    text: str
    choices: tuple[Choice, ...]
    pressing: bool = False
    by_rows: bool = False


class Question(InputError):
    """The log can be read in several ways. `choices` has each, likeliest first.

    `topic` is a role, "attempts", "dates", "layout", "join" or "rows".
    """

    def __init__(
        self, text: str = "", choices: Sequence[Choice] = (), topic: str = "", hint: str = ""
    ) -> None:
        self.text, self.choices, self.topic = text, tuple(choices), topic
        super().__init__(" ".join([text, *(f"{c.label}: {c.counts}." for c in choices)]), hint)

    def for_command(self) -> str:
        if not self.choices:
            return super().for_command()
        lines = [f"{self.text} Run the command again with the option that fits."]
        for choice in self.choices:
            lines.append(f"  {' '.join(map(_quoted, choice.options))}")
            lines.append(f"      {choice.label}: {choice.counts}.")
        return "\n".join(lines)


def _quoted(word: str) -> str:
    """Double quotes work in every shell."""
    plain = word.replace("-", "").replace("_", "").replace(".", "").replace("=", "").isalnum()
    return word if plain else f'"{word}"'


def answering(
    read: Callable[[Recipe | None], T], answers: Mapping[str, str], recipe: Recipe | None = None
) -> T:
    """Call `read`, and again with each choice that `answers` names by its topic and key."""
    left = dict(answers)
    while True:
        try:
            return read(recipe)
        except Question as question:
            if question.topic not in left or not question.choices:
                raise
            key, known = left.pop(question.topic), {c.key: c for c in question.choices}
            if key not in known:
                raise InputError(
                    f'"{key}" is no answer for {question.topic}. '
                    f"Choose {listing(known, joiner='or')}."
                ) from None
            recipe = known[key].recipe
