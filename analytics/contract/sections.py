"""The parts that a report is made of."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import pandas as pd
import plotly.graph_objects as go

Edition = Literal["teacher", "reviewer"]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Panel:
    """Blocks shown together. A panel with a `key` is one of a `Chooser`'s."""

    title: str
    blocks: tuple["Block", ...]
    key: str = ""


@dataclass(frozen=True)
class Chooser:
    """A menu that shows one row of panels at a time, by their `key`. Without a `label`, all."""

    label: str
    panels: tuple[Panel, ...]


Block: TypeAlias = str | list[str] | pd.DataFrame | go.Figure | Code | Chooser
"""A paragraph, a list, a table, a figure, a piece of code or a menu. All text is plain."""


@dataclass(frozen=True)
class Section:
    title: str
    finding: str
    blocks: tuple[Block, ...] = ()
