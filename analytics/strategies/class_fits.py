"""What a paper reports about one level's latent classes."""

import numpy as np
from scipy.special import entr, softmax

from analytics.clustering.latent_search import log_joint
from analytics.strategies.families import items
from analytics.strategies.level_data import LevelData
from analytics.strategies.results import ClassFit, LevelFit, Solution


def _answers(fit: LevelFit, data: LevelData) -> np.ndarray:
    data = data.on(fit.variables)
    return items(fit.families, fit.telling, fit.scaled(data.X), data.X, data.trials)


def class_fits(fit: LevelFit, data: LevelData, holdout: np.ndarray) -> tuple[ClassFit, ...]:
    """Return the figures for one class, and for each k that latent classes reached."""
    models = [solution.model for solution in fit.solutions if solution.algorithm == "latent"]
    if not models:
        return ()
    answers = _answers(fit, data)
    known = answers.any(axis=1)
    training, held = known & ~holdout, known & holdout
    yes, no = np.split(answers[training].sum(axis=0, dtype=float), 2)
    one = {"rates": ((yes + 0.5) / (yes + no + 1))[None], "shares": np.ones(1)}
    # A question that is asked twice helps to find the classes, but is no second observation.
    asked = len(yes) - len(fit.telling)
    answers[:, asked : len(yes)] = answers[:, len(yes) + asked :] = 0
    found = []
    for model in (one, *models):
        joint, k = log_joint(model, answers), len(model["shares"])
        each = np.logaddexp.reduce(joint, axis=1)
        doubt = entr(np.exp(joint[training] - each[training, None])).sum()
        entropy = 1 - doubt / (training.sum() * np.log(k)) if k > 1 else np.nan
        held_out = each[held].mean() if held.any() else np.nan
        found.append(
            ClassFit(
                k, float(each[training].sum()), k * (asked + 1) - 1, float(entropy), float(held_out)
            )
        )
    return tuple(found)


def class_chances(fit: LevelFit, solution: Solution, data: LevelData) -> np.ndarray:
    """Each attempt's probability of each latent class at a solution's k (attempts x k), if any."""
    latent = fit.solution("latent", solution.k)
    if latent is None:
        return np.zeros((len(data), 0), np.float16)
    return softmax(log_joint(latent.model, _answers(fit, data)), axis=1).astype(np.float16)
