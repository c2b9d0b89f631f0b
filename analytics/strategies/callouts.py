"""The notes that the dissertation wrote by hand on its map, computed and tested for chance.

Each compares students with themselves, on their own outcomes. The four tested kinds share a 5%
chance of any false call-out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
import pandas as pd
from scipy.special import bdtr, stdtr

from analytics.strategies.help import result_words
from analytics.strategies.transitions import Paths
from analytics.wording import count, level_words

ALPHA = 0.05 / 4
LEAST_CHANGE = 0.15
LEAST_STUDENTS = 5
RARE_SHARE, WORKS = 0.15, 0.85
MOST_OF_A_KIND, MOST_CHANGES = 2, 3


@dataclass(frozen=True)
class Callout:
    """`kind` is drop, catch on, reliance, after help, rare or change; `step` is any column."""

    kind: str
    step: int | None
    text: str


def callouts(paths: Paths) -> list[Callout]:
    """All call-outs: those about one column in play order, then those about the whole game."""
    own = _changes(paths) if paths.by == "strategy" else _rare(paths)
    placed = sorted([*_shifts(paths), *own], key=lambda callout: callout.step or 0)
    return [*placed, *_reliance(paths), *_after_help(paths)]


def lettered(found: Sequence[Callout]) -> list[str]:
    """Each call-out's text after the letter that marks it on the map."""
    return [f"{letter}. {c.text}" for letter, c in zip(ascii_uppercase, found, strict=False)]


def _unaided(paths: Paths, steps: pd.DataFrame) -> np.ndarray:
    helped = paths.cohort.toned(steps["own_label"], "helped")
    return (steps["outcome"].to_numpy() == 1) & ~helped


def _succeeded(paths: Paths) -> str:
    """`_unaided`, in words. Labels are kept for the map's blocks, which count whole clusters."""
    return "solved it without help" if "helped" in paths.cohort.bands.values() else "solved it"


def _shifts(paths: Paths) -> list[Callout]:
    """Exact McNemar tests between neighbouring columns, corrected for their number."""
    before, after = paths.moves
    known = before["outcome"].notna().to_numpy() & after["outcome"].notna().to_numpy()
    was, now = _unaided(paths, before)[known], _unaided(paths, after)[known]
    step, width = after["step"].to_numpy()[known], len(paths.columns)
    both, had, has, fell, rose = (
        np.bincount(step[flags], minlength=width)
        for flags in (np.ones_like(was), was, now, was & ~now, ~was & now)
    )
    tests = max(np.count_nonzero(both >= LEAST_STUDENTS), 1)
    when = "at the first try" if paths.which == "first" else "in the end"
    found = []
    for kind, more, fewer in (("drop", fell, rose), ("catch on", rose, fell)):
        change = (more - fewer) / np.maximum(both, 1)
        real = (bdtr(fewer, more + fewer, 0.5) * tests < ALPHA) & (change >= LEAST_CHANGE)
        ranked = np.flatnonzero(real)[np.argsort(-change[real], kind="stable")]
        for at in map(int, ranked[:MOST_OF_A_KIND]):
            text = (
                f"{'Many drop' if kind == 'drop' else 'Students catch on'} at {paths.place(at)}: "
                f"{has[at]:,} of {count(both[at], 'student')} {_succeeded(paths)} {when}, "
                f"{'down' if kind == 'drop' else 'up'} from {had[at]:,} on the level before."
            )
            found.append(Callout(kind, at, text))
    return found


def _reliance(paths: Paths) -> list[Callout]:
    """A sign test on the two halves of each student's own play, so drop-out cannot fake it."""
    steps = paths.steps
    by_student = steps.groupby("student", observed=True)["step"]
    position = 2 * by_student.cumcount() + 1 - by_student.transform("size")
    halves = pd.DataFrame({"early": position < 0, "late": position > 0})
    used = halves.mul(steps["ever_helped"], axis=0).groupby(steps["student"], observed=True).sum()
    fell, rose = (used["late"] < used["early"]).sum(), (used["late"] > used["early"]).sum()
    if 2 * bdtr(min(fell, rose), fell + rose, 0.5) >= ALPHA:
        return []
    early, late = used.sum() / halves.sum()
    text = (
        f"Reliance on help {'shrinks' if fell > rose else 'grows'}: from "
        f"{early:.0%} of levels in the first half of each student's play to {late:.0%} in the "
        f"second. It fell for {count(fell, 'student')} and rose for {rose:,}."
    )
    return [Callout("reliance", None, text)]


def _after_help(paths: Paths) -> list[Callout]:
    """Whether the level after help goes differently from the same student's other levels."""
    steps = paths.steps[paths.steps["outcome"].notna()]
    student, step = steps["student"].cat.codes.to_numpy(), steps["step"].to_numpy()
    unaided = pd.Series(_unaided(paths, steps), dtype=float)
    # Taking out each level's difficulty keeps a run of hard levels from looking like an effect.
    surplus = unaided - unaided.groupby(steps["level"].cat.codes.to_numpy()).transform("mean")
    own = surplus.groupby(student)
    usual = ((own.transform("sum") - surplus) / (own.transform("size") - 1)).to_numpy()
    follows = (np.diff(student) == 0) & (np.diff(step) == 1)
    at = np.flatnonzero(follows & steps["ever_helped"].to_numpy()[:-1])
    gaps = pd.Series(surplus.to_numpy()[at + 1] - usual[at]).groupby(student[at]).sum()
    if len(gaps) < 2 * LEAST_STUDENTS or not gaps.sem() > 0:
        return []
    gap = gaps.sum() / len(at)
    if 2 * stdtr(len(gaps) - 1, -abs(gaps.mean() / gaps.sem())) >= ALPHA or abs(gap) < 0.05:
        return []
    went = result_words(paths.cohort, steps.iloc[at + 1]).value_counts()
    shares = ", ".join(f"{n:,} {words}" for words, n in went.items())
    text = (
        "After solving a level with help, students solved the next one without it "
        f"{abs(gap) * 100:.0f} points {'more' if gap > 0 else 'less'} often than they usually do. "
        f"Of {count(len(at), 'such move')}: {shares}."
    )
    return [Callout("after help", None, text)]


def _changes(paths: Paths) -> list[Callout]:
    """Where the commonest changes of strategy were made most. It counts, and claims nothing."""
    before, after = paths.moves
    moves = pd.DataFrame(
        {"old": before["label"].array, "new": after["label"].array, "step": after["step"].array}
    )
    moves = moves[moves["old"] != moves["new"]].astype({"old": str, "new": str})
    found = []
    for (old, new), n in moves.groupby(["old", "new"]).size().nlargest(MOST_CHANGES).items():
        steps = moves.loc[(moves["old"] == old) & (moves["new"] == new), "step"]
        at, most = int(steps.mode().iloc[0]), steps.value_counts().max()
        low, high = steps.quantile([0.25, 0.75], interpolation="nearest").astype(int)
        text = f"Students changed from “{old}” to “{new}” {count(n, 'time')}"
        if most == n:
            text += f", all at {paths.place(at)}."
        elif most >= max(n / 5, LEAST_STUDENTS) or low == high:
            text += f", most often at {paths.place(at)} ({most:,})."
        else:
            at = int(steps.quantile(0.5, interpolation="nearest"))
            text += f", at least half of them between {paths.place(low)} and {paths.place(high)}."
        if n >= 2:
            found.append(Callout("change", at, text))
    return found


def _rare(paths: Paths) -> list[Callout]:
    """Small clusters that work, that held for the holdout, and that are not a big one's twin."""
    cohort, steps = paths.cohort, paths.steps
    if cohort.free_order:
        return []
    won = steps.loc[_unaided(paths, steps), ["level", "cluster"]]
    sizes = won.groupby(["level", "cluster"], observed=True).size()
    solvers = won["level"].value_counts()[sizes.index.get_level_values("level")].to_numpy()
    found = cohort.clusters.join(pd.DataFrame({"n": sizes, "of": solvers}), how="inner")
    found = found[
        cohort.toned(found["label"], "good")
        & (found["trust"] == "solid")
        & (found["n"] >= LEAST_STUDENTS)
        & (found["n"] <= RARE_SHARE * found["of"])
        & found["distinct"]
    ]
    # A cluster half of which was helped is labelled as unaided, yet is no way that works.
    tries = cohort.attempts[cohort.attempts["level"].isin(found.index.get_level_values("level"))]
    alone = tries.assign(alone=_unaided(paths, tries)).groupby(["level", "cluster"], observed=True)
    found = found[alone["alone"].mean().reindex(found.index).to_numpy() >= WORKS]
    rarest = found.iloc[np.argsort((found["n"] / found["of"]).to_numpy(), kind="stable")]
    return [
        Callout(
            "rare",
            cohort.levels.index(row.Index[0]),
            f"A rare way that works on {level_words(row.Index[0])}: {row.n:,} of the {row.of:,} "
            f"students who {_succeeded(paths)} are in cluster {row.Index[1]} ({row.name}).",
        )
        for row in rarest.head(MOST_OF_A_KIND).itertuples()
    ]
