"""Small helpers for sentences computed from data."""

from collections.abc import Iterable


def count(n: float, noun: str, plural: str | None = None) -> str:
    """Return "1 student" or "1,200 students"."""
    return f"{int(n):,} {noun if n == 1 else plural or noun + 's'}"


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
