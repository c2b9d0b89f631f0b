"""Variables: building them, picking them, and the label rules."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from analytics.logs import Question
from analytics.ui import analysis, session, text, widgets
from analytics.ui.recipe import builder, picks, state, views

st.title("Variables")
reading = state.read()
if reading is None:
    study = analysis.require_study()
    log, attempts, recipe = None, study.attempts, study.recipe
else:
    log, attempts, recipe = reading.log, reading.attempts, reading.recipe  # type: ignore[assignment]

if reading and isinstance(reading.error, Question):
    raise reading.error

with st.container():
    if reading and reading.error:
        st.error(text.md(reading.error))
    else:
        text.finding(picks.variables_finding(attempts))
    if log is None:
        wish = "Mend it on the Log page" if reading else "Upload the log to change the variables"
        session.link("log", label=wish, icon=":material/upload_file:")
    elif attempts:
        analysis.analyze_button()

sections: dict[str, Callable[[], None]] = {}
if attempts and attempts.variables:
    sections["Pick"] = partial(picks.picker, attempts, recipe, editable=log is not None)
if log:
    sections["Build"] = partial(builder.builder, log)
if attempts and attempts.variables:
    sections["Rates by level"] = partial(views.rates_view, attempts)
if attempts:
    sections["Labels"] = partial(picks.labels_editor, attempts, recipe)
if sections:
    widgets.tabs(sections, "variables section")
