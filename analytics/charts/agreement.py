"""How far algorithms agree, and a closer look at one solution."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.charts.theme import (
    GREY,
    INK,
    SHADES,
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
from analytics.charts.tuning import k_axis, k_band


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


def glance_figure(pairs: pd.DataFrame, chosen: dict[str, int]) -> go.Figure:
    """The best kappa of any pair on every level and k, with the k in use marked."""
    best = pairs.pivot_table("kappa", "k", "level", "max", sort=False).sort_index()
    levels = [plain(level) for level in best.columns]
    cells = {
        "type": "heatmap",
        "z": best.to_numpy(),
        "y": best.index.tolist(),
        "text": [levels] * len(best),
        "hovertemplate": "Level %{text}, k = %{y}: %{z:.2f}<extra></extra>",
        "hoverongaps": False,
        "colorscale": SHADES,
        "zmin": 0.5,
        "zmax": 1,
        "colorbar": {"title": {"text": "Best kappa"}, "thickness": 12},
        "xgap": 1,
        "ygap": 1,
    }
    marks = {
        "type": "scatter",
        "mode": "markers",
        "name": "k in use",
        "showlegend": True,
        "y": [chosen.get(level) for level in best.columns],
        "marker": {"color": INK, "size": 6, "line": {"color": "#fff", "width": 1}},
        "hoverinfo": "skip",
    }
    x_axis = named_axis(list(best.columns), "Level", 30, range=[-0.5, len(levels) - 0.5])
    return figure([cells, marks], xaxis=x_axis, yaxis=axis("k", dtick=1, showgrid=False))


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
