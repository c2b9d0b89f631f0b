"""Strategies across levels: the moves between them, every student's sequence, and the fit by k."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.charts.tuning import k_band
from analytics.strategies.transitions import Paths, sequences
from analytics.theme import (
    ACCENT,
    GREY,
    INK,
    Trace,
    axis,
    faded,
    figure,
    heatmap,
    named_axis,
    plain,
    series_style,
    strategy_colour,
    strategy_colours,
)
from analytics.wording import p_text

MOST_ROWS, MOST_NAMED, MOST_COLUMNS = 1200, 60, 400
"""Of more students than a screen has pixels, evenly spaced ones are drawn."""
LEAST_DRAWN = 0.005
_BEND, _ALONG = 0.22, np.linspace(0.2, 0.8, 12)[:, None]


def _percent(chance: float) -> str:
    return (
        f"{chance:.0%}"
        if 0.095 <= chance < 0.95 or not 0.0005 < chance < 0.9995
        else f"{chance:.1%}"
    )


def moves_figure(moves: pd.DataFrame, strategies: pd.DataFrame) -> go.Figure:
    """The matrix of `moves_table`, each chance over its interval. Only moves are shaded."""
    names, k = list(strategies["name"]), len(strategies)
    chances = pd.DataFrame(moves["probability"].to_numpy().reshape(k, k), names, names)
    drawn = heatmap(chances, "To", "From", shade=chances * (1 - np.eye(k)), height=130 + 52 * k)
    cells = [
        f"<b>{_percent(m.probability)}</b><br>{_percent(m.low)} to {_percent(m.high)}"
        for m in moves.itertuples()
    ]
    drawn.data[0].text = np.reshape(cells, (k, k)).tolist()
    drawn.data[0].textfont.size = 11
    return drawn


def network_figure(moves: pd.DataFrame, strategies: pd.DataFrame) -> go.Figure:
    """Strategies on a circle, as large as they are common, with an arrow for each likely move."""
    k = len(strategies)
    angles = np.pi * (1 - 2 * np.arange(k) / k) - (np.pi / k) * (k > 2)
    places = np.column_stack([np.cos(angles), np.sin(angles)])
    away = moves[moves["from_strategy"] != moves["to_strategy"]]
    largest = away["probability"].max()
    away = away[away["probability"] >= min(max(LEAST_DRAWN, largest / 8), largest)]
    traces, notes = [], []
    for move in away.itertuples():
        start, end = places[move.from_strategy - 1], places[move.to_strategy - 1]
        bend = (start + end) / 2 + _BEND * (end - start)[::-1] * (-1, 1)
        curve = (1 - _ALONG) ** 2 * start + 2 * _ALONG * (1 - _ALONG) * bend + _ALONG**2 * end
        colour, width = strategy_colour(move.from_strategy), 1 + 5 * move.probability / largest
        head: Trace = {"symbol": "arrow", "angleref": "previous", "color": colour}
        head["size"] = [0] * (len(curve) - 1) + [10 + 2 * width]
        line = {"mode": "lines+markers", "line": {"color": colour, "width": width}, "marker": head}
        traces.append({"type": "scatter", "x": curve[:, 0], "y": curve[:, 1], **line})
        x, y = curve[len(curve) // 2]
        label = {"text": _percent(move.probability), "font": {"color": INK, "size": 11}}
        notes.append({"x": x, "y": y, **label, "bgcolor": "#ffffffcc", "showarrow": False})
    nodes = {
        "type": "scatter",
        "mode": "markers+text",
        "x": places[:, 0],
        "y": places[:, 1],
        "text": [
            f"<b>{plain(row.name, 30)}</b><br>{_percent(row.stay)} stay"
            for row in strategies.itertuples()
        ],
        "textposition": np.where(places[:, 1] > 0.01, "top center", "bottom center").tolist(),
        "marker": {
            "color": [strategy_colour(j) for j in strategies.index],
            "size": 16 + 50 * np.sqrt(strategies["share"].to_numpy()),
            "opacity": 1,
        },
    }
    hidden = {"visible": False, "fixedrange": True}
    return figure(
        [{**trace, "hoverinfo": "skip"} for trace in (*traces, nodes)],
        130 + 52 * max(k, 4),
        xaxis={**hidden, "range": [-1.7, 1.7]},
        yaxis={**hidden, "range": [-1.5, 1.5]},
        annotations=notes,
        showlegend=False,
        margin={"t": 8},
    )


def sequences_figure(paths: Paths) -> go.Figure:
    """A row per student and a column per level, coloured by strategy."""
    table = sequences(paths).iloc[:, :MOST_COLUMNS]
    students = len(table)
    table = table.iloc[np.linspace(0, students - 1, min(students, MOST_ROWS)).astype(int)]
    names = list(paths.steps["label"].cat.categories)
    colours = strategy_colours(paths.cohort.strategies)
    shades = [faded(GREY, 0.08), *(colours[name] for name in names)]
    steps = [[(n + end) / len(shades), s] for n, s in enumerate(shades) for end in (0, 1)]
    cells = {
        "type": "heatmap",
        "z": table.to_numpy(np.int8),
        "zmin": -1.5,
        "zmax": len(names) - 0.5,
    }
    cells |= {"colorscale": steps, "showscale": False, "hoverinfo": "skip"}
    keys: list[Trace] = [
        {"type": "bar", "name": plain(n, 40), "x": [0], "y": [0], "marker": {"color": colours[n]}}
        for n in names
    ]
    rows: Trace = {"range": [len(table) - 0.5, -0.5], "fixedrange": True}
    y_axis = axis(f"{students:,} students, by path", showticklabels=False, showgrid=False, **rows)
    if students <= MOST_NAMED:
        y_axis, cells["ygap"] = named_axis(paths.cohort.called(table.index), **rows), 1
    title = "First, second, third level played, and so on" if paths.cohort.free_order else "Level"
    across = {"range": [-0.5, table.shape[1] - 0.5], "fixedrange": True}
    return figure(
        [cells, *({**key, "hoverinfo": "skip"} for key in keys)],
        130 + (16 * students if students <= MOST_NAMED else 480),
        xaxis=named_axis(list(table.columns), title, 16, **across),
        yaxis=y_axis,
        showlegend=True,
    )


def fit_figure(fits: pd.DataFrame, k: int) -> go.Figure:
    """What lasts, and the holdout's likelihood, by k (`fits_table`), side by side."""
    curves = [("lasting_gain", "What a student's past adds", "")]
    if fits["held_out"].notna().any():
        curves.append(("held_out", "Held-out students", "2"))
        curves.append(("held_out_no_persistence", "The same, with no persistence", "2"))
    traces = [
        {
            **{"type": "scatter", "mode": "lines+markers", "name": name, **series_style(n + 1)},
            **{"x": fits["k"].to_numpy(), "y": fits[column].to_numpy()},
            **{"xaxis": f"x{side}", "yaxis": f"y{side}", "hovertemplate": "%{y:.3f}"},
        }
        for n, (column, name, side) in enumerate(curves)
    ]
    ks, two = axis("Number of strategies, k", dtick=1, showgrid=False), len(curves) > 1
    layout: Trace = {
        "xaxis": {**ks, "domain": [0, 0.44 if two else 1]},
        "yaxis": axis("Gain in log-likelihood an attempt"),
        "shapes": [k_band(k), *[{**k_band(k), "xref": "x2"}] * two],
    }
    if two:
        layout["xaxis2"] = {**ks, "domain": [0.56, 1], "anchor": "y2"}
        layout["yaxis2"] = axis("Log-likelihood an attempt", anchor="x2")
    return figure(traces, showlegend=True, **layout)


def associations_figure(table: pd.DataFrame, strategies: pd.DataFrame, alpha: float) -> go.Figure:
    """Odds ratios with their intervals, for rows of `associations_table`."""
    names = strategies["name"]
    rows = [
        f"{plain(names[t.from_strategy], 26)} → {plain(names[t.to_strategy], 26)}"
        f"  ({plain(t.contrast, 30)})"
        for t in table.itertuples()
    ]
    ratio, clear = table["odds_ratio"].to_numpy(), table["p_corrected"].to_numpy() <= alpha
    errors = {
        "array": table["high"].to_numpy() - ratio,
        "arrayminus": ratio - table["low"].to_numpy(),
    }
    trace = {
        **{"type": "scatter", "mode": "markers", "x": ratio, "y": np.arange(len(table))},
        "error_x": {"type": "data", "symmetric": False, "color": GREY, "width": 0, **errors},
        "marker": {
            "color": np.where(clear, ACCENT, GREY).tolist(),
            "symbol": np.where(clear, "circle", "circle-open").tolist(),
            "size": 10,
        },
        "hovertext": [f"{t.odds_ratio:.2f}, {p_text(t.p_corrected)}" for t in table.itertuples()],
        "hoverinfo": "text",
    }
    even = {"type": "line", "yref": "paper", "x0": 1, "x1": 1, "y0": 0, "y1": 1}
    return figure(
        [trace],
        110 + 26 * len(table),
        xaxis=axis("Odds of the move against staying (filled: clear after correction)", type="log"),
        yaxis={**named_axis(rows, most=200, range=[len(rows) - 0.5, -0.5]), "ticktext": rows},
        shapes=[{**even, "line": {"color": GREY, "dash": "dash", "width": 1}}],
    )
