"""First guesses at who follows which strategy, from what attempts have in common across levels.

Each guess is attempts x k chances. *Shared* guesses use the questions asked on every level. *Local*
ones compare students over a window of levels, and so serve moves that differ by level.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from analytics.clustering.kernels import random_state
from analytics.clustering.kmeans_kernel import START_PASSES, best_start
from analytics.clustering.patterns import Patterns, nearest
from analytics.lasting.fitting import Fit
from analytics.lasting.questions import NUMBER

_DOUBT, _FIRST_LOAD = 0.1, 0.6
_NEIGHBOURS = (0.7, 0.4)
"""The weights of a student's attempts one and two away, when an attempt is placed."""
_MOST_POINTS, _MOST_COLUMNS, _MOST_DIRECTIONS = 1000, 300, 16
_WINDOW, _MOST_WINDOWS = 6, 16  # levels in one, and windows in all


class Starts:
    """`plain` is the fit with one strategy, so what it leaves over is free of the levels.

    Its panel's attempts are taken to follow each other across levels.
    """

    def __init__(self, plain: Fit, seed: int) -> None:
        self.panel, self.questions, self.rng = (
            plain.panel,
            plain.questions,
            np.random.default_rng(seed),
        )
        panel, model = plain.panel, plain.model()
        asked = self.questions.asked[panel.cell]
        rate, number = model.rates[panel.cell, 0], self.questions.forms[asked] == NUMBER
        # The floor keeps a rare answer from outweighing all the common ones.
        noise = np.where(number, model.variance[asked, 0], rate * (1 - rate) + 0.1)
        left = (panel.yes / panel.trials - rate) / np.sqrt(noise)
        patterns, cells = len(panel.level), len(self.questions.asked)
        self.by_cell = sparse.csr_array((left, panel.cell, panel.bounds), (patterns, cells))
        self._by_question = sparse.csr_array(
            (left, asked, panel.bounds), (patterns, len(self.questions.table))
        )
        self.student, self.level = panel.student, panel.level[panel.pattern]

    @cached_property
    def shared(self) -> np.ndarray:
        """Attempts x the questions asked everywhere: how far each answer is from its level's."""
        return self._by_question[:, self.questions.everywhere].toarray()[self.panel.pattern]

    def _lasting(self, points: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The directions in which an attempt is like the one on the level before, best first."""
        pairs = weights[:-1] * weights[1:] * (self.student[1:] == self.student[:-1])
        both = (points[:-1] * pairs[:, None]).T @ points[1:]
        strengths, directions = np.linalg.eigh(both + both.T)
        return strengths[::-1].clip(1e-9), directions[:, ::-1]

    def _with_neighbours(self, points: np.ndarray) -> np.ndarray:
        total, weight = points.copy(), np.ones(len(points))
        for away, share in enumerate(_NEIGHBOURS, 1):
            same = share * (self.student[away:] == self.student[:-away])
            for into, out_of in (
                (slice(away, None), slice(-away)),
                (slice(-away), slice(away, None)),
            ):
                total[into] += same[:, None] * points[out_of]
                weight[into] += same
        return total / weight[:, None]

    def _grouped(self, points: np.ndarray, k: int, starts: int = 3) -> np.ndarray:
        """Each point's k-means cluster, as chances."""
        sample = points[self.rng.permutation(len(points))[:_MOST_POINTS]]
        if len(sample) < k or not sample.shape[1]:
            return self.rng.dirichlet(np.ones(k), len(points))
        sample = sample + 1e-6 * self.rng.standard_normal(sample.shape)  # k distinct points
        data, state = (
            Patterns(sample, np.ones(len(sample)), False),
            random_state(self.rng.integers(2**31).item()),
        )
        labels = best_start(
            data.sparse, np.arange(len(data)), k, starts, True, START_PASSES, state
        )[0]
        return np.eye(k)[nearest(points, data.centers(labels, k))] * (1 - _DOUBT) + _DOUBT / k

    @cached_property
    def loads(self) -> np.ndarray:
        """A guess at the moods' loads: what goes together in an attempt but not with the next."""
        follows = self.student[1:] == self.student[:-1]
        changes = np.diff(self.shared, axis=0)[follows]
        together = changes.T @ changes
        loads = np.zeros(len(self.questions.table))
        if len(together) > 1:
            np.fill_diagonal(together, 0.0)
            direction = np.linalg.eigh(together)[1][:, -1]
            loads[self.questions.everywhere] = _FIRST_LOAD * direction / np.abs(direction).max()
        return loads

    def shared_groups(self, k: int) -> np.ndarray:
        strengths, directions = self._lasting(self.shared, np.ones(len(self.student)))
        points = self.shared @ (directions[:, :k] * np.sqrt(strengths[:k] / strengths[:1]))
        return self._grouped(self._with_neighbours(points), k)

    def single_groups(self, k: int) -> np.ndarray:
        """Groups of attempts taken one by one, for strategies that hardly last."""
        return self._grouped(self.shared, k, starts=1)

    def shared_splits(self, members: np.ndarray) -> list[np.ndarray]:
        """Split each strategy where its attempts last most unlike, the most promising first."""
        found = []
        for j, weights in enumerate(members.T if self.shared.shape[1] else ()):
            points = self.shared - weights @ self.shared / (weights.sum() + 1e-9)
            strengths, directions = self._lasting(points, weights)
            side = self._with_neighbours(points @ directions[:, :1] * weights[:, None])[:, 0]
            found.append((-strengths[0], j, side > 0))
        return [_split(members, j, side) for _, j, side in sorted(found, key=lambda f: f[:2])]

    def single_splits(self, members: np.ndarray) -> list[np.ndarray]:
        """Split each strategy where its attempts, taken one by one, vary most together."""
        found = []
        for j, weights in enumerate(members.T):
            points = self.shared - weights @ self.shared / (weights.sum() + 1e-9)
            strengths, directions = np.linalg.eigh((points * weights[:, None]).T @ points)
            found.append((-strengths[-1], j, points @ directions[:, -1] > 0))
        return [_split(members, j, side) for _, j, side in sorted(found, key=lambda f: f[:2])]

    @cached_property
    def _windows(self) -> list[tuple[range, np.ndarray, np.ndarray, np.ndarray]]:
        """Runs of levels, each with its students, and the sizes and scores of their differences."""
        levels, found = self.questions.levels, []
        width = min(_WINDOW, max(levels // 3, 2))
        lows = np.linspace(0, max(levels - width, 0), min(-(-levels // width), _MOST_WINDOWS))
        for low in np.unique(lows.astype(int)).tolist():
            rows = np.flatnonzero((self.level >= low) & (self.level < low + width))
            students, place = np.unique(self.student[rows], return_inverse=True)
            played = (np.ones(len(rows)), (place, self.panel.pattern[rows]))
            did = sparse.csr_array(played, (len(students), self.by_cell.shape[0])) @ self.by_cell
            sizes = np.bincount(did.indices, did.data**2)
            telling = np.argsort(-sizes, kind="stable")[
                : min(_MOST_COLUMNS, np.count_nonzero(sizes))
            ]
            if len(students) > 3 and len(telling):
                points = did[:, telling].toarray()
                # Only what goes together across levels counts, not what does within an attempt.
                on = np.searchsorted(self.questions.starts, telling, side="right")
                strengths, directions = np.linalg.eigh((points.T @ points) * (on != on[:, None]))
                scores = points @ directions[:, ::-1][:, :_MOST_DIRECTIONS]
                found.append((range(low, low + width), students, strengths[::-1], scores))
        return found

    def local_groups(self, k: int, count: int) -> list[tuple[range, np.ndarray]]:
        """Group the students of the `count` windows in which k strategies show best."""
        found = [window for window in self._windows if len(window[2]) >= k - 1]
        found.sort(key=lambda window: -window[2][k - 2])
        guesses = []
        for levels, students, _, scores in found[:count]:
            chances = np.full((self.panel.students, k), 1 / k)
            chances[students] = self._grouped(scores[:, :k], k)
            guesses.append((levels, chances[self.student]))
        return guesses


def _split(members: np.ndarray, j: int, side: np.ndarray) -> np.ndarray:
    """Move the share `side` of strategy j's attempts to a new one."""
    share = _DOUBT / 2 + (1 - _DOUBT) * side
    split = np.column_stack([members, members[:, j] * share])
    split[:, j] *= 1 - share
    return split
