"""A reviewer's tables about one level's solutions."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from analytics import validity
from analytics.clustering import ALGORITHMS
from analytics.strategies.results import CHOICE, LevelFit, Solution


def title(algorithm: str) -> str:
    return "The single choice" if algorithm == CHOICE else ALGORITHMS[algorithm].title


def solutions_at(fit: LevelFit, k: int) -> list[Solution]:
    return [solution for solution in fit.solutions if solution.k == k]


def same(a: Solution, b: Solution | None) -> bool:
    return b is not None and (a.algorithm, a.k, a.theta) == (b.algorithm, b.k, b.theta)


def kappa_matrix(fit: LevelFit, k: int, algorithms: Sequence[str]) -> pd.DataFrame:
    """Kappa between each two algorithms at one k; NaN where either has no solution."""
    at = {name: i for i, name in enumerate(algorithms)}
    matrix = np.full((len(at), len(at)), np.nan)
    for pair in fit.agreements:
        if pair.k == k:
            matrix[at[pair.first], at[pair.second]] = pair.kappa
            matrix[at[pair.second], at[pair.first]] = pair.kappa
    titles = [title(name) for name in algorithms]
    return pd.DataFrame(matrix, titles, titles)


def agreement_rows(fits: Sequence[LevelFit]) -> pd.DataFrame:
    """One row per level, k and pair of algorithms."""
    fields = ["k", "first", "second", "kappa", "percent", "adjusted_rand", "shuffled_kappa"]
    rows = [(f.level, *(getattr(p, n) for n in fields)) for f in fits for p in f.agreements]
    return pd.DataFrame(rows, columns=["level", *fields])


def with_pairs(agreements: pd.DataFrame) -> pd.DataFrame:
    """Name each row's two algorithms in one `pair` column."""
    pairs = zip(agreements["first"], agreements["second"], strict=True)
    named = agreements.drop(columns=["first", "second"])
    named.insert(2, "pair", [f"{title(a)} and {title(b)}" for a, b in pairs])
    return named


def cross_table(fit: LevelFit, first: Solution, second: Solution) -> pd.DataFrame:
    """Training attempts in each pair of clusters (from 1), matched ones on the diagonal."""
    return validity.matched_table(first.labels + 1, second.labels + 1, fit.weights)


def partners(fit: LevelFit, first: Solution, second: Solution) -> np.ndarray:
    """For each cluster of `second`, the one of `first` that kappa matches it with. Both have k."""
    table = cross_table(fit, first, second)
    partner = np.empty(second.k, np.int64)
    partner[table.columns - 1] = table.index - 1
    return partner


def moves_with_k(fit: LevelFit, algorithm: str) -> pd.DataFrame:
    """How attempts move from each k to the next: k, cluster, next_k, next_cluster, attempts."""
    own = sorted((s for s in fit.solutions if s.algorithm == algorithm), key=lambda s: s.k)
    columns = ["k", "cluster", "next_k", "next_cluster"]
    rows = [
        (a.k, i + 1, b.k, j + 1, weight)
        for a, b in pairwise(own)
        for i, j, weight in zip(a.labels, b.labels, fit.weights, strict=True)
    ]
    moves = pd.DataFrame(rows, columns=[*columns, "attempts"])
    return moves.groupby(columns, as_index=False).sum()


def silhouettes(fit: LevelFit, solution: Solution) -> pd.DataFrame:
    """Each training pattern's silhouette with its attempts, by cluster and falling value."""
    values = validity.silhouette(fit.filled(fit.patterns), solution.labels, fit.weights)
    table = pd.DataFrame({"cluster": solution.labels + 1, "value": values, "attempts": fit.weights})
    return table.sort_values(["cluster", "value"], ascending=[True, False], kind="stable")
