"""This browser's study. Whatever a page changes is saved at once through `edit`."""

import gc
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import streamlit as st

from analytics import registry
from analytics.errors import InputError
from analytics.logs import Log, Table, read_all, read_log
from analytics.memo import remembered
from analytics.paths import app_dir, private_key
from analytics.recipe import Recipe
from analytics.strategies.cohort import Cohort
from analytics.study import Study, results
from analytics.ui import access
from analytics.workspace import Version, Workspace, notes
from analytics.workspace.folder import Change

T = TypeVar("T")
P = ParamSpec("P")
_LASTING = ("owner", "menu", "notices")
"""What a browser keeps when it goes to another study."""


@st.cache_resource(scope="session", show_spinner=False)
def _held() -> dict[str, Any]:
    """Large values of this browser's. They go when it leaves, which its session state does not."""
    return {}


def page(name: str) -> Path:
    """A page's file, for `st.page_link` and `st.switch_page`."""
    return app_dir() / "pages" / f"{name}.py"


def go(name: str) -> None:
    """Open a page. Its address is whole from the start, so Back takes one press."""
    st.switch_page(page(name), query_params=st.query_params.to_dict())


def link(name: str, label: str, icon: str | None = None) -> None:
    st.page_link(page(name), label=label, icon=icon, query_params=st.query_params.to_dict())


def admit() -> bool:
    """Find this browser's study or class from its address, and keep the key there for a refresh."""
    parameter = "class" if access.read_only() else "study"
    given, owner = st.query_params.get(parameter), access.is_owner()
    if "key" not in st.session_state:
        gc.collect()  # what earlier visitors' pages held is in cycles, and would else pile up
    if given and given != st.session_state.get("key"):
        _begin(given)
    elif "key" not in st.session_state:
        cookie = access.cookie("class") if access.read_only() else None
        st.session_state["key"] = cookie or (owner and access.serving.start) or ""
    key = st.session_state["key"]
    if key and not given:
        st.query_params[parameter] = key
    if access.read_only():
        return access.link_for(key) is not None if key else owner
    return Workspace.find(key) is not None if key else owner or access.guests_welcome()


def _begin(key: str) -> None:
    kept = {name: st.session_state[name] for name in _LASTING if name in st.session_state}
    st.session_state.clear()
    _held().clear()
    st.session_state.update(kept, key=key)


def workspace() -> Workspace | None:
    """The open study's folder, if there is one. A read-only server has none."""
    return None if access.read_only() else Workspace.find(st.session_state.get("key") or "")


def own_workspace() -> Workspace:
    """The open study's folder, made now if none is open."""
    if key := st.session_state.get("key"):
        return Workspace(key)  # if another tab has put it in the bin, an edit says so
    found = Workspace.create()
    st.session_state["key"] = st.query_params["study"] = found.key
    return found


def switch_to(found: Workspace | None) -> None:
    """Leave the open study for another, or for none."""
    _begin(found.key if found else "")
    st.query_params.from_dict({"study": found.key} if found else {})


def open_sample(
    title: str, files: Mapping[str, Iterable[Path]], prepare: Change = lambda version: version
) -> None:
    """Go to a sample, which has `files` by area. The owner has one copy; a guest gets a new one."""
    found = Workspace.create(private_key("sample", title) if access.is_owner() else None)

    def fill(version: Version) -> Version:
        if version.record.sample:
            return version
        for area, paths in files.items():
            for path in paths:
                version = version.with_upload(area, found.store(area, path.name, path.read_bytes()))
        return prepare(version.changed(title=title, sample=True))

    found.edit("", fill)
    switch_to(found)


def version() -> Version | None:
    """The open study's latest state, as saved by this tab or another."""
    found = workspace()
    return found.head if found else None


def uploads(area: str = "log") -> list[Path]:
    latest = version()
    return latest.uploads(area) if latest else []


def edit(did: str, change: Change) -> None:
    """Apply a change to the latest version, as the step `did` of its history."""
    own_workspace().edit(did, change)


def edit_study(did: str, change: Callable[[Study], Study]) -> None:
    edit(did, lambda latest: latest.with_study(change(latest.study or Study())))


def save_recipe(recipe: Recipe | None) -> None:
    edit("Change the recipe", lambda latest: latest.with_recipe(recipe))


def study() -> Study | None:
    """The open study. If its file is damaged, `damage` then says so."""
    if access.read_only():
        return access.serving.shown
    latest = version()
    try:
        # Holding it here keeps it in memory for as long as this tab shows it.
        _held().update(study=latest and latest.study, damage=None)
    except InputError as error:
        _held().update(study=None, damage=error)
    return _held()["study"]


def damage() -> InputError | None:
    return None if study() else _held().get("damage")


def memo(name: str, depends: object, compute: Callable[[], T]) -> T:
    """One value per name for this browser alone, computed again when `depends` changes."""
    return remembered(_held(), f"memo:{name}", depends, compute)


def own_class() -> str | None:
    """The one class that this browser's link shows, if it is such a link."""
    return (access.serving.links or {}).get(st.session_state.get("key", ""))


def cohort(opened: Study) -> Cohort:
    """The students that this browser may see. Pages list students from here alone."""
    group = own_class()
    if group is None:
        return opened.cohort
    return memo("cohort", (opened, group), lambda: opened.cohort.in_group(group))


def draft(latest: Version | None = None) -> Recipe:
    """Rules that are made on the pages name levels and actions as shown there: in short."""
    latest = latest or version()
    return (latest and latest.recipe) or Recipe(short_names=True)


def tables(paths: Sequence[Path]) -> list[Table]:
    """Files as tables. They are parsed once, however the recipe changes."""
    return memo("tables", list(paths), lambda: read_all(paths))


def read(paths: Sequence[Path], recipe: Recipe) -> Log:
    return memo("log", (list(paths), recipe), lambda: read_log(tables(paths), recipe))


def log(latest: Version | None = None) -> Log | None:
    """The uploads, read with the draft recipe."""
    latest = latest or version()
    if latest is None or not latest.uploads():
        return None
    found = read(latest.uploads(), draft(latest))
    if notes.recall(latest.folder, latest.reading) is None:
        notes.remember(latest.folder, latest.reading, results.log_print(found))
    return found


def _kind(name: str) -> str | None:
    kind = name.partition(":")[0]
    return kind if kind in registry.KINDS else None


def recall(name: str, default: Any = None) -> Any:
    """A choice kept with `remember`, such as the level in focus."""
    if f"kept:{name}" in st.session_state:
        return st.session_state[f"kept:{name}"]
    if (found := workspace()) is None:
        return default
    if _kind(name) and name in (choices := found.head.record.choices):
        return choices[name]
    value = notes.recall(found.folder, f"view:{name}")
    if value is not None and not _kind(name):
        st.session_state[f"kept:{name}"] = value  # so that another tab cannot move this one
    return default if value is None else value


def remember(name: str, value: Any) -> None:
    """Keep a small JSON value across pages, refreshes and restarts. Tuples come back as lists.

    A name that begins with an analysis's kind and ":" is a choice of that analysis. It is part of
    the study's history, so that Undo takes it back together with its result.
    """
    value = json.loads(json.dumps(value))
    if kind := _kind(name):
        did = f"Change a choice for {registry.analysis(kind).title}"
        edit(did, lambda latest: latest.with_choice(name, value))
        return
    st.session_state[f"kept:{name}"] = value
    if found := workspace():
        notes.remember(found.folder, f"view:{name}", value)


def tell(message: str, problem: bool = False) -> None:
    """Say something at the top of the next page that is drawn."""
    st.session_state.setdefault("notices", []).append((message, problem))


def callback(action: Callable[P, object]) -> Callable[P, None]:
    """For a widget's callback: bad input is told over the page, which would else not be drawn."""

    @wraps(action)
    def careful(*args: P.args, **more: P.kwargs) -> None:
        try:
            action(*args, **more)
        except InputError as error:
            tell(str(error), problem=True)

    return careful
