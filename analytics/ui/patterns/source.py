"""Where the Patterns page gets its events: uploads, the study's log, or a stored result."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from analytics.fingerprints import digest
from analytics.logs import Choice, Question, read_tables
from analytics.samples import sample_file, teams
from analytics.sequences.activity import TEAM_ROLES, Activity
from analytics.sequences.analysis import PATTERNS, activity_in
from analytics.ui import further, session, widgets
from analytics.ui.recipe import questions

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


@dataclass(frozen=True)
class Source:
    """`how` has the arguments of `activity_in`, and `prefix` begins the names of its choices."""

    activity: Activity
    how: dict[str, Any]
    prefix: str


def _open_sample() -> None:
    session.open_sample("Simulated teams", {PATTERNS: [sample_file(teams.FILE)]})


def choose(lead: DeltaGenerator) -> Source | None:
    """Draw the choice of log and columns, and return the events that they give."""
    paths, inputs, of_study = further.files(PATTERNS), further.inputs(PATTERNS), False
    if log_files := session.uploads():
        was = session.recall("patterns:source") == "study"
        of_study = widgets.kept(st.toggle, "Use this study's log", "patterns:of study", was)
    if not (of_study or paths):
        if inputs.study.latest(PATTERNS):
            return Source(activity_in(inputs), {}, "patterns:stored")
        with lead:
            further.welcome(
                "Find the sequences of actions that set strong groups or students apart. Start "
                "with a log: one row per event, saying who did what and when.",
                "Seven simulated software teams use tickets, a wiki and version control.",
                _open_sample,
            )
        return None
    prefix = f"patterns:{digest([path.name for path in (log_files if of_study else paths)])[:8]}"
    roles = {role: _ROLES[role] for role in (TEAM_ROLES if of_study else _ROLES)}
    names = inputs.log().columns if of_study else _columns(paths)
    how = {
        "of_study": of_study,
        "roles": further.chosen_columns(prefix, list(roles), names),
        "dates": session.recall(f"{prefix}:dates"),
        "answers": session.recall(f"{prefix}:answers", {}),
    }
    used: dict[str, str] = {}
    try:
        used = (activity := activity_in(inputs, **how)).columns
    except Question as question:
        if of_study or not question.choices:
            raise
        with lead:
            questions.ask(question, partial(_answer, prefix, question.topic))
        return None
    finally:
        further.column_menus(prefix, roles, names, used, list(_ROLES)[2:])
    return Source(activity, how, prefix)


def _answer(prefix: str, topic: str, choice: Choice) -> None:
    answers = session.recall(f"{prefix}:answers", {})
    session.remember(f"{prefix}:answers", answers | {topic: choice.key})


def _columns(paths: list[Path]) -> list[str]:
    files = [path for path in paths if path.suffix.lower() != ".toml"]

    def headers() -> list[str]:
        tables = (table.unfolded for file in files for table in read_tables(file))
        return list(dict.fromkeys(name for table in tables for name in table.names))

    return session.memo("patterns' columns", files, headers)
