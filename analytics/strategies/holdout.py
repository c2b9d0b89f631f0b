"""The students who are kept out of every fit."""

from collections.abc import Sequence

from analytics.strategies.settings import Settings
from analytics.tasks import task_seed


def split_students(students: Sequence[str], settings: Settings) -> frozenset[str]:
    """Return the holdout students: none if there are under `min_students_for_holdout`.

    Students are ranked by a hash of the seed and their id, so order and repeats do not matter,
    and a few more students move few of the others across.
    """
    everyone = set(students)
    if len(everyone) < settings.min_students_for_holdout:
        return frozenset()
    ranked = sorted(everyone, key=lambda name: (task_seed(settings.seed, "holdout", name), name))
    return frozenset(ranked[: min(round(len(ranked) * settings.holdout_share), len(ranked) - 1)])
