from itertools import combinations

import pandas as pd
import pytest

import analytics as pl
from analytics.samples import teams
from analytics.sequences import activity_of, find_patterns, findings, read_activity
from tests import games


def test_the_planted_habits_lead_their_sides(found):
    events = found.activity.events
    assert (events["group"].nunique(), events["student"].nunique()) == (7, 43)
    assert 14_000 < len(events) < 16_000
    table = found.patterns
    assert table["pattern"][0] == teams.STRONG_HABIT
    assert table["pattern"][table["difference"] < 0].iloc[0] == teams.WEAK_HABIT
    assert (found.comparison.unit, found.comparison.least_p) == ("group", 1 / 35)
    assert "3 groups against 4" in findings.cautions(found)[0]


def test_of_all_splits_of_the_teams_only_the_true_one_gives_a_finding(found):
    splits = list(combinations(found.activity.groups, 3))
    hits = [s for s in splits if len(find_patterns(found.activity, first=s).findings)]
    assert hits == [("Team 1", "Team 4", "Team 5")]


def test_too_few_groups_are_said_to_be_too_few(found):
    result = find_patterns(found.activity, first=["Team 1", "Team 4"], second=["Team 2", "Team 3"])
    assert result.comparison.least_p == pytest.approx(1 / 3)
    assert "too few groups" in findings.finding(result)


def test_two_classes_are_compared_by_their_students(found):
    result = find_patterns(found.activity, compare="team", first="team 1", second="Team 3")
    assert (result.comparison.unit, result.comparison.units) == ("student", (6, 7))


def test_row_order_changes_nothing(found):
    shuffled = teams.simulate().sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(find_patterns(read_activity(shuffled)).patterns, found.patterns)


def test_occurrences_spell_the_pattern_and_add_up_to_its_support(found):
    events, top = found.occurrences(0, most=None), found.patterns.iloc[0]
    spelt = events[events["match"] > 0].groupby(["side", "sequence"])["event"].agg(" → ".join)
    assert set(spelt) == {top["pattern"]}
    assert (len(spelt["Strong"]), len(spelt["Weak"])) == (
        top["support_first"],
        top["support_second"],
    )
    assert found.rates(0).groupby("side")["rate"].mean()[0] == pytest.approx(top["rate_first"])
    assert set(found.occurrences(0, 2)["side"]) == {"Strong", "Weak"}


def test_marks_are_halved_over_groups():
    table = teams.simulate().drop(columns="standing")
    marks = {f"Team {i + 1}": str(m) for i, m in enumerate((81, 50, 62, 90, 77, 55, 68))}
    result = find_patterns(read_activity(table.assign(mark=table["team"].map(marks))))
    assert result.sides == ("Upper half (77 or more)", "Lower half (under 77)")
    assert result.patterns["pattern"][0] == teams.STRONG_HABIT


def test_two_clusters_of_one_level_differ_in_their_own_actions(small):
    activity = activity_of(games.read(games.planted()), small.assignments)
    result = find_patterns(activity, compare="Cluster")
    level, number = result.sides[0].split(": cluster ")
    assert result.sides[1].startswith(f"{level}: ")
    assert result.comparison.sequences[0] == small.clusters.loc[(level, int(number)), "attempts"]
    assert len(result.findings)
    assert any("bound to differ" in caution for caution in findings.cautions(result))


def test_the_event_that_states_success_does_not_explain_it():
    rows = [
        (f"s{i}", action, str(t))
        for i in range(40)
        for t, action in enumerate(["look", "move", "complete"][: 2 + i % 2])
    ]
    result = find_patterns(read_activity(pd.DataFrame(rows, columns=["student", "action", "time"])))
    assert result.sides == ("Solved", "Not solved")
    assert (list(result.patterns["pattern"]), len(result.findings)) == (["look → move"], 0)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"compare": "height"}, "This log has standing"),
        ({"compare": "standing", "first": "Best"}, "Choose from Strong and Weak"),
        ({"first": "Weak", "second": "Weak"}, "both sides"),
        ({"first": ["Weak", "Strong"]}, "every value"),
        ({"cut": "week"}, "no cut"),
        ({"level": "9"}, "no level"),
        ({"pause_hours": 0}, "above 0"),
        ({"pause_hours": float("inf")}, "above 0"),
        ({"top_k": 10**6}, "at most"),
    ],
)
def test_a_bad_setting_is_named(found, bad, message):
    with pytest.raises(pl.InputError, match=message):
        find_patterns(found.activity, **bad)


def test_on_pisa_one_slider_at_a_time_marks_full_credit(shared):
    result = find_patterns(read_activity(sorted((shared / "logs/pisa-climate").iterdir())))
    assert (result.sides, result.comparison.units) == (("CP025Q01 = 2", "CP025Q01 = 0"), (732, 586))
    top = result.patterns[:10]
    assert top["pattern"].str.contains(" only)", regex=False).all()
    assert (top["difference"] > 0.4).all()


def test_group_regulation_is_tested_over_its_groups(shared):
    result = find_patterns(read_activity(shared / "logs/group_regulation_long.csv"))
    assert result.sides == ("High", "Low")
    assert (result.comparison.unit, result.comparison.units) == ("group", (100, 100))


def test_moodle_sessions_are_those_that_pandas_counts(shared):
    table = pd.read_csv(shared / "logs/moodle.csv")
    times = pd.to_datetime(table["Time"], format="%d/%m/%y, %H:%M").sort_values()
    pauses = times.groupby(table["Description"].str.extract(r"id '?(\d+)")[0]).diff()
    result = find_patterns(read_activity(shared / "logs/moodle.csv"))
    assert result.n_sequences == (~(pauses < pd.Timedelta(hours=7))).sum()
