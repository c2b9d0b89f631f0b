"""Files that earlier versions saved keep opening whole. Never make these files again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import analytics as pl
from analytics.registry import KINDS
from analytics.study import findings
from analytics.workspace import Workspace
from tests import games
from tests.test_pages import PAGES, at, visit


@pytest.mark.parametrize("version", [1])
def test_a_study_of_each_format_opens_whole(version):
    path = Path(__file__).with_name("released") / f"format-{version}-simulated.playlens"
    study = pl.open_study(path)
    expected = pd.read_csv(path.with_suffix(".csv"))
    assert study.assignments[expected.columns].to_numpy().tolist() == expected.to_numpy().tolist()
    assert study.overrides == {"1-2": pl.Override("rock", 3)}
    assert study.clusters.loc["1-1", 1]["name"] == "Experts"
    assert study.evidence.keys() == KINDS.keys()
    tables = pl.study_tables(study)
    for name, rows in json.loads(path.with_suffix(".json").read_text()).items():
        assert len(tables[name]) == rows, name
    assert "Experts" in pl.report(pl.with_codes(study)[0], "reviewer")

    recipe = pl.Recipe.from_toml(study.recipe.to_toml())
    scored = pl.score(study, pl.read_log(games.planted(), recipe))
    assert scored.assignments["cluster"].tolist() == expected["cluster"].tolist()


def test_clusters_that_passed_only_the_old_check_ask_to_be_analyzed_again(small):
    study = pl.open_study(Path(__file__).with_name("released") / "format-1-simulated.playlens")
    assert study.outdated and findings.OUTDATED in pl.report(study)
    again = pl.analyze(study)
    assert not again.outdated
    assert again.clusters.loc["1-1", 1]["name"] == "Experts"
    assert again.fits["1-1"].null == small.fits["1-1"].null


def test_a_private_folder_opens_whole_and_looking_at_it_changes_nothing(private_folder):
    shutil.unpack_archive(
        Path(__file__).with_name("released") / "private-folder-1-simulated.zip", private_folder
    )
    [workspace] = Workspace.all()
    version, rows = workspace.head, json.loads((private_folder / "rows.json").read_text())
    study = version.study
    assert [path.name for path in version.uploads("tracing")] == [
        "tags_simulated.csv",
        "talk_simulated.csv",
    ]
    assert (version.title, version.settings.k_max) == ("log_simulated.csv", 6)
    assert (study.stale(), study.evidence.keys()) == (["the settings"], KINDS.keys())
    tables = pl.study_tables(study)
    assert {name: len(tables[name]) for name in rows} == rows

    app = at(workspace)
    for page in PAGES:
        visit(app, page)
    assert workspace.head.record == version.record
    assert visit(app, "profiles").selectbox[0].value == "1-2"
    next(button for button in app.button if button.label == "Analyze again").click().run()
    again = workspace.head.study
    assert again.clusters.loc["1-1", 1]["name"] == "Experts"
    assert again.overrides == {"1-2": pl.Override("som", 2)}
    assert [again.stale(result) for result in (None, *again.results)] == [[]] * 6
    next(button for button in app.button if button.label.startswith("Undo")).click().run()
    assert workspace.head.record == version.record
