"""The group transition map (Figure 22), and the overview of the whole game above it."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.recipe.labels import SKIPPED, STOPPED
from analytics.strategies.callouts import Callout
from analytics.strategies.help import result_words
from analytics.strategies.transitions import Paths, TransitionMap
from analytics.theme import (
    ACCENT,
    GREY,
    INK,
    PALE,
    Trace,
    axis,
    faded,
    figure,
    label_colours,
    named_axis,
    plain,
    series_style,
    strategy_colours,
)
from analytics.wording import count

HEIGHT, HEADER, GAP, NODE_WIDTH = 560, 22, 3, 0.32
"""The map is laid out in pixels, so that headers and gaps suit any number of students."""
THINNEST = 0.1
"""A ribbon of fewer pixels cannot be seen, and a huge cohort has hundreds of them."""
_DIGITS = 60  # across all columns; with more, a count would be wider than its block
_ALONG = np.linspace(0, 1, 9)
_EASED = _ALONG**2 * (3 - 2 * _ALONG)


def band_colours(paths: Paths) -> dict[str, str]:
    cohort = paths.cohort
    by_label = paths.by == "label"
    return label_colours(cohort.bands) if by_label else strategy_colours(cohort.strategies)


def band_layout(*maps: TransitionMap) -> tuple[pd.DataFrame, float]:
    """Each band's top and height, and the pixels for all students. Maps given together align."""
    needs = []
    for found in maps:
        cells = found.nodes.groupby(["label", "step"], observed=True)["students"]
        shares = pd.DataFrame({"share": cells.sum() / len(found.node_of), "nodes": cells.size()})
        needs.append(shares.groupby("label", observed=True).max())
    need = pd.concat(needs).groupby("label", observed=True).max()
    # Labels keep their band even where nobody has them; only unused absences are left out.
    kept = [b for b in maps[0].bands if b in need.index or b not in (SKIPPED, STOPPED)]
    need = need.set_axis(need.index.astype(str)).reindex(kept, fill_value=0)
    fixed = HEADER + GAP * (need["nodes"] + 1)
    scale = max(HEIGHT - fixed.sum(), 240) / need["share"].sum()
    heights = fixed + scale * need["share"]
    return pd.DataFrame({"top": heights.cumsum() - heights, "height": heights}), scale


def map_figure(
    found: TransitionMap,
    callouts: Sequence[Callout] = (),
    selected: int | None = None,
    follow: Sequence[str] = (),
    beside: Sequence[TransitionMap] = (),
) -> go.Figure:
    """Draw a map. A node's `customdata` is its row in `found.nodes`."""
    bands, scale = band_layout(found, *beside)
    unit, cohort = scale / len(found.node_of), found.paths.cohort
    nodes = found.nodes.assign(height=found.nodes["students"] * unit)
    stacked = (nodes["height"] + GAP).groupby([nodes["step"], nodes["label"]], observed=True)
    starts = bands["top"].reindex(nodes["label"]).to_numpy() + HEADER
    nodes["top"] = starts + stacked.cumsum() - nodes["height"] - GAP
    colours = band_colours(found.paths)

    shapes, notes = [], []
    for i, (label, band) in enumerate(bands.iterrows()):
        across = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "line": {"width": 0}}
        shade = {"fillcolor": faded(GREY, 0.03 if i % 2 else 0.1), "layer": "below"}
        shapes.append({**across, **shade, "y0": band["top"], "y1": band["top"] + band["height"]})
        title = f'<span style="color:{colours[str(label)]}">■</span> <b>{plain(label, 60)}</b>'
        corner = {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "top"}
        notes.append({**corner, "y": band["top"], "text": title, "showarrow": False})

    first, last = found.first, found.first + len(found.columns) - 1
    clustered = set(cohort.clusters.index.get_level_values("level"))
    starred = found.paths.by == "label" and not cohort.free_order
    names = [f"{name} *" if starred and name not in clustered else name for name in found.columns]
    title = "First, second, third level played, and so on" if cohort.free_order else "Level"
    if names != list(found.columns):
        title += "   (* no groups were found: each attempt is labelled by itself)"
    x_axis = named_axis(names, title, range=[first - 0.4, last + 0.4], fixedrange=True)
    x_axis["tickvals"] = [first + tick for tick in x_axis["tickvals"]]
    total = float(bands["height"].sum())
    return figure(
        [
            *_ribbons(found, nodes, unit, colours, selected),
            *_nodes(found, nodes, colours, selected),
            *_followed(found, nodes, follow),
        ],
        int(total) + 80 + 40 * bool(follow),
        xaxis=x_axis,
        yaxis={"visible": False, "range": [total, 0], "fixedrange": True},
        shapes=shapes,
        annotations=[*notes, *_letters(callouts, first, last)],
        legend={"orientation": "h", "x": 0, "y": 1.04, "yanchor": "bottom"},
        margin={"t": 60 if follow else 22},
        barmode="overlay",
        hovermode="closest",
        dragmode=False,
    )


def _ribbons(
    found: TransitionMap,
    nodes: pd.DataFrame,
    unit: float,
    colours: dict[str, str],
    selected: int | None,
) -> list[Trace]:
    """One trace per colour: a trace per ribbon takes the browser three times as long."""
    flows = found.flows
    source, target = flows["source"].to_numpy(), flows["target"].to_numpy()
    width, tops = flows["students"] * unit, nodes["top"].to_numpy()
    seen = width.to_numpy() >= THINNEST
    # Flows are sorted by source, then target, so stacking them in order keeps them untwisted.
    leave = (tops[source] + width.groupby(source).cumsum() - width).to_numpy()[:, None]
    enter = (tops[target] + width.groupby(target).cumsum() - width).to_numpy()[:, None]
    x = nodes["step"].to_numpy()[source, None] + NODE_WIDTH / 2 + (1 - NODE_WIDTH) * _ALONG
    y, gap = leave + (enter - leave) * _EASED, np.full((len(flows), 1), np.nan)
    xs = np.hstack([x, x[:, ::-1], gap]).astype(np.float32)
    ys = np.hstack([y, y[:, ::-1] + width.to_numpy()[:, None], gap]).astype(np.float32)

    labels = nodes["label"].to_numpy()
    lit = (source == selected) | (target == selected)
    traces = []
    for label in found.bands:
        for part, opacity in ((~lit, 0.3 if selected is None else 0.1), (lit, 0.65)):
            own = part & seen & (labels[source] == label)
            if own.any():
                outline = {"x": xs[own].ravel(), "y": ys[own].ravel(), "mode": "none"}
                fill = {"fill": "toself", "fillcolor": faded(colours[label], opacity)}
                traces.append({**_SILENT, **outline, **fill})
    hover = [
        f"{count(n, 'student')}<br>{plain(labels[a])} → {plain(labels[b])}"
        for a, b, n in flows[seen].itertuples(index=False)
    ]
    heights = ((leave + enter)[:, 0] + width.to_numpy()) / 2
    middle = {"x": x[seen, len(_ALONG) // 2], "y": heights[seen]}
    return [*traces, {**_SILENT, **_HOVER_ONLY, **middle, "hovertext": hover}]


_MARKS = {
    "solved": "circle",
    "solved with help": "diamond",
    "solved on another try": "triangle-up",
    "not solved": "x",
}
_SILENT = {"type": "scatter", "showlegend": False, "hoverinfo": "skip"}
_HOVER_ONLY = {
    "mode": "none",
    "hoveron": "points",
    "hoverinfo": "text",
    "hoverlabel": {"bgcolor": PALE, "font": {"color": INK}},
}


def _nodes(
    found: TransitionMap, nodes: pd.DataFrame, colours: dict[str, str], selected: int | None
) -> list[Trace]:
    """Bars, since clicks reach Python from bars but not from Sankey nodes."""
    paths = found.paths
    about = paths.cohort.clusters[["name", "trust"]].to_dict("index")
    known = bool(paths.steps["outcome"].notna().any())

    def hover(node: pd.Series) -> str:
        lines = [f"<b>{plain(node.label)}</b>, {plain(paths.place(node.step))}"]
        if node.cluster:
            cluster = about[paths.columns[node.step], node.cluster]
            named = f"{node.cluster}: {plain(cluster['name'])}"
            trust = cluster["trust"]
            lines.append(f"Cluster {named} ({trust})" if trust else f"Answer {named}")
        played = known and node.label not in (SKIPPED, STOPPED)
        lines.append(
            count(node.students, "student") + played * f"; {node.solved:,} solved it at this try"
        )
        return "<br>".join(lines)

    # With one column there are no flows to leave room for, so the blocks say what they are.
    alone = len(paths.columns) == 1

    def caption(node: pd.Series) -> str:
        if not alone:
            fits = node.height >= 11 and len(found.columns) * len(str(node.students)) <= _DIGITS
            return f"{node.students}" if fits else ""
        name = about[paths.columns[0], node.cluster]["name"] if node.cluster else node.label
        return f"{plain(name, 70)}: {count(node.students, 'student')}"

    def bars(own: pd.DataFrame, marker: Trace) -> Trace:
        place = {"x": own["step"].to_numpy(), "base": own["top"].to_numpy()}
        size = {"y": own["height"].to_numpy(), "width": 0.6 if alone else NODE_WIDTH}
        steady = {"unselected": {"marker": {"opacity": 1}}, "showlegend": False}
        return {"type": "bar", **place, **size, **steady, "marker": marker, "hoverinfo": "skip"}

    nodes = nodes.assign(height=nodes["height"].clip(lower=2))
    fills = [colours[label] for label in nodes["label"]]
    traces = [bars(nodes, {"color": fills})]
    if paths.by == "strategy" and nodes["failed"].any():
        part = nodes["height"] * nodes["failed"] / nodes["students"]
        lost = nodes.assign(top=nodes["top"] + nodes["height"] - part, height=part)[part > 0]
        traces.append(bars(lost, {"color": "rgba(255,255,255,0.8)"}))
    # A clear layer on top takes the clicks, and keeps the counts above the pale parts.
    picked = nodes.index == selected
    outline = {"color": np.where(picked, ACCENT, fills).tolist(), "width": np.where(picked, 3, 1)}
    labelled = {
        "text": [caption(node) for node in nodes.itertuples()],
        "textposition": "inside",
        "textangle": 0,
        "constraintext": "none",
        "insidetextanchor": "middle",
        "textfont": {"color": INK, "size": 13 if alone else 11},
        "customdata": nodes.index.tolist(),
        "hovertext": [hover(node) for node in nodes.itertuples()],
        "hoverinfo": "text",
        "hoverlabel": _HOVER_ONLY["hoverlabel"],
    }
    return [*traces, bars(nodes, {"color": "rgba(0,0,0,0)", "line": outline}) | labelled]


def _followed(found: TransitionMap, nodes: pd.DataFrame, follow: Sequence[str]) -> list[Trace]:
    """A line per student; its marks show the student's own outcome, whatever the cluster's."""
    steps, traces = found.paths.steps, []
    students = steps["student"].cat.categories
    for i, student in enumerate(follow):
        if student not in students:
            continue
        visited = nodes.loc[found.node_of[students.get_loc(student)]]
        own = steps[steps["student"] == student].set_index("step").reindex(visited["step"])
        words = result_words(found.paths.cohort, own).where(own["level"].notna(), "absent")
        style, name = series_style(2 * i), found.paths.cohort.names[student]
        symbols = [_MARKS.get(word, "circle-open") for word in words]
        outline = {"color": "#fff", "width": 1}
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": plain(name, 30),
                "showlegend": True,
                "x": visited["step"].to_numpy(),
                "y": (visited["top"] + visited["height"] * (i + 1) / (len(follow) + 1)).to_numpy(),
                "line": {**style["line"], "width": 3, "dash": ("solid", "dot", "dash")[i % 3]},
                "marker": {**style["marker"], "symbol": symbols, "size": 11, "line": outline},
                "hovertext": [f"{plain(name)}: {word}" for word in words],
                "hoverinfo": "text",
                "customdata": visited.index.tolist(),  # a click on a mark opens its block
            }
        )
    return traces


def _letters(callouts: Sequence[Callout], first: int, last: int) -> list[Trace]:
    at: dict[int, list[str]] = {}
    for letter, callout in zip(ascii_uppercase, callouts, strict=False):
        if callout.step is not None and first <= callout.step <= last:
            at.setdefault(callout.step, []).append(letter)
    badge = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False, "bgcolor": ACCENT}
    return [
        {**badge, "x": step, "text": f"<b>{' '.join(letters)}</b>", "font": {"color": "#fff"}}
        for step, letters in at.items()
    ]


def overview_figure(
    paths: Paths, callouts: Sequence[Callout] = (), window: tuple[int, int] | None = None
) -> go.Figure:
    """The share of students with each label in every column; the rest did not play it."""
    counts, colours = paths.counts, band_colours(paths)
    everyone = len(paths.steps["student"].cat.categories)
    # One stepped area per label: a bar per column and label takes the browser far longer.
    edges = np.repeat(np.arange(len(counts) + 1) - 0.5, 2)[1:-1]
    traces: list[Trace] = [
        {
            "type": "scatter",
            "mode": "none",
            "name": plain(label, 40),
            "x": edges,
            "y": np.repeat(stacked.to_numpy() / everyone, 2),
            "line": {"simplify": False},
            "fill": "tonexty",
            "fillcolor": colours[str(label)],
            "hoverinfo": "skip",
        }
        for label, stacked in counts.cumsum(axis=1).items()
    ]
    names = [plain(label) for label in counts]
    hover = [
        f"<b>{plain(paths.place(step))}</b>"
        + "".join(f"<br>{name}: {n:,}" for name, n in zip(names, row, strict=True))
        for step, row in enumerate(counts.to_numpy())
    ]
    traces.append({**_SILENT, **_HOVER_ONLY, "y": np.full(len(hover), 0.5), "hovertext": hover})
    shapes = []
    if window:
        box = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": ACCENT}}
        shapes.append({**box, "x0": window[0] - 0.5, "x1": window[1] + 0.5})
    return figure(
        traces,
        190,
        hovermode="x",
        dragmode=False,
        margin={"l": 44, "t": 56},
        xaxis=named_axis(paths.columns, most=16, range=[-0.5, len(counts) - 0.5], fixedrange=True),
        yaxis=axis("Students", range=[1, 0], showticklabels=False, fixedrange=True, showgrid=False),
        legend={"orientation": "h", "x": 0, "y": 1.2, "yanchor": "bottom", "traceorder": "normal"},
        shapes=shapes,
        annotations=_letters(callouts, 0, len(paths.columns)),
    )
