"""Public logs, against counts made independently with pandas."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from analytics.coding import code, inspect
from analytics.logs import Question, read_all, read_log, read_table
from tests.logs.samples import counts, wide

RECIPES = Path(__file__).parents[2] / "docs" / "recipes"
WAVES = "waves/WAVES_events_sample.zip"
VIEW = ("Anon Student Id", "Problem Name", "Problem View")
PISA = "pisa-climate/cp025q01.csv.gz"


@pytest.mark.parametrize(
    ("path", "format", "rows", "rejected", "students", "levels"),
    [
        (PISA, None, 45_792, 3_636, 1_465, 1),
        (WAVES, "Open Game Data", 10_000, 0, 49, 35),
        ("datashop/ds96_tx_export_example.txt", "DataShop", 1_873, 0, 7, 253),
        ("datashop/oli_stem_tx.txt", "DataShop", 820, 0, 2, 104),
        ("physics-playground-2019/statAB.csv", None, 199, 0, 199, 1),
        ("physics-playground-2019/BSnewEAP.csv", None, 199, 0, 199, 1),
        ("physics-playground-2022/ppObs.BigStudy.csv", None, 6_828, 0, 193, 32),
        ("moodle.csv", "Moodle", 4_997, 0, 35, 57),
        ("xapi.json", "xAPI", 176, 0, 1, 56),
        ("group_regulation_long.csv", None, 27_533, 0, 2_000, 1),
        ("offtask.csv", None, 763, 0, 89, 1),
    ],
)
def test_each_log_loads_with_no_options(shared, path, format, rows, rejected, students, levels):
    found = json.loads(json.dumps(inspect(read_log(shared / "logs" / path))))
    counts = found["rows"], found["rejected_rows"], found["students"], len(found["levels"])
    assert (found["format"], *counts) == (format, rows, rejected, students, levels)


GAMES = {  # students, levels, attempts, solved
    "balance-scale/balance8.csv": (1_004, 8, 8_032, 0),
    "robomission/actions.csv.gz": (250, 86, 1_807, 1_260),
    "robomission/program_snapshots.csv.gz robomission/task_sessions.csv": (219, 84, 1_591, 1_260),
    "pyrates/session_1.csv.gz": (139, 8, 342, 196),
    "pyrates/session_2.csv.gz": (82, 8, 273, 160),
    "magnet/events.tsv.gz": (145, 26, 612, 435),
}


def answered_counts(tables, recipe=None, questions=2):
    """Yield what each way of answering comes to."""
    try:
        yield counts(read_log(tables, recipe))
    except Question as question:
        for choice in question.choices if questions else ():
            yield from answered_counts(tables, choice.recipe, questions - 1)


@pytest.mark.parametrize("paths", GAMES)
def test_each_game_with_its_headers_and_without(shared, paths):
    tables = read_all(shared / "logs" / path for path in paths.split())
    log = read_log(tables)
    assert counts(log) == GAMES[paths]
    names = {*log.events["level"].cat.categories, *log.events["action"].cat.categories}
    assert not [name for name in names if re.search(r"[/\[]", name)]
    blind = [t.renaming({name: f"c{n}" for n, name in enumerate(t.names, 1)}) for t in tables]
    assert GAMES[paths] in answered_counts(blind)


def test_numbered_occasions_are_levels_in_order(shared):
    attempts = code(log := read_log(shared / "logs/balance-scale/balance8.csv"))
    assert attempts.levels == tuple("12345678")
    assert (log.recipe.roles.action, log.recipe.roles.outcome) == ((), ())


def test_a_tutors_problem_is_solved_by_all_its_steps(shared):
    path = shared / "logs/datashop/ds96_tx_export_example.txt"
    raw = pd.read_csv(path, sep="\t", dtype=str).query("`Attempt At Step` == '1'")
    right = (raw["Outcome"] == "CORRECT").groupby([raw[name].fillna("1") for name in VIEW]).all()
    assert read_log(path).outcomes.mean() == pytest.approx(right.mean(), abs=0.01)


def test_moodle_dates_are_day_first(shared):
    stamps = read_table(shared / "logs/moodle.csv").frame["Time"]
    expected = pd.to_datetime(stamps, format="%d/%m/%y, %H:%M").sort_values()
    times = pd.to_datetime(read_log(shared / "logs/moodle.csv").events["time"], unit="s")
    assert times.sort_values().tolist() == expected.tolist()


@pytest.mark.parametrize("recipe", [None, RECIPES / "waves.toml"])
def test_waves(shared, recipe):
    attempts = code(read_log(shared / "logs" / WAVES, recipe))
    table = attempts.table
    assert (len(table), (table["attempt"] == 1).sum(), attempts.free_order) == (665, 490, False)
    ninth = table.loc[table["level"] == "9", "student"]
    assert (len(ninth), ninth.value_counts().max()) == (90, 32)
    assert all(v.left_out for v in attempts.variables if re.match("COMPLETE|SUCCEED", v.name))
    assert "192.0.2.1" not in f"{attempts.variables}{attempts.notes}{attempts.students.to_csv()}"


def test_pisa_equals_a_group_by(shared):
    attempts = code(read_log(shared / "logs" / PISA, RECIPES / "pisa-climate.toml"))
    assert attempts.table["outcome"].value_counts().to_dict() == {1: 732, 0: 142 + 586}
    raw = pd.read_csv(shared / "logs" / PISA, dtype=str, keep_default_na=False)
    raw = raw.apply(lambda cells: cells.str.strip()).query("StIDStd != ''")
    alone = (raw["event_type"] == "apply") & ((raw.filter(like="_setting") != "0").sum(axis=1) == 1)
    times = alone.groupby([raw["cnt"], raw["schoolid"], raw["StIDStd"]]).sum()
    assert wide(attempts)["one slider ×3"].tolist() == (times >= 3).tolist()


@pytest.mark.parametrize("recipe", [None, RECIPES / "physics-playground-2022.toml"])
def test_physics_playground_2022(shared, recipe):
    folder = shared / "logs/physics-playground-2022"
    log = read_log(sorted(folder.iterdir()), recipe)
    attempts = code(log)
    assert (len(attempts.table), (attempts.table["outcome"] == 0).sum()) == (6_828, 2_425)
    assert attempts.free_order
    results, supports = (pd.read_csv(folder / f"pp{n}.BigStudy.csv") for n in ("Obs", "LS"))
    last = results.groupby(["uid", "context"])["timestamp"].max().rename("last")
    joined = supports.join(last, on=["uid", "context"])
    assert len(log.rejected) == (~(joined["timestamp"] <= joined["last"])).sum()
