"""Where the Patterns page gets its events: uploads, the study's log, or a stored result."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from analytics.errors import InputError
from analytics.logs import Choice, Log, Question, read_tables
from analytics.recipe import Recipe
from analytics.samples import sample_file, teams
from analytics.sequences.activity import TEAM_ROLES, Activity, activity_of, is_log_of, read_events
from analytics.ui import log_questions, session, widgets
from analytics.ui.text import md
from analytics.wording import listing

AREA = "patterns"
_PROPOSED, _NONE = "\0proposed", ""
_ROLES = {
    "student": "Who",
    "action": "What they did",
    "time": "When",
    "group": "Group or class",
    "resource": "Ticket, page or file",
    "tool": "Tool",
    "role": "Author's role",
    "refers": "Refers to",
}


def _use(source: str) -> None:
    session.remember("patterns:source", source)


def _open_sample() -> None:
    session.start_with({AREA: [sample_file(teams.FILE)]}).remember("title", "Simulated teams")


def choose() -> tuple[Activity, str] | None:
    """Show the choice of log. Return its events, and a prefix for the choices that go with it."""
    found, stored = session.workspace(), session.evidence("patterns")
    has_log = bool(found and found.uploads())
    from_study = has_log and session.recall("patterns:source") == "study"
    ready = from_study or bool(found and found.uploads(AREA))
    if not (ready or stored):
        st.info(
            "Find the sequences of actions that set strong groups or students apart. Start with a "
            "log: one row per event, saying who did what and when."
        )
    problem = st.container()
    files = found.uploads() if found and from_study else found.uploads(AREA) if found else []
    title = "Log and columns: " + md(listing([f.name for f in files], 2) or "saved in this study")
    with st.expander(title, key="patterns:log") if ready or stored else st.container():
        with st.container(horizontal=True):
            if has_log and not from_study:
                st.button("Use this study's log", type="primary", on_click=_use, args=("study",))
            if from_study and found and found.uploads(AREA):
                st.button("Use the files below", on_click=_use, args=("uploads",))
            about = "Seven simulated software teams. They open as a new study."
            st.button("Open the simulated teams", help=about, on_click=_open_sample)
        label = "Upload a log, with any table of scores or recipe"
        paths = widgets.uploads(label, AREA, lambda: _use("uploads"))
        if not (ready and found):
            return (stored.activity, "patterns:stored") if stored else None
        stamp = found.fingerprint() if from_study else found.fingerprint(AREA)
        prefix = f"patterns:{hashlib.sha256(stamp.encode()).hexdigest()[:8]}"
        try:
            return (_study(prefix) if from_study else _uploaded(paths, prefix)), prefix
        except InputError as error:
            if not (isinstance(error, Question) and error.choices):
                problem.error(md(f"{error} Files and columns are set under “Log and columns”."))
            elif from_study:
                raise
            else:
                with problem:
                    log_questions.ask(error, partial(_answer, prefix, error.topic))
    return None


def _answer(prefix: str, topic: str, choice: Choice) -> None:
    session.remember(
        f"{prefix}:answers", session.recall(f"{prefix}:answers", {}) | {topic: choice.key}
    )


def _given(prefix: str, roles: Any, names: list[str]) -> dict[str, Any]:
    chosen = {role: session.recall(f"{prefix}:{role}") for role in roles}
    return {role: name for role, name in chosen.items() if name in [_NONE, *names]}


def _pickers(prefix: str, roles: Any, names: list[str], used: dict[str, str]) -> None:
    with st.grid(4):
        for role in roles:
            own = session.recall(f"{prefix}:{role}", _PROPOSED) == _PROPOSED
            usual = f"{used.get(role, 'None')} (proposed)" if own and used else "As proposed"
            shown = {_PROPOSED: usual, _NONE: "None"}
            options = [_PROPOSED, *[_NONE] * (role not in ("student", "action")), *names]
            widgets.kept(
                st.selectbox,
                _ROLES[role],
                f"{prefix}:{role}",
                _PROPOSED,
                options,
                format_func=lambda name, shown=shown: shown.get(name, name),
            )


def _study(prefix: str) -> Activity:
    log, study, found = session.log(), session.study(), session.own_workspace()
    assert log is not None
    team = _given(prefix, TEAM_ROLES, log.columns)
    current = study if study and study.levels and not found.stale(study) else None

    def extract() -> Activity:
        fits = current and is_log_of(log, current.attempts.table)
        return activity_of(log, current.assignments if current and fits else None, **team)

    st.caption("Using this study's log. Who, what and when are set on the Log page.")
    # Saving a result makes a new study, but with the same attempts and clusters.
    clusters = current and (current.attempts, id(current.clustered), current.recipe.labels)
    used: dict[str, str] = {}
    try:
        activity = session.memo("patterns:activity", (log, clusters, team), extract)
        used = activity.columns
    finally:
        _pickers(prefix, TEAM_ROLES, log.columns, used)
    return activity


def _uploaded(paths: list[Path], prefix: str) -> Activity:
    recipes = [path for path in paths if path.suffix.lower() == ".toml"]
    files = [path for path in paths if path not in recipes]

    def headers() -> list[str]:
        tables = (table.unfolded for file in files for table in read_tables(file))
        return list(dict.fromkeys(name for table in tables for name in table.names))

    names = session.memo("patterns:columns", prefix, headers)
    roles, dates = _given(prefix, _ROLES, names), session.recall(f"{prefix}:dates")
    team = {role: roles.pop(role) for role in TEAM_ROLES if role in roles}
    answers = session.recall(f"{prefix}:answers", {})

    def read() -> Log:
        recipe = Recipe.load(recipes[0]) if recipes else Recipe()
        return read_events(files, recipe.replace(dates=dates or recipe.dates), answers, **roles)

    used: dict[str, str] = {}
    try:
        depends = (prefix, roles, dates, answers, team)
        activity = session.memo("patterns:activity", depends, lambda: activity_of(read(), **team))
        used = activity.columns
    finally:
        _pickers(prefix, _ROLES, names, used)
        orders = {"": "As the log shows", "day-first": "31/01/2024", "month-first": "01/31/2024"}
        more = {"format_func": orders.get, "horizontal": True}
        widgets.kept(st.radio, "Order of dates", f"{prefix}:dates", "", orders, **more)
    return activity
