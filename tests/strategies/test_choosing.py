import numpy as np

from analytics.strategies.choosing import lowest_dbi
from analytics.strategies.results import Agreement, Solution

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
