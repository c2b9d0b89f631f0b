"""The proficiency network: a hierarchy of skills, a Q-matrix, and their probability tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, ndtri

from analytics.errors import InputError
from analytics.logs import Table
from analytics.logs.files import Source
from analytics.skills.reading import (
    ID,
    key,
    named,
    nearest,
    needed,
    numbers,
    place,
    texts,
    whole_table,
)
from analytics.skills.results import LEVEL
from analytics.skills.tags import MOST_SKILLS

OVERALL = "Overall"
PARENT = ("parent(skill)?|partof",)
PRIMARY = ("(primary|main)(skill|competency)?|skill1", "skill|competency")
THETA = ndtri([5 / 6, 1 / 2, 1 / 6])
"""High, Medium and Low on the ability scale: the middle of each third of a normal curve."""
CORRELATION = 0.8
_LOGISTIC_TO_NORMAL = 1.7
_PARAMETERS = {
    "difficulty": (0.0, -6, 6),
    "discrimination": (1.0, 0.01, 10),
    "step": (1.0, 0.01, 10),
}
_DIFFICULTY_WORDS = {"very easy": -2, "easy": -1, "medium": 0, "hard": 1, "very hard": 2}


@dataclass(frozen=True, eq=False)
class Network:
    """`hierarchy` has skill, parent ("" at the top) and correlation, parents before children.

    `levels` is the Q-matrix: level, primary, secondary ("" for none), difficulty, discrimination
    and step. `rated` says that the difficulties were given.
    """

    hierarchy: pd.DataFrame
    levels: pd.DataFrame
    rated: bool = False
    notes: tuple[str, ...] = ()

    @cached_property
    def skills(self) -> list[str]:
        return self.hierarchy["skill"].unique().tolist()

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        by_skill = self.hierarchy.groupby("skill", sort=False)["parent"]
        return {str(skill): [name for name in names if name] for skill, names in by_skill}

    @cached_property
    def pairs(self) -> np.ndarray:
        """Levels x 2: positions in `skills`. A level with one skill has it twice."""
        at, q = pd.Index(self.skills).get_indexer, self.levels
        return np.column_stack(
            [at(q["primary"]), at(q["secondary"].mask(q["secondary"] == "", q["primary"]))]
        )

    @cached_property
    def bears_on(self) -> np.ndarray:
        """Levels x skills: whether a level taps the skill or one below it."""
        within = np.eye(len(self.skills), dtype=bool)
        for i, skill in enumerate(self.skills):
            for parent in self.parents[skill]:
                within[i] |= within[self.skills.index(parent)]
        return within[self.pairs].any(axis=1)

    @cached_property
    def priors(self) -> list[tuple[tuple[int, ...], np.ndarray]]:
        """For each skill: its parents and itself, and its probabilities with an axis for each."""
        found = []
        for skill, rows in self.hierarchy.groupby("skill", sort=False):
            parents = self.parents[str(skill)]
            table = np.zeros((3,) * (len(parents) + 1)) if parents else np.full(3, 1 / 3)
            for axis, correlation in enumerate(rows["correlation"][: len(parents)]):
                others = [other for other in range(len(parents)) if other != axis]
                table += np.expand_dims(_link(correlation), others) / len(parents)
            found.append((tuple(map(self.skills.index, [*parents, str(skill)])), table))
        return found

    def chances(self, outcomes: int) -> np.ndarray:
        """Levels x outcomes (best first) x the primary skill's state x the secondary's."""
        return graded(*self.levels[list(_PARAMETERS)].to_numpy().T, outcomes=outcomes)


def graded(
    difficulty: np.ndarray, discrimination: np.ndarray, step: np.ndarray, *, outcomes: int
) -> np.ndarray:
    """Samejima's graded response model. The primary skill weighs twice the secondary."""
    ability = (2 * THETA[:, None] + THETA) / 3
    bars = difficulty[:, None] + step[:, None] * ((outcomes - 2) / 2 - np.arange(outcomes - 1))
    slope = _LOGISTIC_TO_NORMAL * discrimination[:, None, None, None]
    at_least = expit(slope * (ability - bars[:, :, None, None]))
    return np.maximum(np.diff(at_least, axis=1, prepend=0, append=1), 1e-15)


@cache
def _link(correlation: float) -> np.ndarray:
    """Parent x child: two correlated normal abilities, each cut into thirds."""
    cut, (nodes, weights) = ndtri(2 / 3), np.polynomial.legendre.leggauss(200)
    rows = []
    for low, high in ((cut, 8), (-cut, cut), (-8, -cut)):
        x = low + (nodes + 1) * (high - low) / 2
        above = ndtr((correlation * x - np.array([[cut], [-cut]])) / np.sqrt(1 - correlation**2))
        shares = np.diff(above, axis=0, prepend=0, append=1) @ (weights * np.exp(-x * x / 2))
        rows.append(shares / shares.sum())
    return np.maximum(rows, 1e-15)


def read_network(
    q_matrix: Source | None = None, hierarchy: Source | None = None, levels: Sequence[str] = ()
) -> Network:
    """Read and check a network. With no Q-matrix, all of `levels` tap one skill.

    With no hierarchy, the Q-matrix's skills are parts of one overall skill.
    """
    if q_matrix is None:
        if hierarchy is not None:
            raise InputError("A hierarchy needs a Q-matrix, which gives each level its skills.")
        plain = {name: default for name, (default, _, _) in _PARAMETERS.items()}
        q = pd.DataFrame({"level": list(levels), "primary": OVERALL, "secondary": "", **plain})
        note = "With no Q-matrix, every level counts towards one skill."
        return Network(_flat([]), q, notes=(note,))

    table = whole_table(q_matrix, "The Q-matrix")
    names = texts(table, needed(table, "level", *LEVEL))
    first = (
        named(table, *PRIMARY) if named(table, "difficulty") else needed(table, "primary", *PRIMARY)
    )
    primary = texts(table, first, blanks=True) if first else [OVERALL] * len(table)
    secondary = texts(table, named(table, "second(ary)?(skill|competency)?|skill2"), blanks=True)
    tree = _flat([*primary, *secondary]) if hierarchy is None else _read_hierarchy(hierarchy)
    known = {key(skill): skill for skill in tree["skill"]} | {"": ""}
    if len(known) > MOST_SKILLS + 1:
        raise InputError(f"There are over {MOST_SKILLS} skills, which is the limit. Merge some.")
    seen: dict[str, int] = {}
    for row, (name, *skills) in enumerate(zip(names, primary, secondary, strict=True)):
        if not name or not skills[0]:
            raise InputError(f"{place(table, row)} needs a level and its primary skill.")
        if (earlier := seen.setdefault(key(name), row)) != row:
            raise InputError(
                f'{place(table, row)} repeats "{name}" from line {table.lines[earlier]}. Give each '
                "level one line, with a primary and a secondary skill."
            )
        for skill in (skill for skill in skills if key(skill) not in known):
            raise InputError(
                f'{place(table, row)}: the skill "{skill}" is not in the hierarchy. '
                + nearest(skill, tree["skill"].unique())
            )
    q = pd.DataFrame({"level": names})
    q["primary"] = [known[key(skill)] for skill in primary]
    q["secondary"] = [known[key(skill)] for skill in secondary]
    q["secondary"] = q["secondary"].mask(q["secondary"] == q["primary"], "")
    table, notes = _on_ability_scale(table)
    given = {name: _bounded(table, name, low, high) for name, (_, low, high) in _PARAMETERS.items()}
    q = q.assign(**{name: np.nan_to_num(given[name], nan=_PARAMETERS[name][0]) for name in given})
    return Network(tree, q, bool(np.isfinite(given["difficulty"]).all()), notes)


def _on_ability_scale(table: Table) -> tuple[Table, tuple[str, ...]]:
    """Turn difficulties given as words, or as ratings such as 1 to 5, into the model's numbers."""
    if (name := table.find("difficulty")) is None:
        return table, ()
    column = table.column(name)
    words = column.renamed([str(_DIFFICULTY_WORDS.get(key(t), t)) for t in column.texts])
    table = table.adding({name: words.tidy})
    values = numbers(table, name)
    known = np.unique(values[np.isfinite(values)])
    if len(known) < 2 or (known % 1).any() or known[0] < 1 or known[-1] < 3:
        return table, ()
    scaled = column.of(np.interp(values, known[[0, -1]], [-1.5, 1.5]).round(4).astype(str))
    note = f"Difficulties from {known[0]:g} to {known[-1]:g} were read as ratings: -1.5 to 1.5."
    return table.adding({name: scaled.tidy}), (note,)


def _bounded(table: Table, name: str, low: float, high: float) -> np.ndarray:
    values = numbers(table, name) if table.find(name) else np.full(len(table), np.nan)
    for row in np.flatnonzero((values < low) | (values > high))[:1]:
        raise InputError(
            f"{place(table, row)}: the {name} must be from {low} to {high}, not {values[row]:g}."
        )
    return values


def _flat(names: list[str]) -> pd.DataFrame:
    skills = {key(name): name for name in sorted(filter(None, names), reverse=True)}
    top = skills.popitem()[1] if len(skills) == 1 else skills.pop(key(OVERALL), OVERALL)
    rows = [(top, ""), *((skill, top) for skill in sorted(skills.values()))]
    return pd.DataFrame(rows, columns=["skill", "parent"]).assign(correlation=CORRELATION)


def _read_hierarchy(source: Source) -> pd.DataFrame:
    table = whole_table(source, "The hierarchy")
    skills = texts(table, needed(table, "skill", f"(sub)?(skill|child|node|competency){ID}|name"))
    parents = texts(table, needed(table, "parent", *PARENT), blanks=True)
    correlations = np.nan_to_num(_bounded(table, "correlation", 0, 0.99), nan=CORRELATION)
    known = {key(skill): skill for skill in reversed(skills)} | {"": ""}
    unlisted = {key(name): name for name in parents if key(name) not in known}
    if len(unlisted) == 1 and all(parents):  # a list of links, whose top has no line of its own
        known |= unlisted
    links: dict[str, dict[str, int]] = {}
    for row, (skill, parent) in enumerate(zip(skills, parents, strict=True)):
        if not key(skill):
            raise InputError(f"{place(table, row)} names no skill. Name it or delete the line.")
        if key(parent) not in known:
            raise InputError(
                f'{place(table, row)}: the parent "{parent}" is not listed as a skill. '
                + nearest(parent, dict.fromkeys(skills))
            )
        own = links.setdefault(known[key(skill)], {})
        if parent:
            own.setdefault(known[key(parent)], row)
        if len(own) > 6:
            raise InputError(f'{place(table, row)}: "{skill}" has over 6 parents, the limit.')
    try:
        order = list(TopologicalSorter(links).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        rows = sorted(links[a][b] for a, b in pairwise(cycle))
        raise InputError(
            f"{table.name} has a cycle: {' is part of '.join(cycle)} "
            f"(line{'s' * (len(rows) > 1)} {', '.join(str(table.lines[row]) for row in rows)}). "
            "Remove one of these links."
        ) from None
    found = [
        (skill, parent, correlations[row] if parent else CORRELATION)
        for skill in order
        for parent, row in (links.get(skill) or {"": 0}).items()
    ]
    return pd.DataFrame(found, columns=["skill", "parent", "correlation"])
