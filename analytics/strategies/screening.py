"""Which of a level's variables can be clustered, on what scale, and whether the level can."""

from collections.abc import Sequence

import numpy as np

from analytics.strategies.settings import Settings
from analytics.wording import count


def screen_variables(
    X: np.ndarray, names: Sequence[str], numeric: np.ndarray, rare: int
) -> tuple[list[int], dict[str, str]]:
    """Return the columns to keep, and the reason for dropping each other name."""
    kept, dropped = [], {}
    ones, known = (X == 1).sum(axis=0).tolist(), (~np.isnan(X)).sum(axis=0).tolist()
    for column, (name, seen, n) in enumerate(zip(names, ones, known, strict=True)):
        if numeric[column]:
            values = X[:, column]
            repeats = np.unique(values[np.isfinite(values)], return_counts=True)[1]
            varying = repeats.sum() - repeats.max(initial=0)
            reason = f"varies in {_only(varying)}" if varying <= rare else ""
        elif seen == n > 0:
            reason = "seen in every attempt"
        elif seen <= rare:
            reason = f"seen in {_only(seen)}"
        elif n - seen <= rare:
            reason = f"seen in all but {count(n - seen, 'attempt')}"
        else:
            reason = ""
        if reason:
            dropped[name] = reason
        else:
            kept.append(column)
    return kept, dropped


def scaling(X: np.ndarray, numeric: np.ndarray) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Return the centre and scale of each column; 0/1 columns get 0 and 1, or None if all are.

    A numeric column is divided by two standard deviations, so it weighs as much as a 0/1 variable
    that half the attempts have.
    """
    if not numeric.any():
        return None, None
    center, scale = np.zeros(X.shape[1]), np.ones(X.shape[1])
    for column in np.flatnonzero(numeric):
        values = np.sort(X[:, column]).astype(np.float64)  # sorted, so sums round alike
        values = values[np.isfinite(values)]
        center[column], scale[column] = values.mean(), 2 * values.std()
    return center, scale


def k_range(n_patterns: int, settings: Settings) -> range:
    """Return the values of k to try on a level with this many distinct patterns."""
    limit = int(n_patterns * settings.pattern_share + 1e-9)
    return range(settings.k_min, min(settings.k_max, limit) + 1)


def too_few_attempts(attempts: int, students: int, settings: Settings) -> str:
    """Return why a level has too few students or attempts to cluster, or "" if it has not."""
    for have, need, noun in (
        (students, settings.min_students, "student"),
        (attempts, settings.min_attempts, "attempt"),
    ):
        if have < need:
            return f"Only {count(have, noun)} to learn from; clustering needs {need:,}."
    return ""


def too_little_variety(variables: int, families: int, patterns: int, settings: Settings) -> str:
    """Return why a level's attempts are too alike to cluster, or "" if they are not."""
    if variables < settings.min_variables:
        return (
            f"{count(variables, 'variable varies', 'variables vary')} enough between attempts; "
            f"clustering needs {settings.min_variables:,}."
        )
    if families < min(2, settings.min_variables):
        return "The variables that vary all measure one thing; clustering needs two or more."
    if not k_range(patterns, settings):
        return (
            f"The attempts show only {count(patterns, 'distinct pattern')}, "
            f"too few for {settings.k_min} clusters."
        )
    return ""


def _only(attempts: int) -> str:
    return f"only {count(attempts, 'attempt')}" if attempts else "no attempt"
