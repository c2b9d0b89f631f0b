"""Names, classes and results that come in a table of their own, at once or later."""

import numpy as np
import pandas as pd
import pytest

import analytics as pl
from analytics.charts.profiles import profile_figure
from analytics.coding import code
from analytics.errors import InputError
from analytics.strategies.profiles import profile
from tests.classes import two_weeks

PLAYED = two_weeks(students=12, movers=0)
LOG, IDS = PLAYED.weeks[0], PLAYED.roster["Game ID"]
GIVEN = [f"{letter}aa" for letter in "ABCDEFGHIJKL"]
FAMILY = [f"{letter}öö" for letter in "MNOPQRSTUVWX"]
WHOLE = [f"{a} {b}" for a, b in zip(GIVEN, FAMILY, strict=True)]


def read(folder, log=LOG, recipe=None, **tables):
    for name, table in {"log": log, **tables}.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return pl.read_log([folder / f"{name}.csv" for name in ("log", *tables)], recipe)


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        ({"Name": GIVEN}, GIVEN),
        ({"Surname": FAMILY, "First name": GIVEN}, WHOLE),
        ({"Nom": FAMILY, "Prénom": GIVEN}, WHOLE),
        ({"Parent name": FAMILY, "Pupil": GIVEN}, GIVEN),
        ({"Name": GIVEN, "First language": FAMILY}, GIVEN),
        ({"Aunt name": FAMILY, "Pupil": GIVEN}, GIVEN),
        ({"Surname": FAMILY, "Name": GIVEN}, WHOLE),
        ({"lname": FAMILY, "fname": GIVEN}, WHOLE),
        ({"Name": (nicked := [f"{n} (Bo) Ek" for n in GIVEN])}, nicked),
        ({"Name": GIVEN[:4] + [""] * 8}, GIVEN[:4]),
        ({"c1": ["Left", "Right"] * 6, "c2": WHOLE}, WHOLE),
        ({"Teacher name": ["Teacher A"] * 12, "Email": [f"{n}@example.org" for n in GIVEN]}, None),
        ({"Remark": [f"needs more {n}" for n in GIVEN]}, None),
    ],
)
def test_the_names_of_a_roster(tmp_path, columns, names):
    students = read(tmp_path, roster=pd.DataFrame({"Student ID": IDS, **columns})).students
    assert (students["name"].dropna().tolist() if "name" in students else None) == names


def test_a_recipe_can_turn_names_off_and_a_table_of_levels_has_none(tmp_path):
    off = pl.Recipe(student_names=[])
    assert "name" not in read(tmp_path, recipe=off, roster=PLAYED.roster).students
    levels = pd.DataFrame({"Level": LOG["Level"].unique(), "Name": WHOLE[:8]})
    assert "name" not in read(tmp_path, levels=levels).students


def test_names_show_in_the_report_until_codes_replace_them(tmp_path):
    roster = PLAYED.roster.assign(Name=["<b>Twin", "<b>Twin", None, *WHOLE[3:]])
    study = pl.analyze(read(tmp_path, roster=roster), k_max=2)
    called = study.cohort.called(IDS[:4])
    assert called == ["<b>Twin (1001)", "<b>Twin (1002)", "Student 1003", WHOLE[3]]
    assert "name" not in study.cohort.groupings
    assert "&lt;b&gt;Twin (1001)" in pl.report(study)
    assert "Twin" not in pl.report(pl.with_codes(study)[0])


def test_a_roster_and_results_that_are_added_later_are_used(tmp_path):
    plain = LOG.drop(columns="Correct")
    recipe = read(tmp_path, plain).recipe
    assert (recipe.roles.group, recipe.roles.outcome) == ((), ())
    results = LOG.loc[LOG["Correct"] != "", ["Student ID", "Level", "Correct"]]
    roster = PLAYED.roster.assign(Class=["4A", "4B"] * 6, Test=range(12))
    log = read(tmp_path, plain, recipe, roster=roster, results=results)
    assert log.students.loc["1002"].to_dict() == {"group": "4B", "name": "Pupil BA", "Test": 1}
    assert log.outcomes.tolist() == (results["Correct"] == "yes").tolist()


def test_a_missing_column_is_named_and_not_the_absent_roster(tmp_path):
    recipe = read(tmp_path, roster=PLAYED.roster.drop(columns="Class")).recipe
    with pytest.raises(InputError, match='has no column "Level"'):
        pl.read_log(LOG.drop(columns="Level"), recipe)


def test_a_table_of_levels_draws_any_grid_games_puzzle(tmp_path):
    log = LOG.assign(x=LOG.index % 3 + 1, y=LOG.index % 2 + 1)
    levels = pd.DataFrame({"Level": LOG["Level"].unique(), "Stars": "4:1; 4:3", "Walls": "5:2"})
    recipe = pl.Recipe.from_toml(
        '[[variables]]\nname = "at"\ncolumns = ["x", "y"]\n'
        'grid = { pieces = "Stars", blocked = "Walls" }'
    )
    attempts = code(read(tmp_path, log, recipe, levels=levels))
    shape = profile(attempts, "Bridge 1", np.zeros(len(attempts.rows["Bridge 1"]), int), 1)
    marks = {t.text: (tuple(t.x), tuple(t.y)) for t in profile_figure(shape, 1).data[-2:]}
    assert marks == {"●": ((3, 3), (0, 2)), "✕": ((4,), (1,))}


def test_the_samples_bugs_and_blocked_places(sample):
    grid = sample.attempts.grids[0]
    assert (grid.pieces["4-9"], grid.blocked["4-9"]) == (
        (("1", ""), ("2", ""), ("4", "")),
        (("-2", ""),),
    )
    assert "1-1" not in grid.blocked
