"""Mirrors of teamwork: activity over time, shares of the work, and working styles."""

import pandas as pd
import plotly.graph_objects as go

from analytics import theme
from analytics.sequences.charts import hatch
from analytics.sequences.mirror import Mirror
from analytics.sequences.styles import Styles
from analytics.theme import GREY, SERIES, Trace, axis, figure, named_axis, plain

MOST_BARS = 40
_HATCHES = ("", "/", "", ".", "", "\\", "", "x")


def _fill(position: int, colour: str) -> Trace:
    return {"color": colour, "pattern": hatch(_HATCHES[position % 8])}


def over_time_figure(
    mirror: Mirror, by: str, group: str | None = None, student: str | None = None
) -> go.Figure:
    """Stacked bars by "kind", or a row for each "student" or "group"."""
    table = mirror.over_time(by, group, student)
    form = "%d %b" if mirror.period[1] >= 86_400 else "%d %b %H:%M"
    periods, title = list(table.index.strftime(form)), f"Events per {mirror.period[0]}"
    if by != "kind":
        shown = table.columns[table.columns.isin(table.sum().nlargest(MOST_BARS).index)]
        title += f" (the {MOST_BARS} most active {by}s)" * (len(shown) < table.shape[1])
        rows = table[shown].set_axis(periods).T
        return theme.heatmap(rows, title, height=110 + 28 * len(rows))
    # Kinds are ranked over the whole log, so that each keeps its colour from view to view.
    usual = list(mirror.events["kind"].value_counts().index[: len(SERIES) - 1])
    parts = [(name or "other", table.get(name)) for name in usual]
    parts.append(("other", table.drop(columns=usual, errors="ignore").sum(axis=1)))
    traces = [
        {"type": "bar", "y": own.to_numpy(), "name": plain(name, 30), "marker": _fill(i, SERIES[i])}
        | {"hovertemplate": "%{y:,} events"}
        for i, (name, own) in enumerate(parts)
        if own is not None and own.any()
    ]
    x = named_axis(periods, most=12)
    return figure(traces, 300, barmode="stack", showlegend=True, xaxis=x, yaxis=axis(title))


def shares_figure(mirror: Mirror, group: str, student: str | None = None) -> go.Figure:
    """Each member's share of the events. With `student`, the others are not named."""
    members = mirror.members[mirror.members["group"] == group]
    equal, members = 1 / len(members), members.sort_values("events", ascending=False, kind="stable")
    members = members[
        (members["events"].rank(method="first", ascending=False) <= MOST_BARS)
        | (members["student"] == student)
    ]
    names = [name if student in (None, name) else "" for name in members["student"]]
    bars = {
        "type": "bar",
        "y": members["share"].to_numpy(),
        "marker": {"color": [SERIES[0] if name else GREY for name in names]},
        "hovertemplate": "%{y:.1%}<extra></extra>",
    }
    line = theme.level_line(equal, "Equal share")
    line["shapes"][0]["label"]["textposition"] = "end"
    y = axis("Share of the group's events", tickformat=".0%" if equal > 0.02 else ".1%")
    title = f"The {MOST_BARS} most active" * (len(names) * equal < 0.9999)
    return figure([bars], 300, xaxis=named_axis(names, title), yaxis=y, **line)


def responses_figure(mirror: Mirror, group: str) -> go.Figure:
    return theme.heatmap(mirror.responses(group), "… straight after", "Who acted …")


def groups_figure(mirror: Mirror) -> go.Figure:
    """Every group by its activity and its balance; those with signs of trouble are crosses."""
    groups = mirror.groups
    flagged = groups["group"].isin(mirror.signs["group"])
    checked = groups["group"].isin(mirror.checked)
    kinds = (
        ("No sign of trouble", groups[checked & ~flagged], SERIES[0], "circle"),
        ("Not checked", groups[~checked & ~flagged], theme.GREY, "circle-open"),
        ("Signs of trouble (rules of thumb)", groups[flagged], SERIES[5], "x"),
    )
    traces = [
        {
            "type": "scatter",
            "mode": "markers+text" if len(groups) <= 20 else "markers",
            "x": own["events_per_member"].to_numpy(),
            "y": own["balance"].to_numpy(),
            "text": [plain(group, 30) for group in own["group"]],
            "textposition": "top center",
            "name": name,
            "marker": {"color": colour, "symbol": symbol, "size": 11},
            "hovertemplate": "%{text}: %{x:.0f} events a member, balance %{y:.2f}<extra></extra>",
        }
        for name, own, colour, symbol in kinds
        if len(own)
    ]
    y = axis("Balance (1 is equal shares)", range=[0, 1.05])
    return figure(
        traces, showlegend=True, xaxis=axis("Events per member", rangemode="tozero"), yaxis=y
    )


def styles_figure(styles: Styles) -> go.Figure:
    """Each style's mean counts, shaded against the highest of each column."""
    centres = styles.centres
    drawn = theme.heatmap(centres, form=",.1f", shade=centres / centres.max())
    return drawn.update_layout(yaxis_ticktext=[plain(name, 60) for name in centres.index])


def make_up_figure(styles: Styles) -> go.Figure:
    table: pd.DataFrame = styles.make_up[:MOST_BARS]
    traces = [
        {"type": "bar", "y": own.to_numpy(), "name": plain(name, 60)}
        | {"marker": _fill(i, theme.cluster_colour(i + 1)), "hovertemplate": "%{y} members"}
        for i, (name, own) in enumerate(table.items())
    ]
    return figure(
        traces,
        barmode="stack",
        xaxis=named_axis(
            list(table.index), f"The first {MOST_BARS} groups" * (len(styles.make_up) > MOST_BARS)
        ),
        yaxis=axis("Members"),
    )
