"""Carrying a study's strategies on to more play, so that each keeps its meaning and its number."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from analytics.lasting.fitting import Fit
from analytics.lasting.panel import NEW_LEVEL, Panel
from analytics.lasting.questions import Questions
from analytics.lasting.results import Model
from analytics.lasting.search import grown, tolerance

KEPT, KEPT_IF_SPLIT = 0.6, 0.33
"""The Jaccard index, over the earlier attempts, from which a strategy counts as found again. Less
will do where more play has shown more strategies, since an earlier one may have held two."""
_PASSES = 40


@dataclass(frozen=True, eq=False)
class Before:
    """`chances` (attempts x k) are the earlier `model`'s, for a panel. It had seen the `known`."""

    model: Model
    panel: Panel
    chances: np.ndarray
    known: np.ndarray

    def matched(self, fit: Fit) -> tuple[np.ndarray, float]:
        """A fit's strategies with the earlier ones first, in their order; and the worst overlap."""
        counted = self.known & (self.panel.step == NEW_LEVEL)
        then, now = self.chances[counted].argmax(axis=1), fit.members[counted].argmax(axis=1)
        both = np.bincount(then * fit.k + now, minlength=self.model.k * fit.k).reshape(-1, fit.k)
        overlaps = both / np.maximum(both.sum(axis=0) + both.sum(axis=1)[:, None] - both, 1)
        old, new = linear_sum_assignment(overlaps, maximize=True)
        order = np.concatenate([new, np.setdiff1d(np.arange(fit.k), new)])
        return order, float(overlaps[old, new].min())

    def carried(self, questions: Questions, loads: np.ndarray | None) -> Fit:
        """Fit the earlier levels from the earlier strategies, then take in the others."""
        arrived, panel = self.panel.step == NEW_LEVEL, self.panel.arrivals()
        levels = panel.level[panel.pattern][self.known[arrived]]
        window = range(int(levels.min()), int(levels.max()) + 1)
        loads = None if self.model.loads is None else loads
        fit = grown(panel, questions, window, self.chances[arrived], loads)
        return fit.lapsing(self.model.lapses is not None).settle(_PASSES, tolerance(panel))
