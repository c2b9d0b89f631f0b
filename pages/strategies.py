"""Strategies: the ways of playing that last from level to level, and the moves between them."""

import streamlit as st

from analytics.charts.strategies import sequences_figure
from analytics.strategies.transitions import paths
from analytics.study import Study
from analytics.study.strategies import strategies_finding
from analytics.teaching.lesson import why_no_strategies
from analytics.ui import analysis, menu, session, strategies, students, text, widgets


def everyone(study: Study) -> None:
    whole = session.cohort(study)
    with st.container(width=260):
        cohort = students.group_cohort(whole, students.group_picker(whole))
    figure = session.memo(
        "sequences", cohort, lambda: sequences_figure(paths(cohort, by="strategy"))
    )
    widgets.chart(figure, alt="Each student's strategy on each level")
    st.caption("A row is one student's first tries. Pale cells were not played.")


st.title("Strategies")
study = analysis.require_study()
plain = not study.strategies.k and not menu.researching()
text.finding(why_no_strategies(study, grouped=False) if plain else strategies_finding(study))
views = {"Strategies": strategies.cards, "Moves": strategies.moves, "Every student": everyone}
views = views if study.strategies.k else {}
if session.own_class() is None and menu.researching():
    views |= {"Associations": strategies.associations} if study.strategies.k else {}
    views |= {"How many": strategies.chooser, "For a paper": strategies.journal}
if views:
    widgets.tabs(views, "strategies view", study)
