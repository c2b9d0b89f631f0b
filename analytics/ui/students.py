"""Choosing students, and showing clusters, on the teacher's pages."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from analytics.charts.profiles import profile_figure
from analytics.strategies.cohort import Cohort
from analytics.study import Study, findings
from analytics.theme import label_colours
from analytics.ui import session, text, widgets

EVERYONE = "Everyone"
MOST_LISTED = 2000
"""A menu of more students than this slows every redraw, so the others are typed instead."""


def class_picker(whole: Cohort) -> Cohort:
    """The students of one class, unless others were picked. Teachers teach one at a time."""
    usual = next((e for e, (column, _) in _entries(whole).items() if column == "group"), EVERYONE)
    if not _entries(whole):
        return whole
    usual = usual if whole.groups[1:] else EVERYONE
    return group_cohort(whole, group_picker(whole, default=usual))


def group_picker(
    whole: Cohort, label: str = "Students", name: str = "group", default: str = EVERYONE
) -> str:
    """A menu of classes and other groups. Returns an entry for `group_cohort`."""
    first = session.own_class() or EVERYONE if name == "group" else "Nobody"
    options = [EVERYONE, *_entries(whole)]
    return widgets.kept(
        st.selectbox,
        label,
        name,
        default,
        options,
        format_func=lambda entry: first if entry == EVERYONE else entry,
    )


def _entries(whole: Cohort) -> dict[str, tuple[str, str]]:
    """Menu entry -> (column, value), classes first."""
    columns = sorted(whole.groupings, key=lambda column: column != "group")
    found = {}
    for column in columns:
        values = whole.groupings[column]
        if len(values.cat.categories) > 1 or values.isna().any():
            for value in values.cat.categories:
                bare = column == "group" and not value.isdigit() and value != EVERYONE
                title = "Group" if column == "group" else column
                found[value if bare else f"{title}: {value}"] = (column, value)
    return found


def picked_class(whole: Cohort) -> str | None:
    """The class that the `group_picker` shows, if it shows one."""
    column, value = _entries(whole).get(session.recall("group"), ("", ""))
    return value if column == "group" else None


def group_cohort(whole: Cohort, entry: str, name: str = "group") -> Cohort:
    if entry == EVERYONE:
        return whole
    return session.memo(name, (whole, entry), lambda: whole.where(*_entries(whole)[entry]))


def link(student: str, label: str, key: str, **more: Any) -> None:
    """A button that opens a student."""
    if st.button(text.md(label), f"student:{key}:{student}", **more):
        open_student(student)


def finder(cohort: Cohort, own: Sequence[str], key: str) -> None:
    """A menu that opens one of many students."""
    label = f"Open one of these {len(own):,} students"
    picked = st.selectbox(label, index=None, key=f"finder:{key}", **_menu_of(cohort, own))
    if student := _meant(cohort, picked):
        open_student(student)


def student_picker(cohort: Cohort) -> str:
    """The student in focus, who is kept from page to page."""
    everyone = session.memo("everyone", cohort, lambda: cohort.by_name(cohort.students.index))
    wanted = _meant(cohort, session.recall("student")) or everyone[0]
    shown = everyone if wanted in everyone[:MOST_LISTED] else [wanted, *everyone]
    return widgets.kept(
        st.selectbox, "Student", "student", wanted, width=340, **_menu_of(cohort, shown)
    )


def _menu_of(cohort: Cohort, own: Sequence[str]) -> dict[str, Any]:
    """A menu's arguments. Students past `MOST_LISTED` are not offered, but can be typed."""
    names = cohort.names[list(own[:MOST_LISTED])].to_dict()
    return {
        "options": names,
        "format_func": lambda student: names.get(student, student),
        "accept_new_options": len(own) > MOST_LISTED,
        "placeholder": "Type a name",
    }


def _meant(cohort: Cohort, typed: str | None) -> str | None:
    """The student with this id or name."""
    if typed is None or typed in cohort.students.index:
        return typed
    named = cohort.names.index[cohort.names.str.casefold() == typed.strip().casefold()]
    return named[0] if len(named) else None


def open_student(student: str) -> None:
    session.remember("student", student)
    session.go("student")


def cluster_card(study: Study, level: str, cluster: int, key: str = "") -> None:
    """A cluster's name, label, trust, picture and sentence. It names no student."""
    cohort = study.cohort
    row = cohort.clusters.loc[level, cluster]
    colour = label_colours(cohort.bands)[row["label"]]
    trust = f"· {row['trust']}" if row["trust"] else ""
    text.titled(f"{cluster}. {row['name']}", row["label"], colour, trust)
    figure = profile_figure(study.profiles[level], cluster)
    widgets.chart(figure, f"profile:{key}:{cluster}", f"Profile of cluster {cluster}")
    text.lines([row["summary"]])
    doubts = [f"{row['trust'].capitalize()}, because {row['doubts']}."] if row["doubts"] else []
    text.lines([findings.cluster_facts(cohort, level, cluster), *doubts], quiet=True)
