"""Dividing a game's levels into two matched half-forms."""

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.skills.proficiency import Proficiency
from analytics.skills.reading import key

MEASURES = ["difficulty", "discrimination", "position", "students"]
_BLOCK = 200  # swaps are sought among this many levels at a time


def half_forms(proficiency: Proficiency) -> pd.DataFrame:
    """Return the played levels, each with its `form`, A or B. The index is the Q-matrix's.

    Levels are dealt out in turn by skill and difficulty. Then two with the same primary skill
    change places for as long as that makes the forms more alike. No student's score is looked at.
    """
    q = proficiency.levels[proficiency.levels["students"] > 0]
    if len(q) < 2:
        raise InputError("Two half-forms need at least two levels that students have played.")
    position = {key(level): i for i, level in enumerate(proficiency.results.levels, start=1)}
    q = q.assign(position=[position[key(level)] for level in q["level"]])
    q = q[["level", "primary", "secondary", *MEASURES]]
    q = q.sort_values(["primary", "secondary", "difficulty", "position"])

    measures = ((q[MEASURES] - q[MEASURES].mean()) / q[MEASURES].std().clip(lower=1e-6)).to_numpy()
    primary = pd.get_dummies(q["primary"]).to_numpy(float)
    secondary = pd.get_dummies(q["secondary"]).to_numpy(float)
    # The last two balance difficulty and position within each skill too.
    features = np.hstack([measures, secondary, *(primary * measures[:, [i]] / 2 for i in (0, 2))])
    side = np.where(np.arange(len(q)) % 2, -1.0, 1.0)
    blocks = [
        rows[start : start + _BLOCK]
        for rows in map(np.flatnonzero, primary.T)
        for start in range(0, len(rows), _BLOCK)
    ]
    gap = side @ features
    while sum(_swap(features, side, gap, rows) for rows in blocks):
        pass
    return q.assign(form=np.where(side > 0, "A", "B")).sort_values("position")


def _swap(features: np.ndarray, side: np.ndarray, gap: np.ndarray, rows: np.ndarray) -> bool:
    """Make the swap among `rows` that most shortens `gap`, the forms' difference, if any does."""
    a, b = rows[side[rows] > 0], rows[side[rows] < 0]
    if not len(a) or not len(b):
        return False
    first, second = gap - 2 * features[a], 2 * features[b]
    after = (first**2).sum(axis=1)[:, None] + 2 * first @ second.T + (second**2).sum(axis=1)
    i, j = np.unravel_index(after.round(9).argmin(), after.shape)
    if after[i, j] > gap @ gap - 1e-6:
        return False
    side[a[i]], side[b[j]], gap[:] = -1, 1, first[i] + second[j]
    return True


def balance(halves: pd.DataFrame) -> pd.DataFrame:
    """The two forms side by side: their levels, their mean measures and their levels by skill."""
    forms = halves.groupby("form")
    names = ["Mean difficulty", "Mean discrimination", "Mean position", "Mean students per level"]
    skills = pd.crosstab(halves["primary"], halves["form"]).rename(index="Levels on {}".format)
    parts = [forms.size().to_frame("Levels").T, forms[MEASURES].mean().T.set_axis(names), skills]
    return pd.concat(parts).add_prefix("Form ").rename_axis(index="measure", columns=None)
