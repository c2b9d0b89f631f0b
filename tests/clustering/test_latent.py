import numpy as np
import pandas as pd
import pytest
from scipy.special import betaln, logsumexp

from analytics.clustering import KMeans, LatentClasses
from analytics.clustering.latent_kernel import new_prior
from analytics.clustering.latent_search import Search
from analytics.clustering.patterns import distinct
from analytics.simulation.generator import Cell, generate
from analytics.validity import kappa
from tests.reference import planted


@pytest.mark.parametrize(("k", "published"), [(2, -317.2568), (3, -293.705), (4, -289.2858)])
def test_classical_analysis_reproduces_the_carcinoma_likelihoods(shared, k, published):
    ratings = pd.read_csv(shared / "reference" / "carcinoma.csv") - 1
    for seed in range(5):
        model = LatentClasses(k, prior=False, random_state=seed).fit(ratings)
        assert model.log_likelihood_ == pytest.approx(published, abs=2e-4)
    assert model.aic_ == pytest.approx(2 * (8 * k - 1) - 2 * published, abs=1e-3)
    assert model.bic_ == pytest.approx(np.log(118) * (8 * k - 1) - 2 * published, abs=1e-3)
    assert model.evidence_ == {k: pytest.approx(-model.bic_ / 2, abs=1e-3)}
    assert LatentClasses(max_clusters=5, prior=False).fit(ratings).n_clusters_ == 3


def test_the_evidence_equals_its_formula():
    X, truth = planted(90, 300, 3, seed=0, p=0.8)
    data, index = distinct(X)
    labels = np.empty(len(data), dtype=np.int64)
    labels[index] = truth
    search = Search(data, 0)
    state = search._from(labels, 3, passes=0)
    sizes = np.bincount(truth)
    ones = np.array([(search.flipped != X)[truth == c].sum(axis=0) for c in range(3)])[..., None]
    zeros, (rates, weights) = sizes[:, None, None] - ones, new_prior()
    points = ones * np.log(rates[:-1]) + zeros * np.log1p(-rates[:-1])
    cells = logsumexp(np.dstack([points, betaln(ones + 1, zeros + 1)]), axis=2, b=weights)
    expected = cells.sum() + sizes @ np.log(sizes / 90) - np.log(90)
    assert search.evidence(state) == pytest.approx(expected, abs=0.05)


def test_faint_clusters_are_counted_and_recovered_better_than_by_k_means():
    data = generate(Cell(10, 50, 100, 0.3))
    model = LatentClasses(max_clusters=20).fit(data.X)
    assert (model.n_clusters_, list(model.evidence_)) == (10, list(range(1, 21)))
    assert max(model.evidence_, key=model.evidence_.get) == 10
    assert data.recovery(model.labels_) > data.ceiling() - 0.03
    assert data.recovery(model.labels_) > data.recovery(KMeans(10).fit_predict(data.X)) + 0.02


@pytest.mark.parametrize("n", [30, 300, 30_000])
def test_noise_is_one_cluster(n):
    rng = np.random.default_rng(n)
    model = LatentClasses(max_clusters=4).fit(rng.random((n, 15)) < rng.uniform(0.05, 0.9, 15))
    assert model.n_clusters_ == 1
    assert not model.labels_.any()


@pytest.mark.parametrize("prior", [True, False])
def test_missing_cells_are_left_out_and_not_read_as_zeros(prior):
    X, truth = planted(600, 18, 3, seed=0, p=0.9)
    rng = np.random.default_rng(0)
    half_seen = rng.random((600, 1)) < 0.5  # as zeros, these rows would form classes of their own
    holed = np.where(half_seen & (rng.random(X.shape) < 0.6), np.nan, X)
    model = LatentClasses(max_clusters=6, prior=prior).fit(holed)
    assert model.n_clusters_ == 3
    assert kappa(model.labels_, truth) > 0.95
    assert model.rates_.max(axis=0).mean() == pytest.approx(0.9, abs=0.03)
    assert model.predict_proba([[np.nan] * 18])[0] == pytest.approx(model.shares_)


def test_probabilities_follow_bayes_rule():
    X, _ = planted(200, 6, 2, seed=0, p=0.6)
    model = LatentClasses(2).fit(X)
    joint = model.shares_ * np.where(X[:, None], model.rates_, 1 - model.rates_).prod(axis=2)
    assert model.predict_proba(X) == pytest.approx(joint / joint.sum(axis=1, keepdims=True))
    assert model.log_likelihood_ == pytest.approx(np.log(joint.sum(axis=1)).sum())
    assert (model.predict(X) == model.labels_).all()


@pytest.mark.parametrize("prior", [True, False])
@pytest.mark.parametrize("X", [[[1]], [[0, 0]] * 9, [[np.nan, 1], [np.nan, 0]], [[np.nan]] * 3])
def test_next_to_no_data_is_one_cluster(X, prior):
    model = LatentClasses(prior=prior).fit(X)
    assert model.n_clusters_ == 1
    assert np.isfinite([model.log_likelihood_, *model.evidence_.values()]).all()
