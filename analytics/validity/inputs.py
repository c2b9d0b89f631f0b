"""Checks on the labels and rows that callers pass."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analytics.errors import InputError


def label_codes(labels: ArrayLike, n: int | None = None) -> tuple[np.ndarray, pd.Index]:
    """Return labels of any kind as codes from 0, and the label that each code stands for."""
    if np.ndim(labels) != 1:
        raise InputError(f"Labels must be one value per row, not of shape {np.shape(labels)}.")
    codes, names = pd.factorize(pd.Series(labels), sort=True, use_na_sentinel=False)
    if n is not None and len(codes) != n:
        raise InputError(f"There are {n:,} rows but {len(codes):,} labels.")
    return codes.astype(np.int64), names


def checked_rows(X: ArrayLike) -> np.ndarray:
    """Return X as a new float64 matrix."""
    try:
        rows = np.array(X, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table of numbers: {error}.") from error
    if rows.ndim != 2:
        raise InputError(f"X must be rows x variables, not of shape {rows.shape}.")
    if not np.isfinite(rows).all():
        raise InputError("X has missing or infinite values. Fill them in or leave those rows out.")
    return rows
