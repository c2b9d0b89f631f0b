"""A set of students with their labelled attempts: all that the teacher's views may read."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from natsort import index_natsorted, natsorted, ns

from analytics.coding.attempts import NAME
from analytics.errors import InputError
from analytics.recipe.labels import Tone
from analytics.wording import listing

MOST_CATEGORIES = 2000
"""A column with more distinct values than this is no way to group students."""


@dataclass(frozen=True, eq=False)
class Cohort:
    """`attempts` is the study's assignments, limited to `students` and keeping its row numbers.

    Its further column `band` is the label under which the map draws each attempt; `new`, if it
    is there, marks those of the latest export.

    `clusters` and `strategies` describe those of the whole study, and name no student.
    `bands` gives the labels in the map's order, each with its tone. `norms` says how
    the whole study did on each level, so that a student is judged alike in any part of it.
    """

    attempts: pd.DataFrame
    students: pd.DataFrame
    clusters: pd.DataFrame
    bands: dict[str, Tone]
    levels: tuple[str, ...]
    free_order: bool
    strategies: pd.DataFrame = field(default_factory=pd.DataFrame)
    norms: pd.DataFrame = field(default_factory=pd.DataFrame)

    def only(self, students: Collection[str]) -> "Cohort":
        attempts = self.attempts[self.attempts["student"].isin(students)]
        attempts = attempts.assign(student=attempts["student"].cat.remove_unused_categories())
        kept = self.students[self.students.index.isin(students)]
        return replace(self, attempts=attempts, students=kept)

    def where(self, column: str, value: str) -> "Cohort":
        """The students in one of the `groupings` of a column."""
        return self.only(self.students.index[self.groupings[column] == value])

    def in_group(self, group: str) -> "Cohort":
        """One class, by its name in the group role."""
        if group not in self.groups:
            known = f"Choose from {listing(self.groups, 20)}." if self.groups else "It has none."
            raise InputError(f"The study has no class {group!r}. {known}")
        return self.only(self.students.index[self.students["group"] == group])

    @cached_property
    def groups(self) -> list[str]:
        return natsorted({*self.students.get("group", pd.Series()).dropna()} - {""})

    @cached_property
    def groupings(self) -> dict[str, pd.Series]:
        """Each way to split the students. Scores with many values are cut at their median."""
        found = {}
        for name, values in self.students.drop(columns=NAME, errors="ignore").items():
            if pd.api.types.is_numeric_dtype(values):
                if values.nunique() > 6:
                    middle = values.median()
                    sides = np.where(values <= middle, f"{middle:g} or less", f"over {middle:g}")
                    values = pd.Series(sides, values.index).where(values.notna())
                else:
                    values = values.map("{:g}".format, na_action="ignore")
            values = values.astype(object).where(values.notna() & (values != ""))
            if 0 < values.nunique() <= MOST_CATEGORIES:
                found[str(name)] = values.astype(
                    pd.CategoricalDtype(natsorted(set(values.dropna())))
                )
        return found

    @cached_property
    def strategy_order(self) -> list[int]:
        """The strategies from the most successful down, or else by number."""
        if self.strategies.empty:
            return []
        return list(self.strategies.sort_values("rank", ascending=False, kind="stable").index)

    def strategy_names(self, numbers: pd.Series) -> pd.Categorical:
        """Strategies' names for their numbers, in `strategy_order`."""
        codes = pd.Index(self.strategy_order).get_indexer(numbers)
        return pd.Categorical.from_codes(
            codes, self.strategies["name"][self.strategy_order].tolist()
        )

    def strategy_numbers(self, name: str) -> pd.Index:
        """The number of the strategy with this name, or none."""
        return self.strategies.index[self.strategies["name"] == name]

    @cached_property
    def names(self) -> pd.Series:
        """What to call each student: the roster's name, with the id where two share it."""
        ids = self.students.index.to_series()
        unnamed = ids.mask(ids.str.isdigit(), "Student " + ids)  # a bare number reads as a count
        if NAME not in self.students:
            return unnamed
        names = self.students[NAME].astype("str").fillna(unnamed)
        return names.mask(names.duplicated(keep=False), names + " (" + ids + ")")

    def called(self, students: Iterable[str]) -> list[str]:
        return self.names.reindex(list(students)).tolist()

    @cached_property
    def _places(self) -> pd.Series:
        order = index_natsorted(self.names.tolist(), alg=ns.IGNORECASE)
        return pd.Series(np.argsort(order), self.names.index)

    def by_name(self, students: Iterable[str]) -> list[str]:
        """Some students' ids, in the order of what they are called."""
        return self._places.reindex(list(students)).sort_values().index.tolist()

    def toned(self, labels: pd.Series, *tones: Tone) -> np.ndarray:
        """Which of `labels` have one of `tones`."""
        return labels.isin([name for name, tone in self.bands.items() if tone in tones]).to_numpy()
