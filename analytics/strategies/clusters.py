"""The clusters in use on one level, as a study stores them."""

from dataclasses import dataclass, replace

import numpy as np

from analytics.strategies.results import Solution

NO_CLUSTER = -1


@dataclass(frozen=True)
class Cluster:
    """How far one cluster can be trusted, and what the user calls it.

    `stability` and `agreement` are Jaccard indices: against resampled students, and against the
    closest cluster of another algorithm. `name` and `label` are the user's; where they are empty,
    a scored study shows those that the cluster had in the `original`, and others compute them.
    A group by a single choice has no `trust`. With `few_outcomes`, too few of its attempts have
    an outcome for a label rule to go by.
    """

    stability: float
    agreement: float
    trust: str
    doubts: tuple[str, ...] = ()
    name: str = ""
    label: str = ""
    original: tuple[str, str] = ("", "")
    few_outcomes: bool = False


@dataclass(frozen=True, eq=False)
class LevelClusters:
    """A solution applied to all attempts of its level, holdout included, in the table's order.

    `members` is each attempt's cluster or NO_CLUSTER; `misfit` marks those further than `reach`
    (a squared distance) from their centre. `holdout_p` is the chance that shuffled holdout
    attempts would lie as close to the centres as the real ones do. `chances` is attempts x the
    latent classes at the solution's k.
    """

    solution: Solution
    clusters: tuple[Cluster, ...]
    members: np.ndarray
    misfit: np.ndarray
    reach: float
    holdout_dbi: float
    holdout_p: float
    chances: np.ndarray | None = None

    def reordered(self, rows: np.ndarray) -> "LevelClusters":
        chances = None if self.chances is None else self.chances[rows]
        return replace(self, members=self.members[rows], misfit=self.misfit[rows], chances=chances)
