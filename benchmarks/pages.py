"""Time sliders and page changes in Chromium, beside a bare Streamlit page.

    python -m benchmarks.pages

Each time runs from the key or click until the script has ended and every chart is drawn, and is
the median of several tries. The two apps take turns, so a busy machine slows both alike.
"""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

import analytics as pl
from benchmarks.measure import header, row
from tests.browser.driver import PATIENCE, QUIET, App, Server, chromium_path
from tests.games import beanstalk

PAGES = (
    *("Class", "Student", "Transition map", "Strategies"),
    *("Tune", "Agreement", "Validation", "Profiles"),
)
LANDED = "Each student's results"
"""Text of the page that a study opens on."""
TRIES = 13
STOPWATCH = """() => { window.took = new Promise((done, fail) => {
    setTimeout(() => fail('The page did not finish'), 15000);
    let began, last = 0;
    const begin = () => began ??= performance.now();
    for (const kind of ['keydown', 'click']) document.addEventListener(kind, begin, true);
    const app = document.querySelector('[data-testid=stApp]');
    const watcher = new MutationObserver(changes => {
        if (changes.some(c => c.target === app || c.target.closest?.('.js-plotly-plot')))
            last = performance.now();
    });
    watcher.observe(app, {subtree: true, childList: true, attributes: true});
    const timer = setInterval(() => {
        if (!(last > began) || app.dataset.testScriptState !== 'notRunning') return;
        if (performance.now() - last < 500) return;
        clearInterval(timer); watcher.disconnect(); done(last - began);
    }, 100);
}); }"""


def timed(app: App, act: Callable[[], object]) -> float:
    """Milliseconds from the user's act to the last change that it causes in a chart."""
    app.page.evaluate(STOPWATCH)
    act()
    return app.page.evaluate("window.took")


def slider(app: App, label: str) -> Iterator[float]:
    thumb = app.go("Tune").nudge(label, "Home").main.get_by_role("slider", name=label).first
    for key in cycle(["ArrowRight"] * 3 + ["ArrowLeft"] * 3):
        yield timed(app, partial(thumb.press, key))


def page_change(app: App, title: str) -> Iterator[float]:
    while True:
        yield timed(app.go("Start"), app.link(title).click)


def medians(*series: Iterator[float]) -> list[float]:
    """The median of each series of times, taken in turns."""
    return [median(times) for times in zip(*islice(zip(*series, strict=True), TRIES), strict=True)]


def until(app: App, text: str) -> None:
    """Wait, with no margin, until the page has finished and shows `text`."""
    app.page.wait_for_function(
        """text => document.querySelector('[data-testid=stApp]').dataset.testScriptState
            === 'notRunning' && document.body.textContent.includes(text)""",
        arg=text,
        polling=25,
        timeout=PATIENCE,
    )


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder, "a.playlens")
        pl.analyze(beanstalk(seed=2017)).save(path)
        os.environ["BARE_STUDY"] = str(path)
        bare = Server(Path(folder, "bare"))
        script = Path(__file__).with_name("bare_page.py")
        bare.command = [sys.executable, "-m", "streamlit", "run", str(script)]
        bare.command += ["--server.port", str(bare.port), "--server.address", "127.0.0.1"]
        bare.command += ["--browser.gatherUsageStats", "false", "--runner.postScriptGC", "false"]
        bare.command += ["--server.fileWatcherType", "none"]
        with bare, Server(Path(folder, "home"), path) as server:
            app, peer = (App(browser, url, watch=False) for url in (server.link, bare.url))
            app.research()
            work = {
                f"Slider, {name}": (slider(app, label), slider(peer, "Clusters, k"), 1.2)
                for name, label in (("k", "Clusters, k"), ("theta", "theta"))
            }
            for title in PAGES:
                work[f"Opening {title}"] = (page_change(app, title), page_change(peer, "Tune"), 1.5)
            header("Work", "Ours ms", "Bare page ms", "Ours / bare", "Target")
            for name, (*series, target) in work.items():
                ours, theirs = medians(*series)
                row(name, f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.2f}", target)


if __name__ == "__main__":
    main()
