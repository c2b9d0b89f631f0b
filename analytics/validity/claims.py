"""Keeping many claims to one error rate."""

import numpy as np


def holm(p: np.ndarray) -> np.ndarray:
    """Return p-values corrected for their number by Holm's method. NaN stays and is not counted."""
    order = np.argsort(p, kind="stable")[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected
