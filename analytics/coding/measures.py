"""The kinds of variable that read a number or a yes/no from an attempt's cells or times."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.coding.rules import Coded, RuleCoder
from analytics.errors import InputError
from analytics.logs import parse_numbers, parse_outcomes
from analytics.logs.column import Column, run_ends, run_starts
from analytics.logs.conditions import capture
from analytics.logs.values import FORMULA_ERRORS, MISSING, among
from analytics.wording import count

LONGEST_DELAY = 1800.0
"""After this many seconds the student was away, not thinking."""
_GROWS_WITH_EVENTS = ("sum", "min", "max")


class Measures(RuleCoder):
    def code_number(self) -> Coded:
        parts, from_outcome = [], []
        if self.rule.summary not in _GROWS_WITH_EVENTS:
            self.selected_by = ()
        for column, name in self._named_columns():
            numbers = self._numbers(column)
            known = np.isfinite(numbers)
            summary = self._summary(numbers, self.rule.summary)
            parts.append(self.measure(name, summary, "number", self.sources([column])))
            from_outcome.append(self._only_outcome_events(known))
        return self.joined(parts, from_outcome)

    def code_duration(self) -> Coded:
        time, own = self._times(), np.flatnonzero(~self.log.events["joined"].to_numpy())
        first, last = own[run_starts(self.attempt[own])], own[run_ends(self.attempt[own])]
        return self._seconds(time[last] - time[first])

    def code_delay(self) -> Coded:
        time, student = self._times(), self.log.events["student"].cat.codes.to_numpy()
        firsts = self.rows[run_starts(self.attempt[self.rows])]
        rows = firsts[~run_starts(student)[firsts]]
        seconds = np.full(self.size, np.nan)
        seconds[self.attempt[rows]] = time[rows] - time[rows - 1]
        # Another event at that very instant came first, wherever its row stands.
        others = np.delete(np.arange(len(time)), self.rows)
        began = np.full(self.size, np.nan)
        began[self.attempt[firsts]] = time[firsts]
        seconds[self.attempt[others[time[others] == began[self.attempt[others]]]]] = 0.0
        return self._seconds(np.where((seconds >= 0) & (seconds <= LONGEST_DELAY), seconds, np.nan))

    def code_flag(self) -> Coded:
        parts, from_outcome = [], []
        for column, name in self._named_columns():
            cells = self._cells(column)
            flags = np.where(among(cells, self.rule.missing), np.nan, parse_outcomes(cells))
            self._note_unread(column, cells, flags, "yes or no")
            if not (flags == 0).any():  # tick marks: a blank is a no
                flags = np.where(among(cells, MISSING) & ~among(cells, FORMULA_ERRORS), 0, flags)
            ticked = self._summary(flags, "max")
            # With no such event nothing was ticked, which is not the same as not knowing.
            ticked[np.bincount(self.attempt[self.rows], minlength=self.size) == 0] = 0
            variable = self.variable(name, name, "yes/no", reads=self.sources([column]))
            parts.append(([variable], sparse.csr_array(ticked[:, None])))
            from_outcome.append(self._only_outcome_events(flags == 1))
        return self.joined(parts, from_outcome)

    def code_correct(self) -> Coded:
        parts, trials, from_outcome = [], [], []
        totals = self.rule.out_of
        if len(totals) < len(self.rule.columns):
            totals = (totals or ("",)) * len(self.rule.columns)
        for (column, name), total in zip(self._named_columns(), totals, strict=True):
            correct, shown = self._correct_and_shown(column, total)
            known = np.isfinite(correct)
            right, n = self._summary(correct, "sum"), self._summary(shown, "sum")
            share = np.divide(right, n, out=np.full(self.size, np.nan), where=n > 0)
            parts.append(self.measure(name, share, "correct", self.sources([column])))
            trials.append(sparse.csr_array(np.nan_to_num(n)[:, None]))
            from_outcome.append(self._only_outcome_events(known))
        coded = self.joined(parts, from_outcome)
        return replace(coded, trials=sparse.hstack(trials, "csr", np.float32))

    def _correct_and_shown(self, column: str, total: str) -> tuple[np.ndarray, np.ndarray]:
        """Read each event's two numbers, both NaN where either is. Without a total, n is 1."""
        if not total:
            cells = self._cells(column)
            correct, shown = parse_outcomes(cells).astype(float), np.ones(len(self.rows))
            self._note_unread(column, cells, correct, "right or wrong")
        elif total.isdecimal() and not self.table.has([total]):
            correct, shown = self._numbers(column), np.full(len(self.rows), float(total))
        else:
            correct, shown = self._numbers(column), self._numbers(total)
        if len(wrong := np.flatnonzero((correct < 0) | (correct > shown))):
            self.notes.append(
                f'"{column}" is not between 0 and "{total}" in {count(len(wrong), "row")}, which '
                f"count as empty; the first is line {self.table.lines[self.rows[wrong]].min()}."
            )
        known = (correct >= 0) & (correct <= shown)
        return np.where(known, correct, np.nan), np.where(known, shown, np.nan)

    def _named_columns(self) -> list[tuple[str, str]]:
        """Each of the rule's columns, with the name of its variable."""
        several = len(self.rule.columns) > 1
        return [(column, self.name(column if several else None)) for column in self.rule.columns]

    def _cells(self, column: str) -> Column:
        return self.table.raw(self.table.need(column, self.purpose)).take(self.rows).tidy().used()

    def _numbers(self, column: str) -> np.ndarray:
        cells = capture(self._cells(column), self.rule.pattern)
        numbers = parse_numbers(cells, self.table.decimal_comma)
        self._note_unread(column, cells, numbers, "a number")
        return np.where(among(cells, self.rule.missing), np.nan, numbers)

    def _summary(self, numbers: np.ndarray, how: str) -> np.ndarray:
        """One number per attempt from one per event; NaN where none is known."""
        known = np.isfinite(numbers)
        by_attempt = pd.Series(numbers[known], dtype=float).groupby(self.attempt[self.rows[known]])
        return by_attempt.agg(how).reindex(range(self.size)).to_numpy(copy=True)

    def _only_outcome_events(self, used: np.ndarray) -> bool:
        return bool(used.any() and self.deciding[self.rows[used]].all())

    def _note_unread(self, column: str, cells: Column, read: np.ndarray, what: str) -> None:
        unread = np.flatnonzero(np.isnan(read) & ~among(cells, (*MISSING, *self.rule.missing)))
        if len(unread):
            first = unread[self.table.lines[self.rows[unread]].argmin()]
            self.notes.append(
                f'"{column}" is not {what} in {count(len(unread), "row")}, which count as missing; '
                f'the first is "{cells.text(first)[:20]}" on line '
                f"{self.table.lines[self.rows[first]]}."
            )

    def _times(self) -> np.ndarray:
        time = self.log.events["time"].to_numpy()
        if np.isnan(time).all():
            raise InputError(f'"{self.rule.name}" is a duration, but the log has no time role.')
        return time

    def _seconds(self, seconds: np.ndarray) -> Coded:
        self.selected_by = ()
        reads = self.sources(self.log.recipe.roles.time or ())
        return self.joined([self.measure(self.name(None), seconds, "number", reads)], [False])
