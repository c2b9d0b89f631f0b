"""The kinds of variable that count an attempt's events."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from natsort import natsorted
from scipy import sparse

from analytics.coding.attempts import Kind, Tally
from analytics.coding.rules import Coded, RuleCoder, with_missing
from analytics.errors import InputError
from analytics.logs import limits
from analytics.logs.column import Column, combine, run_starts
from analytics.logs.conditions import ACTION, capture, columns_of, holds, merged
from analytics.logs.segment import natural_ranks
from analytics.logs.values import MISSING, among
from analytics.recipe import Condition
from analytics.wording import count

_PART = "\x1f"
_NO_CHOICE = tuple(mark for mark in MISSING if mark not in ("none", "nil", "-", "--"))
"""In a column of choices, "none" and a dash are answers."""
_MOST_CELLS_TO_BIN = 10**8


class Tallies(RuleCoder):
    def code_values(self) -> Coded:
        rows, texts, codes = self._values()
        first = self._mark(texts, rows, codes)
        return self._at_least(rows, texts, codes, lambda j, n: Tally(first + j, n))

    def code_event(self) -> Coded:
        mark = self.marks.add([self.rule.name], self.rows)
        return self._at_least(self.rows, [None], 0, lambda _, n: Tally(mark, n))

    def code_sequence(self) -> Coded:
        if self.rule.then:
            return self._one_pair()
        rows, texts, codes = self._in_order()
        dealt = self.rule.used_for != "strategies"  # only the check on clusters deals events
        first, counted = -1, -1
        if dealt:
            first, counted = self._mark(texts, rows, codes), self.marks.add([""], rows)
        second = np.flatnonzero(self.attempt[rows[1:]] == self.attempt[rows[:-1]]) + 1
        pairs = codes[second - 1].astype(np.int64) * len(texts) + codes[second]
        steps, pairs = pd.factorize(pairs, sort=True)
        before, now = (part.tolist() for part in np.divmod(pairs, max(len(texts), 1)))
        # A step into or out of an outcome event gives the outcome away.
        self.deciding = self.deciding.copy()
        self.deciding[rows[second]] |= self.deciding[rows[second - 1]]

        def tally(j: int, n: int) -> Tally | None:
            return (
                Tally(first + now[j], n, after=first + before[j], among=counted) if dealt else None
            )

        names = [f"{texts[a]} → {texts[b]}" for a, b in zip(before, now, strict=True)]
        return self._at_least(rows[second], names, steps, tally)

    def _one_pair(self) -> Coded:
        then = holds(self.rule.then, self.table, self.purpose)
        before, now = self.marks.add([""], self.rows), self.marks.add([""], np.flatnonzero(then))
        rows = self.rows[self.rows + 1 < len(then)] + 1
        rows = rows[then[rows] & (self.attempt[rows] == self.attempt[rows - 1])]
        return self._at_least(rows, [None], 0, lambda _, n: Tally(now, n, after=before))

    def code_first(self) -> Coded:
        rows, texts, codes = self._in_order()
        opening = run_starts(self.attempt[rows])
        counts, from_outcome = self._counts(rows[opening], codes[opening], len(texts))
        seen = np.unique(codes[opening])
        variables = [
            self.variable(self.name(texts[j]), self.rule.name, "choice", reads=self._reads)
            for j in seen
        ]
        return Coded(variables, counts[:, seen], from_outcome[seen])

    def code_count(self) -> Coded:
        labels: list[str | None] = [None]
        rows, codes = self.rows, np.zeros(len(self.rows), np.int32)
        if self.rule.columns or self.rule.pattern:
            rows, texts, codes = self._values()
            labels, first = [*map(self._label, texts)], self._mark(texts, rows, codes)
        else:
            first = self.marks.add([self.rule.name], rows)
        counts, from_outcome = self._counts(rows, codes, len(labels))
        names, reads = [self.name(label) for label in labels], self._reads
        if not self.rule.bins:
            variables = [
                self.variable(n, n, "count", numeric=True, tally=Tally(first + j), reads=reads)
                for j, n in enumerate(names)
            ]
            return Coded(variables, with_missing(counts, self._unknown), from_outcome)
        subject, fix = f'"{self.rule.name}"', "Use times in place of bins."
        limits.check(self.size * len(names), _MOST_CELLS_TO_BIN, subject, "cells to bin", fix)
        by_value, parts = counts.tocsc(), []
        for j, name in enumerate(names):
            numbers = np.where(self._unknown, np.nan, by_value[:, [j]].toarray().ravel())
            parts.append(self.measure(name, numbers, "count", reads, first + j))
        return self.joined(parts, list(from_outcome))

    @cached_property
    def _reads(self) -> tuple[str, ...]:
        rule = self.rule
        counts_all = rule.kind == "count" and not (rule.columns or rule.pattern)
        if rule.kind == "event" or rule.then or counts_all:
            return self.selected_by
        return self.sources(self.or_action(rule.columns))

    @cached_property
    def _unknown(self) -> np.ndarray:
        """Mark the attempts that have no value in the columns that the rule reads.

        Only a column that describes whole attempts can be unknown. Among events that differ, an
        empty cell means that something else happened.
        """
        known_throughout = np.zeros(self.size, bool)
        actions = self.sources(self.or_action(()))
        if not self._reads or set(self._reads) & set(actions) or any(map(_blank, self.rule.when)):
            return known_throughout
        own = np.flatnonzero(~self.log.events["joined"].to_numpy())
        first = run_starts(self.attempt[own])
        named = {value for test in self.rule.when for value in test.one_of} | set(self.rule.merge)
        blanks = []
        for name in filter(self.table.find, self._reads):
            column = self.table.column(name).take(own)
            if (run_starts(column.codes) & ~first).any():
                return known_throughout
            column = column.take(np.flatnonzero(first))
            blank = among(column, _NO_CHOICE) & ~among(column, tuple(named))
            # One value beside blanks is a tick mark, and a column of a second file is blank here.
            blanks.append(blank & (len(np.unique(column.codes[~blank])) > 1))
        return np.all(blanks, axis=0) if blanks else known_throughout

    def _values(self) -> tuple[np.ndarray, list[str], np.ndarray]:
        """Return the rows that have a value, the values in natural order, and each row's value."""
        rule = self.rule
        names = columns_of(self.table, rule.columns, self.purpose)
        rows = self.rows[~self._unknown[self.attempt[self.rows]]]
        whole = combine([self.table.column(name).take(rows) for name in names], _PART).used()
        if rule.pattern:
            joined = whole.renamed(pc.replace_substring(whole.values, _PART, rule.joiner))
            whole = capture(joined, rule.pattern)
        _refuse_free_text(names, whole)
        if rule.any_order:
            apart = _PART if len(names) > 1 and not rule.pattern else rule.joiner or _PART
            whole = whole.renamed([_PART.join(natsorted(t.split(apart))) for t in whole.texts])
        if rule.merge:
            new = merged(Column.of([*map(self._label, whole.texts)]), rule.merge).series()
            apart = rule.joiner if len(names) > 1 and rule.joiner else _PART
            whole = whole.renamed([text.replace(apart, _PART) for text in new])
        present = np.flatnonzero(whole.filled)
        column = whole.take(present).used()
        ranks = natural_ranks(column)
        return rows[present], [column.texts[i] for i in np.argsort(ranks)], ranks[column.codes]

    def _in_order(self) -> tuple[np.ndarray, list[str], np.ndarray]:
        """`_values`; for strategies alone, events at one instant go by value and not by row."""
        rows, texts, codes = self._values()
        if self.rule.used_for != "strategies" or self.log.recipe.roles.order:
            return rows, texts, codes
        instant = run_starts(self.attempt[rows], self.log.events["time"].to_numpy()[rows]).cumsum()
        order = np.argsort(instant * len(texts) + codes, kind="stable")
        return rows[order], texts, codes[order]

    def _label(self, text: str) -> str:
        return text.replace(_PART, self.rule.joiner)

    def _mark(self, texts: list[str], rows: np.ndarray, codes: np.ndarray) -> int:
        return self.marks.add([self._label(text) for text in texts], rows, codes)

    def _counts(
        self, rows: np.ndarray, codes: np.ndarray | int, width: int
    ) -> tuple[sparse.csr_array, np.ndarray]:
        """Count each value in each attempt, and mark the values that only outcome events have."""
        codes = np.broadcast_to(codes, len(rows)).astype(np.int32)
        bounds = np.searchsorted(self.attempt[rows], np.arange(self.size + 1)).astype(np.int32)
        ordinary = np.bincount(codes[~self.deciding[rows]], minlength=width)
        ones = np.ones(len(rows), np.float32)
        counts = sparse.csr_array((ones, codes, bounds), shape=(self.size, width))
        counts.sum_duplicates()
        return counts, ordinary == 0

    def _at_least(
        self,
        rows: np.ndarray,
        texts: list[str] | list[None],
        codes: np.ndarray | int,
        tally: Callable[[int, int], Tally | None],
    ) -> Coded:
        """Make a 0/1 variable for each value and each of `times` that some attempt reaches."""
        times = self.rule.times
        self.check_size(len(texts) * len(times))
        counts, from_outcome = self._counts(rows, codes, len(texts))
        values = sparse.hstack([counts >= n for n in times], format="csr", dtype=np.float32)
        seen = np.bincount(values.indices, minlength=values.shape[1]).reshape(len(times), -1)
        value_of, step_of = np.nonzero(seen.T)
        if len(times) > 1 or not seen.all():
            values = values[:, step_of * len(texts) + value_of]
        kind: Kind = "count" if len(times) > 1 else "yes/no"
        one_choice = len(texts) > 1 and len(self.attempt) == self.size
        variables = []
        for j, step in zip(value_of.tolist(), step_of.tolist(), strict=True):
            text, n = texts[j], times[step]
            label = None if text is None else self._label(text)
            family = self.rule.name if label is None or one_choice else f"{self.rule.name}: {label}"
            more = {"cell": self._cell(text, n), "tally": tally(j, n), "reads": self._reads}
            variables.append(
                self.variable(self.name(label, n), family, "choice" if one_choice else kind, **more)
            )
        return Coded(variables, with_missing(values, self._unknown), from_outcome[value_of])

    def _cell(self, text: str | None, n: int) -> tuple[str, str] | None:
        if not self.rule.grid or text is None:
            return None
        if len(self.rule.columns) == 2:
            across, _, up = text.partition(_PART)
            return across, up
        return text, str(n)


def _blank(test: Condition) -> bool:
    """Whether a condition asks if a cell is empty, which is then an answer and not a gap."""
    return "" in test.one_of or test == Condition(column=test.column, exactly=test.exactly)


def _refuse_free_text(names: list[str], values: Column) -> None:
    distinct, filled = len(values.values), int(values.filled.sum())
    if distinct > limits.MAX_VARIABLES or distinct > max(50, 0.8 * filled):
        source = " with ".join("The action" if n == ACTION else f'"{n}"' for n in names)
        raise InputError(
            f"{source} has {distinct:,} different values in {count(filled, 'event')}, so it "
            "looks like free text, ids or measurements, and each would become a variable. "
            "Choose another column, capture part of it with a pattern, or bin the numbers."
        )
