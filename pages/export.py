"""Export: the report, tables, figures, the study file and the command that repeats it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from analytics.contract.sections import Edition
from analytics.export.figures import study_figures
from analytics.export.files import csv_files, xlsx_bytes, zip_bytes
from analytics.export.methods import RECIPE_FILE, repeat_command
from analytics.export.report import left_out, report
from analytics.export.tables import study_tables
from analytics.study import findings, with_codes
from analytics.study.archive import study_bytes
from analytics.study.privacy import coded_group
from analytics.theme import CONFIG
from analytics.ui import access, analysis, menu, session, students, text, widgets

st.title("Export")
opened = session.study()
study = opened if opened and opened.results and not opened.levels else analysis.require_study()
text.finding("Take the results with you. The report is one file that opens without Playlens.")
for caution in findings.cautions(replace(study, pending=()))[study.outdated :]:
    st.warning(text.md(caution))
coded = widgets.kept(
    st.toggle,
    "Replace student ids with codes",
    "coded",
    False,
    help="Applies to every file on this page. It also removes names, filters, file names, "
    "dates and clock times.",
)
group = session.own_class()
edition: Edition = "teacher"
with st.container(horizontal=True, vertical_alignment="bottom"):
    if not access.read_only():
        edition = widgets.kept(
            st.segmented_control,
            "Edition",
            "edition",
            options=["teacher", "reviewer"],
            format_func=str.capitalize,
            required=True,
        )
    if group is None and study.levels and study.cohort.groups:
        options = [None, *study.cohort.groups]
        picked = students.picked_class(study.cohort)
        group = st.selectbox(
            "Class",
            options,
            options.index(picked) if picked in options else 0,
            lambda name: students.EVERYONE if name is None else name,
            placeholder=students.EVERYONE,
            width=240,
        )


def offer(label: str, name: str, make: Callable[..., bytes | str], **more: Any) -> None:
    """A download whose name says whether it has real ids. `make` takes a study and a class."""

    def content() -> bytes | str:
        if not coded:
            return make(study, group)
        safe, key = with_codes(study)
        return make(safe, group and coded_group(study, safe, key, group))

    stem, ending = name.split(".")
    widgets.download(label, content, f"{stem}-{'coded' if coded else 'real-ids'}.{ending}", **more)


def recipe_text() -> str:
    return (with_codes(study)[0] if coded else study).recipe.to_toml()


def key_table() -> bytes:
    return xlsx_bytes({"codes": with_codes(study)[1]})


# The browser hides the uncoded buttons as the switch moves, before the server has heard of it.
with st.container(key="coded" if coded else "uncoded"):
    st.subheader("Report")
    offer("Download the report", "report.html", lambda s, g: report(s, edition, g), type="primary")
    text.lines([left_out(study, edition, group)], quiet=True)
    if access.read_only():
        st.stop()
    st.subheader("Tables and study")
    if group is not None:
        text.lines(
            [f"The tables name the students of {group} alone. The study file holds everyone."]
        )
    with st.container(horizontal=True):
        offer("Excel workbook", "tables.xlsx", lambda s, g: xlsx_bytes(study_tables(s, g)))
        offer("CSV tables", "tables.zip", lambda s, g: zip_bytes(csv_files(study_tables(s, g))))
        offer("Study file", "study.playlens", lambda s, _: study_bytes(s))
        if study.levels:
            widgets.download("Recipe", recipe_text, RECIPE_FILE)
        if coded:
            widgets.download("Key to the codes", key_table, "key-to-the-codes-real-ids.xlsx")
    st.caption(
        "Use the workbook in Excel, which turns a level such as 2-9 in a CSV file into a date."
    )
if not study.levels or not menu.researching():
    st.stop()
st.caption("With the files that it names in one folder, this command repeats the analysis:")
st.code(repeat_command(study), None, wrap_lines=True)

st.subheader("Figures")
figures = study_figures(study)
with st.container(horizontal=True):
    name = st.selectbox(
        "Figure", figures, format_func=lambda n: n.replace("_", " ").capitalize(), width=240
    )
    kind = st.segmented_control(
        "Format", ["svg", "png"], default="svg", format_func=str.upper, required=True
    )
st.caption("Press the camera above the figure to save it. Charts on other pages have one too.")
saving = {"format": kind, "filename": name, "width": 1400, "scale": 2}
only_camera = {"displayModeBar": True, "modeBarButtons": [["toImage"]]}
figure = session.memo("figure", (study, name), figures[name])
st.plotly_chart(figure, theme=None, config=CONFIG | only_camera | {"toImageButtonOptions": saving})
