"""How well strategies are recovered from raw logs, and how often they are invented.

    python -m benchmarks.lasting [GAMES]

Each row has GAMES simulated games (default 20), with two to four strategies.
"""

import random
import sys

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

import analytics as pl
from analytics.samples import SAMPLES
from analytics.samples.balance import puzzles
from analytics.samples.beanstalk import simulate
from analytics.teaching import standing
from benchmarks.measure import header, row
from tests.classes import two_weeks
from tests.games import beanstalk_puzzles, beanstalk_recipe, listed_rightly, rule_kappa
from tests.strategy_games import FAULTS, KINDS, Game, play

FIRST_SEED = 5000
NO_CLUSTERS = pl.Settings(min_students=10_000)


def figures(game: Game) -> tuple[float, ...]:
    """Kappa, the true parameters' kappa, k right, intervals that cover, a false association."""
    study, k = pl.analyze(game.read(), NO_CLUSTERS), len(game.moves)
    found, both = study.strategies, game.joined(study).fillna({"strategy": 1})
    covered = np.nan
    if found.k == k:
        order = linear_sum_assignment(-pd.crosstab(both["strategy_true"], both["strategy"]))[1]
        cells = np.ix_(order, order)
        covered = np.mean(
            (found.low[0][cells] <= game.moves) & (game.moves <= found.high[0][cells])
        )
    kappas = (pl.kappa(both[own], both["strategy_true"]) for own in ("strategy", "decoded"))
    return (*kappas, found.k == k, covered, any(test.p <= 0.05 for test in found.associations))


def planted(seeds: range) -> None:
    header("Game", "Fault", "Kappa", "With true parameters", "k right", "Covered", "False links")
    for kind in KINDS:
        for fault in FAULTS:
            each = [figures(play(kind, seed, 2 + seed % 3, fault)) for seed in seeds]
            ours, best, *shares = np.nanmean(each, axis=0)
            row(kind, fault, f"{ours:.3f}", f"{best:.3f}", *(f"{share:.0%}" for share in shares))


def invented(seeds: range) -> None:
    header("Game", "Only levels differ", "Dealt anew")
    for kind in KINDS:
        counts = []
        for nothing in ({"k": 1}, {"lasting": False}):
            # Students who differ steadily do last, so that fault is left out.
            faults = ("none", "busy attempts", "stray attempts")
            games = [play(kind, seed, fault=fault, **nothing) for seed in seeds for fault in faults]
            found = sum(pl.analyze(game.read(), NO_CLUSTERS).strategies.k > 0 for game in games)
            counts.append(f"{found} of {len(games)}")
        row(kind, *counts)


def beanstalk(seeds: range) -> None:
    header("Seed", "k", "Kappa", "Posttest r: strategy, solved", "One class: alone, frozen, so far")
    recipe = beanstalk_recipe()
    for seed in seeds:
        played, one = simulate(seed), simulate(seed + 500, [28], puzzles(random.Random(seed)))
        study, log = (
            pl.analyze(pl.read_log(played.log, recipe), NO_CLUSTERS),
            pl.read_log(one.log, recipe),
        )
        each = study.assignments.groupby("student", observed=True)
        scores = pd.Series(played.tests["Posttest"].to_numpy(), played.tests["Anon Student Id"])
        last, solved = (
            own.set_axis(scores.index) for own in (each["strategy"].last(), each["outcome"].mean())
        )
        foretold = (scores.groupby(last).transform("mean").corr(scores), solved.corr(scores))
        frozen = pl.score(study, log)
        kappas = [rule_kappa(s, one.truth) for s in (pl.analyze(log, NO_CLUSTERS), frozen)]
        kappas.append(rule_kappa(frozen, one.truth, "so_far"))
        lists = (", ".join(f"{value:.2f}" for value in own) for own in (foretold, kappas))
        row(seed, study.strategies.k, f"{rule_kappa(study, played.truth):.3f}", *lists)


def classes(seeds: range) -> None:
    """What the Class page says: the current rule under the sample's frozen model, and movers."""
    frozen, right = pl.open_study(SAMPLES["beanstalk"].analyzed), []
    found = movers = false = others = 0
    for seed in seeds:
        played = simulate(seed, [28], beanstalk_puzzles())
        reached = frozen.levels[: 15 + seed % 15 * 5]
        log = pl.read_log(played.log[played.log["Problem Name"].isin(reached)], beanstalk_recipe())
        right += listed_rightly(pl.score(frozen, log), played.truth).tolist()

        weeks = two_weeks(seed)
        first = pl.analyze(pl.read_log(weeks.weeks[0]), NO_CLUSTERS)
        second = pl.analyze(pl.read_log(pd.concat(weeks.weeks), first.recipe), like=first)
        now = standing(second.cohort)
        shown = set(now.index[now["change"] != ""])
        found, movers = found + len(shown & weeks.movers), movers + len(weeks.movers)
        false, others = false + len(shown - weeks.movers), others + len(now) - len(weeks.movers)
    header("Under their true rule", "Planted movers shown", "Others shown")
    row(f"{np.mean(right):.0%} of {len(right)}", f"{found} of {movers}", f"{false} of {others}")


if __name__ == "__main__":
    games = int(sys.argv[1]) if sys.argv[1:] else 20
    beanstalk(range(FIRST_SEED, FIRST_SEED + 5))
    classes(range(FIRST_SEED, FIRST_SEED + games))
    planted(range(FIRST_SEED, FIRST_SEED + games))
    invented(range(FIRST_SEED, FIRST_SEED + games))
