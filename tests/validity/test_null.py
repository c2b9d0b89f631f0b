import numpy as np
import pytest

from analytics.validity import null_p_value, shuffle_columns
from tests.reference import planted


def noise(seed, n=80):
    rng = np.random.default_rng(seed)
    return (rng.random((n, 8)) < rng.uniform(0.1, 0.8, 8)).astype(np.float32)


@pytest.mark.parametrize("numeric", [False, True])
def test_p_values_on_noise_are_uniform(numeric):
    def rows(seed):
        return np.random.default_rng(seed).exponential(size=(60, 4)) if numeric else noise(seed)

    p = np.array([null_p_value(rows(seed), seed=seed) for seed in range(400)])
    assert (p <= 0.05).mean() < 0.08
    assert 0.42 < (p <= 0.5).mean() < 0.58


def test_students_who_repeat_themselves_are_not_clusters():
    students = np.arange(40).repeat(4)
    levels = [noise(seed, 40)[students] for seed in range(100)]
    assert np.mean([null_p_value(X, students) <= 0.05 for X in levels]) < 0.12
    assert np.mean([null_p_value(X) <= 0.05 for X in levels]) > 0.9


@pytest.mark.parametrize(("n", "width"), [(30, 9), (5000, 300)])
def test_planted_clusters_beat_every_copy(n, width):
    assert null_p_value(planted(n, width, 3, seed=0)[0], copies=49) == 1 / 50


def test_constant_data_is_no_better_than_its_copies():
    assert null_p_value(np.ones((20, 3))) == 1


def test_shuffling_keeps_each_columns_values():
    X = planted(200, 6, 2, seed=0)[0]
    copy = shuffle_columns(X, seed=0)
    assert (copy.sum(axis=0) == X.sum(axis=0)).all()
    assert abs(np.corrcoef(copy.T)[0, 2]) < 0.25 < np.corrcoef(X.T)[0, 2]
