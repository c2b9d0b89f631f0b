"""An action changes within a student's run on a level, and says what kind of row each one is."""

from collections.abc import Sequence

import numpy as np

from analytics.logs import defaults
from analytics.logs.conditions import short_names
from analytics.logs.profile import Profile
from analytics.logs.proposing import NONE, Scored, hints
from analytics.logs.proposing.hints import LOOSE, Hints, name_points
from analytics.logs.proposing.levels import distinct, rank
from analytics.logs.proposing.play import Play, Runs, kinds, paired

WORDS, NUMBERS, VERBS = 0.0, -2.0, 2.0
CHANGES, UNCHANGING, BLANK = 1.0, -5.0, -6.0
SHAPES_ROWS = 2.5  # which other cells are filled follows from it
OPENS_OR_CLOSES = 3.0
COMPLETE, MILESTONES = 1.0, 2.0  # every row has one; some are named as starts or results
NO_CLOCK, ROWS_ARE_RESULTS = -1.0, -3.0
SINGLE_ROWS = -6.0  # for the share of visits that have one row
MANY_ROWS = 1.5  # for each doubling of the rows in a visit, from `_FEW_ROWS`
_FEW_ROWS = 3
_MOST_ACTIONS = 300
_MOST_TRIED = 20


def find_actions(
    play: Play, level: tuple[str, ...], free: Sequence[Profile], names: Hints
) -> list[Scored]:
    """Score each column that could be the action. The best comes first."""
    visit = paired(play.student, play.codes(*level))
    fits = [p for p in free if p.name not in level and _may_be_action(p)]
    named = [p for p in fits if name_points("action", p.name) >= LOOSE]
    of_events = _of_events(play, visit, free) if fits and not named else 0.0
    found = []
    for profile in named or sorted(fits, key=lambda p: p.numeric)[:_MOST_TRIED]:
        fit = _fit(play, visit, profile, free) if len(named) != 1 else 0.0
        points = names.points("action", profile) + (fit / 4 if named else fit + of_events)
        # A column that is named as the action is one, even where each attempt has a single row.
        found.append(Scored((profile.name,), max(points, LOOSE) if named else points, bool(named)))
    return sorted([*distinct(play, found), NONE], key=rank(play))


def _may_be_action(profile: Profile) -> bool:
    if name_points("action", profile.name) >= LOOSE:
        return len(profile.column.values) > 1 and not profile.json
    if profile.unique or not 1 < profile.distinct <= _MOST_ACTIONS or profile.filled < 0.6:
        return False
    if profile.numeric:
        return profile.whole and 2 < profile.distinct <= 50
    return not (profile.time_kind or profile.json or profile.prose or profile.outcomes > 0.9)


def _of_events(play: Play, visit: np.ndarray, free: Sequence[Profile]) -> float:
    """Points for the rows being events at all, and not whole attempts."""
    for profile in free:
        if name_points("attempt", profile.name) >= LOOSE:
            visit = paired(visit, play.codes(profile.name))
    rows = (visit >= 0).sum() / max(kinds(visit), 1)
    points = MANY_ROWS * float(np.clip(np.log2(max(rows, 1) / _FEW_ROWS) * 1.5, -4, 1.5))
    points += SINGLE_ROWS * float((np.bincount(visit[visit >= 0], minlength=1) == 1).mean())
    if play.time is None:
        points += NO_CLOCK
    results = (_runs(play, visit, play.profiles[name]) for name in play.results)
    if any(runs.varying > 0.3 and runs.length < 3 for runs in results):
        points += ROWS_ARE_RESULTS
    return points


def _runs(play: Play, visit: np.ndarray, profile: Profile) -> Runs:
    order = np.argsort(visit, kind="stable")[np.count_nonzero(visit < 0) :]
    return Runs.of(visit[order], play.codes(profile.name)[order])


def _fit(play: Play, visit: np.ndarray, profile: Profile, free: Sequence[Profile]) -> float:
    runs = _runs(play, visit, profile)
    points = (
        NUMBERS if profile.numeric else WORDS + VERBS * min(1, 2 * profile.share(hints.VERB_VALUES))
    )
    points += 2 * NUMBERS * profile.share(f"{hints.LEVEL_VALUES}|{hints.PERSON_VALUES}")
    points += CHANGES + UNCHANGING * max(0.0, 1 - runs.varying / 0.7)
    points += COMPLETE * (profile.filled > 0.999) + MILESTONES * _names_milestones(profile)
    commonest = profile.column.counts.max() / len(profile.column)
    points += NUMBERS * (profile.distinct == 2) + UNCHANGING * max(0.0, (commonest - 0.8) / 0.2)
    points += BLANK * (1 - profile.filled) + UNCHANGING * profile.unique
    points += UNCHANGING * (1 - runs.recurring) * runs.certainty
    points += NUMBERS * max(0.0, float(np.log2(max(profile.distinct, 1) / 30)))
    if points < UNCHANGING or not runs.cells:
        return points
    codes = play.codes(profile.name) + 1
    gappy = [p for p in free if 0.02 < p.filled < 0.98 and p is not profile][:20]
    shaped = [_explained(codes, play.codes(p.name) >= 0) for p in gappy]
    first = np.zeros(len(visit), bool)
    first[np.unique(visit, return_index=True)[1]] = True
    last = np.zeros(len(visit), bool)
    last[len(visit) - 1 - np.unique(visit[::-1], return_index=True)[1]] = True
    edges = max(_explained(codes, first), _explained(codes, last))
    if profile.numeric:  # a counter opens each visit too
        edges *= 1 - runs.held
    return points + SHAPES_ROWS * max(shaped, default=0.0) + OPENS_OR_CLOSES * edges


def _names_milestones(profile: Profile) -> int:
    phases = defaults.phases(short_names(profile.examples))
    return int((phases < 0).any()) + int((phases > 0).any())


def _explained(codes: np.ndarray, marks: np.ndarray) -> float:
    """The share of the marks' variance that the codes explain, beyond what any codes would."""
    sizes = np.bincount(codes)
    rates = np.bincount(codes, marks) / np.maximum(sizes, 1)
    left = (sizes * rates * (1 - rates)).sum() / max(len(codes) - np.count_nonzero(sizes), 1)
    return max(0.0, 1 - left / marks.var()) if marks.var() else 0.0
