"""Profiles: one level's clusters side by side."""

import streamlit as st

from analytics.strategies.transitions import retry_matrix
from analytics.study import findings
from analytics.theme import heatmap
from analytics.ui import analysis, naming, session, students, text, widgets

st.title("Profiles")
study = analysis.require_study()
lead = st.container()
with st.container(width=260):
    level = widgets.level_picker(study)
with lead:
    text.finding(findings.profiles_finding(study, level))

if level in study.clustered:
    clusters = study.clusters.loc[level].query("attempts > 0")
    with st.grid(3, min_column_width=270, border=True):
        for cluster in clusters.index:
            with st.container():
                students.cluster_card(study, level, cluster)
                naming.button(naming.cluster, cluster, study, level, cluster)
    st.caption(f"Grey ticks mark the rate over the whole level. {findings.TRUST}")

naming.finish(study)

cohort = session.cohort(study)
retries = session.memo("retries", (cohort, level), lambda: retry_matrix(cohort, level))
if retries.size and (folded := widgets.folded("From one try to the next")):
    with folded:
        st.caption("What students who tried this level again did next.")
        widgets.chart(heatmap(retries, "Next try", "This try"), alt="Moves between tries")
if level in study.clustered and (folded := widgets.folded("All rates")):
    with folded:
        widgets.table(study.profiles[level].table().drop(columns="level"))
