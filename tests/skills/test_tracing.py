import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from analytics.errors import InputError
from analytics.samples import dialogue
from analytics.skills import Tracer, bayes, label_responses, read_responses, trace
from analytics.skills.states import MARGIN
from analytics.skills.tags import label_tags, parse_tags, read_probabilities, read_tags

TAGS = pd.DataFrame(
    {"response": ["a-1", "a-2", "b-1"], "tags": ["EN.3.4:FI.2.2:MU.2", "EN.1", "EN.3"]}
)
HEAD = "item,state,high,medium,low"


def one_game(*choices, student="ann"):
    return pd.DataFrame([(student, *c.split("-")) for c in choices], columns=COLUMNS)


COLUMNS = ["student", "prompt", "response"]


def test_the_papers_two_bins():
    assert bayes([0.5, 0.5], [30 / 40, 20 / 40]) == approx([0.6, 0.4], abs=1e-15)


def test_two_high_responses_worked_by_hand():
    final = trace(one_game("a-1", "b-1"), TAGS).final.set_index("skill")
    assert final.loc["EN", MARGIN].tolist() == approx([16 / 34, 9 / 34, 9 / 34])
    assert final.loc["MU", MARGIN].tolist() == approx([0.3, 0.4, 0.3])
    assert final["mode"].tolist() == ["High", "Medium", "Medium"]
    assert final["score"].tolist() == [6, 2, 2]


def test_ten_thousand_updates_neither_underflow_nor_drift():
    choices = ["b-1"] * 5000 + ["a-2"] * 5000 + ["b-1"]
    tracer = Tracer(TAGS)
    for choice in choices:
        margins = tracer.observe(choice)
    whole, expected = trace(one_game(*choices), TAGS), approx([4 / 7, 0, 3 / 7], abs=1e-9)
    assert list(margins["EN"].values()) == expected
    assert whole.final.loc[0, MARGIN].tolist() == expected
    course = whole.course("ann").query("skill == 'EN'")[MARGIN].to_numpy()
    assert course[-1] == expected
    assert course.sum(axis=1) == approx(1)
    assert bayes([0.5, 0.5], [[0.4, 0.3]] * 5001 + [[0.3, 0.4]] * 5000) == approx([4 / 7, 3 / 7])


@given(st.lists(st.sampled_from(["a-1", "a-2", "b-1", "c-9"]), max_size=9), st.booleans())
def test_one_at_a_time_equals_the_whole_log(more, repeats):
    choices, tracer = ["a-1", *more], Tracer(TAGS, repeats=repeats)
    whole = trace(one_game(*choices), TAGS, repeats=repeats)
    steps = [tracer.margins, *(tracer.observe(*reversed(c.split("-"))) for c in choices)]
    live = np.array([list(margin.values()) for step in steps for margin in step.values()])
    assert live[:3] == approx(1 / 3)
    assert whole.course("ann")[MARGIN].to_numpy() == approx(live)
    assert whole.final[MARGIN].to_numpy() == approx(live[-3:])


def test_a_repeat_moves_the_odds_but_scores_once():
    log = one_game("b-1", "b-1")
    assert trace(log, TAGS).final.loc[0, ["high", "score"]].tolist() == approx([16 / 34, 3])
    assert trace(log, TAGS, repeats=False).final.loc[0, "high"] == approx(0.4)


def test_an_item_has_its_own_table_read_by_rows(csv):
    table = csv(
        "p",
        f"{HEAD}/b,Low,.1,.1,.8/b,High,.7,.2,.1/b,Medium,.2,.6,.2/z,H,.4,.3,.3/z,M,.4,.3,.3/z,L,.4,.3,.3",
    )
    result = trace(one_game("b-1", "a-2"), TAGS, table)
    odds = np.array([0.7 * 0.3, 0.2 * 0.3, 0.1 * 0.4])
    assert result.final.loc[0, MARGIN].tolist() == approx(odds / odds.sum())
    assert "no item z" in result.notes[-1]


def test_pairing_drops_unanswered_prompts_and_test_users(csv):
    log = csv(
        "log",
        "user_id,game_id,type,prompt_id,response_id/ann,7,P,a,/bo,8,R,,1/ann,7,R,,1/ann,7,P,b,"
        "/ann,7,A,,/ann,7,P,a,/ann,7,R,,2/ann,7,P,b,/ann,9,R,,1/ann,9,P,c,/ann,9,R,,5"
        "/Dev,1,P,a,/Dev,1,R,,1",
    )
    read = read_responses(log, ["dev", "nobody"])
    rows = [["ann", 1, "a", "1"], ["ann", 1, "a", "2"], ["ann", 2, "c", "5"]]
    assert read.rows.to_numpy().tolist() == rows
    for said in ("1 test user", "2 unanswered", "2 responses with no prompt", "1 listed test user"):
        assert said in " ".join(read.notes)
    result = trace(read, TAGS)
    assert result.untagged.to_numpy().tolist() == [["c-5", 1]]
    assert result.titles == ["ann, game 1", "ann, game 2"]
    assert set(result.final.query("game == 2")["mode"]) == {""}


def test_a_newest_first_log_with_tied_times():
    rows = [("ann", "10:00:00", "P", "a", ""), ("ann", "10:00:05", "R", "", "1")]
    rows += [("ann", "10:00:05", "P", "b", ""), ("ann", "10:00:09", "R", "", "2")]
    log = pd.DataFrame(rows, columns=["student", "time", "type", "prompt", "response"])
    for table in (log, log[::-1]):
        assert read_responses(table).choices["name"].tolist() == ["a-1", "b-2"]


def test_row_order_changes_nothing(traced):
    log, tags, _ = dialogue.simulate()
    log, tags = (table.sample(frac=1, random_state=0) for table in (log, tags))
    again = trace(read_responses(log, dialogue.TEST_USERS), tags).grouped()
    pd.testing.assert_frame_equal(again.final, traced.final)
    assert (again.groups.labels == traced.groups.labels).all()


def test_the_samples_planted_levels_are_found(traced):
    truth = dialogue.simulate()[2].melt(["student", "kind"], var_name="skill")
    both = traced.final.merge(truth).query("responses >= 10")
    assert (both["mode"].map({"High": 3, "Medium": 2, "Low": 1}) == both["value"]).mean() > 0.9


def test_similar_games_by_cosine():
    games = {"ann": ["a-1"], "bo": ["a-1", "b-1"], "cy": ["b-1"], "di": ["c-9"]}
    log = pd.concat(one_game(*choices, student=name) for name, choices in games.items())
    similar = trace(log, TAGS).similar("ann")
    assert similar["student"].tolist() == ["bo", "cy"]
    assert similar["similarity"].tolist() == approx([26 / (17 * 44) ** 0.5, 3 / 17**0.5])


def test_cluster_labels_as_evidence(small):
    result = trace(label_responses(small.assignments), label_tags(small.cohort.bands))
    eap = result.final.set_index("student")["eap"]
    solved = small.assignments.groupby("student")["outcome"].mean()
    assert len(eap) == len(solved)
    assert eap.corr(solved.rename(index=str)) > 0.7


def test_tags_as_people_type_them():
    assert parse_tags("EN.3.4:FI.2.2:MU.2") == {"EN": 0, "FI": 1, "MU": 1}
    assert parse_tags(" Team work.low ; EN.High") == {"Team work": 2, "EN": 0}


@pytest.mark.parametrize(
    ("read", "lines", "said"),
    [
        (read_tags, "response,tags/a,EN.3/b,EN.4.2", 'line 3: "EN.4.2" is not a tag'),
        (read_tags, "response,tags/a,EN.3:en.1", 'line 2 gives "EN" two levels'),
        (read_tags, "response,tags/a,EN.3/A,EN.1", "line 3 .* differently from line 2"),
        (read_probabilities, f"{HEAD}/,High,.4,.3,.3/,Low,.3,.3,.5", r"line 3 \(Low\) sums to 1.1"),
        (read_probabilities, f"{HEAD}/b,High,.4,.3,.3", 'line 2: the table for "b" has no Medium'),
        (read_probabilities, f"{HEAD}/b,High,1,0,0", "line 2 .* above 0"),
        (read_probabilities, f"{HEAD}/b,High,.4,x,.3", 'line 2: "x" in "medium" is not a number'),
    ],
)
def test_faults_are_named_with_their_place(csv, read, lines, said):
    with pytest.raises(InputError, match=f"bad.csv, {said}"):
        read(csv("bad", lines))


def test_tags_that_fit_no_response():
    with pytest.raises(InputError, match="as the log does: x-1"):
        trace(one_game("x-1"), TAGS)


def test_ids_as_pandas_and_a_german_spreadsheet_write_them(csv):
    log = csv("log", "student;type;prompt;response/ann;P;0,1;/ann;R;;2,0")
    assert trace(log, csv("tags", "response,tags/0.1–2,EN.3")).final["mode"][0] == "High"


def test_too_many_scores_are_refused(traced, monkeypatch):
    monkeypatch.setattr("analytics.skills.states.MOST_SCORES", 100)
    with pytest.raises(InputError, match="games times skills"):
        trace(traced.responses, traced.rubric.tags)
