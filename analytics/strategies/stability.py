"""How well each cluster comes back when the students are drawn again."""

import numpy as np

from analytics.strategies.level_data import LevelData
from analytics.strategies.results import LevelFit, Solution
from analytics.strategies.settings import Settings
from analytics.strategies.space import Space
from analytics.strategies.sweep import pattern_index
from analytics.tasks import task_seed
from analytics.validity.recovery import best_jaccard


def stability(
    fit: LevelFit, solution: Solution, training: LevelData, settings: Settings
) -> np.ndarray:
    """Return each cluster's mean Jaccard overlap with its best match, over resamples of students.

    A resample draws students with replacement and repeats the solution's algorithm, k and theta.
    """
    data, index = Space.training(fit), pattern_index(fit, training)
    names, student = np.unique(training.students[index >= 0], return_inverse=True)
    index = index[index >= 0]
    seed = task_seed(settings.seed, fit.level, "stability")
    rng = np.random.default_rng(seed)
    total = np.zeros(solution.labels.max() + 1)
    for resample in range(settings.resamples):
        draws = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
        weights = np.bincount(index, draws[student], len(data))
        drawn = np.flatnonzero(weights)
        sample = data.take(drawn, weights[drawn])
        k = min(solution.k, len(sample))
        [again] = sample.solve(solution.algorithm, [k], (seed + resample) % 2**32, solution.theta)
        total += best_jaccard(solution.labels[drawn], again.labels, sample.weights, len(total))
    return total / settings.resamples
