"""A two-dimensional SOM for looking at a level: our kernel trains it, MiniSom reads it."""

from dataclasses import dataclass

import numpy as np
from minisom import MiniSom

from analytics.clustering.kernels import kernel

SIDE, STEPS, RATE = 7, 6000, 0.5


@dataclass(frozen=True, eq=False)
class SomMap:
    """Per unit: the attempts it wins, and its mean distance to its neighbours (at most 1).

    `clusters` holds the commonest cluster (from 1) among the attempts that it wins.
    """

    hits: np.ndarray
    u_matrix: np.ndarray
    clusters: np.ndarray


@kernel
def train_map(
    codes: np.ndarray, X: np.ndarray, order: np.ndarray, sigma: float, rate: float
) -> None:
    """Train `codes` (rows x columns x d) in place on the rows `order` of `X`.

    The neighbourhood is Gaussian, and both it and the rate decay as in MiniSom's defaults.
    """
    height, width, d = codes.shape
    for t, row in enumerate(order):
        best, best_i, best_j = np.inf, 0, 0
        for i in range(height):
            for j in range(width):
                distance = 0.0
                for v in range(d):
                    distance += (X[row, v] - codes[i, j, v]) ** 2
                if distance < best:
                    best, best_i, best_j = distance, i, j
        decay = 1 + t / (len(order) / 2)
        spread = 2 * (sigma / decay) ** 2
        for i in range(height):
            for j in range(width):
                pull = rate / decay * np.exp(-((i - best_i) ** 2 + (j - best_j) ** 2) / spread)
                for v in range(d):
                    codes[i, j, v] += pull * (X[row, v] - codes[i, j, v])


def som_map(patterns: np.ndarray, weights: np.ndarray, labels: np.ndarray, seed: int = 0) -> SomMap:
    """Map distinct rows, each drawn in proportion to its weight."""
    X = np.array(patterns, dtype=np.float64, order="C")
    som = MiniSom(SIDE, SIDE, X.shape[1], random_seed=seed)
    order = np.random.default_rng(seed).choice(len(X), STEPS, p=weights / weights.sum())
    train_map(som.get_weights(), X, order, SIDE / 3, RATE)
    winners = np.array([som.winner(row) for row in X])
    hits = np.zeros((SIDE, SIDE, labels.max() + 1))
    np.add.at(hits, (*winners.T, labels), weights)
    return SomMap(hits.sum(axis=2), som.distance_map(scaling="mean"), hits.argmax(axis=2) + 1)
