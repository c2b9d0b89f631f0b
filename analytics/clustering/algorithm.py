"""What the sweep needs from an algorithm."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

    from analytics.clustering.patterns import Patterns


@dataclass(frozen=True, eq=False)
class Clusters:
    """One partition of some patterns.

    `labels` has an entry per pattern, numbered by `Patterns.renumber`. There can be more or fewer
    clusters than were asked for. `model` holds the arrays that assign new rows.
    `evidence` is the log evidence for this k, from an algorithm that can weigh it.
    """

    labels: np.ndarray
    model: dict[str, np.ndarray] = field(default_factory=dict)
    theta: float | None = None
    note: str = ""
    evidence: float | None = None


@dataclass(frozen=True)
class Algorithm:
    """A registry line. `module`, in this package, defines `solve` and `assign` as below.

    An algorithm that needs 0/1 variables names its `stand_in` for numeric levels. One that
    minimises the same error as another names it as `kin`: their agreement says little. One that
    works `on_answers` models `Patterns.answers`, and is given new rows in that form.
    """

    title: str
    module: str
    stand_in: str = ""
    kin: str = ""
    uses_theta: bool = False
    on_answers: bool = False

    @property
    def binary_only(self) -> bool:
        return bool(self.stand_in)

    def solve(
        self, data: Patterns, ks: Sequence[int], seed: int, theta: float | None = None
    ) -> list[Clusters]:
        """Return a partition for each k, the same whichever other ks are asked for.

        No k exceeds the number of patterns.
        """
        return self._code().solve(data, ks, seed, theta)

    def assign(self, data: Patterns, clusters: Clusters, X: np.ndarray) -> np.ndarray:
        """Return the cluster of each new row, or -1, given the clusters found in `data`."""
        return self._code().assign(data, clusters, X)

    def _code(self) -> ModuleType:
        return import_module(f"{__package__}.{self.module}")
