"""Reliability (do two forms agree?) and validity (do outside tests agree?), skill by skill."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs.files import Source
from analytics.recipe import Recipe
from analytics.skills.consistency import doubled, expected_table, split_half, table_kappa
from analytics.skills.forms import (
    FORM_COLUMNS,
    TESTS,
    Criteria,
    per_student,
    read_forms,
    read_tests,
)
from analytics.skills.halves import half_forms
from analytics.skills.proficiency import Proficiency
from analytics.skills.states import MARGIN, STATES, score_table
from analytics.tasks import Progress
from analytics.wording import count

FOR_GROUPS, FOR_STUDENTS, SURELY_ABOVE = 0.7, 0.8, 0.6
FEWEST_STUDENTS = 30
RELIABLE, GROUPS_ONLY = "Reliable enough to report", "For groups only"
UNRELIABLE, UNSURE, UNKNOWN = "Too unreliable to report", "Too few students", "Cannot be judged"


@dataclass(frozen=True, eq=False)
class Reliability:
    """`scores` has student, skill and FORM_COLUMNS; then `game`, the whole score, and TESTS.

    `halves` says that each form is half of the game; `levels` are the forms' levels if Playlens
    built them. `thin` skills lack a level on one form. `criteria` names the tests' columns, and
    `unmatched` the students who are in only one of the two tables.
    """

    scores: pd.DataFrame
    halves: bool = True
    levels: pd.DataFrame | None = None
    thin: tuple[str, ...] = ()
    criteria: pd.DataFrame | None = None
    unmatched: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=["student", "missing_from"], dtype="str")
    )
    notes: tuple[str, ...] = ()

    @cached_property
    def by_skill(self) -> dict[str, pd.DataFrame]:
        return {str(skill): rows for skill, rows in self.scores.groupby("skill", sort=False)}

    def modal_table(self, skill: str) -> pd.DataFrame:
        """Students by their likeliest state on Form A (rows) and Form B."""
        rows = self.by_skill[skill]
        a, b = (rows[[f"mode_{form}"]].to_numpy() == np.array(STATES) for form in "ab")
        return pd.DataFrame(a.T.astype(int) @ b.astype(int), STATES, STATES)

    def expected_table(self, skill: str) -> pd.DataFrame:
        """The same, with each student spread over the cells by their probabilities."""
        a, b = (self.by_skill[skill][[f"{state}_{form}" for state in MARGIN]] for form in "ab")
        return pd.DataFrame(expected_table(a, b), STATES, STATES)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each skill. `low` and `high` bound the correlation."""
        records = []
        for skill, rows in self.by_skill.items():
            found = split_half(rows["score_a"], rows["score_b"])
            figures = (found.correlation, found.low)
            whole, least = map(doubled, figures) if self.halves else np.maximum(figures, 0)
            records.append(
                {
                    "skill": skill,
                    "students": found.n,
                    "correlation": found.correlation,
                    "low": found.low,
                    "high": found.high,
                    "spearman_brown": found.spearman_brown,
                    "reliability": whole,
                    "modal_kappa": table_kappa(self.modal_table(skill).to_numpy()),
                    "expected_kappa": table_kappa(self.expected_table(skill).to_numpy()),
                    "verdict": UNKNOWN if skill in self.thin else verdict(whole, least, found.n),
                }
            )
        return pd.DataFrame(records)

    @cached_property
    def validity(self) -> pd.DataFrame:
        """The game score's correlation with each test that a skill has."""
        records = []
        for skill, *names in [] if self.criteria is None else self.criteria.to_numpy().tolist():
            rows = self.by_skill[skill]
            names[2] = names[2] or (f"{names[0]} + {names[1]}" if names[0] and names[1] else "")
            for test, name in zip(TESTS, names, strict=True):
                if name:
                    r = split_half(rows["game"], rows[test])
                    records.append((skill, test, name, r.n, r.correlation, r.low, r.high))
        columns = ["skill", "test", "column", "students", "correlation", "low", "high"]
        return pd.DataFrame(records, columns=columns)

    def by_student(self) -> "Reliability":
        """The same, with rows in the order of the ids that they now hold."""
        scores, unmatched = (
            table.sort_values("student", kind="stable", ignore_index=True)
            for table in (self.scores, self.unmatched)
        )
        return replace(self, scores=scores, unmatched=unmatched)

    def with_tests(
        self,
        tests: Source,
        criteria: Criteria | None = None,
        student: str | None = None,
        study: Recipe | None = None,
    ) -> "Reliability":
        """Add outside tests from a table with a row for each student.

        Columns are matched to skills by name, except for the skills in `criteria`.
        """
        table, students, notes = per_student(tests, student, study)
        names, values = read_tests(table, students, list(self.by_skill), criteria)
        own, theirs = set(self.scores["student"]), set(students)
        if not own & theirs:
            raise InputError(
                f'No student of {table.name} (such as "{students[0]}") has a game score (such as '
                f'"{min(own)}"). Use the same ids in both.'
            )
        lone = [(name, "tests") for name in sorted(own - theirs)]
        lone += [(name, "game scores") for name in sorted(theirs - own)]
        if lone:
            notes += (f"{count(len(lone), 'student')} had a game score or tests, but not both.",)
        if not names[list(TESTS)].to_numpy().any():
            notes += ("No column of the tests is named like a pretest or posttest. Choose them.",)
        scores = self.scores.drop(columns=list(TESTS), errors="ignore")
        scores = scores.merge(values, "left", ["student", "skill"], suffixes=("", "_given"))
        whole = scores.pop("game_given")
        given = whole.notna().groupby(scores["skill"]).transform("any") & (self.levels is None)
        if self.levels is None and not given.all():
            notes += ("Where the tests' table has no whole-game score, the forms' mean stands in.",)
        return replace(
            self,
            scores=scores.assign(game=scores["game"].mask(given, whole)),
            criteria=names,
            unmatched=pd.DataFrame(lone, columns=["student", "missing_from"], dtype="str"),
            notes=tuple(dict.fromkeys((*self.notes, *notes))),
        )


def verdict(reliability: float, lowest: float, students: int) -> str:
    """Judge a reliability, given the low end of its interval."""
    if math.isnan(reliability):
        return UNKNOWN
    if reliability < FOR_GROUPS:
        return UNRELIABLE
    if students < FEWEST_STUDENTS or not lowest >= SURELY_ABOVE:
        return UNSURE
    return RELIABLE if reliability >= FOR_STUDENTS else GROUPS_ONLY


def compare_forms(
    forms: Source, halves: bool = True, student: str | None = None, study: Recipe | None = None
) -> Reliability:
    """Compare each skill's scores on Form A and Form B. The result is that of `compare_halves`.

    Parameters
    ----------
    forms : a path or a DataFrame, with a row per student and columns such as Energy_A and Energy_B.
    halves : whether each form is half of the game, so that Spearman-Brown applies.
    student : the column of ids; by default proposed.
    study : a study's recipe, whose filters on students then apply here too.

    Examples
    --------
    >>> import analytics as pl
    >>> import pandas as pd
    >>> forms = {"student": list("abcd"), "Energy_A": [1, 2, 3, 4], "Energy_B": [1, 3, 2, 4]}
    >>> pl.compare_forms(pd.DataFrame(forms)).summary["correlation"].round(2).tolist()
    [0.8]
    """
    table, students, notes = per_student(forms, student, study)
    scores = read_forms(table, students)
    whole = (scores["score_a"] + scores["score_b"]) / 2
    return Reliability(scores.assign(game=whole), halves, notes=notes)


def compare_halves(proficiency: Proficiency, progress: Progress | None = None) -> Reliability:
    """Build two matched half-forms, score each on the same network, and compare them.

    The result's `summary` has a row for each skill; `.with_tests(table)` adds `validity`.

    Parameters
    ----------
    proficiency : what `score_skills` gave.
    progress : called with the work done and the total; raise from it to cancel.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import sample_file  # simulated data
    >>> proficiency = pl.score_skills(sample_file("physics_results_simulated.csv.gz"))
    >>> bool(pl.compare_halves(proficiency).summary["correlation"].iloc[0] > 0.5)
    True
    """
    levels, scorer, network = half_forms(proficiency), proficiency.scorer, proficiency.network
    form = levels["form"].reindex(network.levels.index).to_numpy()
    marks = np.column_stack([form == "A", form == "B"])
    both = scorer.played(marks).all(axis=1)
    if not both.any():
        raise InputError("No student played a level of each half-form, so there is no comparison.")
    scores = proficiency.scores[["student", "skill"]]
    for letter, use in zip("ab", marks.T, strict=True):
        half = score_table(scorer.students, network.skills, scorer.margins(use, progress))
        half = half.rename(columns={"eap": "score"}).add_suffix(f"_{letter}")
        # A form that a student never met would give them the prior, which is no score.
        scores = scores.join(half.iloc[np.repeat(both, len(network.skills)), 2:])
    scores = scores[["student", "skill", *FORM_COLUMNS]].fillna({"mode_a": "", "mode_b": ""})
    covered = (marks.T.astype(int) @ network.bears_on).all(axis=0)
    notes = [f"{count(len(levels), 'level')} were divided into two matched half-forms."]
    if len(network.skills) > 1:
        notes.append(
            "Each skill's score borrows evidence from related skills. That raises its reliability, "
            "but does not make a difference between two skills reliable."
        )
    if lost := (~both).sum():
        notes.append(f"Left out {count(lost, 'student')} who played levels of only one form.")
    return Reliability(
        scores.assign(game=proficiency.scores["eap"]),
        levels=levels.reset_index(drop=True),
        thin=tuple(skill for skill, ok in zip(network.skills, covered, strict=True) if not ok),
        notes=tuple(notes),
    )


def compared_again(old: Reliability, proficiency: Proficiency) -> Reliability:
    """Compare the halves of new skill scores, with the old tests if the skills are the same."""
    again = compare_halves(proficiency)
    if old.criteria is None or list(old.by_skill) != list(again.by_skill):
        return again
    scores = again.scores.merge(
        old.scores[["student", "skill", *TESTS]], "left", ["student", "skill"]
    )
    unmatched = old.unmatched[old.unmatched["student"].isin(scores["student"])]
    return replace(again, scores=scores, criteria=old.criteria, unmatched=unmatched)
