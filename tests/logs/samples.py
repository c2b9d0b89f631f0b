"""A small simulated log, and ways to write and compare it."""

from dataclasses import astuple

import numpy as np
import pandas as pd

from analytics.coding import code
from analytics.coding.attempts import FOR_STRATEGIES
from analytics.logs import read_log
from analytics.logs.reading import counts_of
from analytics.recipe import Recipe


def simulated(students=6, seed=0):
    rng, rows = np.random.default_rng(seed), []
    for student in range(students):
        time = pd.Timestamp("2024-03-11 09:00")
        for level in ("Intro", "Forêt", "Cave"):
            for attempt in (1, 2):
                for _ in range(3):
                    time += pd.Timedelta(seconds=int(rng.integers(5, 50)))
                    action = rng.choice(["place", "remove", "hint, please"])
                    result = rng.choice(["CORRECT", "INCORRECT"])
                    rows.append((f"0{student}", level, attempt, time, action, result))
            time += pd.Timedelta(days=1)
    return pd.DataFrame(rows, columns=["student", "level", "attempt", "time", "action", "outcome"])


def write(folder, text, name="log.csv"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def rows(header, *lines):
    """A frame from lines of comma-separated text."""
    return pd.DataFrame([line.split(",") for line in lines], columns=header.split(","))


def coded(source, recipe="", **roles):
    return code(read_log(source, Recipe.from_toml(recipe), **roles))


def counts(log):
    """Students, levels, attempts, and attempts solved."""
    return astuple(counts_of(log))[:4]


def to_cluster(attempts):
    """The variables' names, without those that are proposed for strategies alone."""
    return [v.name for v in attempts.variables if v.left_out != FOR_STRATEGIES]


def wide(attempts):
    return pd.DataFrame(attempts.values.toarray(), columns=list(attempts.columns))


def assert_same(first, second):
    pd.testing.assert_frame_equal(first.table, second.table)
    pd.testing.assert_frame_equal(wide(first), wide(second))
    assert first.levels == second.levels
