"""No ordinary step loses work: uploads, the bin, two tabs, Cancel, a full disk, a damaged file."""

import io
import sys
import zipfile
from contextlib import contextmanager

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from analytics.recipe.labels import STOPPED
from analytics.workspace import Workspace
from tests import games
from tests.browser import gated
from tests.browser.driver import Server


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home"), command=(sys.executable, gated.__file__)) as own:
        yield own


@pytest.fixture
def server(own_server, monkeypatch):
    """The test sees the server's private folder, to plant studies and to check what is saved."""
    monkeypatch.setenv("PLAYLENS_HOME", str(own_server.home))
    return own_server


@pytest.fixture
def tab(visit, server):
    """Opens a study in a browser of its own."""
    return lambda workspace: visit(f"{server.link}&study={workspace.key}")


def open_one(app):
    return Workspace(app.page.url.split("study=")[1][:32])


def files(workspace):
    return {path.name: path.read_bytes() for path in workspace.head.uploads()}


def written(path, content):
    path.parent.mkdir(exist_ok=True)
    text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    path.write_bytes(text.encode("latin-1"))
    return path


def button(app, verb, workspace):
    return app.main.locator(f".st-key-{verb}-{workspace.key} button")


def open_bin(app):
    app.main.get_by_text("Bin (").click()
    return app.settle()


def test_no_upload_takes_the_place_of_another_or_joins_the_wrong_study(app, tmp_path):
    first, second, third, fourth = (
        written(tmp_path / str(week) / "log.csv", games.planted(week, 10, prefix=f"w{week}-"))
        for week in range(4)
    )
    app.go("Log").upload(first, second, third).shows("30 students made")
    study = open_one(app)
    before = files(study)
    assert sorted(before.values()) == sorted(path.read_bytes() for path in (first, second, third))

    empty = written(tmp_path / "empty" / "log.csv", "")
    pdf = written(tmp_path / "notes.pdf", "%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj\n\x00\x01")
    app.upload(empty, pdf).shows("log.csv was not added").shows("notes.pdf was not added")
    app.upload(written(tmp_path / "lunch.csv", "dish,price\nsoup,3\npie,4\nrice,2\n"))
    app.shows("Nothing was added yet").click("Discard it")
    app.main.get_by_test_id("stText").get_by_text("log.csv", exact=True).click()
    assert files(study) == before and "30 students made" in app.settle().text

    app.upload(fourth).shows("Both files are kept").shows("40 students made")
    app.click("Replace the earlier file").shows("30 students made")
    assert files(study) == before | {"log.csv": fourth.read_bytes()}
    app.click("Undo: Replace log.csv").shows("40 students made")

    app.click("Remove").shows("30 students made")
    open_bin(app.go("Start")).click("Restore").go("Log").shows("40 students made")


def test_the_sample_has_one_copy_which_a_users_log_never_joins(app, tmp_path):
    sample = open_one(app.click("Open Beanstalk"))
    before, studies = files(sample), Workspace.all()
    assert open_one(app.go("Start").click("Open Beanstalk")) == sample
    assert Workspace.all() == studies

    own = written(tmp_path / "mine.csv", games.planted(students=10))
    app.go("Log").upload(own).shows("a study of their own").shows("10 students made")
    assert (files(sample), list(files(open_one(app)))) == (before, ["mine.csv"])


def test_deleting_takes_one_study_and_a_damaged_one_hides_no_other(tab, small):
    damaged, doomed = Workspace.holding(small), Workspace.holding(small)
    damaged.edit("Name", lambda latest: latest.with_study(small.rename("1-1", 1, "Lost")))
    saved = damaged.folder / damaged.head.record.study
    saved.write_bytes(saved.read_bytes()[:500])
    others = set(Workspace.all()) - {doomed}

    app = tab(doomed).go("Start")
    button(app, "delete", doomed).click()
    app.page.get_by_role("button", name="Move to the bin").dblclick()
    expect(app.settle().page.get_by_role("dialog")).to_have_count(0)
    assert set(Workspace.all()) == others
    open_bin(app)
    button(app, "restore", doomed).click()
    expect(button(app, "open", doomed)).to_be_visible()

    button(app, "delete", doomed).click()
    open_bin(app.click("Move to the bin")).click("Empty the bin")
    app.page.get_by_role("button", name="Delete for good").dblclick()
    expect(app.settle().page.get_by_role("dialog")).to_have_count(0)
    assert (set(Workspace.all()), Workspace.all(binned=True)) == (others, [])

    button(app, "open", damaged).click()
    app.shows("saved results are damaged").click("Go back to the last whole results")
    app.go("Profiles").shows("Students played level 1-1")


def begin_naming(app, name):
    app.click("Rename").page.get_by_role("textbox", name="Name").fill(name)
    return app


def names(workspace):
    clustered = workspace.head.study.clustered
    return {
        (level, number): cluster.name
        for level, found in clustered.items()
        for number, cluster in enumerate(found.clusters, 1)
        if cluster.name
    }


@contextmanager
def changing_the_rule(app, server, rule):
    (gate := server.home / gated.GATE).touch()
    try:
        app.page.get_by_role("radio", name=rule).click()
        expect(app.main).to_contain_text("Applying the rule")
        yield
    finally:
        gate.unlink()
    app.settle()


def test_two_tabs_keep_each_others_edits_and_cancel_changes_nothing(tab, server, small):
    study = Workspace.holding(small)
    one, other = tab(study).go("Profiles"), tab(study).go("Profiles")
    other.choose("Level", "1-2")
    begin_naming(one, "Careful")
    begin_naming(other, "Hasty").click("Save").shows("1. Hasty")
    one.click("Save").shows("1. Careful")
    assert names(study) == {("1-1", 1): "Careful", ("1-2", 1): "Hasty"}

    with changing_the_rule(other.go("Tune"), server, "Dissertation's"):
        other.click("Cancel")
    expect(other.page.get_by_role("radio", name="Evidence")).to_be_checked()
    assert study.head.study.settings.rule == "evidence"

    with changing_the_rule(other, server, "Dissertation's"):
        begin_naming(one, "Steady").click("Save")
    assert study.head.study.settings.rule == "dbi"
    other.click("Evidence", "radio")
    assert names(study) == {("1-1", 1): "Steady", ("1-2", 1): "Hasty"}


@contextmanager
def full_disk(server):
    """The server can write no more. Unlike a read-only folder, this stops root too."""
    process = psutil.Process(server.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
    try:
        yield
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, usual)


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux can limit another process's files")
def test_a_bad_label_and_a_full_disk_get_a_message_and_can_be_tried_again(
    tab, server, small, tmp_path
):
    study = Workspace.holding(small)
    app = begin_naming(tab(study).go("Profiles"), "Careful")
    dialog = app.page.get_by_role("dialog")
    with full_disk(server):
        app.click("Save")
    expect(dialog).to_contain_text("disk is full")
    assert names(study) == {}
    app.click("Save").shows("1. Careful").click("Rename")

    dialog.get_by_role("combobox").fill(STOPPED)
    app.page.keyboard.press("Enter")
    app.click("Save")
    expect(dialog.get_by_role("alert")).to_contain_text("Pick another label")
    app.page.keyboard.press("Escape")

    log = written(tmp_path / "log.csv", games.planted(students=10))
    with full_disk(server):
        app.settle().go("Log").upload(log).shows("disk is full")
    assert (files(study), names(study)) == ({}, {("1-1", 1): "Careful"})


def test_a_download_just_after_the_codes_switch_has_no_real_ids(tab, server, small):
    app = tab(Workspace.holding(small)).go("Export")
    tables = app.page.get_by_role("button", name="CSV tables")
    with app.page.expect_download() as real:
        tables.click()
    assert real.value.suggested_filename == "tables-real-ids.zip"

    process = psutil.Process(server.process.pid)
    process.suspend()  # so that the server has not yet heard of the switch
    try:
        app.main.get_by_text("Replace student ids with codes").click()
        expect(tables).to_be_hidden()
    finally:
        process.resume()
    with app.page.expect_download() as coded:
        tables.click()
    assert coded.value.suggested_filename == "tables-coded.zip"
    archive = zipfile.ZipFile(io.BytesIO(coded.value.path().read_bytes()))
    students = set(pd.read_csv(archive.open("assignments.csv"))["student"])
    assert len(students) == 120 and not students & set(small.cohort.students.index)
