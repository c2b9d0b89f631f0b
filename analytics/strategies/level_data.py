"""One level's attempts as dense arrays: all that a task needs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analytics.coding.attempts import Attempts, Events, Variable


@dataclass(frozen=True, eq=False)
class LevelData:
    """`X` is attempts x `variables`, NaN where missing, and `students` a code for each attempt.

    `shown` has X's shape and holds the n of "correct out of n"; it is None without such variables.
    """

    level: str
    X: np.ndarray
    variables: tuple[Variable, ...]
    students: np.ndarray
    events: Events
    shown: np.ndarray | None = None

    @classmethod
    def of(cls, attempts: Attempts, level: str) -> "LevelData":
        """A level's attempts on the variables that occur there."""
        rows = attempts.rows[level]
        block, trials = attempts.values[rows], attempts.trials[rows]
        columns = np.union1d(block.indices[block.data != 0], trials.indices)
        return cls(
            level,
            block[:, columns].toarray(),
            tuple(attempts.variables[j] for j in columns),
            attempts.table["student"].array.codes[rows],
            attempts.events.take(rows),
            trials[:, columns].toarray() if trials.nnz else None,
        )

    @classmethod
    def of_array(
        cls,
        level: str,
        X: np.ndarray,
        numeric: Collection[int] = (),
        students: np.ndarray | None = None,
        names: Sequence[str] = (),
    ) -> "LevelData":
        """Rows whose columns are unrelated variables: numbers at `numeric`, and otherwise 0/1."""
        variables = tuple(
            Variable(name, name, name, "number" if j in numeric else "yes/no", j in numeric)
            for j, name in enumerate(names or [f"v{j}" for j in range(X.shape[1])])
        )
        students = np.arange(len(X)) if students is None else students
        return cls(level, X.astype(np.float32), variables, students, Events.blank(len(X)))

    def __len__(self) -> int:
        return len(self.X)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @property
    def trials(self) -> np.ndarray | None:
        """Per cell, 0 if it is missing, else its n or 1. None where that is 1 throughout."""
        known = ~np.isnan(self.X)
        if self.shown is None and known.all():
            return None
        return known * (np.float32(1) if self.shown is None else np.maximum(self.shown, 1))

    def rows(self, index: np.ndarray) -> "LevelData":
        """Some of the attempts, by position or by a mask."""
        index = np.flatnonzero(index) if index.dtype == bool else index
        return replace(
            self,
            X=self.X[index],
            students=self.students[index],
            events=self.events.take(index),
            shown=None if self.shown is None else self.shown[index],
        )

    def on(self, names: Sequence[str]) -> "LevelData":
        """The attempts on the variables `names`. One that does not occur here is 0."""
        at = {name: j for j, name in enumerate(self.names)}
        columns = np.array([at.get(name, -1) for name in names], dtype=np.intp)
        absent = columns < 0

        def picked(cells: np.ndarray) -> np.ndarray:
            found = np.zeros((len(cells), len(names)), np.float32)
            found[:, ~absent] = cells[:, columns[~absent]]
            return found

        variables = tuple(
            self.variables[at[name]] if name in at else Variable(name, name, name) for name in names
        )
        shown = None if self.shown is None else picked(self.shown)
        return replace(self, X=picked(self.X), variables=variables, shown=shown)
