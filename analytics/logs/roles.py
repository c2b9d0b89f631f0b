"""Settling a table's roles: as given, from its format, or from its structure and names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from analytics.errors import InputError
from analytics.logs import defaults
from analytics.logs.column import Column
from analytics.logs.conditions import holds
from analytics.logs.layouts import POSITION, made_columns
from analytics.logs.notes import Report
from analytics.logs.profile import Profile, Profiles, pairs
from analytics.logs.proposing import Scored, doubts, hints
from analytics.logs.proposing.attempts import Division, Visits, find_divisions
from analytics.logs.proposing.hints import SYNONYM, Hints, name_points
from analytics.logs.proposing.outcomes import Tries, find_verdicts, for_column
from analytics.logs.proposing.play import SAMPLE_ROWS, Runs, some_students
from analytics.logs.proposing.readings import Reading, Search
from analytics.logs.questions import Doubt
from analytics.logs.standards import format_columns
from analytics.logs.table import Table
from analytics.logs.timeline import build_timeline
from analytics.logs.values import among, without_missing
from analytics.recipe import ROLES, AttemptRule, OutcomeRule, Recipe, Roles
from analytics.recipe.formats import Format
from analytics.wording import listing

Sureness = Literal["given", "sure", "likely", "guess"]

_OF_PLAY = ("student", "time", "order", "level", "action")
_EVENT_ID = "(event|message|log)(id|uuid|guid)|uuid|guid"
_BY_STRUCTURE = {
    "student": "Each of its values has rows that read as one person's play.",
    "level": "It holds for a run of one student's rows, and recurs across students.",
    "action": "It changes from row to row within a level.",
    "time": "It holds times.",
    "order": "It rises along each student's rows.",
}


@dataclass(frozen=True)
class Proposal:
    """The columns behind a role, how sure that is, and why. No columns means the log has none.

    Only a format's specification makes a role "sure". It is "likely" where the name and the
    contents agree, and a "guess" where the contents alone suggest it.
    """

    columns: tuple[str, ...]
    sureness: Sureness
    reason: str


_ABSENT = Proposal((), "likely", "No column looks like it.")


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
        self._hints = Hints(name for name in self.profiles if name not in made.values())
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
                ) or _ABSENT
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
        return self._spelt("student")

    def _spelt(self, role: str) -> tuple[str, ...]:
        return tuple(self.table.need(name, f"the {role}") for name in self.columns(role))

    def _settle_play(self) -> None:
        """Take the student, clocks, level and action from the best whole reading."""
        present = [role for role, own in self.found.items() if self.table.has(own.columns)]
        settled = {role: self._spelt(role) for role in present if role in ROLES}
        if self.recipe.layout.split:
            settled.pop("order", None)
            settled["step"] = (POSITION,)
        self.readings = readings = Search(self._of_attempts(), settled, self._hints).readings()
        best = readings[0]
        level = best.levels[0]
        time = tuple(name for name in best.clocks.time if name not in level.columns)
        # Numbered occasions are their own order.
        order = best.clocks.order or tuple(set(best.clocks.time) - set(time))
        time = time or (order if self.recipe.layout.split else ())
        chosen = {"student": best.student, "level": level, "action": best.actions[0]}
        chosen |= {role: Scored(own, 0, True) for role, own in (("time", time), ("order", order))}
        self.doubts += doubts.of_play(readings, self.profiles, self.recipe, set(self.found))
        for role, scored in chosen.items():
            self.found.setdefault(role, _proposal(role, scored))

    def _of_attempts(self) -> Profiles:
        """Where sequences were split into steps, the first step stands for each original row."""
        if not (self.recipe.layout.split and self.table.has([POSITION])):
            return self.profiles
        return Profiles(self.table.take(np.flatnonzero(among(self.table.column(POSITION), ("1",)))))

    def settle_rules(self) -> None:
        """Settle the attempt and outcome roles and their rules, by trying them on some students."""
        if {"attempt", "outcome"} <= set(self.found) and self.attempts and self.outcome:
            return
        self.need_student()
        for role in _OF_PLAY:
            self.columns(role)
        self.name_attempt()
        visits = self._visits()
        self._settle_outcome(Tries(visits, self._settle_attempts(visits)))

    def name_attempt(self) -> tuple[str, ...]:
        """Settle the attempt column if a name gives it away, and return it."""
        named = [p for p in self.free() if name_points("attempt", p.name) >= SYNONYM - 0.5]
        named = [p for p in named if p.filled > 0 and (p.whole or not p.numeric)]
        if named and "attempt" not in self.found:
            best = max(named, key=lambda p: (name_points("attempt", p.name), p.filled, p.words))
            self.found["attempt"] = Proposal((best.name,), "likely", "Its name and contents fit.")
        return self.found.get("attempt", _ABSENT).columns

    def _visits(self) -> Visits:
        known = {role: own.columns for role, own in self.found.items() if role in ROLES}
        known["event_id"] = self.columns("event_id")
        roles = Roles(**dict.fromkeys(ROLES, ()) | known)
        rule = self.attempts or AttemptRule(carry_level=self._levels_on_starts())
        recipe = self.recipe.replace(roles=roles, attempts=rule)
        rows = some_students(self.joined("student"), 5 * SAMPLE_ROWS)
        table = self.table.take(rows) if 0 < len(rows) < len(self.table) else self.table
        usable = [f for f in recipe.filters if table.has(n for c in f.when for n in c.column)]
        rows_only = [f for f in usable if table is self.table or f.do == "drop rows"]
        line = build_timeline(table, recipe.replace(filters=rows_only), [], Report())
        free = [p.name for p in self.free()]
        return Visits(line, self._spelt("action"), self.joined("action"), free)

    def _levels_on_starts(self) -> bool:
        """Whether only the events at the edges of an attempt name its level."""
        if not (self.columns("level") and self.columns("action")):
            return False
        named = without_missing(self.joined("level")).filled
        if named.all() or (self.format and self.format.carries_level):
            return not named.all()
        action = self.joined("action")
        naming = action.take(np.flatnonzero(named)).counts >= 0.9 * np.maximum(action.counts, 1)
        phase = defaults.phases(action.each)
        if (phase < 0).any():
            return bool(naming[phase < 0].any() and named[phase[action.codes] == 0].mean() < 0.3)
        return bool(named.mean() < 0.5 and naming.sum() == 1 and self._opens_play(named))

    def _opens_play(self, named: np.ndarray) -> bool:
        play = self.readings[0].play if self.readings else None
        return (
            play is not None
            and named[play.rows[np.diff(play.student, prepend=-1) > 0]].mean() > 0.8
        )

    def _settle_attempts(self, visits: Visits) -> np.ndarray:
        """Settle the attempts, and mark the first event of each."""
        if self.attempts is not None:
            self.found.setdefault("attempt", _ABSENT)
            return visits.first
        carry = visits.line.rule.carry_level
        found = self.found.get("attempt")
        if found and found.columns and not (self.format and self.format.retries_within):
            reason = "An attempt is one value of the attempt column."
            divisions = [Division("column", reason, visits.first, 0.0)]
        elif not self.columns("action"):
            reason = "The log has no action column, so each row is an attempt."
            each = np.ones(len(visits.first), bool)
            divisions = [Division("row", reason, each, 0.0, AttemptRule(each_row=True))]
        else:
            divisions = find_divisions(visits, self._hints, found is None, carry)
        best = divisions[0]
        self.doubts += doubts.of_attempts(divisions, self.recipe, carry, found is None)
        self.attempts = best.rule.replace(carry_level=carry)
        self.found.setdefault(
            "attempt", Proposal(best.columns, "guess", best.reason) if best.columns else _ABSENT
        )
        self.found["attempts"] = Proposal((), "likely", best.reason)
        return best.opens

    def _settle_outcome(self, tries: Tries) -> None:
        if "outcome" in self.found:
            self.outcome = self.outcome or self._rule_for(tries)
            return
        verdicts = find_verdicts(tries, self._hints)
        best = verdicts[0]
        if self.outcome is None:
            self.doubts += doubts.of_outcome(verdicts, self.recipe)
        elif self.outcome.from_event and not best.rule.from_event:
            best = replace(best, columns=tries.visits.column, reason="The recipe names its events.")
        sureness: Sureness = "likely" if best.named else "guess"
        self.found["outcome"] = (
            Proposal(best.columns, sureness, best.reason) if best.columns else _ABSENT
        )
        self.outcome = self.outcome or best.rule

    def _rule_for(self, tries: Tries) -> OutcomeRule:
        """How to read an outcome column that the recipe or the format names."""
        if not self.columns("outcome"):
            return OutcomeRule()
        name = self._spelt("outcome")[0]
        found = for_column(tries, name)
        by_steps = found is not None and found.rule.take == "all"
        for declared, rule in self.format.outcomes if self.format else ():
            if self.table.find(declared) == name and _applies(rule, self.table, name):
                return rule.replace(take="all") if by_steps and rule.at_least is None else rule
        profile = self.profiles[name]
        if found is None or (profile.numeric and profile.outcomes < 1):
            return OutcomeRule()
        return found.rule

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
        rows = some_students(student, 5 * SAMPLE_ROWS)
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
        return _ABSENT
    if len(columns) > 1 and role == "time":
        return Proposal(columns, "likely", "A date and a time of day.")
    sureness: Sureness = "likely" if scored.named else "guess"
    if len(columns) > 1:
        return Proposal(
            columns, sureness, f"The same {columns[-1]} occurs under more than one {columns[0]}."
        )
    if name_points(role, columns[0]):
        return Proposal(columns, sureness, "Its name and contents fit.")
    return Proposal(columns, sureness, _BY_STRUCTURE[role])


def _applies(rule: OutcomeRule, table: Table, name: str) -> bool:
    """Whether the table has the columns that a rule tests, and a result on a row that passes."""
    if not table.has(column for condition in rule.when for column in condition.column):
        return False
    return not rule.when or bool((holds(rule.when, table, "") & table.column(name).filled).any())
