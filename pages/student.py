"""Student: one student's story, with what they did at each step."""

import streamlit as st

from analytics.charts.students import path_figure
from analytics.strategies.help import CAUTION, student_finding, student_story
from analytics.teaching.standing import standing_words
from analytics.teaching.story import further_facts, signs, told
from analytics.ui import analysis, menu, session, students, text, widgets

PER_PAGE = 15

st.title("Student")
study = analysis.require_study()
cohort = session.cohort(study)
lead = st.container()
student = students.student_picker(cohort)
own = cohort.only([student])
story = student_story(cohort, study.attempts, student)
with lead:
    now = [standing_words(cohort, student)] if study.strategies.k else []
    text.finding(" ".join([*now, student_finding(cohort, student)]))
    for sign in signs(study, own):
        st.warning(text.md(sign), icon=":material/front_hand:")
if study.strategies.k and (note := cohort.strategies.at[story["strategy"].iloc[-1], "note"]):
    text.lines([f"About that strategy: {note}"])

if len(story) > 1:
    widgets.chart(path_figure(cohort, story), alt="The student's attempts in the order played")
    if story["outcome"].notna().any():
        text.lines(["● is an attempt that solved its level, and ✕ one that did not."], quiet=True)
for title, facts in further_facts(study, student).items():
    st.header(text.md(title), anchor=False)
    text.lines(facts)

st.header("Each attempt, the latest first", anchor=False)
pages = -(-len(story) // PER_PAGE)
page = st.pagination(pages, key=f"attempts:{student}") if pages > 1 else 1
shown = story[::-1][(page - 1) * PER_PAGE : page * PER_PAGE]
text.table(told(cohort, shown, menu.researching()))
text.lines([CAUTION], quiet=True)
