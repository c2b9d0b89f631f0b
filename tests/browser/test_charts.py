"""Charts can be read: beside their toolbars, and on paper."""

import re

import numpy as np

import analytics as pl

PRINTED_WIDTH = 1000
WIDTHS = """() => [...document.querySelectorAll('section > figure .plot')].map(
    plot => Math.round(plot.querySelector('.main-svg').getBoundingClientRect().width))"""


def test_no_toolbar_covers_a_legend(visit, server, small, tmp_path):
    small.save(tmp_path / "a.playlens")
    app = visit(server.link, width=1000).upload(tmp_path / "a.playlens")
    for title in ("Tune", "Validation"):
        chart = app.go(title).main.locator(".js-plotly-plot:has(.legend)").first
        legend, toolbar = (chart.locator(part).bounding_box() for part in (".legend", ".modebar"))
        assert legend["x"] + legend["width"] <= toolbar["x"], title


def test_a_report_opened_on_a_phone_prints_its_charts_at_full_width(visit, small, tmp_path):
    (tmp_path / "report.html").write_text(pl.report(small, "teacher"), "utf-8")
    page = visit((tmp_path / "report.html").as_uri(), width=390).page
    page.locator("section > figure .main-svg").first.wait_for()
    on_screen = page.evaluate(WIDTHS)
    # Measured within the event, since the browser prints as soon as that is over.
    page.evaluate(f"addEventListener('beforeprint', () => {{ window.printed = ({WIDTHS})(); }})")
    page.pdf()
    assert set(page.evaluate("window.printed")) == {PRINTED_WIDTH}
    page.wait_for_function(f"wanted => `${{({WIDTHS})()}}` === `${{wanted}}`", arg=on_screen)


def test_primary_buttons_can_be_read_in_the_dark_theme(visit, server):
    button = visit(server.link, dark=True).main.get_by_test_id("stBaseButton-primary").first
    ink, ground = (
        luminance(button.evaluate(f"button => getComputedStyle(button).{part}"))
        for part in ("color", "backgroundColor")
    )
    assert (ink + 0.05) / (ground + 0.05) >= 4.5


def luminance(rgb):
    """Of a CSS colour, as WCAG defines it."""
    shares = np.array(re.findall(r"\d+", rgb)[:3], float) / 255
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]
