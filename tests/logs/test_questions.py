"""What is asked, and how an answer settles it."""

import json

import numpy as np
import pandas as pd
import pytest

from analytics.errors import InputError
from analytics.logs import Question, read_log, story
from tests.logs.samples import counts, rows, simulated


def two_outcomes():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"student": np.repeat(list("abcdefgh"), 4), "level": [1, 2, 3, 4] * 8})
    return frame.assign(solved=rng.integers(0, 2, 32), correct=rng.integers(0, 2, 32))


def asked(source):
    with pytest.raises(Question) as caught:
        read_log(source)
    return caught.value


def test_each_choice_has_its_counts_and_a_recipe_that_settles_it():
    frame = two_outcomes()
    question = asked(frame)
    assert question.topic == "outcome" and "--" not in str(question)
    for name in ("solved", "correct"):
        choice = question.choice(name)
        assert choice.counts.solved == frame[name].sum() and choice.story
        by_recipe, by_answer = (
            read_log(frame, choice.recipe),
            read_log(frame, None, {"outcome": name}),
        )
        assert counts(by_recipe) == counts(by_answer) == (8, 4, 32, frame[name].sum())


def test_readings_that_come_to_the_same_are_not_asked_about():
    frame = two_outcomes().assign(correct=lambda frame: frame["solved"])
    assert counts(read_log(frame)) == (8, 4, 32, frame["solved"].sum())


def test_an_answer_that_was_not_offered_lists_those_that_were():
    with pytest.raises(InputError, match=r'"won" is no answer.*"correct" or "solved"'):
        read_log(two_outcomes(), answers={"outcome": "won"})


def test_the_command_exits_2_with_options_that_work(playlens, tmp_path):
    frame = two_outcomes()
    frame.to_csv(path := tmp_path / "log.csv", index=False)
    status, _, errors = playlens("inspect", path)
    assert status == 2
    for choice in asked(path).choices:
        assert " ".join(choice.options) in errors and str(choice.counts) in errors
        status, output, _ = playlens("inspect", path, "--json", *choice.options)
        assert (status, json.loads(output)["solved"]) == (0, frame[choice.key].sum())


def spoilt(column, cell):
    frame = simulated().astype(str)
    frame.loc[frame.index % 4 > 0, column] = cell
    return frame


@pytest.mark.parametrize(
    ("frame", "topic", "cause"),
    [
        (spoilt("student", ""), "student", "81 of 108 rows have no student"),
        (spoilt("time", "soon"), "time", "cannot be read"),
        (simulated().assign(student=range(108)), "student", "Nearly every event"),
    ],
)
def test_an_absurd_result_is_asked_about_until_it_is_confirmed(frame, topic, cause):
    question = asked(frame)
    assert (question.topic, cause in question.text) == (topic, True)
    choice = question.choices[0]
    assert len(read_log(frame, choice.recipe).students) == choice.counts.students


def test_a_students_play_in_sentences():
    done = ["level_start", "move", "move", "level_fail", "level_start", "level_complete"]
    lines = [f"Ann,Cave,{action},2024-03-11 09:00:{n}0" for n, action in enumerate(done)]
    assert story(read_log(rows("student,level,action,time", *lines))) == [
        "Student Ann made 2 attempts at 1 level and solved 1, starting on 11 March 2024.",
        "Cave, attempt 1: level_start, move ×2, level_fail, in 30 seconds. Not solved.",
        "Cave, attempt 2: level_start, level_complete, in 10 seconds. Solved.",
    ]


def test_warnings_are_the_notes_that_change_the_result():
    frame = simulated().astype(str)
    frame.loc[0, "student"], frame.loc[1, "level"] = "", "INTRO"
    log = read_log(frame.assign(outcome=np.where(frame.index % 3 == 2, frame["outcome"], "")))
    [warning] = log.warnings
    assert "1 row rejected (no student)" in warning and len(log.notes) > 1
