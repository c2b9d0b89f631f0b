"""Names that look like markup stay text. The `visit` fixture fails on any outside request."""

import io
import zipfile

import pandas as pd

from analytics.ui.students import EVERYONE
from tests import games

NAMES = ["=1+1", "<b>x</b>", "![a](b)", "<img src=x> www.a.example :smile: $x$ -> </script>"]
MARKUP = "[data-testid=stMain], [role=dialog], body > section"


def check(app):
    rendered = app.page.locator(MARKUP).locator("img, a[href*='a.example'], .katex, em")
    assert rendered.count() == 0
    bold = app.page.locator("b, strong, tspan[style*=bold]").all_text_contents()
    assert "x" not in bold
    assert "😄" not in app.page.inner_text("body")


def test_names_stay_text_on_every_page_and_in_every_export(app, visit, tmp_path):
    log = games.planted(levels=NAMES)
    log["action"] = log["action"].replace(dict(zip("abdg", NAMES, strict=True)))
    log["student"] = log["student"].replace({f"s00{n}": name for n, name in enumerate(NAMES)})
    log["class"] = log["class"].replace({"Room A": NAMES[1], "Room B": NAMES[2]})
    log.to_csv(tmp_path / "![a](b).csv", index=False)
    app.click("Upload a log").upload(tmp_path / "![a](b).csv")
    app.click("Analyze").go("Transition map").shows("Click a block")
    assert {"=1+1", "<b>x</b>"} <= set(app.main.locator(".xtick").all_text_contents())
    app.click_at(app.main.locator(".js-plotly-plot .bars .point").last)
    check(app)
    app.page.keyboard.press("Escape")
    app.settle().choose("Students", NAMES[1]).choose("Compare with", NAMES[2])
    app.choose("Follow students", NAMES[1])
    for level in NAMES[1:]:
        app.go("Profiles").choose("Level", level).shows(f"Students played level {level} in")
        assert NAMES[1] in app.text
        check(app)
    for title in app.page.locator("[data-testid=stSidebarNavLink] p").all_inner_texts():
        check(app.go(title))

    app.go("Export").choose("Class", EVERYONE)
    tables = zipfile.ZipFile(io.BytesIO(app.download("CSV tables")))
    for name in tables.namelist():
        cells = pd.read_csv(tables.open(name), dtype=str).stack().dropna()
        assert not cells.astype(str).str.startswith("=").any(), name
    book = pd.read_excel(io.BytesIO(app.download("Excel workbook")), engine="calamine", dtype=str)
    assert set(book["level"]) == set(NAMES) < set(book["student"])
    for edition in ("Teacher", "Reviewer"):
        page = app.click(edition, "radio").download("Download the report")
        (tmp_path / "report.html").write_bytes(page)
        report = visit((tmp_path / "report.html").as_uri())
        report.page.locator("article .main-svg").first.wait_for()
        assert report.page.locator("select").first.locator("option").all_text_contents() == NAMES
        check(report)
