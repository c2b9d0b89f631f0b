import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def need(available, what):
    """Skip a test that lacks something, except under CI, where nothing skips."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout; none of it is part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    need(folder.is_dir(), "the public data in ../shared")
    return folder
