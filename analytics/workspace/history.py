"""A folder's versions, in one file. Replacing that file is what makes an edit happen."""

import json
import time
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from analytics import registry
from analytics.paths import patiently, write_atomically
from analytics.workspace import notes
from analytics.workspace.version import LOG, Record

FILE, STUDIES, UPLOADS = "history.json", "versions", "uploads"
MOST_VERSIONS, MOST_BYTES, FEWEST_VERSIONS = 50, 1 << 30, 3
"""Older versions go beyond so many, or once their study files take so much."""
BIN_DAYS = 30


@dataclass(frozen=True)
class History:
    """`at` is the version in use; those after it were undone. `binned` has each removed upload,
    with the time of its removal."""

    records: tuple[Record, ...] = (Record(),)
    at: int = 0
    binned: dict[str, float] = field(default_factory=dict)

    @property
    def head(self) -> Record:
        return self.records[self.at]

    def moved(self, records: tuple[Record, ...], at: int) -> "History":
        """With other versions, and with the files that this leaves behind in the bin."""
        now, kept = time.time(), records[at].files
        binned = dict.fromkeys(self.head.files, now) | self.binned
        return History(records, at, {path: binned[path] for path in sorted(binned.keys() - kept)})

    def without_files(self, gone: set[str]) -> "History":
        """Without some binned files, nor the versions that had them."""
        records = tuple(record for record in self.records if not record.files & gone)
        binned = {path: when for path, when in self.binned.items() if path not in gone}
        return History(records, records.index(self.head), binned)

    def trimmed(self, folder: Path) -> "History":
        old = {path for path, when in self.binned.items() if is_expired(when)}
        history, first = self.without_files(old), 0
        while history.at - first >= FEWEST_VERSIONS:
            records = history.records[first:]
            files = (folder / name for name in {record.study for record in records} - {""})
            size = sum(file.stat().st_size for file in files if file.exists())
            if len(records) <= MOST_VERSIONS and size <= MOST_BYTES:
                break
            first += 1
        return replace(history, records=history.records[first:], at=history.at - first)


def is_expired(binned_at: float) -> bool:
    return time.time() - binned_at > BIN_DAYS * 86_400


def read(folder: Path) -> History:
    try:
        return _parsed(patiently((folder / FILE).read_bytes))
    except (OSError, ValueError, TypeError, LookupError):
        return History((_found_on_disk(folder),))


def write(folder: Path, history: History) -> None:
    write_atomically(folder / FILE, json.dumps(asdict(history)).encode())


@lru_cache(8)
def _parsed(content: bytes) -> History:
    document = json.loads(content)
    records = tuple(Record(**record) for record in document["records"])
    return History(records, range(len(records))[document["at"]], document["binned"])


def _found_on_disk(folder: Path) -> Record:
    """The one version of a folder with no history: it is from Playlens 0.1, or damaged."""
    studies = [*folder.glob("*.playlens"), *folder.glob(f"{STUDIES}/*.playlens")]
    latest = max(studies, key=lambda path: path.stat().st_mtime_ns, default=None)
    uploads: dict[str, list[str]] = {}
    for path in sorted(folder.glob(f"{UPLOADS}/*/**/[!.]*")):
        if path.is_file():
            inside = path.relative_to(folder)
            uploads.setdefault(inside.parts[1], []).append(inside.as_posix())
    log = uploads.get(LOG, [])
    sizes = [[Path(path).name, (folder / path).stat().st_size] for path in log]
    analyzed = [file[:2] for file in json.loads(notes.recall(folder, "analyzed", "[]"))] == sizes
    recipe = folder / "recipe.toml"
    record = Record(
        time=(latest or folder).stat().st_mtime if folder.exists() else 0.0,
        study=latest.relative_to(folder).as_posix() if latest else "",
        title=notes.recall(folder, "title", ""),
        uploads=uploads,
        recipe=recipe.read_text("utf-8", "replace") if recipe.is_file() else None,
        settings=notes.recall(folder, "settings", {}),
        analyzed=log if analyzed else [],
    )
    # Its further results are those of its files, and must not be made again unasked.
    ran = {f"ran:{kind}": [record.given_to(kind), None] for kind in registry.KINDS}
    return replace(record, choices=ran if latest else {})
