"""Small helpers for sentences computed from data."""

import re
from collections.abc import Iterable

ONE_LEVEL = "All"  # the level of a log that names none
_NAMES_ITSELF = re.compile(r"(?i)(level|stage|round|puzzle|problem|task|question|mission)(?![a-z])")


def count(n: float, noun: str, plural: str | None = None) -> str:
    """Return "1 student" or "1,200 students"."""
    return f"{int(n):,} {noun if n == 1 else plural or noun + 's'}"


def level_words(level: str, opening: bool = False) -> str:
    """Return "level 3", or "the game" for a log without levels. "Level 3" stays as it is."""
    if _NAMES_ITSELF.match(level):
        return level
    word, name = ("the", "game") if level == ONE_LEVEL else ("level", level)
    return f"{word.capitalize() if opening else word} {name}"


def group_words(group: str) -> str:
    """A class's name, made clear where it is a bare number."""
    return f"Group {group}" if group.isdigit() else group


def listing(items: Iterable[object], most: int = 5, joiner: str = "and") -> str:
    """Return "a, b and c", cut to "a, b and 7 more" when there are over `most`."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}"


def p_text(p: float) -> str:
    """Return "p = 0.005" or "p < 0.001"."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
