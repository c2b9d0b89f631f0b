"""Time sliders and page changes in Chromium, beside a bare Streamlit page.

    python -m benchmarks.pages

Each time runs from the key or click until the script has ended and every chart is drawn, and is
the median of several tries.
"""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

import analytics as pl
from tests.browser.driver import PATIENCE, QUIET, App, Server, chromium_path
from tests.games import beanstalk

PAGES = ("Transition map", "Tune", "Agreement", "Validation", "Profiles", "Class", "Student")
TRIES = 5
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


def slider(app: App, label: str) -> float:
    thumb = app.go("Tune").nudge(label, "Home").main.get_by_role("slider", name=label).first
    keys = ["ArrowRight"] * 3 + ["ArrowLeft"] * 3
    return median(timed(app, lambda key=key: thumb.press(key)) for key in keys)


def page_change(app: App, title: str, tries: int = TRIES) -> float:
    link = app.link(title)
    return median(timed(app.go("Start"), link.click) for _ in range(tries))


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
        with bare:
            app = App(browser, bare.url, watch=False)
            moved, changed = slider(app, "Clusters, k"), page_change(app, "Tune")
            app.close()
        print("| Work | Ours ms | Bare page ms | Ours / bare | Target |\n|---|---|---|---|---|")
        with Server(Path(folder, "home"), path) as server:
            app = App(browser, server.url, watch=False)
            for name, label in (("k", "Clusters, k"), ("theta", "theta")):
                ours = slider(app, label)
                print(f"| Slider, {name} | {ours:.0f} | {moved:.0f} | {ours / moved:.2f} | 1.5 |")
            for title in PAGES:
                ours = page_change(app, title)
                print(
                    f"| Opening {title} | {ours:.0f} | {changed:.0f} | {ours / changed:.2f} | 2 |"
                )


if __name__ == "__main__":
    main()
