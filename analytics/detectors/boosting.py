"""Gradient boosting with trees of depth 2, as scikit-learn fits it, in a tenth of the time.

Nested cross-validation fits it over a hundred times, and scikit-learn sorts anew for each tree.
"""

import numpy as np

from analytics.clustering.kernels import kernel

TREES, RATE, SMALLEST_LEAF = 25, 0.2, 5
_NODES, _DEPTH = 7, 2  # node n has the children 2n + 1 and 2n + 2
_SAME = 1e-7  # values this close are not parted


def boosted(X: np.ndarray, y: np.ndarray, copies: np.ndarray) -> dict[str, np.ndarray]:
    """Return the trees laid end to end, as `Model` holds them."""
    columns = np.ascontiguousarray(X.T, np.float32)
    order = np.argsort(columns, axis=1, kind="stable")
    features, cuts = np.full((TREES, _NODES), -1), np.zeros((TREES, _NODES))
    leaves, scores, node = np.zeros((TREES, _NODES)), np.zeros(len(y)), np.zeros(len(y), np.int64)
    for tree in range(TREES):
        p = 1 / (1 + np.exp(-scores))
        pull = copies * (y - p)
        _grow(columns, order, pull, copies, features[tree], cuts[tree], node)
        curvature = np.bincount(node, copies * p * (1 - p), _NODES)
        leaves[tree] = RATE * np.bincount(node, pull, _NODES) / np.maximum(curvature, 1e-150)
        scores += leaves[tree, node]
    roots, own = np.arange(TREES) * _NODES, np.arange(_NODES)
    children = [roots[:, None] + np.where(features < 0, own, 2 * own + side) for side in (1, 2)]
    return {
        "roots": roots,
        "children": np.reshape(children, (2, -1)),
        "features": features.ravel().clip(0),
        "cuts": cuts.ravel(),
        "leaves": leaves.ravel(),
        "start": np.zeros(1),
    }


@kernel
def _grow(
    columns: np.ndarray,
    order: np.ndarray,
    pull: np.ndarray,
    weights: np.ndarray,
    features: np.ndarray,
    cuts: np.ndarray,
    node: np.ndarray,
) -> None:
    """Fill one tree's `features` and `cuts` (a cell for each node), and each clip's `node`.

    `columns` is features x clips, and `order` sorts each of its rows. `pull` is each clip's
    residual times its weight. A split is the one that most lowers the residuals' squared error.
    """
    for i in range(len(node)):
        node[i] = 0
    for _ in range(_DEPTH):
        whole, best = np.zeros((_NODES, 3)), np.zeros(_NODES)
        for i in range(len(node)):
            whole[node[i], 0] += pull[i]
            whole[node[i], 1] += weights[i]
            whole[node[i], 2] += 1
        for j in range(len(columns)):
            left = np.zeros((_NODES, 4))  # as `whole`, and then the last value seen
            for i in order[j]:
                n, value = node[i], np.float64(columns[j, i])
                enough = min(left[n, 2], whole[n, 2] - left[n, 2]) >= SMALLEST_LEAF
                if enough and value > left[n, 3] + _SAME:
                    gap = left[n, 0] * whole[n, 1] - whole[n, 0] * left[n, 1]
                    sizes = left[n, 1] * (whole[n, 1] - left[n, 1])
                    if gap * gap > best[n] * sizes:
                        best[n], features[n] = gap * gap / sizes, j
                        cuts[n] = (left[n, 3] + value) / 2
                left[n, 0] += pull[i]
                left[n, 1] += weights[i]
                left[n, 2] += 1
                left[n, 3] = value
        for i in range(len(node)):
            n = node[i]
            if features[n] >= 0:
                node[i] = 2 * n + (2 if columns[features[n], i] > cuts[n] else 1)
