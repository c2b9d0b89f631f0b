"""Variables in plain words, from the recipe's wording or else from their names."""

import re

from analytics.recipe import VariableRule

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_TIMES = {1: "", 2: " twice"}


def spaced(text: str) -> str:
    """Return "place_block", "place-block" and "placeBlock" as "place block"."""
    text = re.sub(r"(?<=[^\W\d_]{2})[_-](?=[^\W\d_]{2})", " ", text)
    text = re.sub(r"(?<=[a-z]{2})[A-Z](?=[a-z])", lambda found: f" {found[0].lower()}", text)
    return re.sub(r"\b[A-Z]{4,}( [A-Z]{2,})*\b", lambda found: found[0].lower(), text)


def in_words(rule: VariableRule, name: str, value: str | None, n: int = 1) -> str:
    """Word one variable. `value` is what it counts, and `n` the times."""
    if name in rule.words:
        return rule.words[name]
    said = None if value is None else rule.words.get(value) or spaced(value)
    if rule.wording:
        parts = {
            "name": rule.name,
            "value": said or "",
            "n": _number(n),
            "s": "" if n == 1 else "s",
        }
        parts["distance"] = _distance(rule, value) or parts["value"]
        return re.sub(r"\{(name|value|n|s|distance)\}", lambda found: parts[found[1]], rule.wording)
    if rule.template not in ("", "{value}") or rule.bins:
        return spaced(name)
    times = _TIMES.get(n, f" {_number(n)} times")
    if said is None:
        return spaced(rule.name) + times
    if rule.kind == "first":
        return f"began with {said}"
    if rule.kind == "sequence":
        return said.replace(" → ", ", then ") + times
    of_actions = (
        rule.template or not rule.columns or rule.kind in ("count", "correct", "flag", "number")
    )
    return (said if of_actions else f"{spaced(rule.name)}: {said}") + times


def _number(n: float) -> str:
    return _NUMBERS[int(n)] if n in range(len(_NUMBERS)) else f"{n:g}"


def _distance(rule: VariableRule, value: str | None) -> str:
    """How far a position is from the grid's pivot."""
    if not re.fullmatch(r"-?\d+(\.\d+)?", value or ""):
        return ""
    pivot = rule.grid.pivot if rule.grid and rule.grid.pivot is not None else 0
    return _number(abs(float(value or 0) - pivot))
