"""Roles and rules proposed for logs with no recipe."""

import json

import numpy as np
import pandas as pd
import pytest

from analytics.coding import code
from analytics.errors import InputError
from analytics.logs import read_log
from tests.logs.samples import assert_same, coded, rows, simulated, to_cluster, write


def test_ids_levels_and_actions_stay_distinct_text(tmp_path):
    students = ["10213407285517229", "10213407285517228", "", "007", "7"]
    lines = [f"{s},{level},{a}" for s in students for level, a in (("2.1", "None"), ("2.10", "NA"))]
    log = read_log(write(tmp_path, "\n".join(["student,level,action", *lines])))
    attempts = code(log)
    assert set(attempts.students.index) == set(students) - {""}
    assert (attempts.levels, to_cluster(attempts)) == (("2.1", "2.10"), ["NA", "None"])
    assert log.rejected.to_numpy().tolist() == [["log.csv", n, "no student"] for n in (6, 7)]
    assert "log.csv: 2 rows rejected (no student), from line 6." in attempts.notes


def test_what_a_spreadsheet_spoiled_is_named():
    log = read_log(rows("student,level,action", "a,9-Feb,x", "a,2-13,y"))
    assert any("9-Feb" in note for note in log.notes)
    with pytest.raises(InputError, match="rounded"):
        read_log(rows("student,action", "1.02134E+16,x", "1.02134E+16,y"))


def test_roles_are_found_by_contents_under_unknown_names():
    frame = simulated().drop(columns="attempt")
    frame["student"] = "p" + frame["student"]
    log = read_log(frame.set_axis(list("edcba"), axis=1))
    found = {role: columns for role, columns in log.recipe.roles if columns}
    assert found == dict(zip(frame.columns, [(name,) for name in "edcba"], strict=True))
    assert {log.proposals[role].sureness for role in found} <= {"guess", "likely"}


def test_a_row_id_is_not_the_student_and_time_taken_is_not_a_clock():
    frame = simulated().rename(columns={"student": "x"})
    taken = np.random.default_rng(0).random(len(frame)) * 30
    log = read_log(frame.assign(x="p" + frame["x"], id=frame.index, time=taken))
    assert (log.recipe.roles.student, log.recipe.roles.time) == (("x",), ())
    assert 'The student is taken to be "x". That is a guess, so check it.' in log.notes


def test_ids_that_restart_in_each_class_are_not_merged():
    lines = [f"{room},{n},{action}" for room in "AB" for n in (1, 2, 3) for action in "xy"]
    attempts = coded(rows("class,student,action", *lines))
    assert attempts.students["group"].to_dict() == {
        f"{r} / {n}": r for r in "AB" for n in (1, 2, 3)
    }


def test_a_table_of_attempts_offers_only_behaviour_as_variables():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "record_id": range(60),
            "student": np.repeat(list("abcdef"), 10),
            "time": rng.random(60) * 100,
            "score": rng.integers(100, size=60),
            "email": [f"{n % 6}@example.org" for n in range(60)],
            "solved": rng.integers(2, size=60),
            "used_hint": rng.choice(["yes", "no"], 60),
            "tool": rng.choice(["ramp", "lever"], 60),
            "moves": rng.integers(20, size=60),
        }
    )
    attempts = coded(frame)
    numeric = {variable.name: variable.numeric for variable in attempts.variables}
    assert numeric == {"moves": True, "tool: lever": False, "tool: ramp": False, "used_hint": False}
    assert attempts.table["outcome"].tolist() == frame["solved"].tolist()


def test_free_text_as_the_action_gets_a_message():
    frame = simulated().assign(said=lambda frame: "I think " + frame.index.astype(str))
    with pytest.raises(InputError, match="108 different values in 108 events"):
        coded(frame, action="said")


def test_a_misspelt_role_names_the_nearest_column():
    with pytest.raises(InputError, match=r'no column "levl".*nearest is "level"'):
        read_log(simulated(), level="levl")


def test_a_complete_recipe_proposes_nothing_and_changes_nothing():
    log = read_log(simulated())
    again = read_log(simulated(), log.recipe)
    assert {proposal.sureness for proposal in again.proposals.values()} == {"given"}
    assert_same(code(log), code(again))


def test_old_datashop_headers_samples_and_equal_problem_names():
    header = (
        "Sample Name,Transaction Id,Anon Student Id,Time,Level(Unit),Problem Name,Action,Outcome"
    )
    lines = [
        f"{sample},t{n},s,2012-01-01 10:00:0{n},{unit},P1,act{n},CORRECT"
        for sample in ("All", "Some")
        for n, unit in enumerate(["u1", "u2"])
    ]
    log = read_log(rows(header, *lines))
    assert (log.format, code(log).levels) == ("DataShop", ("u1 / P1", "u2 / P1"))
    assert list(log.rejected["reason"]) == ["a copy of an earlier event"] * 2


def test_progsnap2():
    header = "SubjectID,EventType,EventID,ProblemID,Order,Score"
    lines = ["s,Run.Program,9,p,10,1.0", "s,Compile,8,p,9,", "t,Run.Program,7,p,3,0.5"]
    log = read_log(rows(header, *lines))
    assert (log.format, code(log).table["outcome"].tolist()) == ("ProgSnap2", [1, 0])
    assert list(log.events["action"][:2]) == ["Compile", "Run.Program"]


def test_assistments_counts_a_row_once_for_all_its_skills():
    header = "order_id,user_id,problem_id,correct,attempt_count,first_action,skill"
    log = read_log(rows(header, "5,u,70,1,1,0,a", "5,u,70,1,1,0,b", "4,u,71,0,2,1,a"))
    attempts = code(log)
    assert (log.format, attempts.levels) == ("ASSISTments", ("71", "70"))
    assert attempts.table["outcome"].tolist() == [0, 1]


def test_xapi_actors_may_be_identified_in_different_ways(tmp_path):
    actors = [{"mbox": "mailto:a@example.org"}, {"account": {"name": "b"}}, {"name": "c"}]
    statements = [
        {"actor": actor, "verb": {"id": f"http://v/{verb}"}, "object": {"id": "http://g/one"}}
        for actor in actors
        for verb in ("tried", "used")
    ]
    attempts = coded(write(tmp_path, json.dumps({"statements": statements})))
    assert (len(attempts.students), to_cluster(attempts)) == (3, ["tried", "used"])
