"""A simulated fractions tutor, with simulated observers who note each student's affect.

Every link between affect and behaviour here is invented. A detector that finds these links shows
that the method works, and nothing about real students.
"""

import random
from dataclasses import dataclass
from datetime import datetime, timedelta

import pandas as pd

from analytics.samples import Sample

SAMPLE = Sample(
    "tutor",
    "Fractions tutor",
    "80 simulated students in four classes, with simulated observations of their affect.",
    {"k_max": 4},
)
OBSERVATIONS, TAGS = "tutor_observations_simulated.csv", "tutor_skills_simulated.csv"
CLASSES, CLASS_SIZE, STEPS = 4, 20, 6
STATES = ("concentrating", "bored", "confused", "frustrated")
# Level: skill, difficulty, and how tedious it is.
LEVELS = {
    "1 Halves": ("naming", 0.10, 0.0),
    "2 Number line": ("naming", 0.20, 0.1),
    "3 Equal parts": ("equivalence", 0.30, 0.0),
    "4 Drill": ("equivalence", 0.10, 0.6),
    "5 Comparing": ("comparing", 0.35, 0.1),
    "6 Unlike sums": ("adding", 0.65, 0.0),
    "7 Mixed sums": ("adding", 0.45, 0.1),
    "8 Review": ("comparing", 0.25, 0.4),
}
# State: seconds per action (from, to), chance of a hint, added chance of an error.
HABITS = {
    "concentrating": ((5, 15), 0.04, -0.10),
    "bored": ((13, 34), 0.04, -0.05),
    "confused": ((7, 20), 0.50, 0.25),
    "frustrated": ((1, 6), 0.12, 0.45),
}
LOG = ["Student", "Class", "Time", "Level", "Step", "Skill", "Action", "Answer", "Outcome"]


@dataclass(frozen=True)
class _Moment:
    second: int
    state: str
    row: tuple[str, ...]


def simulate(seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return the log, the observations, and the skills of the log's untagged steps."""
    rng = random.Random(seed)
    steps = [(level, f"Q{level[0]}.{n}") for level in LEVELS for n in range(1, STEPS + 1)]
    untagged = sorted(rng.sample(steps, len(steps) // 4))
    log, seen = [], []
    for group in range(CLASSES):
        bell = datetime(2025, 3, 17 + group, 9)
        for seat in range(CLASS_SIZE):
            student = f"Sim_{group * CLASS_SIZE + seat + 1:03}"
            moments = _play(rng, {step for _, step in untagged})
            for moment in moments:
                clock = bell + timedelta(seconds=moment.second)
                log.append((student, f"Class {group + 1}", str(clock), *moment.row))
            # The observers walk the room in a fixed order, and are wrong now and then.
            for second in range(40 + 4 * seat, moments[-1].second, 80):
                state = ([m.state for m in moments if m.second <= second] or STATES[:1])[-1]
                noted = rng.choices((state, rng.choice(STATES), "?"), (88, 10, 2))[0]
                seen.append((student, str(bell + timedelta(seconds=second)), noted))
    tags = [(step, LEVELS[level][0]) for level, step in untagged]
    return (
        pd.DataFrame(log, columns=LOG),
        pd.DataFrame(seen, columns=["Student", "Time", "Affect"]),
        pd.DataFrame(tags, columns=["Step", "Skill"]),
    )


def tables() -> dict[str, pd.DataFrame]:
    return dict(zip(("tutor_simulated.csv", OBSERVATIONS, TAGS), simulate(), strict=True))


def _play(rng: random.Random, untagged: set[str]) -> list[_Moment]:
    ability, second = rng.uniform(-0.15, 0.15), rng.randrange(30)
    moments = []
    for level, (skill, difficulty, tedium) in LEVELS.items():
        hard = max(difficulty - ability, 0.02)
        odds = (1.0, 0.12 + 2 * tedium * (1 + 4 * ability), hard, 1.6 * hard * hard)
        state = rng.choices(STATES, odds)[0]
        for n in range(1, STEPS + 1):
            step, right = f"Q{level[0]}.{n}", f"{n}/{n + 3}"
            state = rng.choices(STATES, odds)[0] if rng.random() < 0.1 else state
            pace, hinting, slip = HABITS[state]
            for _ in range(3):
                second += rng.randint(*pace)
                if rng.random() < hinting:
                    did = ("Hint", "", "HINT")
                elif rng.random() > hard + slip:
                    did = ("Answer", right, "CORRECT")
                elif rng.random() < (0.8 if state == "confused" else 0.15):
                    did = ("Answer", f"{n + 3}/{n}", "INCORRECT")  # the fraction upside down
                else:
                    did = ("Answer", f"{rng.randint(10, 40)}/{n + 3}", "INCORRECT")
                row = (level, step, "" if step in untagged else skill, *did)
                moments.append(_Moment(second, state, row))
                if did[2] == "CORRECT":
                    break
    return moments
