"""Clusters against the outcome, or against a score from the side table."""

import pandas as pd

from analytics.strategies.criteria import mean_intervals
from analytics.study.model import Study

OUTCOME = "Share solved"


def criteria(study: Study) -> list[str]:
    scores = study.attempts.students.select_dtypes("number").columns
    return [OUTCOME] * study.attempts.has_outcome + list(scores)


def criterion_table(study: Study, level: str, criterion: str) -> pd.DataFrame:
    """Per cluster (from 1) of one level: name, mean, low, high, attempts and students."""
    own = study.assignments.iloc[study.attempts.rows[level]].dropna(subset="cluster")
    if criterion == OUTCOME:
        values = own["outcome"]
    else:
        # A student's score counts once in a cluster, however many attempts they have there.
        own = own.drop_duplicates(["student", "cluster"])
        values = study.attempts.students[criterion].reindex(own["student"])
    students, clusters = own["student"].cat.codes.to_numpy(), own["cluster"].to_numpy(dtype=int)
    means = mean_intervals(values.to_numpy(dtype=float), students, clusters)
    return means.join(study.clusters.loc[level, "name"])


def criterion_finding(means: pd.DataFrame, criterion: str) -> str:
    if len(means) < 2:
        return f"Too few clusters have a value for “{criterion}” to compare them."
    form = ".0%" if criterion == OUTCOME else ".3g"
    low, high = means.loc[means["mean"].idxmin()], means.loc[means["mean"].idxmax()]
    apart = means["high"].min() < means["low"].max()
    return (
        f"{criterion} runs from {low['mean']:{form}} (cluster {low.name}) to "
        f"{high['mean']:{form}} (cluster {high.name}). "
        + ("Some clusters clearly differ." if apart else "All the intervals overlap.")
    )
