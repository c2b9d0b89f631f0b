"""Where Playlens keeps things, and how it writes them."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from analytics.errors import InputError


def app_dir() -> Path:
    """The folder with app.py, pages and sample_data, in a checkout or an installed wheel."""
    here = Path(__file__).resolve().parent
    return here / "_app" if (here / "_app" / "app.py").exists() else here.parent


def private_dir() -> Path:
    """The user's own folder for studies and uploads; `PLAYLENS_HOME` moves it."""
    from platformdirs import user_data_path

    folder = Path(os.environ.get("PLAYLENS_HOME") or user_data_path("playlens", appauthor=False))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file in one step, readable by its owner only."""
    try:
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".saving-")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(handle)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Choose a file in a folder that exists, "
            "has room and can be written to."
        ) from error


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    for name, content in files.items():
        write_atomically(folder / name, content)
