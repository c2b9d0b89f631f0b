"""Clusters against the holdout (Figure 18) and against a criterion (Figure 19)."""

import pandas as pd
import plotly.graph_objects as go

from analytics.theme import (
    GREY,
    axis,
    cluster_colour,
    figure,
    named_axis,
    plain,
    series_style,
)


def holdout_figure(fit: pd.DataFrame, holdout_name: str = "Holdout") -> go.Figure:
    """Training and holdout DBI from `cohort_fit`, levels by falling training DBI."""
    fit = fit.sort_values("training_dbi", ascending=False, kind="stable")
    traces = [
        {
            "type": "scatter",
            "name": name,
            "mode": mode,
            "y": fit[column].to_numpy(dtype=float),
            "text": [plain(level) for level in fit["level"]],
            "hovertemplate": "Level %{text}: %{y:.2f}",
            **series_style(i + 1),
        }
        for i, (name, column, mode) in enumerate(
            [
                ("Training", "training_dbi", "lines+markers"),
                (holdout_name, "holdout_dbi", "markers"),
            ]
        )
    ]
    x_axis = named_axis(
        list(fit["level"]), "Level, by training DBI", 16, range=[-0.8, len(fit) - 0.2]
    )
    return figure(traces, xaxis=x_axis, yaxis=axis("DBI (lower is tighter)", rangemode="tozero"))


def criterion_figure(table: pd.DataFrame, title: str, rate: bool) -> go.Figure:
    """`table` is indexed by cluster and has name, mean, low, high and students."""
    form = ".0%" if rate else ".3g"
    trace = {
        "type": "scatter",
        "mode": "markers+text",
        "x": table["mean"].to_numpy(),
        "y": list(range(len(table))),
        "marker": {"color": [cluster_colour(c) for c in table.index], "size": 13},
        "text": [format(mean, form) for mean in table["mean"]],
        "textposition": "top center",
        "error_x": {
            "array": (table["high"] - table["mean"]).to_numpy(),
            "arrayminus": (table["mean"] - table["low"]).to_numpy(),
            "color": GREY,
        },
        "hovertext": [
            f"{row.low:{form}} to {row.high:{form}}, over {row.students:,} students"
            for row in table.itertuples()
        ],
        "hoverinfo": "text",
    }
    scale = {"tickformat": ".0%", "range": [-0.05, 1.05]} if rate else {}
    names = [f"{cluster}. {name}" for cluster, name in table["name"].items()]
    return figure(
        [trace],
        100 + 44 * len(table),
        xaxis=axis(f"{title}, with 95% interval", **scale),
        yaxis=named_axis(names, range=[len(table) - 0.5, -0.8]),
    )
