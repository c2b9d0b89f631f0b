"""A class at a glance, and one student's path. Both show each student's own outcomes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from analytics.strategies.cohort import Cohort
from analytics.strategies.help import level_results
from analytics.theme import (
    GREY,
    TONES,
    Trace,
    faded,
    figure,
    label_colours,
    named_axis,
    plain,
    strategy_colours,
)
from analytics.wording import count, level_words

MOST_LEVELS = 200  # more would be under four pixels each
_DIP = 0.28  # of a band
RESULTS = (
    ("Solved at once", "square", faded(TONES["good"][0], 0.55)),
    ("Solved after more tries", "circle", TONES["mixed"][0]),
    ("Solved with help", "diamond", TONES["helped"][0]),
    ("Not solved", "x", TONES["poor"][0]),
    ("Played, no outcome", "square-open", GREY),
)


def grid_figure(cohort: Cohort, students: Sequence[str]) -> go.Figure:
    """Students x levels. A mark's `customdata` is its student's position in `students`."""
    results, names = level_results(cohort.only(students)), cohort.names[list(students)].to_dict()
    played = np.unique(results["level"].cat.codes)
    results = results[
        results["level"].cat.codes >= played[-MOST_LEVELS:].min(initial=len(cohort.levels))
    ]
    title = (
        f"The last {MOST_LEVELS} of {len(played):,} levels"
        if len(played) > MOST_LEVELS
        else "Level"
    )
    solved = results["solved"]
    cases = [solved.isna(), solved == 0, results["helped"], results["tries"] > 1]
    kind = np.select(cases, [4, 3, 2, 1], 0)
    levels = results["level"].cat.remove_unused_categories()
    row = pd.Index(students).get_indexer(results["student"])
    size = float(np.clip(750 / max(len(levels.cat.categories), 1), 4, 13))
    at_once = results[kind == 0].assign(row=row[kind == 0], x=levels.cat.codes[kind == 0])
    traces = [_runs(at_once, names)] if len(at_once) else []
    for i, (name, symbol, colour) in list(enumerate(RESULTS))[1:]:
        own = results[kind == i]
        hover = [
            f"{plain(names[r.student])}, {plain(level_words(r.level))}<br>"
            f"{name} ({count(r.tries, 'try', 'tries')})"
            for r in own.itertuples()
        ]
        trace = {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": levels.cat.codes.to_numpy()[kind == i],
            "y": row[kind == i],
            "customdata": row[kind == i].tolist(),
            "marker": {"symbol": symbol, "color": colour, "size": size},
            "hovertext": hover,
            "hoverinfo": "text",
        }
        traces += [trace] if len(own) else []
    width = len(levels.cat.categories)
    return figure(
        traces,
        130 + 18 * len(students),
        xaxis=named_axis(list(levels.cat.categories), title, 16, range=[-1, width]),
        yaxis=named_axis(list(names.values()), most=100, range=[len(students) - 0.3, -0.7]),
        legend={"orientation": "h", "y": 1, "yanchor": "bottom", "itemsizing": "constant"},
        showlegend=True,
        barmode="overlay",
        dragmode=False,
    )


def _runs(at_once: pd.DataFrame, names: dict[str, str]) -> Trace:
    """A bar per run of levels solved at once: most marks are these, and marks are slow to draw."""
    at_once = at_once.sort_values(["row", "x"])
    starts = (at_once["row"].diff() != 0) | (at_once["x"].diff() != 1)
    runs = at_once[starts].assign(length=at_once.groupby(starts.cumsum()).size().to_numpy())
    name, _, colour = RESULTS[0]
    hover = [
        f"{plain(names[r.student])}<br>{name}: {count(r.length, 'level')}, from {plain(r.level)}"
        for r in runs.itertuples()
    ]
    return {
        "type": "bar",
        "orientation": "h",
        "name": name,
        "base": runs["x"].to_numpy() - 0.45,
        "x": runs["length"].to_numpy() - 0.1,
        "y": runs["row"].to_numpy(),
        "width": 0.5,
        "customdata": runs["row"].tolist(),
        "marker": {"color": colour},
        "hovertext": hover,
        "hoverinfo": "text",
    }


def path_figure(cohort: Cohort, story: pd.DataFrame) -> go.Figure:
    """Every attempt of `student_story` as played, by its strategy or else by its own label."""
    if len(cohort.strategies):
        own = pd.Series(cohort.strategy_names(story["strategy"]))
        bands, colours = list(own.cat.categories), strategy_colours(cohort.strategies)
    else:
        own, bands, colours = story["own_label"], list(cohort.bands), label_colours(cohort.bands)
    # In a long game the marks overlap, so those of failures lie a little lower.
    y = own.cat.codes.to_numpy() + _DIP * (story["outcome"] == 0).to_numpy()
    hover = [
        f"{plain(level_words(r.level, opening=True))}, try {r.attempt}: {r.result}<br>"
        f"{plain(r.did, 90)}"
        for r in story.itertuples()
    ]
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "y": y,
        "line": {"color": faded(GREY, 0.3), "width": 1},
        "marker": {
            "color": [colours[label] for label in own],
            "symbol": story["outcome"].map({1.0: "circle", 0.0: "x"}).fillna("square").tolist(),
            "size": float(np.clip(1200 / len(story), 6, 10)),
        },
        "hovertext": hover,
        "hoverinfo": "text",
    }
    return figure(
        [trace],
        110 + 50 * len(bands),
        xaxis=named_axis(list(story["level"]), "Level of each attempt", 14),
        yaxis=named_axis(bands, range=[len(bands) - 0.5, -0.5], showgrid=True),
        dragmode=False,
    )
