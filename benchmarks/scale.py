"""A large study, five browsers at once, and the first start on a new install.

python -m benchmarks.scale
"""

import os
import random
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from playwright.sync_api import Browser

from analytics.samples.balance import puzzles
from analytics.samples.beanstalk import simulate
from benchmarks.measure import command, header, row
from benchmarks.pages import LANDED, chromium, medians, page_change, timed, until
from tests.browser.driver import App, Server
from tests.games import beanstalk_recipe

LEVELS = puzzles(random.Random(2017))[:75]


def write_log(path: Path, students: int) -> int:
    """Write classes of 25, in parts so that the benchmark itself stays small."""
    events = 0
    for part, done in enumerate(range(0, students, 2000)):
        log = simulate(part, [25] * (min(students - done, 2000) // 25), LEVELS).log
        log = log.assign(**{name: log[name] + f"-{part}" for name in ("Anon Student Id", "Class")})
        log.to_csv(path, index=False, mode="a" if part else "w", header=not part)
        events += len(log)
    return events


def sizes(folder: Path, browser: Browser) -> None:
    header("Students", "Events", "Analyze s", "Peak MiB", "First map s", "Map ms", "Next levels ms")
    (folder / "game.toml").write_text(beanstalk_recipe().to_toml(), encoding="utf-8")
    for students in (175, 2000, 20_000):
        events = write_log(folder / "game.csv", students)
        words = ("analyze", "game.csv", "--recipe", "game.toml", "--out", "a.playlens")
        seconds, peak = command(*words, cwd=folder)
        with Server(folder / "home", folder / "a.playlens") as server:
            app = App(browser, server.link, watch=False).settle()
            first = next(page_change(app, "Transition map")) / 1000
            [again] = medians(page_change(app, "Transition map"))
            later = app.main.get_by_role("button", name="Later").first
            moved = sorted(timed(app, later.click) for _ in range(3))[1]
            app.close()
        cells = (f"{seconds:.1f}", f"{peak:.0f}", f"{first:.1f}", f"{again:.0f}", f"{moved:.0f}")
        row(f"{students:,}", f"{events:,}", *cells)


def five_browsers(folder: Path, browser: Browser) -> None:
    write_log(folder / "game.csv", 175)
    with Server(folder / "home") as server:
        apps = [App(browser, server.link, watch=False).click("Upload a log") for _ in range(5)]
        for app in apps:
            app.upload(folder / "game.toml", nth=1).upload(folder / "game.csv")
        start = time.perf_counter()
        for app in apps:
            app.main.get_by_role("button", name="Analyze").first.click()
        for app in apps:
            until(app, LANDED)
        print(
            "\nFive browsers analyze at once: all have results in "
            f"{time.perf_counter() - start:.1f} s"
        )
        for app in apps:
            app.close()


def first_start(folder: Path, browser: Browser) -> None:
    header("Start", "First screen s", "Sample's class, after the click, s", "Notice", "Compiled")
    cache = folder / "numba"
    for name in ("New install", "Later"):
        before, start = {f: f.stat().st_mtime for f in cache.rglob("*.nbc")}, time.perf_counter()
        with patch.dict(os.environ, NUMBA_CACHE_DIR=str(cache)), Server(folder / "new") as server:
            app = App(browser, server.link, watch=False)
            screen, start = time.perf_counter() - start, time.perf_counter()
            app.main.get_by_role("button", name="Open Beanstalk").click()
            until(app, LANDED)
            drawn = time.perf_counter() - start
            said = app.go("Class").page.get_by_text("is getting ready").count()
            while app.page.get_by_text("is getting ready").count():
                time.sleep(3)
                app.go("Start").go("Student")
            app.go("Tune").nudge("theta").go("Log").click("Analyze").shows(LANDED).close()
        compiled = sum(before.get(f) != f.stat().st_mtime for f in cache.rglob("*.nbc"))
        row(name, f"{screen:.1f}", f"{drawn:.1f}", "yes" if said else "no", compiled)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        for part in (sizes, five_browsers, first_start):
            part(Path(scratch), browser)


if __name__ == "__main__":
    main()
