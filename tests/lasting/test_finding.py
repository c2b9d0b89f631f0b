"""Strategies from the raw log onward."""

import random

import numpy as np
import pandas as pd
import pytest

import analytics as pl
from analytics.samples import sample_file
from analytics.samples.beanstalk import puzzles, simulate
from analytics.strategies.callouts import callouts
from analytics.strategies.transitions import paths, sequences, transition_map
from analytics.study import strategies
from analytics.study.archive import study_bytes
from tests import games
from tests.strategy_games import FAULTS, KINDS, play

NO_CLUSTERS = {"min_students": 10_000}
"""These tests are about strategies, and quicker with no level clustered."""


def analyzed(game, **settings):
    return pl.analyze(game.read(), **NO_CLUSTERS, **settings)


@pytest.fixture(scope="module")
def game():
    return play("same verbs", 1, students=90, turns=10)


@pytest.fixture(scope="module")
def study(game):
    return analyzed(game)


@pytest.mark.parametrize(("kind", "fault"), [(kind, fault) for kind in KINDS for fault in FAULTS])
def test_planted_strategies_are_found_nearly_as_well_as_by_the_true_parameters(kind, fault):
    game = play(kind, 7, fault=fault)
    both = game.joined(analyzed(game))
    assert both["strategy"].nunique() == 3
    best = pl.kappa(both["decoded"], both["strategy_true"])
    assert pl.kappa(both["strategy"], both["strategy_true"]) > best - 0.1  # of one game


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("nothing", [{"k": 1}, {"lasting": False}])
def test_nothing_lasts_where_only_levels_differ_or_students_are_dealt_anew(kind, nothing):
    found = analyzed(play(kind, 3, fault="busy attempts", **nothing))
    assert found.strategies.reason.startswith("No strategy lasts across levels")
    tables = pl.study_tables(found)
    assert tables["assignments"]["strategy"].isna().all()
    assert tables["strategies"].empty


def test_beanstalks_four_rules_are_found_named_and_foretell_the_posttest(sample):
    truth = pd.read_csv(sample_file("beanstalk_truth_simulated.csv.gz"))
    assert games.rule_kappa(sample, truth) >= 0.88
    names = sample.strategy_table["name"]
    both = games.with_truth(sample, truth)
    assert both.groupby("rule")["strategy"].agg(lambda own: names[own.mode()[0]]).to_dict() == {
        "weight only": "Counts only",
        "mirror": "Mirrors the bugs",
        "rough trade-off": "Trades off roughly",
        "cross products": "Multiplies and adds",
    }
    students = pl.study_tables(sample)["students"]
    explained = students.groupby("strategy")["Posttest"].transform("mean")
    solved = sample.assignments.groupby("student", observed=True)["outcome"].mean().to_numpy()
    assert explained.corr(students["Posttest"]) > np.corrcoef(solved, students["Posttest"])[0, 1]


def test_one_class_alone_and_under_frozen_strategies(sample):
    played = simulate(11, [28], puzzles(random.Random(0)))
    log = pl.read_log(played.log, games.beanstalk_recipe())
    assert games.rule_kappa(pl.analyze(log, **NO_CLUSTERS), played.truth) >= 0.7
    frozen = pl.score(sample, log)
    assert games.rule_kappa(frozen, played.truth) >= 0.85
    assert frozen.strategy_table["name"].equals(sample.strategy_table["name"])


def test_where_a_student_is_now_goes_by_their_past_alone(game, study):
    early = game.log[game.log["second"].astype(int) < 6000]
    scored = [pl.score(study, pl.read_log(log, study.recipe)) for log in (game.log, early)]
    keys, columns = ["student", "level"], ["so_far", "so_far_p", "strategy_p"]
    whole, part = (s.assignments.astype({"level": str}).set_index(keys)[columns] for s in scored)
    assert whole.loc[part.index, columns[:2]].equals(part[columns[:2]])
    assert not whole.loc[part.index, "strategy_p"].equals(part["strategy_p"])
    assert scored[0].assignments["strategy"].equals(study.assignments["strategy"])


def test_neither_row_order_nor_workers_matter(game, study):
    moments = game.log.groupby(
        ["student", "second"]
    ).ngroup()  # rows of one moment keep their order
    places = np.random.default_rng(0).permutation(moments.max() + 1)[moments]
    log = game.log.iloc[np.argsort(places, kind="stable")]
    first, again = (
        pl.analyze(pl.read_log(own, study.recipe), **NO_CLUSTERS, jobs=jobs)
        for own, jobs in ((game.log, 1), (log, 2))
    )
    assert study_bytes(again) == study_bytes(first)


def test_neither_the_holdout_nor_the_outcome_reaches_the_model(game, study):
    held = game.log["student"].isin(study.holdout)
    log = game.log.assign(
        action=game.log["action"].mask(held & (game.log["action"] == "look"), "dance"),
        solved=game.log["solved"].map({"0": "1", "1": "0"}),
    )
    other = pl.analyze(pl.read_log(log, study.recipe), **NO_CLUSTERS).strategies
    assert held.any()
    assert np.array_equal(other.model.rates, study.strategies.model.rates)
    assert np.array_equal(other.model.moves, study.strategies.model.moves)


def test_a_move_that_rises_with_age_is_found_and_no_other():
    game = play("same items", 5, students=500, age_effect=1.0)
    log = game.read()
    rule = {"name": "about students", "kind": "student", "columns": "age"}
    rules = [*(r for r in log.recipe.variables if r.kind != "student"), rule]
    found = pl.analyze(pl.read_log(game.log, log.recipe.replace(variables=rules)), **NO_CLUSTERS)
    number = game.joined(found).groupby("strategy_true")["strategy"].agg(lambda s: s.mode()[0])
    [clear] = strategies.associations_table(found).query("p_corrected <= 0.05").itertuples()
    assert (clear.covariate, clear.from_strategy, clear.to_strategy) == (
        "age",
        number[0],
        number[1],
    )
    assert clear.low < np.e < clear.high


def test_the_user_sets_k_and_a_name_waits_for_its_strategy(study, tmp_path):
    named = study.rename_strategy(1, "Dabblers", "Ask what they expect.")
    two = pl.with_strategies(named.rename_strategy(2, "Second").rename_strategy(3, "Third"), 2)
    assert (two.strategies.k, len(strategies.previewed(study, 2))) == (2, 2)
    assert two.waiting_names
    two.save(tmp_path / "two.playlens")
    back = pl.with_strategies(pl.open_study(tmp_path / "two.playlens"), 0)
    assert back.strategy_table["name"].tolist() == ["Dabblers", "Second", "Third"]
    assert back.assignments.equals(study.assignments)
    for text in (pl.report(back), pl.study_tables(back)["strategies"].to_csv()):
        assert "Dabblers" in text
        assert "Ask what they expect." in text
    with pytest.raises(pl.InputError, match="already in use"):
        named.rename_strategy(2, "Dabblers")


def test_the_map_by_strategy_counts_every_step_in_free_order(study):
    walked = paths(study.cohort, by="strategy")
    found = transition_map(walked)
    assert study.cohort.free_order
    assert found.nodes["solved"].sum() == study.assignments["outcome"].sum()
    assert found.nodes[["solved", "failed"]].to_numpy().sum() == len(study.assignments)
    sizes = found.nodes.groupby("label", observed=True)["students"].sum().to_dict()
    assert sizes == study.strategy_table.set_index("name")["attempts"].to_dict()
    assert any(note.kind == "change" for note in callouts(walked))
    rows = sequences(walked)
    assert sorted(rows.index) == list(study.cohort.students.index)
    assert rows.iloc[:, 0].is_monotonic_increasing


def test_exports_hold_a_matrix_with_intervals_and_probabilities(study):
    tables = pl.study_tables(study)
    moves, chances = tables["strategy_moves"], tables["strategy_probabilities"].iloc[:, 3:]
    assert moves.groupby("from_strategy")["probability"].sum().to_numpy() == pytest.approx(1)
    assert moves["probability"].between(moves["low"], moves["high"]).all()
    assert chances.max(axis=1).to_numpy() == pytest.approx(
        tables["assignments"]["strategy_p"], abs=1e-3
    )
    fit = tables["strategy_fits"].query("in_use").iloc[0]
    assert f"BIC {fit['bic']:,.1f}" in strategies.methods_paragraph(study)
    assert fit["bic"] == pytest.approx(
        fit["parameters"] * np.log(fit["attempts"]) - 2 * fit["log_likelihood"]
    )


@pytest.mark.parametrize("path", ["robomission/actions.csv.gz", "pyrates/session_1.csv.gz"])
def test_real_games_have_strategies_that_hold_for_other_students(shared, path):
    found = pl.analyze(pl.read_log(shared / "logs" / path), **NO_CLUSTERS)
    fits = strategies.fits_table(found)
    used = fits.query("in_use").iloc[0]
    assert found.assignments["strategy"].notna().all()
    assert used["held_out"] > max(used["held_out_no_persistence"], fits.at[0, "held_out"])


def test_the_balance_scale_needs_no_recipe(shared):
    found = pl.analyze(pl.read_log(shared / "logs/balance-scale/balance8.csv"), **NO_CLUSTERS)
    shape = found.strategy_profile
    rates = pd.DataFrame(shape.rates, columns=[v.name for v in shape.variables])
    rules = [[1, 0.02, 1, 0, 0], [1, 0.86, 0.97, 0.08, 0.02]]
    gaps = np.abs(rates[["wc", "dc", "cwc", "cdc", "cbc"]].to_numpy() - np.array(rules)[:, None])
    one, two = gaps.max(axis=2).argmin(axis=1)
    assert gaps.max(axis=2).min(axis=1).max() < 0.08
    assert found.strategies.model.moves[0, one, two] == pytest.approx(0.07, abs=0.02)
    [age] = (
        a
        for a in found.strategies.associations
        if (a.covariate, a.source, a.target) == ("age", one, two)
    )
    assert age.low > 1
