import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.utils.estimator_checks import check_estimator

from analytics.clustering import ALGORITHMS, ROCK, SOM, KMeans, LatentClasses
from analytics.clustering.patterns import distinct
from analytics.errors import InputError
from tests.reference import planted, same_partition

every = pytest.mark.parametrize("make", [KMeans, SOM, ROCK, LatentClasses])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("make", [KMeans, SOM])
def test_scikit_learn_accepts_the_estimator(make):
    check_estimator(make(3))


@every
@given(X=arrays(bool, (24, 5), fill=st.nothing()), seed=st.integers(0, 99))
def test_row_order_does_not_matter_and_duplicates_stay_together(make, X, seed):
    k = min(3, len(np.unique(X, axis=0)))
    order = np.random.default_rng(seed).permutation(len(X))
    labels = make(k).fit_predict(X)
    assert (make(k).fit_predict(X[order]) == labels[order]).all()
    assert len(np.unique(np.column_stack([X, labels]), axis=0)) == len(np.unique(X, axis=0))
    assert (np.diff(np.bincount(labels)) <= 0).all()


@every
def test_a_weight_counts_as_that_many_rows(make):
    X, _ = planted(60, 9, 3, seed=1, p=0.7)
    weights = np.random.default_rng(0).integers(0, 4, len(X))
    weighted = make(3).fit(X, sample_weight=weights)
    repeated = make(3).fit(X.repeat(weights, axis=0))
    assert (weighted.labels_.repeat(weights) == repeated.labels_).all()
    assert (weighted.labels_[weights == 0] == repeated.predict(X[weights == 0])).all()


def test_the_same_partition_gets_the_same_numbers():
    X, truth = planted(90, 30, 3, seed=2)
    found = [make(3, random_state=s).fit_predict(X) for make in (KMeans, SOM, ROCK) for s in (1, 2)]
    assert same_partition(found[0], truth)
    assert all((labels == found[0]).all() for labels in found)


@every
def test_any_array_or_frame_gives_the_same_clusters(make):
    X, _ = planted(50, 8, 2, seed=3, p=0.7)
    expected = make(3).fit_predict(X)
    for form in (X.astype(bool), X.astype(int).tolist(), np.asfortranarray(X), pd.DataFrame(X)):
        assert (make(3).fit_predict(form) == expected).all()


@pytest.mark.parametrize("make", [KMeans, ROCK, LatentClasses])
def test_more_clusters_than_distinct_rows_is_refused(make):
    with pytest.raises(InputError, match="2 distinct rows"):
        make(3).fit([[0, 1], [1, 0]] * 3)


@pytest.mark.parametrize(
    ("estimator", "X", "message"),
    [
        (KMeans(0), [[0], [1]], "n_clusters"),
        (KMeans(2, init="best"), [[0], [1]], "'best'"),
        (KMeans(2), [[0], [np.nan]], "NaN"),
        (KMeans(2), [[0], [1e200]], "Rescale"),
        (SOM(2, epochs=0), [[0], [1]], "epochs"),
        (ROCK(2, theta=1.5), [[0], [1]], "1.5"),
        (ROCK(2), [[0], [2.5]], "2.5"),
        (LatentClasses(), [[0], [0.5]], "0.5"),
        (LatentClasses("best"), [[0], [1]], "'best'"),
        (LatentClasses(max_clusters=0), [[0], [1]], "max_clusters"),
    ],
)
def test_bad_input_is_named(estimator, X, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(X)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_solution_does_not_depend_on_the_other_ks(name):
    data, _ = distinct(planted(120, 9, 3, seed=4, p=0.6)[0])
    together = ALGORITHMS[name].solve(data, [2, 3, 4, 5], seed=7)
    assert (ALGORITHMS[name].solve(data, [4], seed=7)[0].labels == together[2].labels).all()


def test_a_sample_of_patterns_keeps_their_shares():
    X = np.arange(2000.0)[:, None]
    data, _ = distinct(X, np.where(X[:, 0] < 100, 50.0, 1.0))
    index, weights = data.sample(600, seed=0)
    assert weights[index < 100].sum() == 5000
    assert weights[index >= 100].sum() == pytest.approx(1900, rel=0.15)


@pytest.mark.parametrize(("module", "heavy"), [("settings", "numpy"), ("sweep", "sklearn")])
def test_imports_stay_light(module, heavy):
    code = f"import sys, analytics.strategies.{module}; sys.exit({heavy!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
