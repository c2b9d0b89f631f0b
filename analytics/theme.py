"""One look for every figure. Colours are Okabe and Ito's and Tol's, safe for colour blindness."""

import html
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.recipe.labels import SKIPPED, STOPPED

Trace = dict[str, Any]

CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "responsive": True,
    # Dragging zooms without a button, and a short toolbar fits beside the lowest chart.
    "modeBarButtonsToRemove": ["zoom", "pan", "select", "lasso", "zoomIn", "zoomOut", "autoScale"],
}
_TOOLBAR_WIDTH = 34
"""The toolbar stands in the right margin, which a legend does not enter."""
GREY, ACCENT = "#8c8c8c", "#0072b2"
SERIES = ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#56b4e9", "#d55e00", "#999933", "#8c8c8c")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star", "pentagon")
CLUSTERS = (
    *("#5b8fc7", "#ee7733", "#44aa99", "#cc6677", "#ddcc77"),
    *("#bb66aa", "#88ccee", "#999933", "#9988dd", "#aa7744"),
)
STRATEGIES = (
    *("#e69f00", "#56b4e9", "#cc79a7", "#2fb58c", "#a79be0"),
    *("#ddcc77", "#e8825a", "#88ccbb", "#b08a5e", "#7f9fd6"),
)
TONES = {
    "good": ("#009e73", "#44aa66", "#117755"),
    "helped": ("#56b4e9", "#4477aa", "#88ccee"),
    "mixed": ("#e69f00", "#ddcc77", "#999933"),
    "poor": ("#d55e00", "#cc6677", "#aa3355"),
    "neutral": ("#a79be0", "#cc79a7", "#aa7744", "#44aa99", "#aa4499"),
}
# Cells are pale and their ink is dark, whether the page is light or dark.
PALE, INK = "#eef1f5", "#111111"
SHADES = [[0, PALE], [1, "#56a4dc"]]
SIGNED_SHADES = [[0, "#ee8f4d"], [0.5, PALE], [1, "#56a4dc"]]
_AXIS = {"automargin": True, "gridcolor": "rgba(140,140,140,0.2)", "zeroline": False}
_LAYOUT = {
    "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "traceorder": "normal"},
    "modebar": {"orientation": "v"},
    "hoverlabel": {"align": "left"},
    "template": {"layout": {"xaxis": _AXIS, "yaxis": _AXIS, "colorway": SERIES}},
}


def figure(traces: Iterable[Trace], height: int = 340, **layout: Any) -> go.Figure:
    """A figure from plain dictionaries. Plotly's checks are slow, so only tests run them."""
    data = list(traces)
    margin = _margin(layout, len(data)) | layout.pop("margin", {})
    layout = {**_LAYOUT, "height": height, "margin": margin, **layout}
    return go.Figure(data, layout, _validate=False)


def _margin(layout: Mapping[str, Any], traces: int) -> dict[str, int]:
    """The room that axes and legend usually need. Plotly finds more, but draws twice to do so."""
    x_axis, y_axis = layout.get("xaxis", {}), layout.get("yaxis", {})
    letters = max(map(len, y_axis.get("ticktext", ())), default=2)
    has_legend = layout.get("showlegend", traces > 1)
    return {
        "l": 60 + 5 * min(letters, 22) if y_axis.get("visible", True) else 12,
        "r": _TOOLBAR_WIDTH if has_legend else 14,
        "t": 44 if has_legend else 30,
        "b": 64 if x_axis.get("visible", True) else 12,
    }


def plain(text: object, most: int | None = None) -> str:
    """Users' text, made inert for Plotly, which reads HTML tags and %{...} in labels."""
    text = str(text)
    if most and len(text) > most:
        text = f"{text[: most // 2]}…{text[-(most // 2) + 1 :]}"
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    return {"title": {"text": plain(title)}, **options}


def named_axis(names: Sequence[object], title: str = "", most: int = 60, **more: Any) -> Trace:
    """An axis with `names` at 0, 1, ...; at most `most` are printed.

    Positions, not categories: Plotly would read "10-1" as a date and merge "007" with "7".
    """
    ticks = list(range(0, len(names), max(1, -(-len(names) // most))))
    labels = [plain(names[i], 32) for i in ticks]
    ticked = {"tickmode": "array", "tickvals": ticks, "ticktext": labels, "showgrid": False}
    return axis(title, **{"type": "linear", **ticked, **more})


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def cluster_colour(cluster: int) -> str:
    """The colour of a cluster, numbered from 1."""
    return CLUSTERS[(cluster - 1) % len(CLUSTERS)]


def strategy_colour(strategy: int) -> str:
    """The colour of a strategy, numbered from 1."""
    return STRATEGIES[(strategy - 1) % len(STRATEGIES)]


def series_style(position: int) -> Trace:
    """Colour and marker of the nth series, so that colour is never the only cue.

    Each is a little thinner than the one before, so series that coincide all stay visible.
    """
    colour, size = SERIES[position % len(SERIES)], (13, 8, 7, 6)[position % 4]
    marker = {"color": colour, "symbol": SYMBOLS[position % len(SYMBOLS)], "size": size}
    return {"line": {"color": colour, "width": size / 3.5}, "marker": marker}


def label_colours(bands: Mapping[str, str]) -> dict[str, str]:
    """Each label's colour, from its tone."""
    colours, taken = {SKIPPED: "#b0b0b0", STOPPED: "#808080"}, Counter[str]()
    for label, tone in bands.items():
        colours[label] = TONES[tone][taken[tone] % len(TONES[tone])]
        taken[tone] += 1
    return colours


def strategy_colours(strategies: pd.DataFrame) -> dict[str, str]:
    """Each strategy's colour, by its name in `Study.strategy_table`."""
    return label_colours({}) | {name: strategy_colour(j) for j, name in strategies["name"].items()}


def level_line(y: float, text: str) -> dict[str, Any]:
    """Layout for a dashed horizontal line, such as a threshold."""
    line = {"color": GREY, "dash": "dash", "width": 1}
    label = {"text": plain(text), "textposition": "start", "font": {"size": 11}}
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y}
    return {"shapes": [{**across, "line": line, "label": label}]}


def heatmap(
    table: pd.DataFrame,
    x_title: str = "",
    y_title: str = "",
    form: str = ",.0f",
    shade: pd.DataFrame | None = None,
    top: float | None = None,
    height: int | None = None,
) -> go.Figure:
    """A table with its numbers printed, shaded from 0 to `top` by them or by `shade`."""
    values = table.to_numpy(dtype=float)
    shades = values if shade is None else shade.to_numpy(dtype=float)
    trace = {
        "type": "heatmap",
        "z": np.where(np.isnan(values), np.nan, np.nan_to_num(shades)),
        "text": [["" if np.isnan(v) else format(v, f"z{form}") for v in row] for row in values],
        "texttemplate": "%{text}",
        "textfont": {"size": 12, "color": INK},
        "hoverinfo": "skip",
        "colorscale": SHADES,
        "zmin": 0,
        "zmax": top or float(np.nanmax(shades, initial=1e-9)),
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    return figure(
        [trace],
        height or min(700, 110 + 38 * len(table)),
        xaxis=named_axis(list(table.columns), x_title),
        yaxis=named_axis(list(table.index), y_title, autorange="reversed"),
    )
