"""Detectors' flags by level and by cluster, always with their measured quality."""

from collections.abc import Sequence

import streamlit as st

from analytics.detectors import Detection, findings
from analytics.detectors.affect import FEWEST_STUDENTS, flagged_shares, placed_clips
from analytics.detectors.charts import shares_figure
from analytics.strategies.cohort import Cohort
from analytics.study import Study
from analytics.ui import session, text, widgets
from analytics.wording import listing

_TITLE = "What the detectors flag"


def beside_map(
    study: Study, cohort: Cohort, levels: Sequence[str], shown: Detection | None = None
) -> None:
    """Draw the flags of `cohort`'s students on `levels`: the latest, or those `shown` above."""
    own = (r for r in study.results[::-1] if r.kind == "detectors" and shown in (None, r.value))
    result = next((r for r in own if r.value.fields and len(r.value.applied)), None)
    if result is None:
        return
    detection, cautioned = result.value, shown is not None
    st.subheader(_TITLE)
    if changes := study.stale(result):
        st.caption(f"No flags are shown: {listing(changes)} changed. Build the detectors again.")
        return
    if not detection.trusted:
        st.caption("No detector clearly beats chance on new students, so no flags are shown.")
        return
    events = study.attempts.table["events"]
    clips = session.memo(
        "flagged clips",
        (detection, cohort),
        lambda: placed_clips(detection, cohort.attempts, events),
    )
    # With free order the map's columns are not levels, and every level is in view.
    levels = [level for level in levels if level in cohort.levels] or list(cohort.levels)
    shares = flagged_shares(clips[clips["level"].isin(levels)], detection.trusted, "level")
    if shares.empty:
        st.caption(f"No level here has clips from {FEWEST_STUDENTS} students or more.")
        return
    text.lines([*(() if cautioned else findings.cautions(detection)), findings.GUESSES])
    figure = shares_figure(detection, shares, levels, joined=not cohort.free_order)
    widgets.chart(figure, "flags by level", "Share of clips flagged at each level")
    text.lines(findings.measured_record(detection, label) for label in detection.trusted)
    if clustered := [level for level in levels if level in study.clustered]:
        level = widgets.kept(st.selectbox, "By cluster, at level", "level", None, clustered)
        shares = flagged_shares(clips[clips["level"] == level], detection.trusted, "cluster")
        names = cohort.clusters.loc[level, "name"]
        if len(shares):
            titles = [f"{cluster}. {name}" for cluster, name in names.items()]
            figure = shares_figure(detection, shares, list(names.index), titles, joined=False)
            widgets.chart(figure, "flags by cluster", "Share of clips flagged in each cluster")
    left_out = [f"“{label}”" for label in detection.detectors if label not in detection.trusted]
    text.lines(
        [f"Not shown, since no detector clearly beats chance: {listing(left_out, 12)}."]
        * bool(left_out)
        + [
            "Each point is the share of unobserved 20-second clips that were flagged, over at "
            f"least {FEWEST_STUDENTS} students. Its bar is a 95% interval over students and does "
            "not include the detector's own errors. Clusters and flags are both made from the "
            "log, so a link between them may only restate the same behaviour."
        ],
        quiet=True,
    )
