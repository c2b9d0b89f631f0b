"""Simulated players of a physics game with 75 levels, 14 skills and gold and silver trophies.

Abilities are continuous and the designers' difficulties are rough, so the proficiency network
that scores these players is only an approximation, as it is for real ones.
"""

import random

import pandas as pd

BRANCHES = {
    "Force and motion": ("First law", "Second law", "Third law"),
    "Momentum": ("Properties of momentum", "Conservation of momentum"),
    "Energy": ("Energy transfer", "Energy loss"),
    "Torque": ("Equilibrium", "Properties of torque"),
}
PARENTS = {"Physics": ""} | dict.fromkeys(BRANCHES, "Physics")
PARENTS |= {skill: branch for branch, skills in BRANCHES.items() for skill in skills}
LEVELS = 75


def simulate(students: int = 199, seed: int = 0) -> dict[str, pd.DataFrame]:
    """Return the results, levels, skills and tests, and the true abilities and difficulties."""
    rng = random.Random(seed)

    def normal() -> float:  # from sums alone, which are the same on every platform
        return sum(rng.random() for _ in range(12)) - 6

    leaves = [skill for skills in BRANCHES.values() for skill in skills]
    levels, true = [], []
    for n in range(LEVELS):
        primary = leaves[n % len(leaves)]
        others = BRANCHES[PARENTS[primary]] if rng.random() < 0.7 else leaves
        secondary = rng.choice(["", *(skill for skill in others if skill != primary)])
        true.append(0.6 * normal() + n / LEVELS - 0.5)
        rating, slope = round(2 * (true[n] + 0.4 * normal())) / 2, rng.choice((0.6, 0.8, 1.0))
        levels.append((f"Level {n + 1}", primary, secondary, rating + 0.0, slope))

    results, tests, abilities = [], [], []
    for student in (f"Sim_{number:03}" for number in range(1, students + 1)):
        own: dict[str, float] = {}
        for skill, parent in PARENTS.items():
            own[skill] = 0.8 * own[parent] + 0.6 * normal() if parent else normal()
        abilities.append({"student": student, **own})
        clock = pd.Timestamp("2025-05-13 09:00")
        for n, (level, primary, secondary, _, slope) in enumerate(levels[: rng.randint(40, 90)]):
            ability = (2 * own[primary] + own[secondary or primary]) / 3
            for _ in range(rng.choices((0, 1, 2), (1, 8, 1))[0]):
                clock += pd.Timedelta(seconds=rng.randint(40, 300))
                shown = ability - true[n] + normal() / slope
                trophy = "gold" if shown > 0.5 else "silver" if shown > -0.5 else "none"
                results.append((student, level, str(clock), trophy))
        scores: dict[str, object] = {"student": student}
        for when, gain in (("pre", 0.0), ("post", 0.4)):
            parts = {b: sum(own[b] + gain > 1.3 * normal() for _ in range(6)) for b in BRANCHES}
            scores |= {f"{when}test": sum(parts.values())}
            scores |= {f"{when} {branch}": right for branch, right in parts.items()}
        tests.append(scores)
    q = ["level", "primary", "secondary", "difficulty", "discrimination"]
    return {
        "results": pd.DataFrame(results, columns=["student", "level", "time", "trophy"]),
        "levels": pd.DataFrame(levels, columns=q),
        "skills": pd.DataFrame(PARENTS.items(), columns=["skill", "parent"]),
        "tests": pd.DataFrame(tests),
        "abilities": pd.DataFrame(abilities),
        "difficulties": pd.DataFrame({"difficulty": true}),
    }


def tables() -> dict[str, pd.DataFrame]:
    made = simulate()
    small = {f"physics_{name}_simulated.csv": made[name] for name in ("levels", "skills", "tests")}
    return {"physics_results_simulated.csv.gz": made["results"], **small}
