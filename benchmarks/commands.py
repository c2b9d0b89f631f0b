"""Whole commands: the first after an install, an export, and each beside an earlier release.

    python -m benchmarks.commands [REVISION]

REVISION is a git revision of Playlens to compare with, on the same inputs.
"""

import io
import os
import resource
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from benchmarks.interfaces import SEED, write_inputs
from benchmarks.measure import header, row
from tests import games

ROOT = Path(__file__).parents[1]
LEVELS, STUDENTS, TRIES = 5000, 40, 3
ANALYZE = "analyze game.csv --recipe plain.toml --out a.playlens"
DETECT = "detect tutor.csv --observations seen.csv"


def run(words: list[str], folder: Path, code: Path = ROOT, **more: str) -> tuple[float, float]:
    """The wall and CPU seconds of Python with `words`, using the Playlens in `code`."""
    (folder / "a.playlens").unlink(missing_ok=True)
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    environment = os.environ | {"PYTHONPATH": str(code), **more}
    command = [sys.executable, *words]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return time.perf_counter() - start, cpu


def playlens(line: str) -> list[str]:
    return ["-m", "analytics.cli", *line.split()]


def best(words: list[str], folder: Path, code: Path = ROOT) -> tuple[float, float]:
    return min(run(words, folder, code) for _ in range(TRIES))


def starting(folder: Path) -> None:
    header("Work", "Seconds", "Beside", "Seconds", "Ratio", "Target")
    cache = {"NUMBA_CACHE_DIR": str(folder / "numba")}
    first, warm = (run(playlens(ANALYZE), folder, ROOT, **cache)[0] for _ in range(2))
    export = best(playlens("export game.playlens --out tables"), folder)[0]
    pandas = best(["-c", "import pandas"], folder)[0]
    for work, ours, peer, theirs, target in (
        ("First analyze", first, "a later one", warm, 3),
        ("Export", export, "importing pandas", pandas, 2),
    ):
        row(work, f"{ours:.2f}", peer, f"{theirs:.2f}", f"{ours / theirs:.1f}", target)


def beside(revision: str, small: Path, large: Path) -> None:
    old = small.with_name("release")
    archive = subprocess.check_output(["git", "archive", revision], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(old, filter="data")
    header("Work", "Wall s, then", "Now", "CPU s, then", "Now", "Now / then, CPU")
    many = "analyze many.csv --out a.playlens --student student --level level --attempt attempt"
    for work, line, folder, tries in (
        ("Beanstalk", ANALYZE, small, TRIES),
        ("Detectors", DETECT, small, TRIES),
        ("Detectors, ten times the clips", DETECT, large, 1),
        (f"{LEVELS:,} levels of {STUDENTS} students", many, small, 1),
    ):
        then, now = (
            min(run(playlens(line), folder, code) for _ in range(tries)) for code in (old, ROOT)
        )
        times = (f"{seconds:.1f}" for pair in zip(then, now, strict=True) for seconds in pair)
        row(work, *times, f"{now[1] / then[1]:.2f}")
    for edition in ("teacher", "reviewer"):
        words = playlens(f"report a.playlens --out a.html --edition {edition}")
        subprocess.run([sys.executable, *words], cwd=small, check=True, capture_output=True)
        size = (small / "a.html").stat().st_size / 1e6
        print(f"The {edition}'s report on {LEVELS:,} levels takes {size:.1f} MB.")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "1"), Path(scratch, "10")
        write_inputs(small, 1)
        # Without the keys that an earlier release does not know.
        recipe = games.beanstalk_recipe().replace(strategies=())
        rules = [rule.replace(wording="", grid=None) for rule in recipe.variables]
        (small / "plain.toml").write_text(recipe.replace(variables=rules).to_toml(), "utf-8")
        starting(small)
        if sys.argv[1:]:
            write_inputs(large, 10)
            levels = [f"L{number}" for number in range(LEVELS)]
            games.planted(SEED, STUDENTS, levels).to_csv(small / "many.csv", index=False)
            beside(sys.argv[1], small, large)


if __name__ == "__main__":
    main()
