import numpy as np
import pytest
from pytest import approx
from scipy.stats import multivariate_normal

from analytics.errors import InputError
from analytics.samples import dialogue
from analytics.skills.groups import find_groups
from analytics.validity import kappa


def test_the_search_starts_at_the_papers_8_and_finds_the_4_planted_kinds(traced):
    groups = traced.groups
    assert groups.stability["k"].tolist() == [8, 7, 6, 5, 4, 3, 2]
    assert (groups.k, groups.clear) == (4, True)
    assert kappa(groups.labels, dialogue.simulate()[2]["kind"]) > 0.9
    means = np.array([traced.scores[groups.labels == group].mean(axis=0) for group in range(4)])
    assert groups.profiles == approx((means - means.min(axis=0)) / np.ptp(means, axis=0))


def test_the_mixture_climbs_and_its_memberships_follow_bayes_rule(traced):
    mixture = traced.groups.mixture
    assert (np.diff(mixture.log_likelihood) > -1e-4).all()
    for step in (0, 1, -1):
        parts = zip(mixture.means[step], mixture.covariances[step], strict=True)
        density = np.array([multivariate_normal(*part).pdf(traced.scores) for part in parts]).T
        joint = density * mixture.weights[step]
        assert np.log(joint.sum(axis=1)).mean() == approx(mixture.log_likelihood[step])
        assert mixture.memberships(traced.scores, step) == approx(
            joint / joint.sum(axis=1)[:, None]
        )


@pytest.mark.parametrize("skills", [1, 5])
@pytest.mark.parametrize("rates", [(4, 4), (5, 60)])
def test_a_continuum_has_no_clear_clusters(skills, rates):
    rng = np.random.default_rng(0)
    assert not find_groups(rng.poisson(rng.uniform(*rates, (159, 1)), (159, skills))).clear


def test_too_few_games_or_too_many_groups():
    assert find_groups(np.arange(18).reshape(9, 2)) is None
    assert find_groups(np.ones((40, 2))) is None
    twins = np.repeat([[0, 9], [9, 0]], 20, axis=0)
    assert find_groups(twins).sizes.tolist() == [20, 20]
    with pytest.raises(InputError, match="from 2 to 2"):
        find_groups(twins, k=3)
