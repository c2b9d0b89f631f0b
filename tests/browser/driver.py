"""Start the app as its users do, and use it as they do."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

from playwright.sync_api import expect

PATIENCE = 240_000  # milliseconds; a first run compiles the kernels
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
expect.set_options(timeout=30_000)


def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


class Server:
    """`playlens serve` with its own private folder. `printed` is what it told the user."""

    def __init__(self, home, *words, command=(sys.executable, "-m", "analytics.cli")):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url, self.home = f"http://127.0.0.1:{self.port}", Path(home)
        self.command = [*command, "serve", *map(str, words), "--port", str(self.port)]
        self.output = self.home.with_name(f"{self.home.name}-{self.port}.log")

    def __enter__(self):
        environment = {"PLAYLENS_HOME": str(self.home), "STREAMLIT_SERVER_HEADLESS": "true"}
        with self.output.open("w") as output:
            self.process = subprocess.Popen(
                self.command,
                env=os.environ | environment,
                cwd=self.home.parent,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        for _ in range(1200):
            try:
                urlopen(f"{self.url}/_stcore/health").close()
            except OSError:
                assert self.process.poll() is None, self.printed
                time.sleep(0.1)
            else:
                return self
        self.__exit__()
        raise TimeoutError(self.printed)

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def link(self):
        """The owner's address, as printed."""
        return re.search(r"\S+\?token=\w+", self.printed)[0]

    @property
    def printed(self):
        return self.output.read_text()


class App:
    """One person's browser. Requests to other hosts, sent or refused, are listed in `outside`."""

    def __init__(self, browser, url, width=1280, height=900, dark=False, watch=True, touch=False):
        scheme = "dark" if dark else "light"
        size = {"width": width, "height": height}
        self.context = browser.new_context(
            viewport=size, color_scheme=scheme, has_touch=touch, is_mobile=touch
        )
        self.outside = []
        if watch:  # watching requests slows them, which benchmarks cannot have
            self.context.route(self._is_outside, self._block)
        self.page = self.context.new_page()
        self.page.on("console", self._note_refusal)
        self.page.set_default_timeout(60_000)
        self.page.goto(url)
        if url.startswith("http"):
            self.page.get_by_role("heading").first.wait_for()
            self.settle()

    @staticmethod
    def _is_outside(url):
        return url.startswith("http") and urlsplit(url).hostname != "127.0.0.1"

    def _block(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def _note_refusal(self, message):
        if "Content Security Policy" in message.text:
            self.outside.append(message.text)

    def close(self):
        self.context.close()

    @property
    def main(self):
        return self.page.get_by_test_id("stMain")

    @property
    def text(self):
        return self.main.inner_text().replace("\u2060", "")

    def settle(self):
        """Wait until the page has stopped running and drawing, and check that it did not fail."""
        self.page.wait_for_function(
            """() => {
                const app = document.querySelector('[data-testid=stApp]');
                const busy = app?.dataset.testScriptState !== 'notRunning'
                    || document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
                    || [...document.querySelectorAll('[data-testid=stPlotlyChart]')].some(
                        chart => chart.offsetParent && !chart.querySelector('.main-svg'));
                if (busy || !window.quietSince) window.quietSince = performance.now();
                const quiet = performance.now() - window.quietSince > 500;
                if (quiet) window.quietSince = 0;
                return quiet;
            }""",
            timeout=PATIENCE,
            polling=50,
        )
        assert self.page.get_by_test_id("stException").count() == 0, self.text
        assert self.page.get_by_text("Something went wrong in Playlens").count() == 0
        return self

    def shows(self, text):
        if text not in self.main.text_content():
            self.settle()
        expect(self.main).to_contain_text(text)
        return self.settle()

    def link(self, title):
        links = self.page.get_by_test_id("stSidebarNavLink")
        return links.filter(has=self.page.get_by_text(title, exact=True))

    @property
    def menu(self):
        return self.page.locator("[data-testid=stSidebarNavLink] p").all_inner_texts()

    def research(self, on=True):
        """Show the research pages in the menu, or hide them."""
        if self.page.get_by_label("Research pages").is_checked() != on:
            self.page.get_by_text("Research pages", exact=True).click()
            self.settle()
        return self

    def swipe(self, x, y, distance):
        """Draw a finger up or down the screen."""
        touches = self.context.new_cdp_session(self.page)
        points = [{"x": x, "y": y + distance * step / 10} for step in range(11)]
        kinds = ["touchStart", *["touchMove"] * 10]
        for kind, point in zip(kinds, points, strict=True):
            touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
            self.page.wait_for_timeout(30)
        self.page.wait_for_timeout(200)  # a finger that has come to rest does not fling the page
        touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return self.settle()

    def go(self, title):
        """Open a page from the menu, after turning on the research pages if it is one."""
        if not self.link(title).count():
            self.research()
        self.link(title).click()
        heading = "Playlens" if title == "Start" else title
        self.main.get_by_role("heading", name=heading, level=1).wait_for()
        return self.settle()

    def click(self, name, role="button", nth=0):
        ending = re.compile(rf"(^|\s){re.escape(name)}$")
        self.page.get_by_role(role, name=ending).nth(nth).click()
        return self.settle()

    def choose(self, label, option):
        """Pick from a select box or a multiselect."""
        box = self.main.get_by_role("combobox", name=re.compile(rf"{re.escape(label)}$")).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.keyboard.press("Escape")
        return self.settle()

    def nudge(self, label, key="ArrowRight", times=1):
        """Move a slider with the keyboard."""
        for _ in range(times):
            self.main.get_by_role("slider", name=label).first.press(key)
        return self.settle()

    def upload(self, *paths, nth=0):
        self.main.locator("input[type=file]").nth(nth).set_input_files([str(p) for p in paths])
        self.page.wait_for_timeout(500)
        return self.settle()

    def download(self, name):
        with self.page.expect_download(timeout=PATIENCE) as started:
            self.page.get_by_role("button", name=name).click()
        return Path(started.value.path()).read_bytes()

    def figures(self):
        """The traces and layout of each chart, as the browser has them."""
        return self.page.evaluate(
            """() => [...document.querySelectorAll('.js-plotly-plot')].map(
                plot => JSON.parse(JSON.stringify({data: plot.data, layout: plot.layout})))"""
        )

    def click_at(self, locator, dx=0.5, dy=0.5):
        """Click with the mouse, as charts and tables need."""
        locator.scroll_into_view_if_needed()
        box = locator.bounding_box()
        x, y = box["x"] + dx * box["width"], box["y"] + dy * box["height"]
        self.page.mouse.move(x, y, steps=3)
        self.page.wait_for_timeout(200)
        self.page.mouse.click(x, y, delay=50)
        return self.settle()

    def screenshot(self, path):
        """The whole page, however long."""
        size = self.page.viewport_size
        tall = self.page.evaluate("document.querySelector('[data-testid=stMain]').scrollHeight")
        self.page.set_viewport_size({**size, "height": min(tall, 3000)})
        self.settle().page.screenshot(path=path)
        self.page.set_viewport_size(size)
