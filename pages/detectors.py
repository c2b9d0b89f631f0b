"""Detectors: states such as boredom, guessed from the log alone, and how good the guesses are."""

import streamlit as st

from analytics.charts import detectors as charts
from analytics.detectors import findings
from analytics.export.detectors import tables
from analytics.export.files import csv_files, zip_bytes
from analytics.ui import detectors_inputs, session, text, widgets
from analytics.ui.detectors_map import beside_map
from analytics.wording import count

st.title("Detectors")
study, result = session.study(), session.evidence("detectors")
if study is None or result is None:
    text.finding(
        "A detector learns from moments that a person observed, such as a student looking bored, "
        "to guess that state from the log alone. Playlens builds one for each state and tests it "
        "on students it has never seen."
    )
    if st.button("Open the simulated tutor", icon=":material/play_arrow:"):
        detectors_inputs.open_sample()
        st.rerun()
    st.caption("It opens as a new study, and its students and observers are simulated.")
    st.subheader("Use your own data")
    detectors_inputs.inputs()
    st.stop()

text.finding(findings.finding(result))
for caution in findings.cautions(result):
    st.info(caution)
with st.expander("Data and settings"):
    st.caption("The results below change only when you build or apply detectors again.")
    detectors_inputs.inputs()
widgets.chart(charts.quality_figure(result), alt="A′ and kappa of each detector")
widgets.table(findings.quality_table(result))
text.lines([findings.MEASURES, findings.method(result)], quiet=True)

st.subheader("One detector in detail")
label = next(iter(result.detectors))
if len(result.detectors) > 1:
    label = widgets.kept(st.selectbox, "State", "detectors:state", options=result.detectors)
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
    st.caption("Under Data and settings, “Compare feature sets” shows what the extra features add.")

if study.levels:
    beside_map(study, session.cohort(study), study.levels, cautioned=True)
elif result.fields:
    st.page_link(session.page("log"), label="Analyze the log to see flags by level and cluster")

st.subheader("Data used")
applied = f"The detectors were applied to {count(len(result.applied), 'unobserved clip')}."
text.lines([*result.notes, *[applied] * bool(len(result.applied))], quiet=True)
if len(result.unmatched):
    with st.expander(f"{count(len(result.unmatched), 'row')} left out"):
        widgets.table(result.unmatched)
widgets.download(
    "Download these tables", lambda: zip_bytes(csv_files(tables(result))), "detectors.zip"
)
