"""The parts of a recipe: roles, and the rules for attempts, outcomes and joins."""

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


def many(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value,)


def _texts(value: Any) -> Any:
    """Let people write `"a"` for `["a"]`, and whole numbers and booleans without quotes."""
    items = many(value)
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


When = Annotated[tuple[Condition, ...], BeforeValidator(many)]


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
    carry_level_back: bool = False


class OutcomeRule(Part):
    """How the outcome column is read. With nothing set, by its usual spellings."""

    success: Texts = ()
    failure: Texts = ()
    at_least: FiniteFloat | None = None
    ignore: Texts = ()
    take: Literal["last", "first", "any", "all"] = "last"
    from_event: bool = False
    when: When = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.from_event and not self.success:
            raise ValueError("choose the events that mean solved")
        if self.at_least is not None and self.success:
            raise ValueError("give either the values that mean solved or a lowest score, not both")
        if both := set(self.success) & set(self.failure):
            raise ValueError(f'"{min(both)}" is listed as both success and failure')
        return self


class Layout(Part):
    """How a table that is not one row to an event or attempt becomes one.

    `level_in_names` is a pattern for the names of the columns that belong to one level each; its
    first bracket captures the level. `split` lists the columns that hold a whole sequence in each
    cell, with `separator` between the steps.
    """

    level_in_names: Pattern = ""
    split: Texts = ()
    separator: str = Field(default=",", min_length=1, max_length=10)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.level_in_names and self.split:
            raise ValueError("levels can come from column names, or cells be split, but not both")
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
