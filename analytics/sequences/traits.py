"""What two sides can be told apart by: an outcome, a cluster, a mark, a class."""

import re

import numpy as np
import pandas as pd
from natsort import natsorted

from analytics.logs import Log, parse_numbers, parse_outcomes
from analytics.logs.column import Column, fold_case
from analytics.logs.profile import Profiles, pairs, words
from analytics.logs.values import MISSING, among

OUTCOME, CLUSTER, LABEL, GROUP = "Outcome", "Cluster", "Label", "Group"
MOST_VALUES = 12
_FEW_NUMBERS = 5
_MERIT = re.compile(r"\b(achiev|perform|standing|grade|marks?\b|score|result|rank|success|abilit)")
_GOOD = re.compile(r"(?i)(strong|high|upper|good|top|best|solved)")

Traits = dict[str, pd.Categorical]


def outcome_trait(outcome: np.ndarray) -> Traits:
    codes = np.where(np.isnan(outcome), -1, outcome == 0).astype(int)
    return {OUTCOME: pd.Categorical.from_codes(codes, pd.Index(["Solved", "Not solved"]))}


def study_traits(assignments: pd.DataFrame, attempt: np.ndarray) -> Traits:
    names = assignments["level"].astype(str) + ": cluster " + assignments["cluster"].astype(str)
    clusters = _categorical(names.where(assignments["cluster"].notna()))
    return {CLUSTER: clusters[attempt], LABEL: assignments["label"].array[attempt]}


def column_traits(log: Log, events: pd.DataFrame, taken: set[str]) -> Traits:
    """Return the columns with one value per student that name nobody, likely measures first."""
    student, group = Column.of(events["student"]).tidy(), Column.of(events["group"]).tidy()
    roles, found = log.recipe.roles, {}
    taken = {*taken, *(roles.student or ()), *(roles.group or ()), *(roles.outcome or ())}
    sided = {name for rule in log.recipe.side_tables for name in rule.keep or ()}
    for name, profile in Profiles(log.table).items():
        if name in taken or profile.distinct < 2 or profile.personal or profile.json:
            continue
        if profile.identifier or not (profile.numeric or profile.distinct <= MOST_VALUES):
            continue
        column = fold_case(log.table.column(name))[0]
        known = ~among(column, MISSING)
        rows = np.flatnonzero(known)
        if pairs(student.take(rows), column.take(rows)).max(initial=0) > 1:
            continue
        by_group = pairs(group.take(rows), column.take(rows)).max(initial=0) == 1
        unit = (group if by_group else student).codes
        if profile.numeric:
            values = pd.Series(parse_numbers(column, log.table.decimal_comma)).groupby(unit).first()
            values = _halves(values)
        elif by_group or profile.distinct <= len(student.values) / 2:
            values = column.series().where(known).groupby(unit).first()
        else:
            continue
        merit = bool(_MERIT.search(words(name))), name in sided, not profile.numeric
        title = name.replace("_", " ")
        title += " (column)" * (title in (OUTCOME, CLUSTER, LABEL, GROUP))
        found[title] = merit, _categorical(values.reindex(range(unit.max() + 1)))[unit]
    order = sorted(sorted(found), key=lambda title: found[title][0], reverse=True)
    return {title: found[title][1] for title in order}


def _halves(numbers: pd.Series) -> pd.Series:
    if numbers.nunique() <= _FEW_NUMBERS:
        return numbers.map("{:g}".format, na_action="ignore").astype("str")
    middle = numbers.median()
    upper = numbers > middle if middle < numbers.max() else numbers == middle
    cut = numbers[upper].min()
    names = {True: f"Upper half ({cut:g} or more)", False: f"Lower half (under {cut:g})"}
    return upper.map(names).where(numbers.notna())


def _categorical(values: pd.Series) -> pd.Categorical:
    return pd.Categorical(values, pd.Index(natsorted(values.dropna().unique()), dtype="str"))


def usual_sides(name: str, values: pd.Series, attempts: pd.Series) -> tuple[str, str]:
    """Return the two values with most attempts, the better or higher first where that shows."""
    once = values[~attempts.duplicated() | (name == GROUP)]
    ranked = list(once.value_counts(sort=False).sort_values(ascending=False, kind="stable").index)
    if name == CLUSTER:  # clusters of one level
        levels = pd.Series([text.rpartition(": ")[0] for text in ranked])
        level = next(iter(levels[levels.duplicated(keep=False)]), None)
        ranked = [text for text, own in zip(ranked, levels, strict=True) if own == level] or ranked
    pair = natsorted(ranked[:2])
    numbers = np.nan_to_num(parse_numbers(pair)) * (name != GROUP)
    merit = [
        (bool(_GOOD.match(text)), said == 1, number)
        for text, said, number in zip(pair, parse_outcomes(pair), numbers, strict=True)
    ]
    return (pair[1], pair[0]) if merit[1] > merit[0] else (pair[0], pair[1])
