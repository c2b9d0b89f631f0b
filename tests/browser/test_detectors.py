"""The Detectors page, from its sample and from tables of clips."""

import io

import pandas as pd

from tests.detectors import made


def test_the_sample_shows_quality_and_flags_in_one_click(app):
    app.go("Detectors").click("Open the simulated sample").shows("What the detectors flag")
    assert "They say nothing about real affect" in app.text
    assert "the observers agreed with" in app.text
    assert "Sim_" not in app.page.url


def test_a_second_detector_joins_the_first_in_a_study_that_reopens_on_them(app, tmp_path):
    clips = made.table(students=20, features=8).rename(columns={"who": "student", "y": "label"})
    clips["label"] = clips["label"].map({0: "calm", 1: "bored"}).mask(clips.index % 10 == 0)
    clips.to_csv(tmp_path / "my clips.csv", index=False)
    app.go("Detectors").click("Table of clips", "radio").upload(tmp_path / "my clips.csv")
    app.shows("180 labelled clips of 20 students, with 8 features")
    app.click("Build detectors").shows("Of 20 unobserved clips, the detectors flagged")
    assert "Plain logistic regression on the same folds" in app.text
    flags = pd.read_csv(io.BytesIO(app.download("Download each clip's flags")))
    assert f"{flags['flagged (bored)'].sum()} as “bored”" in app.text

    app.main.get_by_text("Files and settings", exact=True).click()
    app.settle().main.get_by_role("button", name="Remove bored").click()
    app.settle().choose("States to detect", "calm").click("Build detectors").shows("as “calm”")

    key = app.page.url.split("study=")[1][:32]
    assert "Empty study" not in app.go("Start").shows("my clips.csv (open)").text
    app.main.locator(f".st-key-open-{key} button").click()
    app.shows("as “calm”").choose("Result", "bored").shows("as “bored”")
