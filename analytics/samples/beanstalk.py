"""Simulated children play the balance game, logged as a DataShop transaction export."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from analytics.samples.balance import MOST_FLOWERS, RULES, Flowers, Puzzle, puzzles

CLASS_SIZES = (28, 26, 25, 25, 25, 24, 24)
MOST_TRIES = 4
HINTS = (
    "Hint: count the bugs before you plant.",
    "Hint: look how far each bug sits from the middle.",
    "Hint: a flower further out pushes down harder.",
    "Hint: multiply each stack by its distance, then add up.",
)
CHATTER = ("What a view from up here!", "Mind my feathers.", "I just told you, have a go!")
GIVEAWAY = "The monster shows where the flowers go."
Event = tuple[str, str, str, str, str]
EVENT_COLUMNS = ["Selection", "Action", "Input", "Feedback Text", "Outcome"]


@dataclass
class _Child:
    stage: int
    quickness: float
    asks: float
    leans: float


@dataclass(frozen=True)
class Simulation:
    """The log, the planted strategy of each attempt, and each student's test scores.

    In `truth`, `strategy` is the rule and the help used. Two rules can mean the same moves on a
    level, and then no method can tell them apart: `moves` is the visible part of the strategy.
    """

    log: pd.DataFrame
    truth: pd.DataFrame
    tests: pd.DataFrame


def simulate(
    seed: int = 0,
    class_sizes: Sequence[int] = CLASS_SIZES,
    levels: Sequence[Puzzle] | None = None,
    learning: bool = True,
) -> Simulation:
    """Play the game. Without `learning`, children keep their first rule and nobody drops out."""
    # The standard library's generator gives the same stream on every version and platform.
    rng = random.Random(seed)
    levels = levels or puzzles(rng)
    rows, truth, tests = [], [], []
    classes = [f"Class {c + 1}" for c, size in enumerate(class_sizes) for _ in range(size)]
    for number, group in enumerate(classes, start=1):
        student = f"Sim_{number:03}"
        stage = rng.choices(range(len(RULES)), (42, 36, 14, 8))[0]
        quickness = rng.uniform(0.1, 1.9) * learning
        child = _Child(stage, quickness, rng.betavariate(1, 2), rng.betavariate(1, 2))
        clock = rng.randrange(3600)
        for puzzle in levels[: _reach(rng, len(levels)) if learning else None]:
            if learning and rng.random() < 0.01:
                continue
            for view, (strategy, moves, events) in enumerate(_play(rng, child, puzzle), start=1):
                truth.append((student, puzzle.name, view, strategy, moves))
                for event in events:
                    clock += rng.randint(2, 12)
                    rows.append((student, clock, puzzle.name, view, *event, group))
        scores = (min(20, max(0, round(rng.gauss(6 + 3 * s, 2)))) for s in (stage, child.stage))
        tests.append((student, *scores))

    first = ["Anon Student Id", "Time", "Problem Name", "Problem View"]
    log = pd.DataFrame(rows, columns=[*first, *EVENT_COLUMNS, "Class"])
    times = pd.Timestamp("2025-05-08 09:00") + pd.to_timedelta(log["Time"], unit="s")
    log["Time"] = times.astype(str)
    log.insert(0, "Sample Name", "Simulated")
    return Simulation(
        log,
        pd.DataFrame(truth, columns=["student", "level", "attempt", "strategy", "moves"]),
        pd.DataFrame(tests, columns=["Anon Student Id", "Pretest", "Posttest"]),
    )


def level_table(levels: Sequence[Puzzle]) -> pd.DataFrame:
    """Where each level's bugs sit, and which place is blocked."""
    rows = [
        (
            level.name,
            " ".join(str(-level.side * bug) for bug in sorted(level.bugs)),
            str(level.side * level.blocked) if level.blocked else "",
        )
        for level in levels
    ]
    return pd.DataFrame(rows, columns=["Problem Name", "Bugs", "Blocked"])


def tables() -> dict[str, pd.DataFrame]:
    played = simulate()
    return {
        "beanstalk_simulated.tsv.gz": played.log,
        "beanstalk_simulated_tests.csv": played.tests,
        "beanstalk_levels_simulated.csv": level_table(puzzles(random.Random(0))),
        "beanstalk_truth_simulated.csv.gz": played.truth,
    }


def _reach(rng: random.Random, n_levels: int) -> int:
    """How many levels a child gets through: some drop out, and few see the last ones."""
    if rng.random() < 0.25:
        return max(1, round(n_levels * rng.uniform(0.25, 0.9)))
    return n_levels if rng.random() < 0.08 else round(n_levels * rng.uniform(0.9, 0.955))


def _play(
    rng: random.Random, child: _Child, puzzle: Puzzle
) -> Iterator[tuple[str, str, list[Event]]]:
    """Yield each attempt at one level: its strategy, its visible moves and its events."""
    for failures in range(MOST_TRIES):
        events: list[Event] = []
        stage, aid = child.stage, ""
        if rng.random() < child.leans * (0.12, 0.9, 1.5, 2.0)[failures]:
            aid = "giveaway"
            if not failures:
                events += [("Crow", "Talk", "", hint, "HINT") for hint in HINTS]
            events.append(("Monster", "Talk", "", GIVEAWAY, "HINT"))
        elif stage < 3 and rng.random() < child.asks * (0.9 if failures else 0.35):
            aid = "hints"
            events += [("Crow", "Talk", "", h, "HINT") for h in HINTS[: rng.choice((2, 2, 3))]]
            stage += rng.random() < 0.3
        elif failures:
            stage += stage < 3 and rng.random() < 0.6
        if rng.random() < 0.15:
            events.append(("Chicken", "Talk", "", rng.choice(CHATTER), ""))

        rule = RULES[3 if aid == "giveaway" else stage]
        if rule == RULES[3] and not aid and rng.random() < 0.1:
            rule = "another solution"
        plan = puzzle.plan(rule)
        flowers, placing = _place(rng, puzzle, plan)
        solved = puzzle.balances(flowers)
        said = "Up we go!" if solved else "Whoa, we are tipping over!"
        verdict = ("Scale", "Check", "", said, "CORRECT" if solved else "INCORRECT")
        strategy = aid if aid == "giveaway" else f"{rule} with hints" if aid else rule
        yield strategy, " ".join([*map(str, plan), aid]).strip(), [*events, *placing, verdict]

        # Failing, and being helped, are what move a child on to the next rule.
        chance = 0.005 + 0.017 * (not solved) + 0.025 * bool(aid)
        child.stage += child.stage < 3 and rng.random() < child.quickness * chance
        child.leans *= 1 - 0.012 * child.quickness
        if solved:
            return


def _place(rng: random.Random, puzzle: Puzzle, plan: Flowers) -> tuple[Flowers, list[Event]]:
    """Carry out a plan, with a child's slips: a flower in the wrong place, or one too many."""

    def move(action: str, distance: int) -> Event:
        return ("Scale", action, str(puzzle.side * distance), "", "")

    flowers = list(plan)
    if rng.random() < 0.05:
        flowers[-1] = rng.choice(puzzle.free)
    events = [move("Place flower", distance) for distance in flowers]
    if len(flowers) < MOST_FLOWERS and rng.random() < 0.08:
        extra = rng.choice(puzzle.free)
        events += [move("Place flower", extra), move("Trim flower", extra)]
    return tuple(flowers), events
