"""What a move between strategies may go with: the student, or what happened on the level before."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from analytics.coding.attempts import NAME, Attempts
from analytics.lasting.associations import FEWEST_STUDENTS, Covariate
from analytics.recipe.labels import fits_any

MOST_CATEGORIES, MOST_COVARIATES = 12, 24
_HELP = re.compile(r"hint|help", re.IGNORECASE)
_FEWEST_ATTEMPTS = 10


def covariates(
    attempts: Attempts, rows: np.ndarray, telling: Sequence[Sequence[str]]
) -> list[Covariate]:
    """Return the covariates of the attempts `rows`, which hold whole students in play order."""
    found = [*_of_levels(attempts, rows, telling), *_of_students(attempts, rows)]
    return found[:MOST_COVARIATES]


def _of_students(attempts: Attempts, rows: np.ndarray) -> Iterator[Covariate]:
    student = attempts.table["student"].cat.codes.to_numpy()[rows]
    students = attempts.students.reindex(attempts.table["student"].cat.categories)
    students = students.drop(columns=NAME, errors="ignore")
    present = students.iloc[np.unique(student)]
    # Numbers come first, since each of many classes would crowd them out.
    for name in sorted(students, key=lambda n: not pd.api.types.is_numeric_dtype(students[n])):
        values, known = students[name], present[name].dropna()
        if pd.api.types.is_numeric_dtype(values) and known.nunique() > 2:
            unit = _round_unit(known.std())
            yield Covariate(name, f"{unit:g} more", values.to_numpy(float)[student] / unit, True)
            continue
        sizes = known.value_counts().sort_index()
        sizes = sizes[(sizes >= FEWEST_STUDENTS) & (sizes <= len(known) - FEWEST_STUDENTS)]
        if known.nunique() <= MOST_CATEGORIES:
            for value in sizes.index[1:] if known.nunique() == 2 else sizes.index:
                marked = (values == value).astype(float).where(values.notna()).to_numpy()
                shown = f"{value:g}" if isinstance(value, float) else value
                yield Covariate(name, f"{shown} against the rest", marked[student], True)


def _round_unit(spread: float) -> float:
    """The power of ten nearest below a standard deviation, as 1 is for ages."""
    return float(10 ** np.floor(np.log10(spread * 1.5)))


def _of_levels(
    attempts: Attempts, rows: np.ndarray, telling: Sequence[Sequence[str]]
) -> Iterator[Covariate]:
    table = attempts.table.iloc[rows]
    student, level = (table[name].cat.codes.to_numpy() for name in ("student", "level"))
    opening = np.diff(student, prepend=-1) != 0
    visit = np.cumsum(opening | (np.diff(level, prepend=-1) != 0)) - 1
    first_visit = np.isin(visit, visit[opening])

    def before(name: str, happened: np.ndarray, signs: np.ndarray | None) -> Iterator[Covariate]:
        by_visit = np.fmax.reduceat(happened, np.flatnonzero(np.diff(visit, prepend=-1)))
        values = np.where(first_visit, np.nan, by_visit[visit - 1])
        if min((values == 0).sum(), (values == 1).sum()) >= _FEWEST_ATTEMPTS:
            yield Covariate(f"{name} on the level before", "yes against no", values, False, signs)

    failed = 1 - table["outcome"].to_numpy(float)
    yield from before("failure", failed, failed)
    helps = [v.name for v in attempts.variables if _HELP.search(v.name) and "→" not in v.name]
    sets = {" or ".join(names).replace("*", "").strip(): names for names in telling}
    if helps and not any(fits_any(name, names) for name in helps for names in telling):
        sets["a hint"] = helps
    for name, names in sets.items():
        columns = [j for own, j in attempts.columns.items() if fits_any(own, names)]
        used = ((attempts.values[rows][:, columns] > 0).sum(axis=1) > 0).astype(float)
        modelled = any(attempts.variables[j].in_strategies for j in columns)
        yield from before(name, used, None if modelled else used)
