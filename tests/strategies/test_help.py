import analytics as pl
from analytics.strategies.help import level_results, needs_help, student_story
from tests import games


def test_each_signal_with_its_level_and_reason():
    fine = {f"ok{n}": "a:1 b:1 c:1 d:1" for n in range(5)}
    study = games.played(
        stuck="a:1 b:0 b:0 b:0",
        leaves="a:0 b:0 c:0 d:1",
        slow="a:0 a:0 a:1 b:0 b:0 b:1 c:0 c:0 c:1 d:1",
        once="a:1 b:0",
        replays="a:1 a:0 a:0 a:0",
        **fine,
    )
    flagged = needs_help(study.cohort)
    assert flagged[["student", "level", "signal"]].to_numpy().tolist() == [
        ["stuck", "b", "Stuck"],
        ["leaves", "c", "Leaves levels unsolved"],
        ["slow", "c", "Needs many tries"],
        ["once", "b", "Not solved yet"],
    ]
    assert flagged["reason"][0] == (
        "Has not solved level b, their latest, in 3 tries. Of all 9 in the study who played it, 6 "
        "solved it."
    )


def test_a_child_who_solved_the_level_is_never_reported_as_failing(small):
    study = small.rename("1-10", 1, label="Incorrect")
    wronged = study.assignments.query("level == '1-10' and label == 'Incorrect' and outcome == 1")
    assert len(wronged) > 20
    flagged = needs_help(study.cohort)
    assert not set(flagged.query("level == '1-10'")["student"]) & set(wronged["student"])
    results = level_results(study.cohort).query("level == '1-10'").set_index("student")
    assert (results.loc[wronged["student"], "solved"] == 1).all()
    last = student_story(study.cohort, study.attempts, wronged["student"].iloc[0]).iloc[-1]
    assert (last["result"], last["own_label"]) == ("solved", "Correct")


def test_one_class_of_28_has_no_holdout_and_still_gets_its_views():
    study = pl.analyze(games.beanstalk(class_sizes=[28]))
    assert study.holdout == ()
    assert "No students were held out" in study.notes[0]
    tables = pl.study_tables(study)
    assert tables["assignments"]["label"].notna().all()
    assert set(tables["transitions"].groupby("from_level")["students"].sum()) == {28}
    assert 0 < len(tables["needs_help"]) < 14
    assert "solid" not in set(study.clusters["trust"])
