import numpy as np
import pandas as pd
import pytest

import analytics as pl
from analytics.detectors import observed_clips
from analytics.detectors.actions import read_actions
from analytics.detectors.features import ACTION_FEATURES, Features
from analytics.errors import InputError
from analytics.samples import tutor
from tests.detectors import made

ROWS = (
    "ann A 100 p1 add 5 wrong",
    "ann A 110 p1 add _ _",
    "ann A 112 p1 add 5 wrong",
    "ann A 120 p1 add 7 correct",
    "ann A 160 p2 _ 1 correct",
    "ann A 165 p3 _ 2 wrong",
    "bob A 105 p1 add 7 correct",
    "bob A 160 p2 _ 3 wrong",
    "cat B 130 p1 add 5 wrong",
    "cat B 135 p1 add 9 wrong",
)


def features(log, tags=None):
    return pd.DataFrame(Features(read_actions(log, tags=tags)).of_actions)


def observations(*rows):
    return pd.DataFrame([row.split(",") for row in rows], columns=["student", "time", "affect"])


@pytest.fixture(scope="module")
def worked():
    return features(made.log(*ROWS))


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "timeTaken": [0, 10, 2, 8, 40, 5, 0, 55, 0, 5],
        "timeLast3": [0, 10, 12, 20, 50, 53, 0, 55, 0, 5],
        "timeAfterHint": [0, 0, 2, 0, 0, 0, 0, 0, 0, 0],
        "wrongOnProblem": [1, 1, 2, 2, 0, 1, 0, 1, 1, 2],
        "wrongStreak": [1, 0, 1, 0, 0, 1, 0, 1, 1, 2],
        "repeatedWrong": [0, 0, 1, 0, 0, 0, 0, 0, 0, 0],
        "firstCorrect": [0, 0, 0, 0, 1, 0, 1, 0, 0, 0],
        "hintLast3": [0, 1, 1, 1, 0, 0, 0, 0, 0, 0],
        "skillActions": [0, 1, 2, 3, 0, 1, 0, 0, 0, 1],  # p2 and p3 share "no skill"
        "pWrongProblem": [0.5, 0.5, 0.5, 2 / 3, 0.5, 0.5, 1, 0.5, 0.5, 0.6],
        "nClassData": [0, 2, 2, 3, 4, 6, 1, 4, 0, 1],
        "nClassStudent": [0, 2, 2, 2, 2, 2, 1, 2, 0, 1],
        "pCorrectClass": [0.5, 0.5, 0.5, 1 / 3, 0.5, 0.5, 0, 0.5, 0.5, 0],
        "pCorrectStudentPercentileRank": [50, 25, 25, 25, 25, 50, 50, 75, 50, 50],
        "answerPercentage": [0, np.nan, 50, 100 / 3, 0, 0, 0, 0, 50, 0],
        "commonWrongAnswer": [0, np.nan, 1, 0, 0, 0, 0, 0, 1, 0],
    }.items(),
)
def test_features_worked_by_hand(worked, name, expected):
    assert worked[name].tolist() == pytest.approx(expected, nan_ok=True)


def test_there_are_58_features_of_an_action_and_the_papers_six(worked):
    assert len(ACTION_FEATURES) == 58
    assert set(ACTION_FEATURES) < set(worked)
    assert worked.shape[1] == 64


@pytest.mark.parametrize(("others", "common"), [(9, 1), (10, 0)])
def test_a_common_wrong_answer_needs_a_tenth_of_the_students_who_erred(others, common):
    rows = [f"s{n} A {n} p1 add {n + 100} wrong" for n in range(others)]
    rows += ["y A 50 p1 add 5 wrong", "y A 51 p1 add 5 wrong", "z A 60 p1 add 5 wrong"]
    assert features(made.log(*rows))["commonWrongAnswer"].iloc[-1] == common


def test_an_attempts_result_copied_onto_its_rows_counts_only_at_its_end():
    rows = [f"s{n} A {t} p1 add 5 {('wrong', 'correct')[n % 2]}" for n in range(20) for t in (1, 2)]
    assert features(made.log(*rows))["wrong"][:4].tolist() == [0, 1, 0, 0]


def test_a_tag_table_fills_only_missing_skills():
    log = made.log(*ROWS)
    tags = pd.DataFrame({"Skill": ["other", "Add"], "Problem": ["p1", "P2"]})
    found = features(log, tags)
    assert found["skillActions"][:6].tolist() == [0, 1, 2, 3, 4, 0]
    assert found["skillActions untagged"][:6].tolist() == [0, 1, 2, 3, 0, 1]
    with pytest.raises(InputError, match="names none"):
        features(log, tags.assign(Problem=["x", "y"]))
    with pytest.raises(InputError, match="two skills"):
        features(log, tags.assign(Problem="p2"))


def test_a_clip_is_the_20_seconds_up_to_the_observation_and_the_rest_are_reported():
    seen = observations(
        *("ann,120,bored", "ann,145,bored", "dan,120,bored", "bob,soon,bored", "bob,110,?"),
        *("ann,120,bored", "cat,140,keen", ",140,keen"),
    )
    clips = observed_clips(made.log(*ROWS), seen)
    assert clips.table["student"].tolist() == ["ann", "cat"]
    summaries = [clips.features[f"{how} timeTaken"][0] for how in ("mean", "min", "max", "sum")]
    assert summaries == pytest.approx([20 / 3, 2, 10, 20])
    assert clips.features["nClassData"].tolist() == [2, 0]
    assert clips.unmatched["reason"].tolist() == [
        "no action in the 20 seconds before it",
        "the student is not in the log",
        "the time is missing or unreadable",
        "no state was recorded",
        "a copy of an earlier observation",
        "no student",
    ]
    rest = clips.unobserved.table
    assert (rest["student"] + rest["level"]).tolist() == [
        "annp1",
        "annp2",
        "annp3",
        "bobp1",
        "bobp2",
    ]
    assert [len(names) for names in clips.sets.values()] == [232, 236, 234, 238]


def test_clocks_that_differ_are_named_and_an_offset_mends_them():
    log, seen = made.log(*ROWS), observations("ann,3720,bored", "cat,3740,keen")
    with pytest.raises(InputError, match=r"second 3,720 .* second 100 .* clocks differ"):
        observed_clips(log, seen)
    assert len(observed_clips(log, seen, offset=-3600).table) == 2


@pytest.mark.parametrize("date", ["03/04/2025", "04/03/2025"])
def test_the_log_settles_whether_the_day_comes_first(date):
    log = made.log(
        "ann A 2025-03-04T09:00:00 p1 add 5 wrong", "bob A 2025-03-04T09:00:00 p1 _ 1 ok"
    )
    assert len(observed_clips(log, observations(f"ann,{date} 09:00:05,bored")).table) == 1


@pytest.mark.parametrize("change", ["removed", "scrambled"])
def test_changing_later_events_leaves_earlier_features_unchanged(change):
    events, seen, tags = tutor.simulate()
    cut = "2025-03-18 09:06:00"
    seen, later = seen[seen["Time"] <= cut], events["Time"] > cut
    changed = events[~later]
    if change == "scrambled":
        mixed = ["Step", "Skill", "Action", "Answer", "Outcome"]
        changed = events.copy()
        changed.loc[later, mixed] = events.loc[later, mixed].sample(frac=1, random_state=0).values
    before, after = (
        observed_clips(pl.read_log(log, tutor.SAMPLE.recipe), seen, tags=tags).features
        for log in (events, changed)
    )
    assert len(before) > 250
    pd.testing.assert_frame_equal(before, after, check_exact=True)
