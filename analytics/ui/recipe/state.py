"""The draft recipe and what it makes of the uploads, for the Log and Variables pages."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from analytics.coding import Attempts, code
from analytics.errors import InputError
from analytics.logs import Log, Proposal, Table
from analytics.logs.conditions import ACTION
from analytics.logs.steps import outline
from analytics.recipe import Recipe
from analytics.ui import session
from analytics.ui.text import md
from analytics.wording import listing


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


def change(**fields: Any) -> None:
    """Save some of the draft's fields. The rest stay as they are: given, or left to be proposed."""
    did = f"Change the {listing(name.replace('_', ' ') for name in fields)}"
    session.edit(did, lambda latest: latest.with_recipe(session.draft(latest).replace(**fields)))


def read() -> Reading | None:
    """Read the uploads with the draft."""
    latest = session.version()
    if latest is None or not latest.uploads():
        return None

    def apply() -> Reading:
        with st.spinner("Reading the files"):
            files, recipe, log = session.tables(latest.uploads()), session.draft(latest), None
        try:
            log = session.log(latest)
            assert log
            return Reading(log.recipe, files, log.table, log.proposals, log, code(log))
        except InputError as error:
            if log:
                return Reading(log.recipe, files, log.table, log.proposals, log, error=error)
            return Reading(recipe, files, *outline(files, recipe), error=error)

    return session.memo("reading", latest.reading, apply)


def key_for(name: str, *values: object) -> str:
    """A widget key that changes with the values, so that an editor restarts from what is saved."""
    return f"{name}:{hashlib.sha256(repr(values).encode()).hexdigest()[:10]}"


def apply_button(label: str, build: Callable[[], dict[str, Any]], key: str | None = None) -> None:
    """A button that saves the fields that `build` returns, or shows what is wrong with them."""
    if st.button(label, key=key):
        try:
            change(**build())
        except InputError as error:
            st.error(md(error))
        else:
            st.rerun()
