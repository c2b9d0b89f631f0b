"""From a log's events to ranked patterns."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs import Log, find_column
from analytics.sequences import mining
from analytics.sequences.activity import Activity, activity_of
from analytics.sequences.contrast import Design, contrast, effects, evened
from analytics.sequences.cutting import possible_cuts
from analytics.sequences.database import Codes, Database, holders, steps_of
from analytics.sequences.result import Comparison, PatternStudy, sequences_of, sides_of, spelled
from analytics.sequences.settings import ABSTRACTIONS, CUTS, NOTHING, PatternSettings
from analytics.sequences.traits import CLUSTER, GROUP, LABEL, OUTCOME, usual_sides
from analytics.tasks import Progress, task_seed
from analytics.wording import listing

MOST = {"top_k": 20_000, "max_length": 20, "permutations": 99_999}
MAX_CELLS = 20_000_000
"""The most units x patterns in a comparison; beyond it, fewer patterns are tested."""


def find_patterns(
    source: Activity | Log,
    settings: PatternSettings | None = None,
    progress: Progress | None = None,
    **changes: Any,
) -> PatternStudy:
    """Cut a log into sequences, mine them, and test which patterns set two sides apart.

    The result has the ranked `patterns`, and as `findings` those that pass the test.

    Parameters
    ----------
    source : what `read_activity` or `read_log` gave.
    settings : an `analytics.sequences.PatternSettings`; what it leaves open is chosen from the log.
    progress : called with the work done and the total; raise from it to cancel.
    changes : fields of `PatternSettings`, such as `cut`, `compare` or `max_gap`.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import sample_file  # simulated data
    >>> activity = pl.read_activity(sample_file("teams_simulated.csv.gz"))
    >>> len(pl.find_patterns(activity, compare="standing", cut="task").findings) > 0
    True
    """
    activity = source if isinstance(source, Activity) else activity_of(source)
    settings = settled(activity, replace(settings or PatternSettings(), **changes))
    sequences = sequences_of(activity, settings)
    db, notes = sequences.database(settings.max_gap), []
    cell = design = comparison = None
    most = settings.top_k
    if settings.compare:
        side = sequences.common(sides_of(activity, settings))
        students, groups = (sequences.common(activity.codes(n)) for n in ("student", "group"))
        unit, cell, design = _design(settings, side, students, groups)
        most = min(most, max(MAX_CELLS // len(design.first), 1))
    # The patterns are picked without regard to the sides, which keeps the test valid.
    support = settings.min_support
    support = int(support) if support > 1 else max(support, min(2 / len(sequences), 1.0))
    lengths = settings.min_length, settings.max_length
    tree, rows = mining.search(db, support, *lengths, settings.closed, most + 1)
    if len(rows) > most:
        notes.append(f"Only the {most:,} most frequent patterns were looked at.")
    found = mining.spell(tree, rows[:most])
    table = pd.DataFrame(
        {
            "pattern": pd.Series([spelled(steps_of(c, sequences.names)) for c in found], dtype=str),
            "codes": pd.Series([" ".join(map(str, codes)) for codes in found], dtype=str),
            "support": tree[rows[:most], 2].astype(np.int64),
        }
    )
    if design is not None and cell is not None:
        seed = task_seed(settings.seed, "patterns")
        even = evened(cell, design, seed)
        held, fair = _held(db, found, cell, even)
        sizes = np.bincount(cell[even])
        tested, least_p = contrast(fair, sizes, design, settings.permutations, seed, progress)
        table = table.join(effects(held, np.bincount(cell), design.first)).join(tested)
        if even.mean() < 0.9:
            notes.append(
                f"The test uses {even.sum():,} of the {len(even):,} sequences, drawn so that "
                f"{unit}s have as many on each side. Shares and effect sizes use them all."
            )
        # Many patterns tie at the smallest p. Cohen's h then puts a whole habit above its parts,
        # which differ by as many points but are commoner on the other side.
        h = np.arcsin(np.sqrt(table["rate_first"])) - np.arcsin(np.sqrt(table["rate_second"]))
        table = table.iloc[np.lexsort((-h.abs().round(9), table["p_corrected"]))]
        length = np.bincount(sequences.sequence)
        comparison = Comparison(
            unit,
            units=(int(design.first.sum()), int((~design.first).sum())),
            sequences=(int((side == 0).sum()), int((side == 1).sum())),
            lengths=(float(length[side == 0].mean()), float(length[side == 1].mean())),
            least_p=least_p,
        )
    way = np.sign(table["difference"]) if comparison else np.ones(len(table))
    table["echo"] = _echoes([found[i] for i in table.index], np.asarray(way), bool(comparison))
    table = table.reset_index(drop=True)
    return PatternStudy(activity, settings, table, len(sequences), comparison, tuple(notes))


def settled(activity: Activity, settings: PatternSettings) -> PatternSettings:
    """Check the settings, and fill in whatever was left to the log."""
    s = _checked(settings)
    if s.level is not None and s.level not in activity.events["level"].cat.categories:
        levels = listing(activity.events["level"].cat.categories, 10)
        raise InputError(f'There is no level "{s.level}". Choose from {levels}.')
    s = _with_sides(activity, s)
    if s.cut is None:
        s = replace(s, cut=_usual_cut(activity, s))
    if s.abstraction is None:
        shared = s.cut not in ("attempt", "author-session") and activity.has("role")
        s = replace(s, abstraction="role" if shared else "type")
    return s


def _checked(s: PatternSettings) -> PatternSettings:
    support: Any = s.min_support
    support = int(support) if isinstance(support, float) and support.is_integer() else support
    mining.check_limits(support, s.max_gap, s.min_length, s.max_length, s.top_k)
    mining.check_whole("seed", s.seed, 0)
    for name, most in MOST.items():
        mining.check_whole(name, getattr(s, name), 19 if name == "permutations" else 1)
        if getattr(s, name) > most:
            raise InputError(f"{name} must be at most {most:,}, not {getattr(s, name):,}.")
    if not (isinstance(s.pause_hours, Real) and 0 < s.pause_hours < np.inf):
        raise InputError(f"The pause must be a number of hours above 0, not {s.pause_hours!r}.")
    for value, known, what in ((s.cut, CUTS, "cut"), (s.abstraction, ABSTRACTIONS, "abstraction")):
        if value is not None and value not in known:
            raise InputError(f"There is no {what} {value!r}. Choose from {listing(known)}.")
    # 1 counts sequences and 1.0 is a share, which a saved study could not tell apart.
    one = support == 1 and not isinstance(s.min_support, float)
    return replace(s, min_support=1e-12 if one else float(support))


def _with_sides(activity: Activity, s: PatternSettings) -> PatternSettings:
    names = list(activity.traits)
    if s.compare is None:
        # Two of many groups would be an arbitrary pair.
        usual = [n for n in names if n != GROUP or len(activity.groups) == 2]
        given = {str(v) for side in (s.first, s.second) for v in _listed(side)}
        fits = [n for n in names if given and given <= set(activity.traits[n].cat.categories)]
        s = replace(s, compare=next(iter(fits or usual), NOTHING))
    if not s.compare:
        return replace(s, first=(), second=())
    aliases = {activity.columns.get("group", GROUP): GROUP}
    name = find_column([*names, *aliases], s.compare) or ""
    name = name if name in names else aliases.get(name, "")
    if name not in names:
        raise InputError(
            f'"{s.compare}" cannot be compared: that takes a column with one value per student or '
            f"group. This log has {listing(names, 12) or 'none'}."
        )
    values = activity.traits[name]
    known = list(values.cat.categories)
    sides = []
    for side in (s.first, s.second):
        spelt = {v: find_column(known, v) for v in map(str, _listed(side))}
        for value in (v for v, found in spelt.items() if found is None):
            raise InputError(f'{name} is never "{value}". Choose from {listing(known, 12)}.')
        sides.append(tuple(v for v in known if v in spelt.values()))
    first, second = sides
    if both := set(first) & set(second):
        raise InputError(f"{listing(sorted(both))} cannot be on both sides. Take it off one.")
    if not first and not second:
        rows = slice(None) if s.level is None else activity.events["level"] == s.level
        one, other = usual_sides(name, values[rows], activity.events["attempt"][rows])
        first, second = (one,), (other,)
    rest = tuple(v for v in known if v not in first + second)
    if not (first and second) and not rest:
        raise InputError(f"One side has every value of {name}. Leave some for the other.")
    return replace(s, compare=name, first=first or rest, second=second or rest)


def _listed(side: Any) -> list[Any]:
    return list(side) if isinstance(side, list | tuple | set) else [side]


def _usual_cut(activity: Activity, s: PatternSettings) -> str:
    possible = possible_cuts(activity)
    if s.compare in (OUTCOME, CLUSTER, LABEL) and "task" not in possible:
        return "attempt"
    alone = s.compare == GROUP and len(s.first) == len(s.second) == 1
    if s.compare and not alone:
        side = pd.Series(sides_of(activity, s))
        alone = side.groupby(activity.codes("group")).nunique().max() > 1
    if "task" in possible and not alone:
        return "task"
    played = "level" in activity.columns and "tool" not in activity.columns
    return "author-session" if activity.dated and not played else "attempt"


def _design(
    s: PatternSettings, side: np.ndarray, students: np.ndarray, groups: np.ndarray
) -> tuple[str, np.ndarray, Design]:
    """Return what is shuffled, each sequence's cell, and the design.

    Groups are the unit where whole groups take sides, since their members influence each other,
    and where sequences have several authors.
    """
    for number, values in enumerate((s.first, s.second)):
        if not (side == number).any():
            raise InputError(
                f"No {CUTS[s.cut or '']} lies wholly within {listing(values, 3, 'or')}. "
                "Cut the log by attempt or by student session, or choose other sides."
            )
    first, second = (set(groups[side == number]) for number in (0, 1))
    whole = not first & second
    two_classes = len(first) == len(second) == 1
    by_group = (students < 0).any() or (whole and not two_classes)
    unit = pd.factorize(groups if by_group else students)[0]
    cell, keys = pd.factorize(2 * unit + side)
    stratum = np.zeros(len(keys), int)
    if not by_group and not whole:
        stratum[cell] = groups + 1
    return "group" if by_group else "student", cell, Design.of(keys // 2, keys % 2 == 0, stratum)


def _held(db: Database, patterns: list[Codes], cell: np.ndarray, even: np.ndarray) -> np.ndarray:
    """Count the sequences with each pattern: (all, those marked `even`) x cells x patterns."""
    held = np.empty((2, len(patterns), cell.max() + 1), np.int32)
    for position, sequences in holders(db, patterns):
        for own, counted in zip(held, (sequences, sequences[even[sequences]]), strict=True):
            own[position] = np.bincount(cell[counted], minlength=held.shape[2])
    return held.transpose(0, 2, 1)


def _echoes(patterns: list[Codes], way: np.ndarray, compared: bool) -> np.ndarray:
    """Mark the patterns that contain, or are part of, an unmarked one above that leans their way.

    Only the first hundred unmarked ones are looked for.
    """

    def within(short: list[int], long: list[int]) -> bool:
        rest = iter(long)
        return all(item in rest for item in short)

    echo, leaders = np.zeros(len(patterns), bool), list[tuple[float, list[int]]]()
    for position, codes in enumerate(patterns if compared else ()):
        items = [code >> 1 for code in codes]
        echo[position] = any(
            own == way[position] and (within(items, other) or within(other, items))
            for own, other in leaders
        )
        if not echo[position] and len(leaders) < 100:
            leaders.append((way[position], items))
    return echo
