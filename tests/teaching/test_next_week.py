"""A later export joins a study: strategies and names stay, and the movers are shown."""

import pandas as pd
import pytest

import analytics as pl
from analytics.export.methods import repeat_command
from analytics.lasting import finding
from analytics.teaching import lesson_for, standing
from tests.classes import two_weeks

QUICK = {"algorithms": ["kmeans"], "k_max": 2, "null_copies": 0}


def both_weeks(played, first):
    return pl.analyze(pl.read_log(pd.concat(played.weeks), first.recipe), like=first)


@pytest.fixture(scope="module")
def weeks():
    played = two_weeks()
    first = pl.analyze(pl.read_log(played.weeks[0]), **QUICK).rename_strategy(2, "Mine", "Ask why.")
    return played, first, both_weeks(played, first)


def assert_carried(first, second):
    kept = ["name", "note"]
    pd.testing.assert_frame_equal(second.strategy_table[kept], first.strategy_table[kept])
    pairs = first.assignments.merge(second.assignments, on=["student", "level", "attempt"])
    assert (pairs["strategy_x"] == pairs["strategy_y"]).mean() > 0.9


def test_strategies_keep_their_numbers_names_and_notes(weeks):
    _, first, second = weeks
    assert first.strategies.k == 3
    assert_carried(first, second)
    assert second.waiting_names == []


def test_they_are_kept_where_a_fresh_search_loses_one(weeks, monkeypatch):
    played, first, _ = weeks
    monkeypatch.setattr(finding, "KEPT", 1.1)
    assert_carried(first, both_weeks(played, first))


def test_the_planted_movers_are_shown_and_hardly_any_other():
    found = planted = false = 0
    for seed in range(1, 5):
        played = two_weeks(seed)
        second = both_weeks(played, pl.analyze(pl.read_log(played.weeks[0]), **QUICK))
        now = standing(second.cohort)
        shown = set(now.index[now["change"] != ""])
        found, planted = found + len(shown & played.movers), planted + len(played.movers)
        false += len(shown - played.movers)
        slipped = played.ways.index[played.ways[1] < played.ways[0]]
        assert set(now.index[now["change"] == "slipped back"]) <= set(slipped)
    assert found >= 0.85 * planted
    assert false <= 2


def test_analyzing_again_saving_and_codes_keep_what_changed(weeks, tmp_path):
    played, _, second = weeks
    second.save(tmp_path / "a.playlens")
    again = both_weeks(played, pl.open_study(tmp_path / "a.playlens"))
    pd.testing.assert_frame_equal(standing(again.cohort), standing(second.cohort))
    assert "--like" in repeat_command(second)
    coded, key = pl.with_codes(second)
    changes = standing(coded.cohort).loc[key["code"], "change"]
    assert changes.tolist() == standing(second.cohort).loc[key["student"], "change"].tolist()


def test_who_is_new_and_who_did_not_play(weeks):
    played, first, _ = weeks
    later = played.weeks[1].replace({"Student ID": {"1002": "2002"}})
    second = pl.analyze(pl.read_log(pd.concat([played.weeks[0], later]), first.recipe), like=first)
    assert lesson_for(second, second.cohort).changes[-2:] == [
        "New since last time: Student 2002.",
        "Did not play since last time: Student 1002.",
    ]


@pytest.mark.parametrize(
    "change",
    [{}, {"Device": "tablet"}, {"Time": lambda log: log["Time"].str.replace(" ", "T")}],
    ids=["alike", "another column", "another spelling"],
)
def test_a_longer_export_beside_the_first_counts_no_attempt_twice(weeks, tmp_path, change):
    played, first, second = weeks
    played.weeks[0].to_csv(tmp_path / "a.csv", index=False)
    pd.concat(played.weeks).assign(**change).to_csv(tmp_path / "b.csv", index=False)
    log = pl.read_log([tmp_path / "a.csv", tmp_path / "b.csv"], first.recipe)
    pd.testing.assert_frame_equal(pl.analyze(log, like=first).assignments, second.assignments)
    assert len(log.events) == sum(map(len, played.weeks))


def test_no_student_who_was_learned_from_is_held_out_later():
    played = two_weeks(students=90)
    early = played.weeks[0][played.weeks[0]["Student ID"] < "1066"]
    first = pl.analyze(pl.read_log(early), **QUICK)
    second = both_weeks(played, first)
    assert set(second.holdout) & set(first.cohort.students.index) == set(first.holdout) != set()


def test_another_class_is_no_next_week(weeks):
    _, first, _ = weeks
    other = two_weeks(3).weeks[0].assign(**{"Student ID": lambda log: "x" + log["Student ID"]})
    study = pl.analyze(pl.read_log(other, first.recipe), like=first)
    assert not study.strategies.carried
    assert "new" not in study.cohort.attempts


def test_another_classs_export_leaves_this_ones_news_alone(weeks):
    played, _, second = weeks
    other = two_weeks(3).weeks[0].assign(**{"Student ID": lambda log: "x" + log["Student ID"]})
    third = pl.analyze(pl.read_log(pd.concat([*played.weeks, other]), second.recipe), like=second)
    now = standing(third.cohort)
    assert now["played"].all()
    assert set(now.index[now["change"] != ""]) & set(played.ways.index) == played.movers


def test_an_earlier_week_is_no_news(weeks):
    played = weeks[0]
    study = both_weeks(played, pl.analyze(pl.read_log(played.weeks[1]), **QUICK))
    assert "last time" not in lesson_for(study, study.cohort).finding


def test_exports_that_each_number_their_rows_count_no_event_twice(weeks, tmp_path):
    played, first, _ = weeks
    both = pd.concat(played.weeks)
    for name, log in (("a", played.weeks[0]), ("b", both.sort_values("Student ID", kind="stable"))):
        log.assign(Row=range(len(log))).to_csv(tmp_path / f"{name}.csv", index=False)
    log = pl.read_log([tmp_path / "a.csv", tmp_path / "b.csv"], first.recipe)
    assert len(log.events) == len(both)
