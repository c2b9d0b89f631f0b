"""What is found about strategies. A study stores these as they are."""

from dataclasses import dataclass, replace

import numpy as np

from analytics.lasting.questions import Questions

COPIES, RESAMPLES = 99, 30
"""The dealt copies behind `Strategies.p_value`, and the resamples of students behind intervals."""


@dataclass(frozen=True, eq=False)
class Model:
    """All that scoring needs, for k strategies.

    `rates` is cells x k, and `variance` questions x k. `first` has each strategy's chance at a
    student's first attempt. `moves` and `lapses` are k x k for a new level and then for a retry:
    from one attempt's strategy to the next one's, and from the strategy held to the one played.
    Without `lapses`, a strategy is always played as itself. `loads` has each question's shift by
    an attempt's mood, if moods are modelled.
    """

    rates: np.ndarray
    variance: np.ndarray
    first: np.ndarray
    moves: np.ndarray
    lapses: np.ndarray | None = None
    loads: np.ndarray | None = None

    @property
    def k(self) -> int:
        return len(self.first)

    def reordered(self, order: np.ndarray) -> "Model":
        both = (slice(None), order[:, None], order)
        lapses = None if self.lapses is None else self.lapses[both]
        rates, variance = self.rates[:, order], self.variance[:, order]
        return Model(rates, variance, self.first[order], self.moves[both], lapses, self.loads)


@dataclass(frozen=True, eq=False)
class StrategyFit:
    """The model with k strategies, and its figures on the training students' `attempts`.

    `parameters` counts a shrunk term by the share of it that the data decide. `gain` is the
    log-likelihood an attempt that a student's past adds to knowing the level. `held_out` is the
    holdout's log-likelihood an attempt, and `held_out_afresh` the same if strategies were drawn
    anew each time. `shares` is each strategy's share of attempts, and `verdict` says why this k is
    or is not chosen.
    """

    model: Model
    attempts: int
    log_likelihood: float
    parameters: float
    entropy: float
    gain: float
    held_out: float
    held_out_afresh: float
    shares: np.ndarray
    verdict: str = ""

    @property
    def k(self) -> int:
        return self.model.k


@dataclass(frozen=True)
class Strategy:
    """How far one strategy can be trusted, and what the user calls it.

    `stability` is the mean Jaccard index when students are resampled. `original` is the name that
    it had in the study that scored this one, or that this one goes on from.
    """

    stability: float
    trust: str
    doubts: tuple[str, ...] = ()
    name: str = ""
    note: str = ""
    original: str = ""


@dataclass(frozen=True)
class Association:
    """How the odds of one move between levels, against staying, go with something else.

    Strategies are numbered from 0. The ratio is for `unit`, such as "2.8 more". `without` and
    `with_it` are the move's chances on either side of it. `p` is corrected for all associations.
    """

    covariate: str
    unit: str
    source: int
    target: int
    odds_ratio: float
    low: float
    high: float
    without: float
    with_it: float
    p_alone: float
    p: float = np.nan


@dataclass(frozen=True, eq=False)
class Members:
    """Every attempt's strategy, in the order of the study's table.

    `chances` (attempts x k) goes by the student's whole play. `so_far` is the likeliest strategy
    (from 0) by their past alone, and `so_far_chance` its probability.
    """

    chances: np.ndarray
    so_far: np.ndarray
    so_far_chance: np.ndarray


@dataclass(frozen=True, eq=False)
class Strategies:
    """`fits` has k = 1, 2, ...; `chosen` is the rule's k; `strategies` are those in use, if any.

    `reason` says why there are that many, or none. `p_value` is that of the check against copies
    in which each level's attempts are dealt to other students. The columns of `questions` are
    `variables`, and its levels `levels`. `low` and `high` bound `Model.moves` at 95%. `ranks`
    orders the strategies from the least successful, by what `ranked_by` names; it plays no part in
    a fit, and `tiers` does likewise with a tie where they do not clearly differ. `carried` says
    that they go on from those of an earlier, shorter log.
    """

    reason: str = "Strategies were not looked for."
    p_value: float = np.nan
    variables: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    questions: Questions | None = None
    fits: tuple[StrategyFit, ...] = ()
    chosen: int = 1
    strategies: tuple[Strategy, ...] = ()
    members: Members | None = None
    low: np.ndarray | None = None
    high: np.ndarray | None = None
    associations: tuple[Association, ...] = ()
    ranks: tuple[int, ...] = ()
    tiers: tuple[int, ...] = ()
    ranked_by: str = ""
    carried: bool = False

    @property
    def k(self) -> int:
        """The number of strategies in use, or 0."""
        return len(self.strategies)

    @property
    def model(self) -> Model:
        return self.fits[self.k - 1].model

    def reordered(self, rows: np.ndarray) -> "Strategies":
        """The same, for attempts in another order."""
        if (old := self.members) is None:
            return self
        return replace(
            self, members=Members(old.chances[rows], old.so_far[rows], old.so_far_chance[rows])
        )
