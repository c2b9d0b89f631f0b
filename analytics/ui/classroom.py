"""The parts of the Class page."""

from collections.abc import Sequence

import streamlit as st

from analytics.charts.profiles import profile_figure
from analytics.charts.students import grid_figure
from analytics.strategies.cohort import Cohort
from analytics.study import Study, strategies
from analytics.teaching import Lesson
from analytics.teaching.groups import MOST_TO_SPLIT, Group
from analytics.theme import GREY, strategy_colour
from analytics.ui import analysis, naming, session, students, text, uploads, widgets
from analytics.wording import count, listing

PER_PAGE, MOST_NAMED = 30, 120


def see_first(lesson: Lesson) -> None:
    if lesson.first.empty and not lesson.shared and not lesson.others:
        return
    st.header("See first", anchor=False)
    text.lines(f"The whole class: {line}" for line in lesson.shared)
    for student, reason in lesson.first.itertuples(index=False):
        who, why = st.columns([1, 5], vertical_alignment="center")
        with who:
            students.link(student, lesson.cohort.names[student], "first", width="stretch")
        with why:
            text.lines([reason])
    text.lines(lesson.also, quiet=True)


def groups(study: Study, lesson: Lesson) -> None:
    with st.grid(2, min_column_width=300, border=True):
        for number, group in enumerate(lesson.groups):
            with st.container(gap="xsmall"):
                _group(study, lesson, group, number)
    naming.finish(study)
    if lesson.unsure:
        st.subheader(f"Not sure yet: {count(len(lesson.unsure), 'student')}", anchor=False)
        text.lines(["Their last attempts do not settle it. Watch them play a level."])
        _names(lesson, lesson.unsure, "unsure")


def _group(study: Study, lesson: Lesson, group: Group, number: int) -> None:
    colour = strategy_colour(group.strategy) if group.strategy else GREY
    text.heading(group.title, colour, count(len(group.students), "student"))
    weak = group.strategy and lesson.cohort.strategies.at[group.strategy, "trust"] == "weak"
    text.lines(filter(None, [group.note, "This strategy may be chance." if weak else ""]))
    for place, table in enumerate(group.tables, 1):
        _names(lesson, table, f"{number}:{place}", f"Group {place}:" * (len(group.tables) > 1))
    if group.talk:
        text.examples("To talk about", group.talk)
    if group.strategy:
        naming.button(naming.strategy, group.strategy, study, group.strategy)
    if group.strategy and (folded := widgets.folded(text.md(f"Picture: {group.title}"))):
        with folded:
            shape = strategies.level_profile(study, group.level)
            figure = profile_figure(shape, group.strategy, colour)
            widgets.chart(figure, f"talk:{number}", f"What {text.md(group.title)} does")


def _names(lesson: Lesson, own: Sequence[str], key: str, title: str = "") -> None:
    """A button for each student, or a menu where they are far more than a class."""
    if len(own) > MOST_TO_SPLIT:
        named = lesson.cohort.called(lesson.cohort.by_name(own))
        text.lines([listing(named, MOST_NAMED)], quiet=True)
        students.finder(lesson.cohort, own, key)
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if title:
            st.caption(title, width="content")
        for student in own:
            students.link(student, lesson.label(student), key)


def own_results(lesson: Lesson) -> None:
    cohort = lesson.cohort
    everyone = session.memo("by name", cohort, lambda: cohort.by_name(cohort.students.index))
    pages = -(-len(everyone) // PER_PAGE)
    page = st.pagination(pages) if pages > 1 else 1
    shown = everyone[(page - 1) * PER_PAGE : page * PER_PAGE]
    widgets.clickable(
        session.memo("grid", (cohort, page), lambda: grid_figure(cohort, shown)),
        "grid",
        lambda row: st.session_state.update(opening=shown[row]),
        "Each student's result on each level",
    )
    if "opening" in st.session_state:
        students.open_student(st.session_state.pop("opening"))
    flagged = lesson.flagged[lesson.flagged["student"].isin(shown)]
    if len(flagged):
        rows = flagged[["student", "signal", "reason"]].assign(
            student=cohort.called(flagged["student"])
        )
        text.table(rows.set_axis(["Student", "Sign", "Why"], axis=1), "Signs in their results")


def take_in_new_files() -> None:
    """Analyze again at once if the study's last step was this browser's upload."""
    latest, added = session.version(), st.session_state.pop("uploaded in", None)
    study = session.study()
    if latest and latest.record.id == added and study and study.stale() and latest.record.analyzed:
        session.callback(analysis.run)("Take in the new files")
        st.rerun()  # the menu's Undo was drawn before


def unlisted(whole: Cohort, shown: Cohort) -> None:
    """Say who played but is in no class, and so is missing from the one that is shown."""
    if shown is not whole and whole.groups and len(own := whole.students.query("group.isna()")):
        names = listing(whole.called(whole.by_name(own.index)))
        st.info(text.md(f"Played, but on no class list: {names}. Choose Everyone to see them."))


def next_export(study: Study) -> None:
    asking = "arrival:log" in st.session_state
    label = "Add next week's export, a roster or test results"
    with st.expander(label, expanded=asking, icon=":material/upload_file:"):
        if session.uploads() and not study.scored:
            uploads.uploads("Names and strategies stay as they are.")
            return
        text.lines(["This study came without its log. Upload all its exports, old and new."])
        session.link("log", "Go to Log", ":material/upload_file:")
