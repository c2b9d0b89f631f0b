import json

import numpy as np
import pytest

from analytics.clustering import SOM
from analytics.clustering.kernels import padded
from analytics.clustering.patterns import Patterns
from analytics.clustering.som_kernel import train
from analytics.clustering.som_search import line_grid
from tests.reference import NAMES, load


def check_against_kohonen(X, cases):
    for case in cases:
        fit = SOM(case["k"]).fit(X)
        error = ((X - fit.cluster_centers_[fit.predict(X)]) ** 2).sum(axis=1).mean()
        assert fit.quantization_error_ == pytest.approx(error)
        assert error <= case["qe_squared_mean"]


@pytest.mark.parametrize("name", NAMES)
def test_error_is_no_higher_than_kohonens(name):
    answers = load(name)
    check_against_kohonen(answers["rows"], answers["som_quality"])


@pytest.mark.parametrize("name", ["k4_p90", "k10_p30", "k10_p60", "k10_p90"])
def test_error_is_no_higher_on_larger_data(shared, name):
    X = np.loadtxt(shared / "reference" / f"{name}.csv", delimiter=",", skiprows=1)[:, 1:]
    answers = json.loads((shared / "reference" / f"{name}.json").read_text())
    check_against_kohonen(X, answers["som_quality"])


@pytest.mark.parametrize("name", ["s1", "level_a", "level_b"])
@pytest.mark.parametrize("version", [0, 1], ids=["kohonen 3", "kohonen 2"])
def test_training_equals_kohonen_from_the_same_start_and_order(name, version):
    answers = load(name)
    case, X = answers["som_exact"][version], answers["rows"]
    data, k = Patterns(X, np.ones(len(X)), binary=True), len(case["init"])
    table = np.zeros((X.shape[1], padded(k)))
    table[:, :k] = (case["init"] - data.origin).T
    schedule = np.array([*case["alpha"], *case["radius"]], dtype=float)
    train(data.sparse, table, line_grid(k)[0], np.array(case["row_order"]), schedule, np.zeros(0))
    np.testing.assert_allclose(table[:, :k].T + data.origin, case["codes"], rtol=0, atol=1e-10)


def test_the_first_radius_is_kohonens():
    assert line_grid(6)[1] == pytest.approx(load("level_b")["som_exact"][0]["radius"][0])


def test_the_dissertations_settings_match_kohonens_error():
    answers = load("k4_p30")
    fit = SOM(4, n_init=1, epochs=1000, radius_end=-1, refine=False).fit(answers["rows"])
    expected = answers["som_quality"][-1]["qe_squared_mean"]
    assert fit.quantization_error_ == pytest.approx(expected, rel=0.005)


def test_neighbouring_units_get_neighbouring_codes():
    X = np.linspace(0, 1, 200)[:, None]
    steps = np.diff(SOM(6, epochs=50, n_init=1).fit(X).codes_[:, 0])
    assert (steps > 0).all() or (steps < 0).all()


@pytest.mark.parametrize("refine", [True, False])
def test_six_units_on_three_patterns_report_three_occupied(refine):
    fit = SOM(6, refine=refine, epochs=100).fit(np.eye(3).repeat(5, axis=0))
    assert fit.n_clusters_ == len(set(fit.labels_)) == 3
    assert fit.notes_ == ["SOM filled 3 of its 6 units."]
