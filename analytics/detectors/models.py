"""The classifiers: fitted by scikit-learn or `boosting`, then kept and run as plain arrays.

Every score is higher where the state is likelier, and above zero where the classifier says yes.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

MODELS = {
    "logistic": "Logistic regression",
    "linear": "Linear regression",
    "bayes": "Naive Bayes",
    "tree": "Decision tree",
    "rules": "Short rule tree",
    "neighbours": "Nearest neighbours",
    "boosting": "Gradient boosting",
    "shrunk": "Shrunk logistic regression",
}
VARIANCE_FLOOR = 0.01
"""Added to naive Bayes' variances, so that a feature constant in one class cannot veto the rest."""
NEIGHBOURS = 25
DEEPEST = 6
_WIDE = 30  # features; no selection has more


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted classifier. `kind` is a key of `MODELS`."""

    kind: str
    arrays: dict[str, np.ndarray]

    def score(self, X: np.ndarray) -> np.ndarray:
        """Return a score for each row of `X` (clips x this model's features)."""
        a = self.arrays
        if "slopes" in a:
            return X @ a["slopes"] + a["start"]
        if self.kind == "bayes":
            return a["start"] + bayes_evidence(X, a["means"], a["variances"]).sum(axis=1)
        if self.kind == "neighbours":
            voters = _estimator(self.kind, len(a["labels"])).fit(a["points"], a["labels"])
            return voters.predict_proba(X)[:, 1] - a["labels"].mean()
        return _walk(a, X)


def fit_model(kind: str, X: np.ndarray, y: np.ndarray, copies: np.ndarray) -> Model:
    """Fit a classifier to clips that each count `copies` times."""
    if kind == "neighbours":  # copies of one clip would crowd out every other neighbour
        return Model(kind, {"points": X, "labels": y})
    if kind == "boosting":
        from analytics.detectors.boosting import boosted  # showing results needs no numba

        return Model(kind, boosted(X, y, copies))
    fitted = fit_estimator(kind, X, y, copies)
    if kind == "bayes":
        start = np.diff(np.log(fitted.class_prior_))
        return Model(kind, {"start": start, "means": fitted.theta_, "variances": fitted.var_})
    if kind in ("tree", "rules"):
        return Model(kind, _tree(fitted.tree_))
    slopes, start = fitted.coef_.ravel(), np.ravel(fitted.intercept_)
    return Model(kind, {"slopes": slopes.astype(float), "start": start.astype(float)})


def fit_estimator(kind: str, X: np.ndarray, y: np.ndarray, copies: np.ndarray) -> Any:
    """Return the scikit-learn estimator behind `fit_model`."""
    estimator = _estimator(kind, len(y))
    if kind == "neighbours":
        return estimator.fit(X, y)
    # A fit to every feature spends its time reading them, and stops far short of this precision.
    estimator.fit(
        X.astype(np.float32, order="C") if X.shape[1] > _WIDE else X, y, sample_weight=copies
    )
    if kind == "bayes":
        estimator.var_ += VARIANCE_FLOOR
    return estimator


def bayes_evidence(X: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Return what each cell of `X` adds to the log odds, given each class's moments (2 x p)."""
    no, yes = (np.log(v) + (X - m) ** 2 / v for m, v in zip(means, variances, strict=True))
    return (no - yes) / 2


def _estimator(kind: str, clips: int) -> Any:
    # Imported here, since opening a study and showing its results need none of them.
    from sklearn import linear_model, naive_bayes, neighbors, tree

    small = {"min_samples_leaf": 5, "random_state": 0}
    match kind:
        case "logistic":
            return linear_model.LogisticRegression(max_iter=1000)
        case "shrunk":
            return linear_model.LogisticRegression(C=10 / clips, max_iter=1000)
        case "linear":
            return linear_model.RidgeClassifier()
        case "bayes":
            return naive_bayes.GaussianNB(var_smoothing=0)
        case "tree":
            return tree.DecisionTreeClassifier(
                criterion="entropy", max_depth=DEEPEST, ccp_alpha=0.005, **small
            )
        case "rules":
            return tree.DecisionTreeClassifier(max_leaf_nodes=5, **small)
    return neighbors.KNeighborsClassifier(min(NEIGHBOURS, clips), algorithm="kd_tree")


def _tree(tree: Any) -> dict[str, np.ndarray]:
    """A leaf leads to itself, so every walk takes the same steps."""
    sides = np.array([tree.children_left, tree.children_right])
    return {
        "roots": np.zeros(1, np.int64),
        "children": np.where(tree.children_left < 0, np.arange(tree.node_count), sides),
        "features": tree.feature.clip(0),
        "cuts": tree.threshold.copy(),
        "leaves": tree.value[:, 0, 1].copy(),
        "start": np.array([-0.5]),
    }


def _walk(a: dict[str, np.ndarray], X: np.ndarray) -> np.ndarray:
    X = X.astype(np.float32)  # as scikit-learn's trees see it
    node, rows = np.repeat(a["roots"][:, None], len(X), axis=1), np.arange(len(X))
    for _ in range(DEEPEST):
        right = X[rows, a["features"][node]] > a["cuts"][node]
        node = a["children"][right.astype(np.intp), node]
    return a["start"] + a["leaves"][node].sum(axis=0)
