import numpy as np
import pytest
from sklearn.metrics import davies_bouldin_score, silhouette_samples

from analytics.errors import InputError
from analytics.validity import dbi, silhouette
from tests.reference import NAMES, load, planted


@pytest.mark.parametrize("name", NAMES)
def test_dbi_equals_r(name):
    answers = load(name)
    for case in answers["kmeans_best"]:
        assert dbi(answers["rows"], case["labels"]) == pytest.approx(case["dbi"])


@pytest.mark.parametrize("seed", range(10))
def test_weighted_measures_equal_scikit_learn_on_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    X, labels, weights = rng.normal(size=(15, 3)), rng.integers(6, size=15), rng.integers(1, 4, 15)
    repeated = X.repeat(weights, axis=0), labels.repeat(weights)
    names = np.array(list("qzbmak"))[labels]
    assert dbi(X, names, weights) == pytest.approx(davies_bouldin_score(*repeated), abs=1e-6)
    ours = silhouette(X, names, weights).repeat(weights)
    np.testing.assert_allclose(ours, silhouette_samples(*repeated), atol=1e-6)


@pytest.mark.parametrize("labels", [[0, 0, 1, 1], [0, 0, 0, 0], [-1, -1, -1, -1]])
def test_dbi_is_undefined_without_two_distinct_centres(labels):
    assert np.isnan(dbi([[0, 1], [1, 0], [0, 1], [1, 0]], labels))


def test_dbi_is_undefined_for_single_rows_but_zero_for_pure_clusters():
    assert np.isnan(dbi([[0], [1]], [0, 1]))
    assert dbi([[0], [1]], [0, 1], [2, 3]) == 0


def test_unassigned_rows_are_left_out():
    X, labels = [[0], [2], [10], [12], [99]], [0, 0, 1, 1, -1]
    assert dbi(X, labels) == pytest.approx(0.2)
    np.testing.assert_allclose(silhouette(X, labels), [9 / 11, 7 / 9, 7 / 9, 9 / 11, np.nan])
    assert np.isnan(silhouette(X, [0] * 5)).all()


def test_the_sampled_silhouette_is_close():
    X, truth = planted(4000, 40, 3, seed=0, p=0.6)
    assert np.abs(silhouette(X, truth) - silhouette_samples(X, truth)).max() < 0.03


def test_bad_input_is_named():
    with pytest.raises(InputError, match="missing"):
        dbi([[0], [np.nan]], [0, 1])
    with pytest.raises(InputError, match="rows x variables"):
        dbi([0, 1], [0, 1])
