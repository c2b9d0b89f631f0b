import io
import zipfile

import pandas as pd
import pyarrow.parquet as pq
import pytest

import analytics as pl
from analytics.samples import sample_file
from analytics.study.archive import study_bytes
from tests import games


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    folder, log = tmp_path_factory.mktemp("named"), games.planted(prefix="child")
    ids = [*log["student"].unique()[1:], "child_unmatched"]
    side = pd.DataFrame({"student": ids, "name": [f"child name {n}" for n in range(len(ids))]})
    side["number"] = [0, 0, *range(80_000, 80_000 + len(ids) - 2)]
    side.assign(score=[n % 7 for n in range(len(ids))]).to_csv(
        folder / "child side.csv", index=False
    )
    log.to_csv(folder / "child001 and friends.csv", index=False)
    recipe = {
        "filters": [{"do": "drop students", "when": {"column": "student", "one_of": "child002"}}],
        "side_tables": [{"key": "student", "keep": ["name", "number", "score"]}],
    }
    return pl.analyze(games.read(sorted(folder.iterdir()), **recipe))


def everything_in(study):
    with zipfile.ZipFile(io.BytesIO(study_bytes(study))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    texts = [
        str(pq.read_table(io.BytesIO(raw)).to_pydict()) if "parquet" in name else raw.decode()
        for name, raw in members.items()
    ]
    tables = [table.to_csv() for table in pl.study_tables(study).values()]
    reports = [pl.report(study, edition) for edition in ("teacher", "reviewer")]
    return [*texts, *tables, *(page[: page.index("<script>")] for page in reports)]


def test_codes_leave_no_id_anywhere(named):
    assert any("child" in text for text in everything_in(named))
    coded = pl.with_codes(named)[0]
    assert [text for text in everything_in(coded) if "child" in text] == []
    assert list(coded.attempts.students) == ["group", "score"]


def test_codes_change_no_result_and_the_key_leads_back(named):
    coded, key = pl.with_codes(named)
    back = coded.assignments.astype({"student": str})
    back["student"] = back["student"].map(key.set_index("code")["student"])
    back = back.sort_values("student", kind="stable", ignore_index=True)
    pd.testing.assert_frame_equal(back, named.assignments.astype({"student": str}))
    assert not key["code"].is_monotonic_increasing
    assert key.equals(pl.with_codes(named)[1])


def test_a_reviewer_can_repeat_a_coded_study(named):
    coded = pl.with_codes(named)[0]
    assert pl.analyze(coded).assignments.equals(coded.assignments)


def test_evidence_keeps_its_results_and_its_row_order_gives_no_id_away():
    files = [f"physics_{name}" for name in ("results_simulated.csv.gz", "levels_simulated.csv")]
    scored = pl.score_skills(*map(sample_file, files))
    traced = pl.trace(
        *map(sample_file, ["dialogue_simulated.csv.gz", "dialogue_tags_simulated.csv"])
    )
    evidence = {"proficiency": scored, "reliability": pl.compare_halves(scored)}
    study = pl.Study(evidence=evidence | {"tracing": traced.grouped(k=3)})
    coded, key = pl.with_codes(study)
    assert coded.evidence["proficiency"].results.rows["student"].is_monotonic_increasing
    assert coded.evidence["tracing"].responses.rows["student"].is_monotonic_increasing
    originals = pl.study_tables(study)
    for name, table in pl.study_tables(coded).items():
        if "student" in table and len(table):
            assert table["student"].is_monotonic_increasing, name
            back = table.assign(student=table["student"].map(key.set_index("code")["student"]))
            tables = (
                t.astype({"student": str}).sort_values("student", kind="stable", ignore_index=True)
                for t in (back, originals[name])
            )
            pd.testing.assert_frame_equal(*tables, obj=name)
