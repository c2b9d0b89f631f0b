"""What a simulation runs: its cells, algorithms and settings."""

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import Any

from analytics import __version__
from analytics.errors import InputError
from analytics.simulation.generator import CELLS, Cell, Population, check_number
from analytics.strategies.settings import Settings
from analytics.wording import listing

PRESETS = {"playlens": "Playlens's defaults", "dissertation": "the dissertation's settings"}
PUBLISHED_ALGORITHMS = ("kmeans", "som", "rock")
PUBLISHED_STARTS = 2000
MOST_CELLS = 500
MOST_REPLICATES = 5_000
MOST_DATA_SETS = 100_000


@dataclass(frozen=True)
class Design:
    """`replicates` data sets from each cell, each clustered by every algorithm at the true k.

    Under the "dissertation" `preset`, k-means takes `starts` random starts. `search_k` also
    tries the numbers of clusters around the true one, which costs about ten times as much.
    """

    cells: tuple[Cell | Population, ...] = CELLS
    algorithms: tuple[str, ...] = PUBLISHED_ALGORITHMS
    replicates: int = 20
    seed: int = 0
    preset: str = "playlens"
    starts: int = PUBLISHED_STARTS
    search_k: bool = False

    def __post_init__(self) -> None:
        checked = Settings(seed=self.seed, algorithms=self.algorithms)
        object.__setattr__(self, "seed", checked.seed)
        object.__setattr__(self, "algorithms", checked.algorithms)
        object.__setattr__(self, "cells", tuple(dict.fromkeys(self.cells)))
        check_number("The number of cells", len(self.cells), 1, MOST_CELLS)
        check_number("replicates", self.replicates, 1, MOST_REPLICATES, whole=True)
        check_number("starts", self.starts, 1, 20_000, whole=True)
        if len({cell.name for cell in self.cells}) < len(self.cells):
            raise InputError("Two cells have the same name. Rename or remove one.")
        if self.preset not in PRESETS:
            known = listing(PRESETS, joiner="or")
            raise InputError(f"There is no preset {self.preset!r}. Choose {known}.")
        if self.starts != PUBLISHED_STARTS and self.preset != "dissertation":
            raise InputError("The number of starts can be set only under the dissertation preset.")
        if self.data_sets > MOST_DATA_SETS:
            raise InputError(
                f"{self.data_sets:,} data sets are past the limit of {MOST_DATA_SETS:,}. "
                "Ask for fewer cells or replicates."
            )

    @property
    def data_sets(self) -> int:
        return len(self.cells) * self.replicates

    @property
    def settings(self) -> str:
        """The algorithms' settings, in words."""
        starts = f" with {self.starts:,} k-means starts" * (self.starts != PUBLISHED_STARTS)
        return PRESETS[self.preset] + starts

    def identity(self) -> dict[str, Any]:
        """All that decides a data set's result, as JSON values. A run may gain replicates."""
        fields = {"version": __version__, **asdict(self)}
        del fields["replicates"]
        return json.loads(json.dumps(fields, default=int))

    @property
    def key(self) -> str:
        return hashlib.sha256(json.dumps(self.identity()).encode()).hexdigest()[:12]
