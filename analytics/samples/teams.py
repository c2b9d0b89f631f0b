"""Seven simulated software teams using tickets, a wiki and version control for twelve weeks.

Planted habits:
- In strong teams the leader opens a ticket, a member answers and the leader closes it.
- In weak teams a member often commits, commits again and closes the ticket, with no discussion.
- Team 2 has a member who stops in week 3, and in Team 6 one member does most of the work.
- Students lean to managing, coding or writing, or do little.
"""

import random
from dataclasses import dataclass
from datetime import datetime, timedelta

import pandas as pd

FILE = "teams_simulated.csv.gz"
STRONG_HABIT = "leader: ticket open → member: ticket comment → leader: ticket close"
WEAK_HABIT = "member: svn commit → member: svn commit → member: ticket close"
STRONG = (1, 4, 5)
SIZES = (6, 6, 7, 6, 6, 6, 6)
DAYS = 84
_START = datetime(2024, 3, 4)
# How readily each kind of student takes up tickets, code and the wiki.
_LEANINGS = {
    "manager": {"ticket": 2.0, "svn": 0.3, "wiki": 3.0},
    "coder": {"ticket": 1.0, "svn": 4.0, "wiki": 0.4},
    "writer": {"ticket": 1.0, "svn": 0.4, "wiki": 4.0},
    "idler": {"ticket": 0.15, "svn": 0.15, "wiki": 0.15},
}
_COLUMNS = ["time", "team", "author", "role", "tool", "action", "resource", "refers", "standing"]


@dataclass(frozen=True)
class _Member:
    name: str
    kind: str
    effort: float
    last_day: int = DAYS * 2


class _Team:
    """Only `random()` is drawn from, since its stream is the same in every Python."""

    def __init__(self, number: int, rng: random.Random) -> None:
        self.number, self.rng, self.strong = number, rng, number in STRONG
        kinds = ["manager", "coder", "coder", "writer", "coder", "writer", "coder"]
        if not self.strong:
            kinds[5] = "idler"
        self.members = [
            _Member(
                f"Sim_{number}{'abcdefg'[i]}",
                kind,
                effort=12.0 if (number, i) == (6, 1) else 0.8 + 0.4 * rng.random(),
                last_day=18 if (number, i) == (2, 4) else DAYS * 2,
            )
            for i, kind in enumerate(kinds[: SIZES[number - 1]])
        ]
        self.rows: list[tuple[object, ...]] = []
        self.minute = 0

    def below(self, n: int) -> int:
        return int(self.rng.random() * n)

    def someone(self, tool: str, leader_too: bool = True) -> _Member:
        able = [m for m in self.members[not leader_too :] if self.minute < m.last_day * 1440]
        weights = [m.effort * _LEANINGS[m.kind][tool] for m in able]
        left = self.rng.random() * sum(weights)
        for member, weight in zip(able, weights, strict=True):
            if (left := left - weight) < 0:
                return member
        return able[-1]

    def do(self, who: _Member, tool: str, action: str, resource: str, refers: str = "") -> None:
        self.minute += 5 + self.below(240 if tool == "ticket" or refers else 25)
        if self.minute % 1440 < 9 * 60:  # nights are quiet
            self.minute += 9 * 60
        when = _START + timedelta(minutes=self.minute, seconds=self.below(60))
        role = "leader" if who is self.members[0] else "member"
        standing = "Strong" if self.strong else "Weak"
        row = (f"Team {self.number}", who.name, role, tool, action, resource, refers, standing)
        self.rows.append((f"{when:%Y-%m-%d %H:%M:%S}", *row))

    def task(self, ticket: str, led: float, solo: float) -> None:
        leader, draw = self.members[0], self.rng.random()
        page, file = f"wiki/Design{self.below(60)}", f"src/module{self.below(40)}.py"
        worker = self.someone("svn", leader_too=False)
        opener = leader if draw < led or self.rng.random() < 0.45 else self.someone("ticket", False)
        alone = led <= draw < led + solo
        opener = worker if alone and self.rng.random() < 0.7 else opener
        self.do(opener, "ticket", "open", ticket, page if self.rng.random() < 0.2 else "")
        if draw < led:
            self.do(self.someone("ticket", False), "ticket", "comment", ticket)
        for _ in range(2 if alone else self.below(3)):
            self.do(worker, "svn", "commit", file, ticket)
        if draw >= led + solo:
            for _ in range(self.below(3)):
                self.do(self.someone("ticket"), "ticket", "update", ticket)
            # Both halves of the strong habit occur everywhere; only the whole is a habit.
            if (opener is not leader or self.rng.random() < 0.5) and self.rng.random() < 0.7:
                self.do(self.someone("ticket", False), "ticket", "comment", ticket)
        by_leader = draw < led or (not alone and self.rng.random() < 0.7 - 0.6 * (opener is leader))
        if draw < led + solo or self.rng.random() < 0.85:
            self.do(leader if by_leader else worker, "ticket", "close", ticket)

    def work(self) -> None:
        led = (0.45 if self.strong else 0.02) + 0.06 * self.rng.random()
        solo = (0.02 if self.strong else 0.42) + 0.06 * self.rng.random()
        tickets = 110 + self.below(30)
        for number in range(tickets):
            self.minute = (number * (DAYS - 4) // tickets + self.below(3)) * 1440 + self.below(1440)
            self.task(f"#{number + 1}", led, solo)
        for _ in range(470 + self.below(110)):
            self.minute = self.below((DAYS - 1) * 1440)
            tool = "wiki" if self.rng.random() < 0.5 else "svn"
            who = self.someone(tool)
            for _ in range(1 + self.below(5)):
                if tool == "wiki":
                    self.do(who, tool, "edit", f"wiki/Design{self.below(60)}")
                else:
                    self.do(who, tool, "commit", f"src/module{self.below(40)}.py")


def simulate(seed: int = 0) -> pd.DataFrame:
    rng, rows = random.Random(seed), []
    for number in range(1, len(SIZES) + 1):
        team = _Team(number, rng)
        team.work()
        rows += team.rows
    return pd.DataFrame(sorted(rows), columns=_COLUMNS)


def tables() -> dict[str, pd.DataFrame]:
    return {FILE: simulate()}
