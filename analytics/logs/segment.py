"""Putting events in order and dividing them into attempts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from natsort import index_natsorted, ns

from analytics.logs.column import Column, run_starts
from analytics.logs.times import DATED
from analytics.logs.values import parse_numbers
from analytics.recipe import AttemptRule


def sort_order(keys: Sequence[np.ndarray]) -> np.ndarray:
    """Return the stable order by several keys, the first deciding.

    Whole-number keys are packed into as few as will fit, which saves most of the sorting.
    """
    packed: list[np.ndarray] = []
    room = 0
    for key in keys:
        if not len(key) or (span := float(key.max()) - float(key.min()) + 1) == 1:
            continue
        if key.dtype.kind == "f" and (span > 2**52 or not np.array_equal(key, np.floor(key))):
            packed.append(key)
            room = 0
            continue
        digits = (key - key.min() if key.dtype.kind == "f" else key).astype(np.int64)
        digits -= digits.min()
        if span <= room:
            packed[-1] *= int(span)
            packed[-1] += digits
            room //= int(span)
        else:
            packed.append(digits)
            room = 2**62 // int(span)
    if len(packed) > 1:
        return np.lexsort(packed[::-1])
    return np.argsort(packed[0], kind="stable") if packed else np.arange(len(keys[0]))


def natural_ranks(column: Column) -> np.ndarray:
    """Rank the values so that 2-9 comes before 2-10."""
    if len(column.values) > 50_000:  # ids, for which numeric or plain order is enough
        numbers = parse_numbers(column.each)
        order = np.argsort(np.nan_to_num(numbers), kind="stable")
    else:
        order = np.array(index_natsorted([t[:200] for t in column.texts], alg=ns.IGNORECASE), int)
    return np.argsort(order).astype(np.int32)


def carried(values: np.ndarray, known: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Fill each gap from the row before it in its run, or else from the row after."""
    if known.all() or not known.any():
        return values
    runs = np.cumsum(starts)
    source = pd.Series(np.where(known, np.arange(len(values)), np.nan))
    source = source.groupby(runs).ffill().groupby(runs).bfill()
    return np.where(source.notna(), values[source.fillna(0).to_numpy(np.int64)], values)


@dataclass(frozen=True)
class Keys:
    """What orders and divides events. `level` and `attempt` are natural ranks, -1 where blank.

    `phase` is -1 for an event that starts an attempt, 1 for one that ends it, and otherwise 0.
    """

    student: np.ndarray
    level: np.ndarray
    attempt: np.ndarray
    time: np.ndarray | None
    order: np.ndarray | None
    phase: np.ndarray
    content: tuple[np.ndarray, ...]

    @property
    def clocks(self) -> list[np.ndarray]:
        return [clock for clock in (self.time, self.order) if clock is not None]


def play_order(keys: Keys, rule: AttemptRule | None) -> tuple[np.ndarray, Keys, bool]:
    """Return the order of the rows, the keys with gaps filled, and whether it spans attempts.

    Where it does not (no clock, or one that restarts with each attempt), levels and attempts come
    in natural order.
    """
    if not keys.clocks:
        follows_file = rule is not None and bool(
            rule.start or rule.end or rule.on_return or rule.carry_level or rule.carry_level_back
        )
        units = [] if follows_file else [keys.level, keys.attempt]
        return sort_order([keys.student, *units]), keys, follows_file
    by_file = sort_order([keys.student])
    firsts = run_starts(keys.student[by_file])

    def filled(clock: np.ndarray | None) -> np.ndarray | None:
        if clock is None or not np.isnan(clock).any():
            return clock
        result = np.empty_like(clock)
        result[by_file] = carried(clock[by_file], np.isfinite(clock[by_file]), firsts)
        return result

    keys = replace(keys, time=filled(keys.time), order=filled(keys.order))
    clocks = [np.nan_to_num(clock, nan=0.0) for clock in keys.clocks]
    steps = np.diff(clocks[0][by_file])[~run_starts(keys.student[by_file], keys.level[by_file])[1:]]
    forward, back = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    del steps
    spans = not _restarts(keys, clocks[0])
    if spans and clocks[1:] and _counts_within_attempts(keys, clocks[1]):
        clocks.insert(1, _attempt_ranks(keys, clocks[0]))
    sort_keys = [keys.student, *([] if spans else [keys.level, keys.attempt]), *clocks]
    # Ties follow the file where it is in order of time, and otherwise the events' own content.
    if back > 9 * forward:
        return len(keys.student) - 1 - sort_order([key[::-1] for key in sort_keys]), keys, spans
    if forward < 9 * back:
        return _by_content([*sort_keys, keys.level, keys.attempt], keys), keys, spans
    return sort_order(sort_keys), keys, spans


def _counts_within_attempts(keys: Keys, order: np.ndarray) -> bool:
    """Whether the order starts again with each attempt, and so would interleave two that tie."""
    beginnings = np.count_nonzero(order == order.min())
    students = np.count_nonzero(np.bincount(keys.student))
    return bool(beginnings > students) and _restarts(keys, order)


def _attempt_ranks(keys: Keys, time: np.ndarray) -> np.ndarray:
    """Rank each row's attempt by when it began and ended."""
    times = pd.Series(time).groupby([keys.student, keys.level, keys.attempt])
    spans = times.agg(["min", "max"])
    ranks = np.argsort(sort_order([spans["min"].to_numpy(), spans["max"].to_numpy()]))
    return ranks[times.ngroup().to_numpy()]


def _by_content(sort_keys: list[np.ndarray], keys: Keys) -> np.ndarray:
    """Break ties so that a start comes first and an end last, but an end before the next start."""
    rows = sort_order([*sort_keys, keys.phase, *keys.content])
    if not keys.phase.min() < 0 < keys.phase.max():
        return rows
    tie, phase = np.cumsum(run_starts(*(key[rows] for key in sort_keys))), keys.phase[rows]
    has_end = np.bincount(tie, phase > 0) > 0
    # Where attempts are numbered, a start and an end that tie belong to the same one.
    return rows[sort_order([tie, (phase < 0) & has_end[tie] & (keys.attempt[rows] < 0)])]


def clock_runs(keys: Keys) -> tuple[np.ndarray | None, np.ndarray]:
    """Look for a clock that starts again within a level, in a file that is otherwise in order.

    Where it does so as each attempt opens, return the attempt of each row. Otherwise return None,
    and the rows at which it falls back, if that is neither disorder nor a rare accident.
    """
    none = np.empty(0, np.intp)
    if not keys.clocks or (keys.clocks[0] > DATED).any() or keys.attempt.max() >= 0:
        return None, none
    rows = sort_order([keys.student, keys.level])
    rows = rows[keys.level[rows] >= 0]
    if 2 * len(rows) < len(keys.level):
        return None, none
    clock, action = keys.clocks[0][rows], keys.content[0][rows]
    new = run_starts(keys.student[rows], keys.level[rows])
    steps = np.where(new, 0, np.diff(clock, prepend=0))
    falls, rises = steps < 0, np.count_nonzero(steps > 0)
    if not 0 < 2 * falls.sum() <= rises:
        return None, none
    opening = np.flatnonzero(new)[np.cumsum(new) - 1]
    reopens = clock == clock[opening]
    reopens |= (keys.phase[rows] < 0) & (action == action[opening]) & (clock < -steps)
    if reopens[falls].mean() < 0.9:
        far = falls & (clock < -steps)  # a small step back is only an event that arrived late
        telling = 9 * falls.sum() <= rises and 100 * far.sum() >= new.sum()
        return None, np.sort(rows[far]) if telling else none
    runs = np.cumsum(falls & reopens, dtype=np.int32)
    attempt = keys.attempt.copy()
    attempt[rows] = runs - runs[opening]
    return attempt, none


def _restarts(keys: Keys, clock: np.ndarray) -> bool:
    """Whether a clock counts from each attempt's own start, so that they seem to start together."""
    if clock.max() > DATED:
        return False
    frame = pd.DataFrame({"s": keys.student, "l": keys.level, "a": keys.attempt, "t": clock})
    units = frame.groupby(["s", "l", "a"])["t"].agg(["min", "max"]).sort_values(["s", "min", "max"])
    first, last = units["min"].to_numpy(), units["max"].to_numpy()
    later = ~run_starts(units.index.get_level_values("s").to_numpy())[1:]
    if not later.any():
        return False
    longer = np.maximum((last - first)[1:], (last - first)[:-1])
    return bool((np.diff(first) <= longer / 2)[later].mean() > 0.5)


def past_trailing(ends: np.ndarray, trailing: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """Move each end's mark to the last of the trailing events that follow it."""
    leads = ~trailing | firsts
    return ends[leads][np.cumsum(leads) - 1] & np.roll(leads, -1)


def divide(
    keys: Keys,
    rule: AttemptRule,
    starts: np.ndarray,
    ends: np.ndarray,
    trailing: np.ndarray,
    spans: bool,
) -> np.ndarray:
    """Number the attempts of events that are in play order: by student, then as played."""
    visits = run_starts(keys.student, keys.level)
    tries = carried(keys.attempt, keys.attempt >= 0, visits)
    rows = sort_order([keys.student, keys.level])
    returned = visits[rows]
    new = run_starts(keys.student[rows], keys.level[rows])
    if tries.min() < tries.max():
        mine = tries[rows]
        # A counter that starts again on a later visit marks a replay, not more of attempt 1.
        opening = mine[new][np.cumsum(new) - 1]
        new[1:] |= returned[1:] & (mine[1:] < mine[:-1]) & (mine[1:] == opening[1:])
        plays = np.cumsum(new, dtype=np.int32)
        again = sort_order([plays, mine])
        rows, returned, new = rows[again], returned[again], run_starts(plays[again], mine[again])
        del mine, opening, plays, again
    units = new.copy()
    if rule.start:
        # Events logged just before the first start belong to it.
        begun = np.cumsum(starts[rows]) - starts[rows]
        new |= starts[rows] & (begun > begun[units][np.cumsum(units) - 1])
    if rule.end:
        after = np.r_[False, past_trailing(ends[rows], trailing[rows], units)[:-1]]
        new |= after & starts[rows] if rule.start else after
    if rule.pause and keys.time is not None:
        new[1:] |= np.diff(keys.time[rows]) > rule.pause
    if rule.on_return:
        new |= returned
    if rule.each_row:
        new[:] = True
    first, last = rows[new], rows[np.r_[new[1:], True]]
    by = [keys.student[first]]
    if spans and keys.clocks:
        by += [np.nan_to_num(clock[first]) for clock in keys.clocks]
        by.append(np.nan_to_num(keys.clocks[0][last]))
        by += [keys.level[first], tries[first]]
    ranks = np.empty(len(first), np.int32)
    ranks[sort_order([*by, first])] = np.arange(len(first))
    numbers = np.empty(len(rows), np.int32)
    numbers[rows] = ranks[np.cumsum(new) - 1]
    return numbers


def attach(attempts: pd.DataFrame, events: pd.DataFrame, by_start: bool) -> np.ndarray:
    """Return the attempt that each event belongs to, or -1.

    Both frames have `student` and perhaps `level`; attempts have `start` and `end`, events `time`.
    An event joins the next attempt to end or, with `by_start`, the last one to have started.
    """
    edge = "start" if by_start else "end"
    right = attempts.assign(time=attempts[edge], number=np.arange(len(attempts))).dropna()
    left = events.assign(row=np.arange(len(events))).dropna()
    joined = pd.merge_asof(
        left.sort_values("time"),
        right.sort_values("time", kind="stable"),
        on="time",
        by=[key for key in ("student", "level") if key in events],
        direction="backward" if by_start else "forward",
    )
    numbers = np.full(len(events), -1, np.int32)
    numbers[joined["row"]] = joined["number"].fillna(-1)
    return numbers
