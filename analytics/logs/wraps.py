"""Clocks that jump back while play goes on: at summer time's end, at one o'clock, at midnight."""

import numpy as np

from analytics.logs.calendars import HOUR
from analytics.logs.column import run_starts
from analytics.logs.notes import Report
from analytics.logs.segment import sort_order
from analytics.logs.times import DATED, DAY
from analytics.wording import count

_LONGEST_PAUSE = HOUR // 2  # across the jump
_CAUSES = {
    HOUR: "goes back an hour in the night, as at the end of summer time",
    12 * HOUR: "goes from 12 to 1 with no AM or PM",
    DAY: "passes midnight with no date",
}


def unwrapped(time: np.ndarray, student: np.ndarray, name: str, report: Report) -> np.ndarray:
    """Move each student's events after such a jump forward, if the file is otherwise in order."""
    steps = np.diff(time)
    near = np.flatnonzero(np.abs(steps, out=steps) >= HOUR - _LONGEST_PAUSE)
    before, after = time[near], time[near + 1]
    if not (_jumps(before, after).any() or _jumps(after, before).any()):
        return time
    rows = sort_order([student])
    rows = rows[np.isfinite(time[rows])]
    same = ~run_starts(student[rows])[1:]
    if np.sign(np.diff(time[rows]))[same].sum() < 0:  # newest first
        rows, same = rows[::-1], same[::-1]
    own = time[rows]
    jumps = np.where(same, _jumps(own[:-1], own[1:]), 0)
    if np.nanmax(own % DAY) >= 13 * HOUR:
        jumps[jumps == 12 * HOUR] = 0
    others = np.diff(own)[same & (jumps == 0)]
    if not jumps.any() or (others < 0).mean() > 0.05:
        return time
    # The jump holds for the rest of that student's day.
    day = np.cumsum(run_starts(student[rows], own // DAY))
    total = np.cumsum(np.r_[0, jumps])
    time = time.copy()
    time[rows] += total - total[run_starts(day)][day - 1]
    for jump in np.unique(jumps[jumps > 0]):
        students = count(len(np.unique(student[rows[1:][jumps == jump]])), "student")
        report.warn(f'"{name}" {_CAUSES[jump]}, for {students}. The order of the file was kept.')
    return time


def _jumps(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return the seconds by which the clock jumped back between two times, or 0."""
    step, hour = after - before, before % DAY // HOUR
    night = (hour <= 3) & (hour == after % DAY // HOUR) & (before > DATED)
    when = {HOUR: night, 12 * HOUR: hour == 12, DAY: (hour == 23) & (before < DAY)}
    fits = [(step + jump >= 0) & (step + jump <= _LONGEST_PAUSE) & so for jump, so in when.items()]
    return np.select(fits, list(when), 0)
