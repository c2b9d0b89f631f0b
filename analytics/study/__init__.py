"""Studies: analyzing a log, saving and opening the result, and scoring a new cohort."""

from analytics.study.analysis import analyze, force, override, with_strategies
from analytics.study.archive import open_study
from analytics.study.model import Override, Study
from analytics.study.privacy import with_codes
from analytics.study.scoring import cohort_fit, score

__all__ = [
    "Override",
    "Study",
    "analyze",
    "cohort_fit",
    "force",
    "open_study",
    "override",
    "score",
    "with_codes",
    "with_strategies",
]
