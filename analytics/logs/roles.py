"""Settling a table's roles: as given, from its format, or from its structure and names."""

from collections.abc import Sequence

import numpy as np

from analytics.errors import InputError
from analytics.logs.column import Column
from analytics.logs.layouts import POSITION, made_columns
from analytics.logs.profile import Profile, Profiles, pairs
from analytics.logs.proposing import Scored, doubts, hints, rules
from analytics.logs.proposing.hints import LOOSE, SYNONYM, Hints, name_points
from analytics.logs.proposing.play import Runs, some_students
from analytics.logs.proposing.proposal import ABSENT, NAME_FITS, Proposal, Sureness
from analytics.logs.proposing.readings import Reading, Search
from analytics.logs.questions import Doubt
from analytics.logs.standards import format_columns
from analytics.logs.table import FILE, Table
from analytics.logs.values import among
from analytics.recipe import ROLES, Recipe, Roles
from analytics.recipe.formats import Format
from analytics.wording import listing

_OF_PLAY = ("student", "time", "order", "level", "action")
_EVENT_ID = "(event|message|log)(id|uuid|guid)|uuid|guid"
_BY_STRUCTURE = {
    "student": "Each of its values has rows that read as one person's play.",
    "level": "It holds for a run of one student's rows, and recurs across students.",
    "action": "It changes from row to row within a level.",
    "time": "It holds times.",
    "order": "It rises along each student's rows.",
}


class Proposer:
    """Settles the roles of one table as they are asked for.

    `found` holds them, `attempts` and `outcome` their rules, and `doubts` the close calls.
    """

    def __init__(
        self, table: Table, given: Roles, format: Format | None = None, recipe: Recipe | None = None
    ) -> None:
        self.profiles, self.format = Profiles(table), format
        self.recipe = recipe or Recipe(roles=given)
        self.attempts, self.outcome = self.recipe.attempts, self.recipe.outcome
        self.doubts: list[Doubt] = []
        self.readings: list[Reading] = []
        self.found: dict[str, Proposal] = {}
        made = made_columns(self.recipe.layout)
        self.hints = Hints(name for name in self.profiles if name not in made.values())
        for role in ROLES:
            if (columns := getattr(given, role)) is not None:
                self.found[role] = Proposal(columns, "given", "Set in the recipe.")
            elif (name := made.get(role)) and table.has([name]):
                self.found[role] = Proposal((name,), "likely", "It comes from the table's layout.")
            elif format and (columns := format_columns(format, role, self.profiles)) is not None:
                reason = f"The log is in the {format.name} format."
                self.found[role] = Proposal(columns, "sure", reason)

    @property
    def table(self) -> Table:
        return self.profiles.table

    def extend(self, table: Table, changed: Sequence[str] = ()) -> None:
        """Go on with a table that has more columns, or some `changed` ones."""
        known, self.profiles = self.profiles, Profiles(table)
        self.profiles.update(
            {n: p for n, p in known.items() if n in table.makers and n not in changed}
        )

    def columns(self, role: str) -> tuple[str, ...]:
        """Return a role's columns, proposing them if need be."""
        if role not in self.found:
            if role in _OF_PLAY:
                self._settle_play()
            elif role in ("attempt", "outcome"):
                self.settle_rules()
            else:
                self.found[role] = (
                    self._group() if role == "group" else self._event_id()
                ) or ABSENT
        return self.found[role].columns

    def joined(self, *roles: str) -> Column:
        return self.table.joined([name for role in roles for name in self.columns(role)])

    def free(self) -> list[Profile]:
        """The columns that have no role yet."""
        taken = {self.table.find(name) for found in self.found.values() for name in found.columns}
        return [profile for name, profile in self.profiles.items() if name not in taken]

    def need_student(self) -> tuple[str, ...]:
        if not self.columns("student"):
            raise InputError(
                f"No column of {self.table.name} looks like the student. Choose the one that says "
                f"who played. The columns are {listing(self.profiles, 20)}.",
                hint="Name it with --student.",
            )
        return self.spelt("student")

    def spelt(self, role: str) -> tuple[str, ...]:
        """Return a role's columns as the table spells them."""
        return tuple(self.table.need(name, f"the {role}") for name in self.columns(role))

    def _settle_play(self) -> None:
        """Take the student, clocks, level and action from the best whole reading."""
        present = [role for role, own in self.found.items() if self.table.has(own.columns)]
        settled = {role: self.spelt(role) for role in present if role in ROLES}
        if self.recipe.layout.split:
            settled.pop("order", None)
            settled["step"] = (POSITION,)
        tried = [
            *hints.worth_trying(self.profiles),
            FILE,
            *(n for own in settled.values() for n in own),
        ]
        search = Search(self._of_attempts().only(tried), settled, self.hints)
        self.readings = readings = search.readings()
        best = readings[0]
        level, time, order = best.levels[0], best.clocks.time, best.clocks.order
        if time and time == level.columns:  # numbered occasions, which are their own order
            time, order = (), order or time
        if self.recipe.layout.split:  # the order role is that of the steps
            time = time or order
        chosen = {"student": best.student, "level": level, "action": best.actions[0]}
        chosen |= {"time": Scored(time, 0, named=True), "order": Scored(order, 0, named=True)}
        self.doubts += doubts.of_play(readings, self.profiles, self.recipe, set(self.found))
        for role, scored in chosen.items():
            self.found.setdefault(role, _proposal(role, scored))

    def _of_attempts(self) -> Profiles:
        """Where sequences were split into steps, the first step stands for each original row."""
        if not (self.recipe.layout.split and self.table.has([POSITION])):
            return self.profiles
        return Profiles(self.table.take(np.flatnonzero(among(self.table.column(POSITION), ("1",)))))

    def settle_rules(self) -> None:
        """Settle the attempt and outcome roles, and the rules that go with them."""
        if {"attempt", "outcome"} <= set(self.found) and self.attempts and self.outcome:
            return
        self.need_student()
        if not self.readings:
            self._settle_play()
        self.name_attempt()
        rules.settle(self)

    def name_attempt(self) -> tuple[str, ...]:
        """Settle the attempt column if a name gives it away, and return it."""
        named = [p for p in self.free() if name_points("attempt", p.name) >= SYNONYM - 0.5]
        named = [p for p in named if p.filled > 0 and (p.whole or not p.numeric)]
        if named and "attempt" not in self.found:
            best = max(named, key=lambda p: (name_points("attempt", p.name), p.filled, p.words))
            self.found["attempt"] = Proposal((best.name,), "likely", NAME_FITS)
        return self.found.get("attempt", ABSENT).columns

    def _group(self) -> Proposal | None:
        scopes = self.columns("student")[:-1]
        if scopes and hints.is_named(scopes[-1], hints.SCOPES[-1]):
            return Proposal(scopes, "likely", "Student ids are numbered within it.")
        fits = [p for p in self.free() if p.filled > 0 and name_points("group", p.name)]
        fits.sort(
            key=lambda p: (-name_points("group", p.name), "." in p.name, -p.distinct, p.words)
        )
        if best := next(filter(self._describes_students, fits), None):
            return Proposal((best.name,), "likely", "Its name fits, and each student has one.")
        few = (p for p in sorted(self.free(), key=lambda p: p.words) if 1 < p.distinct <= 200)
        classes = (p for p in few if not p.numeric and p.share(hints.CLASS_VALUES) == 1)
        if best := next(filter(self._describes_students, classes), None):
            return Proposal((best.name,), "guess", "Its values look like the names of classes.")
        return Proposal(scopes[:1], "guess", "It is part of the student.") if scopes else None

    def _describes_students(self, profile: Profile) -> bool:
        """Whether a column stays the same for most students who have several rows."""
        student = self.joined("student")
        rows = some_students(student)
        return Runs.of(student.codes[rows], profile.codes(rows)).varying <= 0.5

    def _event_id(self) -> Proposal | None:
        """Find an id that repeats only where a game has sent the same event twice."""
        for profile in self.free() if self.columns("time") else ():
            if hints.is_named(profile.name, _EVENT_ID) and profile.filled > 0.9:
                ids = self.table.column(profile.name)
                if len(ids) / 3 < len(ids.values) < len(ids) and all(
                    pairs(ids, self.joined(role)).max() <= 1
                    for role in ("student", "time", "level", "action")
                ):
                    return Proposal((profile.name,), "likely", "Rows that share it are alike.")
        return None

    def unread_time(self) -> Profile | None:
        """Return a column that looks like the time but was passed over as unreadable."""
        if self.columns("time") or self.found["time"].sureness == "given":
            return None
        unread = (
            p for p in self.free() if p.distinct > 1 and not (p.time_kind or p.json or p.prose)
        )
        return next(
            (
                p
                for p in unread
                if name_points("time", p.name) >= SYNONYM or p.share(r"\d:\d\d:\d\d") > 0.8
            ),
            None,
        )


def _proposal(role: str, scored: Scored) -> Proposal:
    columns = scored.columns
    if not columns:
        return ABSENT
    if len(columns) > 1 and role == "time":
        return Proposal(columns, "likely", "A date and a time of day.")
    sureness: Sureness = "likely" if scored.named else "guess"
    if len(columns) > 1:
        return Proposal(
            columns, sureness, f"The same {columns[-1]} occurs under more than one {columns[0]}."
        )
    if name_points(role, columns[0]) >= LOOSE:
        return Proposal(columns, sureness, NAME_FITS)
    return Proposal(columns, sureness, _BY_STRUCTURE[role])
