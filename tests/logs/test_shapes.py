"""Logs whose names say nothing, tables that are not one row to an event, and many files."""

import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from analytics.logs import read_log
from analytics.recipe import Recipe
from tests import games
from tests.logs import shapes
from tests.logs.samples import counts, rows, simulated, write


@pytest.mark.parametrize("seed", range(12))
def test_a_generated_shape_is_read_rightly_or_asked_about(seed, tmp_path):
    assert shapes.judged(shapes.shape(seed, tmp_path)) in ("right", "asks")


def game(seed=0):
    """A plain log in which each attempt has a start, moves and a result."""
    events = shapes.play(np.random.default_rng(seed))
    result = events["won"].map({True: "passed", False: "failed"})
    frame = pd.DataFrame(
        {
            "student": "p" + events["student"].astype(str),
            "level": events["level"] + 1,
            "action": "do " + events["kind"].astype(str),
            "time": 1_700_000_000 + events["clock"].round(),
            "outcome": result.where(events["kind"] == "end", ""),
            "age": 8 + events["student"] % 3,
            "glasses": np.where(events["student"] % 2, "yes", "no"),
        }
    )
    attempts = events.drop_duplicates("attempt_id")
    sizes = (attempts["student"].nunique(), attempts["level"].nunique(), len(attempts))
    return frame, (*sizes, attempts["won"].sum())


@pytest.mark.parametrize("seed", range(3))
def test_names_and_the_order_of_rows_and_columns_change_nothing(seed):
    frame, truth = game(seed)
    mixed = frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    log = read_log(mixed.set_axis([f"c{n}" for n in range(frame.shape[1])], axis=1))
    assert counts(log) == truth
    assert {found.sureness for found in log.proposals.values() if found.columns} <= {
        "guess",
        "likely",
    }
    pd.testing.assert_frame_equal(log.events, read_log(frame).events)


def test_a_complete_recipe_reads_next_weeks_export_without_proposing():
    recipe = Recipe.from_toml(read_log(game(0)[0]).recipe.to_toml())
    frame, truth = game(1)
    assert counts(read_log(frame, recipe)) == truth
    one_row_each = read_log(frame.drop_duplicates("student"), recipe)
    assert (one_row_each.recipe, len(one_row_each.students)) == (recipe, truth[0])


def test_what_describes_a_student_is_no_level_action_or_outcome():
    roles = read_log(game()[0].drop(columns=["level", "action", "outcome"])).recipe.roles
    assert (roles.student, roles.level, roles.action, roles.outcome) == (("student",), (), (), ())


def test_the_moves_of_a_good_strategy_are_no_outcome():
    assert read_log(games.planted().drop(columns="outcome")).recipe.roles.outcome == ()


def test_the_student_and_level_may_be_in_a_second_table():
    frame = simulated(students=8)
    visit = frame.groupby(["student", "level", "attempt"]).ngroup()
    frame["visit"] = np.random.default_rng(0).permutation(visit.nunique())[visit] + 1
    visits = frame.drop_duplicates("visit", keep="last").rename(columns={"visit": "id"})
    moves = frame[["visit", "time", "action"]].assign(id=np.arange(1, len(frame) + 1))
    tables = [visits[["id", "student", "level", "outcome"]], moves]
    log = read_log(tables)
    solved = visits[visits["outcome"] == "CORRECT"]["student"].value_counts()
    attempts = log.events.drop_duplicates("attempt_id")[log.outcomes == 1]
    assert attempts["student"].value_counts().to_dict() == solved.to_dict()
    assert counts(read_log(tables, log.recipe)) == counts(log) == (8, 3, 48, solved.sum())


def test_step_numbers_do_not_interleave_attempts_that_share_a_minute():
    visits = [("cave", 1, "00"), ("cave", 2, "00"), ("lake", 1, "00"), ("lake", 2, "01")]
    lines = [
        f"a,{level},{attempt},2024-03-11 09:{minute},{step},move {step}"
        for level, attempt, minute in visits
        for step in (1, 2, 3)
    ]
    events = read_log(rows("student,level,attempt,time,step,action", *lines)).events
    assert events.sort_values("step")["attempt_id"].tolist() == np.repeat(range(4), 3).tolist()


def test_a_column_for_each_level():
    header = "student,age,level1_solved,level1_moves,level2_solved,level2_moves"
    log = read_log(rows(header, "a,9,1,4,0,7", "b,8,0,5,,", "c,9,1,3,1,6"))
    assert counts(log) == (3, 2, 5, 3)
    assert log.column("moves").tolist() == ["4", "7", "5", "3", "6"]


def test_titles_over_repeated_names_are_levels(tmp_path):
    text = ",Level 1,,Level 2,\nstudent,solved,moves,solved,moves\na,1,4,0,7\nb,0,5,0,2\nc,1,3,1,6"
    assert counts(read_log(write(tmp_path, text))) == (3, 2, 6, 3)


@pytest.mark.parametrize("cell", [" ".join, " > ".join, ";".join, repr])
def test_a_sequence_in_each_cell(cell):
    rng = np.random.default_rng(0)
    played = [rng.choice(["up", "down", "hint"], rng.integers(3, 8)).tolist() for _ in range(8)]
    frame = pd.DataFrame({"student": list("aabbccdd"), "level": [1, 2] * 4, "solved": [0, 1] * 4})
    log = read_log(frame.assign(actions=list(map(cell, played))))
    assert log.events["action"].tolist() == [step for steps in played for step in steps]
    assert counts(log) == (4, 2, 8, 4)


@pytest.mark.parametrize("form", ["files", "folder", "zip"])
def test_one_file_for_each_student(form, tmp_path):
    frame, folder = simulated(), tmp_path / "class"
    folder.mkdir()
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for student, own in frame.groupby("student"):
            text = own.drop(columns="student").to_csv(index=False)
            archive.write(write(folder, text, f"{student}.csv"), f"{student}.csv")
    source = {"files": list(folder.iterdir()), "folder": folder, "zip": tmp_path / "class.zip"}
    pd.testing.assert_frame_equal(read_log(source[form]).events, read_log(frame).events)


def test_a_bad_row_among_many_files_keeps_its_file_and_line(tmp_path):
    for n in range(8):
        bad = "x,y\nx,y,z,too,many\n" if n == 5 else ""
        write(tmp_path, f"student,level,correct\ns{n},a,1\n{bad}s{n},b,0", f"part {n}.csv")
    log = read_log(tmp_path)
    assert log.rejected[["file", "line"]].to_numpy().tolist()[-1] == ["part 5.csv", 4]
    assert len(log.events[log.events["level"].isin(["a", "b"])]) == 16


def test_as_many_problems_as_a_tutor_has():
    problem = np.arange(26_688)
    frame = pd.DataFrame({"student": problem % 40, "problem": problem, "correct": problem % 3 // 2})
    assert counts(read_log(frame)) == (40, 26_688, 26_688, 8_896)


def test_reading_a_plain_file_loads_no_heavy_library(tmp_path):
    path = write(tmp_path, "student,level,correct\na,1,1\nb,1,0")
    program = "import sys, analytics.logs as l; l.read_log(sys.argv[1]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    heavy = {"numba", "sklearn", "scipy", "pyreadstat", "rdata", "python_calamine", "babel"}
    assert "analytics.logs" in done.stdout.split()
    assert not heavy & set(done.stdout.split())
