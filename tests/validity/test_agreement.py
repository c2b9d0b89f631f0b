import json
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from analytics.errors import InputError
from analytics.validity import adjusted_rand, cohen_kappa, kappa, matched_table
from tests.reference import FOLDER, NAMES, load

TABLES = json.loads((FOLDER / "kappa_tables.json").read_text())
pairs = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=14)


@pytest.mark.parametrize("case", TABLES, ids=lambda case: case["name"])
def test_the_dissertations_tables(case):
    table = np.array(case["table"])
    a, b = np.indices(table.shape).reshape(2, -1)
    assert np.trace(matched_table(a, b, table.ravel())) == case["agree_optimal"]
    assert kappa(a, b, table.ravel()) >= case["kappa_optimal"] - 1e-12  # higher where matches tie
    assert cohen_kappa(table) == pytest.approx(case["kappa_psych"])


def test_table_6():
    assert round(kappa([0, 0, 1, 1], [0, 1, 0, 1], [39, 16, 4, 50]), 2) == 0.63


@pytest.mark.parametrize("name", NAMES)
def test_equals_r_against_the_truth(name):
    answers = load(name)
    for case in answers["kmeans_best"] + answers["rock"]:
        both = case["labels"], answers["truth"]
        assert adjusted_rand(*both) == pytest.approx(case["ari"])
        assert np.trace(matched_table(*both)) == case["agree_optimal"]
        if case.get("kappa_optimal") is not None:
            assert kappa(*both) == pytest.approx(case["kappa_optimal"])


@given(pairs)
def test_kappa_is_the_best_of_every_match(rows):
    a, b = np.array(rows).T
    size = max(len(set(a)), len(set(b)))
    table = np.zeros((size, size))
    np.add.at(table, tuple(np.unique(side, return_inverse=True)[1] for side in (a, b)), 1)
    matches = [table[:, order] for order in permutations(range(size))]
    best = max(matches, key=lambda t: (np.trace(t), -t.sum(axis=0) @ t.sum(axis=1)))
    assert kappa(a, b) == pytest.approx(cohen_kappa(best), nan_ok=True)


@pytest.mark.parametrize("measure", [kappa, adjusted_rand])
@given(pairs, st.permutations("wxyz"))
def test_names_argument_order_and_weights_do_not_matter(measure, rows, names):
    a, b = np.array(rows).T
    expected = pytest.approx(measure(a, b), nan_ok=True)
    assert measure(b, a) == expected
    assert measure([names[label] for label in a], b) == expected
    unique, counts = np.unique(rows, axis=0, return_counts=True)
    assert measure(*unique.T, counts) == expected


@given(pairs)
def test_adjusted_rand_equals_scikit_learn(rows):
    a, b = np.array(rows).T
    assert adjusted_rand(a, b) == pytest.approx(adjusted_rand_score(a, b))


def test_swapped_numbers_agree_and_one_cluster_is_undefined():
    assert kappa([0, 0, 1, 1], [1, 1, 0, 0]) == 1
    assert np.isnan(kappa([0, 0], [0, 0]))
    assert np.isnan(kappa([], []))


def test_unassigned_rows_are_not_left_out():
    assert kappa([0, 0, 1, -1], [0, 0, 1, 1]) == pytest.approx(0.6)


def test_the_table_keeps_names_and_puts_the_unmatched_last():
    table = matched_table(list("aaabbc"), [9, 9, 9, 7, 7, 7])
    assert (list(table.index), list(table.columns)) == (["a", "b", "c"], [9, 7])
    assert table.to_numpy().tolist() == [[3, 0], [0, 2], [0, 1]]


def test_fractional_counts():
    assert cohen_kappa([[0.4, 0.1], [0.1, 0.4]]) == pytest.approx(0.6)


def test_bad_input_is_named():
    with pytest.raises(InputError, match="2 rows but 3 labels"):
        kappa([0, 1], [0, 1, 1])
    with pytest.raises(InputError, match="negative"):
        kappa([0, 1], [0, 1], [1, -1])
    with pytest.raises(InputError, match="square"):
        cohen_kappa([[1, 2, 3]])
