import numpy as np
import pandas as pd
import pytest

from analytics import InputError
from analytics.sequences import find_patterns, read_activity
from analytics.sequences.cutting import abstract, cut
from tests.sequences.logs import team_log

LOG = """
1  A bob wiki   edit    Plan
2  A ann ticket open    #1   see Plan.
3  A bob wiki   edit    Plan
4  A bob svn    commit  a.py towards #1
5  A bob svn    commit  a.py fixed 1 typo
6  A cat ticket comment #1
7  A ann ticket close   #1
14 A bob svn    commit  a.py tidy after #1
15 A cat wiki   edit    Plan
16 A ann ticket reopen  #1
17 A bob svn    commit  b.py ticket 1 again
18 B dan ticket open    #1
19 B dan wiki   edit    Plan
"""


@pytest.fixture(scope="module")
def activity():
    return team_log(LOG)


@pytest.mark.parametrize(
    ("how", "hours"),
    [
        ("task", [[2, 3, 4, 6, 7, 16, 17], [18]]),
        ("resource", [[1, 3, 15], [2, 6, 7, 16], [4, 5, 14], [17], [18], [19]]),
        ("group-session", [[1, 2, 3, 4, 5, 6, 7], [14, 15, 16, 17], [18, 19]]),
        ("author-session", [[1, 3, 4, 5], [2, 7], [6], [14, 17], [15], [16], [18, 19]]),
        ("attempt", [[1, 3, 4, 5, 14, 17], [2, 7, 16], [6, 15], [18, 19]]),
    ],
)
def test_each_cut_by_hand(activity, how, hours):
    rows, sequence = cut(activity, how)
    hour = activity.events["time"].to_numpy()[rows] % 86_400 // 3600
    assert sorted(hour[sequence == s].tolist() for s in np.unique(sequence)) == hours


@pytest.mark.parametrize(
    ("how", "start"),
    [
        ("type", ["ticket open", "wiki edit", "svn commit"]),
        ("tool", ["ticket", "wiki", "svn"]),
        ("role", ["another: ticket open", "most active: wiki edit"]),
        ("turn", ["starter: ticket open", "another: wiki edit"]),
        (
            "runs",
            [f"{t} ×1 by 1 author" for t in ("ticket", "wiki", "svn")]
            + ["ticket ×3+ by 2 authors", "svn ×1 by 1 author"],
        ),
    ],
)
def test_each_abstraction_by_hand(activity, how, start):
    named = abstract(activity, *cut(activity, "task"), how)
    items = named.database(None).item[1:]
    assert [named.names[item] for item in items[: len(start)]] == start


def test_simultaneous_events_are_a_set_unless_an_order_is_logged():
    table = pd.DataFrame(
        {
            "student": list("xxyy"),
            "action": list("baab"),
            "time": "2024-01-01 10:00",
            "order": list("2112"),
        }
    )
    for columns, pattern in ((table.columns, "a → b"), (table.columns[:3], "[a & b]")):
        result = find_patterns(read_activity(table[columns]))
        assert result.patterns[["pattern", "support"]].to_numpy().tolist() == [[pattern, 2]]


def test_a_cut_that_the_log_cannot_give_says_what_it_needs():
    table = pd.DataFrame({"student": list("xxyy"), "action": list("abab")})
    with pytest.raises(InputError, match="needs dates"):
        find_patterns(read_activity(table), cut="group-session")


def test_a_half_empty_task_column_loses_no_events():
    table = pd.DataFrame({"student": list("xxyy"), "action": list("abab"), "task": ["1", ""] * 2})
    assert len(read_activity(table).events) == 4


def test_a_tool_in_another_case_is_the_same_tool():
    assert list(team_log(LOG.replace("cat wiki", "cat WIKI")).events["tool"].cat.categories) == [
        "svn",
        "ticket",
        "wiki",
    ]
