"""Running a design from the page. Its replicates are kept in the study's private folder."""

from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from pathlib import Path
from threading import Event

import streamlit as st

from analytics.simulation import Design, Results, saved_results, simulate
from analytics.ui import session, widgets
from analytics.ui.lab import design as lab_design
from analytics.wording import count
from analytics.workspace import Workspace


def _folder(workspace: Workspace, design: Design) -> Path:
    return workspace.folder / "lab" / design.key


def _saved(design: Design) -> Results:
    found = session.workspace()
    if found is None:
        return Results.of(design, [])
    folder = _folder(found, design)
    stamp = [(path, path.stat().st_size) for path in folder.glob("*.jsonl")]
    return session.memo("lab", (design, stamp), lambda: saved_results(design, folder))


def results_of(design: Design) -> Results | None:
    """What is finished of `design`, under a button that runs the rest."""
    results = _saved(design)
    if not results.complete:
        left = design.data_sets - results.done
        label = f"Go on: {left:,} left" if results.done else f"Simulate {count(left, 'data set')}"
        if st.button(label, type="primary", icon=":material/play_arrow:"):
            _run(design, results.done)
            st.rerun()
    return results if results.done else None


def _run(design: Design, done: int) -> None:
    """Streamlit notices Cancel only when the bar is drawn, and one data set can take a minute.

    So the work runs beside the page, and stops after the next data set that it saves.
    """
    folder, stop = _folder(session.own_workspace(), design), Event()
    lab_design.keep_choices()

    def note(finished: int, total: int) -> None:
        nonlocal done
        done = finished
        if stop.is_set():
            raise CancelledError

    pool = ThreadPoolExecutor(1)
    try:
        work = pool.submit(simulate, design, folder, progress=note)
        with widgets.working("Simulating data sets") as progress:
            while wait([work], 0.2).not_done:
                progress(done, design.data_sets)
        work.result()
    finally:
        stop.set()
        pool.shutdown(wait=False)
