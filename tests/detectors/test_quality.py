import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from analytics.detectors import quality


def predictions(y, scores, students=None, folds=1):
    students = np.arange(len(y)) if students is None else students
    said = {"observed": y, "score": scores, "flagged": scores > 0.5}
    return pd.DataFrame({"student": students, "repeat": 1, "fold": folds, **said})


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(1, 3)), max_size=30))
def test_a_prime_and_kappa_are_scikit_learns(rows):
    y, scores, weights = map(np.array, zip((True, 0, 1), (False, 1, 1), *rows, strict=True))
    expected = roc_auc_score(y, scores, sample_weight=weights)
    assert quality.a_prime(y, scores, y * 0, weights[None] * 1.0) == pytest.approx([expected])
    threshold, kappa = quality.best_threshold(y, scores)
    assert kappa == pytest.approx(cohen_kappa_score(y, scores > threshold))
    cuts = np.unique(scores)[:-1]
    assert kappa == pytest.approx(max(cohen_kappa_score(y, scores > cut) for cut in cuts))


def test_clips_are_compared_only_within_their_fold():
    y, folds = np.array([1, 0, 0, 1, 0]) == 1, np.array([1, 1, 1, 2, 2])
    frame = predictions(y, np.array([2.0, 1, 3, 11, 10]), folds=folds)
    assert quality.bootstrap(frame, 0)[0, 1] == pytest.approx(2 / 3)
    curve = quality.roc_curve(frame)
    assert np.trapezoid(curve["caught"], curve["false_alarms"]) == pytest.approx(2 / 3, abs=0.005)
    assert quality.confusion(frame).tolist() == [[2, 0], [3, 0]]


def test_intervals_count_students_not_clips():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2 == 0
    once = predictions(y, rng.normal(size=200) + y)
    found = quality.intervals(quality.bootstrap(once, 0))
    assert quality.intervals(quality.bootstrap(pd.concat([once] * 9), 0)) == pytest.approx(found)
    # Hanley and McNeil's standard error, for 100 independent cases of each class.
    a = found["a_prime"]
    error = np.sqrt(a * (1 - a) + 99 * (a / (2 - a) + 2 * a * a / (1 + a) - 2 * a * a)) / 100
    assert found["a_prime_high"] - found["a_prime_low"] == pytest.approx(3.92 * error, rel=0.12)


def test_a_gain_in_one_fold_alone_is_not_clear():
    y, folds = np.arange(1000) % 2 == 0, np.arange(1000) % 5
    base = predictions(y, np.random.default_rng(0).random(1000), folds=folds)

    def gain(improved):
        new = predictions(y, np.where(improved, y, base["score"]), folds=folds)
        draws = quality.bootstrap(new, 0) - quality.bootstrap(base, 0)
        return quality.gain_intervals(draws, new, base)["kappa_gain_low"]

    assert gain(folds == 0) < 0 < gain(folds >= 0)
