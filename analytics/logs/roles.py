"""Proposing roles from a known format, then from columns' names, then from their contents."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from analytics.errors import InputError
from analytics.logs.column import Column, combine, fold_case, run_starts
from analytics.logs.profile import Profile, Profiles, pairs
from analytics.logs.table import Table, name_key
from analytics.logs.times import parse_times
from analytics.logs.values import FAILURE, SUCCESS, among, parse_numbers, without_missing
from analytics.recipe import ROLES, Roles
from analytics.recipe.formats import FORMATS, Format
from analytics.wording import listing

Sureness = Literal["given", "sure", "likely", "guess"]


@dataclass(frozen=True)
class Proposal:
    """The columns behind a role, how sure that is, and why. No columns means the log has none."""

    columns: tuple[str, ...]
    sureness: Sureness
    reason: str


_PERSON = (
    "(student|user|player|learner|pupil|child|kid|participant|subject|actor|person|respondent|stu"
    "|author|member|sch[uü]e?ler|spieler|estudiante|alumno|usuario|[eé]l[eè]ve|aluno)"
)
_LEVEL = (
    "(level|lvl|problem|puzzle|task|stage|mission|challenge|quest|exercise|nivel|niveau|aufgabe)"
)
_ID = "(id|identifier|key|code|number|num|no|nr|uuid|guid|hash|#)"
_NAMED = f"({_ID}|name|title|label|index)?"

# For each role, patterns for a column's name without case or spacing: the surest first.
_NAMES = {
    "student": (
        f"(anon(ymous|ymi[sz]ed)?)?{_PERSON}{_ID}|uid",
        f"{_PERSON}|who",
        f".*{_PERSON}({_ID}|(full)?name)|[sp]id|st[ud]*id.*|anonid|login|nickname",
        f"(full)?name.?|e?mail|session{_ID}?|device{_ID}|id",
    ),
    "level": (
        f"{_LEVEL}{_NAMED}",
        f"(current|game)?{_LEVEL}{_NAMED}|(question|scenario|job){_NAMED}",
        f"(item|lesson|scene|map|context|activity){_NAMED}",
    ),
    "attempt": (
        f"attempt({_ID}|index|n)?",
        f"(try|versuch|intento|essai|playthrough)({_ID}|index)?|problemview",
        f"(trial|run|play|episode)({_ID}|index)?",
    ),
    "action": (
        "action(name|type|code)?|event(name|type|code|action)",
        "event|verb|(player|user|student)action|aktion|acci[oó]n|evento|ereignis",
        "(move|interaction|activity|operation|command|behaviou?r)(name|type)?|what|did|act|evt|type",
    ),
    "time": (
        r"(event|client|log)?(timestamp|datetime|time)(utc|ms|s|sec|seconds|\(\w+\))?",
        "ts|t|when|date|(created|logged|occurred)(at|on)?|zeit(stempel)?|datum|fecha|hora|heure",
        ".*(timestamp|datetime).*|(server|start|game|unix|epoch|elapsed)time.*|elapsed(ms|s)?",
    ),
    "order": (
        f"(event|action)?(seq|sequence|order)({_ID}|index)?|(event|action)(number|num|no|index)",
        f"step({_ID}|index)?|move(number|num|no)",
    ),
    "outcome": (
        "outcome|(is|was)?(correct|success|successful|solved)|correctness",
        "(level|attempt|final)?(outcome|result|success|solved|passed|pass|won|win|completed?)",
        "(trophy|medal).*|status|score|ok|right|ergebnis|r[eé]sult(ado|at)|.*(correct|success)",
    ),
    "group": (
        f"(class|classroom|group|klasse|clase|classe){_NAMED}",
        f"(condition|cohort|team|section|treatment|teacher){_NAMED}",
        f"school{_NAMED}",
    ),
}
_SCOPES = (f"cnt|country{_NAMED}", f"(school|site){_NAMED}", f"(class|classroom|teacher){_NAMED}")
_WORLDS = f"(world|chapter|island|(level)?pack){_NAMED}"
_EVENT_ID = "(event|message|log)(id|uuid|guid)|uuid|guid"
_SURENESS: tuple[Sureness, ...] = ("sure", "sure", "likely", "guess")


def known_format(table: Table) -> Format | None:
    return next((format for format in FORMATS if table.has(format.signature)), None)


class Proposer:
    """Settles the roles of one table. `found` holds them, and `profiles` the evidence."""

    def __init__(self, table: Table, given: Roles, format: Format | None = None) -> None:
        self.profiles, self.format = Profiles(table), format
        self.found = {
            role: Proposal(columns, "given", "Set in the recipe.")
            for role in ROLES
            if (columns := getattr(given, role)) is not None
        }

    @property
    def table(self) -> Table:
        return self.profiles.table

    def extend(self, table: Table) -> None:
        """Go on with a table that has more columns."""
        known, self.profiles = self.profiles, Profiles(table)
        self.profiles.update(known)

    def columns(self, role: str) -> tuple[str, ...]:
        """Return a role's columns, proposing them if need be."""
        if role not in self.found:
            proposal = self._from_format(role) or getattr(self, f"_{role}")()
            self.found[role] = proposal or Proposal((), "likely", "No column looks like it.")
        return self.found[role].columns

    def joined(self, *roles: str) -> Column:
        names = [name for role in roles for name in self.columns(role)]
        columns = [self.table.column(self.table.need(name, "named as a role")) for name in names]
        return combine(columns) if columns else Column.constant("", len(self.table))

    def free(self, but: str = "") -> list[Profile]:
        """The columns that have no role yet, or only the role `but`."""
        claims = [found for role, found in self.found.items() if role != but]
        taken = {self.table.find(name) for found in claims for name in found.columns}
        return [profile for name, profile in self.profiles.items() if name not in taken]

    def _from_format(self, role: str) -> Proposal | None:
        if self.format is None or role not in self.format.roles:
            return None
        choices = []
        for choice in self.format.roles[role]:
            names = [self.table.find(name) or "" for name in choice.split(" + ")]
            if all(names) and all(self.profiles[name].filled > 0 for name in names):
                choices.append(names)
        if role in ("student", "level"):  # an optional id is often blank or "Anonymous"
            choices.sort(key=lambda names: self._poor(self.profiles[names[0]]))
        if role == "event_id" and self.format.copies and self.table.files is None:
            copies = self.table.find(self.format.copies)
            choices = choices if copies and self.profiles[copies].distinct > 1 else []
        names = choices[0] if choices else []
        if role == "level" and names:
            level = self.table.column(names[0])
            starts = tuple(start.lower() for start in self.format.parents)
            parents = [n for n in self.profiles if n.lower().startswith(starts)]
            names[:0] = [n for n in parents if pairs(level, self.table.column(n)).max() > 1]
        if not names and role == "student":
            return None
        return Proposal(tuple(names), "sure", f"The log is in the {self.format.name} format.")

    @staticmethod
    def _poor(profile: Profile) -> tuple[bool, bool, bool]:
        return profile.filled < 0.5, profile.distinct < 2, profile.filled < 0.999

    def _named(self, role: str, fits: Callable[[Profile], object]) -> list[tuple[int, Profile]]:
        """List the fitting columns by how well their name, or its last part, suits the role."""
        found = []
        for profile in self.free(but="outcome" if role == "action" else ""):
            keys = name_key(profile.name), name_key(profile.name.rpartition(".")[2])
            for tier, pattern in enumerate(_NAMES[role]):
                if any(re.fullmatch(pattern, key) for key in keys[: 1 if tier > 2 else 2]):
                    if (profile.filled > 0 or role == "action") and fits(profile):
                        found.append((tier, profile))
                    break
        return sorted(found, key=lambda f: (f[0], "." in f[1].name, -f[1].distinct, f[1].words))

    @staticmethod
    def _best(found: list[tuple[int, Profile]]) -> Proposal | None:
        if not found:
            return None
        (tier, best), rivals = found[0], [p.name for t, p in found[1:] if t == found[0][0]]
        if rivals:
            reason = f"Its name fits; so does {listing(rivals, 3)}."
            return Proposal((best.name,), _SURENESS[max(tier, 2)], reason)
        return Proposal((best.name,), _SURENESS[tier], "Its name and contents fit.")

    def _varies(self, profile: Profile) -> bool:
        """Whether a column changes within most students who have several rows."""
        student = self.joined("student")
        several = student.counts > 1
        kinds = pairs(student, fold_case(self.table.column(profile.name))[0])[several]
        return bool(len(kinds)) and bool((kinds > 1).mean() > 0.5)

    def _student(self) -> Proposal | None:
        found = self._named("student", lambda p: p.filled >= 0.5)
        found = [(t, p) for t, p in found if t < 2 or p.whole or not p.numeric]
        found.sort(key=lambda f: (f[1].distinct < 2, f[0] > 2 and f[1].unique))
        best = self._best(found)
        if best is None or (best.sureness == "guess" and found[0][1].unique):  # may be a row's id
            other = self._student_by_contents()
            repeats = other is not None and not self.profiles[other.columns[0]].unique
            best = other if repeats else best or other
        if best is None:
            return None
        columns = list(best.columns)
        for pattern in _SCOPES:
            scope = next((p for p in self.free() if re.fullmatch(pattern, name_key(p.name))), None)
            if scope and scope.name not in columns:
                student = combine([self.table.column(name) for name in columns])
                named = np.unique(student.codes[self.table.column(columns[-1]).filled])
                shared = pairs(student, self.table.column(scope.name))[named] > 1
                # A few children change class; ids that restart in each class clash far more.
                clash = shared.mean() > (0.2 if pattern is _SCOPES[-1] else 0)
                if clash or (len(columns) > 1 and pattern is _SCOPES[1] and scope.filled > 0.9):
                    columns.insert(-1, scope.name)
        if len(columns) > 1:
            reason = f"The same {columns[-1]} occurs under more than one {columns[0]}."
            return Proposal(tuple(columns), "likely", reason)
        return best

    def _student_by_contents(self) -> Proposal | None:
        others = "|".join(p for role, names in _NAMES.items() if role != "student" for p in names)
        fits = [
            p
            for p in self.free()
            if p.filled > 0.9
            and p.distinct > 1
            and not re.fullmatch(others, name_key(p.name))
            and (p.identifier or p.share(r"^[a-z]+[-_ ]?\d+$|^[0-9a-f-]{8,}$") > 0.9)
            and (p.numeric or not p.time_kind)
        ]
        if not fits:
            return None
        best = max(fits, key=lambda p: (not p.unique, p.distinct, p.words))
        return Proposal((best.name,), "guess", "Its values look like ids.")

    def _level(self) -> Proposal | None:
        found = self._named("level", lambda p: not p.unique and (p.filled >= 0.02))
        found.sort(key=lambda f: f[1].filled < 0.5)
        # "item" or "activity" may as well be what was clicked, which changes from row to row.
        found = [f for f in found if f[0] < 2 or self._is_place(f[1])]
        if best := self._best(found):
            return self._within_world(best)
        if self.columns("time") or self.columns("order"):
            for profile in sorted(self._categories(), key=lambda p: p.words):
                if self._varies(profile) and self._in_blocks(profile):
                    reason = "Each student's events come in one block per value."
                    return Proposal((profile.name,), "guess", reason)
        return None

    def _within_world(self, level: Proposal) -> Proposal:
        """Join the level with its world, where each world numbers its levels from the start."""
        name = level.columns[0]
        column = without_missing(self.table.column(name))
        for world in self.free():
            if re.fullmatch(_WORLDS, name_key(world.name)) and not world.unique:
                worlds = pairs(column, without_missing(self.table.column(world.name)))
                if (worlds[column.each.filled] > 1).any() and self._varies(world):
                    reason = f"The same {name} occurs under more than one {world.name}."
                    return Proposal((world.name, name), "likely", reason)
        return level

    def _is_place(self, profile: Profile) -> bool:
        if not self._varies(profile):
            return False
        if not self._named("action", lambda p: p is not profile) and not self.found.get("action"):
            return not re.fullmatch(_NAMES["action"][2], name_key(profile.name))
        return not self.columns("time") or self._in_blocks(profile)

    def _in_blocks(self, profile: Profile) -> bool:
        student, column = self.joined("student"), self.table.column(profile.name)
        clock = self.columns("time") or self.columns("order")
        times = parse_times(combine([self.table.raw(n) for n in clock], " "), "day-first")
        order = np.lexsort((column.codes, times, student.codes))
        runs = run_starts(student.codes[order], column.codes[order]).sum()
        return bool(runs < 1.5 * pairs(student, column).sum() and runs < len(order) / 2)

    def _categories(self) -> list[Profile]:
        """Free columns of a few text values that no other role's name claims."""
        claimed = "|".join(p for role in _NAMES for p in _NAMES[role][:2])
        return [
            p
            for p in self.free()
            if "." not in p.name
            and not re.fullmatch(claimed, name_key(p.name))
            and 1 < p.distinct <= 500
            and p.filled > 0.9
            and not (p.unique or p.numeric or p.time_kind or p.personal or p.identifier or p.json)
            and p.outcomes < 0.5
        ]

    def _action(self) -> Proposal | None:
        found = self._named("action", lambda p: len(p.column.values) > 1 and not p.json)
        found.sort(key=lambda f: f[1].unique)
        if best := self._best(found):
            return best
        ordered = self.columns("time") or self.columns("order")
        units = len(self.joined("student", "level", "attempt").values)
        several = len(self.table) >= 2 * units and not self.columns("outcome")
        if ordered and (several or len(self.table) >= 3 * units or self.columns("attempt")):
            fits = [p for p in self._categories() if len(self.table) > units and self._varies(p)]
            if fits:
                most = max(fits, key=lambda p: (p.distinct <= 50, p.distinct, p.words))
                return Proposal((most.name,), "guess", "Its few values change from row to row.")
        return None

    def _attempt(self) -> Proposal | None:
        found = self._named("attempt", lambda p: p.whole or not p.numeric)
        return self._best([f for f in found if f[0] < 2 or f[1].filled > 0.9])

    def _time(self) -> Proposal | None:
        found = self._named("time", lambda p: p.time_kind and p.filled >= 0.5)
        if not found:
            dated = [
                p
                for p in self.free()
                if p.filled >= 0.9 and p.time_kind in ("stamp", "date") and not p.numeric
            ]
            found = [(3, p) for p in sorted(dated, key=lambda p: p.words) if not p.personal]
        if not self._named("action", lambda p: True) and not self.found.get("action"):
            # Where a row is a whole attempt, a plain number called "time" is how long it took.
            found = [f for f in found if f[1].time_kind != "number" or "stamp" in f[1].words]
        found = [f for f in found if f[1].time_kind != "number" or not self._wanders(f[1])]
        kinds = {profile.time_kind: profile.name for _, profile in reversed(found)}
        if "stamp" not in kinds and {"date", "clock"} <= set(kinds):
            return Proposal((kinds["date"], kinds["clock"]), "sure", "A date and a time of day.")
        found.sort(key=lambda f: f[1].time_kind != "stamp")
        if found and found[0][0] == 3:
            return Proposal((found[0][1].name,), "likely", "It holds dates.")
        return self._best(found)

    def _wanders(self, profile: Profile) -> bool:
        """Whether a number rises and falls down each student's rows: time taken, not a clock."""
        same = ~run_starts(self.joined("student").codes)[1:]
        steps = np.diff(parse_numbers(self.table.raw(profile.name)))[same]
        grouped = len(steps) >= 20 and same.mean() > 0.7
        return bool(grouped and min((steps > 0).mean(), (steps < 0).mean()) > 0.35)

    def _order(self) -> Proposal | None:
        return self._best(self._named("order", lambda p: p.whole and p.filled > 0.9))

    def _outcome(self) -> Proposal | None:
        def readable(p: Profile) -> bool:
            return p.outcomes == 1 if p.numeric else p.outcomes >= 0.5 and p.distinct <= 20

        # A "status" that is always "ok" reports on the logging, not on the level.
        found = self._named("outcome", readable)
        if best := self._best(
            [(t, p) for t, p in found if t < 2 or p.distinct > 1 or p.filled < 1]
        ):
            return best
        for profile in sorted(self.free(), key=lambda p: p.words):
            if 1 < profile.distinct <= 6 and profile.outcomes > 0.9:
                spelt = among(profile.examples, SUCCESS), among(profile.examples, FAILURE)
                if spelt[0].any() and spelt[1].any():
                    return Proposal(
                        (profile.name,), "likely", "Its values spell success or failure."
                    )
        return None

    def _group(self) -> Proposal | None:
        scopes = self.columns("student")[:-1]
        if scopes and re.fullmatch(_SCOPES[-1], name_key(scopes[-1])):
            return Proposal(scopes, "likely", "Student ids are numbered within it.")
        if best := self._best(self._named("group", lambda p: not self._varies(p))):
            return best
        return Proposal(scopes[:1], "guess", "It is part of the student.") if scopes else None

    def _event_id(self) -> Proposal | None:
        """Find an id that repeats only where a game has sent the same event twice."""
        for profile in self.free() if self.columns("time") else ():
            if re.fullmatch(_EVENT_ID, name_key(profile.name)) and profile.filled > 0.9:
                ids = self.table.column(profile.name)
                if len(ids) / 3 < len(ids.values) < len(ids) and all(
                    pairs(ids, self.joined(role)).max() <= 1
                    for role in ("student", "time", "level", "action")
                ):
                    return Proposal((profile.name,), "likely", "Rows that share it are alike.")
        return None

    def unread_time(self) -> Profile | None:
        """Return a column that is named as the time but was passed over as unreadable."""
        found = self._named("time", lambda p: p.distinct > 1 and not p.time_kind)
        wanted = not self.columns("time") and self.found["time"].sureness != "given"
        return found[0][1] if wanted and found and found[0][0] == 0 else None

    def need_student(self) -> tuple[str, ...]:
        if not self.columns("student"):
            raise InputError(
                f"No column of {self.table.name} looks like the student. Name it with --student, "
                f"in the recipe or on the Log page. The columns are {listing(self.profiles, 20)}."
            )
        return tuple(self.table.need(name, "the student") for name in self.columns("student"))
