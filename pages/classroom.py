"""Class: who uses which strategy now, whom to see first, and what to teach them."""

import streamlit as st

from analytics.strategies.help import CAUTION
from analytics.teaching import lesson_for
from analytics.teaching.lesson import KEY, why_no_strategies
from analytics.teaching.standing import has_news
from analytics.ui import access, analysis, classroom, session, students, text, widgets

st.title("Class")
classroom.take_in_new_files()
study = analysis.require_study()
whole = session.cohort(study)
lead = st.container()
with st.container(width=260):
    cohort = students.class_picker(whole)
lesson = session.memo("lesson", cohort, lambda: lesson_for(study, cohort))
with lead:
    text.finding(lesson.finding)

classroom.unlisted(whole, cohort)
classroom.see_first(lesson)
if changes := lesson.changes:
    st.header("Since last time" if has_news(cohort) else "Just changed", anchor=False)
    text.lines(changes)

if study.strategies.k:
    st.header("Who uses which strategy now", anchor=False)
    text.lines([f"{KEY} Choose a name to see that student's story."], quiet=True)
else:
    st.header("Groups to teach together" if lesson.groups else "Strategies", anchor=False)
    text.lines([why_no_strategies(study, bool(lesson.groups))], quiet=True)
classroom.groups(study, lesson)

judged = study.attempts.has_outcome
if not study.strategies.k:
    st.header("Each student's results", anchor=False)
    classroom.own_results(lesson)
elif judged and (folded := widgets.folded("Each student's results")):
    with folded:
        classroom.own_results(lesson)
if not access.read_only():
    classroom.next_export(study)
text.lines([CAUTION], quiet=True)
