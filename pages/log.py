"""Log: upload, and what was read."""

import streamlit as st

from analytics.ui import analysis, session, text, widgets

st.title("Log")
widgets.uploads("Logs and side tables")
if log := session.log():
    text.lines(log.notes)
    analysis.analyze_button()
    with st.expander("Settings"):
        analysis.settings_form()
