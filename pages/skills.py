"""Skills: each student's level on each skill, from their responses or their level results."""

from typing import Any

import streamlit as st

from analytics.ui import further, session, text, widgets
from analytics.ui.skills import network, tracing
from analytics.ui.skills.parts import NETWORK, TRACING

st.title("Skills")
held = (study := session.study()) and study.evidence
has_results = held and network.KIND in held and tracing.KIND not in held
view = widgets.kept(
    st.segmented_control,
    "Evidence",
    "skills:view",
    NETWORK if has_results else TRACING,
    [TRACING, NETWORK],
    required=True,
    label_visibility="collapsed",
)
part: Any = tracing if view == TRACING else network
result, lead = further.page(part.KIND, part.ask)
with lead:
    text.finding(part.finding(result))
widgets.tabs(part.VIEWS, f"tabs:{part.KIND}", result)
text.lines(result.notes, quiet=True)
