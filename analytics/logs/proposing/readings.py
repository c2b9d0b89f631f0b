"""Whole readings of a table: a student, clocks, a level and an action, scored together."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from analytics.logs.column import Column
from analytics.logs.profile import Profile, Profiles
from analytics.logs.proposing import CLOSE, NONE, Scored, hints, students
from analytics.logs.proposing.actions import find_actions
from analytics.logs.proposing.clocks import Clocks, find_clocks, in_order
from analytics.logs.proposing.hints import LOOSE, Hints, name_points
from analytics.logs.proposing.levels import find_levels, is_occasion
from analytics.logs.proposing.play import Play, kinds, nested, paired, some_students
from analytics.logs.table import FILE

CROWD = -4.0  # its parts play at the same time, as a class does
PART = -4.0  # it carries on where another part of the same person left off, as a session does
PERSONAL = -0.5  # an id serves as well as a name, and gives less away
MOST_FROM_LEVEL = 6.0
_MOST_STUDENTS = 8
_BEYOND_REACH = 6.0  # structure seldom makes up for a first impression this much worse
_CLASS_SIZE = 8


@dataclass(frozen=True)
class Reading:
    """`levels` and `actions` list the candidates under this student, the best first."""

    student: Scored
    clocks: Clocks
    levels: list[Scored]
    actions: list[Scored]
    play: Play

    def adding(self, points: float) -> "Reading":
        return replace(self, student=replace(self.student, points=self.student.points + points))


class Search:
    """`settled` has the roles that the recipe or the format gives."""

    def __init__(
        self, profiles: Profiles, settled: Mapping[str, tuple[str, ...]], names: Hints
    ) -> None:
        self.profiles, self.settled, self.names = profiles, settled, names
        # One column may be both the outcome and the action, and the group part of the student.
        taken = {
            n for role, own in settled.items() if role not in ("outcome", "group") for n in own
        }
        ranked = sorted(profiles, key=lambda name: (hints.is_twin(name), name))
        self.free = [profiles[name] for name in ranked if name not in taken]

    def readings(self) -> list[Reading]:
        """Return a reading for each column that could be the student, the best first."""
        if "student" in self.settled:
            return [self._read(self.settled["student"], 0.0)]
        fits: list[Profile] = []
        named = {p.name: self.names.points("student", p) for p in self.free}
        for profile in sorted(self.free, key=lambda p: -named[p.name]):
            hopeless = (
                bool(fits) and named[profile.name] < named[fits[0].name] - 1.5 * _BEYOND_REACH
            )
            if not hopeless and students.may_be_student(profile):
                fits.append(profile)
        first = {p.name: students.first_impression(p, self.names, fits) for p in fits}
        best = sorted(first, key=lambda name: -first[name])[:_MOST_STUDENTS]
        found = []
        for name in best:
            if first[name] > first[best[0]] - _BEYOND_REACH:
                columns = students.with_named_scopes(self.profiles, name, self._without((name,)))
                found.append(self._read(columns, first[name]))
        found = _ranked([self._among(reading, found) for reading in found])
        for place, reading in enumerate(list(found)):
            if place < 2 or students.looks(self.profiles[reading.student.columns[-1]]) > 1:
                found += self._scoped(reading, first[reading.student.columns[-1]], found[:place])
        return _distinct(_ranked(found)) or [self._read((), 0.0)]

    def _without(self, names: tuple[str, ...]) -> list[Profile]:
        return [p for p in self.free if p.name not in names]

    def _read(self, columns: tuple[str, ...], points: float) -> Reading:
        table = self.profiles.table
        student = table.joined(columns) if columns else Column.constant("all", len(table))
        if columns[1:]:
            student = student.where(table.column(columns[-1]).filled)
        rows = some_students(student)
        play, free = Play(self.profiles, rows, student.codes[rows]), self._without(columns)
        clocks = Clocks(self.settled.get("time", ()), self.settled.get("order", ()))
        levels = [Scored(self.settled["level"], 0.0)] if "level" in self.settled else [NONE]
        actions = [Scored(self.settled["action"], 0.0)] if "action" in self.settled else [NONE]
        named = bool(columns) and name_points("student", columns[-1]) >= LOOSE
        if not len(rows):
            return Reading(Scored(columns, points, named), clocks, levels, actions, play)
        clocks = find_clocks(play, free, self.settled.get("time"), self.settled.get("order"))
        play = in_order(play, clocks)
        timing = [n for n in (*clocks.time, *clocks.order) if not is_occasion(play, (n,))]
        free = [p for p in free if p.name not in timing]
        if "level" not in self.settled:
            levels = find_levels(play, free, self.names)
        level = levels[0].columns
        if "action" not in self.settled:
            actions = find_actions(play, level, free, self.names)
        if columns and "student" not in self.settled:
            profile = self.profiles[columns[-1]]
            points += self._from_level(play, levels[0]) + PERSONAL * profile.personal
            points += students.organises(play, profile, level, clocks.order, free)
        return Reading(Scored(columns, points, named), clocks, levels, actions, play)

    def _from_level(self, play: Play, level: Scored) -> float:
        """What a level's runs say for the student. Its name says nothing of who played it."""
        if not level.columns:
            return 0.0
        runs = play.runs(*level.columns)
        shown = MOST_FROM_LEVEL * runs.certainty * runs.held * (1 + runs.blocks) / 2
        shown *= min(1.0, runs.varying / 0.3)
        if not play.dated and runs.length > 3 and play.sorted_by(*level.columns):
            shown /= 2  # a file that is sorted by class would look the same
        return shown if "level" in self.settled else min(shown, level.points + 1)

    def _among(self, reading: Reading, others: list[Reading]) -> Reading:
        """Weigh a candidate against those that it contains, and those that contain it."""
        points = 0.0
        for other in others:
            if other is not reading:
                points = min(points, _as_part(reading, other))
        for other in others:
            if other is not reading and (change := self._as_whole(reading, other)):
                return reading.adding(points + change)
        return reading.adding(points)

    def _as_whole(self, reading: Reading, other: Reading) -> float:
        play, level = reading.play, reading.levels[0].columns
        part = students.parts_of(play, other.student.columns)
        if part is None or (level and nested(part, play.codes(*level)) > 0.95):
            return 0.0
        if play.dated and students.overlap(play, part) > 0.3:
            return CROWD
        mine, theirs = (self.profiles[r.student.columns[-1]] for r in (reading, other))
        few = mine.distinct < _CLASS_SIZE and students.looks(mine) < 1  # an age or a grade
        if few or kinds(part) >= _CLASS_SIZE * play.students:
            return 0.0
        # One person who plays it all again looks like two who share a device. Names must decide.
        lead = self.names.points("student", mine) - self.names.points("student", theirs)
        lead += students.looks(mine) - students.looks(theirs)
        gap = other.student.points - reading.student.points
        if not (reading.student.named or other.student.named):
            lead = float(np.clip(lead, -CLOSE / 2, CLOSE / 2)) if abs(lead) < 2 * CLOSE else lead
        if level and students.carries_on(play, part, play.codes(*level)):
            return 0.0
        alike = other.levels[0].columns == level and abs(gap + lead) < 2 * CLOSE
        return gap + lead - CLOSE / 4 if alike or gap + lead > 0 else 0.0

    def _scoped(self, reading: Reading, first: float, better: list[Reading]) -> list[Reading]:
        """Readings in which the same id is another student in each class, or the like."""
        play, columns = reading.play, reading.student.columns
        levels = [level.columns for level in reading.levels[:2] if level.points > 0]
        # Two who share an id and play at once leave no column looking like a level.
        levels = levels or [level.columns for level in reading.levels[1:3]]
        size = self.profiles[columns[-1]].distinct
        finer = (
            r.student.columns[-1]
            for r in better
            if self.profiles[r.student.columns[-1]].distinct > size
        )
        taken = (*columns, *finer)
        found = []
        for scope in students.hidden_scopes(play, columns, levels, self._without(taken))[:3]:
            lead = -CLOSE / 2 if students.counts_up(play, columns) else -1.5 * CLOSE
            if play.dated and play.runs(scope).length < 4 and play.runs(scope).held < 0.5:
                lead = -CROWD  # the two play at the same time
            elif _is_plainly_level(reading, scope):
                continue
            joined = (scope, *columns)
            wider = students.wider_scopes(self.profiles.table, joined, self._without(joined))
            scoped = self._read((*wider[:1], *joined), first)
            gain = reading.student.points + lead - scoped.student.points
            # Where it has no level to go by, a sequence number may speak for it.
            found.append(scoped.adding(gain if scoped.levels[0].columns else max(gain, 0.0)))
        return found


def _is_plainly_level(reading: Reading, name: str) -> bool:
    level = next((s for s in reading.levels if name in s.columns), NONE)
    if level.columns[1:] and students.pause(reading.play, (name,)) > students.LONG_PAUSE:
        return False
    if level.columns[1:] and not (level.named or reading.play.dated):
        return reading.play.runs(name).common < 0.95  # some students stop before a later world
    return level.points > CLOSE and reading.play.runs(name).varying > 0.7


def _as_part(reading: Reading, whole: Reading) -> float:
    play, level = whole.play, whole.levels[0].columns
    part = students.parts_of(play, reading.student.columns)
    if part is None or not level:
        return 0.0
    one_level = nested(part, play.codes(*level)) > 0.95 and whole.levels[0].points > CLOSE
    at_once = play.dated and students.overlap(play, part) > 0.3
    if not (one_level or (not at_once and students.carries_on(play, part, play.codes(*level)))):
        return 0.0
    if reading.student.named or one_level:
        return PART
    return min(PART, whole.student.points - reading.student.points + PART * 0.75)


def _ranked(readings: list[Reading]) -> list[Reading]:
    return sorted(readings, key=lambda r: (-round(r.student.points, 6), r.student.columns))


def _distinct(readings: list[Reading]) -> list[Reading]:
    """Of columns that name the same students, such as an id and a name, keep the best."""
    kept: list[Reading] = []
    for reading in readings:
        same = next((i for i, other in enumerate(kept) if _same_students(reading, other)), None)
        if same is None:
            kept.append(reading)
        elif kept[same].student.columns == (FILE,):
            kept[same] = reading.adding(kept[same].student.points - reading.student.points)
    return kept


def _same_students(first: Reading, second: Reading) -> bool:
    for play, other in ((first.play, second), (second.play, first)):
        codes = play.codes(*other.student.columns)
        if not (
            np.all(codes >= 0)
            and play.students == kinds(codes) == kinds(paired(play.student, codes))
        ):
            return False
    return True
