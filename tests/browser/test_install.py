"""A wheel and a git URL each install into a clean environment and work from another folder."""

import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.browser.driver import Server
from tests.conftest import need

ROOT = Path(__file__).parents[2]
UV = (sys.executable, "-m", "uv")


def run(*words, cwd):
    done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def apart_from_the_checkout(monkeypatch):
    need(os.environ.get("CI"), "CI=true, since it downloads every dependency")
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.fixture
def wheel(tmp_path):
    run(*UV, "build", "--wheel", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
    return next(tmp_path.glob("*.whl"))


def test_one_line_starts_it_from_a_wheel_or_a_git_url(wheel, tmp_path):
    for source in (wheel, f"git+{ROOT.as_uri()}"):
        uvx = (*UV, "tool", "run", "--python", sys.executable, "--from", source, "playlens")
        run(*uvx, "samples", "--out", ".", cwd=tmp_path)
        assert "119 students" in run(*uvx, "inspect", "number_jumble_simulated.csv", cwd=tmp_path)


def test_install_analyze_and_serve(wheel, tmp_path, visit):
    stubs = {path.relative_to(ROOT).as_posix() for path in ROOT.glob("analytics/**/*.pyi")}
    assert stubs and stubs <= set(zipfile.ZipFile(wheel).namelist())  # lazy imports read them
    run(*UV, "venv", "--python", sys.executable, "clean", cwd=tmp_path)
    run(*UV, "pip", "install", "--python", "clean", wheel, cwd=tmp_path)
    playlens = tmp_path / "clean" / ("Scripts" if os.name == "nt" else "bin") / "playlens"

    printed = run(playlens, "samples", "--out", "My samples", cwd=tmp_path).splitlines()
    words = shlex.split(next(line for line in printed if "beanstalk.toml" in line))[1:]
    assert "177 students" in run(playlens, *words, cwd=tmp_path)
    with Server(tmp_path / "home", "beanstalk.playlens", command=[playlens]) as server:
        app = visit(server.link).go("Transition map").shows("of 177 students")
        assert app.main.locator(".js-plotly-plot .bars .point").count() > 50
        app.go("Export").download("Download the report")
        app.go("Skills").click("Open the simulated sample").shows("159 games")
    shutil.rmtree(tmp_path / "clean")
