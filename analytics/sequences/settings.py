"""The settings of a search for patterns. Importing this loads nothing heavy."""

from dataclasses import dataclass

CUTS = {
    "task": "task",
    "resource": "resource",
    "group-session": "group session",
    "author-session": "student session",
    "attempt": "attempt",
}
"""Each way to cut a log into sequences, with the name of one such sequence."""
ABSTRACTIONS = {
    "type": "What was done",
    "role": "What was done, and the author's role",
    "turn": "What was done, by the starter or another",
    "tool": "The tool alone",
    "runs": "Runs of events, and how many took part",
}
NOTHING = ""
"""As `compare`: list the frequent patterns and compare nobody."""


@dataclass(frozen=True)
class PatternSettings:
    """None for `cut`, `abstraction` or `compare`, and an empty side, are chosen from the log.

    `compare` names a trait, and `first` and `second` list its values on each side. `level` keeps
    one level's events. The limits from `min_support` to `top_k` are those of `frequent_patterns`.
    """

    cut: str | None = None
    abstraction: str | None = None
    compare: str | None = None
    first: tuple[str, ...] = ()
    second: tuple[str, ...] = ()
    level: str | None = None
    pause_hours: float = 7.0
    min_support: float = 0.05
    max_gap: int | None = 3
    min_length: int = 2
    max_length: int = 4
    closed: bool = False
    top_k: int = 1000
    permutations: int = 1999
    seed: int = 0
