import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.logs.samples import coded, rows


def played(paths, recipe=""):
    lines = [f"s{s},{level},{t},x" for s, path in enumerate(paths) for t, level in enumerate(path)]
    return coded(rows("student,level,time,action", *lines), recipe, action="action")


def test_without_a_clock_levels_sort_naturally():
    frame = rows("student,level,action", "a,10-1,x", "a,2-10,y", "a,2-2,x", "a,2-9,y")
    assert coded(frame).levels == ("2-2", "2-9", "2-10", "10-1")


@given(st.integers(0, 1000))
def test_the_order_played_survives_skips_and_drop_out(seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(list("abcdefghijkl"))
    paths = [order[rng.random(12) < 0.6][: rng.integers(2, 12)] for _ in range(15)]
    attempts = played([*paths, order])
    assert (attempts.levels, attempts.order_fit, attempts.free_order) == (tuple(order), 1, False)


def test_free_choice_is_measured():
    attempts = played(["abc", "abc", "acb", "bac"])
    assert (attempts.levels, attempts.order_fit, attempts.free_order) == (tuple("abc"), 0.5, True)


def test_the_recipe_overrides_the_order():
    attempts = played(["abc"], 'level_order = ["c", "z"]\nfree_order = false')
    assert (attempts.levels, attempts.free_order) == (tuple("cab"), False)
    assert any("lists z" in note for note in attempts.notes)
