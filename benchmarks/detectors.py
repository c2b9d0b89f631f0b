"""Forward selection beside scikit-learn's SequentialFeatureSelector, on one core.

    python -m benchmarks.detectors

Both get the same simulated clips, model, five folds by student and resampled training clips, and
select by kappa. scikit-learn runs its first step over all 232 features and its last over a few;
the steps between are scaled from those (*). Quality is compared where it can finish: on 24
features, each selection is scored on new students. Times are CPU seconds.
"""

import time

import numpy as np
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import cohen_kappa_score, make_scorer, roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_limits

from analytics.detectors.models import MODELS, VARIANCE_FLOOR, fit_model
from analytics.detectors.selection import Selector, resample

CLIPS, FEATURES, SMALL, MOST = 3000, 232, 24, 8
PEERS = {
    "logistic": LogisticRegression(max_iter=1000),
    "linear": RidgeClassifier(),
    "bayes": GaussianNB(var_smoothing=VARIANCE_FLOOR),
}
KAPPA = make_scorer(cohen_kappa_score)


def simulate(clips: int) -> tuple[np.ndarray, np.ndarray]:
    """Features in correlated fours, as a clip's summaries are; six of them carry the label."""
    rng = np.random.default_rng(clips)
    X = rng.normal(size=(clips, FEATURES // 4)).repeat(4, axis=1)
    X = (X + rng.normal(size=X.shape)) / np.sqrt(2)
    return X, X[:, :24:4] @ np.linspace(1, 0.5, 6) + rng.logistic(size=clips) > 2.5


def main() -> None:
    (X, y), (new_X, new_y) = simulate(CLIPS), simulate(20_000)
    folds = np.arange(CLIPS) // 15 % 5
    splits = Selector(X, y, folds).splits
    cv = [(split.train.repeat(split.copies.astype(int)), split.test) for split in splits]

    def peer(kind: str, width: int, steps: int) -> tuple[float, list[int]]:
        search = SequentialFeatureSelector(
            PEERS[kind], n_features_to_select=steps, scoring=KAPPA, cv=cv
        )
        start = time.process_time()
        search.fit(X[:, :width], y)
        return time.process_time() - start, search.get_support(indices=True).tolist()

    def area(kind: str, columns: list[int]) -> float:
        model = fit_model(kind, X[:, columns], y, resample(y, 0))
        return roc_auc_score(new_y, model.score(new_X[:, columns]))

    print(
        "| Model | Selected | Playlens s | scikit-learn s | Ratio | A′ | A′ on 24: ours, theirs |"
    )
    print("|---|---|---|---|---|---|---|")
    for kind, estimator in PEERS.items():
        start = time.process_time()
        chosen = list(Selector(X, y, folds).select(kind, range(FEATURES), MOST))
        ours = time.process_time() - start

        first, start = peer(kind, FEATURES, 1)[0] / FEATURES, time.process_time()
        for j in range(10):
            cross_val_score(estimator, X[:, [*chosen[:-1], -1 - j]], y, scoring=KAPPA, cv=cv)
        each = np.linspace(first, (time.process_time() - start) / 10, len(chosen))
        theirs = each @ (FEATURES - np.arange(len(chosen)))

        small = list(Selector(X[:, :SMALL], y, folds).select(kind, range(SMALL), MOST))
        print(
            f"| {MODELS[kind]} | {len(chosen)} | {ours:.2f} | {theirs:.0f}* | {theirs / ours:.0f}x "
            f"| {area(kind, chosen):.3f} | {area(kind, small):.3f}, "
            f"{area(kind, peer(kind, SMALL, len(small))[1]):.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
