"""What the pages of all further analyses share: their inputs, running them, and their results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from analytics import registry
from analytics.errors import InputError
from analytics.fingerprints import digest
from analytics.logs import Question
from analytics.study import Study, findings
from analytics.study.inputs import Inputs, run_analysis, with_result
from analytics.study.results import Result
from analytics.ui import session, text, uploads, widgets
from analytics.workspace import Version

PANEL = "Files and settings"
_PROPOSED = "Find it for me"


def inputs(kind: str) -> Inputs:
    areas = {area: session.uploads(area) for area in registry.analysis(kind).areas}
    return Inputs(session.study() or Study(), areas, session.draft(), session.log, session.memo)


def files(kind: str, area: str = "", **more: Any) -> list[Path]:
    """The uploader of one of an analysis's areas; by default that named after it."""
    return uploads.uploads(registry.analysis(kind).areas[area or kind], area or kind, **more)


def column_menus(
    prefix: str,
    roles: Mapping[str, str],
    names: Sequence[str],
    used: Mapping[str, str] | None = None,
    optional: Sequence[str] = (),
) -> None:
    """Let the user overrule the columns proposed, or `used`, for `roles`, which have labels."""
    with st.grid(4):
        for role, label in roles.items():
            name = f"{prefix}:{role}"
            own = (used or {}).get(role) if session.recall(name) is None else None
            shown = {None: f"{own} (proposed)" if own else _PROPOSED, "": "None"}
            options = [None, *[""] * (role in optional), *names]
            more = {"format_func": lambda n, s=shown: s.get(n, n), "placeholder": shown[None]}
            widgets.kept(st.selectbox, label, name, None, options, **more)
        if "time" in roles:
            orders = {None: _PROPOSED, "day-first": "31/01/2024", "month-first": "01/31/2024"}
            more = {"format_func": orders.get, "placeholder": _PROPOSED}
            widgets.kept(st.selectbox, "Dates", f"{prefix}:dates", None, orders, **more)


def chosen_columns(prefix: str, roles: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    """The choices of `column_menus`: a column, or "" for none. Other roles are to be proposed."""
    chosen = {role: session.recall(f"{prefix}:{role}") for role in roles}
    return {role: name for role, name in chosen.items() if name in ["", *names]}


def welcome(lead: str, sample: str, open_sample: Callable[[], None]) -> None:
    """What a page says when it has nothing to show."""
    text.finding(lead)
    if st.button("Open the simulated sample", type="primary"):
        open_sample()
        st.rerun()
    st.caption(f"{sample} It opens as a separate study.")


def page(kind: str, ask: Callable[[DeltaGenerator], None]) -> tuple[Any, DeltaGenerator]:
    """Draw `ask`'s inputs, and return the value of the result to show and a place for its lead.

    `ask` gets that place for its own messages. The inputs stay open until there is a result.
    """
    lead, study = st.container(), session.study()
    own = [result for result in (study.results if study else ()) if result.kind == kind]
    with st.expander(PANEL, not own, icon=":material/upload_file:"):
        try:
            ask(lead)
        except InputError as error:  # shown here, so that earlier results stay on the page
            if isinstance(error, Question) and error.choices:
                raise
            lead.error(text.md(error))
    if study is None or not own:
        st.stop()
    with lead:
        result = _picked(own)
        if changes := study.stale(result):
            st.warning(f"{findings.out_of_date(changes)} Reports and exports leave them out.")
    return result.value, lead


def _picked(own: list[Result]) -> Result:
    by_name, kind = {result.name: result for result in own[::-1]}, own[0].kind
    with st.container(horizontal=True, vertical_alignment="center"):
        name = own[-1].name
        if len(own) > 1:
            key = f"result:{kind}:{digest(list(by_name))}"
            name = st.selectbox("Result", by_name, key=key, label_visibility="collapsed", width=320)
        if by_name[name].simulated:
            st.badge("Simulated data", color="orange")
        with st.popover("This result", type="tertiary", key=f"about:{kind}:{digest(name)}"):
            key = f"result name:{kind}:{name}"
            about = "A result that you rename is kept when the analysis runs again."
            more: dict[str, Any] = {"key": key, "help": about, "max_chars": 80}
            st.text_input("Name", name, on_change=_rename, args=(kind, name, key), **more)
            widgets.action("Remove it", _rename, kind, name, None, key=f"remove:{key}")
    return by_name[name]


@session.callback
def _rename(kind: str, name: str, key: str | None) -> None:
    new = key and st.session_state[key]
    did = f"{'Remove' if key is None else 'Rename'} “{name}”"
    session.edit_study(did, lambda study: study.with_result_named(kind, name, new))


def run(kind: str, label: str, did: str = "", **options: Any) -> None:
    """Run an analysis and save its result: as the step `did`, or else within the last step."""
    before = _state(kind, session.version())
    with widgets.working(label) as progress:
        result = run_analysis(kind, replace(inputs(kind), progress=progress), **options)

    def add(latest: Version) -> Version:
        latest = latest.with_study(with_result(latest.study or Study(), result))
        return latest.with_choice(f"ran:{kind}", [before[0], _state(kind, latest)[1]])

    session.edit(did, add)
    st.rerun()


def keep_current(kind: str, label: str, at_once: bool = False, **options: Any) -> None:
    """Run an analysis if its files or choices have changed, or if its result is stale.

    With `at_once` it needs no file or choice to run for the first time.
    """
    latest, study = session.version(), session.study() or Study()
    now = _state(kind, latest)
    then = (latest and latest.record.choices.get(f"ran:{kind}")) or [None, None]
    result = study.latest(kind)
    stale = result is not None and bool(study.stale(result))
    due = (now[0] is not None and now[0] != then[0]) or (stale and now[1] != then[1])
    due |= at_once and then == [None, None]
    # Cancel reruns the page, which must not start the same work again.
    if st.session_state.get(f"cancel:{label}"):
        st.session_state[f"cancelled:{kind}"] = now
    if due and st.session_state.get(f"cancelled:{kind}") != now:
        run(kind, label, **options)
    if (due or result is None) and st.button("Run it", type="primary"):
        run(kind, label, f"Run {registry.analysis(kind).title}", **options)


def _state(kind: str, latest: Version | None) -> list[str | None]:
    """Fingerprints of an analysis's files and choices, and of the study."""
    study = (latest and latest.study) or Study()
    return [
        latest.record.given_to(kind) if latest else None,
        digest(study.own_prints, study.prints),
    ]
