"""What each column looks like: the evidence for proposals."""

import re
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from analytics.logs.column import Column
from analytics.logs.table import Table
from analytics.logs.times import DATED, AmbiguousDates, parse_times
from analytics.logs.values import MISSING, among, parse_numbers, parse_outcomes

_PERSONAL = re.compile(
    r"\b(e ?mail|mbox|(first|last|full|sur|given|family|user|student|nick) ?name|name$|birth\w*|dob"
    r"|address|addr|ip|phone|zip|post ?code|ssn|password|token|user agent|lat(itude)?|longitude)\b"
)
_ID = re.compile(r"\b(id|ids|uid|uuid|guid|key|row|index|unnamed|version|session)\b|^column \d+$")


def words(name: str) -> str:
    """Return "preTest_score2" as "pre test score 2"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\D)(?=\d)", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def pairs(first: Column, second: Column) -> np.ndarray:
    """Return, for each value of `first`, how many filled values of `second` occur with it."""
    width = max(len(second.values), 1)
    both = pd.unique((first.codes.astype(np.int64) * width + second.codes)[second.filled])
    return np.bincount(both // width, minlength=len(first.values))


class Profile:
    """Facts about one column. A long column of mostly unique values is judged by a sample."""

    def __init__(self, table: Table, name: str) -> None:
        self.table, self.name, self.words = table, name, words(name)

    @cached_property
    def column(self) -> Column:
        raw = self.table.raw(self.name)
        if not raw.clean:
            raw = raw.take(np.arange(0, len(raw), max(1, len(raw) // 50_000)))
        return raw.tidy().used()

    @cached_property
    def _present(self) -> np.ndarray:
        return ~among(self.column.each, MISSING)

    @cached_property
    def filled(self) -> float:
        """The share of rows that hold more than a blank or a mark for "missing"."""
        return float(self.column.counts[self._present].sum() / max(len(self.column), 1))

    @cached_property
    def distinct(self) -> int:
        return int(self._present.sum())

    @property
    def unique(self) -> bool:
        """Whether nearly every filled cell differs, as with free text and ids."""
        return self.distinct > max(20, 0.8 * self.filled * len(self.column))

    @cached_property
    def examples(self) -> Column:
        """Up to 400 of the distinct values, spread over their sorted range."""
        values = self.column.values.filter(self._present)
        values = values.take(np.arange(0, len(values), len(values) // 400 + 1))
        return Column(np.arange(len(values)), values, clean=True)

    def share(self, pattern: str) -> float:
        found = pc.match_substring_regex(self.examples.values, pattern, ignore_case=True)
        return pc.mean(found).as_py() or 0.0

    def _rows(self, marks: np.ndarray) -> float:
        """The share of filled rows whose value is marked."""
        weights = self.column.counts[self._present][:: self.distinct // 400 + 1]
        return float(weights[marks].sum() / max(weights.sum(), 1))

    @cached_property
    def numbers(self) -> np.ndarray:
        return parse_numbers(self.examples, self.table.decimal_comma)

    @cached_property
    def numeric(self) -> bool:
        return self._rows(np.isfinite(self.numbers)) >= 0.9

    @cached_property
    def whole(self) -> bool:
        return self.numeric and not np.any(self.numbers % 1 > 0)

    @cached_property
    def outcomes(self) -> float:
        """The share of filled rows that spell a success or a failure."""
        return self._rows(np.isfinite(parse_outcomes(self.examples)))

    @cached_property
    def time_kind(self) -> str:
        """One of "stamp", "date" (days alone), "clock" (times of day), "number" and ""."""
        if self.share(r"\d") < 0.5:
            return ""
        try:
            times = parse_times(self.examples, name=self.name)
        except AmbiguousDates:
            times = parse_times(self.examples, "day-first")
        if self._rows(np.isfinite(times)) < 0.8:
            return ""
        if np.nanmedian(times) < DATED:
            return "number" if self.numeric else "clock"
        return "stamp" if np.any(times % 86_400 > 0) else "date"

    @property
    def personal(self) -> bool:
        """Whether it may name or locate a person. Such a column is never proposed for a study."""
        named = _PERSONAL.search(self.words) and not re.search(
            r"\b(event|action|level|item|tool|class|group|school|skill|object) name$", self.words
        )
        return bool(named) or self.share(r"\S@\S+\.|^\d{1,3}(\.\d{1,3}){3}$") > 0.2

    @property
    def identifier(self) -> bool:
        return bool(_ID.search(self.words)) or self.share(r"^\d{9,}$|^0\d{2,}$") > 0.5

    @property
    def json(self) -> bool:
        return self.share(r"^\{.*\}$") > 0.2


class Profiles(dict[str, Profile]):
    def __init__(self, table: Table) -> None:
        super().__init__({name: Profile(table, name) for name in table.names if name[0] != "\0"})
        self.table = table
