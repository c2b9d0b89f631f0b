"""Small values that are no part of a study's history, such as the level in focus."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from analytics.errors import InputError
from analytics.paths import write_atomically


def recall(folder: Path, name: str, default: Any = None) -> Any:
    try:
        return json.loads(_path(folder, name).read_bytes())
    except (OSError, ValueError):
        return default


def remember(folder: Path, name: str, value: Any) -> None:
    with suppress(InputError):  # a full disk must not stop anyone from looking
        write_atomically(_path(folder, name), json.dumps(value).encode())


def _path(folder: Path, name: str) -> Path:
    # A file each, so that two tabs cannot overwrite each other's values.
    return folder / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.json"
