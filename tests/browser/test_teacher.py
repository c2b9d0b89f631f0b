"""A teacher's way through a study, and the links that show one class."""

import re

from tests.browser.driver import Server


def test_from_the_sample_to_a_student_and_the_report(app, visit, tmp_path):
    app.click("Open Beanstalk").shows("Many drop at level 4-1")
    app.choose("Students", "Class 1").shows("of 28 students")
    app.click_at(app.main.locator(".js-plotly-plot").nth(1).locator(".bars .point").first)
    dialog = app.page.get_by_role("dialog")
    assert "Correct, level 1-1" in dialog.inner_text()
    assert "Went to" in dialog.inner_text()
    first = dialog.get_by_role("gridcell", include_hidden=True).first.text_content()
    table = dialog.get_by_test_id("stDataFrame")
    app.click_at(table, 0.2, 52 / table.bounding_box()["height"]).shows(f"{first} played")
    assert "Sim_" not in app.page.url
    for title in ("Class", "Profiles", "Transition map"):
        assert not re.search(r"(?i)\b(dbi|theta|kappa)\b", app.go(title).text)

    (tmp_path / "report.html").write_bytes(app.go("Export").download("Download the report"))
    report = visit((tmp_path / "report.html").as_uri())
    blocks = report.page.locator(".plot").nth(3).locator(".bars .point")
    blocks.first.scroll_into_view_if_needed()
    blocks.first.click(force=True)
    report.page.locator("article[data-key='2-1'] .heatmaplayer image").first.wait_for()
    shown = set(re.findall(r"Sim_(\d+)", report.page.inner_text("body")))
    assert shown == {f"{n:03}" for n in range(1, 29)}
    with report.page.expect_download() as saved:
        report.page.get_by_role("button", name="SVG").first.click()
    assert saved.value.path().read_bytes().startswith(b"<svg")


def test_a_class_link_shows_no_other_class_and_a_wrong_key_nothing(visit, small, tmp_path):
    small.save(tmp_path / "a.playlens")
    words = (tmp_path / "a.playlens", "--read-only", "--host", "127.0.0.1")
    with Server(tmp_path / "home", *words) as server:
        links = dict(re.findall(r"(Room .): (\S+)", server.printed))
        app, sent = visit(links["Room A"]), []
        app.page.on("websocket", lambda socket: socket.on("framereceived", sent.append))
        app.page.reload()
        app.shows("of 60 students")
        menu = app.page.locator("[data-testid=stSidebarNavLink] p").all_inner_texts()
        assert menu == ["Transition map", "Class", "Student", "Profiles", "Export"]
        for title in menu:
            app.go(title)
        assert "CSV" not in app.text
        report = app.download("Download the report")
        for received in (b" ".join(sent), report[: report.index(b"<script>")]):
            assert {int(n) % 2 for n in re.findall(rb"s(\d{3})", received)} == {0}
            assert b"Room B" not in received

        key = links["Room A"].split("=")[1]
        for ending in ("", f"/?class={key[:-1]}", "/?class=%C3%A9", "/student?class=Room+B"):
            refused = visit(server.url + ending).shows("This link opens nothing")
            assert refused.figures() == []
