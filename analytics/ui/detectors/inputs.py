"""The Detectors page's inputs: files, columns, settings and the sample."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from analytics.detectors import Fields, Options
from analytics.detectors.analysis import (
    CLIPS,
    DETECTORS,
    OBSERVATIONS,
    SAVED,
    TAGS,
    clips_in,
    table_in,
)
from analytics.detectors.models import MODELS
from analytics.detectors.observations import proposed_columns
from analytics.detectors.results import MOST_REPEATS, MOST_SELECTED
from analytics.errors import InputError
from analytics.logs import Log, Table
from analytics.samples import sample_file, tutor
from analytics.study import open_study
from analytics.ui import analysis, further, session, text, widgets
from analytics.wording import count, listing

_BUILDING = "Building and testing detectors, step"
FROM_LOG, FROM_TABLE, FROM_STUDY = "Log and observations", "Table of clips", "Saved detectors"
_FIELDS = {"skill": "Skill", "answer": "Answer", "step": "Problem within a level", "hint": "Hint"}


def _open_sample() -> None:
    """Open the simulated tutor, with its clusters and its detectors."""
    files = {OBSERVATIONS: [sample_file(tutor.OBSERVATIONS)], TAGS: [sample_file(tutor.TAGS)]}
    analysis.open_sample(tutor.SAMPLE, **files)
    if not further.inputs(DETECTORS).study.latest(DETECTORS):
        further.run(DETECTORS, _BUILDING, source={"observed": True})


def ask(lead: DeltaGenerator) -> None:
    """Ask for the data, and build or apply detectors on a click."""
    if further.inputs(DETECTORS).study.latest(DETECTORS):
        st.caption("The results change only when you build or apply detectors again.")
    else:
        with lead:
            further.welcome(
                "A detector learns from moments that a person observed, such as a student looking "
                "bored, to guess that state from the log alone. Playlens builds one for each state "
                "and tests it on students it has never seen.",
                "The students of its fractions tutor, and their observers, are simulated.",
                _open_sample,
            )
    ways = {FROM_LOG: _from_log, FROM_TABLE: _from_table, FROM_STUDY: _from_study}
    ways[widgets.kept(st.segmented_control, "Start from", "way", None, ways, required=True)]()


def _from_table() -> None:
    st.caption(
        "One row per clip (a short stretch of one student's work), with the student, a label and "
        "columns of numbers that describe the clip. Rows with no label get the detector's guess."
    )
    if (table := _table(CLIPS)) is None:
        return
    proposed, (left, right) = proposed_columns(table), st.columns(2)
    student = _column(left, "Student", table.names, proposed["student"])
    label = _columns(right, "Label", table.names, proposed["label"])
    rest = [name for name in table.names if name not in (student, *label)]
    about = "Leave out any column that is not known from the log, such as an observer's notes."
    ignore = _columns(left, "Not features", rest, help=about)
    added = _columns(right, "Compare with and without", [n for n in rest if n not in ignore])
    if not student or not label:
        st.info("Choose the columns that hold the student and the label.")
        return
    groups = {listing(added, 3): added} if added else None
    _offer(
        {"observed": False, "student": student, "label": label, "ignore": ignore, "added": groups}
    )


def _from_log() -> None:
    st.caption(
        "Field observations have one row each time an observer noted a student's state: the "
        "student, the time and the state. Each is joined to the 20 seconds of the log before it."
    )
    if (log := _log()) is None:
        return
    left, right = st.columns(2)
    with left:
        table = _table(OBSERVATIONS)
    with right:
        _table(TAGS)
    if table is None:
        return
    proposed = session.memo("observed", (table, log), lambda: proposed_columns(table, log))
    with st.grid(4):
        picked = [
            _columns(st, f"Observed {title}", table.names, proposed[role])
            for role, title in (("label", "state"), ("student", "student"), ("time", "time"))
        ]
        about = "Seconds to add to the observers' clock to get the log's: 3600 for an hour."
        offset = _kept(st.number_input, "Clock offset", 0, step=1, help=about)
        usual = asdict(Fields().settled(log))
        fields = Fields(
            **{
                n: _column(st, f"{t} in the log", log.columns, [usual[n]])
                for n, t in _FIELDS.items()
            }
        )
    if not all(picked):
        st.info("Choose the columns that hold the observed state, student and time.")
        return
    columns = dict(zip(("label", "student", "time"), picked, strict=True))
    _offer({"observed": True, "fields": fields, "offset": offset, **columns})


def _from_study() -> None:
    st.caption(
        "Apply the detectors in another study file to a log, or clips, that nobody observed."
    )
    further.files(DETECTORS, SAVED, type="playlens")
    if (path := further.inputs(DETECTORS).file(SAVED)) is None:
        return
    detection = session.memo(SAVED, path, lambda: open_study(path).evidence.get(DETECTORS))
    if detection is None:
        raise InputError(
            f"{path.name} holds no detectors. Choose a study in which some were built."
        )
    source = _log() if detection.fields else _table(CLIPS)
    if detection.fields:
        _table(TAGS)
    if source is not None and st.button("Apply detectors", type="primary"):
        further.run(DETECTORS, "Applying detectors", "Apply detectors", using=detection)


def _offer(source: dict[str, Any]) -> None:
    clips, compare = clips_in(further.inputs(DETECTORS), **source), bool(source.get("added"))
    students = count(clips.table["student"].nunique(), "student")
    features = count(len([*clips.sets.values()][-1]), "feature")
    size = f"{count(len(clips.table), 'labelled clip')} of {students}, with {features}."
    text.lines([size, *clips.notes], quiet=True)
    states = _columns(st, "States to detect", list(clips.labels), clips.usual_labels)
    if len(clips.sets) > 1 and not compare:
        about = f"Tests each of these on the same folds, which takes longer: {listing(clips.sets)}."
        compare = _kept(st.checkbox, "Compare feature sets", False, help=text.md(about))
    with st.expander("Settings"):
        options = _settings()
    if st.button("Build detectors", type="primary", disabled=not states):
        options |= {"source": source, "states": states, "compare": compare}
        further.run(DETECTORS, _BUILDING, "Build detectors", **options)


def _settings() -> dict[str, Any]:
    usual = Options()
    models = _kept(st.multiselect, "Classifiers", [*MODELS], MODELS, format_func=MODELS.get)
    with st.grid(3):
        about = "How often students are dealt into folds. Left empty: once, or 5 for a rare state."
        whole = partial(_kept, st.number_input, min_value=1)
        numbers = {
            "repeats": whole(
                "Repeats", None, max_value=MOST_REPEATS, help=about, placeholder="1 or 5"
            ),
            "most_features": whole("Most features", usual.most_features, max_value=MOST_SELECTED),
            "seed": whole("Seed", usual.seed, min_value=0),
        }
    about = "Otherwise trees, neighbours and boosting borrow the best quick classifier's features."
    thorough = _kept(
        st.checkbox, "Select features for every classifier (very slow)", False, help=about
    )
    return {"models": tuple(models), "thorough": thorough, **numbers}


def _log() -> Log | None:
    if (log := session.log()) is None:
        session.link("log", label="First upload the log", icon=":material/upload:")
    return log


def _table(area: str) -> Table | None:
    further.files(DETECTORS, area)
    return table_in(further.inputs(DETECTORS), area)


def _kept(widget: Any, label: str, default: Any, options: Any = None, **more: Any) -> Any:
    return widgets.kept(widget, label, f"detectors:{label}", default, options, **more)


def _column(place: Any, label: str, names: Sequence[str], usual: Sequence[str]) -> str:
    default = next(iter(usual), "")
    return _kept(place.selectbox, label, default, ["", *names], format_func=lambda n: n or "(none)")


def _columns(
    place: Any, label: str, names: Sequence[str], usual: Sequence[str] = (), **more: Any
) -> list[str]:
    # A choice made for another file's columns gives way to this file's proposal.
    if (kept := session.recall(f"detectors:{label}")) and not set(kept) & set(names):
        session.edit("", lambda latest: latest.with_choice(f"detectors:{label}", list(usual)))
    return _kept(place.multiselect, label, list(usual), names, **more)
