"""The stored result of a search for patterns, and the occurrences behind each pattern."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.sequences.activity import Activity
from analytics.sequences.contrast import ALPHA
from analytics.sequences.cutting import Sequences, abstract, cut
from analytics.sequences.database import Database, matches
from analytics.sequences.settings import CUTS, PatternSettings
from analytics.sequences.traits import CLUSTER, GROUP, LABEL, OUTCOME
from analytics.wording import listing

THEN = " → "
AROUND = 12
"""The events shown before and after an occurrence."""


@dataclass(frozen=True)
class Comparison:
    """What was compared. Pairs are (first side, second side).

    `unit` is "group" or "student", `lengths` the mean events in a sequence, and `least_p` the
    smallest p that so many units allow.
    """

    unit: str
    units: tuple[int, int]
    sequences: tuple[int, int]
    lengths: tuple[float, float]
    least_p: float


@dataclass(frozen=True, eq=False)
class PatternStudy:
    """`settings` are as used, with nothing left to propose.

    `patterns` is ranked, with `pattern` as text, its `codes`, and `support` out of `n_sequences`.
    A comparison adds the columns of `effects` and `contrast`. `echo` marks a longer or shorter
    form of a pattern ranked above it.
    """

    activity: Activity
    settings: PatternSettings
    patterns: pd.DataFrame
    n_sequences: int
    comparison: Comparison | None = None
    notes: tuple[str, ...] = ()

    @property
    def noun(self) -> str:
        """What one sequence is, such as "task"."""
        return CUTS[self.settings.cut or "attempt"]

    @property
    def sides(self) -> tuple[str, str]:
        s = self.settings
        first, second = (listing(values, 3) for values in (s.first, s.second))
        if any(re.fullmatch(r"[-\d.]+|\w|(?i:yes|no|true|false)", v) for v in s.first + s.second):
            name = s.compare if s.compare == GROUP else f"{s.compare} ="
            return f"{name} {first}", f"{name} {second}"
        return first, second

    @property
    def findings(self) -> pd.DataFrame:
        """The patterns that differ beyond chance, after the correction for their number."""
        if self.comparison is None:
            return self.patterns[:0]
        return self.patterns[self.patterns["p_corrected"] <= ALPHA]

    @property
    def leading(self) -> pd.DataFrame:
        """The patterns without their echoes."""
        return self.patterns[~self.patterns["echo"]]

    @cached_property
    def sequences(self) -> Sequences:
        return sequences_of(self.activity, self.settings)

    @cached_property
    def _database(self) -> Database:
        return self.sequences.database(self.settings.max_gap)

    @cached_property
    def _owners(self) -> pd.DataFrame:
        """Each sequence's side, group and student (missing where it has several)."""
        events, common = self.activity.events, self.sequences.common
        owners = {
            name: pd.Categorical.from_codes(
                common(self.activity.codes(name)), events[name].cat.categories
            )
            for name in ("group", "student")
        }
        return pd.DataFrame(owners).assign(side=common(sides_of(self.activity, self.settings)))

    def _matches(self, row: int) -> np.ndarray:
        if row not in self.patterns.index:
            raise InputError(f"There is no pattern in row {row}; there are {len(self.patterns)}.")
        return matches(self._database, tuple(map(int, self.patterns.loc[row, "codes"].split())))

    def rates(self, row: int) -> pd.DataFrame:
        """For the pattern in a row, each unit's `sequences` on each `side` and their `rate`."""
        unit = self.comparison.unit if self.comparison else "group"
        held = np.zeros(self.n_sequences)
        held[self.sequences.sequence[self._matches(row)[:, 0]]] = 1
        cells = self._owners.assign(held=held).groupby(["side", unit], observed=True)["held"]
        return cells.agg(sequences="size", rate="mean").reset_index()

    def occurrences(self, row: int, most: int | None = 8, skip: int = 0) -> pd.DataFrame:
        """Return the events of sequences that hold the pattern in a row, taking units in turn.

        `match` is an event's place in the pattern from 1, or 0 for the events around them.
        """
        found, all_ = self._matches(row), self.sequences
        holding = all_.sequence[found[:, 0]]
        owners = self._owners.iloc[holding]
        unit = self.comparison.unit if self.comparison else "group"
        turn = owners.groupby(["side", unit], observed=True, dropna=False).cumcount().to_numpy()
        order = np.argsort(turn, kind="stable")
        within = owners.iloc[order].groupby("side").cumcount().to_numpy()
        chosen = order[np.argsort(within, kind="stable")][skip:][:most]
        match = np.zeros(len(all_.event), int)
        match[found[chosen]] = np.arange(found.shape[1]) + 1
        if self.settings.abstraction == "runs":
            match = pd.Series(match).groupby(all_.step).transform("max").to_numpy()
        ends = zip(found[chosen].min(axis=1), found[chosen].max(axis=1), strict=True)
        near = np.zeros(len(match), bool)
        for start, stop in ends:
            window = slice(max(start - AROUND, 0), stop + AROUND + 1)
            near[window] |= all_.sequence[window] == all_.sequence[start]
        rows = np.flatnonzero(near)
        side = self._owners["side"].to_numpy()[all_.sequence[rows]]
        events = self.activity.events.iloc[all_.event[rows]].reset_index(drop=True)
        shown = events[["group", "student", "level", "resource", "time"]].assign(
            sequence=all_.sequence[rows] + 1,
            side=np.array(self.sides if self.comparison else ("", ""))[side],
            event=np.array(all_.names, object)[all_.item[rows]],
            match=match[rows],
        )
        return shown.iloc[np.argsort(side, kind="stable")].reset_index(drop=True)


def spelled(steps: list[list[str]]) -> str:
    return THEN.join(step[0] if len(step) == 1 else f"[{' & '.join(step)}]" for step in steps)


def sides_of(activity: Activity, settings: PatternSettings) -> np.ndarray:
    """Return 0 or 1 for each event on the first or second side, else -1. All 0 with no sides."""
    if not settings.compare:
        return np.zeros(len(activity.events), int)
    values = activity.traits[settings.compare]
    return np.select([values.isin(settings.first), values.isin(settings.second)], [0, 1], -1)


def sequences_of(activity: Activity, settings: PatternSettings) -> Sequences:
    """Cut and name the events, keeping the sequences that lie wholly on one side."""
    events, side = activity.events, sides_of(activity, settings)
    keep = np.ones(len(events), bool)
    if settings.level is not None:
        keep &= (events["level"] == settings.level).to_numpy()
    if settings.compare in (OUTCOME, LABEL, CLUSTER):
        keep &= ~events["verdict"].to_numpy()  # or "level complete" would explain success
    rows, sequence = cut(activity, settings.cut or "attempt", settings.pause_hours, keep)
    own = pd.Series(side[rows]).groupby(sequence)
    pure = ((own.min() == own.max()) & (own.min() >= 0)).to_numpy()[sequence]
    if not pure.any():
        raise InputError(
            f"No {CUTS[settings.cut or 'attempt']} lies wholly on one side. Cut the log by "
            "attempt or by student session, or choose other sides."
        )
    numbers = np.unique(sequence[pure], return_inverse=True)[1]
    return abstract(activity, rows[pure], numbers, settings.abstraction or "type")
