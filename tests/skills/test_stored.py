"""Skills in study files, exports, reports and figures."""

import io
import zipfile

import pandas as pd
import plotly.graph_objects as go
import pytest

import analytics as pl
from analytics.export.files import csv_files
from analytics.skills import compare_halves, score_skills
from analytics.skills.charts import groups, scores
from analytics.skills.report import proficiency, reliability, tracing
from analytics.study.archive import study_bytes
from analytics.teaching.story import further_facts
from tests import games


@pytest.fixture(scope="module")
def study(made, scored, traced):
    judged = compare_halves(scored).with_tests(made["tests"][1:])
    return games.holding(**{"tracing": traced, "proficiency": scored, "reliability": judged})


def test_a_saved_study_gives_the_same_tables(study, tmp_path):
    study.save(tmp_path / "s.playlens")
    again = pl.open_study(tmp_path / "s.playlens")
    assert csv_files(pl.study_tables(again)) == csv_files(pl.study_tables(study))


def test_codes_leave_no_id_and_change_no_score(study):
    coded, codes = pl.with_codes(study)
    tables, plain = pl.study_tables(coded), pl.study_tables(study)
    assert b"Sim_" not in b"".join(csv_files(tables).values())
    assert "Sim_" not in pl.report(coded, "reviewer")
    with zipfile.ZipFile(io.BytesIO(study_bytes(coded))) as archive:
        for name in archive.namelist():
            data = archive.read(name)
            held = pd.read_parquet(io.BytesIO(data)).to_csv() if data[:4] == b"PAR1" else str(data)
            assert "Sim_" not in held, name
    back = dict(zip(codes["code"], codes["student"], strict=True))
    for name in ("tracing_skills", "tracing_groups", "proficiency_scores", "reliability_scores"):
        decoded = tables[name].assign(student=tables[name]["student"].map(back))
        decoded = decoded.sort_values("student", kind="stable", ignore_index=True)
        pd.testing.assert_frame_equal(decoded, plain[name], check_exact=True)


def test_every_figure_is_valid_and_has_data(study, scored, traced):
    blocks = [
        block
        for module, result in zip(
            (tracing, proficiency, reliability), study.evidence.values(), strict=True
        )
        for block in module.sections(result, "reviewer")[0].blocks
    ]
    [chooser] = [block for block in blocks if hasattr(block, "panels")]
    blocks += [block for panel in chooser.panels[:4] for block in panel.blocks]
    blocks += [scores.course_figure(traced.course("Sim_001"), stacked) for stacked in (False, True)]
    blocks += [scores.margin_figure(scored.scores[:14]), groups.fit_figure(traced.groups)]
    figures = [block for block in blocks if isinstance(block, go.Figure)]
    assert len(figures) == 17
    for figure in figures:
        assert go.Figure(figure.to_dict()).data


def test_users_text_stays_text_in_figures(csv):
    results = csv("r", "student,level,outcome/<b>a,x,1/<b>a,y,0/b,x,0/b,y,1")
    scored = score_skills(results, csv("q", "level,skill/x,<b>s/y,<b>t"))
    study = games.holding(**{"proficiency": scored, "reliability": compare_halves(scored)})
    page = pl.report(study, "reviewer")
    assert "<b>s" not in page.replace("\\u003c", "<").replace("\\u003e", ">").rpartition("<main")[2]
    assert "&lt;b&gt;s" in page


def test_a_students_page_has_their_own_skills(scored, traced):
    for kind, result, table in (
        ("proficiency", scored, scored.scores),
        ("tracing", traced, traced.final),
    ):
        student = table["student"].iloc[0]
        [said] = further_facts(games.holding(**{kind: result}), student).values()
        last = table[table["student"] == student].iloc[-1]
        assert last["skill"] in said[0].partition(f"Most likely {last['mode']}:")[2].split(".")[0]
