"""The agreement behind each level's solution in use, and the attempts in dispute."""

import numpy as np
import pandas as pd

from analytics.strategies.choosing import independent
from analytics.strategies.level_data import LevelData
from analytics.strategies.played import as_played
from analytics.strategies.review import partners, solutions_at
from analytics.study.model import Study
from analytics.wording import count, listing

_COLUMNS = ["level", "algorithm", "k", "confirmed", "closest", "kappa", "percent", "shuffled_kappa"]


def confirmation(study: Study) -> pd.DataFrame:
    """Per clustered level, weakest first: the independent algorithm closest to the one in use.

    Its figures are empty where no independent algorithm has a solution at that k.
    """
    rows = []
    for level, found in study.clustered.items():
        fit, used = study.fits[level], found.solution
        if not fit.swept:
            continue
        pairs = [
            pair
            for pair in fit.agreements
            if pair.k == used.k
            and used.algorithm in (pair.first, pair.second)
            and independent(pair.first, pair.second)
        ]
        figures: tuple[object, ...] = (False, None, np.nan, np.nan, np.nan)
        if best := max(pairs, key=lambda pair: pair.kappa, default=None):
            other = best.second if best.first == used.algorithm else best.first
            confirmed = best.kappa >= study.settings.min_kappa - 1e-12
            figures = (confirmed, other, best.kappa, best.percent, best.shuffled_kappa)
        rows.append((level, used.algorithm, used.k, *figures))
    table = pd.DataFrame(rows, columns=_COLUMNS).astype({"confirmed": bool, "kappa": float})
    return table.sort_values("kappa", na_position="first", kind="stable", ignore_index=True)


def confirmation_finding(study: Study) -> str:
    table = confirmation(study)
    if table.empty:
        return "No level has clusters for another algorithm to confirm."
    if table["kappa"].isna().all():
        return "No independent algorithm has a solution to compare with those in use."
    doubted = table.loc[~table["confirmed"], "level"]
    text = (
        f"An independent algorithm confirms the solution in use, with kappa of "
        f"{study.settings.min_kappa:.2f} or more, on {table['confirmed'].sum():,} of "
        f"{count(len(table), 'clustered level')}."
    )
    return f"{text} None does on {listing(doubted, 8)}." if len(doubted) else text


def disputed(study: Study, level: str, k: int) -> pd.DataFrame:
    """A level's attempts on which the algorithms differ at k, by student, holdout included.

    A column for each algorithm holds its cluster, numbered to match the solution in use (or else
    the first algorithm's); it is empty where the algorithm places the attempt in none.
    """
    from analytics.strategies.sweep import assign  # it loads numba, which an export is spared

    fit, rows = study.fits[level], study.attempts.rows[level]
    solutions, data = solutions_at(fit, k), LevelData.of(study.attempts, level)
    used = study.clustered[level].solution.algorithm if level in study.clustered else None
    first = next((s for s in solutions if s.algorithm == used), solutions[0])
    clusters = {}
    for solution in solutions:
        members = assign(fit, solution, data)
        clusters[solution.algorithm] = np.where(
            members < 0, 0, partners(fit, first, solution)[members] + 1
        )
    apart = np.ptp(list(clusters.values()), axis=0) > 0
    table = study.assignments.iloc[rows[apart]][["student", "level", "attempt", "holdout"]]
    for name, numbers in clusters.items():
        table[name] = pd.arrays.IntegerArray(numbers[apart].astype(np.int64), numbers[apart] == 0)
    return table.assign(did=as_played(study.attempts, rows[apart])).reset_index(drop=True)


def disputed_finding(study: Study, level: str, apart: pd.DataFrame) -> str:
    everyone = count(len(study.attempts.rows[level]), "attempt")
    if apart.empty:
        return f"Every algorithm with a solution at this k places all {everyone} alike."
    return (
        f"The algorithms differ on {len(apart):,} of the level's {everyone}, made by "
        f"{count(apart['student'].nunique(), 'student')}; {apart['holdout'].sum():,} are holdout "
        "attempts, which kappa does not count. Clusters are numbered to match."
    )
