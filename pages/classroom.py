"""Class: who needs help now, and every student's levels."""

import streamlit as st

from analytics.charts.students import grid_figure
from analytics.strategies.help import CAUTION, help_finding, needs_help
from analytics.ui import analysis, session, students, text, widgets

PER_PAGE = 30

st.title("Class")
study = analysis.require_study()
whole = session.cohort(study)
lead = st.container()
with st.container(width=260):
    cohort = students.group_cohort(whole, students.group_picker(whole))
flagged = session.memo("help", cohort, lambda: needs_help(cohort))
with lead:
    text.finding(help_finding(cohort, flagged))
    st.caption(CAUTION)
if len(flagged):
    students.student_table(flagged, "flagged", wide=["reason"])

st.subheader("Each student's own results")
st.caption("Click a student above, or a mark below, to open their path.")
everyone = list(cohort.students.index)
pages = -(-len(everyone) // PER_PAGE)
page = st.pagination(pages) if pages > 1 else 1
shown = everyone[(page - 1) * PER_PAGE : page * PER_PAGE]
widgets.clickable(
    session.memo("grid", (cohort, page), lambda: grid_figure(cohort, shown)),
    "grid",
    lambda row: st.session_state.update(opening=shown[row]),
    "Each student's result on each level",
)
if "opening" in st.session_state:
    students.open_student(st.session_state.pop("opening"))
