"""The server's memory as browsers come and go.

python -m benchmarks.visits
"""

import tempfile
from pathlib import Path

import psutil

import analytics as pl
from benchmarks.measure import header, row
from benchmarks.pages import chromium
from tests.browser.driver import App, Server
from tests.strategy_games import play

STUDENTS, VISITS, SEED = 50_000, 40, 2017
PAGES = ("Class", "Transition map", "Student")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        path, sizes = Path(scratch, "a.playlens"), []
        pl.analyze(play("own moves", SEED, students=STUDENTS, turns=6).read()).save(path)
        with Server(Path(scratch, "home"), path) as server:
            for _ in range(VISITS):
                app = App(browser, server.link, watch=False)
                for title in PAGES:
                    app.go(title)
                sizes.append(psutil.Process(server.process.pid).memory_info().rss / 2**20)
                app.close()
    header("Students", "MiB after one visit", "After 10", f"After {VISITS}", "Ratio", "Target")
    shown = (f"{sizes[n]:.0f}" for n in (0, 9, -1))
    row(f"{STUDENTS:,}", *shown, f"{sizes[-1] / sizes[0]:.2f}", 1.3)


if __name__ == "__main__":
    main()
