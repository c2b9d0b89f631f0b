"""New cohort: assign other students to this study's frozen clusters."""

import streamlit as st

from analytics.charts.validation import holdout_figure
from analytics.logs import read_log
from analytics.study import cohort_fit, score
from analytics.study.scoring import fit_finding
from analytics.ui import analysis, session, text, uploads, widgets
from analytics.workspace import Workspace

st.title("New cohort")
study = analysis.require_study()
lead = st.container()
files = uploads.uploads("The new students' log, and any side table", "cohort")
if not files:
    with lead:
        text.finding(
            "Upload another log of the same game to place its students in this study's clusters. "
            "The clusters do not change."
        )
    st.stop()

scored = session.memo("scored", (study, files), lambda: score(study, read_log(files, study.recipe)))
with lead:
    text.finding(fit_finding(scored))
    text.lines(scored.notes)
if st.button("Open the cohort as its own study", type="primary"):
    session.switch_to(Workspace.holding(scored))
    st.switch_page(session.page("transition_map"))

fit = cohort_fit(scored)
widgets.table(fit[["level", "attempts", "verdict", "misfit", "moved"]], percent=["misfit", "moved"])
st.caption(
    "Misfit is the share of attempts that are unlike every cluster. Moved is the share that would "
    "have to change cluster for the sizes to match the original students'."
)
with st.expander("Tightness of the clusters, for researchers"):
    widgets.chart(holdout_figure(fit, "New cohort"))
