import pytest

from analytics.samples import sample_file
from analytics.skills import compare_forms, score_skills, trace
from analytics.ui.skills import network as skills_network
from analytics.ui.skills import tracing as skills_tracing
from analytics.ui.skills.parts import NETWORK
from analytics.workspace import Workspace
from tests import games
from tests.test_pages import click, opened, saved, visit


def evidence(app):
    return saved(app).evidence


def every_tab(app, part):
    for tab in part.VIEWS:
        app.session_state[f"tabs:{part.KIND}"] = tab
        visit(app, "skills")


@pytest.mark.parametrize("part", [skills_tracing, skills_network])
def test_the_sample_opens_beside_the_users_study(small, part):
    app = opened(small, "skills")
    own = app.session_state["key"]
    if part is skills_network:
        app.segmented_control(key="widget:skills:view").set_value(NETWORK).run()
    click(app, "Open the simulated sample")
    every_tab(app, part)
    assert list(evidence(app)) == [part.KIND]
    assert not Workspace(own).head.study.evidence


def test_labels_and_attempts_of_the_open_study(small):
    app = opened(small, "skills")
    app.toggle(key="widget:tracing:labels").set_value(True).run()
    every_tab(app, skills_tracing)
    app.segmented_control(key="widget:skills:view").set_value(NETWORK).run()
    app.toggle(key="widget:proficiency:attempts").set_value(True).run()
    every_tab(app, skills_network)
    visit(app, "reliability")
    assert sorted(evidence(app)) == ["proficiency", "reliability", "tracing"]


def test_a_study_file_is_shown_as_saved_and_can_be_calibrated(tmp_path):
    (forms := tmp_path / "f.csv").write_text("student,x_a,x_b\ns,1,2\nt,2,1\nu,3,3\n")
    names = ("results_simulated.csv.gz", "levels_simulated.csv")
    talk = map(sample_file, ("dialogue_simulated.csv.gz", "dialogue_tags_simulated.csv"))
    stored = {
        "tracing": trace(*talk).grouped(7),
        "proficiency": score_skills(*(sample_file(f"physics_{name}") for name in names)),
        "reliability": compare_forms(forms),
    }
    app = opened(games.holding(**stored), "skills")
    every_tab(app, skills_tracing)
    app.segmented_control(key="widget:skills:view").set_value(NETWORK).run()
    every_tab(app, skills_network)
    app.toggle(key="widget:proficiency:calibrate").set_value(True).run()
    now = evidence(visit(app, "reliability"))
    assert now["tracing"].groups.k == 7
    assert now["proficiency"].calibrated
    assert list(now["reliability"].by_skill) == ["x"]


def test_level_results_uploaded_as_responses_are_one_click_from_their_scores():
    app = opened(None, "skills")
    app.file_uploader[0].upload(
        "r.csv", b"student,level,trophy\na,x,gold\na,y,\nb,x,silver\nb,y,\n"
    )
    next(b for b in app.run().button if b.label == "Score it as level results").click().run()
    assert evidence(app)["proficiency"].margins.shape == (2, 1, 3)


def test_labels_as_responses_leave_an_imported_tracing_whole(small):
    talk = map(sample_file, ("dialogue_simulated.csv.gz", "dialogue_tags_simulated.csv"))
    traced = trace(*talk).grouped(7)
    app = opened(small.with_evidence("tracing", traced), "skills")
    for labels in (True, False):
        app.toggle(key="widget:tracing:labels").set_value(labels).run()
        assert evidence(app)["tracing"].responses.from_labels is labels
    assert [result.name for result in saved(app).results] == [
        "From the study's labels",
        "From responses",
    ]
    assert evidence(app)["tracing"].final.equals(traced.final)
    assert evidence(app)["tracing"].groups.k == 7


def test_undo_takes_back_a_choice_with_its_result_and_a_removed_result_stays_removed(small):
    app = opened(small, "skills")
    app.toggle(key="widget:tracing:labels").set_value(True).run()
    app.toggle(key="widget:tracing:repeats").set_value(False).run()
    assert not evidence(app)["tracing"].repeats
    next(button for button in app.button if button.label.startswith("Undo")).click().run()
    assert evidence(app)["tracing"].repeats and app.toggle(key="widget:tracing:repeats").value
    assert not evidence(click(app, "Remove it").run())
    assert list(evidence(click(app, "Run it"))) == ["tracing"]
