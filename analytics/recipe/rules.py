"""The parts of a recipe: roles, and the rules for attempts, outcomes, joins and variables."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    model_validator,
)

from analytics.recipe.toml import validate

ROLES = ("student", "level", "attempt", "action", "time", "order", "outcome", "group", "event_id")


def _many(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value,)


def _texts(value: Any) -> Any:
    """Let people write `"a"` for `["a"]`, and whole numbers and booleans without quotes."""
    items = _many(value)
    if any(isinstance(item, float) for item in items):
        raise ValueError('put decimals in quotes, so that "2.1" and "2.10" stay apart')
    return tuple(str(item).lower() if isinstance(item, int) else item for item in items)


def _pattern(text: str) -> str:
    """Check a pattern with the engine that will run it: RE2, which takes linear time."""
    if text:
        import pyarrow as pa
        import pyarrow.compute as pc

        try:
            pc.match_substring_regex(pa.array([""]), text)
        except pa.ArrowException as error:
            raise ValueError(f"the pattern cannot be used ({error})") from None
    return text


Texts = Annotated[tuple[str, ...], BeforeValidator(_texts)]
Pattern = Annotated[str, Field(max_length=1000), AfterValidator(_pattern)]
Times = Annotated[tuple[Annotated[int, Field(ge=1, le=10**6)], ...], BeforeValidator(_many)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def replace(self, **changes: Any) -> Self:
        """Return a checked copy with some fields changed."""
        return self.checked(**{**dict(self), **changes})

    @classmethod
    def checked(cls, /, **fields: Any) -> Self:
        """Build one, raising `InputError` with the place of any mistake."""
        return validate(cls, fields)


class Roles(Part):
    """The columns behind each role. None asks for a proposal; an empty list means "none"."""

    student: Texts | None = None
    level: Texts | None = None
    attempt: Texts | None = None
    action: Texts | None = None
    time: Texts | None = None
    order: Texts | None = None
    outcome: Texts | None = None
    group: Texts | None = None
    event_id: Texts | None = None

    @model_validator(mode="after")
    def _single(self) -> Self:
        for role in ("order", "outcome"):
            if len(getattr(self, role) or ()) > 1:
                raise ValueError(f"{role} takes one column")
        return self


class Condition(Part):
    """A test of one event. With no test, the cell must be filled; with no column, it is the action.

    Of several columns all must pass, or `exactly` that many.
    """

    column: Texts = ()
    one_of: Texts = ()
    none_of: Texts = ()
    matches: Pattern = ""
    at_least: FiniteFloat | None = None
    at_most: FiniteFloat | None = None
    exactly: int | None = Field(default=None, ge=0)


When = Annotated[tuple[Condition, ...], BeforeValidator(_many)]


class DerivedField(Part):
    """A new column: the text that `pattern` captures from another, with values merged.

    Of several source columns, each row takes the first that is filled.
    """

    name: str = Field(min_length=1)
    column: Texts = Field(min_length=1)
    pattern: Pattern = ""
    merge: dict[str, str] = {}


class AttemptRule(Part):
    """What divides a student's events on one level into attempts, besides the attempt role."""

    start: When = ()
    end: When = ()
    trailing: Texts = ()
    pause: FiniteFloat | None = Field(default=None, gt=0)
    each_row: bool = False
    on_return: bool = False
    carry_level: bool = False


class OutcomeRule(Part):
    """How the outcome column is read. With nothing set, by its usual spellings."""

    success: Texts = ()
    failure: Texts = ()
    at_least: FiniteFloat | None = None
    ignore: Texts = ()
    take: Literal["last", "first", "any"] = "last"
    from_event: bool = False
    when: When = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.from_event and not self.success:
            raise ValueError("from_event needs success, the events that mean solved")
        if self.at_least is not None and self.success:
            raise ValueError("give either success or at_least")
        if both := set(self.success) & set(self.failure):
            raise ValueError(f'"{min(both)}" is listed as both success and failure')
        return self


class Filter(Part):
    """Drop or keep the rows that meet `when`, or the students who have such a row."""

    do: Literal["drop rows", "keep rows", "drop students", "keep students"] = "drop rows"
    when: When = Field(min_length=1)


class SideTable(Part):
    """A table whose `key` columns match the log's `on` columns (by default, the student role).

    Roles and rules may use any of its columns; only those in `keep` are stored with the students.
    """

    file: str = ""
    key: Texts = Field(min_length=1)
    on: Texts = ()
    keep: Texts = ()


class EventFile(Part):
    """A second file of events, which join the log's attempts by student, level and time."""

    file: str = ""
    student: Texts = Field(min_length=1)
    level: Texts = ()
    time: Texts = Field(min_length=1)
    action: Texts = ()


class GridRule(Part):
    """Draw a family as a grid: its two columns, or its value against the repeat count."""

    x: str = ""
    y: str = ""
    pivot: FiniteFloat | None = None


Kind = Literal["values", "event", "sequence", "count", "number", "duration", "flag"]

_VALUE_KEYS = {"columns", "pattern", "merge", "any_order", "joiner"}
KIND_KEYS: dict[str, set[str]] = {
    "values": {*_VALUE_KEYS, "when", "times", "grid"},
    "event": {"when", "times"},
    "sequence": {*_VALUE_KEYS, "when", "then", "times"},
    "count": {*_VALUE_KEYS, "when", "bins"},
    "number": {"columns", "when", "pattern", "summary", "bins"},
    "duration": {"bins"},
    "flag": {"columns", "when"},
}


class VariableRule(Part):
    """One family of variables. docs/recipes.md describes each kind."""

    name: str = Field(min_length=1)
    kind: Kind = "values"
    columns: Texts = ()
    when: When = ()
    then: When = ()
    pattern: Pattern = ""
    merge: dict[str, str] = {}
    any_order: bool = False
    joiner: str = Field(default=" / ", max_length=20)
    times: Times = Field(default=(1,), min_length=1, max_length=100)
    summary: Literal["last", "first", "sum", "mean", "min", "max"] = "last"
    bins: Annotated[tuple[FiniteFloat, ...], BeforeValidator(_many)] = Field(
        default=(), max_length=100
    )
    template: str = Field(default="", max_length=200)
    grid: GridRule | None = None
    labels_only: bool = False

    @model_validator(mode="after")
    def _fits_kind(self) -> Self:
        allowed = KIND_KEYS[self.kind] | {"name", "kind", "template", "labels_only"}
        for key, field in type(self).model_fields.items():
            if key not in allowed and getattr(self, key) != field.default:
                raise ValueError(f'{key} does not apply to kind = "{self.kind}"')
        if self.kind == "event" and not self.when:
            raise ValueError('kind = "event" needs when, the conditions that the event meets')
        if self.kind in ("number", "flag") and not self.columns:
            raise ValueError(f'kind = "{self.kind}" needs columns')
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
