"""Finding the header of a sheet or delimited file."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_low

from analytics.errors import InputError
from analytics.logs import limits

HEAD_ROWS = 60
RULE = r"^([-=_*]{3,})?$"
_BLANK = re.compile(RULE)
_WORDY = re.compile(r"[^\W\d]{2}")


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """Return the first row that is about as full as the fullest: titles and notes are sparser."""
    # Damaged rows, with more cells than most, must not set the standard.
    width = median_low([len(row) for row in rows if len(row) > 2] or [2])
    filled = [sum(not _BLANK.match(cell.strip()) for cell in row[:width]) for row in rows]
    ranked = sorted(filled)
    full = ranked[-2] if len(ranked) > 3 and ranked[-2] > 1 else ranked[-1]
    fits = [i for i, n in enumerate(filled) if n > 0.7 * full or (n and n == full - 1 > 1)]
    near = [i for i in fits if not rows[i][0].startswith(("# ", "//"))] or fits or [0]
    if filled[near[0]] == 2 and full == 3 and rows[near[0]][0].strip():
        return next(i for i in near if filled[i] >= 3)  # "Exported by, ..." above three columns
    return near[0] + 1 if _spans_columns(rows, near[0]) else near[0]


def _spans_columns(rows: Sequence[Sequence[str]], at: int) -> bool:
    """Whether a row has titles, such as "Level 1" and "Level 2", over sets of repeated names."""
    if not 0 <= at < len(rows) - 1 or len(rows[at]) < len(rows[at + 1]) - 1:
        return False
    under: dict[str, list[str]] = {}
    for title, name in zip(_spread(rows[at]), rows[at + 1], strict=False):
        under.setdefault(title, []).append(name.strip())
    sets = Counter(tuple(names) for title, names in under.items() if title and len(names) > 1)
    return any(n > 1 and all(map(_WORDY.search, names)) for names, n in sets.items())


def _spread(titles: Sequence[str]) -> list[str]:
    spread: list[str] = []
    for title in map(str.strip, titles):
        spread.append(spread[-1] if spread and not title else title)
    return spread


def full_names(rows: Sequence[Sequence[str]], top: int) -> list[str]:
    """Return the header's cells, each after any title that spans it."""
    if not _spans_columns(rows, top - 1):
        return list(rows[top])
    titles = [*_spread(rows[top - 1]), ""]
    own = zip(titles, rows[top], strict=False)
    return [name if title == name else f"{title} {name}".strip() for title, name in own]


def column_names(header: Sequence[str], name: str) -> list[str]:
    """Trim the names, call a nameless column by its number, and number the repeats."""
    limits.check_columns(len(header), name)
    if any(re.match(r"\d{4}-\d\d-\d\d[ T]\d\d:(?!00:00)", cell) for cell in header):
        raise InputError(f"{name} starts with data. Add a first row that names the columns.")
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for i, cell in enumerate(header, start=1):
        unique = base = " ".join(cell[:500].replace("\0", "").split()) or f"column {i}"
        while unique in names:
            repeats[base] = repeats.get(base, 1) + 1
            unique = f"{base} ({repeats[base]})"
        names[unique] = None
    return list(names)
