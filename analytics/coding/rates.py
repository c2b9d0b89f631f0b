"""How common each variable is."""

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.coding.attempts import Attempts


def rates(attempts: Attempts, by_level: bool = True) -> pd.DataFrame:
    """Return variables x levels: the share of attempts with each, or a numeric variable's mean.

    Without `by_level` there is one column, "all". A number that is missing is not counted.
    """
    size = len(attempts.table)
    groups = list(attempts.levels) if by_level else ["all"]
    codes = attempts.table["level"].cat.codes.to_numpy() if by_level else np.zeros(size, int)
    member = sparse.csr_array((np.ones(size), (codes, np.arange(size))), (len(groups), size))
    known, missing = attempts.values.copy(), attempts.values.copy()
    known.data, missing.data = np.nan_to_num(known.data), np.isnan(missing.data).astype(np.float32)
    counted = member.sum(axis=1)[:, None] - (member @ missing).toarray()
    means = (member @ known).toarray() / np.where(counted > 0, counted, np.nan)
    return pd.DataFrame(means.T, index=list(attempts.columns), columns=groups)
