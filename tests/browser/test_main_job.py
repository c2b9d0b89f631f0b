"""A researcher's way from an upload to the map."""

import io
import zipfile

import pandas as pd
import pytest

from tests import games
from tests.browser.driver import Server


@pytest.fixture
def log(tmp_path):
    games.planted().to_csv(tmp_path / "log.csv.gz", index=False)
    return tmp_path / "log.csv.gz"


def analyzed(app, *files):
    app.click("Upload a log").upload(*files)
    return app.click("Analyze").shows("Each student's results")


def rock_curve(app):
    return next(trace for trace in app.figures()[0]["data"] if trace.get("name") == "ROCK")


def test_upload_tune_and_open_every_page(app, log):
    analyzed(app, log).go("Transition map")
    bands = " ".join(note["text"] for note in app.figures()[0]["layout"]["annotations"])
    assert all(f"<b>{name}</b>" in bands for name in ("Correct", "Mixed", "Incorrect"))
    assert app.main.locator(".js-plotly-plot .bars .point").count() >= 9

    before = app.go("Tune").nudge("Clusters, k", "Home").figures()
    after = app.nudge("Clusters, k").figures()
    assert before[0]["layout"]["shapes"] != after[0]["layout"]["shapes"]
    assert after[1]["layout"]["xaxis"]["title"]["text"] == "Kappa at k = 3"
    assert app.main.locator(".sizes div").first.locator("span").count() == 3
    searched = rock_curve(app)
    app.nudge("theta", times=6)
    assert rock_curve(app) != searched
    assert "theta 0.30" in rock_curve(app)["hovertext"][-1]

    for title in app.menu:
        app.go(title)
        assert app.page.get_by_test_id("stAlertContentError").count() == 0, title


def test_work_survives_a_refresh_and_a_restart(visit, tmp_path, log):
    server = Server(tmp_path / "home")
    with server:
        app = analyzed(visit(server.link), log).go("Tune").choose("Level", "1-2")
        app.nudge("Clusters, k", "Home").click("Use SOM at k = 2").nudge("theta", times=6)
        app.go("Profiles").click("Rename")
        app.page.get_by_role("textbox", name="Name").fill("Careful ones")
        app.click("Save")
        app.page.reload()
        app.shows("1. Careful ones")
        address = app.page.url
    with server:
        app = visit(address).shows("1. Careful ones")
        app.go("Tune").shows("Level 1-2 uses your choice: SOM at k = 2")
        assert "theta 0.30" in rock_curve(app)["hovertext"][-1]
        app.go("Log").shows("log.csv.gz")

        app = visit(server.link).shows("Your studies").click("Open")
        app.go("Profiles").shows("1. Careful ones")
        app.go("Start").click("Delete").click("Move to the bin")
        visit(address).shows("There is no study at this link")


def test_two_browsers_do_not_mix_their_logs(visit, server, tmp_path):
    apps = {}
    for name, students in (("ash", 90), ("elm", 70)):
        (tmp_path / name).mkdir()
        games.planted(students=students, prefix=name).to_csv(
            tmp_path / name / "log.csv", index=False
        )
        apps[name] = visit(server.link).click("Upload a log").upload(tmp_path / name / "log.csv")
    for app in apps.values():
        app.page.get_by_role("button", name="Analyze").first.click()
    for (name, app), students in zip(apps.items(), (90, 70), strict=True):
        app.shows("Each student's results").go("Transition map").shows(f"of {students} students")
        tables = zipfile.ZipFile(io.BytesIO(app.go("Export").download("CSV tables")))
        assert set(pd.read_csv(tables.open("assignments.csv"))["student"].str[:3]) == {name}


def test_a_new_cohort_is_scored_on_the_page(app, log, tmp_path):
    new = games.planted(seed=3, students=40, prefix="new")
    new = pd.concat([new, new[:40].assign(student=""), new[-1:].assign(outcome="maybe")])
    new.to_csv(tmp_path / "new.csv", index=False)
    analyzed(app, log).go("New cohort").upload(tmp_path / "new.csv").shows("on 3 of 3 levels")
    app.shows("40 rows were rejected").shows("neither a success nor a failure")
    app.click("Open the cohort as its own study").go("Transition map").shows("of 40 students")


def test_figures_save_as_images(app, log):
    analyzed(app, log).research().go("Export")
    for kind, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        assert app.click(kind, "radio").download("Download plot").startswith(start)
