"""Reliability: whether skill scores agree across two forms, and with outside tests."""

from typing import Any

import streamlit as st

from analytics.skills import findings
from analytics.skills.charts import reliability as charts
from analytics.skills.halves import balance
from analytics.theme import heatmap
from analytics.ui import further, text, widgets
from analytics.ui.skills import parts
from analytics.ui.skills.reliability import ask

st.title("Reliability")
result, lead = further.page("reliability", ask)
with lead:
    text.finding(findings.reliability_finding(result))
widgets.chart(charts.overview_figure(result), alt="Each skill's reliability")
st.caption(findings.RELIABILITY)
overview = findings.overview(result)
formats = {
    name: st.column_config.NumberColumn(title, format="%.3f")
    if overview[name].dtype == float
    else title
    for name, title in findings.HEADERS.items()
    if name in overview
}
shown = [name for name in formats if not name.endswith("kappa") and name != "students"]
height: Any = "content" if len(overview) <= 20 else "auto"
st.dataframe(overview[shown], height=height, hide_index=True, column_config=formats, placeholder="")
st.caption(findings.overview_caption(result))
parts.download("Download the table", overview, "reliability")

st.subheader("A closer look")
skills = list(result.by_skill)
skill = skills[0]
if len(skills) > 1:
    skill = widgets.kept(st.selectbox, "Skill", "reliability:skill", None, skills, width=300)
forms, tests = st.columns(2)
with forms:
    st.markdown("**Do the two forms agree?**")
    widgets.chart(charts.forms_figure(result, skill), alt="Form A against Form B")
    text.lines([findings.skill_finding(result, skill)])
with tests:
    st.markdown("**Do outside tests agree?**")
    if figure := charts.validity_figure(result, skill):
        widgets.chart(figure, alt="The game score against the tests")
        text.lines([findings.validity_finding(result, skill)])
    else:
        st.caption(
            "To see whether the game measures what a test does, add a table with each student's "
            "pretest and posttest under Files and settings."
        )

crossed = findings.cross_tables(result, skill)
for side, (title, table, form) in zip(st.columns(2), crossed, strict=False):
    with side:
        st.markdown(f"**{title}**")
        widgets.chart(heatmap(table, "Form B", "Form A", form), f"crossed:{form}", title)
st.caption(findings.KAPPA if crossed else "This skill has no High, Medium and Low to compare.")

if result.levels is not None:
    with st.expander("The two half-forms"):
        widgets.table(balance(result.levels).reset_index())
        widgets.table(result.levels)
if len(result.validity):
    with st.expander("All correlations with tests"):
        widgets.table(result.validity)
if len(result.unmatched):
    with st.expander(f"Students in only one table ({len(result.unmatched):,})"):
        widgets.table(result.unmatched)
text.lines(result.notes, quiet=True)
