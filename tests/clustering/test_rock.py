import json
import tracemalloc
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from analytics.clustering import ROCK
from analytics.validity import kappa
from tests.reference import NAMES, load, planted, same_partition


def check_prediction(fit, case, X, expected):
    theirs = dict(zip(fit.labels_, case["labels"], strict=True)) | {-1: None}
    for row, (ours, label) in enumerate(zip(fit.predict(X), expected["labels"], strict=True)):
        assert theirs[ours] == label or row in np.atleast_1d(expected["tied_rows"])


def check_against_cba(X, holdout, answers):
    cases = [case for case in answers["rock"] + answers["rock_search"] if case.get("order_stable")]
    assert cases
    for case in cases:
        theta = None if case.get("reached_k") else case["theta"]
        fit = ROCK(case["k"], theta, merge_duplicates=False).fit(X)
        assert fit.theta_ == pytest.approx(case["theta"])
        assert same_partition(fit.labels_, case["labels"])
        for expected in case.get("predict", [])[:1]:
            check_prediction(fit, case, holdout, expected)


@pytest.mark.parametrize("name", NAMES)
def test_equals_cba(name):
    answers = load(name)
    check_against_cba(answers["rows"], answers["holdout"], answers)


@pytest.mark.parametrize("name", ["k4_p90", "k10_p30", "k10_p60", "k10_p90"])
def test_equals_cba_on_larger_data(shared, name):
    X, holdout = (
        pd.read_csv(shared / "reference" / f"{name}{end}").drop(columns="true").to_numpy()
        for end in (".csv", ".holdout.csv")
    )
    check_against_cba(X, holdout, json.loads((shared / "reference" / f"{name}.json").read_text()))


@pytest.mark.parametrize("merge_duplicates", [False, True])
@pytest.mark.parametrize(("name", "answer"), [("votes", "Class"), ("mushroom", "class")])
def test_equals_cba_on_public_data(shared, name, answer, merge_duplicates):
    table = pd.read_csv(shared / "reference" / f"{name}.csv", dtype=str)
    X = pd.get_dummies(table.drop(columns=answer)).to_numpy()
    case = json.loads((shared / "reference" / f"{name}.json").read_text())["cba"]
    fit = ROCK(case["k"], case["theta"], merge_duplicates=merge_duplicates).fit(X)
    assert same_partition(fit.labels_, case["labels"])
    assert f"{case['n_clusters']} clusters are left" in fit.notes_[0]
    if "fitted" in case:
        check_prediction(fit, case, X, case["fitted"])


def by_the_definition(X, k, theta, merge_duplicates):
    """ROCK row by row, with no shortcuts."""

    def near(i, j):
        either = int((X[i] | X[j]).sum())
        return i != j and (Fraction(int((X[i] & X[j]).sum()), either) if either else 1) >= theta

    neighbours = np.array([[near(i, j) for j in range(len(X))] for i in range(len(X))], dtype=int)
    links, e = neighbours @ neighbours, 1 + 2 * (1 - float(theta)) / (1 + float(theta))
    start = np.unique(X, axis=0, return_inverse=True)[1] if merge_duplicates else np.arange(len(X))
    clusters = [list(np.flatnonzero(start == c)) for c in range(start.max() + 1)]

    def goodness(pair):
        a, b = (clusters[c] for c in pair)
        return links[np.ix_(a, b)].sum() / ((len(a) + len(b)) ** e - (len(a) ** e + len(b) ** e))

    while len(clusters) > k:
        a, b = max(combinations(range(len(clusters)), 2), key=goodness)
        if goodness((a, b)) == 0:
            break
        clusters[a] += clusters.pop(b)
    return [next(c for c, rows in enumerate(clusters) if i in rows) for i in range(len(X))]


@pytest.mark.parametrize("merge_duplicates", [False, True])
@given(
    X=arrays(bool, (16, 5), fill=st.nothing()), k=st.integers(1, 5), twentieths=st.integers(1, 19)
)
def test_equals_the_definition_ties_included(merge_duplicates, X, k, twentieths):
    k = min(k, len(np.unique(X, axis=0)))
    labels = ROCK(k, twentieths / 20, merge_duplicates=merge_duplicates).fit_predict(X)
    assert same_partition(
        labels, by_the_definition(X, k, Fraction(twentieths, 20), merge_duplicates)
    )


@given(X=arrays(bool, (20, 7), fill=st.nothing()), k=st.integers(1, 6))
def test_the_search_takes_the_first_theta_that_reaches_k(X, k):
    k = min(k, len(np.unique(X, axis=0)))
    fits = (ROCK(k, twentieths / 20).fit(X) for twentieths in range(19, 0, -1))
    first = next((fit for fit in fits if fit.n_clusters_ == k), ROCK(k, 0.05).fit(X))
    found = ROCK(k).fit(X)
    assert found.theta_ == first.theta_
    assert (found.labels_ == first.labels_).all()


def test_all_zero_rows_neighbour_only_each_other():
    fit = ROCK(1, 0.5).fit([[0, 0, 0], [0, 0, 0], [1, 0, 1]])
    assert fit.labels_.tolist() == [0, 0, 1]
    assert fit.predict([[0, 0, 0], [0, 1, 0], [1, 0, 1]]).tolist() == [0, -1, -1]


def test_the_ends_of_a_chain_are_linked_and_the_middle_is_not():
    assert ROCK(1, 0.5).fit_predict([[1, 0], [1, 1], [0, 1]]).tolist() == [0, 1, 0]


def test_30000_distinct_rows_are_sampled_and_it_says_so():
    X, truth = planted(30_000, 120, 3, seed=0, p=0.8)
    assert len(np.unique(np.packbits(X != 0, axis=1), axis=0)) == 30_000
    ROCK(3, max_patterns=20).fit(X[:50])  # so that compiling is not counted
    tracemalloc.start()
    fit = ROCK(3, 0.4).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 450e6
    assert "sample of 8,192 of the 30,000" in fit.notes_[0]
    assert fit.labels_.min() == 0
    assert kappa(fit.labels_, truth) > 0.99
