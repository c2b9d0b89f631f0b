"""Keep the user's cluster names and labels when clusters are found again."""

from dataclasses import replace

import pandas as pd

from analytics.study.model import Study
from analytics.wording import level_words

SAME_CLUSTER = 0.75
"""The Jaccard index, over attempts in both studies, from which two clusters count as one."""


def carry_names(old: Study, new: Study) -> tuple[Study, list[str]]:
    """Give `new` the names of the matching clusters of `old`; list the names left behind."""
    clustered, lost = dict(new.clustered), []
    for level, before in old.clustered.items():
        named = {c: own for c, own in enumerate(before.clusters) if own.name or own.label}
        if not named or clustered.get(level) is before:
            continue
        overlap = pd.DataFrame()
        if level in clustered:
            pairs = _members(old, level).merge(_members(new, level), on=["student", "attempt"])
            both = pd.crosstab(pairs["cluster_x"], pairs["cluster_y"])
            either = -both.sub(both.sum(axis=1), axis=0) + both.sum()
            overlap = (both / either).drop(columns=-1, errors="ignore")
        for c, own in named.items():
            if c not in overlap.index or not overlap.loc[c].max() >= SAME_CLUSTER:
                lost.append(f"“{own.name or own.label}” on {level_words(level)}")
                continue
            clusters, match = list(clustered[level].clusters), overlap.loc[c].idxmax()
            clusters[match] = replace(clusters[match], name=own.name, label=own.label)
            clustered[level] = replace(clustered[level], clusters=tuple(clusters))
    return replace(new, clustered=clustered), lost


def _members(study: Study, level: str) -> pd.DataFrame:
    keys = study.attempts.table.iloc[study.attempts.rows[level]][["student", "attempt"]]
    return keys.astype({"student": str}).assign(cluster=study.clustered[level].members)
