"""Students' names, from a table with a row for each student."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analytics.logs.profile import Profile
from analytics.logs.table import Table
from analytics.logs.values import MISSING, among

_WORDS = r"^[^\W\d_]+([ ,.'’()\"-]+[^\W\d_]+)*[.)]?$"
_SEVERAL_WORDS = r"[^\W\d_][ ,]+[^\W\d_]"
_GIVEN = re.compile(
    r"\b((first|given|fore|f|vor|voor|for) ?na(me?|am|vn)|pr[eé]nom|nombre|nome|first$)"
)
_FAMILY = re.compile(
    r"\b((last|sur|family|l|nach|achter|etter) ?na(me?|am|vn)|apellidos?|cognome|sobrenome|last$)"
)
_PUPIL = re.compile(r"\b(pupil|student|child|learner)")
_NAME = re.compile(r"name|naam|navn|namn|\bnom\b|\b(pupil|student|child|learner)s?$")
_OTHERS = re.compile(r"parent|guardian|carer|mother|father|teacher|contact|school|class|team|user")
_MOSTLY, _OWN, _OWN_PART = 0.8, 0.7, 0.4
"""The share of values that must be words, and the distinct values for each student."""
_VARIED_AMONG = 100  # students; among more, names repeat ever more often


def name_columns(roster: Table, key: Sequence[str]) -> tuple[str, ...]:
    """The columns that hold students' names, the given name first."""
    keys, size = {roster.need(name) for name in key}, min(len(roster), _VARIED_AMONG)
    columns = [Profile(roster, name) for name in roster.names if name not in keys]
    texts = [p for p in columns if _is_words(p) and not _OTHERS.search(p.words)]
    varied = [p for p in texts if p.distinct >= _OWN_PART * size * p.filled]
    given = [p.name for p in varied if _GIVEN.search(p.words)]
    family = [p.name for p in varied if _FAMILY.search(p.words)]
    own = [p for p in varied if p.distinct >= _OWN * size * p.filled]
    named = [p for p in own if _NAME.search(p.words) and p.name not in (*given, *family)]
    named.sort(key=lambda p: not _PUPIL.search(p.words))
    if named and _is_whole(named[0]):
        return (named[0].name,)
    # A plain "Name" is whichever part the other column is not.
    rest = [p.name for p in named[:1]]
    parts = [*(given[:1] or rest), *(family[:1] or (rest if given else []))]
    # Under any other header, only full names can be told from other words.
    return tuple(parts or [p.name for p in own if p.filled > 0.5 and _is_whole(p)][:1])


def _is_words(profile: Profile) -> bool:
    return profile.distinct > 1 and profile.share(_WORDS) >= _MOSTLY and not profile.prose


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
