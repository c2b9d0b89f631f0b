"""Each cluster's mean on an outside criterion, with an interval over students (Figure 19)."""

from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.special import stdtrit

COLUMNS = ["mean", "low", "high", "attempts", "students"]
SHUFFLES = 999
Shares = TypeVar("Shares", np.ndarray, pd.Series)


def mean_intervals(values: np.ndarray, students: np.ndarray, groups: np.ndarray) -> pd.DataFrame:
    """Per group, the mean of `values` with a 95% interval that treats students as the sample.

    One student's attempts are not independent, so the variance is the cluster-robust one of a
    ratio. For 0/1 values it sets the effective size of a Wilson interval, which stays in [0, 1].
    Missing values are left out.
    """
    rows = pd.DataFrame({"value": values, "student": students, "group": groups}).dropna()
    each = rows.groupby(["group", "student"], observed=True)["value"].agg(["sum", "count"])
    totals = each.groupby("group", observed=True).sum()
    n, m = totals["count"], each.groupby("group", observed=True).size()
    mean = totals["sum"] / n
    residual = each["sum"] - each["count"] * mean.reindex(each.index, level="group")
    variance = (residual**2).groupby("group", observed=True).sum() / n**2 * m / (m - 1)
    if rows["value"].isin((0, 1)).all():
        size = (mean * (1 - mean) / variance).where(variance > 0, m).clip(upper=n)
        low, high = wilson(mean, size, 1.959964)
    else:
        half = stdtrit(m - 1, 0.975) * np.sqrt(variance)
        low, high = mean - half, mean + half
    return pd.DataFrame(dict(zip(COLUMNS, (mean, low, high, n, m), strict=True)))


def difference_p(values: np.ndarray, students: np.ndarray, groups: np.ndarray, seed: int) -> float:
    """Return the chance of means as far apart as the groups', if groups had nothing to do with it.

    One row is drawn for each student, so that rows are independent, and the values are shuffled.
    """
    rng, known = np.random.default_rng(seed), np.flatnonzero(np.isfinite(values))
    order = rng.permutation(known)
    rows = order[np.unique(students[order], return_index=True)[1]]
    group, centred = (
        np.unique(groups[rows], return_inverse=True)[1],
        values[rows] - values[rows].mean(),
    )
    sizes = np.bincount(group)

    def spread(numbers: np.ndarray) -> float:
        return float((np.bincount(group, numbers) ** 2 / sizes).sum())

    bar = spread(centred) * (1 - 1e-9) - 1e-12
    reached = sum(spread(rng.permutation(centred)) >= bar for _ in range(SHUFFLES))
    return (1 + reached) / (1 + SHUFFLES)


def wilson(share: Shares, size: Shares, z: float) -> tuple[Shares, Shares]:
    """Return Wilson's interval for a share of `size` trials."""
    z2 = z**2
    centre = (share + z2 / (2 * size)) / (1 + z2 / size)
    half = np.sqrt(z2 * (share * (1 - share) / size + z2 / (4 * size**2))) / (1 + z2 / size)
    return (centre - half).clip(0, share), (centre + half).clip(share, 1)
