import numpy as np
import pandas as pd
import pytest

from analytics.sequences import Mirror, read_activity, working_styles
from analytics.sequences.mirror import balance
from tests.sequences.logs import team_log


@pytest.mark.parametrize(
    ("amounts", "expected"), [([5, 5, 5], 1), ([9, 0, 0], 0), ([3, 1], 0.5), ([1, 2, 3], 2 / 3)]
)
def test_balance_by_hand(amounts, expected):
    assert balance(pd.Series(amounts)) == pytest.approx(expected)


def test_a_response_is_another_members_next_event_on_the_same_resource():
    log = """
    1 A ann ticket open    #1
    2 A cat wiki   edit    Plan
    3 A bob ticket comment #1
    4 A bob ticket comment #1
    5 B dan ticket open    #1
    6 A ann ticket close   #1
    """
    mirror = Mirror(team_log(log))
    assert mirror.responses("A").to_numpy().tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert mirror.members["responses_received"].tolist() == [1, 1, 0, 0]
    assert mirror.members["share"].tolist() == [0.4, 0.4, 0.2, 1]
    assert mirror.over_time("kind").sum().to_dict() == {"ticket": 5, "wiki": 1}


def test_planted_trouble_shows_by_the_fourth_week_and_not_before_it_starts(found):
    def signs(day):
        table = Mirror(found.activity, found.activity.events["time"].min() + day * 86_400).signs
        return set(zip(table["student"], table["sign"], strict=True)), set(table["group"])

    early, groups = signs(28)
    assert {("Sim_2e", "Silent member"), ("Sim_6b", "One member carries the work")} <= early
    assert not groups & {"Team 1", "Team 4", "Team 5"}
    assert ("Sim_2e", "Silent member") not in signs(17)[0]


def test_a_quiet_group_an_absent_leader_and_ignored_tickets():
    rows = [
        (day, team, f"{team}{who}", "leader" if who == 0 else "member", "wiki", "edit", page)
        for team, days in (("A", 30), ("B", 30), ("C", 5))
        for day in range(days)
        for who in range(4)
        for page in ["Own" if (team, who) == ("A", 0) else "Shared"]
    ] + [(day, "B", "B1", "member", "ticket", "open", f"#{day}") for day in range(6)]
    table = pd.DataFrame(rows, columns=["time", "team", "author", "role", "tool", "action", "page"])
    table["time"] = 1_700_000_000 + table["time"] * 86_400 + table.index
    signs = Mirror(read_activity(table.astype(str))).signs
    assert signs[["group", "sign"]].to_numpy().tolist() == [
        ["A", "Leader rarely responds"],
        ["B", "Unanswered tickets"],
        ["C", "Quiet group"],
    ]


def test_styles_tell_coders_writers_and_idlers_apart(found):
    styles = working_styles(Mirror(found.activity))
    style = styles.table.set_index("student")["style"]
    kinds = [{style[f"Sim_{t}{who}"] for t in (3, 7)} for who in "bdf"]
    assert styles.clear
    assert len(set.union(*kinds)) == sum(map(len, kinds))
    assert styles.make_up.sum(axis=1).tolist() == [6, 6, 7, 6, 6, 6, 6]


def test_students_who_differ_only_by_degree_have_no_styles():
    rng = np.random.default_rng(0)
    counts = rng.poisson(30 * rng.lognormal(0, 0.6, (60, 1)), (60, 3))
    rows = [(f"s{s}", "abc"[a]) for (s, a), n in np.ndenumerate(counts) for _ in range(n)]
    mirror = Mirror(read_activity(pd.DataFrame(rows, columns=["student", "action"])))
    assert working_styles(mirror).finding.startswith("No clear styles")
    forced = working_styles(mirror, k=3)
    assert (len(forced.centres), forced.clear) == (3, False)
