"""Files that earlier versions saved keep opening whole. Never make these files again."""

import json
from pathlib import Path

import pandas as pd
import pytest

import analytics as pl
from analytics.study import findings
from analytics.study.evidence import EVIDENCE
from tests import games


@pytest.mark.parametrize("version", [1])
def test_a_study_of_each_format_opens_whole(version):
    path = Path(__file__).with_name("released") / f"format-{version}-simulated.playlens"
    study = pl.open_study(path)
    expected = pd.read_csv(path.with_suffix(".csv"))
    assert study.assignments[expected.columns].to_numpy().tolist() == expected.to_numpy().tolist()
    assert study.overrides == {"1-2": pl.Override("rock", 3)}
    assert study.clusters.loc["1-1", 1]["name"] == "Experts"
    assert study.evidence.keys() <= EVIDENCE.keys()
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
