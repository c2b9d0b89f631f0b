import pytest

import analytics as pl
from analytics.recipe import LabelRule
from analytics.study.workspace import Workspace


@pytest.fixture
def analyzed(small):
    workspace = Workspace.create()
    workspace.add_upload("log.csv", b"a,b\n1,2\n")
    workspace.save_analysis(small)
    assert workspace.stale(small) == []
    return workspace


def test_changes_mark_the_study_stale(analyzed, small):
    analyzed.save_recipe(small.recipe.replace(labels=[LabelRule(name="All")], name="New"))
    assert analyzed.stale(small) == []
    analyzed.save_recipe(small.recipe.with_roles(group="level"))
    analyzed.save_settings(pl.Settings(k_max=3))
    analyzed.add_upload("log.csv", b"a,b\n1,3\n")
    assert analyzed.stale(small) == ["the log", "the recipe", "the settings"]


def test_only_the_exact_key_finds_a_study(analyzed):
    assert Workspace.find(analyzed.key) == analyzed
    for key in ("", ".", "..", "0" * 32, analyzed.key[:-1], f"../studies/{analyzed.key}"):
        assert Workspace.find(key) is None


def test_uploads_stay_inside_a_private_folder(analyzed):
    analyzed.add_upload("../../out.csv", b"x")
    assert [file.name for file in analyzed.uploads()] == ["_.._out.csv", "log.csv"]
    assert analyzed.folder.stat().st_mode & 0o077 == 0


def test_deleting_removes_the_uploads_too(analyzed, private_folder):
    assert Workspace.all() == [analyzed]
    analyzed.delete()
    assert Workspace.all() == []
    assert not list(private_folder.rglob("*.csv"))


def test_serving_a_file_again_finds_its_edits(small):
    Workspace.holding(small, b"file").save(small.rename("1-1", 1, "Kept"))
    reopened = pl.open_study(Workspace.holding(small, b"file").study_path)
    assert reopened.clusters.loc["1-1", 1]["name"] == "Kept"
