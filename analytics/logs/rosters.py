"""Students' names, from a table with a row for each student."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.logs.profile import Profile
from analytics.logs.table import Table
from analytics.logs.values import MISSING, among

_WORDS = r"^[^\W\d_]+([ ,.'’-]+[^\W\d_]+)*\.?$"
_SEVERAL_WORDS = r"[^\W\d_][ ,]+[^\W\d_]"
_GIVEN = re.compile(r"\b(first|given|fore|vor|voor|pr[eé]nom|nombre|nome)")
_FAMILY = re.compile(r"\b(last|sur|family|nach|achter|apellido|cognome|sobrenome)")
_NAME = re.compile(r"name|naam|navn|namn|\bnom\b|\b(pupil|student|child|learner)s?$")
_OTHERS = re.compile(r"parent|guardian|mother|father|teacher|contact|school|class|team|user|town")
_MOSTLY, _OWN, _OWN_PART = 0.8, 0.7, 0.4
"""The share of values that must be words, and the distinct values for each student."""
_VARIED_AMONG = 100  # students; among more, names repeat ever more often


def name_columns(roster: Table, key: Sequence[str]) -> tuple[str, ...]:
    """The columns that hold students' names, the given name first."""
    keys, size = {roster.need(name) for name in key}, min(len(roster), _VARIED_AMONG)
    columns = [Profile(roster, name) for name in roster.names if name not in keys]
    texts = [p for p in columns if _is_words(p) and not _OTHERS.search(p.words)]
    varied = [p for p in texts if p.distinct >= _OWN_PART * size]
    given = [p.name for p in varied if _GIVEN.search(p.words)]
    family = [p.name for p in varied if _FAMILY.search(p.words) and p.name not in given]
    own = [p for p in varied if p.distinct >= _OWN * size]
    named = [p for p in own if _NAME.search(p.words) and p.name not in (*given, *family)]
    if given and (family or named) and not any(map(_is_whole, named)):
        return given[0], family[0] if family else named[0].name
    # Under any other header, only full names can be told from other words.
    found = [p.name for p in named] or given or family or [p.name for p in own if _is_whole(p)]
    return tuple(found[:1])


def _is_words(profile: Profile) -> bool:
    return profile.filled > 0.5 and profile.share(_WORDS) >= _MOSTLY and not profile.prose


def _is_whole(profile: Profile) -> bool:
    capitals = np.mean(
        [not word[0].islower() for t in profile.examples.texts for word in t.split()]
    )
    return bool(profile.share(_SEVERAL_WORDS) >= _MOSTLY and capitals >= _MOSTLY)


def names_of(table: Table, columns: Sequence[str], rows: np.ndarray) -> pd.Series:
    """The name in each of `rows`, with its parts joined; missing where there is none."""
    parts = [table.column(name).take(rows) for name in columns]
    known = [part.series().astype(str).mask(among(part, MISSING), "") for part in parts]
    joined = known[0].str.cat(known[1:], sep=" ") if known[1:] else known[0]
    return joined.str.strip().replace("", np.nan)
