"""How well each cluster comes back when the students are drawn again."""

import numpy as np

from analytics.clustering import ALGORITHMS
from analytics.strategies.results import LevelFit, Solution
from analytics.strategies.settings import Settings
from analytics.strategies.sweep import encode, pattern_index, training_patterns
from analytics.tasks import task_seed
from analytics.validity.recovery import best_jaccard


def stability(
    fit: LevelFit, solution: Solution, X: np.ndarray, students: np.ndarray, settings: Settings
) -> np.ndarray:
    """Return each cluster's mean Jaccard overlap with its best match, over resamples of students.

    X is the raw training attempts x `fit.variables`, with a code in `students` for each. A
    resample draws students with replacement and repeats the solution's algorithm, k and theta.
    """
    index = pattern_index(fit, encode(fit, X))
    if (index < 0).any():
        raise ValueError("X holds attempts that the level was not fitted on.")
    data, algorithm = training_patterns(fit), ALGORITHMS[solution.algorithm]
    names, student = np.unique(students, return_inverse=True)
    seed = task_seed(settings.seed, fit.level, "stability")
    rng = np.random.default_rng(seed)
    total = np.zeros(solution.labels.max() + 1)
    for resample in range(settings.resamples):
        draws = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
        weights = np.bincount(index, draws[student], len(data))
        drawn = np.flatnonzero(weights)
        sample = data.take(drawn, weights[drawn])
        k = min(solution.k, len(sample))
        [again] = algorithm.solve(sample, [k], (seed + resample) % 2**32, solution.theta)
        total += best_jaccard(solution.labels[drawn], again.labels, sample.weights, len(total))
    return total / settings.resamples
