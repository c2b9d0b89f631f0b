"""A level holds for a run of one student's rows, and recurs across students."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from analytics.logs.column import run_starts
from analytics.logs.profile import Profile
from analytics.logs.proposing import NONE, Scored, hints
from analytics.logs.proposing.hints import LOOSE, SYNONYM, Hints, name_points
from analytics.logs.proposing.play import Play, kinds, nested, paired

HELD, IN_BLOCKS, NOT_HELD = 4.0, 4.0, -4.0
"""A column that holds, in one block a value, earns 4 in all. One that does not hold loses 4."""
MARKED = 3.0  # its runs open or close with one kind of event
ONE_ORDER = 1.5  # students meet its values in the same order
OF_RESULTS = 2.0  # each row has a result, which must be a result on something
UNCOMMON = -4.0  # few students share each value, as with the time that an attempt took
TO_AND_FRO = -4.0  # students keep coming back to each value, as to a tool or a screen
AMOUNTS = -3.5  # its values go up in fives or tens, as points do
UNKNOWN = -2.5  # there are too few rows to tell
LEVEL_WORDS, WIDER_WORDS, ONLY_TWO = 2.5, -2.5, -1.5
BLANK, PRIVATE, SELDOM_CHANGES = -5.0, -6.0, -4.0
COUNTS_ROWS = -4.0  # 1, 2, 3 down each student's rows, as far as each got
SINGLE_ROWS = -12.0  # some values mark one row each between long runs, as a start and an end do
FINER = 1.0
DESCRIBES_STUDENTS = -1.0  # the most that such a column earns, however it is named
_MOST_OCCASIONS = 30
_MOST_WORLDS = 6
_MOST_COMPARED = 12


def find_levels(play: Play, free: Sequence[Profile], names: Hints) -> list[Scored]:
    """Score each column, or pair of columns, that could be the level. The best comes first."""
    fits = [p for p in free if _may_be_level(p)]
    found = [_scored(play, (p.name,), names) for p in fits]
    found = sorted((s for s in found if s.points > 2 * NOT_HELD), key=rank(play))
    best = found[:_MOST_WORLDS]
    likely = {name for level in best for name in level.columns}
    worlds = [p for p in fits if p.name in likely or _may_be_world(play, p)]
    found[:_MOST_WORLDS] = [s for level in best for s in _within_world(play, level, worlds, names)]
    scored = _preferring_finer(play, distinct(play, found))
    return sorted([*scored, NONE], key=rank(play))


def rank(play: Play) -> Callable[[Scored], tuple[float, list[str]]]:
    def key(scored: Scored) -> tuple[float, list[str]]:
        return -round(scored.points, 6), [play.profiles[name].words for name in scored.columns]

    return key


def distinct(play: Play, found: Sequence[Scored]) -> list[Scored]:
    """Of columns that divide the rows alike, such as an id and a name, keep the most readable."""
    kept: list[Scored] = []
    for scored in sorted(found, key=rank(play))[:_MOST_COMPARED]:
        codes = play.codes(*scored.columns)
        for i, other in enumerate(kept):
            theirs = play.codes(*other.columns)
            alike = kinds(codes) == kinds(theirs) == kinds(paired(codes, theirs)) > 1
            if alike and np.array_equal(codes < 0, theirs < 0):
                if _is_name_of(play, scored, other):
                    kept[i] = Scored(scored.columns, other.points, other.named)
                break
        else:
            kept.append(scored)
    return kept


def _is_name_of(play: Play, scored: Scored, other: Scored) -> bool:
    """Whether a table of levels or events gives a name for what the log knows by a number."""
    mine, theirs = (play.profiles[s.columns[-1]] for s in (scored, other))
    titled = hints.is_named(mine.name.partition(" (")[0], ".*(name|title|label)")
    return titled and not mine.numeric and theirs.numeric and theirs.identifier


def _may_be_level(profile: Profile) -> bool:
    if name_points("level", profile.name) >= LOOSE:
        return profile.filled >= 0.02 or len(profile.column.values) > 1
    others = ("student", "attempt", "action", "outcome", "order")
    if any(name_points(role, profile.name) >= SYNONYM for role in others):
        return False
    if profile.unique or profile.distinct < 2 or profile.filled < 0.05:
        return False
    decimals = profile.numeric and profile.share(r"^\d\d?([.,]\d\d?)?$|^\d+([.,]0)?$") < 0.9
    timed = profile.time_kind in ("stamp", "date", "clock") and not profile.numeric
    return not (decimals or timed or profile.json or profile.prose or profile.outcomes > 0.9)


def _scored(play: Play, columns: tuple[str, ...], names: Hints) -> Scored:
    profile, runs = play.profiles[columns[-1]], play.runs(*columns)
    named = name_points("level", profile.name) >= LOOSE
    points = names.points("level", profile)
    if is_occasion(play, columns):
        points = max(points, 0.0)
    if profile.distinct < 2:
        return Scored(columns, points / 2 if named else 3 * NOT_HELD, named)
    held = NOT_HELD + HELD * runs.held + IN_BLOCKS * runs.blocks * min(1.0, runs.held / 0.35)
    points += runs.certainty * held + (1 - runs.certainty) * (0 if named else UNKNOWN)
    blank = 1 - runs.cells / len(play)
    points += BLANK * blank * (0.6 if named else 1.6 if profile.numeric else 1)
    if play.students > 2:
        points += PRIVATE * (1 - runs.recurring) * (runs.certainty if named else 1) ** 0.5
    points += LEVEL_WORDS * profile.share(hints.LEVEL_VALUES)
    if not named:
        points += WIDER_WORDS * profile.share(f"{hints.WIDER_VALUES}|{hints.PERSON_VALUES}")
        points += ONLY_TWO * (kinds(play.codes(*columns)) == 2)
        points += SELDOM_CHANGES * max(0.0, 1 - runs.varying / 0.6)
        points += _counting(play, columns) + SINGLE_ROWS * _single_rows(play, columns)
        points += TO_AND_FRO * max(0.0, 1 - runs.blocks / 0.5)
        points += UNCOMMON * max(0.0, 1 - runs.common / 0.15) + AMOUNTS * _holds_amounts(profile)
    if runs.held > 0.15 and points > NOT_HELD:
        points += MARKED * runs.held * play.marked(*columns)
        worded = not profile.numeric or len(columns) > 1
        if play.of_results and worded and kinds(play.codes(*columns)) > 3:
            points += OF_RESULTS
        points += ONE_ORDER * runs.certainty * runs.blocks * play.alike_in_order(*columns)
    if runs.constant:
        points = min(points, DESCRIBES_STUDENTS) if named else 3 * NOT_HELD
    return Scored(columns, points, named)


def _holds_amounts(profile: Profile) -> bool:
    numbers = profile.numbers[np.isfinite(profile.numbers)] if profile.whole else np.ones(1)
    return bool(np.all(numbers % 5 == 0))


def _single_rows(play: Play, columns: tuple[str, ...]) -> float:
    """The share of runs whose value never lasts beyond a row, where runs are long on average."""
    if play.runs(*columns).length < 3:
        return 0.0
    filled = play.codes(*columns) >= 0
    codes = play.codes(*columns)[filled]
    runs = np.bincount(codes, run_starts(play.student[filled], codes))
    return float(runs[(np.bincount(codes) < 1.1 * runs) & (runs >= 5)].sum() / runs.sum())


def _counts_rows(play: Play, columns: tuple[str, ...]) -> bool:
    return play.profiles[columns[-1]].whole and play.runs(*columns).length < 1.1


def _evenness(play: Play) -> float:
    """The share of students who have the commonest number of rows."""
    return float(np.bincount(np.bincount(play.student)).max() / play.students)


def is_occasion(play: Play, columns: tuple[str, ...]) -> bool:
    """Whether nearly every student has one row for each of a few numbers, and no action."""
    if len(columns) != 1 or not _counts_rows(play, columns):
        return False
    if any(name_points("action", name) >= LOOSE for name in play.profiles):
        return False
    values = kinds(play.codes(*columns))
    complete = play.runs(*columns).pairs >= 0.8 * values * play.students
    return complete and 1 < values <= min(_MOST_OCCASIONS, play.students)


def _counting(play: Play, columns: tuple[str, ...]) -> float:
    if not _counts_rows(play, columns) or is_occasion(play, columns):
        return 0.0
    many = kinds(play.codes(*columns)) > _MOST_OCCASIONS
    return COUNTS_ROWS * (many + 1 - _evenness(play))


def _may_be_world(play: Play, profile: Profile) -> bool:
    return hints.is_world(profile.name) or play.runs(profile.name).held >= 0.5


def _within_world(
    play: Play, level: Scored, worlds: Sequence[Profile], names: Hints
) -> list[Scored]:
    """Join the level with its world, where each world numbers its levels from the start."""
    own = play.codes(*level.columns)
    found = [level]
    for world in worlds:
        columns = (world.name, *level.columns)
        if world.name in level.columns or world.distinct > 200:
            continue
        named = hints.is_world(world.name)
        outer, inner = play.runs(world.name), play.runs(*level.columns)
        if not named and names.points("level", world) < -2:
            continue
        wider = play.codes(world.name)
        if nested(own, wider) == 1 or nested(wider, own) == 1 or outer.varying < 0.3:
            continue
        if named and level.named:
            return [Scored(columns, max(level.points, _scored(play, columns, names).points), True)]
        returns = play.runs(*columns).returns
        in_turn = outer.held > 0.8 and returns < inner.returns / 2
        # In free order students come back to both the world and the number, but not to the pair.
        to_and_fro = max(outer.blocks, inner.blocks) < 0.8
        freely = to_and_fro and returns < min(outer.returns, inner.returns) / 10
        if freely or (in_turn and _fills_worlds(play, world.name, own)):
            joined = _scored(play, columns, names)
            found.append(replace(joined, points=joined.points + FINER))
    return found


def _fills_worlds(play: Play, world: str, level: np.ndarray) -> bool:
    """Whether those who move on have seen all of a world. Tries at a level vary in number."""
    codes = play.codes(world)
    rows = (codes >= 0) & (level >= 0)
    student, codes, level = play.student[rows], codes[rows], level[rows]
    starts = run_starts(student, codes)
    stay = np.cumsum(starts) - 1
    seen = np.bincount(stay[np.unique(paired(stay, level), return_index=True)[1]])
    there = np.bincount(codes[np.unique(paired(codes, level), return_index=True)[1]])
    moved_on = np.diff(student[starts], append=-1) == 0
    return bool(moved_on.any() and (seen == there[codes[starts]])[moved_on].mean() > 0.8)


def _preferring_finer(play: Play, found: list[Scored]) -> list[Scored]:
    """A world holds and recurs as its levels do. Other things being equal, take the levels."""
    good = [s for s in found[:6] if s.points > 0 and play.runs(*s.columns).blocks > 0.6]

    worlds = [s.columns[:1] for s in good if s.columns[1:]]

    def divided(coarse: Scored) -> bool:
        codes = play.codes(*coarse.columns)
        finer = (play.codes(*s.columns) for s in good if s is not coarse)
        return any(kinds(fine) > kinds(codes) and nested(fine, codes) > 0.9 for fine in finer)

    return [
        replace(s, points=s.points - FINER * (1 + (s.columns in worlds)))
        if s in good and divided(s)
        else s
        for s in found
    ]
