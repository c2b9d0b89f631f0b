from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, norm
from sklearn.base import clone

import analytics as pl

PUBLISHED = {3: -40581.34, 4: -35169.18, 5: -31930.58, 6: -30594.50, 7: -29460.23, 8: -28952.77}
ITEMS = ["w", "d", "cw", "cd", "cb"]


@pytest.fixture(scope="module")
def balance(shared):
    table = pd.read_csv(shared / "logs/balance-scale/balance8.csv").sort_values(["id", "time"])
    right, shown = (table[[item + end for item in ITEMS]].to_numpy() for end in "cs")
    return right, [8] * table["id"].nunique(), shown


def chain(rng, students=80, turns=6):
    states = np.empty((students, turns), int)
    states[:, 0] = rng.integers(2, size=students)
    for t in range(1, turns):
        states[:, t] = states[:, t - 1] ^ (rng.random(students) < 0.1)
    return states.ravel(), [turns] * students


@pytest.mark.parametrize("k", PUBLISHED)
def test_the_published_log_likelihoods_are_reached(balance, k):
    fits = [pl.LatentTransitions(k, prior=False, random_state=s).fit(*balance) for s in range(3)]
    assert min(fit.log_likelihood_ for fit in fits) >= PUBLISHED[k] - 0.01


def test_five_states_are_sieglers_rules(balance):
    fit = pl.LatentTransitions(5, prior=False).fit(*balance)
    rules = np.array([[1, 0.02, 1, 0, 0], [1, 0.86, 0.97, 0.08, 0.02], [1, 0.98, 0.03, 0.9, 0.92]])
    one, two, addition = found = np.abs(fit.rates_ - rules[:, None]).sum(axis=2).argmin(axis=1)
    assert fit.rates_[found] == pytest.approx(rules, abs=0.011)
    assert fit.transitions_[[one, one, addition], [one, two, addition]] == pytest.approx(
        [0.89, 0.07, 0.94], abs=0.006
    )
    assert fit.bic_ == pytest.approx(49 * np.log(8032) - 2 * fit.log_likelihood_)


def test_likelihood_and_memberships_equal_a_sum_over_every_path():
    rng = np.random.default_rng(0)
    states, lengths = chain(rng, turns=4)
    X = rng.binomial(3, np.array([[0.2, 0.7], [0.8, 0.4]])[states])
    fit = pl.LatentTransitions(2, prior=False).fit(X, lengths, trials=3)
    emitted = binom.pmf(X[:4, None], 3, fit.rates_).prod(axis=2)
    paths = np.array(list(product(range(2), repeat=4)))
    chances = fit.first_[paths[:, 0]] * fit.transitions_[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    chances *= emitted[range(4), paths].prod(axis=1)
    assert fit.score(X[:4], trials=3) == pytest.approx(np.log(chances.sum()), abs=0.01)
    expected = chances @ paths / chances.sum()
    assert fit.predict_proba(X[:4], trials=3)[:, 1] == pytest.approx(expected, abs=0.005)


def test_one_state_of_numbers_is_the_normal_fit():
    X = np.random.default_rng(1).normal([5, -100], [1, 30], (200, 2))
    fit = pl.LatentTransitions(1, "numeric", prior=False).fit(X, [10] * 20)
    assert fit.log_likelihood_ == pytest.approx(norm.logpdf(X, X.mean(0), X.std(0)).sum(), abs=0.01)


@pytest.mark.parametrize("prior", [True, False])
def test_mixed_kinds_with_missing_cells_in_any_order_of_students(prior):
    rng = np.random.default_rng(2)
    states, lengths = chain(rng, 150)
    choice = np.where(rng.random(len(states)) < 0.8, 2 * states, 1)
    X = np.column_stack(
        [rng.random(len(states)) < 0.15 + 0.7 * states, choice, rng.normal(2 * states)]
    )
    X[rng.random(X.shape) < 0.1] = np.nan
    model = pl.LatentTransitions(kind=["binary", "categorical", "numeric"], prior=prior)
    fit = clone(model).fit(X, lengths)
    assert fit.n_strategies_ == 2
    assert pl.kappa(fit.labels_, states) > 0.9
    assert fit.transitions_.diagonal() == pytest.approx([0.9, 0.9], abs=0.04)
    rows = np.arange(len(X)).reshape(150, -1)[rng.permutation(150)].ravel()
    again = clone(model).fit(X[rows], lengths)
    assert again.log_likelihood_ == fit.log_likelihood_
    assert np.array_equal(again.labels_, fit.labels_[rows])


def test_groups_that_do_not_last_are_one_strategy():
    rng = np.random.default_rng(3)
    X = rng.random((900, 6)) < np.where(rng.random((900, 1)) < 0.5, 0.1, 0.9)
    assert pl.LatentTransitions().fit(X, [6] * 150).n_strategies_ == 1


@pytest.mark.parametrize(
    ("model", "more", "message"),
    [
        ({}, {"lengths": [3, 2]}, "add up to the 6 rows"),
        ({"kind": "ordinal"}, {}, "kind must be"),
        ({"n_strategies": 40}, {}, "too many"),
        ({"n_strategies": 1.5}, {}, "n_strategies"),
        ({}, {"levels": ["a"]}, "6 rows"),
    ],
)
def test_bad_input_gets_a_message(model, more, message):
    with pytest.raises(pl.InputError, match=message):
        pl.LatentTransitions(**model).fit(np.eye(6), **more)
