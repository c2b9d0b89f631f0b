"""New cohort: place other students in this study's frozen strategies and clusters."""

import streamlit as st

from analytics.charts.validation import holdout_figure
from analytics.logs import read_log
from analytics.study import cohort_fit, score
from analytics.study.scoring import fit_finding, strategy_shares
from analytics.ui import analysis, session, text, uploads, widgets
from analytics.ui.recipe import check, views
from analytics.workspace import Workspace

st.title("New cohort")
study = analysis.require_study()
lead = st.container()
files = uploads.uploads("The new students' log, and any side table", "cohort")
if not files:
    with lead:
        text.finding(
            "Upload another log of the same game to place its students in this study's strategies "
            "and clusters, which do not change. To add the same students' next export, use Class."
        )
    st.stop()

log = session.memo("cohort log", (study, files), lambda: read_log(files, study.recipe))
scored = session.memo("scored", (study, log), lambda: score(study, log))
with lead:
    text.finding(fit_finding(scored))
    text.lines([views.log_finding(log, scored.attempts)])
    check.warnings(log)
    text.lines(scored.notes)
if st.button("Open the cohort as its own study", type="primary"):
    session.switch_to(Workspace.holding(scored))
    session.go("classroom")
if len(log.rejected) and (folded := widgets.folded("Rejected rows")):
    with folded:
        views.rejected_view(log)

if scored.strategies.k:
    st.subheader("Strategies")
    shares = strategy_shares(study, scored)
    widgets.table(shares, percent=list(shares)[1:], wide=["strategy"])
if len(fit := cohort_fit(scored)):
    st.subheader("Clusters")
    shown = fit[["level", "attempts", "verdict", "misfit", "moved"]]
    widgets.table(shown, percent=["misfit", "moved"])
    st.caption(
        "Misfit is the share of attempts that are unlike every cluster. Moved is the share that "
        "would have to change cluster for the sizes to match the original students'."
    )
    if folded := widgets.folded("Tightness of the clusters"):
        with folded:
            widgets.chart(holdout_figure(fit, "New cohort"))
