"""Times and orders of actions largely repeat the counts. Which of them say more that lasts?"""

import numpy as np

from analytics.lasting.starts import Starts

STANDARD_ERRORS = 3.0


def lasting_extras(starts: Starts, extra: np.ndarray) -> np.ndarray:
    """Return the columns, of those that `extra` marks, that last beyond what the others explain.

    Each is regressed on the other variables of its attempt, and what is left is compared with what
    is left on the student's level before.
    """
    columns = starts.questions.field("column").astype(np.intp)[starts.questions.everywhere]
    tested, others = starts.shared[:, extra[columns]], starts.shared[:, ~extra[columns]]
    amount = others.sum(axis=1, keepdims=True)
    known = np.hstack([others, amount**2, np.ones_like(amount)])
    left = tested - known @ np.linalg.lstsq(known.T @ known, known.T @ tested)[0]
    products = left * np.roll(left, 1, axis=0)
    products[starts.panel.starts[:-1]] = 0.0
    each = np.add.reduceat(products, starts.panel.starts[:-1])
    lasts = each.sum(axis=0) > STANDARD_ERRORS * each.std(axis=0) * np.sqrt(len(each))
    return np.unique(columns[extra[columns]][lasts])
