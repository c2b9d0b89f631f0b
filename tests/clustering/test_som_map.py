import numpy as np
import pytest
from minisom import MiniSom

from analytics.clustering.som_map import som_map, train_map


@pytest.mark.parametrize("seed", range(4))
def test_the_kernel_trains_as_minisom_does(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((60, 5)) if seed % 2 else (rng.random((60, 5)) < 0.4) * 1.0
    order = rng.integers(60, size=500)
    theirs = MiniSom(4, 6, 5, sigma=1.5, learning_rate=0.4, random_seed=seed)
    ours = theirs.get_weights().copy()
    theirs.train(X[order], len(order))
    train_map(ours, X, order, 1.5, 0.4)
    assert np.allclose(ours, theirs.get_weights(), atol=1e-9)


def test_two_groups_lie_apart_with_a_ridge_between():
    patterns, weights = np.array([[1, 1, 0, 0], [0, 0, 1, 1]]), np.array([30, 10])
    found = som_map(patterns, weights, np.array([0, 1]))
    used = found.hits > 0
    assert sorted(zip(found.clusters[used], found.hits[used], strict=True)) == [(1, 30), (2, 10)]
    assert found.u_matrix[used].max() < 0.1
