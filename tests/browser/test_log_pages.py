"""The Log and Variables pages, from an upload to results."""

import re
import zipfile
from pathlib import Path

from analytics.recipe import Recipe

RECIPES = Path(__file__).parents[2] / "docs" / "recipes"


def tab(app, name):
    return app.click(name, role="tab")


def type_in(app, label, text):
    box = app.main.get_by_label(label, exact=True).first
    box.fill(text)
    box.press("Enter")
    return app.settle()


def downloaded_recipe(app):
    return Recipe.from_toml(tab(app, "Recipe").download("Download the recipe"))


def test_waves_goes_from_upload_to_the_map_and_its_addresses_stay_out(app, server, shared):
    app.go("Log").upload(shared / "logs/waves/WAVES_events_sample.zip")
    app.shows(
        "10,000 rows in the Open Game Data format: 49 students made 665 attempts at 35 levels"
    )
    tab(app, "Attempts").shows("An attempt starts at each BEGIN.0 event.")
    app.click("Analyze").go("Transition map")
    assert app.figures()
    key = app.page.url.split("study=")[1][:32]
    [saved] = (server.home / "studies" / key).rglob("*.playlens")
    with zipfile.ZipFile(saved) as z:
        assert not any(b"192.0.2.1" in z.read(name) for name in z.namelist())


def test_two_physics_playground_files_are_joined_and_take_a_saved_recipe(app, shared):
    app.go("Log").upload(*sorted((shared / "logs/physics-playground-2022").iterdir()))
    app.shows("193 students made 6,828 attempts at 32 levels")
    tab(app, "Rejected rows").shows("455 rows, matches no attempt")
    tab(app, "Level order").shows("The map shows the nth level played.")
    tab(app, "Recipe").upload(RECIPES / "physics-playground-2022.toml", nth=1)
    assert downloaded_recipe(app).labels[0].name == "Trophy"
    app.click("Analyze").go("Transition map")
    assert app.figures()


def test_pisa_gets_its_outcome_and_a_variable_without_a_recipe_file(app, shared):
    app.go("Log").upload(*sorted((shared / "logs/pisa-climate").iterdir()))
    app.shows("1,465 students")
    app.choose("Outcome", "CP025Q01").shows("Say which score counts as solved")
    tab(app, "Outcome").main.get_by_text("A score", exact=True).click()
    type_in(app.settle(), "Lowest score that counts as solved", "2").choose("Values to ignore", "8")
    app.click("Apply to the outcome").shows("732 attempts solved, 728 not, and 5 unknown.")

    tab(app.go("Variables"), "Build").choose("A variable for", "An event that meets conditions")
    before = int(re.search(r"described by (\d+) variables", app.text)[1])
    type_in(app, "Name", "one slider").click("Add a condition")
    for slider in ("top", "central", "bottom"):
        app.choose("Column", f"{slider}_setting")
    app.choose("Test", "is none of").choose("Values", "0")
    app.choose("In how many of these columns", "Exactly 1")
    type_in(app, "At least this many times", "1, 3").shows("This rule makes 2 variables.")
    app.click("Add the rule").shows(f"described by {before + 2} variables")

    rule = downloaded_recipe(app.go("Log")).variables[-1]
    assert (rule.name, rule.times, rule.when[0].exactly) == ("one slider", (1, 3), 1)


def test_a_log_that_cannot_be_read_is_mended_on_the_page(app, tmp_path):
    path = tmp_path / "odd.csv"
    rows = [f"{who},{day},{did}" for who in ("ann", "dev") for day, did in DAYS]
    path.write_text("\n".join(["kiddo,time,action", *rows]))
    app.go("Log").upload(path).shows("Which column says who played?")
    app.go("Variables").click("Answer it on the Log page", role="link")
    app.shows('1. "kiddo", such as ann and dev').click("Choose answer 1")
    app.shows("could be day-first or month-first").shows("1. Day first: 01/02 is 1 February")
    app.main.get_by_role("button", name="Choose answer 1").press("Enter")
    app.shows("starting on 2 January 2024").shows("Attempt 1: run, ![jump](")
    app.shows("2 students made 2 attempts")
    tab(app, "Filters").choose("New filter", "Drop students").click("Add a condition")
    app.main.get_by_role("tabpanel").get_by_role("button", name="Remove").click()
    app.settle().click("Add a condition")
    app.choose("Column", "kiddo").choose("Values", "dev").click("Apply filters")
    app.shows("1 student made 1 attempt")
    type_in(tab(app, "Attempts"), "A new attempt begins after a pause of over (seconds)", "60")
    app.click("Apply to attempts").shows("1 student made 2 attempts")

    app.go("Variables").click("Untick all").shows("8 variables, of which 8 are left out")
    type_in(tab(app, "Labels"), "Label", "Solved").click("Save the labels")
    recipe = downloaded_recipe(app.go("Log"))
    assert (recipe.dates, recipe.labels[0].name) == ("day-first", "Solved")


DAYS = (("01/02/2024 10:00", "![jump](http://example.invalid/x.png)"), ("02/01/2024 10:00", "run"))
