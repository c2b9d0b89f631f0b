from analytics.samples import teams


def test_a_click_on_a_pattern_shows_it_on_the_timeline(app):
    app.go("Patterns").click("Open the simulated sample").shows(teams.STRONG_HABIT)
    app.main.get_by_text("More in Weak").click()
    app.settle().click_at(app.main.locator(".js-plotly-plot .nsewdrag").first, 0.7, 0.1)
    _, *matched = app.figures()[1]["data"]
    events = [told.split("<br>")[0] for told in matched[0]["hovertext"][:3]]
    assert " → ".join(events) == teams.WEAK_HABIT
    app.click("For a coordinator", "tab").shows("signs of trouble show in")
