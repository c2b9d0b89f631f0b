"""Everything that the Class page and the teacher's report say about one class."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from analytics.strategies.cohort import Cohort
from analytics.strategies.help import level_results, needs_help
from analytics.study import Study
from analytics.teaching import first, groups
from analytics.teaching.groups import Group
from analytics.teaching.standing import CHANGED, MOVED_ON, SLIPPED, has_news, standing, when_words
from analytics.wording import count, level_words, listing

MOST_NAMED = 12
_SIGNS = {MOVED_ON: "↑", SLIPPED: "↓", CHANGED: "→"}
KEY = "The number after a name is how many levels the student has used that strategy for."


@dataclass(frozen=True, eq=False)
class Lesson:
    """`now` is the class's `standing`, and empty where no strategy lasts.

    `first` has the students to see first, with a `reason`; the `others` have a sign like theirs.
    `flagged` is `needs_help`, and `shared` has a sentence for each difficulty that most have.
    """

    cohort: Cohort
    now: pd.DataFrame
    flagged: pd.DataFrame
    first: pd.DataFrame
    others: list[str]
    shared: list[str]
    groups: list[Group]

    @property
    def finding(self) -> str:
        everyone = count(len(self.cohort.students), "student")
        if self.now.empty:
            return _results_finding(self.cohort)
        if not self.groups:
            return f"It is too early to say which strategy any of the {everyone} uses."
        largest = max(self.groups, key=lambda group: len(group.students))
        said = f"Of {everyone}, {len(largest.students):,} now use “{largest.title}”"
        tiers, lowest = self.cohort.strategies["tier"].fillna(0), self.groups[0]
        if tiers[lowest.strategy] < tiers[largest.strategy]:
            verb = "is" if len(lowest.students) == 1 else "are"
            said += f", and {len(lowest.students):,} {verb} still on “{lowest.title}”"
        changes = self.now["change"].value_counts()
        moves = listing(f"{changes[how]:,} {how}" for how in _SIGNS if how in changes)
        when = when_words(self.cohort).capitalize()
        return f"{said}. {when}, {moves or 'nobody clearly changed strategy'}."

    @property
    def changes(self) -> list[str]:
        """Who has changed strategy, and who has not played since last time."""
        said, names = [], self.cohort.strategies.get("name")
        for how, sign in _SIGNS.items() if len(self.now) else ():
            moved = self.now[self.now["change"] == how].groupby(["before", "strategy"])
            for (before, after), own in moved:
                move = f"{how.capitalize()} from “{names[before]}” to “{names[after]}”"
                said.append(f"{sign} {move}: {self._named(own.index)}.")
        if has_news(self.cohort):
            played = self.cohort.attempts.groupby("student", observed=True)["new"]
            absent, fresh = played.max() == 0, played.min() == 1
            said += _results_since(self.cohort) if self.now.empty else []
            for words, marks in (("New", fresh), ("Did not play", absent)):
                if marks.any():
                    said.append(f"{words} since last time: {self._named(marks.index[marks])}.")
        return said

    @property
    def unsure(self) -> list[str]:
        return self.cohort.by_name(self.now.index[~self.now["sure"]]) if len(self.now) else []

    def label(self, student: str) -> str:
        """A student's name, with the levels that they have used their strategy for."""
        name = self.cohort.names[student]
        if self.now.empty:
            return name
        row = self.now.loc[student]
        if not row["sure"]:
            return f"{name} (perhaps “{self.cohort.strategies.at[row['strategy'], 'name']}”)"
        return f"{name} ({row['levels']:,}) {_SIGNS.get(row['change'], '')}".strip()

    @property
    def also(self) -> list[str]:
        """Who else has a sign like those to see first."""
        return (
            [f"Others with a sign of difficulty: {self._named(self.others)}."]
            if self.others
            else []
        )

    def _named(self, students: Iterable[str]) -> str:
        return listing(self.cohort.called(self.cohort.by_name(students)), MOST_NAMED)


def lesson_for(study: Study, cohort: Cohort) -> Lesson:
    """`cohort` is `study.cohort`, or a part of it such as one class."""
    now = standing(cohort) if study.strategies.k else pd.DataFrame()
    flagged, size = needs_help(cohort), len(cohort.students)
    signs = first.concerns(cohort, flagged, now)
    urgent, others = first.see_first(signs, size)
    found = (
        groups.by_strategy(study, cohort, now)
        if study.strategies.k
        else groups.by_unsolved_level(study, cohort)
    )
    return Lesson(cohort, now, flagged, urgent, others, first.class_lines(signs, size), found)


def _results_finding(cohort: Cohort) -> str:
    results, everyone = level_results(cohort), count(len(cohort.students), "student")
    played = f"{everyone} played {count(results['level'].nunique(), 'level')}"
    if results["solved"].isna().all():
        return f"{played}. The log does not say who solved them."
    said = f"{played}, and solved {results['solved'].mean():.0%} of those they tried."
    unsolved = results.loc[results["solved"] == 0, "level"].value_counts(sort=False)
    if unsolved.max() > 0 and len(unsolved) > 1:
        said += (
            f" The hardest was {level_words(unsolved.idxmax())}: {unsolved.max():,} did not solve "
            "it."
        )
    return said


def _results_since(cohort: Cohort) -> list[str]:
    """How the latest export's first tries went, beside the earlier ones."""
    tries = cohort.attempts[cohort.attempts["attempt"] == 1]
    solved = tries.groupby("new")["outcome"].mean().dropna()
    if len(solved) < 2:
        return []
    return [
        f"Since last time, {solved[1.0]:.0%} of new levels were solved at the first try, against "
        f"{solved[0.0]:.0%} before. The levels may differ in how hard they are."
    ]


def why_no_strategies(study: Study, grouped: bool) -> str:
    """Why the class is not shown by strategy, for a teacher."""
    why = "It takes ten or more students, each on several levels, to follow strategies."
    if study.strategies.p_value <= 1:
        why = (
            "No strategy lasts across levels: how a student plays one level says little about how "
            "they play the next."
        )
    by_level = " So each student is in one group, by a level that they have lately left unsolved."
    return why + by_level if grouped else why
