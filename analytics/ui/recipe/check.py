"""What to look at before analyzing: the warnings, and one student's play as it was understood."""

import streamlit as st

from analytics.logs import Log, story
from analytics.logs.story import typical_student
from analytics.ui import session, text
from analytics.ui.recipe.state import key_for

_OFFERED_STUDENTS = 500


def warnings(log: Log) -> None:
    if found := log.warnings:
        lines = [f"- {text.md(note)}" for note in found] if found[1:] else [text.md(found[0])]
        st.warning("\n".join(lines), icon=":material/warning:")


def one_student(log: Log) -> None:
    usual = session.memo("typical student", log, lambda: typical_student(log))
    students = list(dict.fromkeys([usual, *log.students.index[:_OFFERED_STUDENTS]]))
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Is this how the game was played?** If not, change the roles below.")
            student = st.selectbox(
                "Student to show",
                students,
                key=key_for("story", students),
                label_visibility="collapsed",
                width=240,
            )
        text.lines(story(log, student))
