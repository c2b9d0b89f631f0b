import json
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import analytics as pl
from tests import games

RECIPES = Path(__file__).parents[2] / "docs/recipes"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    games.planted().to_csv("log.csv", index=False)
    return tmp_path


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "analytics.cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "analyze" in done.stdout
    assert not imported & {"numpy", "pandas", "numba", "streamlit", "pydantic", "sklearn"}


def test_inspect(playlens, folder):
    found = json.loads(playlens("inspect", "log.csv", "--json")[1])
    assert (found["students"], found["rejected_rows"]) == (120, 0)
    assert found["levels"] == ["1-1", "1-2", "1-10"]
    assert "120 students" in playlens("inspect", "log.csv")[1]


def test_the_command_and_the_api_give_the_same_tables(playlens, folder, small):
    assert playlens("analyze", "log.csv", "--jobs", 1, "--out", "a.playlens")[0] == 0
    assert playlens("export", "a.playlens", "--out", "out", "--xlsx")[0] == 0
    for name in ("assignments", "levels", "fits", "agreement", "profiles", "transitions"):
        expected = pl.study_tables(small)[name].to_csv(index=False, lineterminator="\n")
        assert (folder / f"out/{name}.csv").read_text(encoding="utf-8") == expected
    columns = ["student", "level", "attempt", "cluster", "label", "outcome", "holdout"]
    assert list(pd.read_csv("out/assignments.csv"))[:7] == columns


def test_the_exported_command_repeats_the_analysis(playlens, folder):
    study = pl.analyze(pl.read_log("log.csv"), seed=3, theta=0.5, algorithms=("kmeans", "rock"))
    pl.override(study, "1-1", pl.Override("kmeans", 2)).rename("1-1", 1, "Mine").save("a.playlens")
    playlens("export", "a.playlens", "--out", ".", "--with-study")
    assert playlens(*shlex.split(Path("repeat.txt").read_text())[1:])[0] == 0
    assert Path("repeated.playlens").read_bytes() == Path("a.playlens").read_bytes()


def test_score_and_report(playlens, folder, small):
    small.save("a.playlens")
    games.planted(seed=4, prefix="new").to_csv("new.csv", index=False)
    assert (
        "on 3 of 3 levels" in playlens("score", "a.playlens", "new.csv", "--out", "b.playlens")[1]
    )
    playlens("report", "b.playlens", "--class", "Room A", "--out", "r.html")
    assert "new000" in Path("r.html").read_text(encoding="utf-8")
    playlens("report", "b.playlens", "--codes", "--out", "r.html")
    assert "new000" not in Path("r.html").read_text(encoding="utf-8")


def test_codes_are_not_written_beside_real_ids(playlens, folder, small):
    small.save("a.playlens")
    playlens("export", "a.playlens", "--out", "out", "--xlsx")
    assert (
        "also holds tables.xlsx" in playlens("export", "a.playlens", "--out", "out", "--codes")[2]
    )


def test_the_commands_that_samples_prints_run(playlens, folder):
    printed = playlens("samples", "--out", "samples")[1]
    commands = [line.split()[1:] for line in printed.splitlines() if line.startswith("  playlens")]
    assert [playlens(*words)[0] for words in commands] == [0] * 6


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("analyze missing.csv --out a", "missing.csv"),
        ("analyze log.csv --student nobody --out a", "nobody"),
        ("analyze log.csv --set k_max=many --out a", "k_max"),
        ("analyze log.csv --set kay=3 --out a", "no setting 'kay'"),
        ("analyze log.csv --seed -1 --out a", "Seed"),
        ("analyze log.csv --jobs 0 --out a", "--jobs"),
        ("analyze log.csv --out log.csv", "overwrite"),
        ("analyze log.csv --out no/a", "folder that exists"),
        ("analyze log.csv", "--out"),
        ("export log.csv --out o", "not a Playlens study"),
        ("report none.playlens --out r.html", "no file"),
        ("--read-only", "needs a study"),
        ("frobnicate", "invalid choice"),
    ],
)
def test_bad_input_gets_status_2_and_one_message(playlens, folder, words, cause):
    status, out, err = playlens(*words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert [path.name for path in folder.iterdir()] == ["log.csv"]


def test_pisa_from_a_recipe_to_profiles_and_outcome_rates(playlens, folder, shared):
    files = sorted((shared / "logs/pisa-climate").iterdir())
    playlens("analyze", *files, "--recipe", RECIPES / "pisa-climate.toml", "--out", "p.playlens")
    playlens("export", "p.playlens", "--out", "out")
    clusters = pd.read_csv("out/clusters.csv")
    assert clusters["low"].max() > 0.6 > 0.3 > clusters["high"].min()
    assert len(pd.read_csv("out/assignments.csv")) == 1465
    assert set(pd.read_csv("out/profiles.csv")["cluster"]) == set(clusters["cluster"])
