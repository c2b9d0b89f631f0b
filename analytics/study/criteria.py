"""Clusters against the outcome, or against a score from the side table."""

import numpy as np
import pandas as pd

from analytics.strategies.criteria import difference_p, mean_intervals
from analytics.study.model import Study
from analytics.tasks import task_seed
from analytics.wording import p_text

OUTCOME = "Share solved"
ALPHA = 0.05


def criteria(study: Study) -> list[str]:
    scores = study.attempts.students.select_dtypes("number").columns
    return [OUTCOME] * study.attempts.has_outcome + list(scores)


def _values(study: Study, level: str, criterion: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The criterion, student and cluster of each of a level's attempts that counts."""
    own = study.assignments.iloc[study.attempts.rows[level]].dropna(subset="cluster")
    if criterion == OUTCOME:
        values = own["outcome"]
    else:
        # A student's score counts once in a cluster, however many attempts they have there.
        own = own.drop_duplicates(["student", "cluster"])
        values = study.attempts.students[criterion].reindex(own["student"])
    students, clusters = own["student"].cat.codes.to_numpy(), own["cluster"].to_numpy(dtype=int)
    return values.to_numpy(dtype=float), students, clusters


def criterion_table(study: Study, level: str, criterion: str) -> pd.DataFrame:
    """Per cluster (from 1) of one level: name, mean, low, high, attempts and students."""
    means = mean_intervals(*_values(study, level, criterion))
    return means.join(study.clusters.loc[level, "name"])


def criterion_finding(study: Study, level: str, criterion: str) -> str:
    means = criterion_table(study, level, criterion)
    if len(means) < 2:
        return f"Too few clusters have a value for “{criterion}” to compare them."
    form = ".0%" if criterion == OUTCOME else ".3g"
    low, high = means.loc[means["mean"].idxmin()], means.loc[means["mean"].idxmax()]
    seed = task_seed(study.settings.seed, level, "criterion")
    p = difference_p(*_values(study, level, criterion), seed)
    verdict = "Some clusters clearly differ" if p <= ALPHA else "Chance could explain the gaps"
    return (
        f"{criterion} runs from {low['mean']:{form}} (cluster {low.name}) to "
        f"{high['mean']:{form}} (cluster {high.name}). {verdict} ({p_text(p)})."
    )
