"""A wheel and a git URL each install into a clean environment and work from another folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.browser.driver import Server
from tests.conftest import need

ROOT = Path(__file__).parents[2]


def run(*words, cwd):
    done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_install_analyze_and_serve(route, tmp_path, visit):
    need(os.environ.get("CI"), "CI=true, since it downloads every dependency")
    uv = (sys.executable, "-m", "uv")
    source = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        run(*uv, "build", "--wheel", "--out-dir", tmp_path, ROOT, cwd=tmp_path)
        [source] = tmp_path.glob("*.whl")
    run(*uv, "venv", "--python", sys.executable, "clean", cwd=tmp_path)
    run(*uv, "pip", "install", "--python", "clean", source, cwd=tmp_path)
    playlens = tmp_path / "clean/bin/playlens"

    printed = run(playlens, "samples", "--out", "samples", cwd=tmp_path).splitlines()
    words = next(line for line in printed if "beanstalk.toml" in line).split()[1:]
    assert "177 students" in run(playlens, *words, cwd=tmp_path)
    with Server(tmp_path / "home", "beanstalk.playlens", command=[playlens]) as server:
        app = visit(server.link).go("Transition map").shows("of 177 students")
        assert app.main.locator(".js-plotly-plot .bars .point").count() > 50
        app.go("Export").download("Download the report")
    shutil.rmtree(tmp_path / "clean")
