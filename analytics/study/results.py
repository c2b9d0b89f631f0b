"""The results of further analyses in a study, and the one rule that says when one is stale."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analytics.fingerprints import digest, file_digest
from analytics.recipe import Recipe

if TYPE_CHECKING:
    from analytics.logs import Log

LOG, LABELS, FILTERS, FILE, RESULT = "log", "labels", "filters", "file", "result"
_WORDS = {
    LOG: "the log",
    LABELS: "the clusters or their labels",
    FILTERS: "the filters on students",
    FILE: "one of its files",
    RESULT: "the results that it builds on",
}
Prints = dict[str, str]
"""Fingerprints by input. A key is one of the words above, then any ":" and which one."""


@dataclass(frozen=True, eq=False)
class Result:
    """`value` is the dataclass of the analysis `kind`. A kind's results have different names."""

    kind: str
    name: str
    value: Any
    made_from: Prints = field(default_factory=dict)
    simulated: bool = False


def changes(made_from: Prints, present: Prints) -> list[str]:
    """The inputs that are not what they were, in words. One that is not at hand has not changed."""
    keys = (key for key, then in made_from.items() if present.get(key, then) != then)
    return list(dict.fromkeys(_WORDS[key.partition(":")[0]] for key in keys))


def placed(results: tuple[Result, ...], new: Result) -> tuple[Result, ...]:
    """Add a result as the latest. It replaces a namesake only if the two share a source."""
    stem, sources = _stem(new.name), new.made_from.keys() - {FILTERS}

    def same(old: Result) -> bool:
        theirs = old.made_from.keys() - {FILTERS}
        return _stem(old.name) == stem and bool(sources & theirs or not sources or not theirs)

    own = [old for old in results if old.kind == new.kind]
    replaced = max(filter(same, own[::-1]), key=lambda old: old.name == new.name, default=None)
    taken = {old.name for old in own}
    names = (f"{stem} ({n})" if n > 1 else new.name for n in count(1))
    name = replaced.name if replaced else next(name for name in names if name not in taken)
    return (*(old for old in results if old is not replaced), replace(new, name=name))


def _stem(name: str) -> str:
    return re.sub(r" \(\d+\)$", "", name)


def play_print(attempts: pd.DataFrame) -> str:
    """Of who played what, with how many events and what outcome, whatever the file looked like."""
    numbers = attempts[["events", "outcome"]].astype(float).fillna(-1)
    return digest(attempts[["student", "level"]], numbers)


def log_print(log: "Log") -> str:
    """`play_print` of the attempts that a log would be coded into."""
    _, first, events = np.unique(log.events["attempt_id"], return_index=True, return_counts=True)
    who = log.events[["student", "level"]].iloc[first]
    return play_print(who.assign(events=events, outcome=log.outcomes))


def filters_print(recipe: Recipe) -> str:
    return digest([rule.model_dump(exclude_defaults=True) for rule in recipe.student_filters])


def file_prints(files: Mapping[str, Iterable[Path]]) -> Prints:
    """Of files by area. Their names are hashed, since one may be a child's."""
    return {
        f"{FILE}:{digest(area, path.name)[:16]}": file_digest(path)
        for area, paths in files.items()
        for path in paths
    }


def is_simulated(names: Iterable[str]) -> bool:
    """Simulated data says so in the name of its file or its recipe."""
    return any("simulated" in name.casefold() for name in names)
