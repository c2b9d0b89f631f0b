"""Patterns: which sequences of actions set strong groups and students apart."""

import streamlit as st

from analytics.sequences import findings
from analytics.ui import patterns_mirror, patterns_search, patterns_source, text

MIRRORS = {
    "Working styles": patterns_mirror.styles,
    "For a learner": patterns_mirror.learner,
    "For a group": patterns_mirror.group,
    "For a facilitator": patterns_mirror.facilitator,
    "For a coordinator": patterns_mirror.coordinator,
}

st.title("Patterns")
source = patterns_source.choose()
if source is None:
    st.stop()
activity, prefix = source

search, *others = st.tabs(["Sequences", *MIRRORS], key="patterns:view", on_change="rerun")
if search.open:
    with search:
        lead = st.container()
        settings = patterns_search.settings_form(activity, prefix)
        result = patterns_search.result_for(activity, settings)
        with lead:
            text.finding(findings.finding(result))
            text.lines([findings.overview(result)], quiet=True)
        if len(result.patterns):
            patterns_search.ranking(result)
            if cautions := findings.cautions(result):
                with st.container(border=True):
                    st.markdown("**What this cannot show**")
                    text.lines(cautions)
            patterns_search.occurrences(result)
            patterns_search.all_patterns(result)
for tab, show in zip(others, MIRRORS.values(), strict=True):
    if tab.open:
        with tab:
            show(activity, prefix)
