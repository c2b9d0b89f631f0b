from dataclasses import astuple

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, davies_bouldin_score

from analytics.clustering import ALGORITHMS, kmeans_search
from analytics.strategies import sweep
from analytics.strategies.level_data import LevelData
from analytics.strategies.settings import Settings
from analytics.tasks import run_tasks
from analytics.validity import kappa
from tests.reference import planted

SETTINGS = Settings()
X, TRUTH = planted(160, 12, 3, seed=0, p=0.85)


def fit_rows(X, settings=SETTINGS, students=None, numeric=()):
    students = np.arange(len(X)) * 3 // 4 if students is None else students
    return sweep.fit_level(LevelData.of_array("2-11", X, numeric, students), settings)


def assign(fit, solution, rows):
    return sweep.assign(fit, solution, LevelData.of_array("2-11", rows))


def summary(fit):
    solutions = [(s.algorithm, s.k, s.theta, s.dbi, s.labels.tolist()) for s in fit.solutions]
    return solutions, [astuple(pair)[:6] for pair in fit.agreements], fit.null, fit.chosen


@pytest.fixture(scope="module")
def fit():
    return fit_rows(X)


def test_planted_clusters_are_found(fit):
    assert (fit.status, fit.chosen[1]) == ("clustered", 3)
    assert [k for k, _ in fit.evidence] == list(range(1, 11))
    assert kappa(assign(fit, fit.solution(*fit.chosen), X), TRUTH) > 0.9
    assert (fit.n_attempts, fit.n_students, fit.weights.sum()) == (160, 120, 160)


def test_figures_equal_those_of_the_attempts_themselves(fit):
    labels = {(s.algorithm, s.k): assign(fit, s, X) for s in fit.solutions}
    for s in fit.solutions:
        assert s.dbi == pytest.approx(davies_bouldin_score(X, labels[s.algorithm, s.k]), abs=1e-3)
    assert sum(pair.second != "latent" for pair in fit.agreements) == 27
    for pair in fit.agreements:
        a, b = labels[pair.first, pair.k], labels[pair.second, pair.k]
        assert pair.kappa == pytest.approx(kappa(a, b))
        assert pair.adjusted_rand == pytest.approx(adjusted_rand_score(a, b))
        assert 100 * pair.kappa <= pair.percent + 1e-9 <= 100 + 1e-8
    with_rock = next(p for p in fit.agreements if (p.k, p.second) == (3, "rock"))
    assert with_rock.shuffled_kappa < 0.5 < with_rock.kappa


def test_row_order_and_threads_change_nothing():
    weak = planted(160, 9, 3, seed=1, p=0.25)[0]  # so that the p-value could vary
    students, order = np.arange(160) // 2, np.random.default_rng(0).permutation(160)
    tasks = [(weak, SETTINGS, students), (weak[order], SETTINGS, students[order])] * 2
    fits = list(run_tasks(fit_rows, tasks, jobs=4))
    assert all(summary(f) == summary(fits[0]) for f in fits)
    assert len({repr(f.agreements) for f in fits}) == 1


def test_noise_gets_no_clusters():
    rng = np.random.default_rng(0)
    fits = [fit_rows(rng.random((120, 8)) < rng.uniform(0.1, 0.6, 8)) for _ in range(40)]
    assert sum(f.status == "no clear clusters" and f.chosen is None for f in fits) >= 38
    assert all(f.solutions for f in fits)


@pytest.mark.parametrize("numeric", [(), range(6)])
def test_evidence_alone_sees_that_noise_is_one_cluster(numeric):
    for seed in range(5):
        skewed = np.random.default_rng(seed).lognormal(size=(200, 6))
        noise = fit_rows(
            skewed if numeric else skewed > 1.5, Settings(null_copies=0), None, numeric
        )
        assert (noise.status, noise.chosen) == ("no clear clusters", None)
        assert "single cluster" in noise.reason


def test_evidence_is_the_same_whether_or_not_latent_classes_are_chosen(fit):
    assert fit_rows(X, Settings(algorithms=("kmeans", "rock"))).evidence == fit.evidence


def test_a_class_of_28_gets_its_three_clusters():
    assert fit_rows(X[:28], Settings(rare=2), np.arange(28)).chosen[1] == 3


def test_no_agreement_picks_nothing():
    alone = fit_rows(X, Settings(algorithms=("kmeans",)))
    assert (alone.status, alone.chosen) == ("no agreement", None)
    assert "Only one algorithm" in alone.reason


def test_variables_in_five_attempts_or_all_but_five_are_dropped():
    extra = np.arange(160)[:, None] < [5, 6, 154, 155, 160]
    assert fit_rows(np.hstack([X, extra])).dropped == {
        "v12": "seen in only 5 attempts",
        "v15": "seen in all but 5 attempts",
        "v16": "seen in every attempt",
    }


@pytest.mark.parametrize(
    ("rows", "students", "reason"),
    [
        (X[:0], None, "0 students"),
        (X[:3], np.arange(3), "3 students"),
        (X, np.arange(160) % 14, "14 students"),
        (X[:24], np.arange(24), "24 attempts"),
        (X[:, :2], None, "2 variables"),
        (X[:, :0], None, "0 variables"),
        (np.tile(np.eye(3)[TRUTH], 2), None, "3 distinct patterns"),
    ],
)
def test_a_small_level_is_skipped_with_its_reason(rows, students, reason):
    small = fit_rows(rows, students=students)
    assert (small.status, small.solutions) == ("skipped", ())
    assert reason in small.reason
    assert sweep.at_theta(small, 0.5, SETTINGS) is small
    assert sweep.rock_reach(small, SETTINGS).empty


def test_k_stops_at_half_the_patterns():
    few = fit_rows(np.tile(np.eye(7), 2)[np.arange(70) % 7])
    assert {s.k for s in few.solutions} == {2, 3}
    assert "ROCK did not reach k = 2 or 3 at any theta." in few.notes
    assert sweep.solve(few, "kmeans", 8, None, SETTINGS) is None
    assert sweep.solve(few, "rock", 2, None, SETTINGS) is None


def test_one_failed_k_leaves_a_note_and_the_rest_go_on(monkeypatch):
    real = kmeans_search.fit

    def failing(data, k, seed):
        if k == 4:
            raise ValueError("ill-defined")
        return real(data, k, seed)

    monkeypatch.setattr(kmeans_search, "fit", failing)
    result = fit_rows(X)
    assert "k-means failed at k = 4: ill-defined" in result.notes
    assert [s.k for s in result.solutions if s.algorithm == "kmeans"] == [2, 3, *range(5, 11)]


def test_numeric_variables_are_scaled_and_get_stand_ins():
    seconds = np.random.default_rng(0).normal(1000 + 500 * TRUTH, 50)
    seconds[:4] = np.nan
    raw = np.column_stack([X, seconds, np.full(160, np.nan), np.full(160, 7)])
    mixed = fit_rows(raw, numeric=[12, 13, 14])
    assert set(mixed.dropped) == {"v14"}
    assert {s.algorithm for s in mixed.solutions} == {"kmeans", "som", "latent", "ward"}
    assert mixed.chosen[1] == 3
    assert any("Ward stands in for ROCK" in note and "v12" in note for note in mixed.notes)
    assert sweep.solve(mixed, "rock", 3, 0.5, SETTINGS) is None
    rows = mixed.scaled(raw[:, :13])
    assert np.isnan(rows[:4, 12]).all()
    assert rows[4:, 12].std() == pytest.approx(0.5)
    assert (sweep.pattern_index(mixed, LevelData.of_array("2-11", raw)) >= 0).all()
    later = raw[:, :13] + np.eye(13)[12]
    assert kappa(assign(mixed, mixed.solution("som", 3), later), TRUTH) > 0.95


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_new_attempts_go_by_the_model(algorithm):
    fit = fit_rows(X, Settings(algorithms=algorithm, k_max=3, null_copies=0))
    solution = fit.solution(algorithm, 3)
    new, truth = planted(200, 12, 3, seed=5, p=0.85)
    assert (assign(fit, solution, fit.patterns) == solution.labels).all()
    assert kappa(assign(fit, solution, new), truth) > 0.9
    assert assign(fit, solution, new[:0]).shape == (0,)


def test_solving_again_repeats_the_sweep(fit):
    for s in fit.solutions:
        assert (sweep.solve(fit, s.algorithm, s.k, None, SETTINGS).labels == s.labels).all()


def test_moving_theta_equals_a_sweep_at_that_theta_and_can_be_undone(fit):
    moved, direct = sweep.at_theta(fit, 0.6, SETTINGS), fit_rows(X, Settings(theta=0.6))
    assert summary(moved) == summary(direct) != summary(fit)
    assert set(moved.notes) == set(direct.notes)
    back = sweep.at_theta(moved, None, SETTINGS)
    assert (summary(back), back.notes) == (summary(fit), fit.notes)


def test_the_reach_table_equals_solving_each_cell(fit):
    reach = sweep.rock_reach(fit, SETTINGS)
    assert reach.shape == (19, 9)
    for (theta, k), left in reach.stack().items():
        assert sweep.solve(fit, "rock", k, theta, SETTINGS).labels.max() + 1 == left


def test_a_large_level_samples_for_rock_and_says_so():
    rows, truth = planted(5000, 30, 3, seed=0, p=0.85)
    large = fit_rows(rows, Settings(k_max=3))
    assert sum("ROCK merged a sample" in note for note in large.notes) == 1
    new, new_truth = planted(300, 30, 3, seed=1, p=0.85)
    labels = assign(large, large.solution("rock", 3), np.vstack([rows, new]))
    assert kappa(labels, np.concatenate([truth, new_truth])) > 0.95
