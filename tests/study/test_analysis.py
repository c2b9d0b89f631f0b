from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import analytics as pl
from analytics.study import cohort_fit
from analytics.study.archive import study_bytes
from analytics.study.findings import study_finding
from analytics.study.results import Result
from analytics.study.scoring import fit_finding
from tests import games


def test_row_order_and_workers_change_nothing(small):
    shuffled = games.planted().sample(frac=1, random_state=1)
    assert study_bytes(pl.analyze(games.read(shuffled), jobs=1)) == study_bytes(small)


def test_a_third_of_the_students_are_held_out_whole(small):
    sides = small.assignments.groupby("student", observed=True)["holdout"]
    assert (sides.nunique().max(), sides.first().sum()) == (1, 40)


def test_nothing_about_holdout_students_reaches_a_fit(small):
    log = games.planted()
    held = log["student"].isin(small.holdout)
    log.loc[held, "action"] = np.random.default_rng(0).choice(list("adgxyz"), held.sum())
    other = pl.analyze(games.read(log))
    for name in ("fits", "agreement", "levels"):
        pd.testing.assert_frame_equal(pl.study_tables(other)[name], pl.study_tables(small)[name])
    train = ~small.is_holdout
    assert other.assignments["cluster"][train].equals(small.assignments["cluster"][train])


def test_a_tiny_level_is_skipped_and_the_rest_finish():
    tiny = games.events([(f"s00{n}", "Room A", "end", 1, "a", n % 2) for n in range(3)])
    study = pl.analyze(games.read(pd.concat([games.planted(), tiny.assign(time="99999")])))
    assert [study.status(level)[0] for level in study.levels] == ["clustered"] * 3 + ["skipped"]
    end = study.assignments.query("level == 'end'")
    assert end["cluster"].isna().all()
    assert end["label"].tolist() == ["Incorrect", "Correct", "Incorrect"]


def test_overriding_and_going_back(small):
    chosen = pl.override(small, "1-2", pl.Override("som", 2))
    assert chosen.assignments.query("level == '1-2'")["cluster"].nunique() == 2
    assert list(pl.override(small, "1-2", pl.Override()).clustered) == ["1-1", "1-10"]
    assert study_bytes(pl.override(chosen, "1-2", None)) == study_bytes(small)
    with pytest.raises(pl.InputError, match="no solution with 2 clusters"):
        pl.override(small, "1-2", pl.Override("rock", 2, 0.95))


def test_names_and_overrides_are_kept_where_they_still_apply(small):
    edited = pl.override(small, "1-1", pl.Override("kmeans", 3)).rename("1-1", 1, "Experts", "Star")
    edited = pl.override(edited, "1-2", pl.Override("kmeans", 9)).rename("1-2", 9, "Sliver")
    again = pl.analyze(games.read(games.planted()), like=edited, seed=5, k_max=4)
    assert again.overrides == {"1-1": pl.Override("kmeans", 3)}
    assert again.clusters.loc["1-1", 1][["name", "label"]].tolist() == ["Experts", "Star"]
    assert "dropped on 1-2" in again.notes[0]
    assert again.waiting_names == ["“Sliver” on level 1-2"]


def test_scoring_a_studys_own_log_reproduces_every_assignment(sample):
    from analytics.samples import SAMPLES

    scored = pl.score(sample, pl.read_log(SAMPLES["beanstalk"].files, sample.recipe))
    columns = ["student", "level", "attempt", "cluster", "label", "misfit"]
    assert scored.assignments[columns].equals(sample.assignments[columns])


def test_a_cohort_is_scored_by_name_and_unseen_actions_are_reported(small):
    log = games.planted(seed=7, prefix="n")
    plain = pl.score(small, pl.read_log(log, small.recipe))
    changed = log.replace({"begin": "aardvark"})[log.columns[::-1]]
    scored = pl.score(small, pl.read_log(changed, small.recipe))
    assert scored.assignments.equals(plain.assignments)
    assert "aardvark" in scored.notes[0]
    assert set(cohort_fit(scored)["verdict"]) == {"fits"}
    assert scored.clusters["label"].equals(small.clusters["label"])


def test_a_cohort_that_plays_otherwise_fits_poorly(small):
    scored = pl.score(small, pl.read_log(games.planted(noise=True), small.recipe))
    assert "on 0 of 3 levels" in fit_finding(scored)
    with pytest.raises(pl.InputError, match="none of the study's levels"):
        pl.score(small, pl.read_log(games.planted(levels=["x"]), small.recipe))


def test_seven_real_students_get_a_reason_and_a_map(shared):
    study = pl.analyze(pl.read_log(shared / "logs/datashop/ds96_tx_export_example.txt"))
    assert "Nothing is clustered: a level needs at least 15 students" in study_finding(study)
    assert set(pl.study_tables(study)["transitions"].groupby("from_level")["students"].sum()) == {7}


def test_names_come_back_with_their_clusters(small):
    named = small.rename("1-1", 1, "Mine", "Star")
    back = pl.override(pl.override(named, "1-1", pl.Override()), "1-1", None)
    assert back.clusters.loc["1-1", 1][["name", "label"]].tolist() == ["Mine", "Star"]


def test_refitting_a_scored_cohort_labels_it_afresh(small):
    scored = pl.score(small, pl.read_log(games.planted(seed=2).assign(outcome="1"), small.recipe))
    assert "Incorrect" in set(scored.clusters["label"])
    assert set(pl.analyze(scored).clusters["label"]) == {"Correct"}


def test_nothing_about_the_students_of_like_carries_over(small):
    other = pl.analyze(games.read(games.planted(prefix="other")))
    other = replace(other, results=(Result("patterns", "Theirs", None),))
    again = pl.analyze(small, like=other)
    assert (again.holdout, again.evidence) == (small.holdout, {})
