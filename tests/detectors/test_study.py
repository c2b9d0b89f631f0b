"""Detectors in a study: saved, exported, drawn, and run from the command and the page."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import analytics as pl
from analytics.detectors import apply_detectors, detect, observed_clips, read_clips
from analytics.detectors.affect import flagged_shares, placed_clips
from analytics.detectors.models import MODELS
from analytics.detectors.report import sections
from analytics.export.files import csv_files
from analytics.samples import sample_file, tutor
from analytics.teaching.story import further_facts
from analytics.ui.detectors import inputs
from analytics.workspace import Workspace
from tests import games
from tests.detectors import made
from tests.test_pages import opened, visit

SEEN = sample_file(tutor.OBSERVATIONS)


@pytest.fixture(scope="module")
def log():
    return pl.read_log(tutor.SAMPLE.files, tutor.SAMPLE.recipe)


@pytest.fixture(scope="module")
def study(log):
    clips = observed_clips(log, SEEN, tags=sample_file(tutor.TAGS))
    result = detect(clips, ["bored", "confused"], models=["bayes"], compare=True)
    return pl.analyze(log, **tutor.SAMPLE.settings).with_evidence("detectors", result)


def placed(study):
    events = study.attempts.table["events"]
    return placed_clips(study.evidence["detectors"], study.assignments, events)


def test_the_simulated_boredom_is_flagged_on_the_tedious_level(study):
    clips = placed(study)
    assert len(clips) == len(study.evidence["detectors"].applied)
    shares = flagged_shares(clips, ["bored"], "level").set_index("level")["share"]
    assert shares.idxmax() == "4 Drill"
    assert shares.to_dict() == pytest.approx(dict(clips.groupby("level")["flagged (bored)"].mean()))
    assert flagged_shares(clips[clips["student"] < "Sim_005"], ["bored"], "level").empty


def test_clips_of_attempts_that_have_changed_are_left_out(study):
    table = study.attempts.table
    events = table["events"] + (table["level"] == "4 Drill")
    clips = placed_clips(study.evidence["detectors"], study.assignments, events)
    assert set(study.levels) - set(clips["level"]) == {"4 Drill"}


@pytest.mark.parametrize("kind", MODELS)
def test_a_saved_detector_predicts_exactly_as_before(kind, tmp_path):
    frame = made.table(students=10)
    result = detect(read_clips(frame, "who", "y"), models=[kind], most_features=2, repeats=1)
    pl.Study().with_evidence("detectors", result).save(tmp_path / "a.playlens")
    again = pl.open_study(tmp_path / "a.playlens").evidence["detectors"]
    new = made.table(seed=1)
    assert np.array_equal(again.detectors["y"].score(new), result.detectors["y"].score(new))
    assert (again.options, again.quality.to_dict()) == (result.options, result.quality.to_dict())


def test_codes_leave_no_id_in_a_table_or_the_report(study, tmp_path):
    pl.with_codes(study)[0].save(tmp_path / "a.playlens")
    coded = pl.open_study(tmp_path / "a.playlens")
    files = csv_files(pl.study_tables(coded))
    assert {"detectors_levels.csv", "detectors_unmatched.csv"} < set(files)
    report = pl.report(coded, "reviewer")
    assert "simulated data" in report
    assert "Sim_" not in b"".join(files.values()).decode() + report
    assert len(placed(coded)) == len(placed(study))


def test_every_figure_is_valid(study):
    blocks = list(sections(study.evidence["detectors"], "reviewer")[0].blocks)
    blocks += [block for b in blocks for p in getattr(b, "panels", ()) for block in p.blocks]
    figures = [block for block in blocks if isinstance(block, go.Figure)]
    assert len(figures) == 6
    assert all(go.Figure(figure.to_dict()).data for figure in figures)


def test_a_log_takes_detectors_built_from_a_log_only(study, log, monkeypatch):
    monkeypatch.setattr("analytics.detectors.detection._BATCH", 1000)
    result = study.evidence["detectors"]
    again = apply_detectors(result, log, sample_file(tutor.TAGS)).applied
    assert len(result.applied.merge(again)) == len(result.applied) < len(again)
    with pytest.raises(pl.InputError, match="apply only to a log"):
        apply_detectors(result, made.table())


def test_the_command_on_a_table(playlens, tmp_path):
    made.table().to_csv(path := tmp_path / "clips.csv", index=False, sep=";", decimal=",")
    words = ("detect", path, "--student", "who", "--label", "y", "--models", "logistic,bayes")
    found = json.loads(playlens(*words, "--json")[1])["detectors"][0]
    expected = made.detected(made.table()).quality.iloc[0]
    for name in ("label", "kappa", "a_prime"):
        assert found[name] == pytest.approx(expected[name])
    assert "Better than the original features" in playlens(*words, "--added", "f[37]")[1]
    for more, message in (
        (["--offset", "3"], "needs --observations"),
        (["--out", path], "overwrite"),
        (["--state", "x"], 'no state "x"'),
        (["--models", "magic"], "Choose classifiers"),
    ):
        status, _, error = playlens(*words, *more)
        assert status == 2
        assert message in error


def test_the_command_adds_to_a_study_and_applies_it_elsewhere(playlens, study, tmp_path):
    replace(study, results=()).save(path := tmp_path / "a.playlens")
    words = ("--observations", SEEN, "--state", "Bored", "--models", "linear")
    _, said, _ = playlens("detect", *tutor.SAMPLE.files, *words, "--study", path, "--out", path)
    assert "820 of 890 observations matched" in said
    assert len(placed(pl.open_study(path))) > 2000
    _, said, _ = playlens("detect", *tutor.SAMPLE.files, "--using", path, "--out", tmp_path / "b")
    assert "tested on other data" in said


def test_the_page_shows_flags_only_beside_quality_that_beats_chance(study):
    def words(quality):
        result = replace(study.evidence["detectors"], quality=quality)
        app = opened(study.with_evidence("detectors", result), "detectors")
        return " ".join(e.proto.body for e in app.get("html")), len(app.get("plotly_chart"))

    quality = study.evidence["detectors"].quality
    said, charts = words(quality.assign(kappa_low=[0.3, -0.1]))
    assert "Not shown, since no detector clearly beats chance: “confused”" in said
    assert words(quality.assign(a_prime_low=0.4))[1] == charts - 2


def test_the_page_builds_from_a_table_and_keeps_the_study(small):
    app = opened(small, "detectors")
    found = Workspace(app.session_state["key"])
    frame = made.table(students=20).rename(columns={"y": "label"})
    games.upload(found, "clips.csv", frame, inputs.CLIPS)
    app.session_state["kept:way"] = inputs.FROM_TABLE
    visit(app, "detectors")
    next(button for button in app.button if button.label == "Build detectors").click().run()
    saved = found.head.study
    assert saved.levels == small.levels
    expected = detect(read_clips(frame, "who", "label")).quality
    pd.testing.assert_frame_equal(saved.evidence["detectors"].quality, expected)


def test_a_students_flags_come_with_the_detectors_measured_quality(study):
    detection = study.evidence["detectors"]
    student, own = next(iter(detection.applied.groupby("student", observed=True)))
    said = further_facts(study, student)["Detectors"]
    assert (
        f"“bored” was flagged in {own['flagged (bored)'].mean():.0%} of this student's" in said[0]
    )
    assert "observers agreed with" in said[0]
    assert further_facts(study, "nobody") == {}
