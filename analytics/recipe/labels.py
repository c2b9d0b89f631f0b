"""Label rules: the meanings given to clusters, common to all levels."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from analytics.recipe.rules import Texts

SKIPPED, STOPPED = "Skipped this level", "Stopped playing"
Tone = Literal["good", "helped", "mixed", "poor", "neutral"]


class LabelRule(BaseModel):
    """One label and when it applies. Rules are tried in order; the first that fits wins.

    The order is also that of the map's bands, top to bottom. `uses` and `avoids` hold variable
    names, where `*` matches any text. A cluster uses them when most of its attempts have one.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(min_length=1)
    success_at_least: float | None = Field(default=None, ge=0, le=1)
    success_above: float | None = Field(default=None, ge=0, le=1)
    uses: Texts = ()
    avoids: Texts = ()
    tone: Tone = "neutral"

    @field_validator("name")
    @classmethod
    def _not_reserved(cls, name: str) -> str:
        if name in (SKIPPED, STOPPED):
            raise ValueError(f"the map keeps “{name}” for absent students; pick another label")
        return name


class StrategyRule(BaseModel):
    """A name and a teacher's note for a strategy.

    It goes to the strategy most of whose attempts, on `level` or else anywhere, have each variable
    in `uses` and none in `avoids`. With neither, the note goes to the strategy that has this name.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(min_length=1, max_length=80)
    note: str = Field(default="", max_length=1000)
    level: str = ""
    uses: Texts = ()
    avoids: Texts = ()


DEFAULT_LABELS = (
    LabelRule(name="Correct", success_at_least=0.85, tone="good"),
    LabelRule(name="Mixed", success_above=0.15, tone="mixed"),
    LabelRule(name="Incorrect", tone="poor"),
)


def name_fits(name: str, pattern: str) -> bool:
    """Whether a variable's name fits a pattern in which only `*` is special, ignoring case."""
    return fnmatchcase(name.casefold(), re.sub(r"[\[?]", r"[\g<0>]", pattern.casefold()))


def fits_any(name: str, patterns: Iterable[str]) -> bool:
    return any(name_fits(name, pattern) for pattern in patterns)


def telling(rules: Iterable[LabelRule]) -> tuple[tuple[str, ...], ...]:
    """The lists of variables by which label rules tell attempts apart."""
    return tuple(sorted({names for rule in rules for names in (rule.uses, rule.avoids) if names}))
