"""Every page runs, on every kind of study, without a browser."""

from pathlib import Path

import pandas as pd
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

import analytics as pl
from analytics.ui import access, students, widgets
from analytics.workspace import Workspace
from tests import games
from tests.strategy_games import play

ROOT = Path(__file__).parents[1]
PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py"))


def at(workspace):
    app = AppTest.from_file(str(ROOT / "tests/harness.py"), default_timeout=300)
    app.session_state["menu"] = True
    if workspace:
        app.query_params["study"] = workspace.key
    return app.run()


def opened(study, page):
    return visit(at(study and Workspace.holding(study)), page)


def saved(app):
    return Workspace(app.session_state["key"]).head.study


def click(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def visit(app, page):
    app.switch_page(f"../pages/{page}.py").run()
    assert not app.exception, page
    assert [error.value for error in app.error] == [], page
    return app


def numeric_table():
    done = pd.crosstab(*(games.planted(levels=["a"])[c] for c in ("student", "action")))
    return (done.drop(columns="begin") * 1.5).reset_index().astype(str)


KINDS = {
    "none": lambda _: None,
    "usual": lambda small: small,
    "scored": lambda small: pl.score(
        small, games.read(games.planted(students=9, levels=["1-1", "x"]))
    ),
    "strategies": lambda _: pl.analyze(play("same verbs", 0, students=60, turns=8).read()),
    "noise": lambda _: pl.analyze(games.read(games.planted(noise=True))),
    "one student": lambda _: games.played(ann="a:1"),
    "free order": lambda _: pl.analyze(games.read(games.planted(), free_order=True)),
    "one algorithm": lambda small: pl.analyze(small, algorithms=["rock"], k_max=2),
    "numbers, no outcome": lambda _: pl.analyze(pl.read_log(numeric_table())),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_page_and_report(kind, small, monkeypatch):
    study = KINDS[kind](small)
    app = opened(study, "home")
    monkeypatch.setattr(widgets, "folded", st.expander)
    for page in PAGES:
        assert visit(app, page).title
    for tab in ("Cross-table", "As k rises", "Silhouette", "SOM map", "All levels"):
        app.session_state["view"] = tab
        visit(app, "agreement")
    for tab in ("Moves", "Every student", "Associations", "How many", "For a paper"):
        app.session_state["strategies view"] = tab
        visit(app, "strategies")
    for edition in ("teacher", "reviewer") if study else ():
        assert "Transition map" in pl.report(study, edition)


def test_a_new_setting_marks_results_stale_until_analyzed_again(small):
    app = opened(small.rename("1-1", 1, "Kept"), "profiles")
    workspace = Workspace(app.session_state["key"])
    workspace.edit("Set", lambda latest: latest.with_settings(k_max=4))
    assert "the settings changed" in app.run().warning[0].value
    next(button for button in app.button if button.label == "Analyze again").click().run()
    assert not app.warning
    study = saved(app)
    assert (study.settings.k_max, study.clusters["name"].iloc[0]) == (4, "Kept")


def test_among_very_many_students_an_id_to_follow_is_typed(small, monkeypatch):
    monkeypatch.setattr(students, "MOST_LISTED", 10)
    app, student = opened(small, "transition_map"), small.cohort.students.index[5]
    assert app.multiselect[0].options == []
    app.session_state["kept:follow"] = [student, "nobody"]
    assert app.run().multiselect[0].value == [student]
    assert student in app.get("plotly_chart")[0].proto.spec
    assert any("has the id nobody" in part.proto.body for part in app.get("html"))
    app.session_state["kept:student"] = "S077"
    assert visit(app, "student").selectbox[0].value == "s077"


@pytest.mark.parametrize("local", [True, False])
def test_other_studies_are_listed_only_for_the_owner(small, monkeypatch, local):
    monkeypatch.setattr(access, "is_owner", lambda: local)
    Workspace.holding(small)
    assert ("Open" in [button.label for button in opened(None, "home").button]) is local
