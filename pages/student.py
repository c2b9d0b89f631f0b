"""Student: one student's path, with what they did at each step."""

import streamlit as st

from analytics.charts.students import path_figure
from analytics.strategies.help import CAUTION, needs_help, student_finding, student_story
from analytics.ui import analysis, session, text, widgets

st.title("Student")
study = analysis.require_study()
cohort = session.cohort(study)
lead = st.container()
student = widgets.kept(st.selectbox, "Student", "student", options=cohort.students.index, width=340)
with lead:
    text.finding(student_finding(cohort, student))
    flagged = session.memo("all help", cohort, lambda: needs_help(cohort))
    for row in flagged[flagged["student"] == student].itertuples():
        st.warning(text.md(f"{row.signal}. {row.reason}"), icon=":material/front_hand:")

story = student_story(cohort, study.attempts, student)
if len(story) > 1:
    widgets.chart(path_figure(cohort, story), alt="The student's attempts in the order played")
columns = {
    "level": "level",
    "attempt": "try",
    "result": "own result",
    "did": "what they did",
    "cluster_name": "played like",
    "label": "that group's label",
    "misfit": "poor fit",
}
shown = story[list(columns) if story["cluster"].notna().any() else list(columns)[:4]]
widgets.table(shown.rename(columns=columns)[::-1])
st.caption(
    "The latest attempt comes first. The chart and “own result” come from this student's attempts "
    "alone. A group's label describes most of its attempts, not each one; “poor fit” marks an "
    f"attempt unlike any group. {CAUTION}"
)
