"""Replace student ids with codes throughout a study."""

import hmac
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from analytics.study.model import Study
from analytics.study.workspace import private_key


def with_codes(study: Study) -> tuple[Study, pd.DataFrame]:
    """Return the study with codes for ids, and the table of student and code.

    Codes are drawn with the user's private key: the same in each export, and not guessable.
    Also removed is whatever else could give a student away: the recipe's filters, notes that
    quote the log, file names, clock times, and side columns that single students out.
    """
    ids = set(study.attempts.students.index)
    _each_frame(study.evidence, lambda frame: ids.update(_ids(frame)))
    key = private_key("codes").encode()
    drawn = sorted(ids, key=lambda student: hmac.digest(key, student.encode(), "sha256"))
    codes = {student: f"S{n + 1:0{len(str(len(ids)))}}" for n, student in enumerate(drawn)}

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
    hidden = replace(attempts.take(order), table=table, students=students, notes=())

    clustered = {}
    for level, found in study.clustered.items():
        moved = np.searchsorted(attempts.rows[level], order[hidden.rows[level]])
        clustered[level] = found.reordered(moved)
    files = {name: f"file{n + 1}{PurePath(name).suffix}" for n, name in enumerate(study.sources)}

    def renamed(rules: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(rule.model_copy(update={"file": files.get(rule.file)}) for rule in rules)

    recipe = study.recipe.replace(
        filters=(),
        side_tables=renamed(study.recipe.side_tables),
        event_files=renamed(study.recipe.event_files),
    )
    evidence = _each_frame(study.evidence, lambda frame: _coded(frame, codes))
    safe = replace(
        study,
        recipe=recipe,
        attempts=hidden,
        holdout=tuple(sorted(codes[student] for student in study.holdout)),
        clustered=clustered,
        strategies=study.strategies.reordered(order),
        sources=tuple(files.values()),
        evidence={
            name: r.by_student() if hasattr(r, "by_student") else r for name, r in evidence.items()
        },
    )
    return safe.with_names_in_use(), pd.DataFrame(
        sorted(codes.items()), columns=["student", "code"]
    )


def _singles_out(values: pd.Series) -> bool:
    """Names and second ids: text that few share, or whole numbers unlike a score."""
    if values.name == "group":
        return False
    known = values.dropna()
    if pd.api.types.is_numeric_dtype(values):
        too_wide = known.abs().max() > 2000 and known.nunique() > len(known) / 3
        return bool((known % 1 == 0).all() and (known.is_unique or too_wide))
    return known.nunique() > len(known) / 3


def _ids(frame: pd.DataFrame) -> set[str]:
    frame = frame.reset_index() if frame.index.name == "student" else frame
    return {value for name in _id_columns(frame) for value in frame[name].dropna().unique()}


def _id_columns(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame.columns if str(name).split("_")[-1] == "student"]


def _coded(frame: pd.DataFrame, codes: dict[str, str]) -> pd.DataFrame:
    if frame.index.name == "student":
        frame = frame.rename(index=codes)
    for name in _id_columns(frame):
        frame = frame.assign(**{name: frame[name].astype(object).map(codes).astype("str")})
    return frame


def _each_frame(value: Any, change: Callable[[pd.DataFrame], Any]) -> Any:
    """Rebuild nested records with `change` applied to each table."""
    if isinstance(value, pd.DataFrame):
        changed = change(value)
        return value if changed is None else changed
    if isinstance(value, dict):
        return {key: _each_frame(item, change) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(_each_frame(item, change) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        parts = {f.name: _each_frame(getattr(value, f.name), change) for f in fields(value)}
        return replace(value, **parts)
    return value
