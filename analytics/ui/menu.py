"""The switch between a teacher's short menu and the research pages."""

from contextlib import suppress

import streamlit as st

from analytics.paths import private_dir
from analytics.ui import access

_ON = "research-pages"


def researching() -> bool:
    """The owner's choice outlives the browser; anyone else's lasts for their visit."""
    if "menu" not in st.session_state:
        st.session_state["menu"] = access.is_owner() and (private_dir() / _ON).exists()
    return bool(st.session_state["menu"])


def switch() -> None:
    key = "widget:menu"
    st.session_state[key] = researching()

    def keep() -> None:
        st.session_state["menu"] = st.session_state[key]
        with suppress(OSError):  # the switch works even where it cannot be kept
            if access.is_owner() and st.session_state[key]:
                (private_dir() / _ON).touch()
            elif access.is_owner():
                (private_dir() / _ON).unlink()

    st.sidebar.toggle("Research pages", key=key, on_change=keep)
