"""What the reader asks when a log can be read in ways that give different results."""

from collections.abc import Sequence
from dataclasses import dataclass

from analytics.errors import InputError
from analytics.quoting import command_line
from analytics.recipe import Recipe
from analytics.wording import count, listing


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

    `key` names it after `--choose`. `story` is one student's play under this reading.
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

    `topic` is a role, "attempts", "dates", "layout", "rows", "events", or "join1" for the first
    side table, and so on.
    """

    def __init__(
        self, text: str = "", choices: Sequence[Choice] = (), topic: str = "", hint: str = ""
    ) -> None:
        self.text, self.choices, self.topic = text, tuple(choices), topic
        super().__init__(" ".join([text, *(f"{c.label}: {c.counts}." for c in choices)]), hint)

    def choice(self, key: str) -> Choice:
        for choice in self.choices:
            if choice.key == key:
                return choice
        keys = listing((f'"{choice.key}"' for choice in self.choices), joiner="or")
        raise InputError(f'"{key}" is no answer to the question on {self.topic}. Choose {keys}.')

    def for_command(self) -> str:
        if not self.choices:
            return super().for_command()
        lines = [f"{self.text} Run the command again with the option that fits."]
        for choice in self.choices:
            lines.append(f"  {command_line(choice.options)}")
            lines.append(f"      {choice.label}: {choice.counts}.")
        return "\n".join(lines)
