"""Labelled clips, and reading them from a ready table."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache

import numpy as np
import pandas as pd

from analytics.detectors.actions import Fields
from analytics.detectors.peers import ANSWER_FEATURES, CLASS_FEATURES
from analytics.errors import InputError
from analytics.logs import Table, limits, parse_numbers, parse_outcomes, read_table
from analytics.logs.column import Column, fold_case
from analytics.logs.events import students_of
from analytics.logs.files import Source
from analytics.logs.notes import Report
from analytics.logs.profile import words
from analytics.logs.table import name_key
from analytics.logs.values import MISSING, NO_NUMBER, among
from analytics.wording import count, listing

MOST_STATES, MOST_CLIPS, MOST_CELLS = 12, 200_000, 30_000_000
ORIGINAL, EVERYTHING = "Original", "All features"
GROUPS = {"class features": CLASS_FEATURES, "answer features": ANSWER_FEATURES}
_UNLABELLED = tuple(mark for mark in MISSING if mark != "none")  # "none" is a state
_ID = re.compile(r"(.* )?(id|uid|uuid)|row|index|clip|(row|clip) (no|number)|(unnamed|column) \d+")
_OBSERVED = re.compile(
    r"(is|was)?(bored(om)?|confus(ed|ion)|frustrat(ed|ion)|(engaged)?concentrat(ed|ing|ion)|engaged"
    r"|(on|off)task|gaming|affect|emotion|label|observer|coder)(code)?"
)
LABEL_NAMES = r".*(affect|emotion|label|offtask|behaviou?r).*|state|code|observation|target|class|y"


@dataclass(frozen=True, eq=False)
class Unobserved:
    """Clips to apply detectors to. `features` makes only the columns and rows asked for."""

    table: pd.DataFrame
    features: Callable[[Sequence[str], slice], pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Clips:
    """Observed clips, in an order that does not depend on the file's.

    `table` (student, line), `features` and `labels` (1, 0 or NaN per state) share their rows.
    `usual_labels` leaves out a state that is only the absence of another. `sets` names the
    feature sets to compare; the last is the one that detectors use.
    """

    table: pd.DataFrame = field(repr=False)
    features: pd.DataFrame = field(repr=False)
    labels: pd.DataFrame = field(repr=False)
    usual_labels: tuple[str, ...]
    sets: dict[str, tuple[str, ...]] = field(repr=False)
    unmatched: pd.DataFrame = field(repr=False)
    unobserved: Unobserved = field(repr=False)
    notes: tuple[str, ...]
    simulated: bool
    fields: Fields | None = None
    key_column: str = ""


def read_clips(
    source: Source,
    student: str,
    label: str | Sequence[str],
    ignore: Sequence[str] = (),
    added: Mapping[str, Sequence[str]] | None = None,
) -> Clips:
    """Read a table with a row per clip. Its other columns of numbers are the features.

    Parameters
    ----------
    source : a path or a DataFrame.
    student : the column of ids, by which clips are dealt into folds.
    label : the column, or columns, of what was observed. Rows with none are the unobserved clips.
    ignore : columns that are no features. Here and in `added`, * stands for any text.
    added : named groups of features whose worth is to be compared.

    Examples
    --------
    >>> import analytics as pl
    >>> import pandas as pd
    >>> table = pd.DataFrame({"who": list("aabb"), "idle": [2, 9, 1, 8], "bored": [0, 1, 0, 1]})
    >>> list(pl.read_clips(table, "who", "bored").features)
    ['idle']
    """
    table, report = read_table(source), Report()
    student = table.need(student, "the student")
    label_columns = [table.need(name, "the label") for name in as_list(label)]
    if student in label_columns:
        raise InputError(f'"{student}" cannot be both the student and the label.')
    keep = np.ones(len(table), bool)
    students = students_of(table, [student], keep, report)
    labels, usual = read_labels(table, label_columns)
    observed = keep & labels.notna().any(axis=1).to_numpy()
    taken = {student, *label_columns, *_matching(table.names, ignore, table)}
    features = _features(table, [name for name in table.names if name not in taken], report.notes)
    check_size(int(observed.sum()), features.shape[1], table.name)
    if gaps := int(features[keep].isna().sum().sum()):
        report.notes.append(f"The training median stands in for {count(gaps, 'empty cell')}.")

    names = tuple(features)
    groups = {title: [n for n in map(table.find, own) if n] for title, own in GROUPS.items()}
    groups |= {title: _matching(names, own, table) for title, own in (added or {}).items()}
    rows = pd.DataFrame({"student": students.series(), "line": table.lines})
    unmatched = pd.concat([table.rejected, *report.rejected])[["line", "reason"]]
    if len(unmatched):
        report.notes.append(
            f"{count(len(unmatched), 'row')} could not be used: "
            f"{listing(unmatched['reason'].unique(), 3)}."
        )
    if rows["student"][observed].is_unique:
        report.notes.append(
            f'No two clips share a value of "{student}". If it is not the student, one student\'s '
            "clips are on both sides of the test and the figures are too high."
        )
    if twins := fold_case(students)[1]:
        report.notes.append(
            f"{count(len(twins), 'student id')} differing from another only in case counted as "
            "other students. If they are not, one student's clips are on both sides of the test "
            "and the figures are too high: correct the file."
        )
    order, rest = steady_order(rows, features, labels, observed), keep & ~observed
    others = features[rest]
    return Clips(
        **in_order(order, table=rows, features=features, labels=labels),
        usual_labels=usual,
        sets=feature_sets(names, groups),
        unmatched=unmatched.sort_values("line", ignore_index=True),
        unobserved=Unobserved(rows[rest].reset_index(drop=True), lambda _, part: others[part]),
        notes=(*table_notes(table), *report.notes),
        simulated="simulated" in table.name.casefold(),
        key_column=student,
    )


def table_clips(source: Source, student: str) -> Unobserved:
    """Every row of a table, for detectors built from another with the same features."""
    table = read_table(source)
    students = table.column(table.need(student, "the student")).series()

    @cache
    def numbers(name: str) -> np.ndarray | None:
        return _numbers(table, table.need(name, "a detector's feature"), needed=True)

    def features(names: Sequence[str], part: slice) -> pd.DataFrame:
        return pd.DataFrame({name: numbers(name) for name in names}, copy=False)[part]

    return Unobserved(pd.DataFrame({"student": students, "line": table.lines}), features)


def table_notes(table: Table) -> list[str]:
    """The reader's notes without the file's name, since they are stored and outlast codes."""
    notes = (note.replace(f"{table.name}: the", "The") for note in table.notes)
    return [note for note in notes if table.name not in note]


def state_key(name: str) -> str:
    """Make "Off-task", "off task" and "OffTask" equal, but not "-1" and "1"."""
    return re.sub(r"(?<=[^\W\d_])[\s_-]+(?=[^\W\d_])", "", name).casefold()


def read_labels(table: Table, names: Sequence[str]) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Return 1, 0 or NaN for each row and state, and the states that usually get a detector.

    A column of yes and no is one state, named after the column; otherwise each value is a state.
    """
    states: dict[str, np.ndarray] = {}
    usual = []
    for name in dict.fromkeys(names):
        column = fold_case(table.column(name))[0]
        blank, said = among(column, _UNLABELLED), parse_outcomes(column)
        if blank.all():
            raise InputError(f'The label "{name}" is empty in every row. Choose another column.')
        if not np.isnan(said[~blank]).any():
            states[name] = np.where(blank, np.nan, said)
            usual.append(name)
            continue
        keys = np.array(list(map(state_key, column.texts)), object)
        commonest = pd.Series(column.counts).groupby(keys).transform("idxmax").to_numpy()
        values = column.renamed(column.values.take(commonest)).series().mask(blank)
        sizes = values.value_counts().sort_index()
        if len(sizes) > MOST_STATES:
            raise InputError(
                f'The label "{name}" has {len(sizes):,} different values, and at most '
                f"{MOST_STATES} states are supported. Choose the column that holds what was seen."
            )
        nearly = np.isfinite(said).sum() > 0.9 * (~blank).sum() and {0, 1} <= set(said)
        if nearly and not sizes.index.str.isdigit().all():
            odd = np.flatnonzero(np.isnan(said) & ~blank)[0]
            raise InputError(
                f'The label "{name}" is yes or no, but line {table.lines[odd]} has '
                f'"{column.text(odd)[:40]}". Correct that cell or empty it.'
            )
        for value in sizes.index:
            clear = len(names) == 1 and not value[-1].isdigit()
            title = value if clear else f"{name} = {value}"
            states[title] = np.where(blank, np.nan, values == value)
            if len(sizes) != 2 or value == sizes.idxmin():
                usual.append(title)
    return pd.DataFrame(states), tuple(usual)


def feature_sets(
    names: Sequence[str], groups: Mapping[str, Sequence[str]]
) -> dict[str, tuple[str, ...]]:
    """The features in no group, those plus each group, and all of them."""
    groups = {title: own for title, own in groups.items() if set(own) & set(names)}
    original = set(names).difference(*groups.values())
    if not original:
        raise InputError("The features to compare are all there are. Leave some as the original.")
    sets = {ORIGINAL: original} | {f"With {t}": original | set(own) for t, own in groups.items()}
    if len(groups) > 1:
        sets[EVERYTHING] = set(names)
    return {title: tuple(n for n in names if n in own) for title, own in sets.items()}


def steady_order(
    rows: pd.DataFrame, features: pd.DataFrame, labels: pd.DataFrame, keep: np.ndarray
) -> np.ndarray:
    """Return the kept rows by student and then by content, whatever their order in the file."""
    keys = [*features.to_numpy().T, *labels.to_numpy().T]
    order = np.lexsort([*keys, pd.factorize(rows["student"], sort=True)[0]])
    return order[keep[order]]


def in_order(order: np.ndarray, **frames: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {name: frame.iloc[order].reset_index(drop=True) for name, frame in frames.items()}


def check_size(clips: int, features: int, name: str) -> None:
    limits.check(clips, MOST_CLIPS, name, "observed clips", "Use a sample of the students.")
    fix = "Use fewer features, or a sample of the students."
    limits.check(clips * features, MOST_CELLS, name, "feature values", fix)


def as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _matching(names: Sequence[str], patterns: Sequence[str], table: Table) -> list[str]:
    found = []
    for pattern in as_list(patterns):
        fits = [name for name in names if fnmatchcase(name.casefold(), pattern.casefold())]
        found += fits if fits and not table.find(pattern) else [table.need(pattern)]
    return found


def _features(table: Table, names: Sequence[str], notes: list[str]) -> pd.DataFrame:
    found, text, seen = {}, [], []
    ids = [name for name in names if _ID.fullmatch(words(name))]
    # By name, so that the order of the columns cannot settle a tie between two features.
    for name in sorted(set(names) - set(ids), key=lambda name: (words(name), name)):
        if (numbers := _numbers(table, name)) is None:
            text.append(name)
        elif _OBSERVED.fullmatch(name_key(name)) and pd.Series(numbers).nunique() <= MOST_STATES:
            seen.append(name)
        elif np.isfinite(numbers).any():
            found[name] = numbers
    for left_out, why in (
        (ids, "they look like ids"),
        (seen, "they look like observations, which new clips will not have"),
        (text, "they hold text"),
    ):
        if shown := [name for name in left_out if table.column(name).filled.any()]:
            notes.append(f"Columns not used as features, since {why}: {listing(shown, 8)}.")
    features = pd.DataFrame(found)
    if not (features.nunique() > 1).any():
        raise InputError(
            f"{table.name} has no column of numbers that varies, so there are no features. "
            "If it is a log of events, give the field observations too."
        )
    return features


def _numbers(table: Table, name: str, needed: bool = False) -> np.ndarray | None:
    """Return a column of numbers or of yes and no, with NaN for gaps; None for text."""
    column: Column = table.column(name)
    numbers = parse_numbers(column, table.decimal_comma)
    gaps = among(column, NO_NUMBER)
    if np.isnan(numbers).all() and np.isfinite(said := parse_outcomes(column))[~gaps].all():
        return said.astype(float)
    odd = np.flatnonzero(~(np.abs(numbers) < 1e100) & ~gaps)
    if len(odd) > (~gaps).sum() / 2 and not needed:
        return None
    if len(odd):
        raise InputError(
            f'The feature "{name}" should hold numbers, but line {table.lines[odd[0]]} has '
            f'"{column.text(odd[0])[:40]}". Correct that cell, empty it, or leave the column out.'
        )
    return numbers
