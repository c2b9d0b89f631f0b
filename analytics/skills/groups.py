"""Groups of games with like skill scores: k-means, its stability, and a Gaussian mixture."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.clustering import kmeans_search
from analytics.clustering.patterns import Patterns, distinct, nearest
from analytics.errors import InputError
from analytics.skills.states import normalised
from analytics.tasks import Progress, task_seed
from analytics.validity import kappa

FEWEST_GAMES, MOST_K, MOST_SEARCHED, MOST_MIXED = 10, 20, 2000, 10_000
RUNS, COPIES, ITERATIONS = 10, 10, 120
STABLE = 0.95
_ROUNDING_VARIANCE = 1 / 12  # of whole-number scores; no component can be narrower


@dataclass(frozen=True, eq=False)
class Mixture:
    """A Gaussian mixture after each iteration of EM: that is the first axis of every array."""

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    log_likelihood: np.ndarray

    def memberships(self, scores: np.ndarray, iteration: int = -1) -> np.ndarray:
        """Games x groups: the probability that each game belongs to each."""
        logs = []
        for mean, spread in zip(self.means[iteration], self.covariances[iteration], strict=True):
            root = np.linalg.cholesky(spread)
            distance = (np.linalg.solve(root, (scores - mean).T) ** 2).sum(axis=0)
            logs.append(-distance / 2 - np.log(np.diag(root)).sum())
        return normalised(np.column_stack(logs) + np.log(self.weights[iteration]))


@dataclass(frozen=True, eq=False)
class Groups:
    """`labels` number the games' groups from 0 by rising total score.

    `stability` has each k tried, with the mean and lowest kappa of its runs. `clear` says that
    the groups are stable, and tighter than those that k-means cuts from data with no groups.
    """

    labels: np.ndarray
    centers: np.ndarray
    stability: pd.DataFrame
    clear: bool
    mixture: Mixture

    @property
    def k(self) -> int:
        return len(self.centers)

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=self.k)

    @property
    def profiles(self) -> np.ndarray:
        """Groups x skills: mean scores, from 0 for the lowest group's to 1 for the highest's."""
        low, span = self.centers.min(axis=0), np.ptp(self.centers, axis=0)
        return np.divide(self.centers - low, span, np.full(self.centers.shape, 0.5), where=span > 0)


def starting_k(games: int) -> int:
    return min(max(math.isqrt(games // 2), 2), MOST_K)


def find_groups(
    scores: np.ndarray, k: int | None = None, seed: int = 0, progress: Progress | None = None
) -> Groups | None:
    """Cluster games, into `k` groups or the most that are stable. None if they are too few."""
    X = scores.astype(np.float64)
    data = distinct(X)[0]
    most = min(len(data), MOST_K)
    if len(X) < FEWEST_GAMES or most < 2:
        return None
    if k is not None and not 2 <= k <= most:
        raise InputError(f"k must be from 2 to {most} for these games, not {k}.")
    # Sorted first, so that no draw depends on the order of the games.
    drawn = X[np.lexsort(X.T)][np.random.default_rng(task_seed(seed)).permutation(len(X))]
    sample = drawn[:MOST_SEARCHED]
    ks = sorted({*range(2, min(starting_k(len(X)), most) + 1), k or 2}, reverse=True)
    rows = []
    for done, size in enumerate(ks, start=1):
        kappas = _runs(sample, size, task_seed(seed, size))
        rows.append((size, np.mean(kappas), min(kappas)))
        if progress:
            progress(done, len(ks))
    stability = pd.DataFrame(rows, columns=["k", "kappa", "lowest"])
    stable = stability.loc[stability["kappa"] >= STABLE, "k"].tolist()
    tight = (size for size in stable if k in (None, size) and _tight(sample, size, seed))
    best = next(tight, None)
    k = k or best or int(stability["k"][stability["kappa"].idxmax()])
    centers = _centers(data, k, task_seed(seed, k))
    centers = centers[np.argsort(centers.sum(axis=1), kind="stable")]
    mixture = _mixture(drawn[:MOST_MIXED], centers)
    return Groups(nearest(X, centers), centers, stability, best is not None, mixture)


def _centers(data: Patterns, k: int, seed: int, quick: bool = False) -> np.ndarray:
    fit = kmeans_search.fit(data, min(k, len(data)), seed, 5 if quick else None, refine=not quick)
    return fit.model["centers"]


def _runs(X: np.ndarray, k: int, seed: int) -> list[float]:
    """Kappa between the groups of all games and those of each run on a resample of them."""
    rng = np.random.default_rng(seed)
    labels = nearest(X, _centers(distinct(X)[0], k, seed))
    resamples = (distinct(X[rng.integers(len(X), size=len(X))])[0] for _ in range(RUNS))
    runs = (nearest(X, _centers(data, k, int(rng.integers(2**31)), True)) for data in resamples)
    return [float(np.nan_to_num(kappa(labels, run))) for run in runs]


def _tight(X: np.ndarray, k: int, seed: int) -> bool:
    """Whether k groups leave far less spread in X than in bell-shaped or flat clouds like it."""

    def left(rows: np.ndarray) -> float:
        centers = _centers(distinct(rows)[0], k, task_seed(seed, k), True)
        return ((rows - centers[nearest(rows, centers)]) ** 2).sum() / rows.var(axis=0).sum()

    rng = np.random.default_rng(task_seed(seed, k, "null"))
    X = X + rng.random(X.shape)  # or each of a few whole numbers would pass for a cluster
    own = left(X)
    spreads = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)
    shape = (len(X), len(spreads))
    for draw in (rng.normal, rng.uniform):
        clouds = (draw(size=shape) for _ in range(COPIES))
        theirs = [left(cloud / cloud.std(axis=0) * spreads) for cloud in clouds]
        if own > np.mean(theirs) - 3 * np.std(theirs, ddof=1):
            return False
    return True


def _mixture(X: np.ndarray, centers: np.ndarray) -> Mixture:
    """Start as k-means sees the groups, equal and round, and record each step of EM."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    k, width = centers.shape
    variance = ((X - centers[nearest(X, centers)]) ** 2).mean() + _ROUNDING_VARIANCE
    weights, rounds = np.full(k, 1 / k), np.tile(np.eye(width), (k, 1, 1))
    model = GaussianMixture(
        k,
        reg_covar=_ROUNDING_VARIANCE,
        max_iter=1,
        init_params="random_from_data",
        weights_init=weights,
        means_init=centers,
        precisions_init=rounds / variance,
        random_state=0,
        warm_start=True,
    )
    steps, fits = [(weights, centers, rounds * variance)], list[float]()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        while len(steps) <= ITERATIONS and (len(fits) < 2 or abs(fits[-1] - fits[-2]) > 1e-4):
            # The bound is the likelihood of the parameters that this iteration started from.
            fits.append(model.fit(X).lower_bound_)
            steps.append((model.weights_.copy(), model.means_.copy(), model.covariances_.copy()))
    weights, means, covariances = map(np.array, zip(*steps, strict=True))
    return Mixture(weights, means, covariances, np.array([*fits, model.score(X)]))
