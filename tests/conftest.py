import os
import sys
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


@pytest.fixture(autouse=True)
def private_folder(tmp_path_factory, monkeypatch):
    """No test touches the studies of the person who runs it."""
    folder = tmp_path_factory.mktemp("private")
    monkeypatch.setenv("PLAYLENS_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def own_main(monkeypatch):
    """AppTest leaves the app as `__main__`, which any process spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def sample():
    """The Beanstalk sample, analyzed."""
    import analytics as pl
    from analytics.samples import SAMPLES

    return pl.analyze(pl.read_log(SAMPLES["beanstalk"].files, SAMPLES["beanstalk"].recipe))


@pytest.fixture(scope="session")
def small():
    """A study of three levels with three planted strategies each."""
    import analytics as pl
    from tests import games

    return pl.analyze(games.read(games.planted()))


@pytest.fixture
def playlens(capsys):
    """Runs a command in this process and returns its status, output and errors."""
    from analytics.cli import main

    def run(*words):
        status = main([str(word) for word in words])
        return (status, *capsys.readouterr())

    return run
