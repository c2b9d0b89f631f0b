"""The teacher's work by keyboard alone, by touch on a phone, and as a screen reader gets it."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

FOCUSED = "(document.activeElement.getAttribute('aria-label') || document.activeElement.innerText)"
MOST_TABS = 90
STREAMLITS = ['[data-testid="stSidebar"]', '[data-testid="stHeader"]']


def press(app, name):
    """Tab to the control whose name fits, and press Enter."""
    heading = app.main.get_by_role("heading", level=1).inner_text()
    for _ in range(MOST_TABS):
        app.page.keyboard.press("Tab")
        if app.page.evaluate("document.activeElement.matches('a, button, summary')") and re.search(
            name, app.page.evaluate(FOCUSED)
        ):
            # Passing over a student must not have opened them.
            assert app.main.get_by_role("heading", level=1).inner_text() == heading
            app.page.keyboard.press("Enter")
            return app.settle()
    raise AssertionError(f"{name} cannot be reached by keyboard")


def test_by_keyboard_alone(app):
    press(app.research(False), "Open Beanstalk").shows("See first")
    press(app, r"Sim_028 \(").shows("Sim_028 now uses “Mirrors the bugs”")
    press(app, "Transition map").shows("Click a block")
    press(press(app, "The blocks as a list"), "Counts only: 80 students")
    assert "Counts only, level 1-1: 80 students" in app.page.get_by_role("dialog").inner_text()
    app.page.keyboard.press("Escape")
    press(press(app.settle(), "Multiplies and adds: 11"), r"Sim_\d+").shows("now uses")
    press(app, "Export")
    with app.page.expect_download() as saved:
        press(app, "Download the report")
    assert b"See first" in saved.value.path().read_bytes()


def test_by_touch_on_a_phone(visit, server):
    app = visit(server.link, width=390, height=800, touch=True)

    def go(title):
        app.page.get_by_test_id("stExpandSidebarButton").tap()
        app.link(title).tap()
        app.main.get_by_role("heading", name=title, level=1).wait_for()
        expect(app.settle().link(title)).not_to_be_in_viewport()

    app.page.get_by_role("button", name="Open Beanstalk").tap()
    app.shows("See first")
    assert app.main.evaluate("main => main.scrollWidth <= main.clientWidth")
    reason = app.main.get_by_text("for 87 levels").bounding_box()
    assert 200 < reason["width"] <= 390 - reason["x"]
    app.page.get_by_role("button", name="Sim_021").first.tap()
    assert app.shows("Sim_021 now uses").main.evaluate("m => m.scrollWidth <= m.clientWidth")

    go("Transition map")
    blocks = app.main.locator(".js-plotly-plot").nth(1).locator(".bars").last.locator(".point")
    blocks.nth(2).scroll_into_view_if_needed()
    box, top = blocks.nth(2).bounding_box(), app.main.evaluate("main => main.scrollTop")
    app.swipe(box["x"] + 60, box["y"] + box["height"] / 2, -120)
    assert app.main.evaluate("main => main.scrollTop") > top + 50
    box = blocks.nth(2).bounding_box()
    app.page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert "Mirrors the bugs, level 1-1" in app.settle().page.get_by_role("dialog").inner_text()


@pytest.mark.parametrize("dark", [False, True])
def test_axe_finds_nothing_serious(visit, server, dark):
    app, found = visit(server.link, dark=dark).research(False), []
    for title in ("Start", "Class", "Student", "Transition map", "Strategies", "Export"):
        app.click("Open Beanstalk") if title == "Class" else app.go(title)
        result = Axe().run(app.page, {"exclude": STREAMLITS}).response
        found += [
            (title, fault["id"], node["html"][:200], node["failureSummary"][:300])
            for fault in result["violations"]
            if fault["impact"] in ("serious", "critical")
            for node in fault["nodes"]
        ]
    assert found == []
