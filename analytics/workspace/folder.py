"""One study's private folder. Every edit goes through `Workspace.edit`, and can be undone."""

import hashlib
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import FileLock

from analytics.errors import InputError
from analytics.paths import patiently, private_dir, private_key, write_atomically, writing
from analytics.study import Study
from analytics.workspace import history, opened
from analytics.workspace.history import STUDIES, UPLOADS, History
from analytics.workspace.version import Record, Version

Change = Callable[[Version], Version]
_LEFTOVER_SECONDS = 3600  # a file that no version has may belong to an edit under way


@dataclass(frozen=True)
class Workspace:
    """`key` is unguessable, so holding it is the right to open the study."""

    key: str
    binned: bool = False

    @classmethod
    def create(cls, key: str | None = None) -> "Workspace":
        workspace = cls(key or secrets.token_hex(16))
        with writing(workspace.folder):
            workspace.folder.parent.mkdir(mode=0o700, exist_ok=True)
            workspace.folder.mkdir(mode=0o700, exist_ok=True)
        return workspace

    @classmethod
    def find(cls, key: str, binned: bool = False) -> "Workspace | None":
        valid = re.fullmatch(r"[0-9a-f]{32}", key) and cls(key, binned).folder.is_dir()
        return cls(key, binned) if valid else None

    @classmethod
    def all(cls, binned: bool = False) -> list["Workspace"]:
        """Every workspace, or those in the bin; the most recently changed first."""
        found = (cls.find(path.name, binned) for path in cls("", binned).folder.glob("*"))
        return sorted(filter(None, found), key=lambda workspace: workspace.changed, reverse=True)

    @classmethod
    def holding(cls, study: Study, content: bytes | None = None) -> "Workspace":
        """A workspace with a copy of `study`. Given its file's content, the same one each time."""
        key = private_key(hashlib.sha256(content).hexdigest()) if content else None
        workspace = cls.create(key)
        if not workspace.head.record.study:
            workspace.edit("", lambda version: version.with_analysis(study))
        return workspace

    @property
    def folder(self) -> Path:
        return private_dir() / ("bin" if self.binned else "studies") / self.key

    @property
    def history(self) -> History:
        return history.read(self.folder)

    @property
    def head(self) -> Version:
        return Version(self.folder, self.history.head)

    @property
    def changed(self) -> datetime:
        """When it was last edited, or put in the bin."""
        when = self.folder.stat().st_mtime if self.binned else self.history.head.time
        return datetime.fromtimestamp(when)

    def edit(self, did: str, change: Change) -> Version:
        """Apply `change` to the latest version and save the result, as the step `did`.

        With no `did`, it completes the step before. `change` runs outside the lock, since it may be
        long; if another edit lands meanwhile, it runs again inside.
        """
        seen = self.head
        changed = change(seen)
        with self._locked():
            if (latest := self.head).record.id != seen.record.id:
                changed = change(latest)
            if changed.unsaved is None and changed.record == latest.record:
                return latest
            return self._commit(did, changed)

    def _commit(self, did: str, version: Version) -> Version:
        past, name = self.history, secrets.token_hex(8)
        record = replace(version.record, id=name, did=did or past.head.did, time=time.time())
        if version.unsaved is not None:
            record = replace(record, study=f"{STUDIES}/{name}.playlens")
            study = replace(version.unsaved, pending=(), present={})
            with writing(self.folder):
                (self.folder / STUDIES).mkdir(mode=0o700, exist_ok=True)
            study.save(self.folder / record.study)
            opened.hold(self.folder / record.study, version.unsaved)
        before, after = past.records[: past.at + bool(did)], past.records[past.at + 1 :]
        self._write(past.moved((*before, record, *(() if did else after)), len(before)))
        return Version(self.folder, record)

    def step(self, seen: str, by: int) -> None:
        """Undo (`by` below 0) or redo edits, provided that the version `seen` is still in use."""
        with self._locked():
            past = self.history
            if past.head.id != seen or not 0 <= past.at + by < len(past.records):
                raise InputError(
                    "The study has changed since this page was drawn, so nothing was undone or "
                    "redone. Look at it again first."
                )
            self._write(past.moved(past.records, past.at + by))

    def store(self, area: str, name: str, content: bytes, beside: Sequence[Path] = ()) -> Path:
        """Put a file on disk, for `Version.with_upload`. Its name is none of those `beside` it."""
        self._begin_history()
        safe = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name).strip(". ")[-100:]
        if not safe:
            raise InputError(f"{name!r} is not a usable file name. Rename the file.")
        folder = self.folder / UPLOADS / area / hashlib.sha256(content).hexdigest()[:16]
        others = {path.name.casefold() for path in beside if path.parent != folder}
        stem, ending = re.split(r"(?=(?:\.\w{1,8}){0,2}$)", safe, maxsplit=1)
        names = (f"{stem} ({n}){ending}" if n > 1 else safe for n in count(1))
        path = folder / next(name for name in names if name.casefold() not in others)
        if not path.exists():
            with writing(path):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(path, content)
        return path

    def discard(self, path: Path) -> None:
        """Delete a stored file that no version came to have."""
        if path.relative_to(self.folder).as_posix() not in self._needed(self.history):
            path.unlink(missing_ok=True)

    def empty_bin(self) -> None:
        """Delete the removed files for good, and the history that may hold their data."""
        with self._locked():
            self._write(History((replace(self.history.head, did=""),)))
        opened.forget()

    def to_bin(self) -> None:
        self._move(replace(self, binned=True))

    def restore(self) -> "Workspace":
        """Take it out of the bin. A sample or a served file may have been opened anew meanwhile."""
        back = Workspace(secrets.token_hex(16) if Workspace.find(self.key) else self.key)
        self._move(back)
        return back

    def delete(self) -> None:
        with writing(self.folder), suppress(FileNotFoundError):
            shutil.rmtree(self.folder)
        opened.forget()

    def _move(self, to: "Workspace") -> None:
        if to.folder.exists():  # an earlier copy in the bin
            to._move(replace(to, key=secrets.token_hex(16)))
        with writing(to.folder), suppress(FileNotFoundError):  # another tab was quicker
            to.folder.parent.mkdir(mode=0o700, exist_ok=True)
            patiently(self.folder.rename, to.folder)
            to.folder.touch()

    def _begin_history(self) -> None:
        """In a folder with no history, every stored file would count as the study's, unchecked."""
        saved = self.folder / history.FILE
        if saved.exists():  # without the lock, which an edit that stores a file may hold
            return
        with self._locked():
            if not saved.exists():
                history.write(self.folder, self.history)

    def _check_there(self) -> None:
        if not self.folder.is_dir():
            raise InputError("This study is in the bin. Restore it on the Start page to change it.")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._check_there()
        lock = FileLock(self.folder / ".lock", mode=0o600)
        with writing(self.folder):
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _write(self, new: History) -> None:
        """Save a history, then delete the files that it does not need."""
        old, new = self._needed(self.history), new.trimmed(self.folder)
        history.write(self.folder, new)
        needed, now = self._needed(new), time.time()
        stored = (
            self.folder.glob(own) for own in ("*.playlens", f"{STUDIES}/*", f"{UPLOADS}/**/*")
        )
        for path in [path for paths in stored for path in paths]:
            name = path.relative_to(self.folder).as_posix()
            with suppress(OSError):  # it is tried again at the next edit
                left_over = name in old or now - path.stat().st_mtime > _LEFTOVER_SECONDS
                if name not in needed and path.is_file() and left_over:
                    path.unlink()

    @staticmethod
    def _needed(past: History) -> set[str]:
        records: tuple[Record, ...] = past.records
        return {path for record in records for path in (*record.files, record.study)} | {
            *past.binned
        }


def tidy_bins() -> None:
    """Delete the studies and files that have been in the bin for its full time."""
    for workspace in Workspace.all(binned=True):
        if history.is_expired(workspace.changed.timestamp()):
            workspace.delete()
    for workspace in Workspace.all():
        if any(map(history.is_expired, workspace.history.binned.values())):
            with workspace._locked():
                workspace._write(workspace.history)
