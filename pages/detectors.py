"""Detectors: states such as boredom, guessed from the log alone, and how good the guesses are."""

import streamlit as st

from analytics.detectors import charts, findings
from analytics.detectors.report import tables
from analytics.export.files import csv_bytes, csv_files, zip_bytes
from analytics.ui import further, session, text, widgets
from analytics.ui.detectors.flags import beside_map
from analytics.ui.detectors.inputs import ask
from analytics.wording import count

st.title("Detectors")
result, lead = further.page("detectors", ask)
with lead:
    text.finding(findings.finding(result))
    for caution in findings.cautions(result):
        st.info(text.md(caution))
    if flags := findings.flags_finding(result):
        text.lines([flags])
        rows = "detectors_applied"
        widgets.download(
            "Download each clip's flags", lambda: csv_bytes(tables(result)[rows]), f"{rows}.csv"
        )
widgets.chart(charts.quality_figure(result), alt="A′ and kappa of each detector")
widgets.table(findings.quality_table(result))
text.lines([findings.MEASURES, findings.method(result)], quiet=True)

st.subheader("One detector in detail")
label = next(iter(result.detectors))
if len(result.detectors) > 1:
    label = widgets.kept(st.selectbox, "State", "state shown", options=result.detectors)
text.lines([findings.record(result, label)])
curve, counts = st.columns(2)
with curve:
    widgets.chart(charts.roc_figure(result, label), alt="ROC curve")
    st.caption(
        "ROC curve: catching more costs more false alarms, and the area under it is A′. The "
        "diamond is what the thresholds chosen in training achieved."
    )
with counts:
    widgets.chart(charts.confusion_figure(result, label), alt="Confusion table")
    mean = ", averaged over the repeats" * bool(result.measured.loc[label, "repeats"] > 1)
    st.caption(f"Confusion table: held-out clips by who said what{mean}.")
text.lines([findings.feature_finding(result, label)])
features = findings.feature_table(result, label)
widgets.table(features, wide=["Meaning"], height="content")
st.caption(
    "A feature goes with the state; it need not cause it. One that few folds selected could "
    "easily have been another."
)
text.lines([findings.against_plain(result, label)])
with st.expander("Every classifier tried, and the paper's way of measuring"):
    text.lines([findings.paper_sentence(result, label)])
    tried = result.candidates[result.candidates["label"] == label].drop(columns="label")
    widgets.table(tried.rename(columns={"model": "classifier", "a_prime": "A′"}))
    st.caption("The paper: Wang, Heffernan and Heffernan (2015), Towards Better Affect Detectors.")

if len(result.comparison):
    st.subheader("Feature sets on identical folds")
    text.lines([findings.comparison_finding(result)])
    widgets.table(findings.comparison_table(result), height="content")
elif result.fields and not result.transferred:
    st.caption(
        "Under Files and settings, “Compare feature sets” shows what the extra features add."
    )

if (study := session.study()) and study.levels:
    beside_map(study, session.cohort(study), study.levels, result)
elif result.fields:
    session.link("log", label="Analyze the log to see flags by level and cluster")

st.subheader("Data used")
text.lines(result.notes, quiet=True)
if len(result.unmatched):
    with st.expander(f"{count(len(result.unmatched), 'row')} left out"):
        widgets.table(result.unmatched)
widgets.download(
    "Download these tables", lambda: zip_bytes(csv_files(tables(result))), "detectors.zip"
)
