"""Profiles: one level's clusters side by side."""

import streamlit as st

from analytics.charts.theme import heatmap
from analytics.strategies.transitions import retry_matrix
from analytics.study import findings
from analytics.ui import access, analysis, session, students, text, widgets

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
        for cluster, row in clusters.iterrows():
            with st.container():
                students.cluster_card(study, level, cluster)
                if access.read_only():
                    continue
                own = study.clustered[level].clusters[cluster - 1]
                with st.popover("Rename", key=f"rename:{level}:{cluster}", type="tertiary"):
                    form = st.form(f"name:{level}:{cluster}", border=False)
                name = form.text_input("Name", own.name, max_chars=80, placeholder=row["name"])
                labels = list(study.cohort.bands)
                label = form.selectbox(
                    "Label",
                    labels,
                    labels.index(own.label) if own.label else None,
                    placeholder="By the label rules",
                    accept_new_options=True,
                )
                if form.form_submit_button("Save"):
                    session.save(study.rename(level, cluster, name, label or ""))
                    st.rerun()
    st.caption(f"Grey ticks mark the rate over the whole level. {findings.TRUST}")

retries = retry_matrix(session.cohort(study), level)
if retries.size and (folded := widgets.folded("From one try to the next")):
    with folded:
        st.caption("What students who tried this level again did next.")
        widgets.chart(heatmap(retries, "Next try", "This try"), alt="Moves between tries")
if level in study.clustered and (folded := widgets.folded("All rates")):
    with folded:
        widgets.table(study.profiles[level].table().drop(columns="level"))
