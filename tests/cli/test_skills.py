import json

import pytest

import analytics as pl
from analytics.samples import sample_file
from analytics.skills import score_skills
from analytics.skills.tags import label_tags

LOG, TAGS = map(sample_file, ("dialogue_simulated.csv.gz", "dialogue_tags_simulated.csv"))
RESULTS = sample_file("physics_results_simulated.csv.gz")
LEVELS, SKILLS, TESTS = (
    sample_file(f"physics_{name}_simulated.csv") for name in ("levels", "skills", "tests")
)


def test_three_analyses_in_one_study(playlens, tmp_path):
    study = tmp_path / "s.playlens"
    out = playlens("skills", SKILLS, RESULTS, LEVELS, "--json", "--out", study)[1]
    eap = [row["eap"] for row in json.loads(out)["scores"]]
    assert eap == pytest.approx(score_skills(RESULTS, LEVELS, SKILLS).scores["eap"], abs=1e-9)
    adding = ("--study", study, "--out", study)
    out = playlens("skills", TAGS, LOG, "--test-user", "dev_1", "--k", 3, *adding)[1]
    assert "in 160 games" in out
    out = playlens("reliability", TESTS, "--tests", "Physics=,posttest", "--json", *adding)[1]
    assert json.loads(out)["validity"][0]["column"] == "posttest"
    evidence = pl.open_study(study).evidence
    assert sorted(evidence) == ["proficiency", "reliability", "tracing"]
    assert evidence["tracing"].groups.k == 3


def test_a_studys_labels_and_attempts_as_evidence(playlens, small, tmp_path):
    small.save(study := tmp_path / "s.playlens")
    label_tags(small.cohort.bands).to_csv(tags := tmp_path / "tags.csv", index=False)
    assert "On Mastery" in playlens("skills", tags, "--study", study)[1]
    assert "The Overall score" in playlens("reliability", "--study", study)[1]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["skills"], "Give the files"),
        (["skills", LOG], "also give a tag table"),
        (["skills", TAGS], "Give a log"),
        (["skills", RESULTS, SKILLS], "needs a Q-matrix"),
        (["skills", RESULTS, TESTS], "looks like test scores"),
        (["skills", RESULTS, "--k", 3], "--k does not apply"),
        (["skills", RESULTS, "--level", "lvl"], 'no column "lvl"'),
        (["skills", RESULTS, "--out", RESULTS], "would overwrite"),
        (["reliability", TESTS], "no scores to compare"),
        (["reliability", RESULTS, TESTS, "--tests", "Overal=pretest"], 'mean "Overall"'),
    ],
)
def test_bad_input_gets_one_message(playlens, words, said):
    status, out, error = playlens(*words)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert said in error
