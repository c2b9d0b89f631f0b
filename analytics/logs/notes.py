"""What reading a log has to say: remarks, warnings, and the rows that it rejected."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analytics.errors import Caution
from analytics.recipe.model import Dates

if TYPE_CHECKING:
    from analytics.logs.table import Table


@dataclass
class Report:
    """`dates` is how the log writes its dates, where that showed."""

    notes: list[str] = field(default_factory=list)
    rejected: list[pd.DataFrame] = field(default_factory=list)
    dates: Dates | None = None

    def warn(self, text: str) -> None:
        self.notes.append(Caution(text))

    def reject(self, table: "Table", keep: np.ndarray, bad: np.ndarray, reason: str) -> None:
        """Record the rows that are `bad` and still kept, and stop keeping them."""
        if len(rows := np.flatnonzero(keep & bad)):
            self.rejected.append(table.reject(rows, reason))
            keep[rows] = False
