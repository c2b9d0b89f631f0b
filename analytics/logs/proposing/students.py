"""A student has many rows, close in time, and does one thing at a time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.logs.column import combine, run_starts
from analytics.logs.profile import Profile, Profiles, pairs
from analytics.logs.proposing import hints
from analytics.logs.proposing.hints import LOOSE, WEAK, Hints, name_points
from analytics.logs.proposing.play import Play, Runs, kinds, nested, paired
from analytics.logs.table import Table

PERSON_WORDS, CODES, OTHER_WORDS = 3.0, 1.5, -4.0
BLANK = -6.0
ONE_ROW_EACH = -3.0  # beside another column of ids that does repeat
CLOSE_IN_TIME, BRISK, GROUPED, DESCRIBED = 1.5, 1.5, 1.0, 1.0
COUNTED = 2.5  # a sequence number runs once through each one's rows
UNORGANISED = -3.0
OUTNUMBERED = -1.0  # for each doubling of the levels over the students, where no clock decides
_USUAL_STUDENTS = 8  # fewer values than this count against a column, and more for it
_OF_PLAY = ("level", "attempt", "action", "outcome")
LONG_PAUSE = 600  # seconds between one level and the next


def may_be_student(profile: Profile) -> bool:
    named = name_points("student", profile.name)
    if named >= hints.SYNONYM - 0.5:
        return profile.filled > 0 or bool(profile.column.filled.any())
    if not named and any(name_points(role, profile.name) >= hints.SYNONYM for role in _OF_PLAY):
        return False
    if profile.filled < 0.3 or profile.json or profile.prose:
        return False
    if profile.numeric:
        return profile.whole and (bool(named) or (profile.distinct > 2 and profile.numbers[0] >= 0))
    address = profile.share(r"^\d{1,3}(\.\d{1,3}){3}$") > 0.5
    return bool(named) or not (
        (profile.distinct < 2 and looks(profile) < 1)
        or profile.time_kind
        or profile.outcomes > 0.5
        or address
    )


def looks(profile: Profile) -> float:
    """Points for how the values are spelt."""
    other = profile.share(f"{hints.LEVEL_VALUES}|{hints.WIDER_VALUES}|{hints.CLASS_VALUES}|://")
    person, coded = profile.share(hints.PERSON_VALUES), profile.share(hints.CODE_VALUES)
    if other > 0.8:
        return OTHER_WORDS
    return PERSON_WORDS if person > 0.8 else CODES * min(1.0, coded / 0.6)


def first_impression(profile: Profile, names: Hints, others: Sequence[Profile]) -> float:
    """Points from the column alone."""
    points = names.points("student", profile) + looks(profile) + BLANK * (1 - profile.filled)
    usual = min(_USUAL_STUDENTS, np.sqrt(len(profile.column)))
    points += float(np.clip(np.log2(max(profile.distinct, 1) / usual), -2.5, 1.5))
    if _one_row_each(profile) and name_points("student", profile.name) < LOOSE:
        repeating = (p for p in others if not _one_row_each(p) and p.distinct > 2)
        if any(looks(p) > 1 or name_points("student", p.name) for p in repeating):
            points += ONE_ROW_EACH
        if name_points("student", profile.name) < WEAK and looks(profile) < PERSON_WORDS:
            points += ONE_ROW_EACH
    return points


def _one_row_each(profile: Profile) -> bool:
    return profile.distinct > 0.8 * profile.filled * len(profile.column)


def organises(
    play: Play,
    profile: Profile,
    level: tuple[str, ...],
    order: tuple[str, ...],
    free: Sequence[Profile],
) -> float:
    """Points for the order that taking a column as the student brings to the rows."""
    if len(play) < 1.25 * play.students:
        return 0.0
    signs = [DESCRIBED * any(_describes(play, p) for p in free[:30])]
    if order and not level:
        counts = play.runs(*order)
        signs.append(COUNTED * (counts.pairs > 0.98 * counts.cells and counts.recurring > 0.9))
    if play.dated:
        signs.append(CLOSE_IN_TIME * _closeness(play))
    else:
        signs.append(GROUPED * float((np.abs(np.diff(play.rows)) == 1).mean() > 0.8))
        signs.append(OUTNUMBERED * _doublings(play, profile, level))
    unexplained = not level and max(signs) < 0.5 and looks(profile) < 1
    return sum(signs) + _pace(play, level) + UNORGANISED * unexplained


def _doublings(play: Play, profile: Profile, level: tuple[str, ...]) -> float:
    levels = play.profiles[level[-1]].distinct if level else 1
    return float(np.clip(np.log2(max(levels, 1) / max(profile.distinct, 1)), 0, 4))


def _describes(play: Play, profile: Profile) -> bool:
    """Whether another column, such as a class or an age, is a fact about each student."""
    coarser = profile.distinct > 1 and kinds(play.codes(profile.name)) < play.students
    return coarser and profile.filled > 0.5 and play.runs(profile.name).constant


def _closeness(play: Play) -> float:
    """From 0 to 1: how much closer in time a student's rows are than as many random rows."""
    assert play.time is not None
    same = ~run_starts(play.student)[1:]
    mixed = np.random.default_rng(0).permutation(play.time)
    mixed = mixed[np.lexsort((mixed, play.student))]
    own, chance = (np.nanmean(np.log1p(np.abs(np.diff(t))[same])) for t in (play.time, mixed))
    return float(np.clip(np.nan_to_num(chance - own) / 1.5, 0, 1))


def pause(play: Play, columns: tuple[str, ...]) -> float:
    """The usual seconds between a student's rows where these columns change, or NaN."""
    changes = (np.diff(play.codes(*columns)) != 0) & ~run_starts(play.student)[1:]
    if play.time is None or not play.dated or not changes.any():
        return np.nan
    return float(np.median(np.nan_to_num(np.diff(play.time)[changes])))


def _pace(play: Play, level: tuple[str, ...]) -> float:
    """A student goes on to the next level at once. A level waits for its next student."""
    seconds = pause(play, level)
    if np.isnan(seconds):
        return 0.0
    return BRISK * float(np.clip(np.log10(LONG_PAUSE / max(seconds, 1)), -1, 1))


def overlap(play: Play, part: np.ndarray) -> float:
    """Of the parts that follow another of the same student, the share that begin before it ends."""
    frame = pd.DataFrame({"student": play.student, "part": part, "time": play.time})[part >= 0]
    spans = frame.groupby(["student", "part"])["time"].agg(["min", "max"])
    spans = spans.sort_values(["student", "min"])
    before = spans["max"].groupby("student").cummax().groupby("student").shift()
    return float((spans["min"] < before).sum() / max(before.notna().sum(), 1))


def carries_on(play: Play, part: np.ndarray, level: np.ndarray) -> bool:
    """Whether parts of a student's play, such as sessions, repeat few of each other's levels."""
    rows = (part >= 0) & (level >= 0)
    student, part, level = play.student[rows], pd.factorize(part[rows])[0], level[rows]
    owner = np.zeros(kinds(part), int)
    owner[part] = student
    apart = kinds(paired(part, level))
    repeated = apart - kinds(paired(student, level))
    strangers = np.random.default_rng(0).permutation(owner)[part]
    # A few ids that two sessions share are too few to judge by.
    many = len(owner) - play.students >= max(5, 0.15 * play.students)
    return many and repeated < 0.6 * (apart - kinds(paired(strangers, level)))


def parts_of(play: Play, other: tuple[str, ...]) -> np.ndarray | None:
    """Return another candidate's codes if each of its values lies within one of these students."""
    part = play.codes(*other)
    finer = play.students < kinds(part) < 0.9 * len(play)
    return part if finer and nested(part, play.student) > 0.95 else None


def with_named_scopes(profiles: Profiles, student: str, free: Sequence[Profile]) -> tuple[str, ...]:
    """Add the country, school or class where the same ids occur in more than one."""
    table, columns = profiles.table, [student]
    for pattern in hints.SCOPES:
        scope = next((p for p in free if hints.is_named(p.name, pattern)), None)
        if scope and scope.name not in columns:
            ids = combine([table.column(name) for name in columns])
            named = np.bincount(ids.codes[table.column(student).filled], minlength=len(ids.values))
            shared = pairs(ids, table.column(scope.name))[named > 0] > 1
            # A few children change class; ids that restart in each class clash far more.
            clash = shared.mean() > (0.2 if pattern is hints.SCOPES[-1] else 0)
            school = len(columns) > 1 and pattern is hints.SCOPES[1] and scope.filled > 0.9
            if (clash and looks_local(profiles[student])) or school:
                columns.insert(-1, scope.name)
    return tuple(columns)


def looks_local(profile: Profile) -> bool:
    """Whether ids are short enough to have been given out twice."""
    return profile.share(r"@|^[\da-f-]{16,}$") < 0.5


def hidden_scopes(
    play: Play, student: tuple[str, ...], levels: Sequence[tuple[str, ...]], free: Sequence[Profile]
) -> list[str]:
    """List the columns under whose values an id plays from the start, as two people would."""
    if play.profiles[student[-1]].share(r"^.{10}") > 0.5:
        return []
    counters = [p for p in free if p.distinct > 4 and p.whole and 0 <= np.nanmin(p.numbers) <= 1]
    counters = [p for p in counters if play.runs(p.name).length < 1.1 and not _wanders(play, p)]
    courses = [*filter(None, levels), *((p.name,) for p in counters[:6])]
    courses = [own for own in courses if play.runs(*own).returns > 4]
    scopes = [p for p in free if courses and _may_be_scope(p) and play.runs(p.name).recurring > 0.5]
    return [p.name for p in scopes if any(_restarts(play, p.name, own) for own in courses)]


def counts_up(play: Play, student: tuple[str, ...]) -> bool:
    """Whether ids are such as two classes would both give out: small numbers, or first names."""
    return play.profiles[student[-1]].share(r"^\D{0,8}\d{0,5}$") > 0.9


def _wanders(play: Play, counter: Profile) -> bool:
    """Whether the numbers fail to run 1, 2, 3 in the rows of most students."""
    codes = play.codes(counter.name)
    return bool(np.bincount(codes[codes >= 0], minlength=1).max() < 0.8 * play.students)


def _may_be_scope(profile: Profile) -> bool:
    named = any(name_points(role, profile.name) for role in (*_OF_PLAY, "order"))
    if (
        named
        or profile.outcomes > 0.9
        or "session" in profile.words
        or hints.is_measure(profile.name)
    ):
        return False
    timed = profile.time_kind in ("stamp", "date") and not profile.numeric
    return profile.distinct > 1 and profile.filled > 0.9 and not (profile.unique or timed)


def _restarts(play: Play, scope: str, course: tuple[str, ...]) -> bool:
    """Whether a level or counter repeats between the scope's values, and no longer within them."""
    split = paired(play.student, play.codes(scope))
    if scope in course or not play.students < kinds(split) < len(play) / 4:
        return False
    order = np.argsort(split, kind="stable")[np.count_nonzero(split < 0) :]
    apart, whole = Runs.of(split[order], play.codes(*course)[order]), play.runs(*course)
    orderly = min(apart.varying, apart.held, apart.certainty) > 0.7
    repeated = apart.pairs - whole.pairs
    return orderly and apart.returns < 0.2 * whole.returns and 4 < repeated < 2 * whole.returns


def wider_scopes(table: Table, student: tuple[str, ...], free: Sequence[Profile]) -> list[str]:
    """List the columns, such as the country, in which a few joined ids still occur twice."""
    ids = table.joined(student)
    named = np.bincount(ids.codes[table.column(student[-1]).filled], minlength=len(ids.values)) > 0
    few = (p for p in free if p.distinct < 20 and _may_be_scope(p))
    return [p.name for p in few if 0 < (pairs(ids, table.column(p.name))[named] > 1).mean() < 0.1]
