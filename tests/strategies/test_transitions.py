from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.charts.transition_map import band_layout, map_figure
from analytics.strategies import transitions as t
from tests import games

WORDS = {"1": "Correct", "0": "Incorrect"}


def flows(cohort, which="first"):
    table = t.flow_table(t.paths(cohort, which))
    return {(r.from_level, r.from_label, r.to_label): r.students for r in table.itertuples()}


def test_skipping_and_stopping_are_visible():
    study = games.played(ann="a:1 b:0 c:1", bo="a:1 c:0", cy="a:0", di="a:1 b:0 c:1")
    assert flows(study.cohort) == {
        ("a", "Correct", "Incorrect"): 2,
        ("a", "Correct", t.SKIPPED): 1,
        ("a", "Incorrect", t.STOPPED): 1,
        ("b", "Incorrect", "Correct"): 2,
        ("b", t.SKIPPED, "Incorrect"): 1,
        ("b", t.STOPPED, t.STOPPED): 1,
    }


def test_a_replay_is_a_later_attempt_and_makes_no_loop():
    study = games.played(ann="a:0 b:1 a:1", bo="a:1 b:1")
    assert flows(study.cohort) == {("a", "Incorrect", "Correct"): 1, ("a", "Correct", "Correct"): 1}
    assert flows(study.cohort, "last") == {("a", "Correct", "Correct"): 2}


plays = st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("01")), min_size=1, max_size=7)


@settings(max_examples=15)
@given(st.lists(plays, min_size=2, max_size=5))
def test_with_free_order_every_flow_is_a_move_that_was_made(students):
    words = {f"s{n}": " ".join(map(":".join, own)) for n, own in enumerate(students)}
    cohort = replace(games.played(**words).cohort, free_order=True)
    stays = [[WORDS[next(run)[1]] for _, run in groupby(own, lambda p: p[0])] for own in students]
    width = max(map(len, stays))
    expected = Counter(
        (t.ordinal(n + 1), *move)
        for own in stays
        for n, move in enumerate(pairwise(own + [t.STOPPED] * (width - len(own))))
    )
    assert flows(cohort) == expected


@pytest.mark.parametrize("which", ["first", "last"])
def test_every_student_is_in_every_column_and_clusters_fall_by_size(sample, which):
    found = t.transition_map(t.paths(sample.cohort, which))
    assert set(found.nodes.groupby("step")["students"].sum()) == {177}
    in_band = found.nodes.groupby(["step", "label"], observed=True)["students"]
    assert in_band.is_monotonic_decreasing.all()
    assert found.columns[:3] == ("1-1", "1-2", "1-3")
    assert found.columns.index("2-10") == found.columns.index("2-9") + 1


def test_the_flow_table_is_whole_past_one_map(sample, monkeypatch):
    whole = t.flow_table(t.paths(sample.cohort))
    monkeypatch.setattr(t, "MOST_COLUMNS", 10)
    assert t.flow_table(t.paths(sample.cohort)).equals(whole)


def test_bands_keep_their_places_when_a_label_is_empty():
    words = {f"s{n}": "a:1 b:1 c:1" if n < 100 else "a:0 b:1 c:0" for n in range(150)}
    found = t.transition_map(t.paths(games.played(**words, last="a:0 b:1 c:1").cohort))
    bands = band_layout(found)[0]
    assert list(bands.index) == ["Correct", "Mixed", "Incorrect"]
    bars = map_figure(found).data[-1]
    for label, own in found.nodes.groupby("label", observed=True):
        top, height = bands.loc[label]
        [base] = set(bars.base[own.index])
        assert top < base < base + max(bars.y[own.index]) <= top + height
    assert list(bars.text) == [str(n) if n > 1 else "" for n in found.nodes["students"]]


def test_a_block_knows_its_students_and_their_ways():
    study = games.played(ann="a:1 b:0 c:1", bo="a:0 b:0", cy="a:1 b:1 c:1")
    found = t.transition_map(t.paths(study.cohort), 1, 1)
    node = found.nodes.index[found.nodes["label"] == "Incorrect"][0]
    assert list(found.members(node).index) == ["ann", "bo"]
    assert {side: set(ends["label"]) for side, ends in found.around(node).items()} == {
        "Came from": {"Correct", "Incorrect"},
        "Went to": {"Correct", t.STOPPED},
    }


def test_moves_between_labels_and_between_tries():
    cohort = games.played(ann="a:0 a:0 a:1 b:1", bo="a:0 a:1 b:0").cohort
    assert t.label_matrix(t.paths(cohort)).loc["Incorrect"].tolist() == [1, 0, 1]
    assert t.retry_matrix(cohort, "a").to_dict("index") == {
        "Incorrect": {"Correct": 2, "Incorrect": 1}
    }


def test_a_followed_child_who_solved_the_level_later_is_not_shown_as_failing():
    found = t.transition_map(t.paths(games.played(ann="a:0 a:1 b:0", bo="a:1 b:1 c:1").cohort))
    line = map_figure(found, follow=["ann"]).data[-1]
    assert list(line.hovertext) == ["ann: solved on another try", "ann: not solved", "ann: absent"]


def test_groups_of_unequal_length_share_their_columns():
    cohort = replace(games.played(ann="a:1 b:1 c:1", bo="b:0").cohort, free_order=True)
    walks = t.aligned([t.paths(cohort.only([name])) for name in ("bo", "ann")])
    maps = [t.readable_map(walked, 0, 2) for walked in walks]
    assert map_figure(maps[0], beside=maps).layout.xaxis.ticktext[-1] == "3rd"


def test_nobody_is_drawn_as_helped_who_solved_alone_or_the_other_way_round(sample):
    swapped = "label.str.startswith('Correct') and outcome == 1 and label != own_label"
    assert len(sample.assignments.query(swapped)) > 100
    assert t.paths(sample.cohort).steps.query(swapped).empty
    level, cluster = sample.assignments.query(swapped).iloc[0][["level", "cluster"]]
    whole = sample.rename(level, cluster, label="Correct").cohort.attempts
    assert set(whole.query("level == @level and cluster == @cluster")["band"]) == {"Correct"}
