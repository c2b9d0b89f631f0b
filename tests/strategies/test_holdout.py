from analytics.strategies.holdout import split_students
from analytics.strategies.settings import Settings

STUDENTS = [f"s{number}" for number in range(177)]


def test_a_third_is_held_out_whatever_the_order_or_repeats():
    holdout = split_students(STUDENTS, Settings())
    assert len(holdout) == 59
    assert holdout == split_students(STUDENTS[::-1] + STUDENTS[:9], Settings())
    assert holdout != split_students(STUDENTS, Settings(seed=1))


def test_one_class_or_a_share_of_zero_has_no_holdout():
    assert not split_students(STUDENTS[:28] * 5, Settings())
    assert not split_students(STUDENTS, Settings(holdout_share=0))


def test_new_students_move_few_of_the_others():
    before = split_students(STUDENTS, Settings())
    assert len(before ^ split_students([*STUDENTS, "x", "y", "z"], Settings())) <= 5
