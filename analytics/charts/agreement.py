"""How far algorithms agree, and a closer look at one solution."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.charts.tuning import k_axis, k_band
from analytics.strategies.review import title
from analytics.theme import (
    GREY,
    INK,
    Trace,
    axis,
    cluster_colour,
    faded,
    figure,
    level_line,
    named_axis,
    plain,
    series_style,
)

MOST_LEVELS = 300


def kappa_curves(pairs: pd.DataFrame, k: int, least: float) -> go.Figure:
    """Kappa by k for each pair (Table 21a); dotted lines show it on shuffled data."""
    traces = []
    for i, (pair, own) in enumerate(pairs.groupby("pair", sort=False)):
        # Pairs start past the colours that the first algorithms have.
        style = series_style(4 + i)
        line = {"type": "scatter", "x": own["k"].tolist(), "legendgroup": pair}
        traces.append({**line, **style, "name": pair, "y": own["kappa"].to_numpy()})
        dotted = {"line": {**style["line"], "dash": "dot", "width": 1}, "mode": "lines"}
        shuffled = {"name": f"{pair}, shuffled", "y": own["shuffled_kappa"].to_numpy()}
        traces.append({**line, **dotted, **shuffled, "showlegend": False})
    shapes = [*level_line(least, f"{least:.2f}")["shapes"], k_band(k)]
    y_axis = axis("Kappa", range=[min(0, pairs["kappa"].min() - 0.05), 1.05], hoverformat=".2f")
    return figure(traces, xaxis=k_axis(), yaxis=y_axis, shapes=shapes)


def confirmation_figure(table: pd.DataFrame, least: float) -> go.Figure:
    """Each level's kappa between the solution in use and the closest independent one."""
    table = table[:MOST_LEVELS]
    traces = []
    for name, confirmed, style in (("Not confirmed", False, 5), ("Confirmed", True, 0)):
        own = table[table["confirmed"] == confirmed]
        hover = [
            f"Level {plain(row.level)}: {title(row.algorithm)} at k = {row.k}<br>"
            + (
                f"{title(row.closest)}: {row.kappa:.2f}"
                if row.kappa >= -1
                else "nothing to compare"
            )
            for row in own.itertuples()
        ]
        points = {"type": "scatter", "mode": "markers", "name": name, "x": own.index.tolist()}
        marker = series_style(style)["marker"] | {"size": 8}
        text = {"hovertext": hover, "hoverinfo": "text", "cliponaxis": False}
        traces.append({**points, **text, "y": own["kappa"].fillna(0).to_numpy(), "marker": marker})
    x_axis = named_axis(list(table["level"]), "Level, weakest first", 45, range=[-1, len(table)])
    y_axis = axis("Kappa", range=[min(0, table["kappa"].min()), 1.05])
    return figure(traces, xaxis=x_axis, yaxis=y_axis, **level_line(least, f"{least:.2f}"))


def k_flow_figure(moves: pd.DataFrame) -> go.Figure:
    """Attempts flowing between the clusters of one algorithm as k rises."""
    starts = list(zip(moves["k"], moves["cluster"], strict=True))
    ends = list(zip(moves["next_k"], moves["next_cluster"], strict=True))
    nodes = {node: i for i, node in enumerate(sorted({*starts, *ends}))}
    ks = sorted({k for k, _ in nodes})
    trace = {
        "type": "sankey",
        "valueformat": ",.0f",
        "node": {
            "label": [str(cluster) for _, cluster in nodes],
            "color": [cluster_colour(cluster) for _, cluster in nodes],
            "pad": 8,
            "thickness": 12,
            "line": {"width": 0},
        },
        "link": {
            "source": [nodes[node] for node in starts],
            "target": [nodes[node] for node in ends],
            "value": moves["attempts"].tolist(),
            "color": [faded(cluster_colour(cluster), 0.3) for cluster in moves["cluster"]],
        },
    }
    above = {"xref": "paper", "yref": "paper", "y": 1.01, "yanchor": "bottom", "showarrow": False}
    places = np.linspace(0, 1, len(ks))
    titles = [{**above, "x": x, "text": f"k = {k}"} for x, k in zip(places, ks, strict=True)]
    return figure([trace], 400, annotations=titles)


def silhouette_figure(table: pd.DataFrame) -> go.Figure:
    """A bar per pattern, as wide as its attempts."""
    middle = table["attempts"].cumsum() - table["attempts"] / 2
    traces: list[Trace] = [
        {
            "type": "bar",
            "name": f"Cluster {cluster}",
            "x": middle[own.index].to_numpy(),
            "y": own["value"].to_numpy(),
            "width": own["attempts"].to_numpy(),
            "marker": {"color": cluster_colour(int(cluster)), "line": {"width": 0}},
            "hovertemplate": "%{y:.2f}",
        }
        for cluster, own in table.groupby("cluster")
    ]
    mean = float(np.average(table["value"].fillna(0), weights=table["attempts"]))
    return figure(
        traces,
        barmode="overlay",
        xaxis=axis("Training attempts, by cluster", showgrid=False),
        yaxis=axis("Silhouette (below 0: nearer another cluster)"),
        **level_line(mean, f"mean {mean:.2f}"),
    )


def som_figure(hits: np.ndarray, u_matrix: np.ndarray, clusters: np.ndarray) -> go.Figure:
    """The U-matrix in grey under the hits; `clusters` is each unit's commonest one, from 1."""
    ground = {
        "type": "heatmap",
        "z": u_matrix,
        "colorscale": [[0, "#f5f5f5"], [1, "#555555"]],
        "colorbar": {"title": {"text": "Distance to<br>neighbours"}, "thickness": 12},
        "hoverinfo": "skip",
    }
    traces: list[Trace] = [ground]
    for cluster in np.unique(clusters[hits > 0]):
        rows, columns = np.nonzero((clusters == cluster) & (hits > 0))
        won = hits[rows, columns]
        marker = {"size": 18 + 28 * np.sqrt(won / hits.max()), "line": {"color": GREY, "width": 1}}
        trace = {
            "type": "scatter",
            "mode": "markers+text",
            "name": f"Cluster {cluster}",
            "x": columns,
            "y": rows,
            "text": [f"{n:,.0f}" for n in won],
            "textfont": {"color": INK},
            "marker": {**marker, "color": cluster_colour(int(cluster)), "opacity": 1},
            "hoverinfo": "name+text",
        }
        traces.append(trace)
    hidden = {"visible": False, "range": [-0.5, len(hits) - 0.5], "constrain": "domain"}
    return figure(traces, 460, xaxis=hidden, yaxis={**hidden, "scaleanchor": "x"})
