"""Short texts that change whenever what they are taken of does."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd


def digest(*parts: Any) -> str:
    """Of JSON values, tables and arrays."""

    def plain(table: Any) -> int:
        hashes = pd.util.hash_pandas_object(pd.DataFrame(table), index=False).to_numpy()
        return int.from_bytes(hashlib.sha256(hashes.tobytes()).digest()[:12])

    return hashlib.sha256(json.dumps(parts, default=plain).encode()).hexdigest()


def file_digest(path: Path) -> str:
    """Of a file's content, or of all that a folder holds."""
    if path.is_dir():
        return digest([file_digest(own) for own in sorted(path.iterdir())])
    if not path.is_file():  # a pipe can be read once only, and the reader reports a missing file
        return ""
    found = path.stat()
    return _content(path, found.st_size, found.st_mtime_ns)


@lru_cache(4096)
def _content(path: Path, *_stamp: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
