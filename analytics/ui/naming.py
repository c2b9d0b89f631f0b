"""Dialogs that name a cluster or a strategy.

A name goes to the group that was on screen at the click, whatever another tab has done since.
"""

from collections.abc import Callable
from typing import Any

import streamlit as st

from analytics.errors import InputError
from analytics.study import Study
from analytics.study.names import Name
from analytics.ui import access, session, text
from analytics.wording import listing

_BY_RULES = "By the label rules"


def button(dialog: Callable[..., None], key: object, *about: Any) -> None:
    if not access.read_only():
        more: dict[str, Any] = {"icon": ":material/edit:", "type": "tertiary"}
        # A callback gets the arguments of the run that drew its button.
        st.button("Rename", f"rename:{key}", on_click=_ask, args=(dialog, about), **more)


def _ask(dialog: Callable[..., None], about: tuple[Any, ...]) -> None:
    st.session_state["naming"] = (dialog, about)


def finish(study: Study) -> None:
    """Open the dialog that was asked for, and list the names that wait for their groups."""
    if asked := st.session_state.pop("naming", None):
        asked[0](*asked[1])
    if study.waiting_names and not access.read_only():
        waiting = listing(study.waiting_names, 8)
        text.lines([f"Kept for when their groups return: {waiting}."], quiet=True)


def _save(make: Callable[..., Name], *words: Any) -> None:
    """Close the dialog, or keep it open with what was typed and say what is wrong."""
    try:
        name = make(*words)
        did = f"Name “{name.given}”" if name.given else "Clear a name"
        session.edit_study(did, lambda latest: latest.with_name(name))
    except InputError as error:
        st.error(text.md(error))
    else:
        st.rerun()


@st.dialog("Rename this cluster")
def cluster(study: Study, level: str, number: int) -> None:
    own, labels = study.clustered[level].clusters[number - 1], [_BY_RULES, *study.cohort.bands]
    form = st.form(f"name:{level}:{number}", border=False)
    shown = study.clusters.at[(level, number), "name"]
    name = form.text_input("Name", own.name, max_chars=80, placeholder=shown)
    first = labels.index(own.label) if own.label in labels else 0
    label = form.selectbox("Label", labels, first, accept_new_options=True)
    if form.form_submit_button("Save"):
        _save(study.cluster_name, level, number, name, "" if label == _BY_RULES else label or "")


@st.dialog("Name this strategy")
def strategy(study: Study, number: int) -> None:
    own, row = study.strategies.strategies[number - 1], study.strategy_table.loc[number]
    form = st.form(f"name:{number}", border=False)
    name = form.text_input("Name", own.name, max_chars=80, placeholder=row["name"])
    note = form.text_area("Note for teachers", own.note, max_chars=1000, placeholder=row["note"])
    form.caption("The teachers of all classes see this, so name no student in it.")
    if form.form_submit_button("Save"):
        _save(study.strategy_name, number, name, note)
