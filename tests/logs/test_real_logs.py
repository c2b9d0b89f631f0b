"""Public logs, against counts made independently with pandas."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from analytics.coding import code, inspect
from analytics.logs import read_log, read_table
from tests.logs.samples import wide

RECIPES = Path(__file__).parents[2] / "docs" / "recipes"
WAVES = "waves/WAVES_events_sample.zip"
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
