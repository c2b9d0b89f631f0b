import numpy as np
import pytest

from analytics.clustering.patterns import distinct
from analytics.validity.evidence import Bins


def test_one_cluster_worked_by_hand():
    # Two heads and a tail, in that order, under Beta(a, a): a (a + 1) a / (2a (2a + 1) (2a + 2)).
    chances = [a * (a + 1) * a / (2 * a * (2 * a + 1) * (2 * a + 2)) for a in (0.1, 0.5, 0.5)]
    data, _ = distinct(np.array([[4.0], [4.0], [9.0]]))
    assert Bins(data).evidence(np.zeros(2, dtype=int)) == pytest.approx(np.log(np.mean(chances)))


def test_only_the_order_of_a_variables_values_counts():
    rng = np.random.default_rng(0)
    X = rng.normal(3 * (np.arange(200) % 2)[:, None], size=(200, 4))
    data, stretched = distinct(X)[0], distinct(np.exp(X))[0]
    labels = (data.rows.sum(axis=1) > 6).astype(int)
    assert Bins(data).evidence(labels) == Bins(stretched).evidence(labels)
    assert Bins(data).evidence(labels) > Bins(data).evidence(0 * labels) + 100
