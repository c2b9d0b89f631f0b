import io
import re
import zipfile
from itertools import cycle, product

import pandas as pd
import pyarrow.parquet as pq
import pytest

import analytics as pl
from analytics.samples import sample_file, teams
from analytics.sequences import find_patterns, read_activity
from analytics.skills import read_results
from analytics.study.archive import study_bytes
from tests import games
from tests.detectors import made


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
    study = games.holding(**evidence | {"tracing": traced.grouped(k=3)})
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


def test_a_students_code_does_not_depend_on_the_others(named):
    fewer = pl.analyze(games.read(games.planted(prefix="child", students=40)))
    key, some = (pl.with_codes(study)[1].set_index("student")["code"] for study in (named, fewer))
    assert some.drop("child002").equals(key[some.index.drop("child002")])


def test_planted_ids_names_and_dates_survive_nowhere(tmp_path):
    """Every text that a user can supply to any analysis holds an id or a roster name."""
    ids = {f"s{n:03}": f"qx{n}z" for n in range(60)}
    marks = cycle(["qx7z", "QX12Z", "Zebulon", "ottoline quimby", "Quimby"])

    def plant(table, *columns):
        for name in columns:
            distinct = sorted(set(table[name].dropna()) - {""})
            table[name] = table[name].replace({text: f"{text} {next(marks)}" for text in distinct})
        return table

    def of_ours(table, column):
        own = dict(zip(table[column].unique(), ids.values(), strict=False))
        return table[table[column].isin(own)].replace({column: own}).reset_index(drop=True)

    log = plant(games.planted(students=60).replace(ids), "class", "level", "action")
    log["time"] = pd.to_datetime(log["time"].astype(int), unit="s", origin="2024-03-04").astype(str)
    names = [
        "Zebulon Prewitt",
        "Ottoline Quimby",
        *(f"Kid{a}{b} Vane{b}{a}" for a in "abcdef" for b in "ghijklmnop"),
    ]
    pd.DataFrame({"student": ids.values(), "name": names[:60]}).to_csv(
        tmp_path / "qx7z.csv", index=False
    )
    recipe = {"name": "Zebulon's class", "side_tables": [{"key": "student", "keep": "name"}]}
    recipe["labels"] = [{"name": "Like qx7z", "success_at_least": 0.8}, {"name": "Rest"}]
    study = pl.analyze(games.read([log, tmp_path / "qx7z.csv"], **recipe))
    study = study.rename(study.levels[0], 1, "Ottoline's way", "As Prewitt does")

    talk = pd.DataFrame(product(ids.values(), "abc"), columns=["student", "prompt"])
    talk = plant(
        talk.assign(response=[f"r{n % 7 % 3}" for n in range(len(talk))]), "prompt", "response"
    )
    tags = pd.DataFrame(
        {"response": talk["response"].unique(), "tags": [f"Quimby skill.{n}" for n in "123"]}
    )
    trophies = talk.set_axis(["student", "level", "outcome"], axis=1)
    scored = pl.score_skills(read_results(trophies, sorted(trophies["outcome"].unique())))
    work = plant(
        of_ours(teams.simulate()[:3000], "author"),
        "team",
        "action",
        "resource",
        "tool",
        "role",
        "standing",
    )
    clips = of_ours(made.table(), "who").rename(columns={"f3": "near qx7z", "y": "like Zebulon"})
    evidence = {
        "tracing": pl.trace(talk, tags).grouped(2),
        "proficiency": scored,
        "reliability": pl.compare_halves(scored),
        "patterns": find_patterns(read_activity(work), permutations=19),
        "detectors": pl.detect(pl.read_clips(clips, "who", "like Zebulon"), **made.QUICK),
    }
    for kind, value in evidence.items():
        study = study.with_evidence(kind, value, f"For qx7z's {kind}")
    secret = re.compile(r"(?i)qx\d+z|zebulon|ottoline|quimby|prewitt|vane[a-p]{2}|2024-0")
    assert sum(bool(secret.search(text)) for text in everything_in(study)) > 30

    pl.with_codes(study)[0].save(tmp_path / "coded.playlens")
    coded = pl.open_study(tmp_path / "coded.playlens")
    assert [found[0] for text in everything_in(coded) if (found := secret.search(text))] == []
    times = coded.evidence["patterns"].activity.events["time"]
    assert pd.to_datetime(times.max(), unit="s").year == 2001
    sizes = [
        {name: table.shape for name, table in pl.study_tables(s).items()} for s in (study, coded)
    ]
    assert {name for name in sizes[0] if sizes[0][name] != sizes[1][name]} == {"students"}


def test_a_child_who_is_called_like_a_method_breaks_nothing():
    names = dict(
        zip(("s000", "s001", "s002", "s003"), ("rock", "solid", "count", "level"), strict=True)
    )
    study = pl.analyze(games.read(games.planted().replace(names)))
    coded = pl.open_study(io.BytesIO(study_bytes(pl.with_codes(study)[0])))
    assert not set(coded.assignments["student"]) & set(names.values())
    assert coded.clusters["trust"].equals(study.clusters["trust"])
    assert "ROCK" in pl.report(coded, "reviewer")
