"""A cluster's profile: a grid where variables have two coordinates (Figure 21), else bars."""

from collections import Counter

import numpy as np
import plotly.graph_objects as go
from natsort import natsorted

from analytics.coding.attempts import Places
from analytics.strategies.profiles import Profile, number_format
from analytics.theme import (
    GREY,
    INK,
    PALE,
    Trace,
    axis,
    cluster_colour,
    faded,
    figure,
    named_axis,
    plain,
)

MOST_BARS = 12
SEEN = 0.02
"""Rates below this are shaded but not printed."""


def profile_figure(profile: Profile, cluster: int, colour: str = "") -> go.Figure:
    """One cluster, numbered from 1. All clusters of a level share their axes."""
    colour = colour or cluster_colour(cluster)
    rule = profile.grid.rule if profile.grid else None
    on_grid = np.array([bool(v.cell) and v.rule == rule for v in profile.variables])
    others = np.flatnonzero(~on_grid & [not v.left_out for v in profile.variables])
    telling = np.argsort(-np.abs(profile.contrast[:, others]).max(axis=0), kind="stable")
    rows = np.sort(others[telling[:MOST_BARS]])
    traces, x_bars, y_bars = _bars(profile, cluster, rows, colour)
    bars = 40 + 22 * len(rows) if len(rows) else 0
    layout = {"xaxis": x_bars, "yaxis": y_bars, "showlegend": False}
    margin = {"t": 6, "b": 36}
    if not on_grid.any():
        return figure(traces, bars + 20, margin=margin, **layout)

    cells, x_grid, y_grid = _grid(profile, cluster, np.flatnonzero(on_grid), colour)
    grid = 70 + 30 * min(len(y_grid["tickvals"]) + 1, 12)
    y_bars["domain"] = [0, max(bars - 40, 1) / (bars + grid - 40)]
    y_bars["visible"] = x_bars["visible"] = bool(bars)
    # The grid takes the whole width, so the bars' names get their room inside it.
    x_bars["domain"], margin["l"] = [0.42, 1], 50
    y_grid["domain"] = [(bars + 20) / (bars + grid - 40) if bars else 0, 1]
    return figure(
        [*traces, *cells], bars + grid, margin=margin, xaxis2=x_grid, yaxis2=y_grid, **layout
    )


def _bars(
    profile: Profile, cluster: int, rows: np.ndarray, colour: str
) -> tuple[list[Trace], Trace, Trace]:
    """Rates against the level's; a numeric mean is drawn against the largest cluster mean."""
    variables = [profile.variables[j] for j in rows]
    rates, base = profile.rates[cluster - 1, rows], profile.base[rows]
    forms = [number_format(v) for v in variables]
    numeric = np.array([form != ".0%" for form in forms], dtype=bool)
    largest = np.nan_to_num(np.abs(profile.rates[:, rows])).max(axis=0, initial=1e-12)
    scale = np.where(numeric, largest, 1)
    hover = [
        f"{plain(v.said)}<br>these attempts: {rate:{form}}<br>all attempts: {usual:{form}}"
        for v, rate, usual, form in zip(variables, rates, base, forms, strict=True)
    ]
    shared = {"y": list(range(len(rows))), "hovertext": hover, "hoverinfo": "text"}
    bar = {
        "type": "bar",
        "orientation": "h",
        "x": rates / scale,
        "marker": {"color": faded(colour, 0.85)},
    }
    figures = {
        "type": "scatter",
        "mode": "text",
        "x": [1.04] * len(rows),
        "text": [format(rate, form) for rate, form in zip(rates, forms, strict=True)],
        "textposition": "middle right",
        "textfont": {"size": 11},
        "cliponaxis": False,
    }
    tick = {"symbol": "line-ns", "size": 13, "line": {"color": GREY, "width": 2}}
    usual = {"type": "scatter", "mode": "markers", "x": base / scale, "marker": tick}
    low = -1.05 if (profile.rates[:, rows] < 0).any() else 0
    x_axis = axis(range=[low, 1.4], showticklabels=False, showgrid=False, fixedrange=True)
    names = [f"{v.said} (times)" if v.numeric and v.kind == "count" else v.said for v in variables]
    y_axis = named_axis(names, range=[len(rows) - 0.5, -0.5], fixedrange=True)
    return [bar | shared, usual | shared, figures | shared], x_axis, y_axis


def _places(values: set[str], pivot: float | None = None) -> list[str]:
    """Coordinates in order; whole numbers get their gaps filled, out to the fulcrum."""
    try:
        numbers = {int(value) for value in values}
    except ValueError:
        return natsorted(values)
    numbers |= set() if pivot is None else {int(pivot)}
    if max(numbers) - min(numbers) > 30 or any(str(int(v)) != v for v in values):
        return sorted(values, key=int)
    return [str(n) for n in range(min(numbers), max(numbers) + 1)]


def _stacked(pieces: Places) -> list[tuple[str, str]]:
    """Give a piece that has no row the next one up in its column."""
    heights, placed = Counter[str](), []
    for x, y in pieces:
        heights[x] += not y
        placed.append((x, y or str(heights[x])))
    return placed


def _grid(
    profile: Profile, cluster: int, columns: np.ndarray, colour: str
) -> tuple[list[Trace], Trace, Trace]:
    assert profile.grid
    cells = {j: cell for j in columns if (cell := profile.variables[j].cell)}
    pieces = _stacked(profile.grid.pieces.get(profile.level, ()))
    blocked = profile.grid.blocked.get(profile.level, ())
    used = [*cells.values(), *pieces, *blocked]
    xs = _places({x for x, _ in used}, profile.grid.pivot)
    ys = _places({y for _, y in used if y})
    pivot = f"{profile.grid.pivot:g}" if profile.grid.pivot is not None else None
    rates = np.zeros((len(ys), len(xs)))
    for j, (x, y) in cells.items():
        rates[ys.index(y), xs.index(x)] = profile.rates[cluster - 1, j]
    where = {"xaxis": "x2", "yaxis": "y2"}
    traces = [
        {
            "type": "heatmap",
            "z": np.where([x == pivot for x in xs], np.nan, rates),
            "text": [[f"{rate:.0%}" if rate >= SEEN else "" for rate in row] for row in rates],
            "texttemplate": "%{text}",
            "textfont": {"size": 11, "color": INK},
            "hoverinfo": "skip",
            "colorscale": [[0, PALE], [1, colour]],
            "zmin": 0,
            "zmax": 1,
            "showscale": False,
            "xgap": 2,
            "ygap": 2,
            **where,
        }
    ]
    if pivot in xs:
        at, end = xs.index(pivot), len(xs) - 0.5
        balance = {
            "x": [-0.5, end, end, at, at + 0.3, at - 0.3, at, -0.5],
            "y": [-0.55, -0.55, -0.66, -0.66, -1.3, -1.3, -0.66, -0.66],
        }
        filled = {"mode": "none", "fill": "toself", "fillcolor": GREY, "hoverinfo": "skip"}
        traces.append({"type": "scatter", **balance, **filled, **where})
    closed = [(x, row) for x, y in blocked for row in ([y] if y else ys)]
    titles = []
    for places, sign, title in ((pieces, "●", profile.grid.pieces_title), (closed, "✕", "Blocked")):
        if places:
            at_places = {
                "x": [xs.index(x) for x, _ in places],
                "y": [ys.index(y) for _, y in places],
            }
            drawn = {"mode": "text", "text": sign, "textfont": {"size": 17, "color": INK}}
            traces.append({"type": "scatter", "hoverinfo": "skip", **at_places, **drawn, **where})
            titles.append(f"{sign} {title.lower()}")
    x_title = profile.grid.x_title + (f"  ({', '.join(titles)})" if titles else "")
    low = -1.35 if pivot in xs else -0.5
    x_axis = named_axis(xs, x_title, anchor="y2", range=[-0.5, len(xs) - 0.5])
    y_axis = named_axis(ys, profile.grid.y_title, anchor="x2", range=[low, len(ys) - 0.5])
    x_axis["title"]["standoff"], y_axis["title"]["standoff"] = 4, 12
    return traces, x_axis | {"fixedrange": True}, y_axis | {"fixedrange": True}
