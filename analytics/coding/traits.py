"""Columns of the log that describe a student, such as age, and not their play."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.logs import Log
from analytics.logs.column import run_starts
from analytics.logs.joins import typed
from analytics.logs.values import MISSING, among, without_missing
from analytics.recipe import VariableRule


def with_traits(log: Log, rules: Sequence[VariableRule], notes: list[str]) -> pd.DataFrame:
    """Return `log.students` with each student's first known value of the rules' columns."""
    students, student = log.students.copy(), log.events["student"].cat.codes.to_numpy()
    for rule, name in [(own, name) for own in rules for name in own.columns]:
        if not log.table.has([name]):
            notes.append(f'The log has no column "{name}", so students are not compared by it.')
        elif name not in students:
            column = log.table.column(name)
            rows = np.flatnonzero(run_starts(student))
            known = np.flatnonzero(~among(column, (*MISSING, *rule.missing)))
            known = known[run_starts(student[known])]
            rows[student[known]] = known
            cells = without_missing(column.take(rows).used(), (*MISSING, *rule.missing))
            students[name] = pd.Series(typed(cells)).set_axis(students.index)
    return students
