"""The form for an analysis's settings, on the Log and Tune pages."""

from dataclasses import Field, asdict, fields
from typing import Any

import streamlit as st

from analytics.clustering import ALGORITHMS
from analytics.errors import InputError
from analytics.fingerprints import digest
from analytics.strategies.settings import Settings
from analytics.ui import session
from analytics.ui.text import md

_SAVED = "settings saved"


def form() -> None:
    """Every setting of the analysis. Saving marks the results as stale."""
    latest = session.version()
    settings = latest.settings if latest else Settings()
    by_name = {setting.name: setting for setting in fields(Settings)}
    with st.form(f"settings:{digest(asdict(settings))}", border=False):
        # On a row of its own, so that every chosen algorithm is in view.
        values = {"algorithms": _input(by_name.pop("algorithms"), settings.algorithms)}
        with st.grid(4):
            for name, setting in by_name.items():
                values[name] = _input(setting, getattr(settings, name))
        if st.form_submit_button("Save settings"):
            _save(settings, values)
        if st.session_state.pop(_SAVED, False):
            st.success("Saved. The settings apply when you next analyze, at the top of this page.")


def _save(shown: Settings, values: dict[str, Any]) -> None:
    """Save only what was changed here, so that another tab's changes stay."""
    try:
        wanted = asdict(Settings(**values))
        changes = {name: value for name, value in wanted.items() if value != getattr(shown, name)}
        session.edit("Change the settings", lambda latest: latest.with_settings(**changes))
    except InputError as error:
        st.error(md(error))
        return
    if not changes:
        st.info("No setting was changed.")
        return
    st.session_state[_SAVED] = True
    st.rerun()


def _input(setting: Field, value: Any) -> Any:
    about = setting.metadata
    label, more = about["title"], {"help": about["help"]}
    if setting.name == "algorithms":
        return st.multiselect(label, ALGORITHMS, value, lambda name: ALGORITHMS[name].title, **more)
    if "choices" in about:
        choices = list(about["choices"])
        return st.selectbox(label, choices, choices.index(value), **more)
    kind = int if setting.type is int else float
    if kind is float:
        more["format"] = "%.4g"  # two decimals would show 0.001 as 0.00
    if setting.default is None:
        more |= {"placeholder": "search", "key": f"setting:{setting.name}:{value}"}
        st.session_state.setdefault(more["key"], value)
        value = None
    return st.number_input(label, kind(about["min"]), kind(about["max"]), value, **more)
