"""Scoring students on a proficiency network, and calibrating its levels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.errors import InputError
from analytics.logs.files import Source
from analytics.skills.inference import Plan
from analytics.skills.network import Network, graded, read_network
from analytics.skills.reading import key
from analytics.skills.results import Results, read_results
from analytics.skills.states import check_scores, score_table
from analytics.tasks import Progress
from analytics.wording import count, listing

MOST_ROUNDS = 60
MOST_SHIFT = 0.75
"""How far calibration may move the mean difficulty of a skill's levels. High is 0.97."""
MOST_WORK = 50_000_000_000
"""The most table cells that scoring may fill, over all students and rounds of calibration."""
_CELLS_AT_ONCE = 2_000_000
_PRIOR_SD = np.array([1.5, 0.75])  # of a difficulty and of the log of a step, about those given


class Scorer:
    """Results laid out for inference on a network. Levels that are not in it are ignored."""

    def __init__(self, results: Results, network: Network) -> None:
        self.network, self.outcomes = network, len(results.outcomes)
        codes, names = pd.factorize(results.rows["level"])
        level = pd.Index(map(key, network.levels["level"])).get_indexer(list(map(key, names)))[
            codes
        ]
        rows = results.rows[level >= 0]
        self.level, self.outcome = level[level >= 0], rows["outcome"].to_numpy(np.int64)
        self.student, students = pd.factorize(rows["student"])
        self.students = pd.DataFrame({"student": pd.Series(students).astype("str")})
        pairs, pair_of = np.unique(network.pairs, axis=0, return_inverse=True)
        self._pair = pair_of[self.level]
        self._scopes = [tuple(dict.fromkeys(pair)) for pair in pairs.tolist()]
        self._plan = Plan([*(scope for scope, _ in network.priors), *self._scopes])

    def check_size(self, calibrate: bool) -> None:
        check_scores(len(self.students), len(self.network.skills), "students")
        most = MOST_WORK // (self._plan.cells * (MOST_ROUNDS if calibrate else 1))
        if len(self.students) > most:
            fix = "Give every difficulty and turn calibration off, drop" if calibrate else "Drop"
            raise InputError(
                f"These skills are so tied to each other that at most {most:,} students can be "
                f"scored, not {len(self.students):,}. {fix} some secondary skills, or use fewer "
                "students."
            )

    def margins(
        self, use: np.ndarray | None = None, progress: Progress | None = None
    ) -> np.ndarray:
        """Students x skills x states, from the levels marked in `use` or from all."""
        chances = self.network.chances(self.outcomes)
        chances = chances if use is None else np.where(use[:, None, None, None], chances, 1.0)
        wanted = [(skill,) for skill in range(len(self.network.skills))]
        parts = []
        for _, found in self._passes(chances, wanted):
            parts.append(np.stack(found).transpose(2, 0, 1))
            if progress:
                progress(sum(map(len, parts)), len(self.students))
        return np.concatenate(parts)

    def played(self, marks: np.ndarray) -> np.ndarray:
        """Count each student's levels under each column of `marks` (levels x anything)."""
        shape = (len(self.students), len(marks))
        met = sparse.csr_array((np.ones(len(self.level), int), (self.student, self.level)), shape)
        return met @ marks.astype(int)

    def calibrated(self, progress: Progress | None = None) -> Network:
        """Fit each level's difficulty and step by EM, with normal priors about those given."""
        q = self.network.levels
        given = np.column_stack([q["difficulty"], np.log(q["step"])])
        slope, fitted, h = q["discrimination"].to_numpy(), given.copy(), 1e-3
        skill = self.network.pairs[:, 0]

        def chances(at: np.ndarray) -> np.ndarray:
            return graded(at[:, 0], slope, np.exp(at[:, 1]), outcomes=self.outcomes)

        def merit(at: np.ndarray, counts: np.ndarray) -> np.ndarray:
            prior = (((at - given) / _PRIOR_SD) ** 2).sum(axis=1) / 2
            return (counts * np.log(chances(at))).sum(axis=(1, 2, 3)) - prior

        for done in range(1, MOST_ROUNDS + 1):
            before, counts = fitted.copy(), self._expected(chances(fitted))
            for axis in (0, 1) * 4:  # Newton steps, for all levels at once
                low, mid, high = (merit(fitted + s * np.eye(2)[axis], counts) for s in (-h, 0, h))
                bend = np.maximum((2 * mid - low - high) / h**2, _PRIOR_SD[axis] ** -2)
                fitted[:, axis] += np.clip((high - low) / (2 * h) / bend, -0.3, 0.3)
            # Were a skill's levels free to become harder together, solving none could be High.
            shift = np.bincount(skill, fitted[:, 0] - given[:, 0]) / np.maximum(
                np.bincount(skill), 1
            )
            fitted[:, 0] -= (shift - shift.clip(-MOST_SHIFT, MOST_SHIFT))[skill]
            if progress:
                progress(done, MOST_ROUNDS)
            if np.abs(fitted - before).max() < 2e-3:
                break
        difficulty, step = fitted[:, 0].clip(-6, 6), np.exp(fitted[:, 1]).clip(0.01, 10)
        levels = q.assign(difficulty=difficulty.round(3), step=step.round(3))
        return replace(self.network, levels=levels)

    def _expected(self, chances: np.ndarray) -> np.ndarray:
        """The expected number of students behind each cell of `chances`."""
        counts = np.zeros((chances.size // 9, 9))
        for seen, found in self._passes(chances, self._scopes):
            full = [p if p.ndim == 3 else p * np.eye(3)[:, :, None] for p in found]
            counts += seen.T @ np.stack(full).transpose(3, 0, 1, 2).reshape(-1, 9)
        return counts.reshape(chances.shape)

    @cached_property
    def _seen(self) -> sparse.csr_array:
        """Marks, for each student and pair of skills, each level and outcome that was seen."""
        width, levels = len(self._scopes), len(self.network.levels)
        at = (self.student * width + self._pair, self.level * self.outcomes + self.outcome)
        shape = (len(self.students) * width, levels * self.outcomes)
        return sparse.csr_array((np.ones(len(self.level)), at), shape)

    def _passes(
        self, chances: np.ndarray, wanted: Sequence[tuple[int, ...]]
    ) -> Iterator[tuple[sparse.csr_array, list[np.ndarray]]]:
        """Infer a batch of students at a time, which bounds memory."""
        width, logs = len(self._scopes), np.log(chances).reshape(-1, 9)
        batch = max(1, _CELLS_AT_ONCE // (self._plan.cells + 9 * width)) * width
        priors = [np.log(table)[..., None] for _, table in self.network.priors]
        for start in range(0, self._seen.shape[0], batch):
            seen = self._seen[start : start + batch]
            sums = (seen @ logs).reshape(-1, width, 3, 3).transpose(1, 2, 3, 0).copy()
            factors = [
                factor if len(scope) == 2 else np.einsum("iis->is", factor)
                for scope, factor in zip(self._scopes, sums, strict=True)
            ]
            size = sums.shape[-1]
            found = self._plan.posteriors([*priors, *factors], wanted)
            yield seen, [np.broadcast_to(p, (*p.shape[:-1], size)) for p in found]


@dataclass(frozen=True, eq=False)
class Proficiency:
    """`margins` is students x skills x states, by `network`: `given`, or that once calibrated."""

    results: Results
    given: Network
    network: Network
    calibrated: bool
    margins: np.ndarray

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.results, self.network)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Per student and skill: margin, mode, EAP, and the `levels` played that bear on it."""
        table = score_table(self.scorer.students, self.network.skills, self.margins)
        return table.assign(levels=self.scorer.played(self.network.bears_on).ravel())

    @cached_property
    def levels(self) -> pd.DataFrame:
        """The Q-matrix in use, with each level's students and their share of each outcome."""
        counts = np.zeros((len(self.network.levels), len(self.results.outcomes)))
        np.add.at(counts, (self.scorer.level, self.scorer.outcome), 1)
        shares = pd.DataFrame(counts, columns=[f"share_{name}" for name in self.results.outcomes])
        table = self.network.levels.assign(students=counts.sum(axis=1).astype(int))
        if self.calibrated and self.given.rated:
            table.insert(3, "given_difficulty", self.given.levels["difficulty"])
        return table.join(shares.div(table["students"], axis=0))

    def by_student(self) -> "Proficiency":
        """The same, with rows in the order of the ids that they now hold."""
        rows = self.results.rows.sort_values("student", kind="stable", ignore_index=True)
        order = np.argsort(self.scorer.students["student"].to_numpy(), kind="stable")
        return replace(self, results=replace(self.results, rows=rows), margins=self.margins[order])

    @cached_property
    def notes(self) -> tuple[str, ...]:
        notes, q = [*self.results.notes, *self.network.notes], self.levels
        listed = set(map(key, q["level"]))
        if others := [level for level in self.results.levels if key(level) not in listed]:
            notes.append(f"Not in the Q-matrix, so not scored: {listing(others, 10)}.")
        if lost := self.results.rows["student"].nunique() - len(self.margins):
            notes.append(f"No score for {count(lost, 'student')} who played only such levels.")
        if unplayed := q.loc[q["students"] == 0, "level"].tolist():
            notes.append(f"In the Q-matrix, but played by nobody: {listing(unplayed, 10)}.")
        if self.calibrated:
            notes.append(
                "Difficulties were calibrated on these students, so High and Low are relative to "
                "them."
            )
        return tuple(notes)


def score_skills(
    results: Results | Source,
    q_matrix: Network | Source | None = None,
    hierarchy: Source | None = None,
    *,
    calibrate: bool | None = None,
    progress: Progress | None = None,
) -> Proficiency:
    """Score every student on every skill. Levels that a student did not try add nothing.

    Each table is a path or a DataFrame, laid out as docs/skills.md says.

    Parameters
    ----------
    results : each student's outcome on each level.
    q_matrix : the skills that each level needs. Without it, all levels count towards one skill.
    hierarchy : each skill's parent. Without it, the skills are parts of "Overall".
    calibrate : fit the difficulties to these results; by default unless the Q-matrix has them all.
    progress : called with the work done and the total; raise from it to cancel.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import sample_file  # simulated data
    >>> scores = pl.score_skills(sample_file("physics_results_simulated.csv.gz")).scores
    >>> bool(scores["eap"].between(-1, 1).all())
    True
    """
    results = results if isinstance(results, Results) else read_results(results)
    if isinstance(q_matrix, Network):
        given = q_matrix
    else:
        given = read_network(q_matrix, hierarchy, results.levels)
    scorer = Scorer(results, given)
    if not len(scorer.level):
        raise InputError(
            f"No level of the results ({listing(results.levels, 3)}) is in the Q-matrix "
            f"({listing(given.levels['level'], 3)}). Name them alike in both."
        )
    calibrate = not given.rated if calibrate is None else calibrate
    scorer.check_size(calibrate)
    if calibrate:
        scorer.network = scorer.calibrated(progress)
    return Proficiency(results, given, scorer.network, calibrate, scorer.margins(None, progress))
