"""The balance game: its puzzles, and where each of Siegler's rules puts the flowers."""

import random
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

Flowers = tuple[int, ...]
"""Distances from the fulcrum, one per flower or bug."""

DISTANCES = (1, 2, 3, 4)
MOST_FLOWERS = 4
RULES = ("weight only", "mirror", "rough trade-off", "cross products")
LEVELS_PER_TIER = (12, 14, 12, 14, 15, 13, 13)


@dataclass(frozen=True)
class Puzzle:
    """Bugs sit on one side; flowers go on the other (`side` is -1 or 1), except where blocked."""

    name: str
    bugs: Flowers
    side: int = 1
    blocked: int | None = None

    @cached_property
    def free(self) -> Flowers:
        return tuple(d for d in DISTANCES if d != self.blocked)

    @cached_property
    def layouts(self) -> list[Flowers]:
        """Every way to place the flowers, fewest first."""
        sizes = range(1, MOST_FLOWERS + 1)
        return [f for n in sizes for f in combinations_with_replacement(self.free[::-1], n)]

    @cached_property
    def solutions(self) -> list[Flowers]:
        return [flowers for flowers in self.layouts if self.balances(flowers)]

    def balances(self, flowers: Flowers) -> bool:
        return sum(flowers) == sum(self.bugs)

    def plan(self, rule: str) -> Flowers:
        """Where a child who follows `rule` means to put the flowers."""
        mirrored = tuple(min(self.free, key=lambda d: abs(d - bug)) for bug in self.bugs)
        if rule == "weight only":
            return (self.free[1],) * len(self.bugs)
        if rule == "mirror" or (rule == "rough trade-off" and self.balances(mirrored)):
            return tuple(sorted(mirrored, reverse=True))
        if rule == "rough trade-off":
            return next(f for f in self.layouts if abs(sum(f) - sum(self.bugs)) <= 1)
        return self.solutions[-1 if rule == "another solution" else 0]


def puzzles(rng: random.Random) -> list[Puzzle]:
    """The game's 93 levels. From tier 4 a bug's mirror image is blocked, so copying fails."""
    levels = []
    for tier, size in enumerate(LEVELS_PER_TIER, start=1):
        for number in range(1, size + 1):
            while True:
                n_bugs = min(2 + (tier > 2) + (tier > 5), 1 + number)
                bugs = tuple(rng.choice(DISTANCES) for _ in range(n_bugs))
                if tier == 1:
                    bugs = (bugs[0],) * n_bugs
                blocked = bugs[0] if tier >= 4 else None
                puzzle = Puzzle(f"{tier}-{number}", bugs, rng.choice((-1, 1)), blocked)
                copying_works = puzzle.balances(puzzle.plan("mirror"))
                if puzzle.solutions and copying_works == (tier < 4):
                    break
            levels.append(puzzle)
    return levels
