"""Simulated levels for the algorithm benchmarks."""

from unittest.mock import patch

import numpy as np

from analytics.simulation import generator
from analytics.simulation.generator import Cell, DataSet, generate


def planted(n: int, width: int, k: int, p: float, seed: int) -> DataSet:
    """Return about n rows from k clusters, each with a few variables at rate p over 0.05."""
    # The lab's limit on rows suits ROCK, which is not run on the largest of these.
    with patch.object(generator, "MOST_ROWS", max(n, generator.MOST_ROWS)):
        cell = Cell(k, max(n // k, 2), 0, p, relevant=max(width // 10, 3), variables=width)
        return generate(cell, seed)


def matrix(data: DataSet) -> np.ndarray:
    """The rows as every peer takes them."""
    return data.X.astype(np.float32)
