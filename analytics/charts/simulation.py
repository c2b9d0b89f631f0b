"""The simulation lab's figures, after the dissertation's Figures 8 to 14."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.charts.tuning import algorithm_style, k_axis, k_band
from analytics.simulation.questions import EVIDENCE, FACTORS, GOOD, title
from analytics.simulation.results import CEILING, Results
from analytics.theme import (
    ACCENT,
    GREY,
    INK,
    SIGNED_SHADES,
    Trace,
    axis,
    faded,
    figure,
    heatmap,
    level_line,
    named_axis,
    plain,
)

_KAPPA = {"range": [-0.05, 1.05], "dtick": 0.2}
_VERDICTS = {
    "under": ("Too few", "#88ccee", "/"),
    "right": ("The true k", "#44aa99", ""),
    "over": ("Too many", "#eeaa66", "."),
}


def _style(algorithm: str) -> Trace:
    if algorithm != CEILING:
        return algorithm_style(algorithm)
    marker = {"color": GREY, "symbol": "line-ew-open", "size": 12}
    return {"line": {"color": GREY, "dash": "dot", "width": 2}, "marker": marker}


def _curve(algorithm: str, x: Iterable[float], y: Iterable[float], **more: object) -> Trace:
    trace = {"type": "scatter", "mode": "lines+markers", "name": title(algorithm)}
    return {**trace, "x": list(x), "y": list(y), **_style(algorithm), **more}


def _algorithms(results: Results) -> list[str]:
    return [*results.design.algorithms, CEILING]


def marginal_figure(results: Results, means: pd.DataFrame, factor: str) -> go.Figure:
    """Figures 8 to 11: mean kappa, with its standard error, against one factor."""
    means, traces = means[means["factor"] == factor], []
    for name in _algorithms(results):
        own = means[means["algorithm"] == name]
        bars = {"array": own["standard_error"].fillna(0).tolist(), "thickness": 1}
        traces.append(_curve(name, own["value"], own["mean_kappa"], error_y=bars))
    across = axis(FACTORS[factor], tickvals=means["value"].unique().tolist(), showgrid=False)
    return figure(traces, 320, xaxis=across, yaxis=axis("Mean kappa", **_KAPPA))


def box_figure(results: Results, cells: Sequence[str]) -> go.Figure:
    """Figure 12: the spread of kappa in some cells."""
    shown = results.recovery[results.recovery["cell"].isin(cells)]
    traces = []
    for name, own in shown.groupby("algorithm", sort=False):
        colour = _style(name)["line"]["color"]
        box: Trace = {"type": "box", "name": title(name), "line": {"color": colour, "width": 1.5}}
        place = [cells.index(cell) for cell in own["cell"]]
        box |= {"x": place, "y": own["kappa"].round(3).tolist(), "hoverinfo": "y+name"}
        traces.append(box | {"marker": {"color": colour, "size": 3}})
    across = named_axis(cells, tickangle=0, range=[-0.5, len(cells) - 0.5])
    across["ticktext"] = [plain(cell).replace(", p", "<br>p") for cell in cells]
    if len(cells) > 6:
        across["ticktext"] = [text.replace(", N", "<br>N") for text in across["ticktext"]]
        across["tickfont"] = {"size": 10}
    up = axis("Kappa with the truth", **_KAPPA)
    return figure(traces, 380, boxmode="group", xaxis=across, yaxis=up, **level_line(GOOD, ""))


def grid_figure(table: pd.DataFrame, form: str, text: pd.DataFrame | None = None) -> go.Figure:
    """Shares with a row for each cell, printed as `text` if that is given."""
    drawn = heatmap(table, form=form, top=1, height=60 + 26 * len(table))
    drawn.layout.xaxis.side, drawn.layout.margin.b = "top", 10
    drawn.layout.yaxis.tickvals = list(range(len(table)))
    drawn.layout.yaxis.ticktext = [plain(cell) for cell in table.index]
    if text is not None:
        drawn.data[0].text = text[table.columns].to_numpy().tolist()
    return drawn


def correlation_figure(table: pd.DataFrame) -> go.Figure:
    """Table 19: correlations, shaded to either side of 0."""
    drawn = grid_figure(table, ".2f")
    drawn.data[0].colorscale, drawn.data[0].zmin = SIGNED_SHADES, -1
    return drawn


def k_figure(accuracy: pd.DataFrame) -> go.Figure:
    """Figure 13: how often each rule's k is too low, right and too high, over some cells."""
    counts = accuracy[list(_VERDICTS)].mul(accuracy["data_sets"], axis=0)
    counts = counts.groupby(accuracy["rule"], sort=False).sum()
    shares, traces = counts.div(counts.sum(axis=1), axis=0), []
    for column, (name, colour, shape) in _VERDICTS.items():
        pattern = {"shape": shape, "solidity": 0.1, "bgcolor": colour, "fgcolor": "white"}
        marker = {"color": colour, "pattern": pattern}
        bar = {"type": "bar", "orientation": "h", "name": name, "marker": marker}
        bar |= {"x": shares[column].tolist(), "y": list(range(len(shares))), "hoverinfo": "x+name"}
        bar |= {"text": [f"{share:.0%}" * (share > 0) for share in shares[column]]}
        traces.append(bar | {"textfont": {"color": INK}, "insidetextanchor": "middle"})
    names = [title(rule) + ", lowest DBI" * (rule != EVIDENCE) for rule in shares.index]
    return figure(
        traces,
        110 + 36 * len(names),
        barmode="stack",
        xaxis=axis("Data sets", tickformat=".0%", range=[0, 1]),
        yaxis=named_axis(names, autorange="reversed"),
    )


def dbi_figure(results: Results, cell: str, replicate: int) -> go.Figure:
    """Figure 14: DBI against k in one data set, with the true k shaded and evidence's marked."""
    dbi, about = (
        table[(table["cell"] == cell) & (table["replicate"] == replicate)]
        for table in (results.dbi, results.data_sets)
    )
    traces = [_curve(a, own["k"], own["dbi"]) for a, own in dbi.groupby("algorithm", sort=False)]
    true = next(each.k for each in results.design.cells if each.name == cell)
    shapes = [k_band(true) | {"name": "True k", "showlegend": True}]
    for k in about["evidence_k"].dropna():
        line = {"type": "line", "yref": "paper", "x0": k, "x1": k, "y0": 0, "y1": 1}
        style = {"color": "#d55e00", "dash": "dash", "width": 2}
        shapes.append(line | {"line": style, "name": "Evidence's k", "showlegend": True})
    return figure(traces, xaxis=k_axis(), yaxis=axis("DBI (lower is tighter)"), shapes=shapes)


def forecast_figure(results: Results, students: int, algorithm: str) -> go.Figure:
    """Mean kappa against the number of students; a band holds 80% of `algorithm`'s data sets."""
    rows = np.array([cell.rows for cell in results.design.cells])
    recovery = results.recovery.assign(students=rows[results.recovery["cell"].cat.codes])
    traces = []
    for name, own in recovery.groupby("algorithm", sort=False):
        kappas = own.groupby("students")["kappa"]
        means = kappas.mean()
        traces.append(_curve(name, means.index, means))
        if name == algorithm:
            edge = pd.concat([kappas.quantile(0.1), kappas.quantile(0.9)[::-1]])
            band: Trace = {"type": "scatter", "mode": "none", "fill": "toself", "hoverinfo": "skip"}
            band |= {"x": edge.index.tolist(), "y": edge.tolist(), "showlegend": False}
            traces.insert(0, band | {"fillcolor": faded(_style(name)["line"]["color"], 0.15)})
    here: Trace = {"type": "scatter", "mode": "lines", "name": f"This level: {students:,} students"}
    here |= {"x": [students] * 2, "y": [0, 1], "hoverinfo": "skip"}
    traces.append(here | {"line": {"color": ACCENT, "dash": "dash", "width": 1}})
    ticks = [int(n) for n in rows if n != students]
    across = axis("Students", type="log", tickvals=ticks, showgrid=False)
    up = axis("Mean kappa with the truth", **_KAPPA)
    return figure(traces, 380, xaxis=across, yaxis=up, **level_line(GOOD, ""))
