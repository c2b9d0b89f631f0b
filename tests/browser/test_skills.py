"""The Skills and Reliability pages."""

import pandas as pd

from analytics.skills import trace


def test_the_physics_playground_files_give_the_published_values(app, shared):
    app.go("Reliability").upload(*(shared / "logs/physics-playground-2019").glob("*.csv"))
    for said in ("correlate at 0.229", "correlation of 0.220", "kappa 0.0544", "kappa 0.0501"):
        app.shows(said)
    for skill, forms, tests in (
        ("ForceAndMotion", "0.135", "0.153"),
        ("LinearMomentum", "0.080", "0.061"),
        ("Energy", "0.456", "0.223"),
        ("Torque", "0.139", "0.174"),
    ):
        app.choose("Skill", skill).shows(f"correlate at {forms}").shows(f"correlation of {tests}")


def test_tagging_a_response_on_the_page(app, tmp_path):
    (log := tmp_path / "log.csv").write_text("student,prompt,response\nann,a,1\nann,b,2\nbo,a,2\n")
    app.go("Skills").upload(log).shows("type tags below")
    grid = app.main.get_by_test_id("stDataFrame").first
    app.click_at(grid, 0.8, 0.19)
    app.page.keyboard.press("Enter")
    app.page.get_by_test_id("portal").locator("textarea").fill("Listening.3")
    app.page.keyboard.press("Enter")
    app.settle().click("Apply").shows("On Listening, 50% of games are most likely High")
    app.page.reload()
    app.shows("No tag for 2 responses")


def test_the_labels_switch_leaves_an_imported_tracing_whole(app, small, tmp_path):
    responses = pd.DataFrame({"student": list("abcd"), "prompt": "p", "response": list("xxxy")})
    tags = pd.DataFrame({"response": ["x", "y"], "tags": ["Listening.3", "Listening.1"]})
    small.with_evidence("tracing", trace(responses, tags)).save(tmp_path / "a.playlens")
    traced = "On Listening, 75% of games are most likely High"
    app.upload(tmp_path / "a.playlens").go("Skills").shows(traced)
    app.main.get_by_text("Files and settings", exact=True).click()
    for said in ("On Mastery", traced):
        app.main.get_by_text("cluster labels as the responses").click()
        app.shows(said)
    app.click("One student", "tab").choose("Student", "d").shows("Most likely Low: Listening")
