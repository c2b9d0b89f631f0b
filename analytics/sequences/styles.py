"""Working styles: students or groups clustered on how much of each activity they show."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analytics.clustering import ALGORITHMS
from analytics.clustering.patterns import distinct
from analytics.sequences.mirror import Mirror
from analytics.strategies import sweep
from analytics.strategies.choosing import agreed
from analytics.strategies.level_data import LevelData
from analytics.strategies.results import LevelFit
from analytics.strategies.settings import Settings
from analytics.validity import silhouette
from analytics.wording import count, listing

MOST_KINDS = 12
MOST_FITTED = 3000
FEWEST = 4
LEAST_SILHOUETTE = 0.5
"""Below this, clusters overlap too much to be called styles."""
COPIES = 19


@dataclass(frozen=True, eq=False)
class Styles:
    """`table` has a row per group or member: its features and, if there are styles, `style`.

    `centres` has the styles' mean features, and `clear` says that the clusters passed the checks.
    """

    table: pd.DataFrame
    centres: pd.DataFrame
    clear: bool
    finding: str
    silhouette: float = np.nan

    @property
    def make_up(self) -> pd.DataFrame:
        """Groups x styles: how many members have each."""
        return pd.crosstab(self.table["group"], self.table["style"])


def features(mirror: Mirror, unit: str) -> pd.DataFrame:
    """Return counts for each member or, per member, for each group, which also has its balance."""
    members, table = mirror.members, mirror.kinds(MOST_KINDS)
    table.columns = [f"{kind.replace('_', ' ') or 'other'} events" for kind in table.columns]
    for name in ("active_days", "responses_given"):
        if name in members and members[name].nunique() > 1:
            table[name.replace("_", " ")] = members[name]
    table.index = pd.MultiIndex.from_frame(members[["group", "student"]])
    if unit == "student":
        return table
    table = table.groupby("group", observed=True).mean()
    return table.assign(balance=mirror.groups.set_index("group")["balance"].fillna(1))


def working_styles(
    mirror: Mirror, unit: str = "student", k: int | None = None, seed: int = 0
) -> Styles:
    """Cluster each "student" or "group" with k-means and SOM; `k` forces k-means at that k."""
    table = features(mirror, unit)
    n, names = len(table), list(table.columns)
    X = np.log1p(table.to_numpy(np.float32))
    settings = Settings(
        seed=seed,
        k_max=min(max(n // 3, 2), 6),
        rare=0,
        min_attempts=FEWEST,
        min_students=FEWEST,
        min_variables=2,
        null_copies=0,
    )
    order = np.lexsort(X.T)  # so that neither ids nor their order decide the sample
    rows = np.sort(np.random.default_rng(seed).permutation(n)[:MOST_FITTED])
    everyone = LevelData.of_array(unit, X, range(len(names)), names=names)
    fit = sweep.fit_level(replace(everyone.rows(order[rows]), students=rows), settings)

    def without(why: str) -> Styles:
        return Styles(table.reset_index(), table[:0], False, f"No clear styles of {unit}: {why}.")

    if fit.status == "skipped":
        return without(f"there are too few {unit}s, or they are too alike")
    confirmed = agreed(fit.agreements, settings.min_kappa)
    asked = k and sweep.solve(fit, "kmeans", min(k, len(fit.patterns)), None, settings)
    options = [asked] if asked else [s for s in fit.solutions if (s.algorithm, s.k) in confirmed]
    if not options:
        return without("k-means and SOM do not agree on any")
    widths = [_width(fit.patterns, s.labels, fit.weights) for s in options]
    # The widest split is nearly always "active or not"; a finer one almost as good says more.
    bar = min(max(max(widths) - 0.05, LEAST_SILHOUETTE), max(widths))
    good = [pair for pair in zip(options, widths, strict=True) if pair[1] >= bar]
    solution, width = max(good, key=lambda pair: (pair[0].k, pair[1]))
    clear = width >= LEAST_SILHOUETTE and _beats_one_cloud(fit, solution.k, width, seed)
    if not clear and not asked:
        return without("they shade into one another")
    labels = sweep.assign(fit, solution, everyone)
    scores = (
        pd.DataFrame(2 * fit.scaled(everyone.on(fit.variables).X), columns=fit.variables)
        .groupby(labels)
        .mean()
    )
    titles = [f"{i + 1}. {_name(row)}" for i, (_, row) in enumerate(scores.iterrows())]
    style = pd.Categorical.from_codes(scores.index.get_indexer(labels), pd.Index(titles))
    told = (
        f"The {count(n, unit)} fall into {len(titles)} working styles, from "
        f"{count(np.bincount(labels).max(), unit)} in the largest to {np.bincount(labels).min():,}."
    )
    if not clear:
        told = f"The {len(titles)} styles asked for shade into one another."
    elif n < 15:
        told += f" With so few {unit}s this describes them and predicts nothing."
    centres = table.groupby(style, observed=True).mean()
    return Styles(table.assign(style=style).reset_index(), centres, clear, told, width)


def _width(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> float:
    return float(np.average(silhouette(rows, labels, weights), weights=weights))


def _beats_one_cloud(fit: LevelFit, k: int, width: float, seed: int) -> bool:
    """Whether clusters are better separated than in every normal cloud of the same shape.

    Shuffling columns is no test here: counts vary together just because some students do more.
    """
    rng, shape = np.random.default_rng(seed), np.cov(fit.patterns.T, fweights=fit.weights)
    for _ in range(COPIES):
        cloud = rng.multivariate_normal(np.zeros(len(shape)), shape, min(fit.n_attempts, 300))
        data = distinct(cloud.astype(np.float32))[0]
        [clusters] = ALGORITHMS["kmeans"].solve(data, [k], seed)
        if _width(data.rows, clusters.labels) >= width:
            return False
    return True


def _name(scores: pd.Series) -> str:
    """Describe a style by the features on which it is furthest from the mean."""
    if scores.mean() < -2:
        return "Almost nothing"
    if (scores < -0.3).mean() > 0.8:
        return "Little of everything"
    if (scores > 0.3).mean() > 0.8:
        return "Much of everything"
    far = scores[scores.abs().nlargest(2).index]
    parts = [f"{'high' if z > 0 else 'low'} {name}" for name, z in far.items() if abs(z) > 0.3]
    text = listing(parts) or "near the average"
    return text[0].upper() + text[1:]
