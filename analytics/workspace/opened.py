"""One copy in memory of each saved study that is in use, however many tabs show it."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from analytics.study import Study, open_study

_in_use: WeakValueDictionary[tuple[object, ...], Study] = WeakValueDictionary()
_recent: deque[Study] = deque(maxlen=1)  # outlives its tabs, so that a refresh opens nothing
_opening = threading.Lock()


def study(path: Path, marks: Callable[[Study], dict[str, Any]]) -> Study:
    """The study in a file, with the fields that `marks` gives it."""
    with _opening:
        found = _in_use.get(_stamp(path)) or open_study(path)
    wanted = marks(found)
    if any(getattr(found, name) != value for name, value in wanted.items()):
        found = replace(found, **wanted)
    hold(path, found)
    return found


def hold(path: Path, found: Study) -> None:
    _in_use[_stamp(path)] = found
    _recent.append(found)


def forget() -> None:
    _recent.clear()


def _stamp(path: Path) -> tuple[object, ...]:
    found = path.stat() if path.exists() else None
    return (path, found and (found.st_mtime_ns, found.st_size))
