"""Patterns: which sequences of actions set strong groups and students apart."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from analytics.sequences import PatternStudy, findings
from analytics.ui import further, text, widgets
from analytics.ui.patterns import mirror, search, source


def ask(lead: DeltaGenerator) -> None:
    if chosen := source.choose(lead):
        with choices:
            settings = search.settings_form(chosen.activity, chosen.prefix)
        with lead:
            options = {"source": chosen.how, "settings": settings}
            further.keep_current("patterns", "Looking for patterns", False, **options)


def sequences(result: PatternStudy) -> None:
    if len(result.patterns):
        search.select_first(result)
        search.ranking(result)
        if cautions := findings.cautions(result):
            with st.container(border=True):
                st.markdown("**What this cannot show**")
                text.lines(cautions)
        search.occurrences(result)
        search.all_patterns(result)


VIEWS = {
    "Sequences": sequences,
    "Working styles": mirror.styles,
    "For a learner": mirror.learner,
    "For a group": mirror.group,
    "For a facilitator": mirror.facilitator,
    "For a coordinator": mirror.coordinator,
}

st.title("Patterns")
top, choices = st.container(), st.container()
with top:
    result, lead = further.page("patterns", ask)
with lead:
    text.finding(findings.finding(result))
    text.lines([findings.overview(result)], quiet=True)
widgets.tabs(VIEWS, "patterns view", result)
