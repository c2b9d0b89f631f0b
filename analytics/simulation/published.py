"""The results that the lab is compared with: Tables 18 and 20 of the dissertation."""

from analytics.simulation.design import PUBLISHED_ALGORITHMS
from analytics.simulation.generator import CELLS, Cell, Population

CREDIT = (
    "Fossey (2017), An Evaluation of Clustering Algorithms for Modeling Game-Based Assessment "
    "Work Processes, Table 20"
)

# By k, mean size and variance: k-means, SOM and ROCK, each at p = 0.3, 0.6 and 0.9.
_PERCENT = {
    (4, 50, 9): (93, 100, 100, 90, 93, 96, 0, 35, 100),
    (4, 50, 100): (81, 100, 100, 79, 91, 88, 0, 37, 100),
    (4, 100, 9): (100, 100, 100, 100, 96, 97, 0, 23, 100),
    (4, 100, 100): (100, 100, 100, 100, 92, 94, 0, 24, 100),
    (10, 50, 9): (95, 100, 100, 61, 85, 94, 0, 69, 100),
    (10, 50, 100): (82, 100, 100, 41, 77, 88, 0, 72, 100),
    (10, 100, 9): (100, 100, 100, 91, 89, 96, 0, 16, 100),
    (10, 100, 100): (100, 100, 100, 90, 88, 95, 0, 17, 100),
    (20, 50, 9): (27, 100, 100, 0, 86, 89, 0, 63, 100),
    (20, 50, 100): (12, 100, 100, 0, 72, 85, 0, 64, 100),
    (20, 100, 9): (100, 100, 100, 47, 90, 88, 0, 82, 100),
    (20, 100, 100): (99, 100, 100, 36, 86, 88, 0, 82, 100),
    (35, 50, 9): (0, 98, 81, 0, 89, 75, 0, 99, 100),
    (35, 50, 100): (0, 98, 90, 0, 78, 75, 0, 99, 100),
    (35, 100, 9): (None, 100, None, None, 100, None, None, 100, None),
    (35, 100, 100): (None, 90, None, None, 80, None, None, 100, None),
}
_UNFINISHED = {
    Cell(35, 50, 9, 0.3): 397,
    Cell(35, 50, 100, 0.3): 391,
    Cell(35, 50, 100, 0.9): 230,
}


def published(cell: Cell | Population, algorithm: str) -> tuple[int, int] | None:
    """Return the percentage of data sets with kappa >= 0.80 and their number, if published."""
    if not isinstance(cell, Cell) or cell not in CELLS or algorithm not in PUBLISHED_ALGORITHMS:
        return None
    row = _PERCENT[cell.k, cell.mean_size, int(cell.size_variance)]
    percent = row[3 * PUBLISHED_ALGORITHMS.index(algorithm) + (0.3, 0.6, 0.9).index(cell.p)]
    return None if percent is None else (percent, _UNFINISHED.get(cell, 400))
