"""This browser's study. Everything that a page changes is saved at once through here."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from analytics.logs import Log, read_log
from analytics.paths import app_dir
from analytics.recipe import Recipe
from analytics.strategies.cohort import Cohort
from analytics.study import Study, open_study
from analytics.study.workspace import Workspace, relabelled
from analytics.ui import access

T = TypeVar("T")


def page(name: str) -> Path:
    """A page's file, for `st.page_link` and `st.switch_page`."""
    return app_dir() / "pages" / f"{name}.py"


def admit() -> bool:
    """Find this browser's study or class from its address, and keep the key there for a refresh."""
    parameter = "class" if access.read_only() else "study"
    given = st.query_params.get(parameter)
    if given and given != st.session_state.get("key"):
        st.session_state.clear()
        st.session_state["key"] = given
    elif "key" not in st.session_state and access.serving.start and access.one_local_user():
        st.session_state["key"] = access.serving.start
    key = st.session_state.get("key")
    if key and not given:
        st.query_params[parameter] = key
    if access.read_only():
        return access.serving.links is None or access.link_for(key or "") is not None
    return not key or Workspace.find(key) is not None


def workspace() -> Workspace | None:
    """The open study's folder, if there is one. A read-only server has none."""
    return None if access.read_only() else Workspace.find(st.session_state.get("key") or "")


def own_workspace() -> Workspace:
    """The open study's folder, made now if there is none."""
    found = workspace() or Workspace.create()
    st.session_state["key"] = st.query_params["study"] = found.key
    return found


def switch_to(found: Workspace | None) -> None:
    """Leave the open study for another, or for none."""
    st.session_state.clear()
    st.session_state["key"] = found.key if found else ""
    st.query_params.from_dict({"study": found.key} if found else {})


def start_with(files: Mapping[str, Iterable[Path]]) -> Workspace:
    """Switch to a new study with copies of `files` as its uploads, by area."""
    found = Workspace.create()
    for area, paths in files.items():
        for path in paths:
            found.add_upload(path.name, path.read_bytes(), area)
    switch_to(found)
    return found


def memo(name: str, depends: object, compute: Callable[[], T]) -> T:
    """One value per name for this browser alone, computed again when `depends` changes.

    Studies compare by identity, so a study in `depends` is cheap and never stale.
    """
    held = st.session_state.get(f"memo:{name}")
    if held is None or held[0] != depends:
        held = st.session_state[f"memo:{name}"] = (depends, compute())
    return held[1]


def _stamp(path: Path) -> tuple[object, ...]:
    found = path.stat()
    return (path, found.st_mtime_ns, found.st_ino, found.st_size)


def study() -> Study | None:
    """The open study as last saved, by this tab or another."""
    if access.read_only():
        return access.serving.shown
    found = workspace()
    if found is None or not found.study_path.exists():
        return None
    return memo("study", _stamp(found.study_path), lambda: open_study(found.study_path))


def save(changed: Study, analyzed: bool = False) -> None:
    """Save the study. `analyzed` says that it was made from the present uploads and drafts."""
    found = own_workspace()
    (found.save_analysis if analyzed else found.save)(changed)
    st.session_state["memo:study"] = (_stamp(found.study_path), changed)


def save_evidence(name: str, result: object) -> None:
    """Keep a further analysis in the open study, or in a new one."""
    save((study() or Study()).with_evidence(name, result))


def evidence(name: str) -> Any:
    opened = study()
    return opened.evidence.get(name) if opened else None


def own_class() -> str | None:
    """The one class that this browser's link shows, if it is such a link."""
    links = access.serving.links
    return links[st.session_state["key"]] if links else None


def cohort(opened: Study) -> Cohort:
    """The students that this browser may see. Pages list students from here alone."""
    group = own_class()
    if group is None:
        return opened.cohort
    return memo("cohort", (opened, group), lambda: opened.cohort.in_group(group))


def log() -> Log | None:
    """The uploads, read with the draft recipe."""
    found = workspace()
    if found is None or not found.uploads():
        return None
    recipe = found.recipe
    return memo("log", (found.fingerprint(), recipe), lambda: read_log(found.uploads(), recipe))


def save_recipe(recipe: Recipe | None) -> None:
    """Save the draft recipe. Its name and label rules reach the study at once."""
    own_workspace().save_recipe(recipe)
    opened = study()
    if opened and recipe and relabelled(opened, recipe).recipe != opened.recipe:
        save(relabelled(opened, recipe))


def recall(name: str, default: Any = None) -> Any:
    """A choice kept with `remember`, such as the level in focus."""
    if f"kept:{name}" in st.session_state:
        return st.session_state[f"kept:{name}"]
    found = workspace()
    return found.recall(f"view:{name}", default) if found else default


def remember(name: str, value: Any) -> None:
    """Keep a small JSON value across pages, refreshes and restarts. Tuples come back as lists."""
    st.session_state[f"kept:{name}"] = value = json.loads(json.dumps(value))
    if found := workspace():
        found.remember(f"view:{name}", value)
