"""Replace students' ids and names with codes throughout a study."""

import hmac
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from analytics import registry
from analytics.clustering import ALGORITHMS
from analytics.coding.attempts import NAME
from analytics.logs.times import DATED
from analytics.paths import private_key
from analytics.study.model import Study
from analytics.study.results import Result
from analytics.study.scrubbing import Scrubber

_LETTERS, _LENGTH = "BCDFGHJKLMNPQRSTVWXZ", 10
"""No vowels, so no code is a word. Two of 100,000 students share one once in 2,000 studies."""
_FIRST_TIME = pd.Timestamp("2001-01-01").timestamp()
_OWN_WORDS = (*ALGORITHMS, "solid", "tentative", "weak", "clustered", "skipped", "group")


def with_codes(study: Study) -> tuple[Study, pd.DataFrame]:
    """Return the study with codes for ids and names, and the table of `student` and `code`.

    A code comes from the id and the user's private key alone, so it is the same in every export and
    cannot be guessed. Ids and names within other text are replaced too. Also removed are the
    recipe's filters, notes that quote the log, file names, dates and clock times, and side columns
    that single students out.

    Parameters
    ----------
    study : any study, with its further analyses.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import SAMPLES
    >>> study = pl.open_study(SAMPLES["beanstalk"].analyzed)  # simulated
    >>> coded, key = pl.with_codes(study)
    >>> set(coded.assignments["student"]) == set(key["code"])
    True
    """
    draw = partial(_code, private_key("codes").encode())
    ids = sorted({*study.attempts.students.index, *_students_in(study.results)})
    codes = {student: draw(student) for student in ids}
    if len(set(codes.values())) < len(codes):
        codes = {student: draw(student, 2 * _LENGTH) for student in ids}
    filtered = {student: draw(student) for student in _filtered_out(study)}
    scrubber = Scrubber(filtered | codes, _names(study), draw)

    safe = scrubber.everywhere(_without_traces(_coded_attempts(study, codes)), _OWN_WORDS)
    results = tuple(_coded_result(result, codes, scrubber) for result in study.results)
    safe = replace(safe, results=results).with_names_in_use()
    key = pd.DataFrame(codes.items(), columns=["student", "code"])
    return _restamped(safe, study), key


def coded_group(study: Study, coded: Study, key: pd.DataFrame, group: str) -> str:
    """What a class of `study` is called in its coded copy, since its name may hold a child's."""
    member = study.cohort.in_group(group).students.index[0]
    return str(coded.attempts.students.at[key.set_index("student").at[member, "code"], "group"])


def _code(key: bytes, text: str, length: int = _LENGTH) -> str:
    number = int.from_bytes(hmac.digest(key, text.encode(), "sha256"))
    base = len(_LETTERS)
    return "S" + "".join(_LETTERS[number // base**place % base] for place in range(length))


def _students_in(results: Iterable[Result]) -> Iterator[str]:
    for result in results:
        for path, columns in registry.analysis(result.kind).students.items():
            table = attrgetter(path)(result.value)
            for name in table.columns.intersection(columns):
                yield from table[name].dropna().unique()


def _filtered_out(study: Study) -> list[str]:
    """The ids that filters name. Others' actions may still mention them."""
    tests = (test for rule in study.recipe.student_filters for test in rule.when)
    own = (test for test in tests if study.recipe.is_student(test.column))
    return [student for test in own for student in (*test.one_of, *test.none_of)]


def _names(study: Study) -> list[tuple[str, str]]:
    """Each student with each name or second id that the study has for them."""
    students = study.attempts.students.select_dtypes(exclude="number")
    personal = (values.dropna() for _, values in students.items() if _singles_out(values))
    return [(student, str(name)) for values in personal for student, name in values.items()]


def _singles_out(values: pd.Series) -> bool:
    """Names and second ids: text that few share, or whole numbers unlike a score."""
    if values.name in ("group", NAME):
        return values.name == NAME
    known = values.dropna()
    if pd.api.types.is_numeric_dtype(values):
        too_wide = known.abs().max() > 2000 and known.nunique() > len(known) / 3
        return bool((known % 1 == 0).all() and (known.is_unique or too_wide))
    return known.nunique() > len(known) / 3


def _coded_attempts(study: Study, codes: dict[str, str]) -> Study:
    attempts = study.attempts
    coded = attempts.table["student"].cat.rename_categories(codes)
    coded = coded.cat.reorder_categories(sorted(coded.cat.categories))
    # Rows stay sorted by student, so their order says nothing about the ids.
    order = np.argsort(coded.cat.codes.to_numpy(), kind="stable")
    start = attempts.table.get("start")
    if start is not None:
        start = start - start.groupby(coded, observed=True).transform("min")
    table = attempts.table.assign(student=coded, start=start).iloc[order].reset_index(drop=True)
    students = attempts.students.rename(index=codes).sort_index()
    students = students[[name for name, values in students.items() if not _singles_out(values)]]
    hidden = replace(attempts.take(order), table=table, students=students)
    clustered = {
        level: found.reordered(np.searchsorted(attempts.rows[level], order[hidden.rows[level]]))
        for level, found in study.clustered.items()
    }
    return replace(
        study,
        attempts=hidden,
        holdout=tuple(sorted(codes[student] for student in study.holdout)),
        clustered=clustered,
        strategies=study.strategies.reordered(order),
    )


def _without_traces(study: Study) -> Study:
    simulated = "_simulated" * study.simulated
    files = {
        name: f"file{n}{simulated}{PurePath(name).suffix}"
        for n, name in enumerate(study.sources, 1)
    }

    def renamed(rules: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(rule.replace(file=files.get(rule.file, "")) for rule in rules)

    sides, events = renamed(study.recipe.side_tables), renamed(study.recipe.event_files)
    return replace(
        study,
        recipe=study.recipe.replace(filters=(), side_tables=sides, event_files=events),
        attempts=replace(study.attempts, notes=()),
        sources=tuple(files.values()),
        names=(),
        dormant={},
        results=(),
    )


def _coded_result(result: Result, codes: dict[str, str], scrubber: Scrubber) -> Result:
    analysis, value = registry.analysis(result.kind), result.value
    for path, columns in analysis.students.items():
        value = _changed(value, path, columns, partial(_coded_column, codes))
    for path, columns in analysis.clocks.items():
        value = _changed(value, path, columns, _undated)
    value = analysis.resorted(scrubber.everywhere(value, analysis.own_words))
    return replace(result, name=scrubber.text(result.name), value=value)


def _coded_column(codes: dict[str, str], students: pd.Series) -> pd.Series:
    coded = students.astype(object).map(codes).astype("str")
    return coded.astype("category") if students.dtype == "category" else coded


def _undated(seconds: pd.Series) -> pd.Series:
    """Move times together, so that the first is at `_FIRST_TIME`. The gaps between them stay."""
    return seconds - seconds.min() + _FIRST_TIME * bool(seconds.median() > DATED)


def _changed(
    value: Any, path: str, columns: tuple[str, ...], change: Callable[[pd.Series], pd.Series]
) -> Any:
    """A result with `change` applied to some columns of the table at `path`."""
    if not path:
        return value.assign(**{name: change(value[name]) for name in columns if name in value})
    name, _, rest = path.partition(".")
    return replace(value, **{name: _changed(getattr(value, name), rest, columns, change)})


def _restamped(coded: Study, study: Study) -> Study:
    """Codes change every fingerprint, but must not change which results are stale."""
    if not study.results:
        return coded
    before, after = study.prints, coded.prints
    results = []
    for result in coded.results:
        made_from = {
            key: after.get(key, then) if before.get(key, then) == then else "changed"
            for key, then in result.made_from.items()
        }
        results.append(replace(result, made_from=made_from))
    return replace(coded, results=tuple(results))
