"""A simulated class over two weeks, as a teacher would have it: two exports and a roster."""

from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
import pandas as pd

WAYS = {  # each way's usual number of each action, and its chance of solving a level
    "guesses": ({"place block": 4, "undo": 2, "measure": 0.2, "hint": 0.3}, 0.3),
    "asks": ({"place block": 1.5, "undo": 0.3, "measure": 0.5, "hint": 2.5}, 0.55),
    "plans": ({"place block": 1.5, "undo": 0.3, "measure": 3, "hint": 0.2}, 0.9),
}
LEVELS = 8  # a week


@dataclass
class Class:
    """`ways` has each student's way (0 to 2) at the end of each week, by id."""

    weeks: list[pd.DataFrame]
    roster: pd.DataFrame
    ways: pd.DataFrame

    @property
    def movers(self):
        return set(self.ways.index[self.ways[0] != self.ways[1]])

    def named(self, ids):
        return set(self.roster.set_index("Game ID").loc[list(ids), "Name"])

    def saved(self, folder):
        """The first week as a workbook, the second as CSV, and the roster."""
        paths = [folder / name for name in ("week 1.xlsx", "week 2.csv", "roster.csv")]
        self.weeks[0].to_excel(paths[0], index=False, engine="xlsxwriter")
        self.weeks[1].to_csv(paths[1], index=False)
        self.roster.to_csv(paths[2], index=False)
        return paths


def two_weeks(seed=0, students=28, movers=5):
    """In the first levels of the second week, the last of the `movers` slips and the rest rise."""
    rng = np.random.default_rng(seed)
    ids = [str(1001 + n) for n in range(students)]
    first = rng.permutation(np.arange(students) % 3)
    second = first.copy()
    if movers:
        second[rng.choice(np.flatnonzero(first < 2), movers - 1, replace=False)] += 1
        second[rng.choice(np.flatnonzero(first == 2))] = 0
    weeks = [[], []]
    for student, ways in zip(ids, zip(first, second, strict=True), strict=True):
        switch = LEVELS + rng.integers(4)
        for level in range(2 * LEVELS):
            week = level // LEVELS
            time = pd.Timestamp("2026-03-16 09:00") + pd.Timedelta(weeks=week, minutes=5 * level)
            rates, chance = list(WAYS.values())[ways[int(level >= switch)]]
            done = np.repeat(list(rates), rng.poisson(list(rates.values())))
            for action in ["start", *rng.permutation(done), "check"]:
                time += pd.Timedelta(seconds=int(rng.integers(2, 12)))
                result = ("yes" if rng.random() < chance else "no") if action == "check" else ""
                weeks[week].append((student, f"Bridge {level + 1}", action, str(time), result))
    columns = ["Student ID", "Level", "Action", "Time", "Correct"]
    names = [f"Pupil {ascii_uppercase[n % 26]}{ascii_uppercase[n // 26]}" for n in range(students)]
    return Class(
        [pd.DataFrame(rows, columns=columns) for rows in weeks],
        pd.DataFrame({"Name": names, "Game ID": ids, "Class": "4B"}),
        pd.DataFrame({0: first, 1: second}, ids),
    )
