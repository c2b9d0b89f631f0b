"""The Patterns page's views for a learner, a group, a facilitator and a coordinator."""

import datetime as dt

import pandas as pd
import streamlit as st

from analytics.sequences import Activity, Mirror, PatternStudy, working_styles
from analytics.sequences import mirror_charts as charts
from analytics.ui import session, text, widgets

_SIGNS = (
    "These are rules of thumb that have not been validated, and prompts for a conversation: work "
    "done outside the logged tools is not seen."
)


def _mirror(result: PatternStudy, as_of: bool = False) -> Mirror:
    activity, until = result.activity, None
    if as_of and activity.dated:
        times = pd.to_datetime(activity.events["time"].agg(["min", "max"]), unit="s")
        first, last = times.dt.date
        if first < last:
            about = "Go back to see what could have been noticed at the time."
            day = st.slider("As it stood on", first, last, last, help=about)
            if day < last:
                until = dt.datetime.combine(day, dt.time.max, dt.UTC).timestamp()
    pause = result.settings.pause_hours
    depends = (activity, until, pause)
    return session.memo("patterns:mirror", depends, lambda: Mirror(activity, until, pause))


def _group(activity: Activity) -> str:
    if len(activity.groups) == 1:
        return activity.groups[0]
    return widgets.kept(st.selectbox, "Group", "mirror:team", None, activity.groups, width=260)


def _over_time(mirror: Mirror, title: str, by: str, *who: str) -> None:
    if mirror.activity.dated:
        st.subheader(title)
        widgets.chart(charts.over_time_figure(mirror, by, *who), alt=title)
    elif by == "kind":
        st.caption("The log has no dates, so activity over time and responses cannot be shown.")


def _kinds(activity: Activity) -> str:
    return "tool" if activity.has("tool") else "kind of event"


def _signs(signs: pd.DataFrame) -> None:
    if len(signs):
        st.subheader("Signs of trouble, by rules of thumb")
        widgets.table(signs, wide=["detail"])
        st.caption(_SIGNS)


def learner(result: PatternStudy) -> None:
    activity = result.activity
    lead, mirror = st.container(), _mirror(result)
    with st.container(horizontal=True):
        group = _group(activity)
        names = mirror.members.loc[mirror.members["group"] == group, "student"]
        student = widgets.kept(st.selectbox, "Learner", "mirror:learner", None, names, width=260)
    with lead:
        text.finding(mirror.learner_finding(group, student))
    own = mirror.signs[(mirror.signs["group"] == group) & (mirror.signs["student"] == student)]
    text.lines(f"{sign.sign} (a rule of thumb): {sign.detail}." for sign in own.itertuples())
    st.subheader("Share of the work")
    widgets.chart(charts.shares_figure(mirror, group, student), alt="Shares of the events")
    st.caption("The other members are not named here, so this view can be shown to the learner.")
    _over_time(mirror, f"Activity by {_kinds(activity)}", "kind", group, student)


def group(result: PatternStudy) -> None:
    activity = result.activity
    lead, mirror, name = st.container(), _mirror(result), _group(activity)
    with lead:
        text.finding(mirror.finding(name))
    responding = mirror.responses(name).to_numpy().any()
    sides = st.columns(1 + responding)
    with sides[0]:
        st.subheader("Balance of contribution")
        widgets.chart(charts.shares_figure(mirror, name), alt="Shares of the events")
    if responding:
        with sides[1]:
            st.subheader("Who responds to whom")
            widgets.chart(charts.responses_figure(mirror, name), alt="Responses between members")
            where = "on the same resource" if activity.has("resource") else "in the same session"
            st.caption(f"A response is the next event {where}, by someone else.")
    _over_time(mirror, "Activity by member", "student", name)
    _over_time(mirror, f"Activity by {_kinds(activity)}", "kind", name)


def facilitator(result: PatternStudy) -> None:
    activity = result.activity
    lead, name = st.container(), _group(activity)
    mirror = _mirror(result, as_of=True)
    with lead:
        text.finding(f"{mirror.trouble(name)} {mirror.finding(name)}")
    _signs(mirror.signs[mirror.signs["group"] == name].drop(columns="group"))
    _over_time(mirror, "Activity by member", "student", name)
    st.subheader("Members")
    members = mirror.members[mirror.members["group"] == name].drop(columns="group")
    widgets.table(members.convert_dtypes().astype({"share": float}), percent=["share"])


def coordinator(result: PatternStudy) -> None:
    activity = result.activity
    lead, mirror = st.container(), _mirror(result, as_of=True)
    with lead:
        text.finding(mirror.finding())
    if len(activity.groups) > 1:
        widgets.chart(charts.groups_figure(mirror), alt="Groups by activity and balance")
    _signs(mirror.signs)
    if len(activity.groups) > 1:
        _over_time(mirror, "Activity by group", "group")
    _over_time(mirror, f"Activity by {_kinds(activity)}", "kind")
    st.subheader("Groups")
    widgets.table(
        mirror.groups, percent=[n for n in ("largest_share", "responses") if n in mirror.groups]
    )


def styles(result: PatternStudy) -> None:
    activity = result.activity
    lead, mirror = st.container(), _mirror(result)
    grouped = len(activity.groups) > 1
    with st.container(horizontal=True):
        units = {"student": "Students", "group": "Groups"}
        more = {"format_func": units.get, "horizontal": True}
        unit = widgets.kept(
            st.radio, "Divide", "mirror:unit", None, list(units)[: 1 + grouped], **more
        )
        more = {
            "format_func": lambda k: f"{k} styles" if k else "As many as are clear",
            "width": 220,
        }
        k = widgets.kept(st.selectbox, "Into", "mirror:k", 0, [0, 2, 3, 4, 5, 6], **more)
    found = session.memo(
        "patterns:styles", (mirror, unit, k), lambda: working_styles(mirror, unit, k or None)
    )
    with lead:
        text.finding(found.finding)
    if len(found.centres):
        widgets.chart(charts.styles_figure(found), alt="What each style does")
        st.caption(
            "Averages for one student; darker is more. The styles' separation (silhouette) is "
            f"{found.silhouette:.2f}, where 0 is none and 1 is complete."
        )
        if unit == "student" and grouped:
            st.subheader("Each group's make-up")
            widgets.chart(charts.make_up_figure(found), alt="Members of each style in each group")
    with st.expander(f"Every {unit}", expanded=unit == "group" or found.centres.empty):
        widgets.table(found.table)
