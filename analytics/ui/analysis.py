"""Running the analysis from a page, and saying when its results are missing or stale."""

from dataclasses import fields, replace
from typing import Any

import streamlit as st

from analytics.clustering import ALGORITHMS
from analytics.errors import InputError
from analytics.recipe import Recipe
from analytics.samples import Sample
from analytics.strategies.settings import Settings
from analytics.study import Study, analyze, findings, open_study
from analytics.study.workspace import LOG
from analytics.ui import session, widgets
from analytics.ui.text import md
from analytics.wording import listing


def run() -> None:
    """Analyze the uploads, or without any the study's stored attempts, and save the result."""
    found = session.own_workspace()

    def state() -> tuple[Any, ...]:
        return session.study(), found.fingerprint(), found.recipe, found.settings

    with widgets.working("Clustering levels") as progress:
        began = None
        # If another tab changes anything meanwhile, starting over keeps its work.
        while began != (now := state()):
            began, before = now, now[0] or Study()
            source = session.log() or before
            study = analyze(source, found.settings, like=before, progress=progress)
    session.save(replace(study, evidence=before.evidence), analyzed=True)


def analyze_button(label: str = "Analyze") -> None:
    """The button that analyzes the log and then opens the map."""
    if st.button(label, type="primary", icon=":material/play_arrow:"):
        run()
        st.switch_page(session.page("transition_map"))


def open_sample(sample: Sample) -> None:
    """Open a sample as a new study. One that ships analyzed shows before any compiling."""
    found = session.start_with({LOG: sample.files})
    if sample.analyzed.exists():
        session.save(open_study(sample.analyzed), analyzed=True)
    else:
        found.save_recipe(Recipe.load(sample.recipe))
        found.save_settings(Settings(**sample.settings))
        run()


def require_study() -> Study:
    """The analyzed study, under a warning if it is stale; else say what to do first and stop."""
    study, found = session.study(), session.workspace()
    if study is None or not study.levels:
        if found and found.uploads():
            st.info("The log has not been analyzed yet.")
            if st.button("Analyze", type="primary"):
                run()
                st.rerun()
        else:
            st.info("There is nothing to show yet. Open a sample or upload a log first.")
            st.page_link(session.page("home"), label="Go to the start", icon=":material/home:")
        st.stop()
    changed = found.stale(study) if found else []
    if changed:
        st.warning(
            f"These results are out of date: {listing(changed)} changed after the analysis. "
            "Analyzing again keeps your names and overrides wherever they still apply."
        )
    elif study.outdated:
        st.warning(findings.OUTDATED)
    can_redo = changed or (found and study.outdated and not study.scored)
    if can_redo and st.button("Analyze again", type="primary"):
        run()
        st.rerun()
    return study


def settings_form() -> None:
    """Every setting of the analysis. Saving marks the results as stale."""
    found = session.own_workspace()
    settings, values = found.settings, dict[str, Any]()
    with st.form("settings", border=False):
        with st.grid(4):
            for setting in fields(Settings):
                values[setting.name] = _setting_input(setting, getattr(settings, setting.name))
        if st.form_submit_button("Save settings"):
            try:
                found.save_settings(Settings(**values))
            except InputError as error:
                st.error(md(error))
            else:
                st.rerun()


def _setting_input(setting: Any, value: Any) -> Any:
    about = setting.metadata
    label, more = about["title"], {"help": about["help"]}
    if setting.name == "algorithms":
        return st.multiselect(label, ALGORITHMS, value, lambda name: ALGORITHMS[name].title, **more)
    if "choices" in about:
        choices = list(about["choices"])
        return st.selectbox(label, choices, choices.index(value), **more)
    kind = int if setting.type is int else float
    if setting.default is None:
        more |= {"placeholder": "search", "key": f"setting:{setting.name}"}
        st.session_state.setdefault(more["key"], value)
        value = None
    return st.number_input(label, kind(about["min"]), kind(about["max"]), value, **more)
