"""How often detectors flag the unobserved clips of each level and cluster."""

import numpy as np
import pandas as pd

from analytics.detectors.results import Detection, flag_column
from analytics.strategies.criteria import mean_intervals

FEWEST_STUDENTS = 5
"""A share over fewer students is left out: it would be noise, or a verdict on single children."""
_ATTEMPT = ["student", "level", "attempt", "attempt_events"]


def placed_clips(
    detection: Detection, assignments: pd.DataFrame, events: pd.Series
) -> pd.DataFrame:
    """Return the applied clips that fall in one of `assignments`, each with its `cluster`.

    `events` is each attempt's size. An attempt whose size has changed since the detectors were
    applied is no longer the same attempt, so its clips are left out.
    """
    if detection.fields is None:
        return pd.DataFrame(columns=[*_ATTEMPT, "cluster"])
    attempts = assignments.assign(attempt_events=events)[[*_ATTEMPT, "cluster"]]
    return detection.applied.merge(attempts.astype({"student": str, "level": str}), on=_ATTEMPT)


def flagged_shares(clips: pd.DataFrame, labels: list[str], by: str) -> pd.DataFrame:
    """Per label and value of `by`: the share of clips flagged, with an interval over students.

    The interval says how the flags would vary with other students, not whether they are right.
    """
    clips = clips.dropna(subset=by)
    columns = ["label", by, "share", "low", "high", "clips", "students"]
    if clips.empty or not labels:
        return pd.DataFrame(columns=columns)
    students, groups = pd.factorize(clips["student"])[0], np.asarray(clips[by].tolist())
    shares = {
        label: mean_intervals(clips[flag_column(label)].to_numpy(float), students, groups)
        for label in labels
    }
    table = pd.concat(shares).reset_index().set_axis(columns, axis=1)
    return table[table["students"] >= FEWEST_STUDENTS].reset_index(drop=True)
