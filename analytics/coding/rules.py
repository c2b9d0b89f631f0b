"""What every kind of variable rule needs: its events, its columns, and names for its variables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np
from scipy import sparse

from analytics.coding.attempts import Kind, Tally, Variable
from analytics.coding.marks import Marks
from analytics.coding.words import in_words
from analytics.logs import Log, limits
from analytics.logs.conditions import holds
from analytics.recipe import VariableRule


@dataclass
class Coded:
    """`values` and `trials` are attempts x `variables`.

    `from_outcome` marks the variables that are made of outcome events alone.
    """

    variables: list[Variable]
    values: sparse.csr_array
    from_outcome: np.ndarray
    trials: sparse.csr_array | None = None


class RuleCoder:
    """Applies one rule. A subclass has a method for each kind of rule that it codes."""

    def __init__(self, rule: VariableRule, log: Log, marks: Marks, notes: list[str]) -> None:
        self.rule, self.log, self.table, self.marks, self.notes = rule, log, log.table, marks, notes
        self._words: dict[str, str] = {}
        self.purpose = f'for the variables "{rule.name}"'
        self.attempt, self.size = marks.attempt, marks.attempts
        said, outcome = log.events["outcome"], log.recipe.outcome
        # With `success` alone every other event reads as a failure, yet states nothing.
        only_wins = outcome and outcome.success and not outcome.failure
        self.deciding = (said == 1 if only_wins else said.notna()).to_numpy()
        self.rows = np.flatnonzero(holds(rule.when, log.table, self.purpose))
        tested = [name for test in (*rule.when, *rule.then) for name in self.or_action(test.column)]
        self.selected_by = self.sources(tested)

    def code(self) -> Coded:
        coded: Coded = getattr(self, f"code_{self.rule.kind}")()
        return coded

    def or_action(self, columns: Sequence[str]) -> Sequence[str]:
        return columns or self.log.recipe.roles.action or ()

    def sources(self, columns: Sequence[str]) -> tuple[str, ...]:
        """The log's own columns behind some that may be derived fields."""
        fields = {self.table.find(field.name): field.column for field in self.log.recipe.fields}
        found = [self.table.find(name) or name for name in columns]
        behind = [self.table.find(own) or own for name in found for own in fields.get(name, [name])]
        return tuple(sorted(set(behind)))

    def name(self, value: str | None, n: int = 1) -> str:
        template = self.rule.template or ("{name}" if value is None else "{name}: {value}")
        if n > 1 and "{n}" not in template:
            template += " ×{n}"
        parts = {"name": self.rule.name, "value": value or "", "n": str(n)}
        name = re.sub(r"\{(name|value|n)\}", lambda found: parts[found[1]], template)
        self._words[name] = in_words(self.rule, name, value, n)
        return name

    def variable(self, name: str, family: str, kind: Kind, **more: Any) -> Variable:
        more |= {
            "selected_by": self.selected_by,
            "of_order": self.rule.kind in ("first", "sequence"),
        }
        more["words"] = self._words.get(name) or in_words(self.rule, name, None)
        return Variable(name, self.rule.name, family, kind, **more)

    def check_size(self, variables: int) -> None:
        fix = "Use a pattern, a condition or fewer columns to make fewer."
        limits.check(variables, limits.MAX_VARIABLES, f'"{self.rule.name}"', "variables", fix)

    def measure(
        self,
        name: str,
        numbers: np.ndarray,
        kind: Kind,
        reads: tuple[str, ...],
        mark: int | None = None,
    ) -> tuple[list[Variable], sparse.csr_array]:
        """Turn one number per attempt into a numeric variable, or into a 0/1 variable per bin."""
        edges = self.rule.bins
        if not edges:
            most = np.finfo(np.float32).max
            tally = None if mark is None else Tally(mark)
            variable = self.variable(name, name, kind, numeric=True, tally=tally, reads=reads)
            return [variable], sparse.csr_array(numbers.clip(-most, most)[:, None])
        shown = [f"{edge:.12g}" for edge in edges]
        bins = [f"< {shown[0]}", *(f"{a} to < {b}" for a, b in pairwise(shown)), f"≥ {shown[-1]}"]
        variables = []
        for text, (low, high) in zip(bins, pairwise([-inf, *edges, inf]), strict=True):
            tally = None if mark is None else Tally(mark, low, high)
            variables.append(self.variable(f"{name} {text}", name, kind, tally=tally, reads=reads))
        known = np.flatnonzero(np.isfinite(numbers))
        places = (known, np.searchsorted(edges, numbers[known], side="right"))
        values = sparse.csr_array((np.ones(len(known)), places), (self.size, len(bins)))
        return variables, with_missing(values, np.isnan(numbers))

    def joined(
        self, parts: Sequence[tuple[list[Variable], sparse.csr_array]], from_outcome: Sequence[bool]
    ) -> Coded:
        """Put families side by side; `from_outcome` has an entry for each."""
        variables = [variable for family, _ in parts for variable in family]
        self.check_size(len(variables))
        blocks = [sparse.csr_array((self.size, 0)), *(values for _, values in parts)]
        widths = [len(family) for family, _ in parts]
        circular = np.repeat(np.array(from_outcome, dtype=bool), widths)
        return Coded(variables, sparse.hstack(blocks, "csr", np.float32), circular)


def with_missing(values: sparse.csr_array, missing: np.ndarray) -> sparse.csr_array:
    """Put NaN in every column of the rows that `missing` marks."""
    if not missing.any():
        return values
    width = values.shape[1]
    bounds = np.concatenate([[0], missing.cumsum() * width])
    columns = np.tile(np.arange(width), missing.sum())
    gaps = np.full(len(columns), np.nan, np.float32)
    return values + sparse.csr_array((gaps, columns, bounds), shape=values.shape)
