import numpy as np
import pandas as pd

import analytics as pl
from analytics.charts.profiles import profile_figure
from tests import games


def test_table_chart_and_export_equal_a_group_by_whatever_the_order_of_variables():
    log = games.planted()
    rules = [{"name": a, "kind": "event", "when": {"one_of": a}} for a in "ihgfedcba"]
    study = pl.analyze(games.read(log, variables=rules))
    own = log[log["level"] == "1-2"].astype({"attempt": int})
    done = pd.crosstab([own["student"], own["attempt"]], own["action"])
    clusters = study.assignments.query("level == '1-2'").set_index(["student", "attempt"])[
        "cluster"
    ]
    expected = done.groupby(clusters.reindex(done.index).to_numpy()).mean()

    exported = pl.study_tables(study)["profiles"].query("level == '1-2'")
    rates = exported.pivot(index="cluster", columns="variable", values="rate")
    assert np.allclose(rates, expected[rates.columns])
    figure = profile_figure(study.profiles["1-2"], 2)
    assert np.allclose(figure.data[0].x, expected.loc[2, list(figure.layout.yaxis.ticktext)])


def test_the_sentence_names_what_was_planted(small):
    largest = small.clusters.loc["1-1"].iloc[0]
    assert largest["name"] == "a, b, c"
    assert largest["summary"].startswith("Compared with the whole level: more “")


def test_flowers_stand_beside_the_fulcrum(sample):
    profile = sample.profiles["2-9"]
    figure = profile_figure(profile, 1)
    grid = next(trace for trace in figure.data if trace.type == "heatmap")
    positions = list(figure.layout.xaxis2.ticktext)
    bugs = next(trace for trace in figure.data if trace.type == "scatter" and trace.text == "●")
    flowers = [positions.index(v.cell[0]) for v in profile.variables if v.cell]
    assert max(flowers) < positions.index("0") < min(bugs.x)
    for variable, rate in zip(profile.variables, profile.rates[0], strict=True):
        if variable.cell:
            assert grid.z[int(variable.cell[1]) - 1][positions.index(variable.cell[0])] == rate
    assert "one hint" in figure.layout.yaxis.ticktext
