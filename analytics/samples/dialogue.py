"""Simulated players of a dialogue game, whose replies to an agent show five teamwork skills.

The log has a row for each prompt (P), response (R) and other action (A).
"""

import random

import pandas as pd

SKILLS = ("Engagement", "Understanding", "Features", "Strategy", "Evaluation")
TEST_USERS = ("dev_1", "dev_2")
PLAYERS, PROMPTS = 159, 60
# Each kind of player: how many prompts they reach, and their level (3 is High) on each skill.
KINDS = {
    "leaves early": (26, (1, 1, 1, 1, 1)),
    "talks": (58, (3, 3, 1, 1, 2)),
    "plans": (58, (1, 2, 3, 3, 2)),
    "thorough": (60, (3, 3, 3, 2, 3)),
}


def simulate(seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return the log, the tag table, and each student's planted kind and levels."""
    rng = random.Random(seed)
    prompts = [f"{1 + n // 12}.{1 + n % 12:02}" for n in range(PROMPTS)]
    about = {prompt: SKILLS[(0, 1, 2, 0, 3, 1, 2, 4)[n % 8]] for n, prompt in enumerate(prompts)}
    tags = []
    for n, prompt in enumerate(prompts):
        for level in (1, 2, 3):
            also = f":Understanding.{level}" if n % 16 == 0 else ""
            tags.append((f"{prompt}-{level}", f"{about[prompt]}.{level}{also}"))

    rows, truth = [], []
    students = [f"Sim_{number:03}" for number in range(1, PLAYERS + 1)]
    for game, student in enumerate([*students, *TEST_USERS], start=1):
        kind = rng.choice(list(KINDS))
        reach, levels = KINDS[kind]
        own = dict(zip(SKILLS, levels, strict=True))
        truth.append({"student": student, "kind": kind, **own})
        events = []
        for prompt in prompts[: reach - rng.randrange(11)]:
            if rng.random() < 0.03:
                events += [("P", prompt, ""), ("A", "", "")]
                continue
            level = own[about[prompt]] if rng.random() < 0.55 else rng.randint(1, 3)
            reply = 4 if prompt.endswith("12") and rng.random() < 0.2 else level  # small talk
            events += [("P", prompt, ""), ("R", "", str(reply))] * (1 + (rng.random() < 0.05))
        clock = pd.Timestamp("2025-03-17 09:00") + pd.Timedelta(minutes=rng.randrange(300))
        for event in events:
            clock += pd.Timedelta(seconds=rng.randint(2, 20))
            rows.append((student, game, str(clock), *event))
    columns = ["user_id", "game_id", "time", "type", "prompt_id", "response_id"]
    log = pd.DataFrame(rows, columns=columns)
    return log, pd.DataFrame(tags, columns=["response", "tags"]), pd.DataFrame(truth[:PLAYERS])


def tables() -> dict[str, pd.DataFrame]:
    log, tags, _ = simulate()
    return {"dialogue_simulated.csv.gz": log, "dialogue_tags_simulated.csv": tags}
