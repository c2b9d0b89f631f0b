"""Running the analysis from a page, and saying when its results are missing or stale."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from analytics import registry
from analytics.recipe import Recipe
from analytics.samples import Sample
from analytics.study import Study, analyze, findings, open_study
from analytics.ui import access, saving, session, widgets
from analytics.workspace import LOG, Version


def run(did: str = "Analyze") -> None:
    """Analyze the uploads, or without any the study's stored attempts, and save the result."""
    if session.damage():
        saving.repair()

    def analyzed(latest: Version) -> Version:
        before, draft = latest.study or Study(), session.draft(latest)
        source = session.log(latest) or before
        study = analyze(source, latest.settings, like=before, progress=progress)
        saved = latest.with_analysis(replace(study, results=before.results))
        # A recipe cannot apply without its log, so it waits for that.
        return saved.with_recipe(draft) if source is before and latest.recipe else saved

    with widgets.working("Looking for strategies") as progress:
        session.edit(did, analyzed)


def analyze_button(label: str = "Analyze") -> None:
    """The button that analyzes the log and then opens the class."""
    if st.button(label, type="primary", icon=":material/play_arrow:"):
        run()
        session.go("classroom")


def open_sample(sample: Sample, **more: list[Path]) -> None:
    """Open a sample, with `more` files by area. One that ships analyzed needs no compiling."""

    def prepare(version: Version) -> Version:
        if sample.analyzed.exists():
            return version.with_analysis(open_study(sample.analyzed))
        return version.with_recipe(Recipe.load(sample.recipe)).with_settings(**sample.settings)

    session.open_sample(sample.title, {LOG: sample.files, **more}, prepare)
    if not (session.study() or Study()).levels:
        run("")


def require_study() -> Study:
    """The analyzed study, under a warning if it is stale; else say what to do first and stop."""
    study, has_log = session.study(), bool(session.uploads())
    if study is None or not study.levels:
        if has_log:
            st.info("The log has not been analyzed yet.")
            _run_button("Analyze")
        elif study and study.results:
            st.info("This page needs a game's log, and this study has none. It holds:")
            for own in dict.fromkeys(registry.analysis(result.kind) for result in study.results):
                session.link(own.page, own.title)
        else:
            st.info("There is nothing to show yet. Open a sample or upload a log first.")
            session.link("home", "Go to the start", ":material/home:")
        st.stop()
    changed = study.stale()
    if changed == ["the recipe"] and not has_log and not access.read_only():
        st.warning("The new recipe needs the log. Upload that on the Log page to apply it.")
    elif changed or study.outdated:
        kept = " Analyzing again keeps your names and overrides." * (not access.read_only())
        st.warning(findings.out_of_date(changed) + kept if changed else findings.OUTDATED)
        if not access.read_only() and (changed or not study.scored):
            _run_button("Analyze again")
    return study


def _run_button(label: str) -> None:
    if st.button(label, type="primary"):
        run()
        st.rerun()
