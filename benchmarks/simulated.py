"""Simulated levels for the algorithm benchmarks."""

import numpy as np

from analytics.simulation.generator import Cell, DataSet, generate


def planted(n: int, width: int, k: int, p: float, seed: int) -> DataSet:
    """Return about n rows from k clusters, each with a few variables at rate p over 0.05."""
    cell = Cell(k, max(n // k, 2), 0, p, relevant=max(width // 10, 3), variables=width)
    return generate(cell, seed)


def matrix(data: DataSet) -> np.ndarray:
    """The rows as every peer takes them."""
    return data.X.astype(np.float32)
