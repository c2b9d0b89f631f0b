"""Families, their kinds, and cells that stay missing."""

import numpy as np
import pandas as pd
import pytest

import analytics as pl
from analytics.coding import code
from analytics.coding.rates import rates
from analytics.strategies.families import Family, items
from tests import noise


def coded(table, recipe=""):
    attempts = code(noise.read(table.assign(level="L"), recipe))
    return attempts, pd.DataFrame(attempts.values.toarray(), columns=list(attempts.columns))


def table_of(make, n=120):
    return make(np.random.default_rng(0), n).assign(student=[f"s{i:03}" for i in range(n)])


def test_each_variable_knows_its_family_and_kind():
    attempts, _ = coded(table_of(noise.every_column))
    kinds = {v.family: v.kind for v in attempts.variables}
    assert (kinds["tool"], kinds["drew"], kinds["speed"]) == ("choice", "yes/no", "number")
    assert kinds["adding right"] == "correct"
    assert "adding items" not in kinds
    steps = code(noise.read(noise.log_of(noise.counts, 1, 0), noise.TIMES)).variables
    assert {(v.family, v.kind) for v in steps if v.name.startswith("did: a")} == {
        ("did: a", "count")
    }


@pytest.mark.parametrize("gap", ["", "#NULL!", "NA", "-99", "999", "-9"])
@pytest.mark.parametrize("column", ["drew", "clicks", "adding right"])
def test_a_gap_is_missing_however_it_is_written(gap, column):
    whole = table_of(noise.every_column).assign(clicks=lambda t: t["clicks"].clip(upper=20))
    table = whole.astype(str)
    table.loc[::3, column] = gap
    attempts, values = coded(table)
    full = coded(whole)[1][column]
    assert values[column][::3].isna().all()
    assert rates(attempts).loc[column, "L"] == pytest.approx(full.drop(full.index[::3]).mean())
    assert gap.lstrip("-").isdigit() == any(
        f"{gap} is read as missing" in n for n in attempts.notes
    )


def test_a_gap_in_a_choice_or_in_bins_is_missing_and_a_tick_marks_blank_is_a_no():
    table = table_of(noise.choices).assign(ticked=["x", ""] * 60, speed=[1, 5, ""] * 40)
    table.loc[0, "tool"], table.loc[1, "tool"] = "", "none"
    _, values = coded(table)
    assert values.filter(like="tool").loc[0].isna().all()
    assert values["tool: none"][1] == 1
    assert values["ticked"].tolist() == [1, 0] * 60
    binned = '[[variables]]\nname = "speed"\nkind = "number"\ncolumns = "speed"\nbins = 3'
    np.testing.assert_equal(coded(table, binned)[1][:3].to_numpy(), [[1, 0], [0, 1], [np.nan] * 2])


def test_correct_out_of_n_by_hand():
    table = pd.DataFrame({"student": list("abcd"), "got": [2, 0, 0, 7], "of": [4, 3, 0, 5]})
    rule = '[[variables]]\nname = "sums"\nkind = "correct"\ncolumns = "got"\nout_of = '
    attempts, values = coded(table, rule + '"of"')
    np.testing.assert_equal(values["sums"].to_numpy(), [0.5, 0, np.nan, np.nan])
    assert attempts.trials.toarray().ravel().tolist() == [4, 3, 0, 0]
    assert any("not between 0" in note for note in attempts.notes)
    assert coded(table, rule + "8")[1]["sums"].tolist() == [0.25, 0, 0, 0.875]


def test_columns_that_follow_from_others_are_not_variables():
    right = table_of(noise.correct)
    table = pd.DataFrame({"student": right["student"]})
    for letter, topic in zip("xyz", ("adding", "sharing", "halving"), strict=True):
        got, asked = right[f"{topic} right"], right[f"{topic} items"]
        table[[f"{letter}1", f"{letter}2", f"{letter}3"]] = np.c_[got, asked - got, asked]
    table["u1"], table["u3"] = (table.filter(regex=f"[xyz]{n}").sum(axis=1) for n in (1, 3))
    rules = noise.read(table.assign(level="L")).recipe.variables
    assert [(*r.columns, *r.out_of) for r in rules] == [("x1", "x3"), ("y1", "y3"), ("z1", "z3")]
    sums = table_of(noise.numbers).eval("both = speed + angle")
    assert len(coded(sums)[0].variables) == 3


def test_a_familys_answers_multiply_to_one_distribution():
    family = Family("tool", "choice", (0, 1, 2), None, (3, 0, 1, 2))
    rows = np.vstack([np.eye(3), np.zeros(3), np.full(3, np.nan)])
    answers = items([family], (), rows, rows, None)
    rates_ = np.array([0.9, 0.4, 0.3])
    chances = np.exp(answers @ np.log([*rates_, *1 - rates_]))
    np.testing.assert_allclose(chances, [0.9 * 0.4 * 0.7, 0.9 * 0.4 * 0.3, 0.1, 0.9 * 0.6, 1])


def test_missing_stays_missing_in_clusters_profiles_and_tables():
    table = table_of(noise.planted_choices, 240).astype(object).assign(level="L")
    table.loc[::5, "tool"], table.loc[0, ["target", "colour"]] = "", ""
    study = pl.analyze(noise.read(table))
    clusters = study.assignments["cluster"]
    assert pd.isna(clusters[0]) and not study.assignments["misfit"][0]
    assert pl.kappa(clusters[5::5], np.arange(240)[5::5] % 3) > 0.8
    rates_ = pl.study_tables(study)["profiles"].query("variable.str.startswith('tool')")
    np.testing.assert_allclose(rates_.groupby("cluster")["rate"].sum(), 1)


@pytest.mark.parametrize(("name", "rate"), [("missing-flags", 0.733), ("missing-99", 0.519)])
def test_the_reported_files_with_gaps(shared, name, rate):
    study = pl.analyze(pl.read_log(shared / "faults" / f"{name}.csv"))
    assert rates(study.attempts).loc["used_hint"].item() == pytest.approx(rate, abs=5e-4)
    assert name == "missing-99" or not study.clustered
