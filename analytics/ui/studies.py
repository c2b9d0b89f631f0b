"""The Start page's lists: the saved studies, and the bin."""

from datetime import datetime
from pathlib import PurePosixPath

import streamlit as st

from analytics import registry
from analytics.ui import access, session, text, widgets
from analytics.workspace import Workspace
from analytics.workspace.history import BIN_DAYS


def go_to(found: Workspace) -> None:
    """Open a study on the page that has most to show."""
    session.switch_to(found)
    study, latest = session.study(), found.head
    kinds = [result.kind for result in study.results[::-1]] if study else []
    kinds += [kind for kind in registry.KINDS for area in latest.record.uploads if kind in area]
    if study and study.levels:
        session.go("classroom")
    session.go(registry.analysis(kinds[0]).page if kinds else "log")


def saved() -> None:
    current, owner = session.workspace(), access.is_owner()
    listed = Workspace.all() if owner else [current] if current else []
    listed = [found for found in listed if not found.head.is_empty]
    if listed:
        st.subheader("Your studies" if owner else "This study")
        st.caption(
            "Work is saved as you go."
            + (not owner) * " Bookmark this page: its address is the only key to the study."
        )
    for found in listed:
        with _row(found.head.title + " (open)" * (found == current), found.changed):
            if st.button("Open", f"open:{found.key}"):
                go_to(found)
            if st.button("Delete", f"delete:{found.key}"):
                _confirm(found, found.head.title)


def _row(title: str, when: datetime) -> st.delta_generator.DeltaGenerator:
    name, date, actions = st.columns([3, 2, 2], vertical_alignment="center")
    name.text(title)
    date.caption(f"{when:%d %b %Y, %H:%M}")
    return actions.container(horizontal=True)


@st.dialog("Delete this study?")
def _confirm(found: Workspace, title: str) -> None:
    text.lines([f"“{title}” and its files go to the bin, and stay there for {BIN_DAYS} days."])
    if st.button("Move to the bin", type="primary"):
        if found == session.workspace():
            session.switch_to(None)
        found.to_bin()
        st.session_state["binned"] = [*st.session_state.get("binned", ()), found.key]
        st.rerun()


def bin_() -> None:
    """The owner's binned studies, or a guest's own; and the files removed from the open study."""
    own = (Workspace.find(key, binned=True) for key in st.session_state.get("binned", ()))
    studies = Workspace.all(binned=True) if access.is_owner() else list(filter(None, own))
    current = session.workspace()
    files = current.history.binned if current else {}
    if not studies and not files:
        return
    with st.expander(f"Bin ({len(studies) + len(files):,})", icon=":material/delete:", key="bin"):
        st.caption(f"Studies and files are deleted for good after {BIN_DAYS} days here.")
        for found in studies:
            with _row(found.head.title, found.changed):
                widgets.action("Restore", found.restore, key=f"restore:{found.key}")
        for path, when in files.items():
            with _row(
                f"{PurePosixPath(path).name} (of the open study)", datetime.fromtimestamp(when)
            ):
                widgets.action("Restore", _restore_file, path, key=f"restore:{path}")
        if st.button("Empty the bin"):
            _empty(studies, current if files else None)


def _restore_file(path: str) -> None:
    found, (_, area, *_, name) = session.own_workspace(), PurePosixPath(path).parts
    stored = found.store(area, name, (found.folder / path).read_bytes(), found.head.uploads(area))
    found.edit(f"Restore {name}", lambda latest: latest.with_upload(area, stored))


@st.dialog("Empty the bin?")
def _empty(studies: list[Workspace], current: Workspace | None) -> None:
    history = " The open study's steps can then no longer be undone." * bool(current)
    text.lines([f"Everything listed in the bin is deleted, and cannot be brought back.{history}"])
    if st.button("Delete for good", type="primary"):
        for found in studies:
            found.delete()
        if current:
            current.empty_bin()
        st.rerun()
