import json

import numpy as np
import pytest
from sklearn.cluster import KMeans as Lloyd

from analytics.clustering import KMeans
from tests.reference import NAMES, load, planted, same_partition


def sum_of_squares(X, labels):
    return sum(((X[labels == c] - X[labels == c].mean(axis=0)) ** 2).sum() for c in set(labels))


def check_against_r(X, cases):
    for case in cases:
        for seed in range(3):
            fit = KMeans(case["k"], random_state=seed).fit(X)
            assert fit.inertia_ == pytest.approx(sum_of_squares(X, fit.labels_))
            assert fit.inertia_ <= 1.0005 * case["wss"]
            assert (fit.predict(X) == fit.labels_).all()


@pytest.mark.parametrize("name", NAMES)
def test_as_good_as_2000_starts_in_r(name):
    answers = load(name)
    check_against_r(answers["rows"], answers["kmeans_best"])


@pytest.mark.parametrize("name", ["k4_p90", "k10_p30", "k10_p60", "k10_p90"])
def test_as_good_as_r_on_larger_data(shared, name):
    X = np.loadtxt(shared / "reference" / f"{name}.csv", delimiter=",", skiprows=1)[:, 1:]
    check_against_r(
        X, json.loads((shared / "reference" / f"{name}.json").read_text())["kmeans_best"]
    )


def test_one_plain_start_ends_where_no_single_move_helps():
    X = np.random.default_rng(0).normal(size=(40, 3))
    fit = KMeans(4, init="random", n_init=1, refine=False).fit(X)
    for row in range(len(X)):
        for cluster in range(4):
            moved = fit.labels_.copy()
            moved[row] = cluster
            assert sum_of_squares(X, moved) >= fit.inertia_ - 1e-9


def test_35_clear_clusters_are_all_found():
    X, truth = planted(1400, 700, 35, seed=0, p=0.9)
    assert same_partition(KMeans(35).fit_predict(X), truth)


def test_large_data_searched_on_a_sample_is_no_worse_than_scikit_learn():
    X = planted(15_000, 60, 6, seed=0, p=0.4)[0].astype(float)
    assert KMeans(6).fit(X).inertia_ <= Lloyd(6, n_init=3, random_state=0).fit(X).inertia_


def test_numbers_far_from_zero_lose_no_precision():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=90)
    X = 1e9 + truth[:, None] + rng.normal(0, 0.05, (90, 2))
    assert same_partition(KMeans(3).fit_predict(X), truth)


def test_one_cluster_and_one_per_row():
    X = np.array([[0.0, 0], [0, 2], [4, 0]])
    assert KMeans(1).fit(X).inertia_ == pytest.approx(40 / 3)
    assert KMeans(3).fit(X).inertia_ == pytest.approx(0, abs=1e-12)
