"""Learning from training attempts which questions to ask, and on which levels.

A family of variables becomes a chain of yes/no questions, each asked only if the answers before it
leave it open. The product of their chances is then exactly that of the family's value.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.special import ndtr

from analytics.coding.attempts import Variable
from analytics.lasting.questions import NUMBER, OUT_OF, SCORES, YES_NO, Question, Questions
from analytics.strategies.families import exclusive_groups

MOST_STEPS = 5
"""The most questions that a count is cut into."""
MOST_EVERYWHERE = 200
_MOST_RIVALS = 3000
_USUAL_PRESENCE = 0.6
"""A variable belongs to all levels if it occurs on this share of those that chance would."""


def find_questions(
    values: sparse.csr_array, variables: Sequence[Variable], level: np.ndarray, levels: int
) -> Questions:
    """Learn the questions from training attempts (`values` is attempts x `variables`)."""
    by_column = values.tocsc()
    present = sparse.csr_array(values > 0, dtype=np.float32)
    member = sparse.csr_array(
        (np.ones(len(level)), (level, np.arange(len(level)))), (levels, len(level))
    )
    seen, sizes = sparse.csc_array(member @ present), np.bincount(level, minlength=levels)
    questions = _binary_questions(variables, present, seen, sizes)
    for j, variable in enumerate(variables):
        if variable.numeric:
            cells = by_column[:, [j]].toarray().ravel()
            questions += _numeric_questions(j, variable, cells)
    table = np.array(questions, np.float64).reshape(-1, len(Question._fields))
    columns = table[:, 0].astype(np.intp)
    where = seen[:, columns].tocoo()
    shared = _belongs_everywhere(seen, sizes)[columns] | (table[:, 1] != YES_NO)
    commonest = np.argsort(-seen.sum(axis=0)[columns] * shared, kind="stable")[:MOST_EVERYWHERE]
    shared = np.sort(commonest[shared[commonest]])
    all_levels = (np.arange(levels + 1)[:, None] * len(table) + shared).ravel()
    cells = np.union1d(where.row.astype(np.int64) * len(table) + where.col, all_levels)
    on, asked = np.divmod(cells, max(len(table), 1))
    knots = np.zeros((len(table), len(SCORES)))
    for q in np.flatnonzero(table[:, 1] == NUMBER):
        knots[q] = np.nanquantile(by_column[:, [columns[q]]].toarray().astype(float), ndtr(SCORES))
    return Questions(table, np.searchsorted(on, np.arange(levels + 2)), asked, knots)


def _belongs_everywhere(seen: sparse.csc_array, sizes: np.ndarray) -> np.ndarray:
    """Mark the variables whose absence from a level is chance, and so tells about its students."""
    rates = seen.sum(axis=0) / max(sizes.sum(), 1)
    distinct, times = np.unique(sizes, return_counts=True)
    expected = (1 - (1 - rates[:, None]) ** distinct) @ times
    return (np.diff(seen.indptr) >= _USUAL_PRESENCE * expected) & (rates > 0)


def _binary_questions(
    variables: Sequence[Variable],
    present: sparse.csr_array,
    seen: sparse.csc_array,
    sizes: np.ndarray,
) -> list[Question]:
    """Ask a count's steps in turn, and a choice's values from the rarest."""
    totals = seen.sum(axis=0)
    families = defaultdict(list)
    for j, variable in enumerate(variables):
        if not variable.numeric and totals[j]:
            families[variable.rule, variable.family].append(j)
    choices, steps, free = [], [], defaultdict(list)
    for (rule, name), columns in families.items():
        first = variables[columns[0]]
        if first.kind in ("choice", "number") or any(_is_bin(variables[j]) for j in columns):
            choices.append(columns)
        else:
            free[rule if name != rule else ""].append(columns[0])
            steps += [Question(j, parent=i) for i, j in pairwise(columns)]
    for firsts in map(np.array, free.values()):
        if len(firsts) > _MOST_RIVALS:
            choices += [[j] for j in firsts]
            continue
        own = sparse.diags_array(np.maximum(sizes, 1) ** -0.5) @ seen[:, firsts]
        together = (present[:, firsts].T @ present[:, firsts]).toarray()
        choices += [
            firsts[group].tolist() for group in exclusive_groups(together, (own.T @ own).toarray())
        ]
    questions = [
        Question(j, rivals=number if len(columns) > 1 else -1)
        for number, columns in enumerate(choices)
        for j in sorted(columns, key=lambda j: totals[j])
    ]
    return questions + steps


def _is_bin(variable: Variable) -> bool:
    return variable.tally is not None and variable.tally.high < np.inf


def _numeric_questions(column: int, variable: Variable, cells: np.ndarray) -> list[Question]:
    numbers = cells[np.isfinite(cells)].astype(float)
    distinct = np.unique(numbers)
    if len(distinct) < 2:
        return []
    if variable.kind == "correct":
        return [Question(column, OUT_OF)]
    # A bell curve would collapse onto the commonest of a few whole numbers.
    lumpy = np.unique(numbers, return_counts=True)[1].max() > 0.1 * len(numbers)
    if variable.kind == "count" or lumpy:
        bars = _steps(numbers, distinct)
        parents = [(-1, 0.0), *((column, bar) for bar in bars)]
        return [Question(column, YES_NO, bar, *p) for bar, p in zip(bars, parents, strict=False)]
    return [Question(column, NUMBER)]


def _steps(numbers: np.ndarray, distinct: np.ndarray) -> list[float]:
    """Bars that cut numbers into bins of about equal size, the least value in a bin of its own."""
    above = numbers[numbers > distinct[0]]
    shares = np.arange(MOST_STEPS) / MOST_STEPS
    lows = np.unique(np.quantile(above, [*shares, 0.93], method="higher"))
    return ((lows + distinct[np.searchsorted(distinct, lows) - 1]) / 2).tolist()
