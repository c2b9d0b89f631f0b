"""The recipe: everything needed to turn one game's log into coded attempts."""

from collections import Counter
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from analytics.errors import InputError
from analytics.recipe import toml
from analytics.recipe.encoding import decode
from analytics.recipe.labels import DEFAULT_LABELS, LabelRule, StrategyRule
from analytics.recipe.rules import (
    AttemptRule,
    DerivedField,
    EventFile,
    Filter,
    Layout,
    OutcomeRule,
    Part,
    Roles,
    SideTable,
    Texts,
)
from analytics.recipe.variables import Picks, VariableRule

VERSION = 1
MAX_RECIPE_BYTES = 1_000_000

Dates = Literal["day-first", "month-first"]


class Recipe(Part):
    """Roles plus the rules that code variables. Whatever is None is proposed from the log.

    The fields are the keys of the TOML file, which docs/recipes.md describes. `load` and
    `from_toml` read one, and `to_toml` writes it.

    Parameters
    ----------
    version, name : the recipe's format, and the study's title.
    dates : "day-first" or "month-first", where the log cannot settle it.
    level_order, free_order : the order of the levels, and whether students choose their own.
    short_names, level_parts : whether URLs are cut short, and how many parts a level keeps.
    student_names : the columns that make a student's name.
    layout : how a table with a column per level, or a sequence per cell, becomes rows.
    roles : the columns that hold the student, level, action and so on.
    fields : new columns, made from others.
    attempts, outcome : what divides events into attempts, and what says that one was solved.
    filters : the rows or students to drop or keep.
    side_tables, event_files : other files, and how they join the log.
    variables, picks : the rules that code variables, and the variables to leave out or keep.
    labels, strategies : the rules that label clusters, and those that name strategies.

    Examples
    --------
    >>> import analytics as pl
    >>> recipe = pl.Recipe.from_toml('name = "Maze"').with_roles(student="player")
    >>> print(recipe.to_toml())
    version = 1
    name = "Maze"
    <BLANKLINE>
    [roles]
    student = ["player"]
    <BLANKLINE>
    """

    version: int = VERSION
    name: str = ""
    dates: Dates | None = None
    level_order: Texts = ()
    free_order: bool | None = None
    short_names: bool | None = None
    level_parts: int | None = Field(default=None, ge=1)
    student_names: Texts | None = None
    layout: Layout = Layout()
    roles: Roles = Roles()
    fields: tuple[DerivedField, ...] = Field(default=(), max_length=200)
    attempts: AttemptRule | None = None
    outcome: OutcomeRule | None = None
    filters: tuple[Filter, ...] = Field(default=(), max_length=200)
    side_tables: tuple[SideTable, ...] = ()
    event_files: tuple[EventFile, ...] = ()
    variables: tuple[VariableRule, ...] | None = Field(default=None, max_length=5000)
    picks: Picks = Picks()
    labels: tuple[LabelRule, ...] = Field(default=DEFAULT_LABELS, min_length=1)
    strategies: tuple[StrategyRule, ...] = ()

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        for key in ("fields", "variables", "labels", "strategies"):
            for name, n in Counter(rule.name for rule in getattr(self, key) or ()).items():
                if n > 1:
                    raise ValueError(f'two {key} are named "{name}"; rename one')
        return self

    @classmethod
    def from_toml(cls, text: str | bytes) -> Self:
        if len(text) > MAX_RECIPE_BYTES:
            raise InputError("The recipe is over 1 MB. Check that this is the recipe, not the log.")
        if isinstance(text, bytes):
            text = decode(text, "The recipe")
        fields = toml.parse(text)
        version = fields.get("version", VERSION)
        if isinstance(version, int) and version > VERSION:
            raise InputError(f"The recipe has version {version}. Upgrade Playlens to read it.")
        return toml.validate(cls, fields)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        try:
            with Path(path).open("rb") as file:
                return cls.from_toml(file.read(MAX_RECIPE_BYTES + 1))
        except OSError as error:
            raise InputError(f"The recipe {path} cannot be opened: {error.strerror}.") from None

    def to_toml(self) -> str:
        """Return the recipe as TOML, without the keys that have their default value."""
        return toml.dumps({"version": self.version, **self.model_dump(exclude_defaults=True)})

    def is_student(self, columns: Sequence[str]) -> bool:
        """Whether `columns` are those of the student role."""
        own = [name.casefold() for name in self.roles.student or ()]
        return bool(own) and [name.casefold() for name in columns] == own

    @property
    def student_filters(self) -> tuple[Filter, ...]:
        """The filters that leave out whole students."""
        return tuple(
            rule
            for rule in self.filters
            if rule.do.endswith("students") or all(self.is_student(t.column) for t in rule.when)
        )

    def filters_for(
        self, student: Sequence[str], has: Callable[[Sequence[str]], bool]
    ) -> tuple[Filter, ...]:
        """The `student_filters` that another table `has` the columns for, given its `student`."""
        found = []
        for rule in self.student_filters:
            tests = [
                t.replace(column=student) if self.is_student(t.column) else t for t in rule.when
            ]
            if all(test.column and has(test.column) for test in tests):
                found.append(rule.replace(when=tests))
        return tuple(found)

    def with_roles(self, **roles: str | Sequence[str] | None) -> Self:
        """Return a copy with some roles changed. None leaves a role alone; `[]` removes it.

        Rules written for an outcome or attempt column that is replaced go with it.
        """
        given = {role: columns for role, columns in roles.items() if columns is not None}
        new = self.roles.replace(**{role: columns or () for role, columns in given.items()})
        changes: dict[str, Any] = {"roles": new}
        for role, rule in (("outcome", "outcome"), ("attempt", "attempts")):
            if getattr(self.roles, role) not in (None, getattr(new, role)):
                changes[rule] = None
        return self.replace(**changes)
