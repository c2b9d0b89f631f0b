"""Variables that say nothing about play: they only restate the try number, level or outcome."""

from collections import defaultdict

import numpy as np
from scipy import sparse

from analytics.coding.attempts import Attempts

TRY, LEVEL, OUTCOME = (f"only restates the {what}" for what in ("try number", "level", "outcome"))
_MOST_TRIES = 30  # later tries count as one
_FEWEST = 6
"""Attempts on each side, without which any variable matches something."""
_EXPLAINED = 0.95
"""The share of a variable's variance that the try number must explain."""
_MISMATCHES = 0.005
"""The share of attempts in which a copy of the outcome may differ from it."""
_BY_CHANCE = 1e-3


def restating(attempts: Attempts, training: np.ndarray) -> dict[str, str]:
    """Return the reason for each such variable, judged on the attempts that `training` marks.

    The outcome is judged over the whole game, since on one level the right move is the outcome.
    """
    table, values = attempts.table[training], attempts.values[np.flatnonzero(training)]
    level = table["level"].cat.codes.to_numpy()
    tries = np.minimum(table["attempt"].to_numpy(), _MOST_TRIES) - 1
    found = {
        LEVEL: _constant_on_levels(values, level),
        TRY: _told_by_try(attempts, values, level, tries),
        OUTCOME: _parts_outcomes(values, table["outcome"].to_numpy()),
    }
    return {
        attempts.variables[j].name: reason
        for reason, marked in reversed(found.items())
        for j in np.flatnonzero(marked)
    }


def _moments(values: sparse.csr_array, group: np.ndarray) -> list[sparse.csr_array]:
    """Return the sums, the sums of squares and the missing cells (groups x variables)."""
    shape = (group.max(initial=0) + 1, len(group))
    member = sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))), shape)
    cells = np.nan_to_num(values.data).astype(float)
    parts = (cells, cells**2, np.isnan(values.data).astype(float))
    return [
        member @ sparse.csr_array((part, values.indices, values.indptr), values.shape)
        for part in parts
    ]


def _constant_on_levels(values: sparse.csr_array, level: np.ndarray) -> np.ndarray:
    sums, squares, gaps = _moments(values, level)
    sizes, cells = np.bincount(level), sums.tocoo()
    if not cells.nnz or np.count_nonzero(sizes >= _FEWEST) < 2:
        return np.zeros(values.shape[1], bool)
    known = sizes[cells.row] - gaps[cells.row, cells.col]
    between = np.bincount(cells.col, cells.data**2 / known, values.shape[1])
    total, n = squares.sum(axis=0), np.maximum(len(level) - gaps.sum(axis=0), 1)
    varies = total - sums.sum(axis=0) ** 2 / n > 1e-9 * total
    return varies & (total - between <= 1e-9 * total)


def _told_by_try(
    attempts: Attempts, values: sparse.csr_array, level: np.ndarray, tries: np.ndarray
) -> np.ndarray:
    """Compare each variable with the tries of the levels on which it occurs."""
    sums, squares, gaps = (part.toarray() for part in _moments(values, tries))
    if len(sums) < 2:
        return np.zeros(values.shape[1], bool)
    by_level = sparse.csr_array((np.ones(len(level)), (tries, level)))
    _, occurs, unknown = _moments(values, level)
    n = (by_level @ ((occurs + unknown) > 0)).toarray() - gaps
    everyone = np.maximum(n.sum(axis=0), 1)
    usual = sums.sum(axis=0) ** 2 / everyone
    between, spread = (sums**2 / np.maximum(n, 1)).sum(axis=0) - usual, squares.sum(axis=0) - usual
    retried = (n >= _FEWEST).sum(axis=0) >= 2
    told = retried & (spread > 1e-9 * usual) & (between >= _EXPLAINED * spread)

    # A counter in the values' names keeps each to one try, though not every such try has it.
    home, seen = squares.argmax(axis=0), squares.sum(axis=0)
    share = n[home, np.arange(len(home))] / everyone
    confined = (squares > 0).sum(axis=0) == 1
    striking = confined & (share ** np.minimum(seen, everyone) < _BY_CHANCE)
    rules = defaultdict(list)
    for j, variable in enumerate(attempts.variables):
        rules[variable.rule].append(j)
    for own in map(np.array, rules.values()):
        elsewhere = home[own] != np.bincount(home[own], seen[own]).argmax()
        counter = seen[own][elsewhere & striking[own]].sum() >= _FEWEST
        later = squares[1:, own].sum(axis=0)
        if counter and later[confined[own]].sum() >= later.sum() / 3:
            told[own[confined[own]]] = True
    return told


def _parts_outcomes(values: sparse.csr_array, outcome: np.ndarray) -> np.ndarray:
    """Mark the variables on which one threshold parts the solved attempts from the rest."""
    judged = np.flatnonzero(np.isfinite(outcome))
    solved, found = outcome[judged] == 1, np.zeros(values.shape[1], bool)
    fewer = min(solved.sum(), (~solved).sum())
    if fewer < _FEWEST:
        return found
    by_variable = values[judged].tocsc()
    for j in np.flatnonzero(np.diff(by_variable.indptr) >= 0.9 * fewer):
        cells = by_variable[:, [j]].toarray().ravel()
        won, lost = cells[solved & ~np.isnan(cells)], cells[~solved & ~np.isnan(cells)]
        if min(len(won), len(lost)) >= _FEWEST:
            low, high = sorted((won, lost), key=np.mean)
            edge = np.quantile(low, 1 - _MISMATCHES, method="higher")
            found[j] = np.mean(high <= edge) <= _MISMATCHES
    return found
