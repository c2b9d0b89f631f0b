from dataclasses import replace

import numpy as np

from analytics.strategies.choosing import decide, lowest_dbi, rule_sentence
from analytics.strategies.results import Agreement, LevelFit, NullCheck, Solution
from analytics.strategies.settings import Settings

# Table 21 of Fossey (2017): Beanstalk level 2-11.
PAIRS = [("kmeans", "som"), ("kmeans", "rock"), ("som", "rock")]
KAPPA = {2: (1, -0.23, -0.23), 3: (0.37, 0.22, -0.31), 4: (0.78, 0.95, 0.74), 5: (0.47, 0.69, 0.85)}
DBI = {2: (0.94, 0.94, 0.77), 3: (0.81, 0.6, 0.7), 4: (0.29, 0.53, 0.2), 5: (0.13, 0.4, 0.23)}


def choose(min_kappa, dbi=DBI):
    solutions = [
        Solution(name, k, np.zeros(1), value)
        for k, row in dbi.items()
        for name, value in zip(("kmeans", "som", "rock"), row, strict=True)
    ]
    agreements = [
        Agreement(k, *pair, value, np.nan, np.nan, np.nan)
        for k, row in KAPPA.items()
        for pair, value in zip(PAIRS, row, strict=True)
    ]
    return lowest_dbi(solutions, agreements, min_kappa)


def test_table_21_picks_rock_at_four():
    assert choose(0.8) == ("rock", 4)


def test_the_bar_is_inclusive():
    assert choose(0.69) == ("kmeans", 5)
    assert choose(1) == ("kmeans", 2)


def test_an_undefined_dbi_is_never_chosen():
    assert choose(0.8, DBI | {4: (0.29, 0.53, np.nan)}) == ("rock", 5)
    assert choose(1, DBI | {2: (np.nan, np.nan, 0.77)}) is None


def test_a_tie_goes_to_the_smaller_k():
    assert choose(0.8, {5: (0.2, 0.2, 0.2), 4: (0.2, 0.2, 0.2)}) == ("kmeans", 4)


THREE, STRAY = np.array([0, 0, 1, 1, 2, 2]), np.array([0, 0, 1, 2, 0, 0])


def level(kappas, evidence=(-90, -70, -50, -55), rule="evidence", rock=THREE, null=None):
    """ROCK has the lowest DBI at k = 3, then SOM; k = 4 is lower still, and agreed."""
    dbis = {"kmeans": 0.6, "som": 0.5, "rock": 0.4, "latent": 0.7}
    solutions = [Solution(n, 3, rock if n == "rock" else THREE, dbi) for n, dbi in dbis.items()]
    solutions += [Solution(n, 4, THREE, 0.1) for n in ("kmeans", "som")]
    pairs = [Agreement(3, *pair, 0.9, 0, 0, 0) for pair in kappas]
    pairs += [
        Agreement(3, "kmeans", "rock", 0.1, 0, 0, 0),
        Agreement(4, "kmeans", "som", 1, 0, 0, 0),
    ]
    weights, evidence = np.array([50, 40, 20, 1, 3, 3]), tuple(enumerate(evidence, 1))
    fit = LevelFit("x", "", "", 0, 0, (), {}, np.eye(6), weights, solutions, pairs, null)
    return decide(replace(fit, evidence=evidence), Settings(rule=rule))


def test_evidence_picks_k_and_dbi_the_solution_and_both_picks_are_kept():
    for rule, chosen in (("evidence", ("rock", 3)), ("dbi", ("kmeans", 4))):
        fit = level([("rock", "latent")], rule=rule)
        assert fit.chosen == chosen
        assert fit.picks == {"evidence": ("rock", 3), "dbi": ("kmeans", 4)}


def test_k_means_and_som_do_not_confirm_each_other():
    assert level([("som", "latent")]).chosen == ("som", 3)
    alone = level([("kmeans", "som")])
    assert alone.chosen == ("latent", 3)
    assert "no independent algorithm confirms it" in alone.reason


def test_a_solution_that_trades_a_cluster_for_strays_is_passed_over():
    assert level([("rock", "latent")], rock=STRAY).chosen == ("latent", 3)


def test_one_cluster_or_a_failed_null_check_means_no_clear_clusters():
    for fit in (level([], (-50, -50, -60, -70)), level([], null=NullCheck(0.5, 199, False))):
        assert (fit.status, fit.chosen) == ("no clear clusters", None)
        assert fit.picks["dbi"] == ("kmeans", 4)


def test_the_sentence_states_the_rule_in_force():
    assert "evidence" in rule_sentence(Settings())
    other = rule_sentence(Settings(rule="dbi", min_kappa=0.7))
    assert "evidence" not in other
    assert "0.70" in other
