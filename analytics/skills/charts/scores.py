"""Figures of High, Medium and Low: a class, one student, one game over time, and the network."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.skills import STATES, Network
from analytics.skills.states import MARGIN, mode_counts
from analytics.theme import GREY, INK, Trace, axis, figure, named_axis, plain

COLOURS = {"High": "#3d9bd6", "Medium": "#c9ccd1", "Low": "#e69f00", "Undecided": "#8c8c8c"}
LINES = {"High": ("#2b8acb", "solid"), "Medium": (GREY, "dot"), "Low": ("#e69f00", "dash")}
DIVERGING = [[0, COLOURS["Low"]], [0.5, "#eef1f5"], [1, COLOURS["High"]]]
MOST_PANELS, MOST_STEPS, MOST_ROWS = 12, 2000, 400
_SHARE = {"tickformat": ".0%", "range": [0, 1]}
_EAP_BAR = {"tickvals": [-1, 0, 1], "ticktext": ["Low", "Medium", "High"], "thickness": 12}


def _stacked(shares: pd.DataFrame, title: str) -> go.Figure:
    names = [plain(name) for name in shares.index]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": state,
            "x": values.to_numpy(),
            "y": np.arange(len(shares)),
            "text": [f"{state} {share:.0%}" if share >= 0.1 else "" for share in values],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textfont": {"color": INK},
            "hovertext": names,
            "hovertemplate": f"%{{hovertext}}: {state} %{{x:.0%}}<extra></extra>",
            "marker": {"color": COLOURS[str(state)]},
        }
        for state, values in shares.items()
        if values.any()
    ]
    return figure(
        traces,
        110 + 30 * len(shares),
        barmode="stack",
        xaxis=axis(title, **_SHARE),
        yaxis=named_axis(list(shares.index), most=len(shares), autorange="reversed"),
    )


def class_figure(scores: pd.DataFrame, who: str) -> go.Figure:
    """For each skill, the share of students or games by likeliest state."""
    counts = mode_counts(scores)
    return _stacked(counts.div(counts.sum(axis=1), axis=0), f"Share of {who}, by likeliest level")


def margin_figure(rows: pd.DataFrame) -> go.Figure:
    """One student's chances of High, Medium and Low on each skill."""
    return _stacked(rows.set_index("skill")[MARGIN].set_axis(STATES, axis=1), "Chance")


def glance_figure(scores: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """Everyone's EAP on every skill, weakest first; of very many, an even selection."""
    eap = scores["eap"].to_numpy().reshape(len(names), -1)
    skills = list(scores["skill"][: eap.shape[1]])
    order = np.argsort(eap.mean(axis=1), kind="stable")[:: -(-len(names) // MOST_ROWS)]
    shown = [names[i] for i in order]
    trace = {
        "type": "heatmap",
        "z": eap[order].T.round(2),
        "text": [[plain(name) for name in shown]] * len(skills),
        "hovertemplate": "%{text}: EAP %{z:+.2f}<extra></extra>",
        "colorscale": DIVERGING,
        "zmin": -1,
        "zmax": 1,
        "colorbar": _EAP_BAR,
        "ygap": 2,
    }
    title = "Each column is one player, from the weakest to the strongest"
    title += f" ({len(shown):,} of {len(names):,})" * (len(shown) < len(names))
    return figure(
        [trace],
        170 + 26 * len(skills),
        xaxis=named_axis(shown, title, showticklabels=len(shown) <= 60),
        yaxis=named_axis(skills, most=len(skills), autorange="reversed"),
    )


def course_figure(course: pd.DataFrame, stacked: bool = False) -> go.Figure:
    """One game's probabilities after each response, a panel per skill, as lines or areas."""
    skills = course["skill"].unique()[:MOST_PANELS]
    traces: list[Trace] = []
    layout = {}
    for i, skill in enumerate(skills):
        rows, name = course[course["skill"] == skill], f"{i + 1}" if i else ""
        rows = rows.iloc[::-1].iloc[:: -(-len(rows) // MOST_STEPS)].iloc[::-1]
        band = [1 - (i + 0.86) / len(skills), 1 - i / len(skills)]
        up = axis(tickvals=[0, 0.5, 1], domain=band) | _SHARE
        layout[f"yaxis{name}"] = up | {"title": {"text": plain(skill, 18)}}
        for state in STATES[::-1]:
            colour, dash = LINES[state]
            area = {"stackgroup": f"skill{i}", "fillcolor": COLOURS[state]}
            line = {"color": colour, "dash": dash, "width": 0 if stacked else 2, "shape": "hv"}
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines",
                    "name": state,
                    "legendgroup": state,
                    "legendrank": STATES.index(state),
                    "showlegend": not i,
                    "x": rows["step"].to_numpy(),
                    "y": rows[state.lower()].to_numpy().round(4),
                    "yaxis": f"y{name}",
                    "text": [
                        f"After {plain(r)}" if r else "At the start" for r in rows["response"]
                    ],
                    "hovertemplate": f"%{{text}}: {state} %{{y:.0%}}<extra></extra>",
                    "line": line,
                    **(area if stacked else {}),
                }
            )
    across = axis("Responses so far", anchor=traces[-1]["yaxis"])
    return figure(traces, 110 + 125 * len(skills), xaxis=across, **layout)


def network_figure(network: Network, eap: pd.Series) -> go.Figure:
    """The hierarchy from left to right, each skill coloured by its `eap`.

    A dotted curve joins two skills that share a level.
    """
    skills, parents = network.skills, network.parents
    depth: dict[str, int] = {}
    for skill in skills:
        depth[skill] = max((depth[parent] + 1 for parent in parents[skill]), default=0)
    height: dict[str, float] = {}
    leaves: list[str] = []

    def lay_out(skill: str) -> float:
        below = [lay_out(child) for child in skills if parents[child][:1] == [skill]]
        leaves.extend([] if below else [skill])
        height[skill] = float(np.mean(below)) if below else len(leaves)
        return height[skill]

    for root in (skill for skill in skills if not parents[skill]):
        lay_out(root)
    at = np.array([(depth[skill], height[skill]) for skill in skills], float)
    gap, curve = np.full((1, 2), np.nan), np.linspace(0, 1, 15)[:, None]
    links = [
        np.vstack([at[skills.index(parent)], at[i], gap])
        for i, skill in enumerate(skills)
        for parent in parents[skill]
    ]
    shared = [
        np.vstack([at[a] + curve * (at[b] - at[a]) - np.sin(np.pi * curve) * [bow, 0], gap])
        for a, b in np.unique(np.sort(network.pairs), axis=0)
        if (bow := 0.3 * np.sqrt(abs(at[a, 1] - at[b, 1]) / len(leaves)))
    ]
    traces: list[Trace] = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": np.vstack(paths)[:, 0],
            "y": np.vstack(paths)[:, 1],
            "line": {"color": GREY, **line},
            "hoverinfo": "skip",
        }
        for name, paths, line in (
            ("Is part of", links, {"width": 2}),
            ("Share a level", shared, {"width": 0.7, "dash": "dot"}),
        )
        if paths
    ]

    def side(skill: str) -> str:
        """Where a name is clear of the lines."""
        if skill in leaves or not parents[skill]:
            return "middle right" if skill in leaves else "middle left"
        return "bottom left" if height[skill] > height[parents[skill][0]] else "top left"

    levels = network.bears_on.sum(axis=0)
    shade = {"color": eap[skills].to_numpy(), "colorscale": DIVERGING, "cmin": -1, "cmax": 1}
    traces.append(
        {
            "type": "scatter",
            "mode": "markers+text",
            "showlegend": False,
            "x": at[:, 0],
            "y": at[:, 1],
            "text": [f"{plain(skill, 30)} ({n})" for skill, n in zip(skills, levels, strict=True)],
            "textposition": [side(skill) for skill in skills],
            "hovertemplate": "%{text}: EAP %{marker.color:+.2f}<extra></extra>",
            "cliponaxis": False,
            "marker": {
                "size": 22,
                "line": {"color": GREY, "width": 1},
                "colorbar": _EAP_BAR,
                **shade,
            },
        }
    )
    return figure(
        traces,
        max(220, 80 + 42 * len(leaves)),
        xaxis={"visible": False, "range": [-0.5, at[:, 0].max() + 0.9]},
        yaxis={"visible": False, "range": [len(leaves) + 0.6, 0.4]},
    )
