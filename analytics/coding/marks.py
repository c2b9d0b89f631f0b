"""Collecting what each rule saw of each event."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from analytics.coding.attempts import Events


class Marks:
    """Builds `Events`. `attempt` is each event's attempt, rising from 0 to `attempts` - 1."""

    def __init__(self, attempt: np.ndarray, attempts: int) -> None:
        self.attempt, self.attempts = attempt, attempts
        self._names: list[str] = []
        self._blocks = [sparse.csr_array((len(attempt), 0), dtype=np.int8)]

    def add(self, names: Sequence[str], rows: np.ndarray, codes: np.ndarray | int = 0) -> int:
        """Give the events `rows`, which rise, the marks `names[codes]`; return the first's id."""
        bounds = np.zeros(len(self.attempt) + 1, np.int32)
        bounds[rows + 1] = 1
        columns = np.broadcast_to(codes, len(rows)).astype(np.int32)
        block = (np.ones(len(rows), np.int8), columns, bounds.cumsum(dtype=np.int32))
        self._blocks.append(sparse.csr_array(block, shape=(len(self.attempt), len(names))))
        self._names += names
        return len(self._names) - len(names)

    def events(self) -> Events:
        starts = np.searchsorted(self.attempt, np.arange(self.attempts + 1)).astype(np.int64)
        marks = sparse.csr_array(sparse.hstack(self._blocks, format="csr", dtype=np.int8))
        return Events(starts, marks, tuple(self._names))
