"""What the Skills and Reliability pages share: files, samples, and results kept up to date."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from analytics.errors import InputError
from analytics.export.files import csv_bytes
from analytics.logs import Table
from analytics.samples import dialogue, sample_file
from analytics.skills.files import describe, expect, sort_files
from analytics.skills.reliability import with_proficiency
from analytics.skills.states import MARGIN
from analytics.study import Study
from analytics.tasks import Progress
from analytics.ui import session, text, widgets

TRACING, NETWORK = "From responses", "From level results"
_AUTO = "Find it for me"
_PHYSICS: dict[str, tuple[str, ...]] = {
    "proficiency": (
        "physics_results_simulated.csv.gz",
        "physics_levels_simulated.csv",
        "physics_skills_simulated.csv",
    ),
    "reliability": ("physics_tests_simulated.csv",),
}
_SAMPLES: dict[str, dict[str, tuple[str, ...]]] = {
    "tracing": {"tracing": ("dialogue_simulated.csv.gz", "dialogue_tags_simulated.csv")},
    "proficiency": _PHYSICS,
    "reliability": _PHYSICS,
}


def open_sample(name: str) -> None:
    """Open an analysis's sample in a workspace of its own, so that nothing is overwritten."""
    found = session.start_with({area: map(sample_file, f) for area, f in _SAMPLES[name].items()})
    found.remember("title", f"Simulated {'dialogue' if name == 'tracing' else 'physics'} game")
    session.remember("skills:view", TRACING if name == "tracing" else NETWORK)
    if name == "tracing":
        session.remember("tracing:test users", dialogue.TEST_USERS)


def welcome(name: str, lead: str, sample: str) -> None:
    """What a page says when it has nothing to show."""
    text.finding(lead)
    st.button(
        "Open the simulated sample", f"sample:{name}", None, open_sample, (name,), type="primary"
    )
    st.caption(f"{sample} It opens as a separate study.")


def fingerprint(area: str) -> str:
    found = session.workspace()
    return found.fingerprint(area) if found else "[]"


def files_in(area: str, kinds: Sequence[str], purpose: str) -> dict[str, Table]:
    found = session.workspace()
    paths = found.uploads(area) if found else []
    student = session.recall(f"{area}:student")
    depends = (fingerprint(area), student)
    files = session.memo(f"{area}:files", depends, lambda: sort_files(paths, student))
    expect(files, kinds, purpose)
    return files


def upload(label: str, area: str, kinds: Sequence[str], purpose: str) -> dict[str, Table]:
    widgets.uploads(label, area)
    files = files_in(area, kinds, purpose)
    text.lines(filter(None, [describe(files)]), quiet=True)
    return files


def column_menus(area: str, table: Table, roles: Sequence[str]) -> None:
    """Let the user overrule the columns that were found. `chosen_columns` reads the choices."""
    options = [None, *table.unfolded.names]
    with st.container(horizontal=True):
        for role in roles:
            more = {"format_func": lambda name: name or _AUTO, "placeholder": _AUTO, "width": 190}
            widgets.kept(st.selectbox, role.capitalize(), f"{area}:{role}", None, options, **more)
        if "time" in roles:
            orders = [None, "day-first", "month-first"]
            widgets.kept(st.selectbox, "Dates", f"{area}:dates", None, orders, **more)


def chosen_columns(area: str, table: Table, roles: Sequence[str]) -> dict[str, str | None]:
    names = {role: session.recall(f"{area}:{role}") for role in roles}
    return {role: name if name in table.unfolded.names else None for role, name in names.items()}


def digest(*parts: Any) -> str:
    """A short text that changes whenever any of these values or tables does."""

    def plain(table: Any) -> int:
        hashes = pd.util.hash_pandas_object(pd.DataFrame(table), index=False).to_numpy()
        return int.from_bytes(hashlib.sha256(hashes.tobytes()).digest()[:12])

    return hashlib.sha256(json.dumps(parts, default=plain).encode()).hexdigest()


def fresh(name: str, inputs: str, label: str, make: Callable[[Progress], Any]) -> Any:
    """The stored result `name`, made and saved again if the `digest` of its inputs has changed."""
    stored = session.evidence(name)
    if stored is not None and session.recall(f"{name}:made") == inputs:
        return stored
    # Cancel reruns the page, which must not start the same work again.
    if st.session_state.get(f"cancel:{label}"):
        st.session_state[f"cancelled:{name}"] = inputs
    if st.session_state.get(f"cancelled:{name}") == inputs:
        st.button("Start again", on_click=st.session_state.pop, args=(f"cancelled:{name}",))
        return None
    with widgets.working(label) as progress:
        result = make(progress)
    if name == "proficiency":
        study = session.study() or Study()
        session.save(replace(study, evidence=with_proficiency(study.evidence, result)))
    else:
        session.save_evidence(name, result)
    session.remember(f"{name}:made", inputs)
    return result


def editor(
    name: str,
    table: pd.DataFrame,
    completed: Callable[[pd.DataFrame], pd.DataFrame] | None = None,
    **more: Any,
) -> pd.DataFrame:
    """An editable table. The edits belong to `table`, so a new upload starts afresh."""
    draft = f"{name}:{digest(table)}"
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


def with_inputs(name: str, current: Callable[[DeltaGenerator], Any]) -> tuple[Any, DeltaGenerator]:
    """Draw `current`'s inputs under a place for the lead, and return its result and that place.

    The inputs stay open until they give a result. Bad input is shown in the lead's place.
    """
    lead, result = st.container(), None
    first = session.evidence(name) is None
    with st.expander("Files and settings", first, icon=":material/upload_file:"):
        try:
            result = current(lead)
        except InputError as error:
            lead.error(text.md(error))
    if first and result is not None:
        st.rerun()  # to fold the inputs away
    return result, lead
