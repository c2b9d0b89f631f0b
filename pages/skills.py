"""Skills: each student's level on each skill, from their responses or their level results."""

from typing import Any

import streamlit as st

from analytics.skills import findings
from analytics.ui import session, skills_inputs, skills_network, skills_tracing, text, widgets
from analytics.ui.skills_inputs import NETWORK, TRACING

st.title("Skills")
has_results = session.evidence("proficiency") and not session.evidence("tracing")
view = widgets.kept(
    st.segmented_control,
    "Evidence",
    "skills:view",
    NETWORK if has_results else TRACING,
    [TRACING, NETWORK],
    required=True,
    label_visibility="collapsed",
)
part: Any = skills_tracing if view == TRACING else skills_network
result, lead = skills_inputs.with_inputs(part.AREA, part.current)
if result is None:
    st.stop()

with lead:
    sum_up = findings.tracing_finding if view == TRACING else findings.proficiency_finding
    text.finding(sum_up(result))
tabs = st.tabs(list(part.VIEWS), key=f"tabs:{part.AREA}", on_change="rerun")
for tab, draw in zip(tabs, part.VIEWS.values(), strict=True):
    if tab.open:
        with tab:
            draw(result)
text.lines(result.notes, quiet=True)
