"""Variables restated as the questions that a strategy answers, and where each is asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

YES_NO, OUT_OF, NUMBER = 0, 1, 2
SCORES = np.linspace(-3, 3, 25)


class Question(NamedTuple):
    """Whether the value in `column` is at least `bar`; or that value itself, for other `form`s.

    It is asked only where the value in `parent` is at least `parent_bar`, and where no earlier
    question among the same `rivals` had a yes (-1 for none of either).
    """

    column: int
    form: int = YES_NO
    bar: float = 0.5
    parent: int = -1
    parent_bar: float = 0.5
    rivals: int = -1


@dataclass(frozen=True, eq=False)
class Questions:
    """`table` is questions x the fields of `Question`.

    A *cell* is one question on one level. Level l has the cells `starts[l]` to `starts[l + 1]`,
    and `asked` gives each cell's question. One more level, the last, stands for any that training
    did not see; it has the questions that are asked everywhere.

    A number is modelled as a normal score, between the rising `knots` (questions x SCORES) of its
    question, so that no shape is taken for strategies. Without `knots` it is modelled as it is.
    """

    table: np.ndarray
    starts: np.ndarray
    asked: np.ndarray
    knots: np.ndarray | None = None

    def field(self, name: str) -> np.ndarray:
        return self.table[:, Question._fields.index(name)]

    @property
    def forms(self) -> np.ndarray:
        return self.field("form").astype(np.int64)

    @property
    def levels(self) -> int:
        return len(self.starts) - 2

    @property
    def everywhere(self) -> np.ndarray:
        return self.asked[self.starts[-2] :]

    @cached_property
    def blocks(self) -> np.ndarray:
        """The bounds of the runs of cells that are steps of one count on one level."""
        begins = (self.field("parent") != self.field("column"))[self.asked]
        begins[self.starts[self.starts < len(begins)]] = True
        return np.append(np.flatnonzero(begins), len(begins))

    @classmethod
    def on_every_level(cls, questions: Sequence[Question], levels: int) -> "Questions":
        table = np.array(questions, np.float64).reshape(-1, len(Question._fields))
        every = np.arange(len(table))
        return cls(table, np.arange(levels + 2) * len(table), np.tile(every, levels + 1))
