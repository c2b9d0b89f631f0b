"""The Detectors page, from its sample and from a real table."""


def test_the_sample_shows_quality_and_flags_in_one_click(app):
    app.go("Detectors").click("Open the simulated sample").shows("What the detectors flag")
    assert "They say nothing about real affect" in app.text
    assert "the observers agreed with" in app.text
    assert "Sim_" not in app.page.url


def test_offtask_runs_from_the_page(app, shared):
    app.go("Detectors").click("Table of clips", "radio").upload(shared / "logs/offtask.csv")
    app.shows("763 labelled clips of 89 students, with 24 features")
    app.click("Build detectors").shows("Plain logistic regression on the same folds")
