"""Validation: the holdout, outside criteria and each cluster's trust."""

import streamlit as st

from analytics.charts.validation import criterion_figure, holdout_figure
from analytics.study import cohort_fit, findings
from analytics.study.criteria import OUTCOME, criteria, criterion_finding, criterion_table
from analytics.study.scoring import fit_finding
from analytics.ui import analysis, session, text, widgets

st.title("Validation")
study = analysis.require_study()
if not study.clustered:
    text.finding(f"There are no clusters to validate. {findings.study_finding(study)}")
    st.stop()

if study.holdout:
    text.finding(session.memo("fit finding", study, lambda: fit_finding(study)))
    fit = session.memo("cohort_fit", study, lambda: cohort_fit(study))
    widgets.chart(holdout_figure(fit), alt="Training and holdout DBI on each level")
    st.caption("A holdout DBI far above the training DBI means that the clusters overfit.")
    if folded := widgets.folded("The holdout on each level"):
        with folded:
            widgets.table(fit, percent=["misfit", "moved"])
else:
    text.finding("No students were held out, so these clusters are untested on other students.")
text.lines(study.notes, quiet=True)

st.subheader("One level's clusters")
level_side, criterion_side, _ = st.columns([1, 1, 2])
with level_side:
    level = widgets.level_picker(study)
if level not in study.clustered:
    text.lines([findings.level_finding(study, level)])
    st.stop()
if options := criteria(study):
    name = widgets.kept(criterion_side.selectbox, "Criterion", "criterion", options=options)
    means = criterion_table(study, level, name)
    text.lines([criterion_finding(study, level, name)])
    if len(means):
        widgets.chart(criterion_figure(means, name, name == OUTCOME), alt="Criterion by cluster")
else:
    st.info("The log has no outcome or test score to check the clusters against.")

columns = ["cluster", "name", "students", "trust", "stability", "agreement", "doubts"]
widgets.table(study.clusters.loc[level].reset_index()[columns], wide=["doubts"])
st.caption(
    "Stability is the mean Jaccard index when students are resampled; agreement is the Jaccard "
    f"index with the closest cluster of an independent algorithm. {findings.TRUST}"
)
