"""Simulation lab: plant clusters, and see which algorithms find them."""

import streamlit as st

from analytics.charts.simulation import forecast_figure
from analytics.simulation import Design, findings, forecast
from analytics.ui import session, text, widgets
from analytics.ui.lab import design as lab_design
from analytics.ui.lab import run, views

FORECAST_REPLICATES = 30


def compare() -> None:
    design = lab_design.choose()
    results = run.results_of(design)
    if results is None:
        return
    text.finding(findings.recovery_finding(results))
    widgets.tabs(views.VIEWS, "lab:view", results)
    views.footer(results)


def my_data() -> None:
    study = session.study()
    if study is None or not study.clustered:
        st.info("This needs a study with a clustered level. Open a sample or upload a log first.")
        session.link("home", label="Go to the start", icon=":material/home:")
        return
    with st.container(width=260):
        level = widgets.level_picker(study)
    if level not in study.clustered:
        st.info("This level has no clusters to simulate from. Choose another.")
        return
    fit, used = study.fits[level], study.clustered[level].solution
    if not forecast.can_simulate(fit):
        st.info("This level has numeric variables, and the lab simulates 0/1 variables only.")
        return
    cells = session.memo("lab:level", used, lambda: forecast.level_cells(fit, used))
    algorithms = (*study.settings.algorithms, used.algorithm)
    results = run.results_of(Design(cells, algorithms, FORECAST_REPLICATES))
    if results is None or not results.complete:
        st.caption("Simulates groups of several sizes that play as this level's clusters do.")
        return
    text.finding(forecast.forecast_finding(results, fit, used.algorithm))
    figure = forecast_figure(results, fit.n_students, used.algorithm)
    widgets.chart(figure, alt="Expected recovery against the number of students")
    st.caption(
        "The band holds 80% of the data sets for the algorithm in use. Students are those "
        "clustered, without the holdout, with one attempt each. The simulation knows k and takes "
        "variables to be independent within a cluster, so it cannot show that the clusters are "
        "real: the Validation page tests that."
    )
    views.footer(results)


MODES = {"Compare algorithms": compare, "Can my data be clustered?": my_data}

st.title("Simulation lab")
st.caption("Plant clusters in simulated data, and see how well each algorithm finds them.")
mode = widgets.kept(
    st.segmented_control,
    "Question",
    "lab:mode",
    options=MODES,
    required=True,
    label_visibility="collapsed",
)
MODES[mode]()
