"""The real app on loopback, in Chromium."""

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import QUIET, App, Server, chromium_path
from tests.conftest import need


@pytest.fixture(scope="session")
def browser():
    need(chromium_path(), "Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for all tests that need no special one."""
    with Server(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a fresh browser profile at a URL. At the end, none may have asked another host."""
    opened = []

    def open_at(url, **options):
        opened.append(App(browser, url, **options))
        return opened[-1]

    yield open_at
    for app in opened:
        app.close()
    assert [request for app in opened for request in app.outside] == []


@pytest.fixture
def app(visit, server):
    return visit(server.link)
