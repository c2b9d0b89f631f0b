"""Order, attempts, outcomes, filters and joins, on logs small enough to work by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from analytics.errors import InputError
from analytics.logs import read_log
from analytics.logs.segment import sort_order
from analytics.recipe import Recipe
from tests.logs.samples import assert_same, coded, rows, simulated, wide, write

PLAY = rows(
    "student,level,time,action",
    *("a,1,0,go", "a,1,5,stop", "a,1,6,go", "a,1,100,x", "a,2,110,go", "a,1,120,x"),
)


@pytest.mark.parametrize(
    ("rule", "attempts"),
    [
        ("", [("1", 1, 5), ("2", 1, 1)]),
        ('start = { one_of = "go" }', [("1", 1, 2), ("1", 2, 3), ("2", 1, 1)]),
        ('end = { one_of = "x" }', [("1", 1, 4), ("2", 1, 1), ("1", 2, 1)]),
        ("pause = 60", [("1", 1, 3), ("1", 2, 2), ("2", 1, 1)]),
        ("on_return = true", [("1", 1, 4), ("2", 1, 1), ("1", 2, 1)]),
    ],
)
def test_ways_to_divide_attempts(rule, attempts):
    table = coded(PLAY, f"[attempts]\n{rule}").table
    assert list(table[["level", "attempt", "events"]].itertuples(index=False)) == attempts


def test_a_counter_that_restarts_on_a_replay_counts_on():
    lines = ["a,2-1,1,1,x", "a,2-1,2,2,x", "a,2-2,1,3,y", "a,2-1,1,4,x"]
    attempts = coded(rows("student,level,attempt,time,action", *lines))
    assert attempts.table["attempt"].tolist() == [1, 2, 1, 3]
    assert attempts.levels == ("2-1", "2-2")


def test_a_clock_that_restarts_with_each_attempt_does_not_order_attempts():
    lines = ["a,1,1,3,x", "a,1,1,9,y", "a,1,2,1,x", "a,1,2,8,x", "a,1,2,9,y"]
    table = coded(rows("student,level,attempt,time,action", *lines)).table
    assert table["events"].tolist() == [2, 3]


def test_a_level_named_only_at_its_start_is_carried_on():
    lines = [
        "a,one,1,level_start",
        "a,,2,x",
        "a,,3,level_complete",
        "a,two,4,level_start",
        "a,,5,x",
    ]
    table = coded(rows("student,level,time,action", *lines)).table
    assert table[["level", "events", "outcome"]].to_numpy().tolist() == [
        ["one", 3, 1],
        ["two", 2, 0],
    ]


def test_ties_follow_the_file_whichever_way_it_runs():
    frame = rows("student,time,action", "a,1,z", "a,2,y", "a,2,x", "a,3,w")
    for ordered in (frame, frame[::-1]):
        assert "".join(read_log(ordered).events["action"]) == "zyxw"


def test_unreadable_times_are_rejected_and_blank_ones_kept():
    lines = ["a,2024-01-01 10:00,x", "a,,y", "a,soon,z", "a,2024-01-01 10:05,w"]
    log = read_log(rows("student,time,action", *lines), time="time")
    assert ("".join(log.events["action"]), log.rejected["line"].tolist()) == ("xyw", [3])


@given(st.integers(0, 1000), st.sampled_from(["", "[attempts]\npause = 30"]))
def test_row_order_changes_nothing(seed, recipe):
    frame = simulated(3, seed)
    assert_same(coded(frame, recipe), coded(frame.sample(frac=1, random_state=seed), recipe))


@given(st.integers(0, 1000))
def test_packed_sorting_equals_lexsort(seed):
    rng = np.random.default_rng(seed)
    kinds = [[-128, 0, 127], [0.5, 1.25], [-3.0, 1e15], [0, 2**31 - 1], [7]]
    types = [np.int8, float, float, np.int32, int]
    keys = [rng.choice(kinds[i], 60).astype(types[i]) for i in rng.integers(5, size=5)]
    assert_array_equal(sort_order(keys), np.lexsort(keys[::-1]))


SCORES = rows("student,time,action,score", "a,1,x,0", "a,2,y,2", "a,3,y,1", "b,1,x,8", "c,1,x,2")


@pytest.mark.parametrize(
    ("rule", "outcomes"),
    [
        ('at_least = 2\nignore = "8"', [0, np.nan, 1]),
        ('at_least = 2\ntake = "any"', [1, 1, 1]),
        ('success = "0"\ntake = "first"', [1, 0, 0]),
        ('success = "2"\nfrom_event = true', [1, 0, 1]),
        ('at_least = 1\nwhen = { one_of = "x" }', [0, 1, 1]),
    ],
)
def test_ways_to_read_the_outcome(rule, outcomes):
    assert_array_equal(
        coded(SCORES, f"[outcome]\n{rule}", outcome="score").table["outcome"], outcomes
    )


def test_a_score_needs_a_threshold():
    with pytest.raises(InputError, match="at_least"):
        read_log(SCORES, outcome="score")


@pytest.mark.parametrize(
    ("do", "kept"),
    [("drop rows", "abc"), ("keep rows", "aa"), ("drop students", "bc"), ("keep students", "aaa")],
)
def test_filters(do, kept):
    recipe = Recipe.from_toml(f'[[filters]]\ndo = "{do}"\nwhen = {{ one_of = "Y" }}')
    assert "".join(read_log(SCORES, recipe).events["student"]) == kept


def test_a_side_table_lists_unmatched_ids_and_keeps_the_rosters_names():
    log = rows("student,action", *(f"{s},{a}" for s in (144, 145, 146, 147) for a in "xy"))
    lines = ["144.00,Al,A,3", "145,Bo,A,4.5", "146,Cy,B,NA", "147,Di,B,1"]
    read = read_log([rows("Student,name,class,pretest", *lines), log])
    assert list(read.students) == ["group", "name", "pretest"]
    assert_array_equal(read.students["pretest"], [np.nan, 4.5, np.nan, 1])
    assert any("144." in note and "144.00" in note for note in read.notes)


def test_the_outcome_may_be_in_a_side_table():
    side = rows("student,final", "a,pass", "b,fail", "c,pass", "d,fail", "e,fail", "f,fail")
    assert coded([side, SCORES], outcome="final").table["outcome"].tolist() == [1, 0, 1]


def test_a_side_table_that_contradicts_itself_is_refused():
    side = rows("student,pretest", "a,1", "a,2")
    with pytest.raises(InputError, match='lists "a" twice'):
        read_log([SCORES, side], Recipe.from_toml('[[side_tables]]\nkey = "student"'))


def test_a_recipe_finds_its_side_table_beside_it_but_nowhere_else(tmp_path):
    (folder := tmp_path / "inner").mkdir()
    text = '[[side_tables]]\nfile = "../tests.csv"\nkey = "student"\nkeep = "pretest"'
    recipe = write(folder, text, "recipe.toml")
    write(tmp_path, "student,pretest\na,1\n", "tests.csv")
    with pytest.raises(InputError, match=r"no column .pretest.*tests.csv, pass that file"):
        read_log(SCORES, recipe, outcome="pretest")
    assert "../tests.csv was not passed, so it is not used." in read_log(SCORES, recipe).notes
    write(folder, "student,pretest\na,2\n", "tests.csv")
    assert read_log(SCORES, recipe).students["pretest"]["a"] == 2


def test_events_of_a_second_file_join_the_next_result_on_their_level():
    day = "2024-01-01 10:0"
    results = rows(
        "uid,level,time,outcome", f"a,1,{day}2,fail", f"a,1,{day}5,win", f"a,2,{day}8,win"
    )
    lines = [f"a,1,{day}3,hint", f"a,2,{day}1,video", f"a,1,{day}6,hint", f"b,1,{day}1,hint"]
    helps = rows("uid,level,time,support", *lines)
    assert wide(coded([helps, results])).to_dict("list") == {"hint": [0, 1, 0], "video": [0, 0, 1]}
    assert read_log([helps, results]).rejected["line"].tolist() == [3, 4]


def test_an_unrelated_file_is_not_ignored():
    with pytest.raises(InputError, match="cannot be joined"):
        read_log([SCORES, rows("fruit,price", "fig,1", "kiwi,2")])
