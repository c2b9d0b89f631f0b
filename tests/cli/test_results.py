"""Commands keep what a study holds, and no result outlives its data."""

import pandas as pd
import pytest

import analytics as pl
from analytics.samples import sample_file, tutor
from tests import games
from tests.detectors import made

DROP = '[[filters]]\ndo = "drop students"\nwhen = { column = "student", one_of = "s001" }\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    games.planted().to_csv("log.csv", index=False)
    return tmp_path


@pytest.fixture
def run(playlens, folder):
    def succeed(line, *more):
        status, said, error = playlens(*line.split(), *more)
        assert status == 0, error
        return said

    return succeed


def test_analyzing_over_a_study_keeps_its_names_overrides_and_results(run):
    run("analyze log.csv --out a.playlens")
    study = pl.override(pl.open_study("a.playlens"), "1-2", pl.Override("som", 2))
    study.rename("1-2", 1, "Kept").save("a.playlens")
    run("skills --study a.playlens --out a.playlens")
    run("patterns log.csv --permutations 19 --out a.playlens")
    assert "out of date" not in run("analyze log.csv --set k_max=5 --out a.playlens")
    again = pl.open_study("a.playlens")
    assert (again.clusters.at[("1-2", 1), "name"], again.settings.k_max) == ("Kept", 5)
    assert {"proficiency_scores", "patterns"} <= pl.study_tables(again).keys()


def test_a_student_who_is_filtered_out_leaves_every_table_and_the_report(run, folder):
    played = games.planted().drop_duplicates(["student", "level"])
    played[["student", "level", "outcome"]].rename(columns={"student": "pupil"}).to_csv(
        "own.csv", index=False
    )
    run("analyze log.csv --out a.playlens")
    commands = ["skills", "reliability", "skills own.csv", "patterns log.csv --permutations 19"]
    for command in commands:
        run(f"{command} --study a.playlens --out a.playlens")
    (folder / "drop.toml").write_text(DROP)
    assert run("analyze log.csv --recipe drop.toml --out a.playlens").count("out of date") == 4
    for stale in (True, False):
        study = pl.open_study("a.playlens")
        tables, page = pl.study_tables(study), pl.report(study, "reviewer")
        assert "s001" not in "".join(table.to_csv() for table in tables.values())
        assert "s001" not in page[: page.index("The recipe, ")]
        assert ("is left out until it is run again" in page) is stale
        assert pl.study_tables(pl.with_codes(study)[0]).keys() == tables.keys()
        for command in commands:
            run(f"{command} --study a.playlens --out a.playlens")
    assert {
        "proficiency_scores",
        "proficiency_scores_2",
        "reliability",
        "patterns",
    } <= tables.keys()


def test_a_second_detector_stands_beside_the_first_until_it_is_removed(run):
    for name, seed in (("first", 0), ("second", 1), ("second", 1)):
        made.table(students=20, seed=seed).to_csv(f"{name}.csv", index=False)
        run(f"detect {name}.csv --student who --label y --models bayes --out a.playlens")
    run("export a.playlens --out tables")
    listed = pd.read_csv("tables/results.csv")
    assert listed[["name", "tables"]].to_numpy().tolist() == [
        ["y", "detectors*_2"],
        ["y (2)", "detectors*"],
    ]
    assert "y (2)" not in run("results a.playlens --remove", "detectors:y (2)")
    quality = pl.study_tables(pl.open_study("a.playlens"))["detectors_quality"]
    assert quality["a_prime"][0] == pytest.approx(
        pd.read_csv("tables/detectors_quality_2.csv")["a_prime"][0]
    )


def test_a_replaced_log_takes_its_flags_with_it(run):
    [log], seen = tutor.SAMPLE.files, sample_file(tutor.OBSERVATIONS)
    run("analyze --set min_students=1000 --out a.playlens --recipe", tutor.SAMPLE.recipe, log)
    run(
        "detect --state bored --models bayes --study a.playlens --out a.playlens",
        log,
        "--observations",
        seen,
    )
    assert "detectors_applied" in pl.study_tables(pl.open_study("a.playlens"))
    run("analyze log.csv --out a.playlens")
    study = pl.open_study("a.playlens")
    assert study.stale(study.latest("detectors")) == ["the log"]
    assert "Sim_" not in "".join(table.to_csv() for table in pl.study_tables(study).values())


def test_simulated_results_are_marked_beside_real_ones(run, folder):
    (folder / "forms.csv").write_text("student,x_a,x_b\ns,1,2\nt,2,1\nu,3,3\n")
    run("skills --out a.playlens", sample_file("physics_results_simulated.csv.gz"))
    run("reliability forms.csv --out a.playlens")
    for study in (opened := pl.open_study("a.playlens"), pl.with_codes(opened)[0]):
        assert pl.study_tables(study)["results"]["simulated"].tolist() == [True, False]
        page = pl.report(study)
        assert "<h2>Skills from level results (simulated data)</h2>" in page
        assert "<h2>Reliability and validity</h2>" in page


def test_a_truncated_study_is_analyzed_again(run, folder):
    (folder / "a.playlens").write_bytes(b"PK\x03\x04")
    assert "120 students" in run("analyze log.csv --out a.playlens")
