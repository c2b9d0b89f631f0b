"""Joining field observations to 20-second clips of a log, and cutting the rest into clips."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.detectors.actions import Actions, Fields, in_whole_minutes, named_like, read_actions
from analytics.detectors.clips import (
    EVERYTHING,
    GROUPS,
    LABEL_NAMES,
    ORIGINAL,
    Clips,
    Unobserved,
    as_list,
    check_size,
    feature_sets,
    in_order,
    read_labels,
    steady_order,
    table_notes,
)
from analytics.detectors.features import SKILLS, UNTAGGED, Features, summarised
from analytics.errors import InputError
from analytics.logs import Log, Table, parse_times, read_table
from analytics.logs.column import combine, run_starts
from analytics.logs.events import students_of
from analytics.logs.files import Source
from analytics.logs.notes import Report
from analytics.logs.roles import Proposer
from analytics.logs.times import DATED
from analytics.recipe import Roles
from analytics.wording import count, listing

CLIP = 20  # seconds
_IDLE = f"no action in the {CLIP} seconds before it"


def proposed_columns(table: Table, log: Log | None = None) -> dict[str, tuple[str, ...]]:
    """Propose the student, time and label of a table of observations or clips."""
    proposer, found = Proposer(table, Roles()), {}
    for role in ("student", "time") if log else ("student",):
        same = getattr(log.recipe.roles, role) if log else ()
        found[role] = tuple(map(table.need, same)) if same and table.has(same) else ()
        # Observers often write the date beside the time, where the log has both in one column.
        if not found[role] or (role == "time" and set(found[role]) < set(proposer.columns(role))):
            found[role] = proposer.columns(role)
    rest = [name for name in table.names if not any(name in own for own in found.values())]
    label = rest[0] if len(rest) == 1 else None
    for pattern in (".*(affect|emotion).*", LABEL_NAMES):
        label = label or named_like(rest, pattern)
    return found | {"label": (label,) if label else ()}


def observed_clips(
    log: Log,
    observations: Source,
    label: str | Sequence[str] = (),
    student: str | Sequence[str] = (),
    time: str | Sequence[str] = (),
    fields: Fields | None = None,
    tags: Source | None = None,
    offset: float = 0.0,
) -> Clips:
    """Give each observation the student's actions in the 20 seconds up to and including its time.

    Parameters
    ----------
    log : what `read_log` gave. It needs a clock with seconds.
    observations : a path or a DataFrame, with a row for each.
    label, student, time : columns of the observations; by default proposed.
    fields : an `analytics.detectors.Fields`: the log's skill, answer, step and hint columns.
    tags : a table of problems and their skills, for where the log names none.
    offset : the seconds to add to the observers' clock to get the log's.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import sample_file  # simulated data
    >>> log = pl.read_log(sample_file("tutor_simulated.csv"), sample_file("tutor.toml"))
    >>> "confused" in pl.observed_clips(log, sample_file("tutor_observations_simulated.csv")).labels
    True
    """
    if not np.isfinite(offset):
        raise InputError(f"The clock offset must be a number of seconds, not {offset}.")
    table, report = read_table(observations), Report()
    columns = _columns(table, log, {"student": student, "time": time, "label": label})
    actions = read_actions(log, fields, tags)
    keep = np.ones(len(table), bool)
    ids = students_of(table, columns["student"], keep, report).series()
    codes = actions.places["student"].cat.categories.get_indexer(ids)
    labels, usual = read_labels(table, columns["label"])

    # Where 03/04 could be either, the log settles it: the right reading is the one that matches.
    clock = combine([table.column(name) for name in columns["time"]], " ")
    orders = [log.recipe.dates] if log.recipe.dates else []
    readings = (
        parse_times(clock, dates, columns["time"][0]) + offset
        for dates in dict.fromkeys([*orders, "day-first", "month-first"])
    )
    times, first, end = max(
        ((times, *_windows(actions, codes, times)) for times in readings),
        key=lambda found: np.count_nonzero(found[2] > found[1]),
    )
    repeated = labels.assign(**{"\0student": ids, "\0time": times}).duplicated().to_numpy()
    for bad, reason in (
        (codes < 0, "the student is not in the log"),
        (np.isnan(times), "the time is missing or unreadable"),
        (labels.isna().all(axis=1).to_numpy(), "no state was recorded"),
        (repeated, "a copy of an earlier observation"),
        (end == first, _IDLE),
    ):
        report.reject(table, keep, bad, reason)
    unmatched = pd.concat([table.rejected, *report.rejected], ignore_index=True)
    who = pd.Series(ids.to_numpy(), table.lines).mask(lambda found: found == "")
    who = who[~who.index.duplicated()].reindex(unmatched["line"])
    unmatched = unmatched[["line", "reason"]].assign(student=pd.array(who, dtype="str"))
    reasons = listing((f"{r} ({n:,})" for r, n in unmatched["reason"].value_counts().items()), 6)
    if not keep.any():
        raise InputError(
            f"No observation in {table.name} matches the log: {reasons}. The observations run "
            f"{_span(times)} and the log {_span(actions.table['time'].to_numpy())}. Check the "
            "student and time columns, and whether the two clocks differ."
        )
    matched = f"{keep.sum():,} of {count(keep.sum() + len(unmatched), 'observation')} matched."
    notes = [matched + f" Left out: {reasons}." * bool(len(unmatched))]
    if (unmatched["reason"] == _IDLE).sum() > keep.sum():
        notes.append("Most observations found no action. Check whether the two clocks differ.")
    if in_whole_minutes(times - offset):
        notes.append(
            "The observations' times have no seconds. If a spreadsheet dropped them, the clips "
            "are up to a minute early: use the original file."
        )

    features = Features(actions)
    sets = _sets(features)
    names = list(dict.fromkeys(name for own in reversed(sets.values()) for name in own))
    check_size(int(keep.sum()), len(names), table.name)
    rows = pd.DataFrame({"student": ids, "line": table.lines})[keep]
    values, labels = features.of_clips(first[keep], end[keep], names), labels[keep]
    order = steady_order(rows, values, labels, np.ones(len(rows), bool))
    seen = np.zeros(len(actions.table) + 1, int)
    np.add.at(seen, first[keep], 1)
    np.add.at(seen, end[keep], -1)
    return Clips(
        **in_order(order, table=rows, features=values, labels=labels),
        usual_labels=usual,
        sets=sets,
        unmatched=unmatched.sort_values("line", ignore_index=True),
        unobserved=tiled_clips(actions, features, seen.cumsum()[:-1] > 0),
        notes=(*notes, *table_notes(table), *actions.notes),
        simulated=any("simulated" in name.casefold() for name in (table.name, *log.files)),
        fields=actions.fields,
    )


def tiled_clips(
    actions: Actions, features: Features | None = None, observed: np.ndarray | None = None
) -> Unobserved:
    """Cut the log at every 20 seconds of its clock, and drop the clips with an observed action.

    A clip belongs to the attempt of its last action. `second` counts from the student's first clip.
    """
    student, tile = actions.table["student"], np.ceil(actions.table["time"] / CLIP)
    first = np.flatnonzero(run_starts(student.to_numpy(), tile.to_numpy()))
    end = np.r_[first[1:], len(tile)]
    if observed is not None:
        unseen = ~np.logical_or.reduceat(observed, first)
        first, end = first[unseen], end[unseen]
    second = (tile - tile.groupby(student).transform("min")).astype(np.int64) * CLIP
    table = actions.places.assign(second=second).iloc[end - 1].reset_index(drop=True)
    of_clips = (features or Features(actions)).of_clips
    return Unobserved(
        table.astype({"student": str, "level": str}),
        lambda names, part: of_clips(first[part], end[part], names),
    )


def _columns(table: Table, log: Log, given: dict[str, str | Sequence[str]]) -> dict[str, list[str]]:
    proposed = {} if all(given.values()) else proposed_columns(table, log)
    columns = {}
    for role, names in given.items():
        columns[role] = [table.need(n, f"the {role}") for n in as_list(names or proposed[role])]
        if not columns[role]:
            raise InputError(
                f"Say which column of {table.name} holds the observation's {role}. "
                f"Its columns are {listing(table.names, 20)}."
            )
    return columns


def _windows(
    actions: Actions, students: np.ndarray, times: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the first action of each observation's clip, and the one after its last."""
    # Complex numbers sort by their real part first: here by student, then by time.
    keys = actions.table["student"].to_numpy() + 1j * actions.table["time"].to_numpy().round(3)
    students, times = np.where(np.isnan(times), -1, students), np.nan_to_num(times)
    first, end = (
        np.searchsorted(keys, students + 1j * edge.round(3), "right")
        for edge in (times - CLIP, times)
    )
    return first, end


def _sets(features: Features) -> dict[str, tuple[str, ...]]:
    """The paper's comparisons: the original features against each of its three changes."""
    sets = feature_sets(features.names, {title: list(own) for title, own in GROUPS.items()})
    if features.actions.untagged is None:
        return sets
    before = dict(zip(summarised(SKILLS), summarised(SKILLS, UNTAGGED), strict=True))
    old = {t: tuple(before.get(n, n) for n in own) for t, own in sets.items() if t != EVERYTHING}
    tagged = {ORIGINAL: old[ORIGINAL], "With skill tags": sets[ORIGINAL]} | old
    return tagged | ({EVERYTHING: tuple(features.names)} if len(sets) > 1 else {})


def _span(times: np.ndarray) -> str:
    if np.isnan(times).all():
        return "at no readable time"
    ends = (np.nanmin(times), np.nanmax(times))
    shown = [np.datetime64(int(t), "s") if DATED < t < 1e11 else f"second {t:,.0f}" for t in ends]
    return f"from {shown[0]} to {shown[1]}"
