"""Log: upload, what was read, and how its rows become attempts."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from analytics.logs import Question
from analytics.ui import analysis, session, text, uploads, widgets
from analytics.ui.recipe import check, questions, settings, state, views
from analytics.ui.recipe import log as recipe_log

st.title("Log")
lead = st.container()
uploads.uploads("The log, and any side table or second file of events")

reading = state.read()
if reading is None:
    with lead:
        text.finding(
            "Upload a game's log as CSV, Excel, JSON, Parquet, SPSS, Stata or R data, "
            "plain or zipped. Playlens proposes what its columns mean, and you can change that."
        )
    if (study := session.study()) and study.levels:
        st.info("The open study came without its log. Upload the log to change how it is coded.")
    recipe_log.recipe_editor(study.recipe if study and study.levels else None)
    st.stop()

log, attempts = reading.log, reading.attempts
with st.container():
    if log and attempts:
        with lead:
            text.finding(views.log_finding(log, attempts))
        check.warnings(log)
        check.one_student(log)
        with st.container(horizontal=True, vertical_alignment="center"):
            analysis.analyze_button()
            session.link(
                "variables",
                label="Choose the variables first",
                icon=":material/tune:",
            )
        text.lines((note for note in attempts.notes if note not in log.warnings), quiet=True)
    elif isinstance(reading.error, Question) and reading.error.choices:
        with lead:
            questions.ask(reading.error, lambda choice: session.save_recipe(choice.recipe))
            st.caption("If none is right, set the roles below.")
    else:
        st.error(text.md(reading.error))
        if log:
            session.link("variables", label="Change the rules for variables")
        elif (latest := session.version()) and latest.recipe:
            about = "Forget the roles and answers that were set, as for another game's log."
            widgets.action("Read the files afresh", session.save_recipe, None, help=about)

st.subheader("Roles")
with st.container():
    recipe_log.roles_editor(reading)


def preview() -> None:
    if log and attempts:
        views.events_view(log, attempts)
    views.files_view(reading.files if reading else [])


def rejected() -> None:
    if log:
        views.rejected_view(log)
    else:
        st.info("Rejected rows are listed once the log is read.")


sections: dict[str, Callable[[], None]] = {
    "Preview": preview,
    "Rejected rows": rejected,
    "Attempts": partial(recipe_log.attempts_editor, reading),
    "Outcome": partial(recipe_log.outcome_editor, reading),
    "Filters": partial(recipe_log.filters_editor, reading),
    "New columns": partial(recipe_log.fields_editor, reading),
    "Other files": partial(recipe_log.files_editor, reading),
    "Level order": partial(recipe_log.order_editor, reading),
    "Recipe": partial(recipe_log.recipe_editor, reading.recipe),
    "Settings": settings.form,
}
widgets.tabs(sections, "log section")
