"""Figures of reliability and validity."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.skills import Reliability
from analytics.skills.charts.groups import MOST_POINTS
from analytics.skills.charts.scores import COLOURS
from analytics.skills.consistency import doubled
from analytics.skills.reliability import FOR_GROUPS, FOR_STUDENTS
from analytics.theme import ACCENT, GREY, Trace, axis, faded, figure, named_axis, plain


def overview_figure(result: Reliability) -> go.Figure:
    """Each skill's reliability and its 95% interval, against the usual standards."""
    table = result.summary
    whole = table["reliability"]
    low, high = (
        table[end].map(doubled) if result.halves else table[end] for end in ("low", "high")
    )
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": whole.clip(lower=-0.3),
        "y": np.arange(len(table)),
        "error_x": {"symmetric": False, "array": high - whole, "arrayminus": whole - low},
        "text": [f"{plain(s)}: {r:.2f}" for s, r in zip(table["skill"], whole, strict=True)],
        "hovertemplate": "%{text}<extra></extra>",
        "marker": {"color": ACCENT, "size": 10},
    }
    left = float(np.clip(np.nanmin([*low, 0.03]) - 0.03, -0.33, 0))
    zones = (
        (left, FOR_GROUPS, "Too unreliable", "#d55e00"),
        (FOR_GROUPS, FOR_STUDENTS, "Groups", "#e69f00"),
        (FOR_STUDENTS, 1, "Each student", "#009e73"),
    )
    tall = {
        "type": "rect",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
        "line": {"width": 0},
    }
    above = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    return figure(
        [trace],
        130 + 24 * len(table),
        xaxis=axis("Reliability, with its 95% interval", range=[left, 1]),
        yaxis=named_axis(list(table["skill"]), most=len(table), range=[len(table) - 0.4, -0.6]),
        shapes=[{**tall, "x0": a, "x1": b, "fillcolor": faded(c, 0.13)} for a, b, _, c in zones],
        annotations=[{**above, "x": (a + b) / 2, "text": name} for a, b, name, _ in zones],
    )


def _scatter(rows: pd.DataFrame, x: str, y: str, x_title: str, y_title: str) -> go.Figure:
    """One point per student, with the least-squares line."""
    rows = rows.dropna(subset=[x, y])
    shown = rows[:: max(1, -(-len(rows) // MOST_POINTS))]
    traces: list[Trace] = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": shown[x],
            "y": shown[y],
            "text": [plain(student) for student in shown["student"]],
            "hovertemplate": "%{text}: %{x:.2f}, %{y:.2f}<extra></extra>",
            "marker": {"color": faded(COLOURS["High"], 0.7), "size": 7},
        }
    ]
    if rows[x].std() > 1e-9:
        ends = np.array([rows[x].min(), rows[x].max()])
        line = rows[y].mean() + rows[x].cov(rows[y]) / rows[x].var() * (ends - rows[x].mean())
        style = {"mode": "lines", "line": {"color": GREY}, "hoverinfo": "skip"}
        traces.append({"type": "scatter", "x": ends, "y": line, **style})
    return figure(traces, 360, xaxis=axis(x_title), yaxis=axis(y_title), showlegend=False)


def forms_figure(result: Reliability, skill: str) -> go.Figure:
    titles = (f"{skill}, Form {form}" for form in "AB")
    return _scatter(result.by_skill[skill], "score_a", "score_b", *titles)


def validity_figure(result: Reliability, skill: str) -> go.Figure | None:
    """The game score against the skill's longest test, if it has one."""
    for row in result.validity[result.validity["skill"] == skill].tail(1).itertuples():
        return _scatter(
            result.by_skill[skill], "game", row.test, f"{skill}, whole game", row.column
        )
    return None
