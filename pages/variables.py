"""Variables: building them, picking them, and the label rules."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from analytics.logs import Question
from analytics.ui import (
    analysis,
    recipe_builder,
    recipe_picks,
    recipe_state,
    recipe_views,
    session,
    text,
)

st.title("Variables")
reading = recipe_state.read()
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
        text.finding(recipe_picks.variables_finding(attempts))
    if log is None:
        wish = "Mend it on the Log page" if reading else "Upload the log to change the variables"
        st.page_link(session.page("log"), label=wish, icon=":material/upload_file:")
    elif attempts:
        analysis.analyze_button()

sections: dict[str, Callable[[], None]] = {}
if attempts and attempts.variables:
    sections["Pick"] = partial(recipe_picks.picker, attempts, recipe, editable=log is not None)
if log:
    sections["Build"] = partial(recipe_builder.builder, log)
if attempts and attempts.variables:
    sections["Rates by level"] = partial(recipe_views.rates_view, attempts)
if attempts:
    sections["Labels"] = partial(recipe_picks.labels_editor, attempts, recipe)
if sections:
    tabs = st.tabs(list(sections), key="variables section", on_change="rerun")
    for tab, show in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab:
                show()
