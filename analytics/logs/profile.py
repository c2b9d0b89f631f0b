"""What each column looks like: the evidence for proposals."""

import re
from collections.abc import Iterable
from copy import copy
from functools import cache, cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from analytics.logs.column import Column
from analytics.logs.table import Table
from analytics.logs.times import DATED, AmbiguousDates, parse_times
from analytics.logs.values import (
    FAILURE,
    MISSING,
    SUCCESS,
    among,
    match_keys,
    parse_numbers,
    parse_outcomes,
)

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
        self._shares: dict[str, float] = {}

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
        """The share of the distinct values in which a pattern is found, regardless of case."""
        if pattern not in self._shares:
            found = _compiled(pattern).search
            self._shares[pattern] = sum(map(bool, map(found, self._texts))) / (
                len(self._texts) or 1
            )
        return self._shares[pattern]

    @cached_property
    def _texts(self) -> list[str]:
        """Fewer examples, with the middle of long ones cut out so that no pattern takes long."""
        texts = self.examples.texts[:: len(self.examples) // 100 + 1]
        return [text if len(text) <= 100 else text[:90] + text[-10:] for text in texts]

    def codes(self, rows: np.ndarray) -> np.ndarray:
        """A code for each of these rows that ignores letter case, or -1 where it is missing."""
        raw = self.table.raw(self.name)
        if raw.clean:
            return self._coded[raw.codes[rows]]
        some = raw.take(rows).tidy()
        return _value_codes(some)[some.codes]

    @cached_property
    def _coded(self) -> np.ndarray:
        return _value_codes(self.table.raw(self.name))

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
    def spells_results(self) -> bool:
        """Whether its values are words such as "passed" and "failed", not just yes and no."""
        return self.outcomes >= 0.5 and bool(
            among(self.examples, SUCCESS).any() or among(self.examples, FAILURE).any()
        )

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
        return self.share(r"(?s)^(\{.*\}|\[\{.*\])$") > 0.2

    @property
    def prose(self) -> bool:
        """Whether it holds sentences or code, not names."""
        return self.share(r"(\S+\s+){8}|\n") > 0.5


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def _value_codes(column: Column) -> np.ndarray:
    codes = pc.dictionary_encode(match_keys(column.values)).indices.to_numpy()
    return np.where(among(column.each, MISSING), -1, codes)


class Profiles(dict[str, Profile]):
    def __init__(self, table: Table) -> None:
        super().__init__({name: Profile(table, name) for name in table.names if name[0] != "\0"})
        self.table = table

    def only(self, names: Iterable[str]) -> "Profiles":
        """The same profiles, with what they know already, of some of the columns."""
        some = copy(self)
        for name in set(self) - set(names):
            del some[name]
        return some
