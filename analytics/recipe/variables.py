"""The rules of a recipe that code variables."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from analytics.recipe.labels import name_fits
from analytics.recipe.rules import Part, Pattern, Texts, When, many

Times = Annotated[tuple[Annotated[int, Field(ge=1, le=10**6)], ...], BeforeValidator(many)]


class GridRule(Part):
    """Draw a family as a grid: its two columns, or its value against the repeat count.

    `pieces` and `blocked` name columns of a table of levels, which list places on the grid.
    """

    x: str = ""
    y: str = ""
    pivot: FiniteFloat | None = None
    pieces: str = ""
    blocked: str = ""


Kind = Literal[
    "values",
    "event",
    "sequence",
    "first",
    "count",
    "number",
    "duration",
    "delay",
    "flag",
    "correct",
    "student",
]

_VALUE_KEYS = {"columns", "pattern", "merge", "any_order", "joiner"}
KIND_KEYS: dict[str, set[str]] = {
    "values": {*_VALUE_KEYS, "when", "times", "grid"},
    "event": {"when", "times"},
    "sequence": {*_VALUE_KEYS, "when", "then", "times"},
    "first": {*_VALUE_KEYS, "when"},
    "count": {*_VALUE_KEYS, "when", "bins"},
    "number": {"columns", "when", "pattern", "summary", "bins", "missing"},
    "duration": {"bins"},
    "delay": {"when", "bins"},
    "flag": {"columns", "when", "missing"},
    "correct": {"columns", "when", "out_of", "missing"},
    "student": {"columns", "missing"},
}


class VariableRule(Part):
    """One source of variables. docs/recipes.md describes each kind."""

    name: str = Field(min_length=1)
    kind: Kind = "values"
    columns: Texts = ()
    when: When = ()
    then: When = ()
    pattern: Pattern = ""
    merge: dict[str, str] = Field(default={})
    any_order: bool = False
    joiner: str = Field(default=" / ", max_length=20)
    times: Times = Field(default=(1,), min_length=1, max_length=100)
    summary: Literal["last", "first", "sum", "mean", "min", "max"] = "last"
    bins: Annotated[tuple[FiniteFloat, ...], BeforeValidator(many)] = Field(
        default=(), max_length=100
    )
    out_of: Texts = ()
    missing: Texts = ()
    template: str = Field(default="", max_length=200)
    wording: str = Field(default="", max_length=200)
    words: dict[str, str] = Field(default={})
    grid: GridRule | None = None
    labels_only: bool = False
    used_for: Literal["both", "clusters", "strategies"] = "both"

    @model_validator(mode="after")
    def _fits_kind(self) -> Self:
        allowed = KIND_KEYS[self.kind] | {
            "name",
            "kind",
            "template",
            "labels_only",
            "used_for",
            "wording",
            "words",
        }
        for key, field in type(self).model_fields.items():
            if key not in allowed and getattr(self, key) != field.default:
                raise ValueError(f'{key} does not apply to kind = "{self.kind}"')
        if self.kind == "event" and not self.when:
            raise ValueError('kind = "event" needs when, the conditions that the event meets')
        if self.kind in ("number", "flag", "correct", "student") and not self.columns:
            raise ValueError(f'kind = "{self.kind}" needs columns')
        if len(self.out_of) not in (0, 1, len(self.columns)):
            raise ValueError("“out of” takes one column or number, or one for each column")
        if self.then and (self.columns or not self.when):
            raise ValueError("then goes with when, and without columns")
        for key in ("bins", "times"):
            if any(a >= b for a, b in pairwise(getattr(self, key))):
                raise ValueError(f"{key} must rise from left to right")
        if self.grid and (len(self.columns) > 2 or (len(self.columns) == 2 and self.times[1:])):
            raise ValueError("a grid has two coordinates: two columns, or one column and times")
        return self


class Picks(Part):
    """Variable names, where `*` matches any text. `keep` wins over every reason to leave out."""

    leave_out: Texts = ()
    keep: Texts = ()

    def leaves_out(self, name: str) -> bool:
        return picked(name, self.leave_out)

    def keeps(self, name: str) -> bool:
        return picked(name, self.keep)


def picked(name: str, picks: Sequence[str]) -> bool:
    return name in picks or any("*" in pick and name_fits(name, pick) for pick in picks)
