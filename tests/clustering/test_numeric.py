import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from analytics.clustering import ALGORITHMS
from analytics.clustering.patterns import distinct
from analytics.validity import kappa

every = pytest.mark.parametrize("name", ["gaussian", "ward", "bisecting"])


def blobs(n, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=n)
    return rng.normal(8 * np.eye(3)[truth]), truth


@every
@pytest.mark.parametrize("n", [150, 20_000])
def test_groups_are_found_and_new_rows_placed_by_plain_arrays(name, n):
    (X, truth), (new, new_truth) = blobs(n), blobs(100, seed=1)
    data, index = distinct(X)
    [clusters] = ALGORITHMS[name].solve(data, [3], seed=0)
    labels = np.append(clusters.labels[index], ALGORITHMS[name].assign(data, clusters, new))
    assert kappa(labels, np.append(truth, new_truth)) > 0.99
    assert all(array.dtype == np.float64 for array in clusters.model.values())


@every
def test_as_many_clusters_as_patterns_and_a_constant_variable(name):
    data, _ = distinct(np.array([[0.0, 7], [3, 7], [6, 7]]), np.array([3.0, 2, 1]))
    assert ALGORITHMS[name].solve(data, [3], seed=0)[0].labels.tolist() == [0, 1, 2]


def test_ward_equals_scipy_on_repeated_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 3)).repeat(rng.integers(1, 6, 40), axis=0)
    data, index = distinct(X)
    for k, clusters in enumerate(ALGORITHMS["ward"].solve(data, range(2, 9), seed=0), 2):
        assert kappa(clusters.labels[index], fcluster(linkage(X, "ward"), k, "maxclust")) == 1


def test_the_mixture_follows_unequal_spreads_where_k_means_cannot():
    truth = np.arange(600) % 2
    X = np.random.default_rng(0).normal(2.5 * truth[:, None], 0.3 + 1.7 * truth[:, None], (600, 3))
    data, index = distinct(X)
    found = {n: ALGORITHMS[n].solve(data, [2], 0)[0].labels[index] for n in ("gaussian", "kmeans")}
    assert kappa(found["gaussian"], truth) > 0.95 > 0.85 > kappa(found["kmeans"], truth)
