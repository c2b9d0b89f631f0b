"""Whether uploaded files can be read, and whether they belong to the open study."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from analytics.errors import InputError
from analytics.logs import Log, Question, read_all
from analytics.recipe import Recipe
from analytics.study import open_study, results
from analytics.wording import listing
from analytics.workspace.version import LOG, Version

Reader = Callable[[list[Path]], Log]


def unreadable(paths: Sequence[Path], read: Callable[..., object] = read_all) -> dict[Path, str]:
    """What is wrong with each file that cannot be read."""
    tables = [path for path in paths if path.suffix.lower() not in (".toml", ".playlens")]
    with suppress(InputError):  # many files are much quicker together
        read(tables)
        paths = [path for path in paths if path not in tables]
    faults = {}
    for path in paths:
        try:
            if path.suffix.lower() == ".toml":
                Recipe.load(path)
            elif path.suffix.lower() == ".playlens":
                open_study(path)
            else:
                read_all([path])
        except InputError as error:
            faults[path] = str(error)
    return faults


def doubt(version: Version, area: str, new: Sequence[Path], read: Reader) -> str:
    """Why readable files may not belong to this study, or "" if they do.

    `read` reads files as the study's log.
    """
    names, old = listing((path.name for path in new), 3), version.uploads(area)
    if area != LOG:
        mixed = results.is_simulated(p.name for p in old) and version.record.sample
        return f"{names} would join simulated data." if mixed else ""
    unsure = f"{names} is not part of this sample." if version.record.sample else ""
    if (known := _known(version, read)) is None:
        return unsure
    try:
        log = read(sorted([*old, *new], key=lambda path: path.name))
    except Question:
        return unsure
    except InputError as error:
        return f"The log cannot be read with {names}. {error}"
    if not any(file.startswith(path.name) for file in log.files for path in new):
        return f"{names} has no place in this study's log."
    sources = log.table.sources
    own = [any(text.startswith(path.name) for path in new) for text in sources.texts]
    events = log.events[np.array(own)[sources.codes]]
    students, levels = (set(events[name].unique()) for name in ("student", "level"))
    if not students or students & known[0] or (levels & known[1] and not version.record.sample):
        return ""
    return f"{names} has none of this study's students or levels."


def _known(version: Version, read: Reader) -> tuple[set[str], set[str]] | None:
    """The study's students and levels; None if it has no log that can be read yet."""
    if (study := version.study) and study.levels:
        return set(study.attempts.students.index), set(study.levels)
    try:
        log = read(version.uploads())
    except InputError:
        return None
    return set(log.students.index), set(log.events["level"].unique())
