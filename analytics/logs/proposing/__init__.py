"""Proposing roles from a log's structure, with names as a hint.

Each candidate earns points, which add up over a whole reading. A point is roughly a factor of
three in the odds. Readings within `CLOSE` points of the best are put to the user as a question.
"""

from dataclasses import dataclass

CLOSE = 2.0


@dataclass(frozen=True)
class Scored:
    """A candidate for a role. No columns means that the log has none."""

    columns: tuple[str, ...]
    points: float
    named: bool = False


NONE = Scored((), 0.0)
