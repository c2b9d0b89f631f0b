"""The copies that the checks compare with are ones that the same coding could have made."""

import numpy as np
import pytest

from analytics.coding import code
from analytics.strategies import ties
from analytics.strategies.level_data import LevelData
from analytics.strategies.settings import Settings
from analytics.strategies.sweep import fit_level
from analytics.validity import copies as kernels
from analytics.validity.claims import holm
from analytics.validity.copies import Copies
from analytics.validity.null import covariation_p
from tests import noise
from tests.reference import planted


def p_value(X, seed=0, count=199):
    copies = Copies(X.astype(np.float32), np.arange(X.shape[1]))
    return max(covariation_p(copies, np.eye(X.shape[1], dtype=bool), count, seed))


def planned(kind):
    make, recipe = noise.NOISE[kind]
    data = LevelData.of(code(noise.read(noise.log_of(make, 1, 0, (150, 151)), recipe)), "L0")
    fit = fit_level(data, Settings(algorithms="kmeans", k_max=2, null_copies=0))
    return fit, ties.plan(fit, data).copies


def dealt(copies, count=30):
    return np.concatenate(list(copies.batches(count, 0, dealt=True)))


@pytest.mark.parametrize("numeric", [False, True])
def test_p_values_on_noise_are_uniform(numeric):
    def rows(rng):
        return rng.exponential(size=(60, 4)) if numeric else rng.random((80, 8)) < rng.random(8)

    p = np.array([p_value(rows(np.random.default_rng(seed)), seed, 99) for seed in range(400)])
    assert (p <= 0.05).mean() < 0.08
    assert 0.42 < (p <= 0.5).mean() < 0.58


@pytest.mark.parametrize(("n", "width"), [(30, 9), (2000, 300)])
def test_planted_clusters_beat_every_copy(n, width):
    assert p_value(planted(n, width, 3, seed=0)[0], count=49) == 1 / 50


def test_constant_data_is_no_better_than_its_copies():
    assert p_value(np.ones((20, 3))) == 1


@pytest.mark.parametrize(
    "kind", ["pairs of actions, unequal lengths", "every rule on the same events", "bursts"]
)
def test_the_real_deal_codes_to_the_real_variables(kind):
    _, copies = planned(kind)
    deck, out = copies.deck, np.zeros(copies.rows.T.shape, np.float32)
    cards = np.arange(deck.starts[-1])
    kernels._code(deck, cards, kernels._counts(deck, cards), out)
    columns = deck.tallies[:, 0]
    np.testing.assert_allclose(out[columns], copies.rows.T[columns], atol=1e-6)


def test_dealing_keeps_lengths_and_actions_that_occur_once():
    _, copies = planned("actions once each, unequal lengths")
    found = dealt(copies)
    assert (found.sum(axis=1) == copies.rows.sum(axis=1)).all()
    assert (found.sum(axis=2) == copies.rows.sum(axis=0)).all()
    assert (found != copies.rows.T).mean() > 0.15


def test_a_second_of_something_implies_a_first_in_every_copy():
    fit, copies = planned("counts, with times")
    for family in fit.families:
        assert (np.diff(dealt(copies)[:, family.columns], axis=1) <= 0).all()


def test_choices_stay_single_and_gaps_stay_in_place():
    fit, copies = planned("choices, missing cells")
    found, known = dealt(copies), copies.trials.T > 0
    assert [family.kind for family in fit.families] == ["choice"] * 3
    assert (found[:, ~known] == copies.rows.T[~known]).all()
    for family in fit.families:
        assert found[:, family.columns][:, :, known[family.columns[0]]].sum(axis=1).max() == 1


def test_holm_by_hand():
    found = holm(np.array([0.01, np.nan, 0.04, 0.03]))
    np.testing.assert_allclose(found, [0.03, np.nan, 0.06, 0.06])
