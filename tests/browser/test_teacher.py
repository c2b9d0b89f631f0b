"""A teacher's way through a study, and the links that show one class."""

import re

import analytics as pl
from tests.browser.driver import Server
from tests.classes import two_weeks
from tests.teaching.test_lesson import JARGON

SHORT_MENU = ["Start", "Class", "Student", "Transition map", "Strategies", "Export"]


def test_from_two_files_to_named_groups_and_on_to_next_week(visit, tmp_path):
    played = two_weeks()
    week_1, week_2, roster = played.saved(tmp_path)
    with Server(tmp_path / "home") as server:
        app = visit(server.link)
        assert app.menu == SHORT_MENU
        app.click("Upload a log").upload(week_1, roster).click("Analyze").shows("Of 28 students")
        titles = app.main.locator("h3.card").evaluate_all("h => h.map(e => e.childNodes[1].data)")
        assert len(titles) == 3
        assert set(re.findall(r"Pupil \w\w", app.text)) == set(played.roster["Name"])
        assert not re.search(r"\b10\d\d\b", app.text)

        app.main.get_by_text("Add next week's export").click()
        app.upload(week_2).shows("Since last time, 4 moved on and 1 slipped back.")
        moves = [line for line in app.text.splitlines() if line.startswith(("↑", "↓"))]
        assert set(re.findall(r"Pupil \w\w", " ".join(moves))) == played.named(played.movers)
        assert all(title.strip() in app.text for title in titles)
        app.click("Undo: Take in the new files").shows("out of date").click("Undo: Add week 2.csv")
        app.click("Redo: Add week 2.csv").click("Redo: Take in the new files").shows("Since last")

        app.go("Tune")
        assert "Tune" in visit(server.link).menu


def test_from_the_sample_to_a_student_and_the_report(app, visit, tmp_path):
    app.click("Open Beanstalk").research(False).shows("16 now use “Multiplies and adds”")
    app.click("Sim_021").shows("Sim_021 now uses “Counts only”, and has for 87 levels.")
    assert "Sim_" not in app.page.url
    app.page.go_back()
    app.shows("See first")
    for title in SHORT_MENU[1:]:
        assert re.findall(JARGON, app.go(title).text) == [], title

    app.go("Transition map").choose("Students", "Class 1").choose("Follow students", "Sim_001")
    app.click_at(app.main.locator(".js-plotly-plot").nth(1).locator(".scatterlayer .point").first)
    dialog = app.page.get_by_role("dialog")
    assert "Counts only, level 1-1" in dialog.inner_text()
    assert "Sim_001" in dialog.inner_text()
    app.page.keyboard.press("Escape")
    ribbons = [t["fillcolor"] for t in app.settle().figures()[1]["data"] if "fillcolor" in t]
    assert all(colour.endswith(",0.3)") for colour in ribbons)

    (tmp_path / "report.html").write_bytes(app.go("Export").download("Download the report"))
    report = visit((tmp_path / "report.html").as_uri())
    report.page.locator(".heatmaplayer image").first.wait_for()
    shown = set(re.findall(r"Sim_(\d+)", report.page.inner_text("body")))
    assert shown == {f"{n:03}" for n in range(1, 29)}
    with report.page.expect_download() as saved:
        report.page.get_by_role("button", name="SVG").first.click()
    assert saved.value.path().read_bytes().startswith(b"<svg")


def test_a_class_link_shows_no_other_class_and_a_wrong_key_nothing(visit, tmp_path):
    played = two_weeks(students=26)
    played.roster["Class"] = ["Room A", "Room B"] * 13
    week, _, roster = played.saved(tmp_path)
    pl.analyze(pl.read_log([week, roster]), k_max=3).save(tmp_path / "a.playlens")
    words = (tmp_path / "a.playlens", "--read-only", "--host", "127.0.0.1")
    with Server(tmp_path / "home", *words) as server:
        links = dict(re.findall(r"(Room .): (\S+)", server.printed))
        app, sent = visit(links["Room A"]), []
        app.page.on("websocket", lambda socket: socket.on("framereceived", sent.append))
        app.page.reload()
        assert app.shows("Of 13 students").menu == SHORT_MENU[1:]
        for title in ("Profiles", *SHORT_MENU[1:]):
            app.go(title)
        assert "CSV" not in app.text
        report = app.download("Download the report")
        own = played.roster.query("Class == 'Room A'")
        for received in (b" ".join(sent), report[: report.index(b"<script>")]):
            assert set(re.findall(r"Pupil \w\w", received.decode("latin-1"))) == set(own["Name"])
            assert b"Room B" not in received

        tab = app.context.new_page()
        tab.goto(app.link("Student").get_attribute("href"))
        tab.get_by_text("Pupil AA now uses").wait_for()

        key = links["Room A"].split("=")[1]
        for ending in (f"/?class={key[:-1]}", "/?class=%C3%A9", "/student?class=Room+B"):
            refused = visit(server.url + ending).shows("This link opens nothing")
            assert refused.figures() == []


def test_the_balance_scale_from_upload_to_a_map_of_its_rules(app, shared):
    app.click("Upload a log").upload(shared / "logs/balance-scale/balance8.csv").click("Analyze")
    app.shows("now use “Wrong on cdc and dc”").go("Transition map")
    bands = [note["text"] for note in app.figures()[0]["layout"]["annotations"]]
    assert sum("ight on" in band or "rong on" in band for band in bands) == 4
