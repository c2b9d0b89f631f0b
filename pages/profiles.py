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


@st.dialog("Rename this cluster")
def rename(cluster: int) -> None:
    own, labels = study.clustered[level].clusters[cluster - 1], list(study.cohort.bands)
    form = st.form(f"name:{level}:{cluster}", border=False)
    computed = study.clusters.at[(level, cluster), "name"]
    name = form.text_input("Name", own.name, max_chars=80, placeholder=computed)
    label = form.selectbox(
        "Label",
        labels,
        labels.index(own.label) if own.label else None,
        placeholder="By the label rules",
        accept_new_options=True,
    )
    if form.form_submit_button("Save"):
        # A dialog keeps the study of the last full run, which another tab may since have changed.
        session.save((session.study() or study).rename(level, cluster, name, label or ""))
        st.rerun()


if level in study.clustered:
    clusters = study.clusters.loc[level].query("attempts > 0")
    with st.grid(3, min_column_width=270, border=True):
        for cluster in clusters.index:
            with st.container():
                students.cluster_card(study, level, cluster)
                key = f"rename:{cluster}"
                if not access.read_only() and st.button(
                    "Rename", key, icon=":material/edit:", type="tertiary"
                ):
                    rename(cluster)
    st.caption(f"Grey ticks mark the rate over the whole level. {findings.TRUST}")

cohort = session.cohort(study)
retries = session.memo("retries", (cohort, level), lambda: retry_matrix(cohort, level))
if retries.size and (folded := widgets.folded("From one try to the next")):
    with folded:
        st.caption("What students who tried this level again did next.")
        widgets.chart(heatmap(retries, "Next try", "This try"), alt="Moves between tries")
if level in study.clustered and (folded := widgets.folded("All rates")):
    with folded:
        widgets.table(study.profiles[level].table().drop(columns="level"))
