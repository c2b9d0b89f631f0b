"""The simulation lab, as a reviewer uses it."""

import io
import re
import zipfile

from playwright.sync_api import expect


def test_one_click_shows_table_20_and_a_cancelled_run_outlives_a_refresh(app):
    app.go("Simulation lab").click("Simulate 60 data sets").shows("Of 60 simulated data sets")
    assert "Fossey (2017)" in app.text
    boxes, table = app.figures()
    assert [box["name"] for box in boxes["data"]][-2:] == ["Latent classes", "Ceiling"]
    assert table["data"][0]["text"][2] == ["100 (100)", "100 (96)", "100 (100)", "100", "100"]
    app.click("Conditions", "tab").shows("After Table 19")
    app.click("Agreement", "tab").shows("neither had recovered the truth")
    app.click("Finding k", "tab").shows("These runs were given the true k")
    saved = zipfile.ZipFile(io.BytesIO(app.download("Download the tables")))
    assert {"simulated_table20.csv", "summary.md"} < set(saved.namelist())

    app.main.get_by_text("All 48 cells").click()
    app.settle().main.get_by_role("button", name="Simulate 960 data sets").click()
    expect(app.main).to_contain_text(re.compile(r"Simulating data sets [1-9]\d of 960"))
    app.click("Cancel")
    app.page.reload()
    app.shows("Go on")
    assert int(re.search(r"Go on: (\d+) left", app.text)[1]) <= 950


def test_can_my_data_be_clustered(app):
    app.click("Open Beanstalk").go("Simulation lab")
    app.main.get_by_text("Can my data be clustered?").click()
    app.settle().choose("Level", "2-9").main.get_by_role("button", name="Simulate").click()
    app.shows("clusters of level 2-9 are real")
    curves = {trace.get("name"): trace for trace in app.figures()[0]["data"]}
    assert curves["k-means"]["y"][0] < curves["k-means"]["y"][-1] <= 1
