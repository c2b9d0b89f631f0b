"""Small groups to teach together, each with something to talk about."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.strategies.cohort import Cohort
from analytics.strategies.help import RECENT, level_results
from analytics.strategies.played import as_played
from analytics.study import Study, strategies
from analytics.wording import level_words

LARGEST, MOST_TO_SPLIT = 6, 36
"""The students in a small group; and the most of one kind that are still split into groups."""
_MOST_LEVELS, _MOST_READ = 4, 200


@dataclass(frozen=True)
class Group:
    """Students who need the same lesson. `strategy` is 0 where they only share an unsolved level.

    `talk` says what to discuss, on `level`.
    """

    title: str
    students: tuple[str, ...]
    strategy: int = 0
    note: str = ""
    level: str = ""
    talk: tuple[str, ...] = ()

    @property
    def tables(self) -> list[list[str]]:
        """The students in small groups of even size, or in one list if they are no class."""
        if len(self.students) > MOST_TO_SPLIT:
            return [list(self.students)]
        parts = -(-len(self.students) // LARGEST)
        return [part.tolist() for part in np.array_split(np.array(self.students), parts)]


def by_strategy(study: Study, cohort: Cohort, now: pd.DataFrame) -> list[Group]:
    """A group for each strategy that someone is sure to use, the least successful first."""
    groups = []
    for strategy in cohort.strategy_order[::-1]:
        own = now[(now["strategy"] == strategy) & now["sure"]]
        if len(own):
            row = cohort.strategies.loc[strategy]
            # Those who have been on it for about as long sit together.
            ordered = own.loc[cohort.by_name(own.index)].sort_values(
                "levels", ascending=False, kind="stable"
            )
            level, talk = _talk(study, strategy)
            groups.append(
                Group(row["name"], tuple(ordered.index), strategy, row["note"], level, talk)
            )
    return groups


def next_strategy(study: Study, strategy: int) -> int | None:
    """Where students usually go from a strategy, short of slipping back. None from the best."""
    tiers = study.strategy_table["tier"].fillna(0).to_numpy(int)
    own = tiers[strategy - 1]
    if own and own == tiers.max() and (tiers == own).sum() == 1:
        return None
    moves = np.where(tiers >= own, study.strategies.model.moves[0, strategy - 1], -1)
    moves[strategy - 1] = -1
    return int(moves.argmax()) + 1


def _talk(study: Study, strategy: int) -> tuple[str, tuple[str, ...]]:
    """The level that best tells a strategy from the next, and an attempt of each on it."""
    other = next_strategy(study, strategy)
    level = (other and strategies.telling_level(study, strategy, other)) or study.showcase_level
    where = level_words(level, opening=True)
    own = strategies.examples(study, strategy, level, 1)
    if not other:
        return level, tuple(f"{where}, a typical attempt: {did}." for did in own)
    name = study.strategy_table.at[other, "name"]
    talk = [f"{where} best tells this strategy from “{name}”."]
    talk += [f"Typical of this one: {did}." for did in own]
    talk += [f"Typical of that one: {did}." for did in strategies.examples(study, other, level, 1)]
    return level, tuple(talk)


def by_unsolved_level(study: Study, cohort: Cohort) -> list[Group]:
    """Where no strategy lasts: those who lately left the same level unsolved, each in one group."""
    recent = level_results(cohort).groupby("student", observed=True).tail(RECENT)
    left, groups = recent[recent["solved"] == 0], list[Group]()
    while len(left) and len(groups) < _MOST_LEVELS:
        level = str(left["level"].value_counts(sort=False).idxmax())
        students = left.loc[left["level"] == level, "student"].tolist()
        title = f"Go over {level_words(level)}"
        talk = _tries(study, cohort, level, students)
        groups.append(Group(title, tuple(cohort.by_name(students)), level=level, talk=talk))
        left = left[~left["student"].isin(students)]
    return groups


def _tries(study: Study, cohort: Cohort, level: str, students: list[str]) -> tuple[str, ...]:
    """The commonest wrong attempt of these students, and the class's commonest that worked."""
    there = cohort.attempts[cohort.attempts["level"] == level]
    kinds = {
        "A typical try": there[there["student"].isin(students)],
        "One that worked": there[
            (there["outcome"] == 1) & ~cohort.toned(there["own_label"], "helped")
        ],
    }
    said = []
    for words, own in kinds.items():
        played = pd.Series(as_played(study.attempts, own.index.to_numpy()[:_MOST_READ]), dtype=str)
        said += [f"{words}: {did}." for did in played[played != ""].mode()[:1]]
    return tuple(said)
