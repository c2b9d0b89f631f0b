"""Transition map: every student's path through the levels."""

from functools import partial

import streamlit as st

from analytics.charts.transition_map import map_figure, overview_figure
from analytics.strategies import transitions
from analytics.strategies.callouts import callouts, lettered
from analytics.study import findings
from analytics.theme import heatmap
from analytics.ui import analysis, map_parts, menu, session, students, text, widgets

st.title("Transition map")
study = analysis.require_study()
whole = session.cohort(study)
lead = st.container()

controls = st.columns([3, 3, 2.6, 2.6, 3.4])
with controls[0]:
    entries = [students.group_picker(whole)]
with controls[1]:
    other = students.group_picker(whole, "Compare with", "other group")
entries += [other] if other != students.EVERYONE else []
which = widgets.kept(
    controls[2].segmented_control,
    "Try at each level",
    "which",
    options=["first", "last"],
    format_func=str.capitalize,
    required=True,
)
by = transitions.usual_bands(whole)
if by == "strategy":
    by = widgets.kept(
        controls[3].segmented_control,
        "Group by",
        "bands",
        options=["strategy", "label"],
        format_func={"strategy": "Strategy", "label": "Result"}.get,
        required=True,
    )
cohorts = [
    students.group_cohort(whole, *pair) for pair in zip(entries, ("group", "other"), strict=False)
]
walks = session.memo(
    "paths",
    (cohorts, which, by),
    lambda: transitions.aligned([transitions.paths(c, which, by) for c in cohorts]),
)
notes = session.memo("callouts", walks, lambda: [callouts(walked) for walked in walks])
with controls[4]:
    follow = map_parts.followed(cohorts)
with lead:
    text.finding(findings.map_finding(walks[0]))
    if not study.clustered and by == "label" and session.own_class() is None:
        plain = "No groups of alike attempts were found, so each attempt goes by its own result."
        st.info(text.md(findings.study_finding(study) if menu.researching() else plain))

columns = walks[0].columns
first, last = map_parts.window(columns, transitions.USUAL_COLUMNS // len(walks))
maps = session.memo(
    "maps",
    (walks, first, last),
    lambda: [transitions.readable_map(walked, first, last) for walked in walks],
)
if len(walks) == 1 and len(columns) > last - first + 1:
    strip = session.memo(
        "overview", maps, lambda: overview_figure(walks[0], notes[0], (first, last))
    )
    widgets.chart(strip, alt="The whole game at a glance")
selected = map_parts.selected(maps)
for i, (side, found) in enumerate(zip(st.columns(len(maps)), maps, strict=True)):
    with side:
        if len(maps) > 1:
            st.markdown(f"**{text.md(entries[i])}** ({len(cohorts[i].students):,} students)")
        node = selected[1] if selected and selected[0] == i else None
        draw = partial(map_figure, found, notes[i], node, follow, maps)
        figure = session.memo(f"map figure {i}", (found, node, follow), draw)
        widgets.clickable(figure, map_parts.chart_key(i), map_parts.selector(i, found), "The map")
        text.lines(lettered(notes[i]))
st.caption(
    f"{findings.map_caption(walks[0])} Click a block to see who is in it."
    + bool(follow) * " On a student's line, ● is solved, ◆ with help, ▲ on another try, ✕ never."
    + (by == "label" and last - first >= transitions.DETAILED_COLUMNS)
    * " Show fewer levels to see each way of playing."
)
if folded := widgets.folded("The blocks as a list"):
    with folded:
        map_parts.block_list(maps, entries)
if selected and st.session_state.pop("opened", False):
    map_parts.detail(study, maps[selected[0]], selected[1])

if "detectors" in study.evidence:
    from analytics.ui.detectors.flags import beside_map  # its imports are slow

    beside_map(study, cohorts[0], columns[first : last + 1])

if by == "label" and len(walks[0].moves[0]) and (folded := widgets.folded("From label to label")):
    with folded:
        st.caption("Every move from one level to the next, over the whole game.")
        matrix = transitions.label_matrix(walks[0])
        shares = matrix.div(matrix.sum(axis=1), axis=0)
        widgets.chart(heatmap(matrix, "Next level", "This level", shade=shares), alt="Label moves")
if session.own_class() is None and menu.researching():
    text.lines([findings.study_finding(study)] * bool(study.clustered) + [*study.notes], quiet=True)
