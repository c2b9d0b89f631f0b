"""Widgets that several pages share."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from analytics.study import Study
from analytics.tasks import Progress
from analytics.theme import CONFIG
from analytics.ui import session


def kept(
    widget: Callable[..., Any],
    label: str,
    name: str,
    default: Any = None,
    options: Iterable[Any] | None = None,
    **more: Any,
) -> Any:
    """Any input widget, with a value that outlives page changes and refreshes under `name`.

    A kept value that is no longer among `options` gives way to `default`, or the first option.
    """
    key, value = f"widget:{name}", session.recall(name, default)
    if options is not None:
        more["options"] = options = list(options)
        if isinstance(default, list):
            value = [item for item in value if item in options]
        elif value not in options:
            value = default if default in options else next(iter(options), None)
    # Sending a widget the value that it just sent would undo a drag in progress.
    if not st.session_state.pop(f"moved:{name}", False) or st.session_state.get(key) != value:
        st.session_state[key] = value

    @session.callback
    def keep() -> None:
        if key in st.session_state:  # it is gone if the user has just switched studies
            session.remember(name, st.session_state[key])
            st.session_state[f"moved:{name}"] = True

    return widget(label, key=key, on_change=keep, **more)


def bound(
    widget: Callable[..., Any], label: str, value: Any, save: Callable[[Any], None], **more: Any
) -> None:
    """A widget that shows `value` and saves each change at once."""
    key = more.pop("key", f"bound:{label}")
    st.session_state[key] = value
    widget(label, key=key, on_change=session.callback(lambda: save(st.session_state[key])), **more)


def action(label: str, act: Callable[..., object], *args: Any, **more: Any) -> None:
    """A button that calls `act(*args)` before the page is drawn again."""
    st.button(label, on_click=session.callback(act), args=args, **more)


def chart(figure: go.Figure, key: str | None = None, alt: str | None = None) -> None:
    st.plotly_chart(figure, key=key, config=CONFIG, alt=alt)


def clickable(
    figure: go.Figure, key: str, on_click: Callable[[Any], None], alt: str | None = None
) -> None:
    """A chart that calls `on_click` with the `customdata` of a clicked bar or marker."""

    def clicked() -> None:
        for point in st.session_state[key].selection.points[:1]:
            if point.get("customdata") is not None:
                on_click(point["customdata"])

    st.plotly_chart(
        figure, key=key, config=CONFIG, alt=alt, on_select=clicked, selection_mode="points"
    )


def table(
    frame: pd.DataFrame, percent: Sequence[str] = (), wide: Sequence[str] = (), **more: Any
) -> Any:
    """A table with readable headers. Cells are never read as Markdown."""
    config: dict[str, Any] = {}
    scaled = {}
    for name, values in frame.items():
        header = str(name).replace("_", " ")
        header = re.sub(r"\b(dbi|bic)\b", lambda found: found[0].upper(), header).replace(
            " rand", " Rand"
        )
        header = header if header.split(" ")[0] in ("k", "p") else header[:1].upper() + header[1:]
        if name in percent:
            form = "%.1f%%" if values.abs().max() < 0.1 else "%.0f%%"
            config[name] = st.column_config.NumberColumn(header, format=form)
            scaled[name] = values * 100
        elif pd.api.types.is_float_dtype(values):
            form = "%.3f" if header.split(" ")[0] == "p" else "%.2f"
            config[name] = st.column_config.NumberColumn(header, format=form)
            scaled[name] = values.mask(values.between(-0.005, 0), 0.0)  # not "-0.00"
        else:
            config[name] = st.column_config.Column(header, width="large" if name in wide else None)
    texts = dict.fromkeys(frame.select_dtypes("category").columns, object)
    shown = frame.astype(texts)
    for name, values in scaled.items():
        shown[name] = values
    return st.dataframe(shown, hide_index=True, column_config=config, placeholder="", **more)


def tabs(views: Mapping[str, Callable[..., None]], key: str, *about: Any) -> None:
    """Tabs of which only the open one is drawn, by calling its view with `about`."""
    for tab, view in zip(
        st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True
    ):
        if tab.open:
            with tab:
                view(*about)


def folded(label: str) -> Any:
    """An expander if the user has opened it, else None, so that closed ones cost nothing."""
    expander = st.expander(label, key=f"folded:{label}", on_change="rerun")
    return expander if expander.open else None


def download(label: str, make: Callable[[], bytes | str], file_name: str, **more: Any) -> None:
    """A button that builds its file on the click. `make` cannot see the session."""
    st.download_button(
        label, make, file_name, on_click="ignore", icon=":material/download:", **more
    )


@contextmanager
def working(label: str) -> Iterator[Progress]:
    """A progress bar with a Cancel button: any click reruns the page, which stops the work."""
    holder = st.empty()
    with holder.container():
        bar = st.progress(0.0, label)
        st.button("Cancel", key=f"cancel:{label}")

    def progress(done: int, total: int) -> None:
        bar.progress(min(done / max(total, 1), 1.0), f"{label} {done:,} of {total:,}")

    try:
        yield progress
    finally:
        holder.empty()


def level_picker(study: Study, label: str = "Level") -> str:
    """The level in focus, which carries from page to page."""

    def described(level: str) -> str:
        return level if level in study.clustered else f"{level} (not clustered)"

    first = next(iter(study.clustered), None)
    if first and session.recall("level") is None:
        session.remember("level", first)  # or this tab would follow another tab's first choice
    return kept(st.selectbox, label, "level", first, study.levels, format_func=described)
