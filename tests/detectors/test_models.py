import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score

from analytics.detectors.models import MODELS, fit_estimator, fit_model
from analytics.detectors.selection import QUICK, Selector, resample
from tests.detectors import made

BOOSTING = GradientBoostingClassifier(
    n_estimators=25, learning_rate=0.2, max_depth=2, init="zero", min_samples_leaf=5, random_state=0
)


def arrays(**how):
    frame = made.table(**how)
    X = frame.filter(like="f").to_numpy()
    return X / X.std(axis=0), frame["y"].to_numpy() == 1, np.arange(len(X)) // 10 % 5


@pytest.mark.parametrize("kind", MODELS)
def test_stored_arrays_score_as_the_fitted_estimator_does(kind):
    X, y, _ = arrays()
    copies = resample(y, 0)
    model = fit_model(kind, X, y, copies)
    fitted = BOOSTING.fit(X, y, copies) if kind == "boosting" else fit_estimator(kind, X, y, copies)
    new = np.vstack([X, np.random.default_rng(1).normal(size=X.shape)])
    if "cuts" in model.arrays:  # values exactly on a tree's cuts
        new = np.vstack([new, np.repeat(model.arrays["cuts"][:, None], X.shape[1], axis=1)])
    ours = model.score(new)
    if kind == "bayes":
        assert expit(ours) == pytest.approx(fitted.predict_proba(new)[:, 1], abs=1e-12)
    elif hasattr(fitted, "decision_function"):
        assert ours == pytest.approx(fitted.decision_function(new), abs=1e-12)
    else:
        middle = y.mean() if kind == "neighbours" else 0.5
        assert np.array_equal(ours, fitted.predict_proba(new)[:, 1] - middle)


@pytest.mark.parametrize("kind", QUICK)
def test_all_candidates_at_once_equal_one_scikit_learn_fit_each(kind, monkeypatch):
    # At its usual tolerance scikit-learn stops short of the optimum, which can move a few clips.
    exact = LogisticRegression(solver="newton-cholesky", tol=1e-12)
    if kind == "logistic":
        monkeypatch.setattr("analytics.detectors.models._estimator", lambda *_: exact)
    selector = Selector(*arrays())
    for chosen in ((), (3,), (3, 0)):
        others = np.array([1, 5, 7])
        slow = [selector._cross_validate(kind, (*chosen, j)) > 0 for j in others]
        expected = [cohen_kappa_score(selector.y, said) for said in slow]
        assert selector.kappas(kind, chosen, others) == pytest.approx(expected)
        assert np.array_equal(selector.scores(kind, (*chosen, 7)) > 0, slow[-1])


@pytest.mark.parametrize("kind", [*QUICK, "rules"])
def test_the_planted_features_are_selected_first(kind):
    X, y, folds = arrays(features=9 if kind == "rules" else 60, signal=3)
    assert set(Selector(X, y, folds).select(kind, range(X.shape[1]), 2)) == {3, 7}


def test_a_feature_that_scores_nothing_alone_is_never_selected():
    rng = np.random.default_rng(0)
    nuisance, y = np.repeat(rng.normal(size=200), 2), np.tile([True, False], 200)
    selector = Selector(np.c_[nuisance + y, nuisance], y, np.arange(400) // 2 % 5)
    assert selector.kappas("linear", (0,), np.array([1])) == [1]
    assert selector.select("linear", [0, 1], 2) == (0,)


def test_resampling_evens_the_classes_and_touches_no_held_out_clip():
    selector = Selector(*arrays())
    for split in selector.splits:
        y = selector.y[split.train]
        assert split.copies[y].sum() == split.copies[~y].sum() == (~y).sum()
    assert sorted(np.concatenate([split.test for split in selector.splits])) == list(range(400))
