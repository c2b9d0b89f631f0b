"""Simulated data for the algorithm benchmarks."""

from pathlib import Path

import numpy as np
import pandas as pd

TABLE_20 = Path(__file__).resolve().parents[1] / "tests" / "reference" / "table20.csv"


def cells() -> pd.DataFrame:
    """Return the 48 cells of Fossey (2017), with the published percentages recovered."""
    return pd.read_csv(TABLE_20)


def cell(k: int, size: int, variance: int, p: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return one data set from a cell of the dissertation's design, and its true clusters."""
    rng = np.random.default_rng([seed, k, size, variance])
    sizes = np.maximum(rng.normal(size, variance**0.5, k).round(), 1)
    rates = np.full((k, 20 * k), 0.05)
    for row in rates:
        row[rng.choice(20 * k, 20, replace=False)] = p
    truth = rng.choice(k, int(sizes.sum()), p=sizes / sizes.sum())
    return (rng.random((len(truth), 20 * k)) < rates[truth]).astype(np.float32), truth


def planted(n: int, width: int, k: int, p: float, seed: int) -> np.ndarray:
    """Return n rows from k clusters, each with its own few variables at rate p over 0.05."""
    rng = np.random.default_rng(seed)
    rates = np.full((k, width), 0.05)
    for row in rates:
        row[rng.choice(width, max(width // 10, 3), replace=False)] = p
    return (rng.random((n, width)) < rates[rng.integers(k, size=n)]).astype(np.float32)
