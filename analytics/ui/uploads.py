"""Taking files in. Each is checked first, and none replaces another unasked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import streamlit as st

from analytics.recipe import Recipe
from analytics.ui import session, text, widgets
from analytics.wording import count, listing
from analytics.workspace import LOG, Version, admitting
from analytics.workspace.folder import Change

MOST_LISTED = 12


@dataclass(frozen=True)
class _Arrival:
    """Files that are on disk, with the names that they came under and any `doubt` about them."""

    area: str
    names: dict[Path, str]
    doubt: str = ""


def uploads(label: str, area: str = LOG, **more: Any) -> list[Path]:
    """An uploader, over the list of the area's files."""
    # A new key empties the uploader once its files are safe on disk.
    turn = st.session_state.get(f"turn:{area}", 0)
    key = f"upload:{area}:{turn}"

    @session.callback
    def take() -> None:
        files = [(file.name, file.getvalue()) for file in st.session_state.get(key) or ()]
        st.session_state[f"turn:{area}"] = turn + 1
        receive(area, files)

    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=take, **more)
    if arrival := st.session_state.get(f"arrival:{area}"):
        _ask(arrival)
    paths = session.uploads(area)
    place = st.expander(count(len(paths), "file")) if paths[MOST_LISTED:] else st.container()
    with place, st.container(horizontal=True, gap="medium"):
        for path in paths[: 20 * MOST_LISTED]:
            with st.container(
                horizontal=True, width="content", vertical_alignment="center", gap="xsmall"
            ):
                st.text(path.name)
                about, icon = text.md(f"Move {path.name} to the bin"), ":material/delete:"
                name = f"remove:{area}:{path.parent.name}:{path.name}"
                widgets.action(
                    "Remove", _remove, area, path, key=name, help=about, icon=icon, type="tertiary"
                )
    return paths


def receive(area: str, files: Sequence[tuple[str, bytes]]) -> None:
    """Add the files that can be read, unless they seem to belong to another study."""
    found, names = session.own_workspace(), dict[Path, str]()
    for name, content in files:
        names[found.store(area, name, content, [*found.head.uploads(area), *names])] = name
    if again := [path for path in names if path in found.head.uploads(area)]:
        session.tell(f"The study already has {listing(path.name for path in again)}.")
    new = sorted(names.keys() - set(again), key=lambda path: path.name)
    for path, fault in admitting.unreadable(new, session.tables).items():
        session.tell(f"{names[path]} was not added. {fault.replace(path.name, 'It', 1)}", True)
        found.discard(path)
        new.remove(path)
    for path in [path for path in new if area == LOG and path.suffix.lower() == ".toml"]:
        session.save_recipe(Recipe.load(path))
        new.remove(path)
    if not new:
        return
    latest, recipe = found.head, session.draft()
    doubt = admitting.doubt(latest, area, new, lambda paths: session.read(paths, recipe))
    arrival = _Arrival(area, {path: names[path] for path in new}, doubt)
    if doubt and latest.record.sample:
        _start_anew(arrival)
        session.tell("Your files have a study of their own. The sample is as it was.")
        return
    if not doubt:
        _add(arrival)
    if doubt or _namesakes(arrival):
        st.session_state[f"arrival:{area}"] = arrival


def _namesakes(arrival: _Arrival) -> list[Path]:
    """The study's earlier files that have the names of the new ones."""
    older = (path for path in session.uploads(arrival.area) if path not in arrival.names)
    return [path for path in older if path.name in arrival.names.values()]


def _ask(arrival: _Arrival) -> None:
    same = listing(path.name for path in _namesakes(arrival))
    if arrival.doubt:
        st.warning(text.md(f"Nothing was added yet. {arrival.doubt}"))
        answers = {"Start a new study with it": _start_anew, "Add it all the same": _add}
    elif same:
        kept = (
            "Both files are kept, and both are read. Replacing drops what only the earlier one has."
        )
        st.info(text.md(f"The study already had {same}. {kept}"))
        answers = {"Keep both": _dismiss}
    else:
        return
    answers |= {"Replace the earlier file": _replace} if same else {}
    answers |= {"Discard it": _dismiss} if arrival.doubt else {}
    with st.container(horizontal=True):
        for label, answer in answers.items():
            widgets.action(label, answer, arrival, key=f"{label}:{arrival.area}")


def _dismiss(arrival: _Arrival) -> None:
    st.session_state.pop(f"arrival:{arrival.area}", None)
    for path in arrival.names:
        session.own_workspace().discard(path)


def _with(version: Version, area: str, paths: Sequence[Path]) -> Version:
    return reduce(lambda latest, path: latest.with_upload(area, path), paths, version)


def _upload(did: str, change: Change) -> None:
    """Make an edit, and note its version, so that Class can tell a new upload from a Redo."""
    session.edit(did, change)
    st.session_state["uploaded in"] = session.own_workspace().head.record.id


def _add(arrival: _Arrival) -> None:
    did = f"Add {listing((path.name for path in arrival.names), 2)}"
    _upload(did, lambda latest: _with(latest, arrival.area, list(arrival.names)))
    _dismiss(arrival)


def _replace(arrival: _Arrival) -> None:
    found, area, old = session.own_workspace(), arrival.area, _namesakes(arrival)
    new: list[Path] = []
    for path, name in arrival.names.items():
        new.append(found.store(area, name, path.read_bytes(), new))

    def swap(latest: Version) -> Version:
        gone = {*old, *arrival.names} - set(new)
        return reduce(lambda v, path: v.without_upload(area, path), gone, _with(latest, area, new))

    _upload(f"Replace {listing((path.name for path in old), 2)}", swap)
    _dismiss(arrival)


def _start_anew(arrival: _Arrival) -> None:
    files = [(name, path.read_bytes()) for path, name in arrival.names.items()]
    _dismiss(arrival)
    session.switch_to(None)
    receive(arrival.area, files)


def _remove(area: str, path: Path) -> None:
    session.edit(f"Remove {path.name}", lambda latest: latest.without_upload(area, path))
