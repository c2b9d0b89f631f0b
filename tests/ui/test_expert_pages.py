"""What the researcher's pages say and draw."""

import re

import pandas as pd
import pytest
import streamlit as st

import analytics as pl
from analytics.charts.simulation import correlation_figure
from analytics.sequences import Mirror, read_activity
from analytics.sequences.mirror_charts import groups_figure
from analytics.ui import widgets
from analytics.workspace import Workspace
from tests import games
from tests.test_pages import at, click, opened, saved, visit


def labelled(inputs, label):
    return next(widget for widget in inputs if widget.label == label)


def said(app):
    return " ".join(part.proto.body for part in app.get("html"))


@pytest.fixture
def variables():
    """The Variables page of an uploaded log."""
    workspace = Workspace.create()
    games.upload(workspace, "log.csv", games.planted(students=10).replace({"a": "hint"}))
    return visit(at(workspace), "variables")


def in_tab(app, name):
    """AppTest forgets the open tab at each run."""
    app.session_state["variables section"] = name
    return app.run()


def test_settings_are_refused_in_the_forms_own_words_and_saved_with_a_sign(small, monkeypatch):
    monkeypatch.setattr(widgets, "folded", st.expander)
    app = opened(small, "tune")

    def save(label, value):
        labelled(app.number_input, label).set_value(value)
        return click(app, "Save settings")

    for label, value in (("Smallest k", 20), ("Shuffled copies", 3)):
        [message] = [error.value.replace("\\", "") for error in save(label, value).error]
        assert label.lower() in message.lower() and not re.search(r"\w_\w", message)
        labelled(app.number_input, "Smallest k").set_value(2)
    labelled(app.number_input, "Shuffled copies").set_value(9999)
    assert "Saved" in save("Chance level", 0.001).success[0].value
    assert labelled(app.number_input, "Chance level").proto.format % 0.001 == "0.001"


def test_the_theta_slider_follows_the_saved_theta(small):
    app = opened(small, "tune")
    labelled(app.select_slider, "ROCK's theta").set_value("0.30").run()
    click(app, "Use ROCK at k = 3")
    assert saved(app).fits["1-1"].theta == 0.3
    assert labelled(click(app, "Back to the rule").select_slider, "ROCK's theta").value == "search"


def test_tune_shows_a_dropped_override_and_lifted_limits(small):
    app = opened(pl.analyze(pl.override(small, "1-1", pl.Override("som", 5)), k_max=4), "tune")
    assert "no longer apply were dropped on 1-1" in said(app)

    app = click(opened(pl.analyze(small, min_students=500), "tune"), "Cluster it anyway")
    assert "You lifted the size limits" in visit(app, "tune").warning[0].value
    assert not saved(click(app, "Put the size limits back")).clustered


def test_a_new_label_comes_before_the_one_that_fits_everything(variables):
    app = in_tab(variables, "Labels")
    labelled(app.button, "Add a label").click()
    assert "would never apply" in in_tab(app, "Labels").warning[0].value
    labelled(app.multiselect, "Uses").set_value(["b"])
    labelled(app.button, "Save the labels").click()
    assert not in_tab(app, "Labels").warning
    first = Workspace(app.session_state["key"]).head.recipe.labels[0]
    assert (first.name, first.uses) == ("New label", ("b",))
    assert all(button.label for button in in_tab(app, "Labels").button)


def test_a_rule_whose_name_is_a_variables_fails_in_the_preview(variables):
    app = in_tab(variables, "Build")
    labelled(app.selectbox, "A variable for").set_value("duration")
    labelled(app.text_input, "Name").set_value("hint")
    assert "hint" in in_tab(app, "Build").warning[0].value
    assert labelled(app.button, "Add the rule").disabled


def test_a_recipe_loaded_into_an_imported_study_outlives_analyzing_again(small):
    app = opened(small, "tune")
    workspace, recipe = Workspace(app.session_state["key"]), small.recipe.replace(free_order=True)
    workspace.edit("Load", lambda latest: latest.with_recipe(recipe).with_settings(k_max=4))
    click(app.run(), "Analyze again")
    assert (saved(app).settings.k_max, workspace.head.recipe) == (4, recipe)


def test_export_offers_workbooks_before_csv_files(small):
    app = opened(small, "export").toggle(key="widget:coded").set_value(True).run()
    labels = [button.label for button in app.download_button]
    assert labels.index("Excel workbook") < labels.index("CSV tables")
    assert "Key to the codes" in labels


def test_a_negative_correlation_has_a_shade_of_its_own():
    [cells] = correlation_figure(pd.DataFrame({"SOM": [-0.74, 0.0, 0.74]})).data
    assert (cells["zmin"], cells["zmax"]) == (-1, 1)
    assert len({colour for _, colour in cells["colorscale"]}) == 3


def test_a_group_that_could_not_be_checked_is_not_called_untroubled():
    members = (("A", "ann"), ("A", "bob"), ("B", "cat"))
    rows = [
        (day, team, who, ("edit", "open")[day % 2]) for day in range(30) for team, who in members
    ]
    table = pd.DataFrame(rows, columns=["time", "team", "author", "action"])
    table["time"] = 1_700_000_000 + table["time"] * 86_400 + table.index
    mirror = Mirror(read_activity(table.astype(str)))
    marked = {trace["name"]: list(trace["text"]) for trace in groups_figure(mirror).data}
    assert marked == {"No sign of trouble": ["A"], "Not checked": ["B"]}
    assert "too small" in mirror.trouble("B") and "1 group is too small" in mirror.finding()
