"""Small simulated logs, after the formats' specifications and the ways that files go wrong."""

import json
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
import rdata

from analytics.errors import InputError
from analytics.logs import Question, parse_times, read_log, read_table
from tests.logs.samples import counts, rows, simulated, write

FOLDER = Path(__file__).parent / "simulated"
EXPECTED = {  # students, levels, attempts, solved
    "xapi-completed.json": (2, 1, 2, 1),
    "xapi-parent.json": (2, 2, 4, 2),
    "xapi-sg.json": (2, 2, 4, 2),
    "xapi-last-part.json": (2, 4, 8, 4),
    "xapi-registration.json": (2, 1, 6, 2),
    "xapi-homepage.json": (4, 1, 4, 2),
    "xapi-voided.json": (2, 1, 2, 0),
    "xapi-more.json": (2, 1, 2, 2),
    "xapi-group.json": (3, 1, 3, 3),
    "progsnap-tests.csv": (2, 1, 2, 0),
    "datashop-steps.txt": (4, 4, 16, 0),
    "ogd-player-id.tsv": (2, 2, 4, 4),
    "moodle.json": (3, 3, 9, 0),
    "moodle-german.csv": (3, 3, 9, 0),
    "assistments-scaffold.csv": (2, 1, 2, 0),
    "firebase.jsonl": (3, 2, 12, 6),
    "spss.sav": (60, 1, 60, 0),
    "events.xes": (4, 1, 4, 0),
    "spanish-pm.csv": (3, 2, 12, 6),
    "clock-goes-back.csv": (3, 2, 12, 6),
    "repeated-rows.csv": (3, 2, 12, 6),
    "no-attempt-column.csv": (28, 8, 351, 183),
    "gradebook.csv": (20, 1, 20, 0),
    "one-bad-byte.csv.gz": (3, 1, 3, 0),
    "merged-cells.xlsx": (3, 2, 6, 3),
    "lock-file.zip": (2, 1, 2, 1),
    "float16.parquet": (2, 1, 2, 0),
}
NOTED = {
    "xapi-more.json": "one page",
    "xapi-voided.json": "voided",
    "repeated-rows.csv": "12 rows rejected",
    "clock-goes-back.csv": "goes back an hour",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_counts_with_no_options_and_again_from_the_recipe(name):
    log = read_log(FOLDER / name)
    assert counts(log) == EXPECTED[name]
    assert name not in NOTED or NOTED[name] in " ".join(log.warnings)
    pd.testing.assert_frame_equal(read_log(FOLDER / name, log.recipe).events, log.events)


def test_a_serious_games_parts_are_actions():
    log = read_log(FOLDER / "xapi-sg.json")
    assert {"guard", "key"} <= set(log.column("part"))


def test_every_row_of_moodles_json_is_read():
    assert len(read_log(FOLDER / "moodle.json").events) == 18


def test_moodles_dates_are_asked_and_order_the_levels():
    with pytest.raises(Question, match="day-first or month-first"):
        read_log(FOLDER / "moodle-us.csv")
    log = read_log(FOLDER / "moodle-us.csv", answers={"dates": "month-first"})
    assert [level.split()[-2] for level in log.events["level"].unique()] == ["Z", "M", "A"]


def test_a_problem_is_solved_only_if_no_step_was_wrong_and_that_is_said():
    steps = {"all right": "111", "slipped": "101", "ended badly": "110", "hinted": "h11"}
    words = {"1": "CORRECT", "0": "INCORRECT", "h": "HINT"}
    lines = [
        f"{student},2024-01-31 09:00:0{n},P1,1,step {n},cell,enter,{words[mark]}"
        for student, marks in steps.items()
        for n, mark in enumerate(marks)
    ]
    header = "Anon Student Id,Time,Problem Name,Problem View,Step Name,Selection,Action,Outcome"
    log = read_log(rows(header, *lines))
    assert list(log.students.index[log.outcomes == 1]) == ["all right"]
    assert "only if no step was wrong" in " ".join(log.warnings)


def test_a_roster_is_joined_on_its_game_id_and_not_its_row_number():
    log = read_log(FOLDER / "roster")
    roster = pd.read_csv(FOLDER / "roster/roster.csv", dtype=str).set_index("Game ID")
    assert log.students["group"].to_dict() == roster["Class"].to_dict()
    assert log.proposals["group"].sureness != "sure"


def test_rows_with_unquoted_commas_are_rejected_and_the_header_stays(tmp_path):
    said = ["no, not this, that" if n % 10 == 3 else "done" for n in range(100)]
    lines = [f"s{n // 10},{n % 10},1,{text}" for n, text in enumerate(said)]
    log = read_log(write(tmp_path, "\n".join(["student,level,correct,said", *lines])))
    assert log.rejected["line"].tolist() == list(range(5, 102, 10))
    assert counts(log) == (10, 9, 90, 90)


def test_a_pdf_is_not_a_table(tmp_path):
    with pytest.raises(InputError, match="is a PDF, not a table"):
        read_log(write(tmp_path, b"%PDF-1.7\n" + bytes(range(128, 256)) * 9, "marks.pdf"))


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-14 09:30:00 JST", "2024-03-14 00:30"),
        ("14/03/2024 01:30:00 p. m.", "2024-03-14 13:30"),
        ("14 mars 2024 09:30", "2024-03-14 09:30"),
        ("Donnerstag, 14. März 2024, 09:30", "2024-03-14 09:30"),
        ("2024年3月14日 午後1:30", "2024-03-14 13:30"),
        ("2024-03-14 01:30:00 zorp", None),
    ],
)
def test_a_time_is_understood_wholly_or_not_at_all(text, moment):
    found = pd.to_datetime(parse_times([text]), unit="s")
    assert found.tolist() == pd.to_datetime([moment]).tolist()


def test_times_that_cannot_be_read_are_asked_about():
    frame = simulated().sample(frac=1, random_state=0).drop(columns="attempt")
    frame["time"] = frame["time"].astype(str) + " zorp"
    with pytest.raises(Question, match=r"zorp.*cannot be read"):
        read_log(frame)


TEXTS = ("student", "level", "time", "action", "outcome")
WRITERS = {
    "log.sav": pyreadstat.write_sav,
    "log.dta": pyreadstat.write_dta,
    "log.rds": lambda frame, path: rdata.write_rds(path, frame),
    "log.rda": lambda frame, path: rdata.write_rda(path, {"plays": frame}),
}


@pytest.mark.parametrize("name", WRITERS)
def test_statistical_files_read_as_their_table_does(name, tmp_path):
    frame = simulated().astype({"time": str}).astype(dict.fromkeys(TEXTS, object))
    WRITERS[name](frame, str(tmp_path / name))
    pd.testing.assert_frame_equal(read_log(tmp_path / name).events, read_log(frame).events)
    whole = (tmp_path / name).read_bytes()
    with pytest.raises(InputError, match=name):
        read_log(write(tmp_path, whole[: len(whole) // 4], name))


def test_python_literals_are_parsed_and_never_run(tmp_path):
    mark = tmp_path / "ran"
    cells = [repr({"level": n, "won": n == 1, "note": None}) for n in range(9)]
    cells.append(f"{{'level': open({str(mark)!r}, 'w')}}")
    table = read_table(pd.DataFrame({"data": cells})).unfolded
    assert table.frame["data.level"].tolist() == [*map(str, range(9)), ""]
    assert not mark.exists()


def test_another_export_names_its_levels_and_verbs_alike(tmp_path):
    first = read_log(FOLDER / "xapi-last-part.json")
    statements = json.loads((FOLDER / "xapi-last-part.json").read_text())
    statements = [each for each in statements if "world1" in json.dumps(each)]
    statements[0]["verb"]["id"] = "https://other.example/verbs/attempted"
    log = read_log(write(tmp_path, json.dumps(statements), "next.json"), first.recipe)
    assert set(log.events["level"]) == {"world1/level1", "world1/level2"}
    assert set(log.events["action"]) == set(first.events["action"])


def test_verbs_and_levels_get_short_names_that_stay_apart():
    levels = ["https://g.example/w1/cave", "https://g.example/w2/cave"]
    verbs = ["https://g.example/verbs/moved", json.dumps(["https://g.example/verbs/asked"])]
    lines = [(s, level, verb) for s in "ab" for level in levels for verb in verbs]
    log = read_log(frame := pd.DataFrame(lines, columns=["student", "level", "action"]))
    assert set(log.events["level"]) == {"w1/cave", "w2/cave"}
    assert set(log.events["action"]) == {"moved", "asked"}
    assert set(read_log(frame.head(2), log.recipe).events["level"]) == {"w1/cave"}
