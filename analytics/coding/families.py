"""One variable rule applied to a log's events: a family of variables and their values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from natsort import natsorted
from scipy import sparse

from analytics.errors import InputError
from analytics.logs import Log, limits, parse_numbers, parse_outcomes
from analytics.logs.column import Column, combine
from analytics.logs.conditions import ACTION, capture, columns_of, holds, merged
from analytics.logs.segment import natural_ranks
from analytics.logs.values import MISSING, among
from analytics.recipe import VariableRule
from analytics.wording import count

_PART = "\x1f"


@dataclass
class Family:
    """`values` is attempts x `names`. `from_outcome` marks those made of outcome events alone."""

    names: list[str]
    values: sparse.csr_array
    from_outcome: np.ndarray
    numeric: bool = False
    cells: list[tuple[str, str]] | None = None
    notes: list[str] = field(default_factory=list)


class Coder:
    """Applies one rule. Each kind of rule is the method of that name."""

    def __init__(self, rule: VariableRule, log: Log, durations: np.ndarray) -> None:
        self.rule, self.table, self.durations = rule, log.table, durations
        self.purpose = f'for the variables "{rule.name}"'
        self.attempt = log.events["attempt_id"].to_numpy()
        said, outcome = log.events["outcome"], log.recipe.outcome
        # With `success` alone every other event reads as a failure, yet states nothing.
        only_wins = outcome and outcome.success and not outcome.failure
        self.deciding = (said == 1 if only_wins else said.notna()).to_numpy()
        self.rows = np.flatnonzero(holds(rule.when, log.table, self.purpose))
        self.size = len(durations)
        self.notes: list[str] = []

    def family(self) -> Family:
        family: Family = getattr(self, f"_{self.rule.kind}")()
        family.notes = self.notes
        return family

    def _name(self, value: str | None, n: int = 1) -> str:
        template = self.rule.template or ("{name}" if value is None else "{name}: {value}")
        if n > 1 and "{n}" not in template:
            template += " ×{n}"
        parts = {"name": self.rule.name, "value": value or "", "n": str(n)}
        return re.sub(r"\{(name|value|n)\}", lambda found: parts[found[1]], template)

    def _check_size(self, variables: int) -> None:
        fix = "Use a pattern, a condition or fewer columns to make fewer."
        limits.check(variables, limits.MAX_VARIABLES, f'"{self.rule.name}"', "variables", fix)

    def _read_values(self) -> tuple[np.ndarray, Column]:
        """Return the rows that have a value, and those values with their parts still apart."""
        rule = self.rule
        names = columns_of(self.table, rule.columns, self.purpose)
        whole = combine([self.table.column(name).take(self.rows) for name in names], _PART).used()
        if rule.pattern:
            whole = capture(self._joined(whole), rule.pattern)
        distinct, filled = len(whole.values), int(whole.filled.sum())
        if distinct > limits.MAX_VARIABLES or distinct > max(50, 0.8 * filled):
            source = " with ".join("The action" if n == ACTION else f'"{n}"' for n in names)
            raise InputError(
                f"{source} has {distinct:,} different values in {count(filled, 'event')}, so it "
                "looks like free text, ids or measurements, and each would become a variable. "
                "Choose another column, capture part of it with a pattern, or bin the numbers."
            )
        if rule.any_order:
            apart = _PART if len(names) > 1 and not rule.pattern else rule.joiner or _PART
            whole = whole.renamed([_PART.join(natsorted(t.split(apart))) for t in whole.texts])
        if rule.merge:
            joined = Column.of([text.replace(_PART, rule.joiner) for text in whole.texts])
            new = merged(joined, rule.merge).series()
            apart = rule.joiner if len(names) > 1 and rule.joiner else _PART
            whole = whole.renamed([text.replace(apart, _PART) for text in new])
        present = np.flatnonzero(whole.filled)
        return self.rows[present], whole.take(present).used()

    def _joined(self, column: Column) -> Column:
        return column.renamed(pc.replace_substring(column.values, _PART, self.rule.joiner))

    def _tally(
        self, rows: np.ndarray, column: Column
    ) -> tuple[list[str], sparse.csr_array, np.ndarray]:
        """Count each value in each attempt, with the values in natural order."""
        ranks = natural_ranks(column)
        codes, width = ranks[column.codes], len(ranks)
        bounds = np.searchsorted(self.attempt[rows], np.arange(self.size + 1)).astype(np.int32)
        ones = np.ones(len(rows), np.float32)
        ordinary = np.bincount(codes[~self.deciding[rows]], minlength=width)
        counts = sparse.csr_array((ones, codes, bounds), shape=(self.size, width))
        counts.sum_duplicates()
        return [column.texts[i] for i in np.argsort(ranks)], counts, ordinary == 0

    def _label(self, text: str) -> str:
        return text.replace(_PART, self.rule.joiner)

    def _at_least(self, rows: np.ndarray, column: Column, named: bool = True) -> Family:
        texts, counts, from_outcome = self._tally(rows, column)
        times = self.rule.times
        self._check_size(len(texts) * len(times))
        values = sparse.hstack([counts >= n for n in times], format="csr", dtype=np.float32)
        seen = np.bincount(values.indices, minlength=values.shape[1]) > 0
        kept = [(j, i) for j in range(len(texts)) for i in range(len(times))]
        kept = [(j, i) for j, i in kept if seen[i * len(texts) + j]]
        if len(times) > 1 or not seen.all():
            values = values[:, np.array([i * len(texts) + j for j, i in kept], np.intp)]
        cells = None
        if self.rule.grid:
            two = len(self.rule.columns) == 2
            cells = [
                texts[j].partition(_PART)[::2] if two else (texts[j], str(times[i]))
                for j, i in kept
            ]
        names = [self._name(self._label(texts[j]) if named else None, times[i]) for j, i in kept]
        return Family(names, values, from_outcome[[j for j, _ in kept]], cells=cells)

    def _values(self) -> Family:
        return self._at_least(*self._read_values())

    def _event(self) -> Family:
        return self._at_least(self.rows, Column.constant("", len(self.rows)), named=False)

    def _sequence(self) -> Family:
        if self.rule.then:
            then = holds(self.rule.then, self.table, self.purpose)
            rows = self.rows[self.rows + 1 < len(then)] + 1
            rows = rows[then[rows] & (self.attempt[rows] == self.attempt[rows - 1])]
            return self._at_least(rows, Column.constant("", len(rows)), named=False)
        rows, column = self._read_values()
        second = np.flatnonzero(self.attempt[rows[1:]] == self.attempt[rows[:-1]]) + 1
        steps = combine([column.take(second - 1), column.take(second)], " → ").used()
        self._check_size(len(steps.values))
        # A step into or out of an outcome event gives the outcome away.
        self.deciding = self.deciding.copy()
        self.deciding[rows[second]] |= self.deciding[rows[second - 1]]
        return self._at_least(rows[second], steps)

    def _count(self) -> Family:
        named = bool(self.rule.columns or self.rule.pattern)
        rows, column = (
            self._read_values() if named else (self.rows, Column.constant("", len(self.rows)))
        )
        texts, counts, from_outcome = self._tally(rows, column)
        labels = [self._label(text) if named else None for text in texts]
        if not self.rule.bins:
            return Family([self._name(label) for label in labels], counts, from_outcome, True)
        fix = "Use times in place of bins."
        limits.check(self.size * len(texts), 10**8, f'"{self.rule.name}"', "cells to bin", fix)
        by_value = counts.tocsc()
        columns = [by_value[:, [j]].toarray().ravel() for j in range(len(texts))]
        return self._measures(labels, columns, from_outcome)

    def _measures(
        self, labels: Sequence[str | None], columns: Sequence[np.ndarray], from_outcome: np.ndarray
    ) -> Family:
        """Turn one number per attempt into a numeric variable, or into a 0/1 variable per bin."""
        edges = self.rule.bins
        names = [self._name(label) for label in labels]
        blocks = [sparse.csr_array((self.size, 0), dtype=np.float32)]
        if not edges:
            most = np.finfo(np.float32).max
            blocks += [sparse.csr_array(c.clip(-most, most)[:, None]) for c in columns]
            return Family(names, sparse.hstack(blocks, "csr", np.float32), from_outcome, True)
        shown = [f"{edge:.12g}" for edge in edges]
        bins = [f"< {shown[0]}", *(f"{a} to < {b}" for a, b in pairwise(shown)), f"≥ {shown[-1]}"]
        self._check_size(len(names) * len(bins))
        for numbers in columns:
            rows = np.flatnonzero(np.isfinite(numbers))
            places = (rows, np.searchsorted(edges, numbers[rows], side="right"))
            blocks.append(sparse.csr_array((np.ones(len(rows)), places), (self.size, len(bins))))
        return Family(
            [f"{name} {text}" for name in names for text in bins],
            sparse.hstack(blocks, "csr", np.float32),
            np.repeat(from_outcome, len(bins)),
        )

    def _cells(self, name: str) -> Column:
        return self.table.raw(self.table.need(name, self.purpose)).take(self.rows).tidy().used()

    def _note_unread(self, name: str, cells: Column, read: np.ndarray, what: str) -> None:
        unread = np.flatnonzero(np.isnan(read) & ~among(cells, MISSING))
        if len(unread):
            self.notes.append(
                f'"{name}" is not {what} in {count(len(unread), "row")}, which count as empty; '
                f"the first is line {self.table.lines[self.rows[unread]].min()}."
            )

    def _labels(self) -> list[str | None]:
        return list(self.rule.columns) if len(self.rule.columns) > 1 else [None]

    def _number(self) -> Family:
        columns, from_outcome = [], []
        for name in self.rule.columns:
            cells = capture(self._cells(name), self.rule.pattern)
            numbers = parse_numbers(cells, self.table.decimal_comma)
            self._note_unread(name, cells, numbers, "a number")
            known = np.isfinite(numbers)
            rows = self.rows[known]
            summary = pd.Series(numbers[known]).groupby(self.attempt[rows]).agg(self.rule.summary)
            columns.append(summary.reindex(range(self.size)).to_numpy())
            from_outcome.append(len(rows) > 0 and self.deciding[rows].all())
        return self._measures(self._labels(), columns, np.array(from_outcome))

    def _duration(self) -> Family:
        if np.isnan(self.durations).all():
            raise InputError(f'"{self.rule.name}" is a duration, but the log has no time role.')
        return self._measures([None], [self.durations], np.zeros(1, bool))

    def _flag(self) -> Family:
        blocks, from_outcome = [], []
        for name in self.rule.columns:
            cells = self._cells(name)
            flags = parse_outcomes(cells)
            self._note_unread(name, cells, flags, "yes or no")
            rows = self.rows[flags == 1]
            _, counts, only_outcome = self._tally(rows, Column.constant("", len(rows)))
            blocks.append(counts > 0)
            from_outcome.append(len(rows) > 0 and only_outcome[0])
        names = [self._name(label) for label in self._labels()]
        return Family(names, sparse.hstack(blocks, "csr", np.float32), np.array(from_outcome))
