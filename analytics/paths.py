"""Where Playlens keeps things, and how it writes them."""

import errno
import hmac
import json
import os
import secrets
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from analytics.errors import InputError

T = TypeVar("T")
LOCKS_OPEN_FILES = sys.platform == "win32"
_PAUSES = (0.01, 0.05, 0.2, 0.5)
"""Seconds between tries: long enough for a virus scanner, too short to seem stuck behind Excel."""


def app_dir() -> Path:
    """The folder with app.py, pages and sample_data, in a checkout or an installed wheel."""
    here = Path(__file__).resolve().parent
    return here / "_app" if (here / "_app" / "app.py").exists() else here.parent


def private_dir() -> Path:
    """The user's own folder for studies and uploads; `PLAYLENS_HOME` moves it."""
    from platformdirs import user_data_path

    folder = Path(os.environ.get("PLAYLENS_HOME") or user_data_path("playlens", appauthor=False))
    with suppress(OSError):  # whatever then writes there says what is wrong
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def private_key(*about: str) -> str:
    """An unguessable key that is the same each time this user asks about the same thing."""
    from filelock import FileLock

    secret = private_dir() / "secret"
    if not secret.exists():
        with writing(secret), FileLock(secret.with_name(".secret.lock"), mode=0o600):
            if not secret.exists():
                write_atomically(secret, secrets.token_bytes(32))
    return hmac.new(secret.read_bytes(), json.dumps(about).encode(), "sha256").hexdigest()[:32]


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write into a message that names the cause and the fix."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {_cause(error, path)}") from error


def _cause(error: OSError, path: Path) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "the disk is full. Nothing was changed. Free some room and try again."
    # Windows refuses to replace a file that another program has open.
    if isinstance(error, PermissionError) and path.is_file() and os.access(path.parent, os.W_OK):
        return "it is open in another program, such as Excel. Close it there and try again."
    if path.is_relative_to(private_dir()):
        return f"{error.strerror}. Set PLAYLENS_HOME to a folder that can be written to."
    return f"{error.strerror}. Choose a folder that exists and can be written to."


def patiently(action: Callable[..., T], *arguments: object) -> T:
    """Call `action`, and again if Windows refuses because a reader has the file just now."""
    for pause in _PAUSES if LOCKS_OPEN_FILES else ():
        try:
            return action(*arguments)
        except PermissionError:
            time.sleep(pause)
    return action(*arguments)


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file in one step, readable by its owner only."""
    with _drafted(path, content) as draft, writing(path):
        patiently(draft.replace, path)


@contextmanager
def _drafted(path: Path, content: bytes) -> Iterator[Path]:
    with writing(path):
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".saving-")
    try:
        with writing(path), os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        yield Path(draft)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    """Write all of some files or, if the disk is full or one is open elsewhere, none."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        drafts = {
            folder / name: stack.enter_context(_drafted(folder / name, content))
            for name, content in files.items()
        }
        for path in filter(Path.exists, drafts):
            with writing(path):
                path.open("r+b").close()
        for path, draft in drafts.items():
            with writing(path):
                patiently(draft.replace, path)
