import numpy as np

from analytics.strategies.level_data import LevelData
from analytics.strategies.settings import Settings
from analytics.strategies.stability import stability
from analytics.strategies.sweep import fit_level
from tests.reference import planted


def measure(X, students, algorithm, k):
    data, settings = LevelData.of_array("1", X, students=students), Settings(k_max=k)
    fit = fit_level(data, settings)
    return stability(fit, fit.solution(algorithm, k), data, settings)


def test_clusters_in_noise_are_not_and_row_order_does_not_matter():
    X = (np.random.default_rng(0).random((150, 15)) < 0.4).astype(np.float32)
    students = np.arange(150) // 2
    scores = measure(X, students, "kmeans", 4)
    assert scores.mean() < 0.6
    assert (measure(X[::-1], students[::-1], "kmeans", 4) == scores).all()


def test_a_cluster_made_by_one_student_is_not_stable():
    X = np.zeros((120, 20), dtype=np.float32)
    X[:100, :10], X[100:, 10:] = planted(100, 10, 2, seed=0)[0], 1
    assert measure(X, np.arange(120), "kmeans", 3)[2] == 1
    assert measure(X, np.minimum(np.arange(120), 100), "kmeans", 3)[2] < 0.9
