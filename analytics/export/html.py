"""Sections -> one HTML file that requests nothing."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from analytics.contract.sections import Block, Chooser, Code, Section
from analytics.theme import CONFIG

_KINDS = {
    str: "text",
    list: "list",
    pd.DataFrame: "table",
    go.Figure: "figure",
    Code: "code",
    Chooser: "chooser",
}


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if not isinstance(value, float):
        return str(value)
    return f"{round(value, 12):z.3g}" if abs(value) < 1000 else f"{value:,.1f}"


def _figure_json(figure: go.Figure) -> str:
    return to_json_plotly(figure.to_dict())


def _kind(block: Block) -> str:
    return next(name for kind, name in _KINDS.items() if isinstance(block, kind))


def render(title: str, about: str, sections: Sequence[Section]) -> str:
    environment = Environment(loader=PackageLoader("analytics.export", "."), autoescape=True)
    environment.filters.update(kind=_kind, cell=_cell, figure_json=_figure_json)
    return environment.get_template("report.html").render(
        title=title,
        about=about,
        sections=sections,
        config=json.dumps(CONFIG),
        plotly=get_plotlyjs(),
    )
