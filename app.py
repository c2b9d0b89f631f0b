"""Playlens: the navigation. Start it with `playlens` or `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from analytics.registry import REGISTRY
from analytics.ui import access, server, shell

PAGES = Path(__file__).resolve().parent / "pages"
MENU = {
    "": [("home", "Start", "home")],
    "Data": [("log", "Log", "upload_file"), ("variables", "Variables", "tune")],
    "Across levels": [("strategies", "Strategies", "route")],
    "Clusters": [
        ("tune", "Tune", "instant_mix"),
        ("agreement", "Agreement", "handshake"),
        ("validation", "Validation", "verified"),
        ("profiles", "Profiles", "grid_view"),
    ],
    "Students": [
        ("transition_map", "Transition map", "conversion_path"),
        ("classroom", "Class", "groups"),
        ("student", "Student", "person"),
        ("new_cohort", "New cohort", "group_add"),
    ],
    "More evidence": [
        (name, name.capitalize(), icon) for entry in REGISTRY for name, icon in entry.pages.items()
    ],
    "Test and share": [("lab", "Simulation lab", "science"), ("export", "Export", "download")],
}
TEACHERS_MENU = ("transition_map", "classroom", "student", "strategies", "profiles", "export")


def main() -> None:
    # With no icon of its own, the browser would fetch each page's from Google.
    st.set_page_config(
        page_title="Playlens", page_icon="🔍", layout="wide", initial_sidebar_state=210
    )
    menu = MENU
    if access.read_only():
        entries = {entry[0]: entry for section in MENU.values() for entry in section}
        menu = {"": [entries[name] for name in TEACHERS_MENU]}
    first = menu[""][0][0]
    pages = {
        section: [
            st.Page(
                PAGES / f"{name}.py", title=title, icon=f":material/{icon}:", default=name == first
            )
            for name, title, icon in entries
        ]
        for section, entries in menu.items()
    }
    shell.run(st.navigation(pages, expanded=True))


server.stay_offline()
app = st.App(
    main, lifespan=server.lifespan, middleware=server.MIDDLEWARE, on_script_error=shell.on_error
)
