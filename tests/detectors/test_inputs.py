"""Logs, observations and tables of clips as people save and type them."""

import pandas as pd
import pytest

import analytics as pl
from analytics.detectors import detect, observed_clips, read_clips
from analytics.detectors.actions import read_actions
from analytics.errors import InputError
from analytics.samples import sample_file, tutor
from tests.detectors import made


def first_students(name):
    table = pd.read_csv(sample_file(name), dtype=str, keep_default_na=False)
    return table[table["Student"] <= "Sim_012"]


@pytest.fixture
def events():
    return first_students("tutor_simulated.csv")


@pytest.fixture
def seen():
    return first_students(tutor.OBSERVATIONS)


def test_a_clock_without_seconds_is_named(events, seen):
    with pytest.raises(InputError, match="no seconds"):
        observed_clips(pl.read_log(events.assign(Time=events["Time"].str[:-3])), seen)
    log = pl.read_log(events)
    assert "no seconds" not in " ".join(observed_clips(log, seen).notes)
    cut = observed_clips(log, seen.assign(Time=seen["Time"].str[:-3]), offset=7)
    assert "no seconds" in " ".join(cut.notes)


def test_the_date_may_have_its_own_column(events, seen):
    log, apart = pl.read_log(events), {"Date": seen["Time"].str[:10], "Time": seen["Time"].str[11:]}
    pd.testing.assert_frame_equal(
        observed_clips(log, seen.assign(**apart)).features, observed_clips(log, seen).features
    )


def test_rows_lost_from_the_log_are_counted(events):
    events.loc[:2, "Student"] = ""
    assert "Left out of the log: 3 rows (no student)." in read_actions(pl.read_log(events)).notes


def test_spellings_of_one_skill_are_one_skill():
    log = made.log("a c 1 p sums 1 right", "a c 2 q Sums. 1 wrong", "a c 3 r _ 1 right")
    first, second, none = read_actions(log).table["skill"]
    assert first == second != none == -1


def test_spellings_of_one_state_are_one_state():
    table = made.table()
    typed = table["y"].map({1: "Off-task", 0: "On-task"})
    typed[::3] = typed[::3].str.replace("-", " ")
    typed[::7] = typed[::7].str.replace("-", "_")
    clips = read_clips(table.assign(y=typed), "who", "y")
    assert clips.labels.sum().to_dict() == {
        "Off-task": table["y"].sum(),
        "On-task": (1 - table["y"]).sum(),
    }
    assert list(detect(clips, ["offtask"], **made.QUICK).detectors) == ["Off-task"]
    assert len(read_clips(table.assign(y=2 * table["y"] - 1), "who", "y").labels.columns) == 2


def test_a_label_that_is_only_ticked_says_what_to_write():
    table = made.table()
    with pytest.raises(InputError, match="write no where"):
        made.detected(table.assign(y=table["y"].map({1: "x", 0: ""})))


def test_ids_in_two_cases_are_pointed_out_and_no_note_names_the_file(tmp_path):
    table, path = made.table(), tmp_path / "kid007.csv"
    table.loc[0, "who"] = "KID000"
    path.write_text("Clips\n\n" + table.to_csv(index=False))
    notes = " ".join(read_clips(path, "who", "y").notes)
    assert "both sides of the test" in notes
    assert "header is on line 3" in notes
    assert "kid" not in notes.lower()


def test_saved_detectors_read_a_new_log_with_their_recipe(playlens, events, seen, tmp_path):
    log, observed, recipe = (tmp_path / name for name in ("log.csv", "seen.csv", "r.toml"))
    built, bare, given = (tmp_path / f"{name}.playlens" for name in "abc")
    marks = events.pop("Outcome").map({"CORRECT": "A", "INCORRECT": "B"})
    events.assign(Mark=marks).to_csv(log, index=False)
    seen.to_csv(observed, index=False)
    recipe.write_text('[roles]\noutcome = "Mark"\n[outcome]\nsuccess = ["A"]\n')
    options = ("--state", "concentrating", "--models", "shrunk", "--repeats", "1")
    playlens(
        "detect", log, "--recipe", recipe, "--observations", observed, *options, "--out", built
    )
    playlens("detect", log, "--using", built, "--out", bare)
    playlens("detect", log, "--using", built, "--recipe", recipe, "--out", given)
    first, second = (pl.open_study(path).evidence["detectors"] for path in (bare, given))
    pd.testing.assert_frame_equal(first.applied, second.applied)

    recipe.write_text("")
    playlens("detect", log, "--using", built, "--recipe", recipe, "--out", given)
    assert "no outcome" in " ".join(pl.open_study(given).evidence["detectors"].notes)
