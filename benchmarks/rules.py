"""The two rules for k on simulated levels whose clusters are known. Nothing here is timed.

python -m benchmarks.rules
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import analytics as pl
from analytics.samples import SAMPLES
from analytics.samples.beanstalk import simulate
from analytics.strategies.choosing import decide
from analytics.strategies.level_data import LevelData
from analytics.strategies.settings import RULES, Settings
from analytics.strategies.sweep import assign, fit_level
from analytics.study.rules import with_rule
from benchmarks.measure import header, row
from benchmarks.recovery import SEED
from benchmarks.simulated import planted
from tests.games import with_truth

LEVELS = 100
KINDS = ("0/1 at 0.9", "0/1 at 0.6", "0/1 noise", "numeric", "skewed")
Level = tuple[np.ndarray, np.ndarray, bool]


def levels(kind: str, n: int) -> Iterator[Level]:
    """Yield each level's attempts, true clusters, and whether its variables are numeric."""
    for seed in SEED + np.arange(LEVELS):
        rng = np.random.default_rng(seed)
        k = 1 if "noise" in kind else int(rng.integers(2, 7))
        if kind.startswith("0/1 at"):
            data = planted(n, int(rng.integers(12, 31)), k, float(kind[-3:]), int(seed))
            yield data.X, data.truth, False
        elif kind == "0/1 noise":
            yield rng.random((n, 12)) < rng.uniform(0.1, 0.7, 12), np.zeros(n, dtype=int), False
        else:
            truth, width = rng.integers(k, size=n), rng.integers(4, 9)
            X = rng.normal(rng.normal(0, 2.5, (k, width))[truth])
            yield (np.exp(0.4 * X) if "skewed" in kind else X), truth, True


def independent() -> None:
    columns = ("true k", "too high", "no clusters", "kappa")
    header("Levels", "Attempts", *(f"{rule}: {name}" for rule in RULES for name in columns))
    for kind, n in ((kind, n) for kind in KINDS for n in (40, 200)):
        scores = []
        for X, truth, numeric in levels(kind, n):
            data = LevelData.of_array("", X, range(X.shape[1] * numeric))
            fit = fit_level(data, Settings())
            if fit.status == "skipped":
                continue
            scores.append([])
            for rule in RULES:
                chosen, k = decide(fit, Settings(rule=rule)).chosen, len(set(truth))
                labels = assign(fit, fit.solution(*chosen), data) if chosen else 0 * truth
                found = chosen[1] if chosen else 1
                scores[-1] += [found == k, found > k, found == 1, pl.kappa(labels, truth)]
        means = enumerate(np.mean(scores, axis=0))
        row(
            kind,
            n,
            *(f"{x:.2f}".replace("nan", "-") if j % 4 == 3 else f"{x:.0%}" for j, x in means),
        )


def _scores(study: pl.Study, truth: pd.DataFrame) -> list[float]:
    attempts = with_truth(study, truth)
    attempts = attempts[attempts["level"].isin(study.clustered)].fillna({"cluster": 0})
    by_level = []
    for _, own in attempts.groupby("level"):
        common = (own.loc[~own["holdout"], "moves"].value_counts() > study.settings.rare).sum()
        k = own["cluster"].max()
        kappas = [pl.kappa(own[name], own["cluster"]) for name in ("moves", "planted")]
        by_level.append([k, common, abs(k - common), *kappas])
    same_label = (attempts["label"] == attempts["own_label"]).mean()
    return [*np.mean(by_level, axis=0), (study.clusters["trust"] == "weak").mean(), same_label]


def beanstalk() -> None:
    """Common moves are those of more than five training attempts."""
    kappas = ("Kappa, moves", "Kappa, strategy")
    header("Students", "Rule", "k", "Common moves", "Error in k", *kappas, "Weak", "Own label")
    recipe = pl.Recipe.load(SAMPLES["beanstalk"].recipe).replace(side_tables=())
    for options in ({}, {"class_sizes": (28,)}):
        scores: dict[str, list[list[float]]] = {rule: [] for rule in RULES}
        for seed in range(SEED, SEED + 3):
            played = simulate(seed, **options)
            study = pl.analyze(pl.read_log(played.log, recipe), jobs=1)
            for rule in RULES:
                scores[rule].append(_scores(with_rule(study, rule), played.truth))
        for rule in RULES:
            row(len(played.tests), rule, *(f"{x:.2f}" for x in np.mean(scores[rule], axis=0)))


def main() -> None:
    beanstalk()
    independent()


if __name__ == "__main__":
    main()
