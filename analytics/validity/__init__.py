"""How good, how alike and how stable clusters are: functions of arrays."""

from analytics.validity.agreement import adjusted_rand, cohen_kappa, kappa, matched_table
from analytics.validity.recovery import best_jaccard
from analytics.validity.separation import dbi, silhouette

__all__ = [
    "adjusted_rand",
    "best_jaccard",
    "cohen_kappa",
    "dbi",
    "kappa",
    "matched_table",
    "silhouette",
]
