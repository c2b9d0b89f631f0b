"""Playlens: the navigation. Start it with `playlens` or `streamlit run app.py`."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from analytics.paths import app_dir
from analytics.registry import REGISTRY
from analytics.ui import access, menu, server, shell

Entry = tuple[str, str, str]
"""A page's file name, title and icon."""
START = ("home", "Start", "home")
TEACHING = [
    ("classroom", "Class", "groups"),
    ("student", "Student", "person"),
    ("transition_map", "Transition map", "conversion_path"),
    ("strategies", "Strategies", "route"),
    ("export", "Export", "download"),
]
PROFILES = ("profiles", "Profiles", "grid_view")
RESEARCH = {
    "Data": [("log", "Log", "upload_file"), ("variables", "Variables", "tune")],
    "Clusters": [
        ("tune", "Tune", "instant_mix"),
        ("agreement", "Agreement", "handshake"),
        ("validation", "Validation", "verified"),
        PROFILES,
    ],
    "More evidence": [
        (name, name.capitalize(), icon) for entry in REGISTRY for name, icon in entry.pages.items()
    ],
    "Tests": [("new_cohort", "New cohort", "group_add"), ("lab", "Simulation lab", "science")],
}


def page(entry: Entry, listed: bool = True, default: bool = False) -> StreamlitPage:
    """A page that is not `listed` still opens from a link."""
    name, title, icon = entry
    return st.Page(
        app_dir() / "pages" / f"{name}.py",
        title=title,
        icon=f":material/{icon}:",
        default=default,
        visibility="visible" if listed else "hidden",
    )


def main() -> None:
    # With no icon of its own, the browser would fetch each page's from Google.
    st.set_page_config(
        page_title="Playlens", page_icon="🔍", layout="wide", initial_sidebar_state=210
    )
    short = TEACHING if access.read_only() else [START, *TEACHING]
    further = {"Clusters": [PROFILES]} if access.read_only() else RESEARCH
    pages = {"": [page(entry, default=entry is short[0]) for entry in short]}
    listed = menu.researching()
    pages |= {title: [page(entry, listed) for entry in own] for title, own in further.items()}
    shell.run(st.navigation(pages, expanded=True))


server.stay_offline()
app = st.App(
    main, lifespan=server.lifespan, middleware=server.MIDDLEWARE, on_script_error=shell.on_error
)
