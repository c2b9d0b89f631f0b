import numpy as np
import pytest
from scipy import stats

from analytics.strategies.criteria import mean_intervals


def interval(values, students):
    found = mean_intervals(np.array(values, float), np.array(students), np.zeros(len(values)))
    return found.iloc[0][["low", "high"]].tolist()


def test_one_score_each_gives_the_t_interval():
    scores = [3, 9, 4, 12, 7]
    assert interval(scores, range(5)) == pytest.approx(
        list(stats.ttest_1samp(scores, 0).confidence_interval())
    )


def test_all_solved_gives_wilsons_interval_over_students():
    wilson = stats.binomtest(10, 10).proportion_ci(method="wilson")
    assert interval([1] * 50, np.arange(50) % 10) == pytest.approx(list(wilson))


def test_repeating_each_students_attempt_adds_no_certainty():
    values = [1, 1, 1, 0, 0, 1, 0, 1]
    assert interval(values * 9, list(range(8)) * 9) == pytest.approx(interval(values, range(8)))


def test_intervals_cover_the_truth_when_students_differ():
    rng, students = np.random.default_rng(0), np.repeat(np.arange(30), 6)
    skill = rng.beta(1.4, 0.6, (400, 30))[:, students]
    solved, trial = rng.random(skill.shape) < skill, np.repeat(np.arange(400), len(students))
    found = mean_intervals(solved.ravel().astype(float), np.tile(students, 400), trial)
    assert 0.92 <= ((found["low"] <= 0.7) & (found["high"] >= 0.7)).mean() <= 0.98
