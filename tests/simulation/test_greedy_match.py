"""Why SOM and ROCK pass more often here than in Table 20: its script matched clusters greedily.

`python -m tests.simulation.test_greedy_match` prints both ways of matching side by side.
"""

import numpy as np
import pytest

from analytics.simulation import CELLS, generate
from analytics.simulation.published import published
from analytics.simulation.replicate import as_published
from analytics.tasks import task_seed
from analytics.validity import cohen_kappa, kappa


def greedy_kappa(labels, truth):
    """Each true cluster in turn takes the unmatched cluster that holds most of its rows."""
    table = np.zeros((max(labels.max(), truth.max()) + 1,) * 2)
    np.add.at(table, (labels, truth), 1)
    free = sorted(range(len(table)), key=lambda row: tuple(-table[row]))
    order = []
    for column in range(len(table)):
        free.sort(key=lambda row: -table[row, column])
        order.append(free.pop(0))
    return cohen_kappa(table[order])


def test_the_greedy_match_can_spoil_a_solution_that_joins_two_clusters():
    truth = np.repeat([0, 1, 2], [10, 30, 20])
    labels = np.repeat([0, 1, 2], [40, 15, 5])
    assert kappa(labels, truth) == pytest.approx((45 * 60 - 1550) / (3600 - 1550))
    assert greedy_kappa(labels, truth) < 0.1


def main(replicates=40, seed=1):
    print("| k = 10 | Best match | Greedy match | Published |\n|---|---|---|---|")
    for name, p in (("som", 0.3), ("som", 0.6), ("som", 0.9), ("rock", 0.6)):
        rows = []
        for cell in (cell for cell in CELLS if (cell.k, cell.p) == (10, p)):
            for replicate in range(replicates):
                data = generate(cell, seed, replicate)
                labels = as_published(
                    name, data.X, 10, task_seed(seed, "fit", cell.name, replicate)
                )
                passed = [
                    100 * (match(labels, data.truth) >= 0.8) for match in (kappa, greedy_kappa)
                ]
                rows.append([*passed, published(cell, name)[0]])
        means = " | ".join(f"{mean:.0f}" for mean in np.mean(rows, axis=0))
        print(f"| {name}, p = {p} | {means} |", flush=True)


if __name__ == "__main__":
    main()
