"""Can my data be clustered? Data simulated from one level's clusters, at several sizes."""

import numpy as np
from scipy.special import softmax

from analytics.errors import InputError
from analytics.simulation.generator import MOST_ROWS, MOST_VALUES, Population
from analytics.simulation.questions import GOOD, title
from analytics.simulation.results import CEILING, Results
from analytics.strategies.results import LevelFit, Solution
from analytics.wording import level_words

STUDENTS = (15, 30, 60, 120, 250, 500, 1000, 2000)
STEPS = 200


def can_simulate(fit: LevelFit) -> bool:
    """The generator makes 0/1 variables only."""
    return fit.scale is None and fit.swept


def mixture(X: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the rates and shares of the latent classes nearest to some clusters of 0/1 rows.

    Clusters' own means lie too far apart, since each row went where it fits best, and data drawn
    from them would be too easy. So the labels only start a mixture (EM), in which rows are shared.
    """
    X = X.astype(np.float64)
    counts = np.eye(labels.max() + 1)[labels] * weights[:, None]
    rates = np.zeros((counts.shape[1], X.shape[1]))
    for _ in range(STEPS):
        sizes, before = counts.sum(axis=0) + 1, rates
        rates = (counts.T @ X + 0.5) / sizes[:, None]  # half a row each way: no rate is 0 or 1
        if np.abs(rates - before).max() < 1e-4:
            break
        scores = X @ np.log(rates).T + (1 - X) @ np.log1p(-rates).T + np.log(sizes)
        counts = softmax(scores, axis=1) * weights[:, None]
    # Rounded, because seeds are made from these numbers and their last bits vary by machine.
    return rates.round(4).clip(1e-4, 1 - 1e-4), (sizes / sizes.sum()).round(6).clip(1e-6)


def level_cells(fit: LevelFit, solution: Solution) -> tuple[Population, ...]:
    """Return a level's clusters as a cell for each number of students, its own among them.

    Each student makes one attempt, since further attempts by one student tell less than new ones.
    """
    if not can_simulate(fit):
        raise InputError(
            f"{level_words(fit.level, opening=True)} has numeric variables, and the lab simulates "
            "0/1 variables only. Choose another level, or leave those variables out."
        )
    rates, shares = mixture(fit.filled(fit.patterns), fit.weights, solution.labels)
    most = min(MOST_ROWS, MOST_VALUES // rates.shape[1]) - 1
    others = [n for n in STUDENTS if not 0.8 < n / fit.n_students < 1.25]
    numbers = sorted({min(n, most) for n in (*others, fit.n_students)})
    table = tuple(map(tuple, rates))
    return tuple(Population(f"{n:,} students", table, tuple(n * shares), False) for n in numbers)


def forecast_finding(results: Results, fit: LevelFit, algorithm: str) -> str:
    """Say how well `algorithm` should do with the level's students, and how many it needs."""
    means = results.recovery.pivot_table("kappa", "cell", "algorithm", observed=True)
    rows = {cell.name: cell.rows for cell in results.design.cells}
    means.index = [rows[name] for name in means.index]
    own, ceiling = means[algorithm], np.average(means[CEILING], weights=means.index)
    now = own.iloc[np.abs(own.index - fit.n_students).argmin()]
    enough = own[::-1].cummin()[::-1] >= GOOD
    start = (
        f"If the {results.design.cells[0].k} clusters of {level_words(fit.level)} are real, "
        f"{title(algorithm)} should recover them with a kappa of about {now:.2f} from "
        f"{fit.n_students:,} students."
    )
    if enough.all():
        return f"{start} It averages {GOOD:.2f} or more even with {own.index[0]:,} students."
    if enough.any():
        return f"{start} It averages {GOOD:.2f} or more from about {enough.idxmax():,} students."
    if ceiling < GOOD:
        return (
            f"{start} More students would not bring it to {GOOD:.2f}: the clusters overlap so "
            f"much that knowing the true rates gives {ceiling:.2f}. They need more telling "
            "variables."
        )
    return (
        f"{start} It stays below {GOOD:.2f} even with {own.index[-1]:,} students, though knowing "
        f"the true rates gives {ceiling:.2f}. Another algorithm may come closer."
    )
