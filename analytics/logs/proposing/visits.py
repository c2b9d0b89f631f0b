"""Each student's events on each level, and how alike the edges of their attempts are."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from analytics.logs import defaults
from analytics.logs.column import Column, run_ends, run_starts
from analytics.logs.conditions import ACTION
from analytics.logs.profile import Profile, Profiles
from analytics.logs.proposing.play import picks
from analytics.logs.timeline import Timeline
from analytics.logs.values import among

_FEWEST_CHANGES = 5


class Visits:
    """Some students' events, with each one's events on one level together and in order."""

    def __init__(
        self, line: Timeline, action: tuple[str, ...], whole_action: Column, free: Sequence[str]
    ) -> None:
        self.whole_action = whole_action  # everyone's, in which a rare event is not missed
        self.line, self.profiles = line, Profiles(line.table)
        self.free = [self.profiles[name] for name in sorted(free)]
        self.visit = line.attempt
        self.first, self.last = run_starts(self.visit), run_ends(self.visit)
        self.column: tuple[str, ...] = action if len(action) == 1 else ()
        self.action = line.table.column(ACTION) if action else Column.constant("", len(self.visit))

    def codes(self, profile: Profile) -> np.ndarray:
        return profile.codes(np.arange(len(self.visit)))

    def marks(self, actions: tuple[str, ...]) -> np.ndarray:
        return among(self.action, actions)

    @cached_property
    def long(self) -> bool:
        """Whether visits have enough events for unnamed ones at their edges to stand out."""
        return bool(np.median(np.bincount(self.visit)) >= 3 and self.first.sum() >= 10)

    @cached_property
    def wins(self) -> tuple[str, ...]:
        """The events named as wins. Of "complete_job" and "complete_task", the later one."""
        named = defaults.wins(self.whole_action)
        ending = self.last | np.roll(defaults.phases(self.action) < 0, -1)
        late = ending | np.roll(ending, -1)
        shares = {
            text: late[marks].mean() for text in named if (marks := self.marks((text,))).any()
        }
        least = 0.6 * max(shares.values(), default=0.0)
        return tuple(text for text in named if shares.get(text, 1.0) >= least)

    @cached_property
    def verdicts(self) -> list[Profile]:
        """Columns of a few values that only some rows fill."""
        sparse = (p for p in self.free if 0 < p.filled < 0.7 and p.distinct <= 20)
        return [p for p in sparse if p.outcomes >= 0.5 or p.distinct == 2]

    def opens_alike(self, opens: np.ndarray) -> float | None:
        """How far later attempts open as first ones do. None if these open in no special way."""
        return _likeness(self.action.codes, self.first, opens & ~self.first)

    def closes_alike(self, opens: np.ndarray) -> float:
        """How far earlier attempts close as last ones do, or with an event of their own."""
        before = np.roll(opens & ~self.first, -1)
        if not before.any():
            return 0.0
        kinds_of_row = [self.action.codes, *(self.codes(p) >= 0 for p in self.verdicts[:5])]
        alike = (_likeness(codes.astype(int), self.last, before) or 0.0 for codes in kinds_of_row)
        return max(*alike, picks(self.action.codes[~self.last], before[~self.last]) ** 2)

    def hold_results(self, opens: np.ndarray) -> bool:
        """Whether a result that every row repeats changes often, and only where attempts open."""
        repeated = (p for p in self.free if p.filled > 0.98 and p.outcomes > 0.9)
        for profile in repeated:
            changes = run_starts(self.codes(profile)) & ~self.first
            if changes.sum() >= _FEWEST_CHANGES and opens[changes].all():
                return True
        return False

    def decides(self, results: np.ndarray, again: np.ndarray) -> float:
        """How well some value on the `results` foretells that the student tries `again`."""
        twos = [self.codes(p) + 1 for p in self.free if p.distinct == 2][:10]
        if not 5 <= again[results].sum() <= results.sum() - 5:
            return 0.0
        best = max(picks(codes[results], again[results]) for codes in (self.action.codes, *twos))
        return float(np.clip((best - 0.3) / 0.35, 0, 1))


def _likeness(codes: np.ndarray, model: np.ndarray, rows: np.ndarray) -> float | None:
    """From 0 to 1: whether `rows` have the values that set the `model` rows apart from the rest."""
    if not rows.any():
        return None
    usual = np.bincount(codes) / len(codes)
    typical = np.bincount(codes[model], minlength=len(usual)) / model.sum()
    telling = np.clip(1 - usual / np.maximum(typical, 1e-9), 0, 1)
    chance, most = usual @ telling, typical @ telling
    if most - chance < 0.25:
        return None
    return float(np.clip((telling[codes[rows]].mean() - chance) / (most - chance), 0, 1))
