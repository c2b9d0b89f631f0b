"""Whether clusters are found again in other data (Hennig's cluster-wise stability)."""

import numpy as np


def best_jaccard(labels: np.ndarray, again: np.ndarray, weights: np.ndarray, k: int) -> np.ndarray:
    """Return, for each of the k clusters in `labels`, its best Jaccard overlap with one in `again`.

    Both number the same rows from 0. A cluster with no rows among them scores 0.
    """
    # No kernel here: an export calls this, and must not wait for numba to load.
    height, width = int(labels.max()) + 1, int(again.max()) + 1
    cells = labels.astype(np.int64) * width + again
    table = np.bincount(cells, weights, height * width).reshape(height, width)
    either = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    scores = np.zeros(k)
    scores[: len(table)] = (table / np.maximum(either, 1e-300)).max(axis=1)
    return scores
