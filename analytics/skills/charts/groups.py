"""Figures of the groups that games fall into by their skill scores."""

import numpy as np
import plotly.graph_objects as go

from analytics.skills.groups import STABLE, Groups
from analytics.theme import (
    ACCENT,
    GREY,
    SYMBOLS,
    Trace,
    axis,
    cluster_colour,
    figure,
    level_line,
    named_axis,
)

MOST_POINTS = 3000
_HOLDS_95 = np.sqrt(-2 * np.log(0.05))  # standard deviations, in two dimensions


def _style(group: int) -> Trace:
    colour = cluster_colour(group + 1)
    marker = {"color": colour, "symbol": SYMBOLS[group % len(SYMBOLS)], "size": 10}
    return {"type": "scatter", "line": {"color": colour, "width": 2}, "marker": marker}


def profiles_figure(groups: Groups, skills: list[str]) -> go.Figure:
    traces = [
        {
            **_style(group),
            "mode": "lines+markers",
            "name": f"Group {group + 1} ({size:,})",
            "x": np.arange(len(skills)),
            "y": groups.profiles[group],
            "customdata": groups.centers[group],
            "hovertemplate": "Mean score %{customdata:.1f}",
        }
        for group, size in enumerate(groups.sizes)
    ]
    ends = {"tickvals": [0, 1], "ticktext": ["Lowest group", "Highest group"]}
    return figure(traces, xaxis=named_axis(skills), yaxis=axis("Mean score", **ends))


def stability_figure(groups: Groups) -> go.Figure:
    table = groups.stability
    below = {"array": table["k"] * 0, "arrayminus": table["kappa"] - table["lowest"], "color": GREY}
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": table["k"],
        "y": table["kappa"],
        "error_y": {"symmetric": False, "thickness": 1, **below},
        "marker": {"color": ACCENT, "size": np.where(table["k"] == groups.k, 16, 7)},
        "hovertemplate": "k = %{x}: kappa %{y:.2f}<extra></extra>",
    }
    across, up = axis("Number of groups (k)", dtick=1), axis("Agreement of runs", range=[0, 1.06])
    return figure([trace], 300, xaxis=across, yaxis=up, **level_line(STABLE, "Stable"))


def widest(scores: np.ndarray) -> tuple[int, int]:
    """The two skills whose scores vary most; one skill twice if it is alone."""
    order = np.argsort(-scores.var(axis=0), kind="stable")
    return int(order[0]), int(order[1 % len(order)])


def mixture_figure(
    groups: Groups,
    scores: np.ndarray,
    skills: list[str],
    pair: tuple[int, int],
    iteration: int = -1,
) -> go.Figure:
    """Games on two skills, coloured by a blend of their memberships, in 95% ellipses."""
    mixture, axes = groups.mixture, list(pair)
    shown = scores[:: -(-len(scores) // MOST_POINTS)]
    shares = mixture.memberships(shown, iteration)
    inks = np.array([list(bytes.fromhex(cluster_colour(g + 1)[1:])) for g in range(groups.k)])
    likeliest = shares.argmax(axis=1)
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "showlegend": False,
            "x": shown[:, pair[0]],
            "y": shown[:, pair[1]],
            "text": [f"Group {g + 1}: {p[g]:.0%}" for g, p in zip(likeliest, shares, strict=True)],
            "hovertemplate": "%{text}<extra></extra>",
            "marker": {
                "color": [f"rgb({r:.0f},{g:.0f},{b:.0f})" for r, g, b in shares @ inks],
                "symbol": [SYMBOLS[group % len(SYMBOLS)] for group in likeliest],
                "size": 8,
            },
        }
    ]
    turn = np.linspace(0, 2 * np.pi, 61)
    for group in range(groups.k):
        spreads, directions = np.linalg.eigh(mixture.covariances[iteration, group][axes][:, axes])
        ring = directions * np.sqrt(spreads.clip(0)) @ [np.cos(turn), np.sin(turn)]
        x, y = mixture.means[iteration, group, axes][:, None] + _HOLDS_95 * ring
        outline = {"mode": "lines", "name": f"Group {group + 1}", "hoverinfo": "name"}
        traces.append({**_style(group), **outline, "x": x, "y": y})
    across, up = (
        axis(f"{skills[i]} score", range=[low - 0.15 * span, low + 1.15 * span])
        for i in pair
        for low, span in [(scores[:, i].min(), max(np.ptp(scores[:, i]), 1))]
    )
    return figure(traces, 440, xaxis=across, yaxis=up)


def fit_figure(groups: Groups, iteration: int = -1) -> go.Figure:
    """The mixture's log likelihood over the iterations of EM."""
    fits = groups.mixture.log_likelihood
    sizes = np.full(len(fits), 4)
    sizes[iteration] = 14
    trace = {"type": "scatter", "mode": "lines+markers", "y": fits}
    trace["marker"] = {"color": ACCENT, "size": sizes}
    across = axis("Iteration", dtick=max(1, len(fits) // 6))
    return figure([trace], 440, xaxis=across, yaxis=axis("Fit (log likelihood per game)"))
