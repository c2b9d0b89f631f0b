"""Patterns: how often each occurs, who shows it, and real occurrences on a timeline."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.sequences.contrast import ALPHA
from analytics.sequences.result import PatternStudy
from analytics.theme import GREY, SERIES, SYMBOLS, Trace, axis, faded, figure, plain

_UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1))
_MOST_DOTS = 60


def hatch(shape: str) -> Trace:
    """Faint lines over a bar's colour, so that colour is not the only cue."""
    return {"shape": shape, "fillmode": "overlay", "fgcolor": "#ffffff", "solidity": 0.12}


def _verdict(effect: float, p: float) -> str:
    parts = [f"effect size {abs(effect):.1f}"] * bool(np.isfinite(effect))
    parts += ["may be chance"] * bool(p > ALPHA)
    return f"  <i>({'; '.join(parts)})</i>" if parts else ""


def ranking_figure(study: PatternStudy, shown: pd.DataFrame, selected: int = -1) -> go.Figure:
    """Bars for some rows of `study.patterns`. A click anywhere on one gives its row."""
    y = np.arange(len(shown))
    names = [f"<b>{plain(text, 110)}</b>" for text in shown["pattern"]]
    if study.comparison:
        bars = dict(enumerate((shown["rate_first"], shown["rate_second"])))
        verdicts = map(_verdict, shown["effect_size"], shown["p_corrected"])
        names = [name + verdict for name, verdict in zip(names, verdicts, strict=True)]
    else:
        bars = {0: shown["support"] / study.n_sequences}
    top = 1.1 * max(float(np.max(rates.to_numpy(), initial=0.01)) for rates in bars.values())
    traces: list[Trace] = [
        {
            "type": "bar",
            "orientation": "h",
            "x": rates.to_numpy(),
            "y": y + 0.24 * side + 0.04,
            "width": 0.22,
            "name": plain(study.sides[side], 60),
            "showlegend": study.comparison is not None,
            "marker": {"color": SERIES[side], "pattern": hatch("/" * side)},
            "texttemplate": "%{x:.0%}",
            "textposition": "outside",
            "constraintext": "none",
            "hoverinfo": "skip",
            "unselected": {"marker": {"opacity": 1}},
        }
        for side, rates in bars.items()
    ]
    rows = {
        "type": "bar",
        "orientation": "h",
        "x": [top] * len(y),
        "y": y,
        "width": 0.94,
        "customdata": shown.index.tolist(),
        "marker": {"color": [faded(GREY, 0.16 * (row == selected)) for row in shown.index]},
        "hovertemplate": "Click to see it in the log<extra></extra>",
        "showlegend": False,
    }
    left = {"x": 0, "xanchor": "left", "showarrow": False, "font": {"size": 13}}
    return figure(
        [rows, *traces],
        100 + (62 if study.comparison else 48) * len(y),
        barmode="overlay",
        annotations=[{**left, "y": i - 0.26, "text": name} for i, name in enumerate(names)],
        xaxis=axis(f"Share of {study.noun}s", tickformat=".0%", range=[0, top], fixedrange=True),
        yaxis={"visible": False, "range": [len(y) - 0.5, -0.5], "fixedrange": True},
    )


def rates_figure(study: PatternStudy, row: int) -> go.Figure:
    """A dot for each group or student: does a difference rest on all of them, or on a few?"""
    rates = study.rates(row)
    unit = rates.columns[1]
    traces: list[Trace] = []
    many = rates["side"].value_counts().max() > _MOST_DOTS
    for side, own in rates.groupby("side"):
        trace: Trace = {"name": plain(study.sides[side], 60), "marker": {"color": SERIES[side]}}
        if many:
            tenths = np.bincount((own["rate"] * 10).round().astype(int), minlength=11) / len(own)
            trace["marker"]["pattern"] = hatch("/" * side)
            trace |= {"type": "bar", "x": np.arange(11) / 10, "y": tenths}
            trace["hovertemplate"] = f"%{{y:.0%}} of {unit}s<extra></extra>"
        else:
            trace["marker"] |= {"size": 12, "symbol": SYMBOLS[side], "opacity": 0.8}
            rank = own["rate"].rank(method="first").to_numpy() - 1
            trace |= {"type": "scatter", "mode": "markers+text" if len(own) < 6 else "markers"}
            trace |= {"x": own["rate"].to_numpy(), "y": side + 0.8 * (rank + 0.5) / len(own)}
            trace |= {"text": [plain(n, 30) for n in own[unit]], "textposition": "middle right"}
            trace["hovertemplate"] = "%{text}: %{x:.0%}<extra></extra>"
        traces.append(trace)
    title = f"Share of {study.noun}s that have the pattern, for each {unit}"
    return figure(
        traces,
        260,
        showlegend=study.comparison is not None,
        xaxis=axis(title, tickformat=".0%", range=[-0.06, 1.06]),
        yaxis=axis(f"Share of {unit}s", tickformat=".0%")
        if many
        else {"visible": False, "autorange": "reversed"},
    )


def timeline_figure(study: PatternStudy, events: pd.DataFrame, by_time: bool = True) -> go.Figure:
    """A line for each sequence of `study.occurrences`, with the pattern's events numbered."""
    line = pd.Series(pd.factorize(events["sequence"])[0])
    by_time = by_time and study.activity.timed
    x = events["time"] if by_time else line.groupby(line).cumcount()
    x = x - x.where(events["match"] > 0).groupby(line).transform("min")
    title, view = "Events from the start of the pattern", {}
    if by_time:
        # Events far from the pattern would squeeze it into a point; zooming out shows them.
        span = x[events["match"] > 0].max() or x.abs().max() or 1
        name, size = next((unit for unit in _UNITS if span >= 2 * unit[1]), _UNITS[-1])
        view = {"range": [(max(x.min(), -span / 2) - span / 20) / size, 1.3 * span / size]}
        x, title = x / size, f"{name.capitalize()} from the start of the pattern"
    told = [
        "<br>".join(plain(part, 70) for part in (e.event, e.student, e.resource, when) if part)
        for e, when in zip(events.itertuples(), clock(study, events["time"]), strict=True)
    ]
    points = pd.DataFrame({"x": x, "y": line, "told": told, "match": events["match"]})
    # Matched events that nearly coincide stay readable.
    points["y"] += np.where(points["match"] > 0, np.where(points["match"] % 2, -0.14, 0.14), 0)

    def dots(own: pd.DataFrame, name: str, **more: object) -> Trace:
        where = {"x": own["x"].to_numpy(), "y": own["y"].to_numpy(), "name": name}
        hover = {"hovertext": own["told"].tolist(), "hoverinfo": "text"}
        return {"type": "scatter", "mode": "markers", **where, **hover, **more}

    traces = [dots(points[points["match"] == 0], "Other events", marker={"color": GREY})]
    for side, name in enumerate(study.sides if study.comparison else ("",)):
        own = points[(points["match"] > 0) & (events["side"] == name)]
        marker = {"color": SERIES[side], "size": 18, "symbol": SYMBOLS[side]}
        numbers = {"text": own["match"].astype(str).tolist(), "mode": "markers+text"}
        ink = {"color": "#111111" if side else "#ffffff", "size": 11}
        traces.append(
            dots(own, plain(name or "The pattern", 60), marker=marker, textfont=ink, **numbers)
        )
    labels = [plain(_owner(study, own), 44) for _, own in events.groupby(line)]
    ticks = {"tickmode": "array", "tickvals": list(range(len(labels))), "ticktext": labels}
    return figure(
        traces,
        110 + 42 * len(labels),
        xaxis=axis(title, showgrid=False, **view),
        yaxis=axis("", **ticks, range=[len(labels) - 0.5, -0.5], showgrid=True),
    )


def clock(study: PatternStudy, times: pd.Series) -> pd.Series:
    if study.activity.dated:
        return pd.to_datetime(times, unit="s").dt.strftime("%Y-%m-%d %H:%M:%S")
    return times.map("{:.1f} s".format, na_action="ignore").astype("str").fillna("")


def _owner(study: PatternStudy, events: pd.DataFrame) -> str:
    first, cut = events.iloc[0], study.settings.cut
    if cut in ("task", "resource"):
        return f"{first['group']} · {first['resource']}"
    who = first["group" if cut == "group-session" else "student"]
    if cut == "attempt":
        return f"{who} · {first['level']}" if "level" in study.activity.columns else who
    return f"{who} · {clock(study, events['time'][:1]).iloc[0][:10]}"
