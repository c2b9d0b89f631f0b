"""What the Skills and Reliability pages share: samples, editors and tables."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from analytics.export.files import csv_bytes
from analytics.fingerprints import digest
from analytics.logs import Table
from analytics.samples import dialogue, sample_file
from analytics.skills.analysis import sorted_files
from analytics.skills.files import describe
from analytics.skills.states import MARGIN
from analytics.ui import further, session, text, widgets

TRACING, NETWORK = "From responses", "From level results"
PHYSICS = "199 simulated children win trophies on 75 levels of a physics game."


def open_dialogue() -> None:
    files = {
        "tracing": map(sample_file, ("dialogue_simulated.csv.gz", "dialogue_tags_simulated.csv"))
    }
    users = list(dialogue.TEST_USERS)
    session.open_sample(
        "Simulated dialogue game", files, lambda v: v.with_choice("tracing:test users", users)
    )
    session.remember("skills:view", TRACING)


def open_physics() -> None:
    names = ("results_simulated.csv.gz", "levels_simulated.csv", "skills_simulated.csv")
    files = {"proficiency": [sample_file(f"physics_{name}") for name in names]}
    files["reliability"] = [sample_file("physics_tests_simulated.csv")]
    session.open_sample("Simulated physics game", files)
    session.remember("skills:view", NETWORK)


def files_of(kind: str) -> dict[str, Table]:
    return sorted_files(further.inputs(kind), kind, session.recall(f"{kind}:student"))


def upload(kind: str) -> dict[str, Table]:
    """The uploader, and its files by what they are."""
    further.files(kind)
    files = files_of(kind)
    text.lines(filter(None, [describe(files)]), quiet=True)
    return files


def column_menus(kind: str, table: Table, roles: Sequence[str]) -> None:
    further.column_menus(kind, {role: role.capitalize() for role in roles}, table.unfolded.names)


def reading(kind: str, table: Table | None, roles: Sequence[str]) -> dict[str, Any]:
    """The columns and the order of dates that were chosen for a log."""
    columns = further.chosen_columns(kind, roles, table.unfolded.names) if table else {}
    return {"columns": columns, "dates": session.recall(f"{kind}:dates")}


def editor(
    draft: str,
    table: pd.DataFrame,
    completed: Callable[[pd.DataFrame], pd.DataFrame] | None = None,
    **more: Any,
) -> pd.DataFrame:
    """An editable table, whose edits are the choice `draft`. Until there are any it is `table`."""
    name = draft.rpartition(":")[0]
    if (rows := session.recall(draft)) is not None:
        table = pd.DataFrame(rows, columns=table.columns).astype(table.dtypes)
    shown = completed(table) if completed else table
    with st.form(f"form:{name}", border=False):
        key = f"editor:{name}:{digest(shown)}"
        edited = st.data_editor(shown, key=key, hide_index=True, placeholder="", **more)
        applied = st.form_submit_button("Apply", key=f"apply:{name}")
    if applied:
        session.remember(draft, json.loads(edited.to_json(orient="values")))
        st.rerun()
    return shown


def score_table(scores: pd.DataFrame, **more: Any) -> None:
    widgets.table(scores.rename(columns={"eap": "EAP"}), percent=MARGIN, **more)


def download(label: str, table: pd.DataFrame, name: str) -> None:
    widgets.download(label, lambda: csv_bytes(table), f"{name}.csv")
