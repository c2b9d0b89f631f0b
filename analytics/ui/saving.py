"""The open study's history on screen: Undo and Redo, and the way back from a damaged file."""

from dataclasses import replace

import streamlit as st

from analytics.errors import InputError
from analytics.study.archive import RefusedError
from analytics.ui import access, session, text, widgets
from analytics.workspace import Version


def sidebar() -> None:
    found = session.workspace()
    shown = access.serving.shown
    title = session.own_class() or (shown and shown.title)
    if found and not found.head.is_empty:
        title = found.head.title
    if title:
        text.corner(title)
    if found is None:
        return
    past = found.history
    later = past.records[past.at + 1 :]
    steps = (("Undo", -1, past.at and past.head.did), ("Redo", 1, later and later[0].did))
    for verb, by, did in steps:
        if did:
            label, icon = text.md(f"{verb}: {did}"), f":material/{verb.lower()}:"
            # The key holds the version, so a double click cannot take a second step.
            key = f"{verb}:{past.head.id}"
            with st.sidebar:
                widgets.action(
                    label, found.step, past.head.id, by, key=key, icon=icon, type="tertiary"
                )


def repair_offer() -> None:
    if (error := session.damage()) is None:
        return
    if isinstance(error, RefusedError):
        st.error(text.md(error))
        return
    st.error("This study's saved results are damaged. Its uploads and its recipe are whole.")
    widgets.action("Go back to the last whole results", repair, type="primary")


def repair() -> None:
    """Use the latest study of the history that opens, or none."""
    found = session.own_workspace()

    def opens(version: Version) -> bool:
        try:
            return version.study is not None
        except InputError:
            return False

    def mended(latest: Version) -> Version:
        past = found.history
        earlier = (replace(latest, record=record) for record in past.records[past.at :: -1])
        whole = next((version.record for version in earlier if opens(version)), None)
        return latest.changed(
            study=whole.study if whole else "", analyzed=whole.analyzed if whole else []
        )

    found.edit("Go back to whole results", mended)
