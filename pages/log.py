"""Log: upload, what was read, and how its rows become attempts."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from analytics.logs import Question
from analytics.ui import (
    analysis,
    log_check,
    log_questions,
    recipe_log,
    recipe_state,
    recipe_views,
    session,
    text,
    widgets,
)

st.title("Log")
lead = st.container()
files = widgets.uploads(
    "The log, and any side table or second file of events",
    on_change=recipe_state.forget_removed_files,
)
st.session_state["uploaded names"] = [path.name for path in files]

reading = recipe_state.read()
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
            text.finding(recipe_views.log_finding(log, attempts))
        log_check.warnings(log)
        log_check.one_student(log)
        with st.container(horizontal=True, vertical_alignment="center"):
            analysis.analyze_button()
            st.page_link(
                session.page("variables"),
                label="Choose the variables first",
                icon=":material/tune:",
            )
        text.lines((note for note in attempts.notes if note not in log.warnings), quiet=True)
    elif isinstance(reading.error, Question) and reading.error.choices:
        with lead:
            log_questions.ask(reading.error, lambda choice: session.save_recipe(choice.recipe))
            st.caption("If none is right, set the roles below.")
    else:
        st.error(text.md(reading.error))
        if log:
            st.page_link(session.page("variables"), label="Change the rules for variables")
        elif session.own_workspace().recipe:
            about = "Forget the roles and answers that were set, as for another game's log."
            st.button(
                "Read the files afresh", help=about, on_click=session.save_recipe, args=(None,)
            )

st.subheader("Roles")
with st.container():
    recipe_log.roles_editor(reading)


def preview() -> None:
    if log and attempts:
        recipe_views.events_view(log, attempts)
    recipe_views.files_view(reading.files if reading else [])


def rejected() -> None:
    if log:
        recipe_views.rejected_view(log)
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
    "Settings": analysis.settings_form,
}
tabs = st.tabs(list(sections), key="log section", on_change="rerun")
for tab, show in zip(tabs, sections.values(), strict=True):
    if tab.open:
        with tab:
            show()
