"""Patterns in the study file, the exports, the command and the page."""

import json

import pandas as pd
import plotly.graph_objects as go
import pytest
from streamlit.testing.v1 import AppTest

import analytics as pl
from analytics.paths import app_dir
from analytics.samples import sample_file, teams
from analytics.sequences import Mirror, charts, find_patterns, mirror_charts, read_activity
from analytics.sequences.report import sections
from analytics.workspace import Workspace
from tests import games

TABS = ("Working styles", "For a learner", "For a group", "For a facilitator", "For a coordinator")


def test_a_saved_result_opens_the_same_and_can_be_searched_again(found, tmp_path):
    pl.Study().with_evidence("patterns", found).save(tmp_path / "a.playlens")
    opened = pl.open_study(tmp_path / "a.playlens").evidence["patterns"]
    pd.testing.assert_frame_equal(opened.occurrences(3), found.occurrences(3))
    again = find_patterns(opened.activity, opened.settings)
    pd.testing.assert_frame_equal(again.patterns, found.patterns)


def test_codes_leave_no_id_even_in_a_page_name_or_a_message(tmp_path):
    table = teams.simulate().replace({"wiki/Design1": "wiki/Diary-sim_1b"})
    table["refers"] += " thanks Sim_1a"
    table["buddy"] = table["author"]
    result = find_patterns(read_activity(table))
    coded = pl.with_codes(pl.Study().with_evidence("patterns", result))[0]
    coded.save(tmp_path / "a.playlens")
    coded = pl.open_study(tmp_path / "a.playlens")
    kept = coded.evidence["patterns"]
    frames = [*pl.study_tables(coded).values(), kept.activity.events, kept.activity.traits]
    assert "sim_" not in "".join(frame.to_csv() for frame in frames).lower()
    assert "Sim_" not in pl.report(coded, "reviewer")
    pd.testing.assert_frame_equal(find_patterns(kept.activity).patterns, result.patterns)


def test_every_figure_is_valid_and_users_text_is_inert():
    table = teams.simulate()[:4000].replace({"open": "<a>x</a>", "Team 1": "<a>y</a>"})
    result = find_patterns(read_activity(table))
    mirror = Mirror(result.activity)
    blocks = [block for section in sections(result, "reviewer") for block in section.blocks]
    figures = [
        *(block for block in blocks if isinstance(block, go.Figure)),
        charts.rates_figure(result, 0),
        charts.rates_figure(find_patterns(result.activity, compare=""), 0),
        mirror_charts.over_time_figure(mirror, "kind", "Team 2"),
        mirror_charts.shares_figure(mirror, "Team 2", "Sim_2a"),
        mirror_charts.responses_figure(mirror, "Team 2"),
    ]
    for figure in figures:
        assert go.Figure(figure.to_dict()).data
        assert "<a>" not in str(figure.to_dict())


def test_the_command_gives_the_same_numbers_and_a_study(playlens, found, tmp_path):
    out = tmp_path / "teams.playlens"
    status, printed, _ = playlens("patterns", sample_file(teams.FILE), "--json", "--out", out)
    rows = json.loads(printed)["patterns"]
    assert (status, [row["support"] for row in rows]) == (0, found.patterns["support"].tolist())
    assert "by 2 authors" in playlens("patterns", out, "--abstraction", "runs")[1]
    status, _, error = playlens("patterns", out, "--compare", "height")
    assert (status, "standing" in error) == (2, True)


def test_the_command_adds_to_a_study_and_uses_its_clusters(playlens, small, tmp_path):
    log, study = tmp_path / "log.csv", tmp_path / "a.playlens"
    games.planted().to_csv(log, index=False)
    small.save(study)
    assert (
        playlens("patterns", log, "--study", study, "--compare", "cluster", "--out", study)[0] == 0
    )
    opened = pl.open_study(study)
    assert (opened.levels, opened.evidence["patterns"].settings.compare) == (
        small.levels,
        "Cluster",
    )
    assert playlens("patterns", sample_file(teams.FILE), "--study", study)[0] == 0


def page(workspace):
    app = AppTest.from_file(str(app_dir() / "tests/harness.py"), default_timeout=300)
    app.query_params["study"] = workspace.key
    return app.run().switch_page("../pages/patterns.py").run()


def every_tab(app):
    for tab in (*TABS, "Sequences"):
        app.session_state["patterns view"] = tab
        assert not app.run().exception, tab
        assert [error.value for error in app.error] == [], tab


def test_a_stored_result_is_shown_as_it_was_saved(found):
    result = find_patterns(found.activity, cut="resource", min_support=30, max_gap=None)
    workspace = Workspace.holding(pl.Study().with_evidence("patterns", result))
    before = workspace.head.record
    every_tab(page(workspace))
    assert workspace.head.record == before


def test_the_page_uses_the_studys_log():
    workspace = Workspace.create()
    study = pl.analyze(pl.read_log(games.upload(workspace, "log.csv", games.planted())))
    workspace.edit("Analyze", lambda latest: latest.with_analysis(study))
    app = page(workspace)
    app.toggle(key="widget:patterns:of study").set_value(True).run()
    next(s for s in app.selectbox if s.label == "Compare by").select("Cluster").run()
    every_tab(app)
    assert workspace.head.study.evidence["patterns"].settings.compare == "Cluster"


@pytest.mark.parametrize(
    "text",
    [
        "student,action\na,x\na,y\n",
        "student,action\na,x\na,y\nb,x\nb,y\n",
        "student,action,time,class\na,x,2024-01-01,1\na,y,2024-01-01,1\nb,x,2024-01-01,2\n",
        "student,action,time,class\na,x,1,1\na,y,2,1\nb,x,1,2\nb,y,,2\n",
    ],
)
def test_tiny_logs_work_on_every_tab_and_in_the_exports(text):
    workspace = Workspace.create()
    games.upload(workspace, "log.csv", text, "patterns")
    every_tab(page(workspace))
    study = workspace.head.study
    assert "Patterns" in pl.report(study, "reviewer")
    assert pl.study_tables(study)["patterns_members"]["events"].sum() == text.count("\n") - 1
