import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from analytics.strategies import review
from analytics.study.analysis import cluster_sizes


def test_disagreeing_attempts_are_those_off_the_diagonal(small):
    fit = small.fits["1-1"]
    for pair in fit.agreements:
        a, b = fit.solution(pair.first, pair.k), fit.solution(pair.second, pair.k)
        apart = fit.weights[review.partners(fit, a, b)[b.labels] != a.labels].sum()
        assert 100 * (1 - apart / fit.n_attempts) == pytest.approx(pair.percent)
    assert min(pair.percent for pair in fit.agreements) < 100


def test_no_attempt_is_lost_as_k_rises(small):
    fit = small.fits["1-1"]
    moves = review.moves_with_k(fit, "kmeans")
    assert set(moves.groupby("k")["attempts"].sum()) == {fit.n_attempts}


def test_silhouette_equals_scikit_learns_on_the_attempts(small):
    fit = small.fits["1-1"]
    solution = fit.solution("kmeans", 3)
    table = review.silhouettes(fit, solution)
    rows, labels = (np.repeat(a, fit.weights, axis=0) for a in (fit.patterns, solution.labels))
    mean = np.average(table["value"], weights=table["attempts"])
    assert mean == pytest.approx(silhouette_score(rows, labels), abs=1e-5)


def test_sizes_count_training_attempts_and_students(small):
    used = small.clustered["1-2"].solution
    sizes = cluster_sizes(small, small.fits["1-2"], used.k).query("algorithm == @used.algorithm")
    train = small.assignments.query("level == '1-2' and not holdout").groupby("cluster")["student"]
    assert sizes["attempts"].tolist() == train.size().tolist()
    assert sizes["students"].tolist() == train.nunique().tolist()
