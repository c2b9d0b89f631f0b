"""Small simulated logs."""

import random
from functools import reduce

import numpy as np
import pandas as pd

import analytics as pl
from analytics.samples import SAMPLES
from analytics.samples.balance import RULES, puzzles
from analytics.samples.beanstalk import simulate
from analytics.teaching import standing

ROLES = {role: role for role in ("student", "level", "attempt", "action", "time", "outcome")}
COLUMNS = ["student", "class", "level", "attempt", "action", "outcome"]
STRATEGIES = {"abc": 0.97, "def": 0.5, "ghi": 0.03}


def events(rows):
    """A log from (student, class, level, attempt, action, outcome) rows in the order played."""
    return pd.DataFrame(rows, columns=COLUMNS).assign(time=range(len(rows))).astype(str)


def planted(seed=0, students=120, levels=("1-1", "1-2", "1-10"), prefix="s", noise=False):
    """Each attempt mostly does one of STRATEGIES' actions, and succeeds at its rate."""
    rng, rows = np.random.default_rng(seed), []
    for n in range(students):
        for level in levels:
            for attempt in (1, 2):
                own = rng.choice(list(STRATEGIES), p=[0.5, 0.3, 0.2])
                rates = [0.3 if noise else 0.95 if a in own else 0.02 for a in "abcdefghi"]
                done = [
                    a for a, rate in zip("abcdefghi", rates, strict=True) if rng.random() < rate
                ]
                won = int(rng.random() < STRATEGIES[own])
                key = (f"{prefix}{n:03}", f"Room {'AB'[n % 2]}", level, attempt)
                rows += [(*key, action, won) for action in ("begin", *done)]
                if won:
                    break
    return events(rows)


def played(**outcomes):
    """A study of students who each play words such as "a:0 a:1 b:1" (level:outcome)."""
    rows = [
        (student, "Room", word.split(":")[0], n, "go", word.split(":")[1])
        for student, words in outcomes.items()
        for n, word in enumerate(words.split())
    ]
    return pl.analyze(read(events(rows), free_order=False))


def read(frame, **recipe):
    return pl.read_log(frame, pl.Recipe(**recipe), group="class", **ROLES)


def beanstalk_recipe():
    return pl.Recipe.load(SAMPLES["beanstalk"].recipe).replace(side_tables=())


def beanstalk(**options):
    """A simulated Beanstalk log, read with the sample's recipe."""
    return pl.read_log(simulate(**options).log, beanstalk_recipe())


def with_truth(study, truth):
    """A Beanstalk study's assignments with `moves`, `planted` and, without any help, `rule`."""
    found = study.assignments.astype({"student": str, "level": str})
    both = found.merge(truth.rename(columns={"strategy": "planted"}))
    rule = both["planted"].str.removesuffix(" with hints").replace("another solution", RULES[3])
    return both.assign(rule=rule.mask(rule == "giveaway"))


def rule_kappa(study, truth, column="strategy"):
    """Kappa with the planted rules on first attempts, with one matching for the whole game."""
    first = with_truth(study, truth).query("attempt == 1").dropna(subset="rule")
    return pl.kappa(first["rule"], first[column])


def beanstalk_puzzles():
    """The levels of the sample."""
    return puzzles(random.Random(0))


def listed_rightly(study, truth):
    """Whether each student's current strategy is named for the rule of their last first try."""
    names = ("Counts only", "Mirrors the bugs", "Trades off roughly", "Multiplies and adds")
    first = with_truth(study, truth).query("attempt == 1").dropna(subset="rule")
    # A hint can lend a child the next rule for one attempt.
    own = first[~first["planted"].str.endswith("hints")].groupby("student")["rule"].last()
    listed = standing(study.cohort)["strategy"].map(study.strategy_table["name"])
    return listed[own.index] == own.map(dict(zip(RULES, names, strict=True)))


def holding(**evidence):
    """A study of further analyses alone."""
    return reduce(lambda study, pair: study.with_evidence(*pair), evidence.items(), pl.Study())


def upload(workspace, name, content, area="log"):
    """Add a file, given as a table or as text, as the pages do once they have checked it."""
    text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    path = workspace.store(area, name, text.encode(), workspace.head.uploads(area))
    workspace.edit(f"Add {name}", lambda latest: latest.with_upload(area, path))
    return path
