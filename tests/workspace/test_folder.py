import errno
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import analytics as pl
from analytics.recipe import LabelRule
from analytics.workspace import Workspace, admitting, history
from analytics.workspace.folder import tidy_bins
from tests import games


@pytest.fixture
def analyzed(small):
    workspace = Workspace.create()
    games.upload(workspace, "log.csv", games.planted())
    workspace.edit("Analyze", lambda latest: latest.with_analysis(small))
    assert workspace.head.study.stale() == []
    return workspace


def rename(workspace, level, name):
    workspace.edit("Name", lambda latest: latest.with_study(latest.study.rename(level, 1, name)))


def test_changes_mark_the_study_stale_in_its_report_and_tables_too(analyzed, small):
    relabelled = small.recipe.replace(labels=[LabelRule(name="All")], name="New")
    assert analyzed.edit("Labels", lambda v: v.with_recipe(relabelled)).study.stale() == []
    other = small.recipe.with_roles(group="level")
    analyzed.edit("Drafts", lambda latest: latest.with_recipe(other).with_settings(k_max=3))
    games.upload(analyzed, "log.csv", "a,b\n1,3\n")
    study = analyzed.head.study
    assert study.stale() == ["the log", "the recipe", "the settings"]
    assert "the log, the recipe and the settings changed" in pl.report(study)
    assert pl.study_tables(study)["results"]["stale"].tolist() == [", ".join(study.stale())]


def test_only_the_exact_key_finds_a_study(analyzed):
    assert Workspace.find(analyzed.key) == analyzed
    for key in ("", ".", "..", "0" * 32, analyzed.key[:-1], f"../studies/{analyzed.key}"):
        assert Workspace.find(key) is None


def test_uploads_stay_private_and_never_take_each_others_place(analyzed):
    for name, text in (
        ("../../out.csv", "x"),
        ("log.csv", "y"),
        ("LOG.csv", "z"),
        ("LOG.csv", "z"),
    ):
        games.upload(analyzed, name, text)
    names = [file.name for file in analyzed.head.uploads()]
    assert names == ["LOG (3).csv", "_.._out.csv", "log (2).csv", "log.csv"]
    if os.name == "posix":  # on Windows the folder takes the permissions of the user's own
        assert analyzed.folder.stat().st_mode & 0o077 == 0


def test_a_stored_file_is_no_upload_until_it_is_added():
    new = Workspace.create()
    new.store("log", "unchecked.pdf", b"%PDF")
    assert new.head.uploads() == []


def test_edits_at_once_are_all_kept(analyzed, small):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda level: rename(analyzed, level, f"On {level}"), small.levels))
    names = analyzed.head.study.clusters.xs(1, level="cluster")["name"]
    assert names.to_dict() == {level: f"On {level}" for level in small.levels}


def test_a_name_goes_to_the_group_that_was_seen(analyzed, small):
    seen = small.cluster_name("1-1", 3, "The third")
    two = pl.Override("kmeans", 2)
    analyzed.edit("Override", lambda v: v.with_study(pl.override(v.study, "1-1", two)))
    study = analyzed.edit("Name", lambda v: v.with_study(v.study.with_name(seen))).study
    assert "The third" not in set(study.clusters["name"])
    for choice in (pl.Override("som", 4), pl.Override(), None):
        study = pl.analyze(pl.override(study, "1-1", choice))
    assert study.clusters.at[("1-1", 3), "name"] == "The third"


def test_a_name_returns_with_its_level_and_a_label_can_be_cleared(small):
    named = small.rename("1-2", 1, "Kept", "Mine")
    filters = [{"when": {"column": "level", "one_of": "1-2"}}]
    without = pl.analyze(games.read(games.planted(), filters=filters), like=named)
    back = pl.analyze(games.read(games.planted()), like=without)
    assert (len(without.waiting_names), back.waiting_names) == (1, [])
    assert back.clusters.loc["1-2", 1][["name", "label"]].tolist() == ["Kept", "Mine"]
    assert back.rename("1-2", 1, label="").clusters["label"].equals(small.clusters["label"])


def test_undo_needs_the_version_that_was_seen(analyzed):
    seen = analyzed.head.record.id
    rename(analyzed, "1-1", "Another tab's")
    with pytest.raises(pl.InputError, match="nothing was undone"):
        analyzed.step(seen, -1)


def test_the_bin_keeps_files_and_studies_for_its_time(analyzed, private_folder, monkeypatch):
    [path] = analyzed.head.uploads()
    analyzed.edit("Remove", lambda latest: latest.without_upload("log", path))
    for n in range(history.MOST_VERSIONS + 2):
        analyzed.edit("Choose", lambda latest, n=n: latest.with_choice("tracing:k", n))
    assert len(analyzed.history.records) == history.MOST_VERSIONS
    other = Workspace.create()
    games.upload(other, "other.csv", "a\n1\n")
    other.to_bin()
    tidy_bins()
    assert (Workspace.all(), len(list(private_folder.rglob("*.csv")))) == ([analyzed], 2)
    with pytest.raises(pl.InputError, match="in the bin"):
        games.upload(other, "more.csv", "a\n2\n")
    later = time.time() + history.BIN_DAYS * 86_401
    monkeypatch.setattr(time, "time", lambda: later)
    tidy_bins()
    assert not list(private_folder.rglob("*.csv"))
    assert analyzed.head.study.levels


def test_a_full_disk_changes_nothing(analyzed, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = analyzed.head.record
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(pl.InputError, match="the disk is full"):
        rename(analyzed, "1-1", "Lost")
    assert analyzed.head.record == before


def test_a_damaged_history_leaves_the_files_and_the_latest_results(analyzed):
    rename(analyzed, "1-1", "Kept")
    (analyzed.folder / history.FILE).write_text('{"records": [{"id"')
    version = Workspace.all()[0].head
    assert [path.name for path in version.uploads()] == ["log.csv"]
    assert version.study.clusters.at[("1-1", 1), "name"] == "Kept"


def test_serving_a_file_again_finds_its_edits(small):
    rename(Workspace.holding(small, b"file"), "1-1", "Kept")
    assert Workspace.holding(small, b"file").head.study.clusters.at[("1-1", 1), "name"] == "Kept"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (games.planted(seed=1, students=9, levels=["2-1"]), ""),
        (games.planted(seed=1, students=9, prefix="new"), ""),
        ("student,score\ns001,4\ns002,5\ns003,6\n", ""),
        (games.planted(students=9, prefix="new", levels=["x"]), "none of this study's"),
        ("fruit,price\napple,3\npear,4\n", "cannot be joined"),
    ],
)
def test_only_files_that_belong_join_a_study(analyzed, small, content, said):
    text = content if isinstance(content, str) else content.to_csv(index=False)
    new = [analyzed.store("log", "new.csv", text.encode())]
    doubt = admitting.doubt(
        analyzed.head, "log", new, lambda paths: pl.read_log(paths, small.recipe)
    )
    assert said in doubt
    assert bool(doubt) == bool(said)
