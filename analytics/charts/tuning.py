"""Fit and agreement on one level, as k and theta change (Figure 17, Table 21)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.clustering import ALGORITHMS
from analytics.strategies.choosing import evidence_k
from analytics.strategies.results import LevelFit, Solution
from analytics.strategies.review import kappa_matrix, title
from analytics.theme import (
    ACCENT,
    GREY,
    INK,
    Trace,
    axis,
    cluster_colour,
    faded,
    figure,
    heatmap,
    series_style,
)

_RINGS = (
    {"symbol": "diamond-open", "size": 24, "color": GREY},
    {"symbol": "circle-open", "size": 22, "color": "#d55e00"},
    {"symbol": "square-open", "size": 22, "color": "#d55e00"},
)


def algorithm_style(algorithm: str) -> Trace:
    return series_style(list(ALGORITHMS).index(algorithm))


def k_axis() -> Trace:
    return axis("Number of clusters, k", dtick=1, showgrid=False)


def k_band(k: int) -> Trace:
    """A shape that shades the k in focus."""
    box = {"type": "rect", "yref": "paper", "x0": k - 0.3, "x1": k + 0.3, "y0": 0, "y1": 1}
    return {**box, "fillcolor": faded(GREY, 0.18), "line": {"width": 0}, "layer": "below"}


def dbi_figure(fit: LevelFit, k: int, marks: Mapping[str, Solution]) -> go.Figure:
    """DBI by k for each algorithm. `marks` names the solutions to ring, beside the
    dissertation's pick."""
    traces = []
    for algorithm in dict.fromkeys(s.algorithm for s in fit.solutions):
        own = {s.k: s for s in fit.solutions if s.algorithm == algorithm}
        ks = range(min(own), max(own) + 1)
        trace = {
            "type": "scatter",
            "mode": "lines+markers",
            "name": title(algorithm),
            "x": list(ks),
            "y": [own[n].dbi if n in own else None for n in ks],
            "hovertext": [_about(fit, own[n]) if n in own else "" for n in ks],
            "hoverinfo": "text",
        }
        traces.append(trace | algorithm_style(algorithm))
    rings = [
        (name, solution, _RINGS[1 + n % 2]) for n, (name, solution) in enumerate(marks.items())
    ]
    if "dbi" in fit.picks and (ruled := fit.solution(*fit.picks["dbi"])):
        rings.append(("Dissertation's pick", ruled, _RINGS[0]))
    traces += [_ring(name, s.k, s.dbi, style) for name, s, style in rings]
    y_axis = axis("DBI (lower is tighter)", rangemode="tozero")
    return figure(traces, 310, xaxis=k_axis(), yaxis=y_axis, shapes=[k_band(k)])


def evidence_figure(fit: LevelFit) -> go.Figure:
    """The log evidence for each k, less that for one cluster, with its peak ringed."""
    gains = {tried: value - fit.evidence[0][1] for tried, value in fit.evidence}
    best = evidence_k(fit)
    curve = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": list(gains),
        "y": list(gains.values()),
        "line": {"color": ACCENT},
        "showlegend": False,
        "hovertext": [
            f"k = {tried}: " + ("highest" if tried == best else f"{gains[best] - gain:,.1f} lower")
            for tried, gain in gains.items()
        ],
        "hoverinfo": "text",
    }
    peak = _ring(f"Most evidence: k = {best}", best, gains.get(best, 0.0), _RINGS[1])
    y_axis = axis("Log evidence over one cluster")
    layout = {"xaxis": k_axis(), "yaxis": y_axis, "showlegend": True}
    return figure([curve, peak], 310, **layout)


def _ring(name: str, k: int, y: float, style: Trace) -> Trace:
    point = {"type": "scatter", "mode": "markers", "x": [k], "y": [y], "hoverinfo": "skip"}
    return {**point, "name": name, "marker": {**style, "line": {"width": 2.5}}}


def _about(fit: LevelFit, solution: Solution) -> str:
    sizes = ", ".join(f"{size:.0f}" for size in np.bincount(solution.labels, fit.weights))
    theta = "" if solution.theta is None else f", theta {solution.theta:.2f}"
    return f"{title(solution.algorithm)}{theta}: DBI {solution.dbi:.2f}<br>sizes {sizes}"


def kappa_figure(fit: LevelFit, k: int) -> go.Figure:
    matrix = kappa_matrix(fit, k, fit.algorithms)
    return heatmap(matrix, f"Kappa at k = {k}", "", ".2f", top=1, height=310)


def sizes_html(sizes: pd.DataFrame) -> str:
    """`sizes` has algorithm, cluster, attempts and students: one stacked bar per algorithm.

    Plain HTML, since a third Plotly figure would slow every move of a slider by a third.
    """
    bars: dict[str, str] = {}
    for row in sizes.itertuples():
        about = f"Cluster {row.cluster}: {row.attempts:,} attempts by {row.students:,} students"
        style = f"flex:{row.attempts} 0 0;background:{cluster_colour(row.cluster)};color:{INK}"
        part = f'<span style="{style}" title="{about}">{row.attempts:,} ({row.students:,})</span>'
        bars[row.algorithm] = bars.get(row.algorithm, "") + part
    rows = "".join(f"<p>{title(name)}</p><div>{bar}</div>" for name, bar in bars.items())
    return f'<div class="sizes">{rows}</div>'


def reach_figure(reach: pd.DataFrame) -> go.Figure:
    """The clusters that ROCK is left with at each theta and k, shaded where that is k."""
    table = reach.T.rename(columns="{:.2f}".format)
    reached = table.eq(table.index.to_series(), axis=0)
    return heatmap(table, "Theta", "k", shade=reached, top=1, height=80 + 26 * len(table))
