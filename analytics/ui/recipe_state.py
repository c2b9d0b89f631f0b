"""The draft recipe and what it makes of the uploads, for the Log and Variables pages."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from analytics.coding import Attempts, code
from analytics.errors import InputError
from analytics.logs import Log, Proposal, Table, read_all, read_log
from analytics.logs.conditions import ACTION
from analytics.logs.steps import outline
from analytics.recipe import Recipe
from analytics.ui import session
from analytics.ui.text import md


@dataclass(frozen=True)
class Reading:
    """As much as could be read. After an `error`, `table` still lets the user mend the recipe."""

    recipe: Recipe
    files: list[Table]
    table: Table
    proposals: dict[str, Proposal]
    log: Log | None = None
    attempts: Attempts | None = None
    error: InputError | None = None

    @property
    def columns(self) -> list[str]:
        return [name for name in self.table.names if name != ACTION]


def draft() -> Recipe:
    """Rules that are made on the pages name levels and actions as shown there: in short."""
    found = session.workspace()
    return (found and found.recipe) or Recipe(short_names=True)


def change(**fields: Any) -> None:
    """Save some of the draft's fields. The rest stay as they are: given, or left to be proposed."""
    session.save_recipe(draft().replace(**fields))


def read() -> Reading | None:
    """Read the uploads with the draft. The files are parsed once, however the recipe changes."""
    found = session.workspace()
    if found is None or not found.uploads():
        return None
    uploaded = found.fingerprint()

    def parse() -> list[Table]:
        with st.spinner("Reading the files"):
            return read_all(found.uploads())

    def apply() -> Reading:
        files, log = session.memo("tables", uploaded, parse), None
        try:
            # Under the name that `session.log` uses, so that Analyze does not read them again.
            log = session.memo("log", (uploaded, found.recipe), lambda: read_log(files, draft()))
            return Reading(log.recipe, files, log.table, log.proposals, log, code(log))
        except InputError as error:
            if log:
                return Reading(log.recipe, files, log.table, log.proposals, log, error=error)
            return Reading(draft(), files, *outline(files, draft()), error=error)

    return session.memo("reading", (uploaded, found.recipe), apply)


def key_for(name: str, *values: object) -> str:
    """A widget key that changes with the values, so that an editor restarts from what is saved."""
    return f"{name}:{hashlib.sha256(repr(values).encode()).hexdigest()[:10]}"


def bound(
    widget: Callable[..., Any], label: str, value: Any, save: Callable[[Any], None], **more: Any
) -> None:
    """A widget that shows `value` and saves each change at once."""
    key = more.pop("key", f"bound:{label}")
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: save(st.session_state[key]), **more)


def apply_button(label: str, build: Callable[[], dict[str, Any]], key: str | None = None) -> None:
    """A button that saves the fields that `build` returns, or shows what is wrong with them."""
    if st.button(label, key=key):
        try:
            change(**build())
        except InputError as error:
            st.error(md(error))
        else:
            st.rerun()


def forget_removed_files() -> None:
    """Drop the rules for files that have just been removed."""
    found = session.own_workspace()
    names, recipe = tuple(path.name for path in found.uploads()), found.recipe
    before = st.session_state.get("uploaded names", ())
    gone = tuple(name for name in before if name not in names)
    if recipe and gone:
        change(
            side_tables=[rule for rule in recipe.side_tables if not rule.file.startswith(gone)],
            event_files=[rule for rule in recipe.event_files if not rule.file.startswith(gone)],
        )
