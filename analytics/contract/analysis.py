"""One kind of further analysis."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import pandas as pd

from analytics.contract.sections import Edition, Section

T = TypeVar("T")
Columns = Mapping[str, tuple[str, ...]]
"""Columns by the path of their table within a result, such as "responses.rows"."""


@dataclass(frozen=True, eq=False)
class Analysis(Generic[T]):
    """`result` is the frozen dataclass that a study stores under `kind`. `page` shows it.

    - `areas`: the kinds of file that it takes, each with the words that ask for them.
    - `run(inputs, **options)` makes a result. Whatever it takes from the `Inputs` is recorded, and
      a change in that later marks the result as stale.
    - `name` gives a result its name in the study.
    - `students` are the columns of ids, and `clocks` those of times in seconds. Under codes all
      other text is searched for ids too, except for the `own_words` that the code compares.
      `resorted` then puts the rows in the order of the codes, since the old order gives ids away.
    - `about_student(result, id)` gives sentences for that student's page.
    - `fingerprint` is needed only if another analysis builds on this one. `refreshed(result,
      inputs)` makes a stale result again from the study alone, where that is quick.
    """

    kind: str
    title: str
    page: str
    result: type[T]
    areas: Mapping[str, str]
    run: Callable[..., T]
    name: Callable[[T], str]
    tables: Callable[[T], dict[str, pd.DataFrame]]
    sections: Callable[[T, Edition], list[Section]]
    students: Columns
    clocks: Columns = field(default_factory=dict)
    own_words: Collection[str] = ()
    resorted: Callable[[T], T] = lambda result: result
    about_student: Callable[[T, str], list[str]] = lambda result, student: []
    fingerprint: Callable[[T], str] | None = None
    refreshed: Callable[[T, Any], T] | None = None
