"""Export: the report, tables, figures, the study file and the command that repeats it."""

import streamlit as st

from analytics.charts.theme import CONFIG
from analytics.export.figures import study_figures
from analytics.export.files import csv_bytes, csv_files, xlsx_bytes, zip_bytes
from analytics.export.methods import RECIPE_FILE, repeat_command
from analytics.export.report import report
from analytics.export.sections import Edition
from analytics.export.tables import study_tables
from analytics.study import Study, with_codes
from analytics.study.archive import study_bytes
from analytics.ui import access, analysis, session, students, text, widgets

st.title("Export")
opened = session.study()
study = opened if opened and opened.evidence and not opened.levels else analysis.require_study()
text.finding("Take the results with you. The report is one file that opens without Playlens.")
coded = widgets.kept(
    st.toggle,
    "Replace student ids with codes",
    "coded",
    False,
    help="Applies to every file on this page. It also removes filters, file names and clock times.",
)


def shared() -> Study:
    return with_codes(study)[0] if coded else study


st.subheader("Report")
edition: Edition = "teacher"
group = session.own_class()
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
            width=240,
        )
    widgets.download(
        "Download the report",
        lambda: report(shared(), edition, group),
        "report.html",
        type="primary",
    )
if access.read_only():
    st.stop()

st.subheader("Tables and study")
if group is not None:
    text.lines([f"The tables name the students of {group} alone. The study file holds everyone."])
with st.container(horizontal=True):
    widgets.download(
        "CSV tables", lambda: zip_bytes(csv_files(study_tables(shared(), group))), "tables.zip"
    )
    widgets.download(
        "Excel workbook", lambda: xlsx_bytes(study_tables(shared(), group)), "tables.xlsx"
    )
    widgets.download("Study file", lambda: study_bytes(shared()), "study.playlens")
    if study.levels:
        widgets.download("Recipe", lambda: shared().recipe.to_toml(), RECIPE_FILE)
    if coded:
        widgets.download("Key to the codes", lambda: csv_bytes(with_codes(study)[1]), "codes.csv")
if not study.levels:
    st.stop()
st.caption("With the files that it names in one folder, this command repeats the analysis:")
st.code(repeat_command(study), "bash", wrap_lines=True)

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
