"""Where Playlens keeps things."""

import os
from pathlib import Path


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
