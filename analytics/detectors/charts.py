"""Detectors: their quality, and their flags by level and by cluster."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.detectors import Detection
from analytics.detectors.findings import confusion_table
from analytics.detectors.quality import roc_curve
from analytics.theme import (
    GREY,
    SERIES,
    Trace,
    axis,
    figure,
    heatmap,
    named_axis,
    plain,
    series_style,
)

_CHANCE = {"color": GREY, "dash": "dash", "width": 1}


def quality_figure(detection: Detection) -> go.Figure:
    """A' and kappa of each detector side by side, with intervals and the line of chance."""
    table, traces, shapes, axes = detection.measured, [], [], {}
    panels = (("a_prime", "A′", 0.5, "", [0, 0.47]), ("kappa", "Kappa", 0, "2", [0.53, 1]))
    for name, title, chance, n, domain in panels:
        traces.append(
            {
                "type": "scatter",
                "mode": "markers+text",
                "xaxis": f"x{n}",
                "x": table[name].to_numpy(),
                "y": list(range(len(table))),
                "text": [f"{value:z.2f}" for value in table[name]],
                "textposition": "top center",
                "marker": {"color": [_colour(detection, s) for s in table.index], "size": 11},
                "error_x": _errors(table[name], table[f"{name}_low"], table[f"{name}_high"], GREY),
                "hoverinfo": "skip",
            }
        )
        upright = {"type": "line", "xref": f"x{n}", "yref": "paper", "y0": 0, "y1": 1}
        shapes.append({**upright, "x0": chance, "x1": chance, "line": _CHANCE})
        low = min(chance, table[f"{name}_low"].min()) - 0.04
        caption = f"{title} (dashed line: guessing)"
        axes[f"xaxis{n}"] = axis(caption, domain=domain, range=[low, 1.02], anchor="y")
    states = named_axis(list(table.index), range=[len(table) - 0.5, -0.8])
    height = 100 + 42 * len(table)
    return figure(traces, height, yaxis=states, shapes=shapes, showlegend=False, **axes)


def roc_figure(detection: Detection, label: str) -> go.Figure:
    curve, counts = roc_curve(detection.held_out(label)), confusion_table(detection, label)
    caught, alarms = counts["Flagged"] / counts.sum(axis=1)
    colour = _colour(detection, label)
    hover = "Catches %{y:.0%} with %{x:.0%} false alarms<extra></extra>"
    traces: list[Trace] = [
        {"name": "Guessing", "x": [0, 1], "y": [0, 1], "line": _CHANCE, "mode": "lines"},
        {
            "name": "Any threshold",
            "x": curve["false_alarms"].to_numpy(),
            "y": curve["caught"].to_numpy(),
            "line": {"color": colour, "width": 3},
            "mode": "lines",
        },
        {
            "name": "As set",
            "x": [alarms],
            "y": [caught],
            "marker": {"color": colour, "size": 14, "symbol": "diamond"},
            "mode": "markers",
        },
    ]
    shares = {"tickformat": ".0%", "range": [-0.02, 1.02]}
    return figure(
        [{"type": "scatter", "hovertemplate": hover, **trace} for trace in traces],
        xaxis=axis("Other clips flagged (false alarms)", **shares),
        yaxis=axis("Clips with the state caught", **shares),
    )


def confusion_figure(detection: Detection, label: str) -> go.Figure:
    counts = confusion_table(detection, label)
    shade = counts.div(counts.sum(axis=1), axis=0)
    return heatmap(counts, "By the detector", "By the observers", shade=shade, top=1, height=340)


def shares_figure(
    detection: Detection,
    shares: pd.DataFrame,
    places: Sequence[object],
    names: Sequence[str] | None = None,
    joined: bool = True,
) -> go.Figure:
    """`flagged_shares` at each of `places`, which are levels or, not `joined`, clusters."""
    by, labels, traces = shares.columns[1], shares["label"].unique(), []
    for i, label in enumerate(labels):
        own = shares[shares["label"] == label].set_index(by).reindex(places)
        style, colour = series_style([*detection.detectors].index(label)), _colour(detection, label)
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers" if joined else "markers",
                "name": plain(label, 40),
                "showlegend": True,
                "x": np.arange(len(places)) + (i - (len(labels) - 1) / 2) * 0.28 / len(labels),
                "y": own["share"].to_numpy(dtype=float),
                "error_y": _errors(own["share"], own["low"], own["high"], colour),
                "marker": style["marker"] | {"size": 9},
                "line": style["line"] | {"width": 2},
                "hovertext": [
                    f"{plain(label)}: {row.share:.0%} ({row.low:.0%} to {row.high:.0%}) of "
                    f"{row.clips:,.0f} clips from {row.students:,.0f} students"
                    for row in own.itertuples()
                ],
                "hoverinfo": "text",
            }
        )
    return figure(
        traces,
        xaxis=named_axis(names or places, by.capitalize(), range=[-0.5, len(places) - 0.5]),
        yaxis=axis("Clips flagged", tickformat=".0%", rangemode="tozero"),
    )


def _colour(detection: Detection, label: str) -> str:
    return SERIES[[*detection.detectors].index(label) % len(SERIES)]


def _errors(middle: pd.Series, low: pd.Series, high: pd.Series, colour: str) -> Trace:
    above, below = (gap.clip(lower=0).to_numpy(float) for gap in (high - middle, middle - low))
    return {"array": above, "arrayminus": below, "color": colour, "thickness": 1.2, "width": 0}
