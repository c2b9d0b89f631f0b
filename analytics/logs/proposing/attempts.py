"""What divides a student's events on a level into attempts: a column, or events at the edges."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from analytics.logs import defaults
from analytics.logs.column import run_ends, run_starts
from analytics.logs.profile import Profile, words
from analytics.logs.proposing import CLOSE, hints
from analytics.logs.proposing.hints import Hints
from analytics.logs.proposing.play import kinds, nested, paired
from analytics.logs.proposing.visits import Visits
from analytics.logs.segment import carried, past_trailing
from analytics.logs.values import MISSING, among, parse_numbers, parse_outcomes
from analytics.recipe import AttemptRule, Condition
from analytics.wording import listing

COLUMN, NAMED_START, NAMED_END, VERDICT, UNNAMED_EDGE = 2.5, 4.5, 3.5, 3.5, 1.0
"""Points for each kind of division, before the events at its other edge confirm it."""
CONFIRMED, CONTRADICTED, AGREEING = 3.5, -3.0, 1.0
NEVER_AGAIN = 2.5  # a start that no student meets twice says little about tries within it
USUALLY = 0.9
_MOSTLY_CLOSED = 0.7  # some students leave in the middle of an attempt
_MOST_CLOSERS = 3
_MOST_TRIED = 50


@dataclass(frozen=True, eq=False)
class Division:
    """A way to divide attempts. `opens` marks the first event of each."""

    key: str
    reason: str
    opens: np.ndarray
    points: float
    rule: AttemptRule = field(default_factory=AttemptRule)
    columns: tuple[str, ...] = ()


def find_divisions(visits: Visits, names: Hints, by_column: bool) -> list[Division]:
    """Score each way to divide attempts, the best first."""
    found = [*(_by_columns(visits, names) if by_column else ())]
    found += _by_starts(visits)
    # Where a game announces each new attempt, a result that it does not announce is within one.
    announced = [d for d in found if d.rule.start and d.points >= NAMED_START]
    verdicts = list(_by_verdicts(visits, names))
    ends = _by_ends(visits, unnamed=not any(v.points > CLOSE for v in verdicts))
    for ended in (*verdicts, *ends):
        within = any(not _same(ended, division) for division in announced)
        found.append(replace(ended, points=ended.points + CONTRADICTED / 2) if within else ended)
    found.append(Division("level", "Each student has one attempt per level.", visits.first, 0.0))
    kept: list[Division] = []
    for division in found:
        same = next((i for i, other in enumerate(kept) if _same(division, other)), None)
        if same is None:
            kept.append(division)
        elif min(division.points, kept[same].points) > 0 and (division.opens & ~visits.first).any():
            points = max(division.points, kept[same].points) + AGREEING
            kept[same] = replace(kept[same], points=points)
        elif division.points > kept[same].points:
            kept[same] = division
    return sorted(kept, key=lambda division: -division.points)


def _same(first: Division, second: Division) -> bool:
    return (first.opens & second.opens).sum() >= 0.99 * (first.opens | second.opens).sum()


def _by_columns(visits: Visits, names: Hints) -> list[Division]:
    """A counter that starts again with each level, or an id that belongs to one visit."""
    found = []
    for profile in visits.free:
        if profile.distinct < 2 or profile.filled < 0.3 or profile.unique or profile.prose:
            continue
        if (profile.numeric and not profile.whole) or profile.json or profile.outcomes > 0.9:
            continue
        if profile.time_kind in ("stamp", "date", "clock") and not profile.numeric:
            continue
        codes = visits.codes(profile)
        codes = carried(codes, codes >= 0, visits.first)
        opens = run_starts(visits.visit, codes)
        if opens.mean() > 0.5 or opens.sum() == visits.first.sum():
            continue
        an_id = nested(codes, visits.visit) > 0.97 and kinds(codes) > USUALLY * opens.sum()
        if not (an_id or _counts_tries(visits, profile, opens)):
            continue
        opening = visits.opens_alike(opens)
        confirmed = max(opening or 0.0, visits.closes_alike(opens), visits.hold_results(opens))
        points = COLUMN + names.points("attempt", profile) + CONFIRMED * confirmed
        if opening is not None and opening < 0.3:
            points += CONTRADICTED
        if an_id and not (profile.whole or profile.share(hints.CODE_VALUES) > 0.5):
            points += CONTRADICTED
        reason = f'An attempt is one value of "{profile.name}".'
        found.append(Division(profile.name, reason, opens, points, columns=(profile.name,)))
    return sorted(found, key=lambda division: -division.points)


def _counts_tries(visits: Visits, profile: Profile, opens: np.ndarray) -> bool:
    if not profile.whole:
        return False
    numbers = parse_numbers(visits.line.table.column(profile.name))
    numbers = carried(numbers, np.isfinite(numbers), visits.first)
    from_one = max((numbers[visits.first] == start).mean() for start in (0, 1))
    own = paired(visits.line.student.codes, np.nan_to_num(numbers, nan=-1).astype(int))
    if visits.first.sum() > 2 * len(visits.line.student.values):  # it may count on across levels
        from_one = max(from_one, nested(own, visits.visit))
    rises = (numbers - np.roll(numbers, 1))[opens & ~visits.first] == 1
    return bool(from_one >= USUALLY and rises.mean() >= 0.8)


def _by_starts(visits: Visits) -> Iterator[Division]:
    starts, points = _named_starts(visits), NAMED_START
    if not starts and visits.long and not defaults.events_named(visits.action, defaults.STARTS):
        opening = visits.action.take(np.flatnonzero(visits.first)).counts
        best = int(opening.argmax())
        rare = visits.action.counts[best] < 0.4 * len(visits.visit)
        if (
            rare
            and opening[best] >= USUALLY * opening.sum()
            and not among(visits.action.each, MISSING)[best]
        ):
            starts, points = (visits.action.texts[best],), UNNAMED_EDGE
    if not starts:
        return
    marks = visits.marks(starts)
    begun = np.cumsum(marks) - marks
    opens = visits.first | (marks & (begun > begun[visits.first][visits.visit]))
    if (opens & ~visits.first).any():
        room = CONFIRMED if points == UNNAMED_EDGE else CONFIRMED / 2
        points += room * visits.closes_alike(opens)
    else:
        points = NEVER_AGAIN if points == NAMED_START else -NEVER_AGAIN
    rule = AttemptRule(start=(Condition(column=visits.column, one_of=starts),))
    reason = f"An attempt starts at each {listing(starts, joiner='or')} event."
    yield Division("start", reason, opens, points, rule)


def _named_starts(visits: Visits) -> tuple[str, ...]:
    action, starts = visits.action, defaults.events_named(visits.action, defaults.STARTS)
    # "level_start" may follow a loading event. Beside it, a bare "start" only runs a machine.
    explicit = tuple(filter(defaults.names_unit, starts))
    announced = np.logical_or.reduceat(visits.marks(explicit), np.flatnonzero(visits.first))
    if announced.mean() >= USUALLY:
        starts = tuple(text for text in starts if text in explicit or words(text).startswith("re"))
    elif visits.marks(starts)[visits.first].mean() < USUALLY:
        return ()
    # A "retry" button that leads to "level_start" must not count a second time.
    other = np.roll(visits.marks(starts), -1) & (action.codes != np.roll(action.codes, -1))
    leads = np.bincount(action.codes[other & ~visits.last], minlength=len(action.values))
    leading = action.values.filter(leads >= USUALLY * action.counts).to_pylist()
    starts = tuple(text for text in starts if text not in leading)
    return () if _start_no_play(visits, visits.marks(starts)) else starts


def _start_no_play(visits: Visits, marks: np.ndarray) -> bool:
    """Whether later starts are mostly idle: a glance at a level, or the start of something else."""
    later = marks & ~visits.first
    if later.sum() < 10:
        return False
    attempt = np.cumsum(marks | visits.first) - 1
    length = np.bincount(attempt)[attempt]
    idle = length < min(3, np.median(length[visits.first]) / 3)
    opening, level = marks & visits.first, visits.line.level.codes
    for profile in visits.free:
        if profile.filled > USUALLY and profile.distinct > 1 and not profile.numeric:
            codes = visits.codes(profile)
            if kinds(codes[opening]) > 1 and nested(level[opening], codes[opening]) == 1:
                own = np.full(level.max() + 1, -1)
                own[level[opening]] = codes[opening]
                idle |= codes != own[level]
    return bool(idle[later].mean() > 0.6)


def _by_ends(visits: Visits, unnamed: bool) -> Iterator[Division]:
    action = visits.action
    ends = visits.wins + defaults.events_named(action, defaults.LOSSES)
    for named in filter(None, (ends, defaults.events_named(action, defaults.ENDS))):
        if found := _ended(visits, visits.marks(named), named, visits.column, NAMED_END):
            yield found
            return
    if not unnamed or not visits.long or defaults.phases(action.each).any():
        return
    if ends := _closers(visits):
        found = _ended(visits, visits.marks(ends), ends, visits.column, UNNAMED_EDGE)
        if found and (found.opens & ~visits.first).any():
            yield found


def _closers(visits: Visits) -> tuple[str, ...]:
    """Find the few actions, rare elsewhere, with which nearly every visit ends."""
    action = visits.action
    closing = action.take(np.flatnonzero(visits.last)).counts / visits.last.sum()
    closing[among(action.each, MISSING)] = 0
    usual = action.counts / len(action)
    chosen: list[int] = []
    for code in np.argsort(-closing, kind="stable")[:_MOST_CLOSERS]:
        left = 1 - closing[chosen].sum()
        if left > 0.02 and closing[code] / left > max(0.4, 2.5 * usual[code]):
            chosen.append(int(code))
    enough = closing[chosen].sum() >= USUALLY and usual[chosen].sum() < 0.4
    if enough and len(chosen) == 1:
        chosen += _never_last(visits, chosen[0])
    return tuple(sorted(action.texts[code] for code in chosen)) if enough else ()


def _never_last(visits: Visits, closer: int) -> list[int]:
    """Find a loss in a game that nobody gives up: like the win, it has play before and after it."""
    codes, found = visits.action.codes, []
    usual = visits.action.counts / len(codes)
    for code in np.flatnonzero((usual < 0.15) & (visits.action.counts >= 10))[:_MOST_TRIED]:
        at = codes == code
        following = np.bincount(codes[np.roll(at, 1)], minlength=len(usual))
        by_chance = at.sum() * (usual[code] + usual[closer]) + usual[code] * visits.first.sum()
        met = following[[code, closer]].sum() + (at & visits.first).sum()
        if code != closer and not met and by_chance > 7 and following.max() < 0.6 * at.sum():
            found.append(int(code))
    return found if len(found) == 1 else []


def _by_verdicts(visits: Visits, names: Hints) -> Iterator[Division]:
    """A column that says yes or no on some rows ends an attempt there, unless it judges steps."""
    for profile in visits.verdicts:
        column = visits.line.table.column(profile.name).used()
        said = parse_outcomes(column)
        known = np.isfinite(said) if profile.outcomes >= 0.5 else visits.codes(profile) >= 0
        values = tuple(column.take(np.flatnonzero(known)).used().texts)
        if profile.outcomes >= 0.5 and judges_steps(visits.visit, said):
            continue
        named = names.points("outcome", profile)
        points = VERDICT if named > 0 or profile.spells_results else VERDICT + named / 2 - 0.5
        if found := _ended(visits, known, values, (profile.name,), points):
            reason = f'An attempt ends at each row with a result in "{profile.name}".'
            yield replace(found, key=f"result in {profile.name}", reason=reason)


def judges_steps(attempt: np.ndarray, said: np.ndarray) -> bool:
    """Whether verdicts go on after a success, as a tutor's do. A level's success is its last."""
    known = np.flatnonzero(np.isfinite(said))
    attempt, said = attempt[known], said[known]
    if not (said == 1).any():
        return False
    followed = ~run_ends(attempt)[said == 1]
    falls = (np.diff(said) < 0) & (np.diff(attempt) == 0)
    return bool(followed.mean() > 0.3 and falls.sum() > 2)


def _ended(
    visits: Visits,
    results: np.ndarray,
    values: tuple[str, ...],
    column: tuple[str, ...],
    points: float,
) -> Division | None:
    """Divide after each of the `results`, if they close the visits."""
    trailing = _trailing(visits, results)
    marks = past_trailing(results, visits.marks(trailing) & ~results, visits.first)
    closed, within = marks[visits.last].mean(), marks & ~visits.last
    convincing = column != visits.column or within.sum() > 0.2 * marks.sum()
    if closed < (_MOSTLY_CLOSED if convincing else USUALLY):
        return None
    if within.any() and not results.all() and np.roll(results, -1)[within].mean() >= 0.3:
        return None  # "passed" and then "completed" end one attempt
    opens = visits.first | np.roll(within, 1)
    if within.any():
        room = CONFIRMED if points == UNNAMED_EDGE else CONFIRMED / 4
        points += room * max(visits.opens_alike(opens) or 0.0, visits.decides(results, within))
    else:
        points = min(points, NEVER_AGAIN) / 2
    rule = AttemptRule(end=(Condition(column=column, one_of=values),), trailing=trailing)
    reason = f"An attempt ends at each {listing(values, joiner='or')} event."
    return Division("end", reason, opens, points, rule)


def _trailing(visits: Visits, results: np.ndarray) -> tuple[str, ...]:
    """List the actions, such as "show_stars" and "exit", that come only just after a result."""
    action, closing = visits.action, results
    opening = action.take(np.flatnonzero(visits.first)).counts > 0.02 * visits.first.sum()
    for _ in range(3):
        follows = np.roll(closing & ~visits.last, 1) & ~results
        trails = (action.take(np.flatnonzero(follows)).counts > USUALLY * action.counts) & ~opening
        closing = results | (trails[action.codes] & follows)
    return tuple(sorted(action.values.filter(trails).to_pylist()))
