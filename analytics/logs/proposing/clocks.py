"""Which columns say when: the time, and a number that orders events with the same time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.logs.column import combine
from analytics.logs.profile import Profile, Profiles
from analytics.logs.proposing import hints
from analytics.logs.proposing.hints import LOOSE, name_points
from analytics.logs.proposing.play import Play, Runs, direction, kinds, paired
from analytics.logs.times import AmbiguousDates, parse_times

_STEADY = 0.85  # a clock that restarts with each attempt still rises this often
_EPOCH_YEARS = (1.1e9, 2.2e9)  # 2004 to 2039
_MOST_TRIED = 4


@dataclass(frozen=True)
class Clocks:
    time: tuple[str, ...] = ()
    order: tuple[str, ...] = ()


def seconds(profiles: Profiles, names: Sequence[str], rows: np.ndarray) -> np.ndarray:
    """Read some rows' times well enough to order them."""
    cells = [profiles.table.raw(name).take(rows) for name in names]
    column = cells[0] if len(cells) == 1 else combine(cells, " ")
    try:
        return parse_times(column, name=names[0])
    except AmbiguousDates:
        return parse_times(column, "day-first")


def in_order(unordered: Play, clocks: Clocks) -> Play:
    """Sort each student's rows by the clocks. One that starts again leaves the file's order."""
    profiles, rows, student = unordered.profiles, unordered.rows, unordered.student
    values = [seconds(profiles, names, rows) for names in (clocks.time, clocks.order) if names]
    play = Play(profiles, rows, student, values) if values else unordered
    if values and not play.dated:
        rising, falling = direction(student, values[0])
        if falling and rising > 2 * falling:
            return unordered
    return play


def find_clocks(
    play: Play, free: Sequence[Profile], time: tuple[str, ...] | None, order: tuple[str, ...] | None
) -> Clocks:
    """Propose the clocks that are not given, from rows that are in the order of the file."""
    if time is None:
        time = _dates(play, free) or _named_clock(play, free)
    free = [p for p in free if p.name not in time]
    if order is None:
        named = [p for p in free if name_points("order", p.name) and p.whole and p.filled > 0.9]
        named.sort(key=lambda p: (-name_points("order", p.name), "." in p.name, -p.distinct))
        order = tuple(p.name for p in named[:1])
        if not order and time:
            order = _tie_breaker(play, free, time)
        elif not order:
            return _unnamed_clock(play, free)
    return Clocks(time, order)


def _rank(profile: Profile) -> tuple[float, bool, int, str]:
    return -name_points("time", profile.name), "." in profile.name, -profile.distinct, profile.words


def _dates(play: Play, free: Sequence[Profile]) -> tuple[str, ...]:
    dated = [p for p in free if p.filled >= 0.5 and p.time_kind in ("stamp", "date")]
    dated = [p for p in dated if name_points("time", p.name) or _tells_time(play, p)]
    stamps = sorted((p for p in dated if p.time_kind == "stamp"), key=_rank)
    if stamps:
        # Whatever its name, the start of a session or attempt does not time the events in it.
        finest = max(p.distinct for p in stamps)
        return (next(p.name for p in stamps if 2 * p.distinct >= finest),)
    days = sorted(dated, key=_rank)
    hours = [p for p in free if p.filled >= 0.5 and p.time_kind == "clock"] if days else []
    hours = sorted((p for p in hours if _may_be_clock(p) and not _wanders(play, p)), key=_rank)
    return tuple(p.name for p in days[:1] + hours[:1])


def _tells_time(play: Play, profile: Profile) -> bool:
    """Whether an unnamed column of dates is about play, and not a birthday or a long id."""
    if profile.personal or profile.filled < 0.9 or play.runs(profile.name).constant:
        return False
    if not profile.numeric:
        return True
    times = parse_times(profile.examples, name=profile.name)
    plausible = _EPOCH_YEARS[0] < np.nanmin(times) <= np.nanmax(times) < _EPOCH_YEARS[1]
    return bool(plausible and play.runs(profile.name).varying > 0.5)


def _may_be_clock(profile: Profile) -> bool:
    return bool(name_points("time", profile.name)) or not hints.is_measure(profile.name)


def _steps(play: Play, profile: Profile) -> tuple[int, int]:
    return direction(play.student, seconds(play.profiles, [profile.name], play.rows))


def _wanders(play: Play, profile: Profile) -> bool:
    """Whether it rises and falls down each student's rows: time taken, not a clock."""
    rising, falling = _steps(play, profile)
    grouped = (np.abs(np.diff(play.rows)) == 1).mean() > 0.7 if len(play) > 20 else False
    return bool(grouped and min(rising, falling) > 0.35 * (rising + falling))


def _named_clock(play: Play, free: Sequence[Profile]) -> tuple[str, ...]:
    events = any(name_points("action", name) >= LOOSE for name in play.profiles)
    named = [p for p in free if name_points("time", p.name) and p.filled >= 0.5 and p.time_kind]
    for profile in sorted(named, key=_rank):
        rising, falling = _steps(play, profile)
        steady = rising >= max(10, _STEADY * (rising + falling))
        # Where a row is a whole attempt, a plain number called "time" is how long it took.
        timed = events or steady or profile.time_kind == "clock" or "stamp" in profile.words
        if timed and not _wanders(play, profile):
            return (profile.name,)
    return ()


def _numbers(free: Sequence[Profile]) -> list[Profile]:
    """Columns with enough different numbers to tell events apart, the finest first."""
    fits = [p for p in free if p.filled > 0.95 and p.distinct > 8 and _may_be_clock(p)]
    fits = [p for p in fits if p.time_kind in ("number", "clock")]
    fits = [
        p for p in fits if not any(name_points(r, p.name) >= LOOSE for r in ("level", "attempt"))
    ]
    return sorted(fits, key=lambda p: (-p.distinct, p.words))


def _tie_breaker(play: Play, free: Sequence[Profile], time: tuple[str, ...]) -> tuple[str, ...]:
    """Find a number that rises with the time and separates the events that share one."""
    moment = paired(play.student, play.codes(*time))
    if kinds(moment) > 0.99 * len(play):
        return ()
    timed = in_order(play, Clocks(time))
    for profile in _numbers(free)[:_MOST_TRIED]:
        if profile.numeric and kinds(paired(moment, play.codes(profile.name))) > 0.99 * len(play):
            numbers = seconds(play.profiles, [profile.name], timed.rows)
            later = np.diff(timed.codes(*time)).astype(bool) & ~np.diff(timed.student).astype(bool)
            if later.sum() >= 10 and (np.diff(numbers)[later] > 0).mean() > 0.95:
                return (profile.name,)
    return ()


def _unnamed_clock(play: Play, free: Sequence[Profile]) -> Clocks:
    """Find a number that rises down the rows, or by which the other columns fall into runs."""
    numbers = [p for p in _numbers(free) if play.runs(p.name).length < 1.5]
    steady = []
    for profile in numbers[: 3 * _MOST_TRIED]:
        rising, falling = _steps(play, profile)
        row_number = (
            profile.whole
            and profile.unique
            and np.ptp(profile.numbers) < 2 * len(play.profiles.table)
        )
        newest_first = falling > max(20, 100 * rising)
        if (newest_first or rising >= max(20, _STEADY * (rising + falling))) and not row_number:
            steady.append(profile)
    if not steady and numbers:
        best = max(numbers[:_MOST_TRIED], key=lambda p: _most_held(play, free, p))
        if _most_held(play, free, best) > _most_held(play, free, None) + 0.4:
            steady = [best]
    time = [p.name for p in steady if not p.whole]
    return Clocks(tuple(time[:1]), tuple(p.name for p in steady if p.whole)[:1])


def _most_held(play: Play, free: Sequence[Profile], clock: Profile | None) -> float:
    order = np.arange(len(play))
    if clock is not None:
        order = np.lexsort((seconds(play.profiles, [clock.name], play.rows), play.student))
    few = [p for p in free if 2 < p.distinct <= 200 and p.filled > 0.9 and p is not clock][:20]
    runs = (Runs.of(play.student[order], play.codes(p.name)[order]) for p in few)
    return max((r.held * r.certainty for r in runs if r.varying > 0.5), default=0.0)
