"""Tables of responses, tags and results, as people lay them out."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from analytics.skills import compare_forms, read_responses, score_skills, trace
from analytics.skills.files import sort_files

FOLDER = Path(__file__).parent / "simulated"
RESPONSES, TAGS = FOLDER / "dotted-skills/responses.csv", FOLDER / "dotted-skills/tags.csv"


def traced(*sources):
    files = sort_files(sources)
    return trace(read_responses(files["log"]), files["tags"]).final


def tags_apart():
    tags = pd.read_csv(TAGS)
    parts = tags.pop("tags").str.rsplit(".", n=1)
    return tags.assign(skill=parts.str[0], level=parts.str[1])


def test_skills_with_full_stops_in_their_names():
    tags, found = tags_apart(), traced(RESPONSES, TAGS)
    assert set(found["skill"]) == set(tags["skill"]) and tags["skill"].nunique() == 2
    plain = tags["skill"].str.replace(".", "") + "." + tags["level"]
    expected = traced(RESPONSES, pd.read_csv(TAGS).assign(tags=plain))
    pd.testing.assert_frame_equal(found.drop(columns="skill"), expected.drop(columns="skill"))


def test_a_tag_table_with_skill_and_level_apart():
    pd.testing.assert_frame_equal(traced(RESPONSES, tags_apart()), traced(RESPONSES, TAGS))


def test_a_column_for_each_question():
    wide = pd.read_csv(RESPONSES).pivot(index="student", columns="question", values="response")
    pd.testing.assert_frame_equal(traced(wide.reset_index(), TAGS), traced(RESPONSES, TAGS))


def test_a_file_given_twice_is_read_once(tmp_path):
    copy = shutil.copy(RESPONSES, tmp_path / "responses (1).csv")
    for again in (RESPONSES, copy):
        pd.testing.assert_frame_equal(traced(RESPONSES, again, TAGS), traced(RESPONSES, TAGS))


def test_nobody_is_high_on_a_skill_whose_levels_nobody_solved():
    folder = FOLDER / "unsolved-skill"
    scores = score_skills(folder / "results.csv", folder / "levels.csv").scores
    modes = scores.groupby("skill", observed=True)["mode"].agg(set)
    assert "High" not in modes["A"] and "High" in modes["B"]


@pytest.mark.parametrize("names", [("odd", "even"), ("Sum_odd", "Sum_even"), ("half 1", "half 2")])
def test_halves_under_other_names(names):
    halves = pd.DataFrame(dict(zip(names, ([1, 2, 3, 4], [1, 3, 2, 4]), strict=True)))
    summary = compare_forms(halves.assign(student=list("abcd"))).summary
    assert summary["correlation"].tolist() == pytest.approx([0.8])


def test_forms_that_disagree_have_no_reliability():
    forms = pd.DataFrame({"student": list("abcd"), "x_A": [1, 2, 3, 4], "x_B": [4, 2, 3, 1]})
    [found] = compare_forms(forms).summary.itertuples()
    assert (found.correlation, found.reliability) == (pytest.approx(-0.8), 0)
