import pytest

import analytics as pl
from analytics.samples import sample_file
from analytics.skills import compare_forms, score_skills, trace
from analytics.study.workspace import Workspace
from analytics.ui import skills_network, skills_tracing
from analytics.ui.skills_inputs import NETWORK
from tests.test_pages import opened, visit


def evidence(app):
    return pl.open_study(Workspace(app.session_state["key"]).study_path).evidence


def every_tab(app, part):
    for tab in part.VIEWS:
        app.session_state[f"tabs:{part.AREA}"] = tab
        visit(app, "skills")


@pytest.mark.parametrize("part", [skills_tracing, skills_network])
def test_the_sample_opens_beside_the_users_study(small, part):
    app = opened(small, "skills")
    own = app.session_state["key"]
    if part is skills_network:
        app.segmented_control(key="widget:skills:view").set_value(NETWORK).run()
    app.button(key=f"sample:{part.AREA}").click().run()
    every_tab(app, part)
    assert list(evidence(app)) == [part.AREA]
    assert not pl.open_study(Workspace(own).study_path).evidence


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
    saved = {
        "tracing": trace(*talk).grouped(7),
        "proficiency": score_skills(*(sample_file(f"physics_{name}") for name in names)),
        "reliability": compare_forms(forms),
    }
    app = opened(pl.Study(evidence=saved), "skills")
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
