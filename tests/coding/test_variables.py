"""Each kind of variable, worked by hand."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.coding import Grid
from analytics.coding.rates import rates
from analytics.errors import InputError
from tests.logs.samples import coded, rows, simulated, wide

LOG = rows(
    "student,time,action,x,y,said,outcome",
    "a,0,put,3,2,Hint 1: look,",
    "a,10,put,3,2,nice day,",
    "a,40,check,,,Hint 2: count,CORRECT",
    "b,0,put,2,3,,",
    "b,5,check,,,,INCORRECT",
)
PUT = 'when = { one_of = "put" }\n'


def made(rule, more=""):
    return coded(LOG, f'[[variables]]\nname = "v"\n{rule}\n{more}')


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("times = [1, 2]", {"v: check": [1, 1], "v: put": [1, 1], "v: put ×2": [1, 0]}),
        (PUT + 'columns = ["x", "y"]', {"v: 2 / 3": [0, 1], "v: 3 / 2": [1, 0]}),
        (PUT + 'columns = ["x", "y"]\nany_order = true\njoiner = "."', {"v: 2.3": [1, 1]}),
        ('columns = ["x", "y"]\njoiner = "."\nmerge = { "3.2" = "2.3" }', {"v: 2.3": [1, 1]}),
        ("columns = 'said'\npattern = 'hint (\\d)'", {"v: 1": [1, 0], "v: 2": [1, 0]}),
        ("columns = 'said'\npattern = 'hint'", {"v: Hint": [1, 0]}),
        (
            'kind = "event"\nwhen = { column = "said", matches = "^hint" }\ntimes = [2, 3]',
            {"v ×2": [1, 0]},
        ),
        (
            'kind = "event"\nwhen = { column = ["x", "y"], at_least = 3, exactly = 1 }',
            {"v": [1, 1]},
        ),
        ('kind = "sequence"', {"v: put → check": [1, 1], "v: put → put": [1, 0]}),
        ('kind = "sequence"\n' + PUT + 'then = { one_of = "put" }', {"v": [1, 0]}),
        ('kind = "sequence"\nwhen = { one_of = "check" }\nthen = { one_of = "put" }', {}),
        ('kind = "count"', {"v": [3, 2]}),
        ('kind = "count"\ncolumns = "action"', {"v: check": [1, 1], "v: put": [2, 1]}),
        ('kind = "count"\n' + PUT + "bins = 2", {"v < 2": [0, 1], "v ≥ 2": [1, 0]}),
        (
            'kind = "number"\ncolumns = ["x", "y"]\nsummary = "sum"',
            {"v: x": [6, 2], "v: y": [4, 3]},
        ),
        (
            'kind = "duration"\nbins = [5, 30]',
            {"v < 5": [0, 0], "v 5 to < 30": [0, 1], "v ≥ 30": [1, 0]},
        ),
        ('kind = "flag"\ncolumns = "outcome"', {"v": [1, 0]}),
        ('when = { one_of = "nothing" }', {}),
    ],
)
def test_kinds(rule, expected):
    assert wide(made(rule)).to_dict("list") == expected


def test_a_missing_number_is_not_zero():
    attempts = made("kind = 'number'\ncolumns = 'said'\npattern = '\\d+'")
    np.testing.assert_array_equal(wide(attempts)["v"], [2, np.nan])
    assert rates(attempts).to_dict() == {"All": {"v": 2}}


def test_a_grid_of_position_and_repeat():
    attempts = made('columns = "x"\ntimes = [1, 2]\ntemplate = "w {value}.{n}"\ngrid.pivot = 0')
    cells = {variable.name: variable.cell for variable in attempts.variables}
    assert cells == {"w 2.1": ("2", "1"), "w 3.1": ("3", "1"), "w 3.2": ("3", "2")}
    assert attempts.grids == (Grid("v", "x", "Times", 0),)


def left_out(attempts):
    return [variable.name for variable in attempts.variables if variable.left_out]


def test_variables_from_the_outcome_are_left_out_unless_kept():
    assert left_out(made('columns = "outcome"')) == ["v: CORRECT", "v: INCORRECT"]
    assert left_out(made('columns = "outcome"', '[picks]\nkeep = "v: in*"')) == ["v: CORRECT"]
    assert left_out(made("", '[picks]\nleave_out = "*put"')) == ["v: put"]
    by_event = '[roles]\noutcome = "action"\n[outcome]\nsuccess = "check"\nfrom_event = true'
    assert left_out(made("", by_event)) == ["v: check"]
    assert left_out(made('kind = "sequence"', by_event)) == ["v: put → check"]


def test_names_that_clash_are_refused():
    with pytest.raises(InputError, match='Two variables would be named "same"'):
        made('template = "same"')


def test_a_pattern_that_would_hang_a_backtracking_engine():
    log = LOG.assign(said="a" * 5000 + "!")
    assert not coded(
        log, '[[variables]]\nname = "v"\ncolumns = "said"\npattern = "(a+)+$"'
    ).variables


@given(st.integers(0, 1000))
def test_counts_and_rates_equal_a_crosstab(seed):
    frame = simulated(3, seed)
    attempts = coded(frame, '[[variables]]\nname = "v"\ntimes = [1, 2]\ntemplate = "{value}{n}"')
    units = ["student", "level", "attempt"]
    counts = pd.crosstab([frame[name] for name in units], frame["action"])
    counts = counts.loc[list(attempts.table[units].itertuples(index=False))]
    expected = pd.DataFrame({f"{a}{n}": counts[a] >= n for a in counts for n in (1, 2)})
    expected = expected.loc[:, expected.any()].astype(float)
    assert wide(attempts).to_dict("list") == expected.to_dict("list")
    assert rates(attempts).to_dict() == expected.groupby("level").mean().T.to_dict()
