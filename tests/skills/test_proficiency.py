from itertools import combinations, product
from math import exp

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import multivariate_normal, norm

from analytics.errors import InputError
from analytics.skills import attempt_results, proficiency, read_network, read_results, score_skills

OUTCOMES = ["gold", "silver", "none"]
RESULTS = ["student", "level", "outcome"]


def enumerated(network, played):
    """Sum over every combination of states, with the graded response model written out."""
    theta, at = norm.ppf([5 / 6, 1 / 2, 1 / 6]), network.skills.index
    levels = network.levels.set_index("level").to_dict("index")
    margins = np.zeros((len(network.skills), 3))
    for states in product(range(3), repeat=len(network.skills)):
        p = np.prod([table[tuple(states[i] for i in scope)] for scope, table in network.priors])
        for level, outcome in played:
            q = levels[level]
            first, second = (
                theta[states[at(s)]] for s in (q["primary"], q["secondary"] or q["primary"])
            )
            gold, trophy = (
                1 / (1 + exp(-1.7 * q["discrimination"] * ((2 * first + second) / 3 - bar)))
                for bar in (q["difficulty"] + 0.5, q["difficulty"] - 0.5)
            )
            p *= {"gold": gold, "silver": trophy - gold, "none": 1 - trophy}[outcome]
        margins[range(len(states)), states] += p
    return margins / margins.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(12))
def test_the_network_equals_brute_force(seed, monkeypatch):
    monkeypatch.setattr(proficiency, "_CELLS_AT_ONCE", 600)
    rng, skills = np.random.default_rng(seed), list("abcdef")
    links = [(s, "", 0.8) for s in skills]
    links += [
        (b, a, rng.uniform(0, 0.99)) for a, b in combinations(skills, 2) if rng.random() < 0.3
    ]
    q = pd.DataFrame(
        {
            "level": [f"L{n}" for n in range(8)],
            "primary": rng.choice(skills, 8),
            "secondary": rng.choice(["", *skills], 8),
            "difficulty": rng.normal(size=8),
            "discrimination": rng.uniform(0.3, 2, 8),
        }
    )
    rows = [(s, n, rng.choice(OUTCOMES)) for s in "xyz" for n in rng.choice(q["level"], 5, False)]
    results = read_results(pd.DataFrame(rows, columns=RESULTS), OUTCOMES)
    scored = score_skills(
        results, q, pd.DataFrame(links, columns=["skill", "parent", "correlation"])
    )
    for student, margins in zip("xyz", scored.margins, strict=True):
        played = [row[1:] for row in rows if row[0] == student]
        assert margins == approx(enumerated(scored.network, played), abs=1e-12)


def test_a_link_is_a_bivariate_normal_cut_into_thirds(scored):
    cut, table = norm.ppf(1 / 3), scored.network.priors[1][1]
    assert table[2, 2] == approx(
        3 * multivariate_normal(cov=[[1, 0.8], [0.8, 1]]).cdf([cut, cut]), abs=1e-4
    )
    assert table.sum(axis=0) == approx(1)
    assert table.sum(axis=1) == approx(1)


def test_simulated_abilities_are_recovered(made, scored):
    eap = scored.scores.pivot(index="student", columns="skill", values="eap")
    fit = eap.corrwith(made["abilities"].set_index("student"))
    assert len(fit) == 14
    assert fit.min() > 0.75
    assert scored.scores["eap"].to_numpy() == approx(scored.margins.reshape(-1, 3) @ [1, 0, -1])


def test_calibration_beats_the_ratings(made, scored):
    fitted = score_skills(scored.results, scored.given, calibrate=True)
    true = made["difficulties"]["difficulty"]
    errors = [(result.levels["difficulty"] - true).abs().mean() for result in (fitted, scored)]
    assert errors[0] < errors[1] / 2
    again = score_skills(scored.results, fitted.levels, fitted.network.hierarchy)
    assert not again.calibrated
    assert again.margins == approx(fitted.margins)


def test_levels_not_tried_and_row_order_change_nothing(made, scored):
    unplayed = pd.DataFrame(
        [("Extra", "Torque", "Energy", 2.0, 3.0)], columns=made["levels"].columns
    )
    q = pd.concat([unplayed, made["levels"][::-1]])
    again = score_skills(made["results"].sample(frac=1, random_state=0), q, made["skills"])
    assert again.margins == approx(scored.margins, abs=1e-12)
    assert "played by nobody: Extra." in again.notes[-1]


def test_thousands_of_contradictory_results_do_not_underflow():
    rows = [("ann", f"L{n}", "gold" if n % 2 else "none") for n in range(4000)]
    q = pd.DataFrame({"level": [row[1] for row in rows], "primary": ["a", "b"] * 2000})
    scored = score_skills(pd.DataFrame(rows, columns=RESULTS), q, calibrate=False)
    assert scored.scores["eap"].tolist() == approx([0, -1, 1], abs=1e-9)


@pytest.mark.parametrize(
    ("replay", "kept"), [("first", "silver"), ("best", "gold"), ("last", "none")]
)
def test_which_replay_counts(csv, replay, kept):
    lines = "uid,level,time,trophy/a,x,10:05:00,Gold/a,x,10:09:00,NA/a,x,10:01:00,silver"
    results = read_results(csv("r", lines), replay=replay)
    assert [results.outcomes[i] for i in results.rows["outcome"]] == [kept]


@pytest.mark.parametrize(
    ("cells", "outcomes", "kept"),
    [
        (["gold", "", "NA", "bronze"], ("gold", "bronze", "none"), 4),
        (["0", "2.0", "10", "NA"], ("10", "2", "0"), 3),
        (["wrong", "Correct", "partial", ""], ("correct", "partial", "wrong"), 3),
        (["gold", "NA", "#REF!", "silver"], ("gold", "silver", "none"), 3),
    ],
)
def test_an_empty_outcome_is_a_gap_except_among_trophies(cells, outcomes, kept):
    results = read_results(pd.DataFrame({"student": "a", "level": list("wxyz"), "outcome": cells}))
    assert (results.outcomes, len(results.rows)) == (outcomes, kept)


def test_unknown_outcomes_must_be_put_in_order(csv):
    path = csv("r", "student,level,outcome/a,x,meh/a,y,wow/b,x,boo")
    with pytest.raises(InputError, match="best to worst"):
        read_results(path)
    with pytest.raises(InputError, match='line 4: the outcome "boo"'):
        read_results(path, ["wow", "meh"])
    assert read_results(path, ["wow", "meh", "boo"]).rows["outcome"].tolist() == [1, 0, 2]


def test_a_studys_attempts_as_results(small):
    first = small.assignments.query("attempt == 1")
    results = attempt_results(small.assignments)
    assert results.levels == small.levels
    assert (results.rows["outcome"] == 0).sum() == first["outcome"].sum()


def test_difficulties_as_ratings_or_words(csv):
    for cells, expected in (
        (("1", "3", "5"), [-1.5, 0, 1.5]),
        (("Easy", "medium", "0.5"), [-1, 0, 0.5]),
    ):
        q = csv("q", "level,skill,difficulty/x,a,{}/y,a,{}/z,b,{}".format(*cells))
        assert read_network(q).levels["difficulty"].tolist() == expected


@pytest.mark.parametrize(
    ("q", "tree", "said"),
    [
        (
            "x,a,,0",
            "a,b/b,c/c,a",
            r"h.csv has a cycle: a is part of b is part of c is part of a \(lines 2, 3, 4\)",
        ),
        ("x,a,,0", "t,/a,a", r"cycle: a is part of a \(line 3\)"),
        ("x,a,,0/y,a,Enrgy,0", "a,/Energy,a", 'q.csv, line 3: the skill "Enrgy" .* mean "Energy"'),
        ("x,a,,0", "top,/a,topp", 'h.csv, line 3: the parent "topp"'),
        ("x,a,,0/X,a,,1", "a,", 'q.csv, line 3 repeats "X" from line 2'),
        ("x,a,,0/y,a,,9.5", "a,", "q.csv, line 3: the difficulty must be from -6 to 6"),
        ("x,,a,0", "a,", "q.csv, line 2 needs a level and its primary skill"),
    ],
)
def test_faults_are_named_with_their_place(csv, q, tree, said):
    with pytest.raises(InputError, match=said):
        read_network(
            csv("q", f"level,primary,secondary,difficulty/{q}"), csv("h", f"skill,parent/{tree}")
        )


def test_a_network_too_tangled_to_score_is_refused():
    pairs = list(combinations("abcdefghijklmnopqrst", 2))
    q = pd.DataFrame([(a + b, a, b) for a, b in pairs], columns=["level", "primary", "secondary"])
    with pytest.raises(InputError, match="Drop some secondary skills"):
        score_skills(pd.DataFrame([("ann", "ab", "gold")], columns=RESULTS), q)


def test_spellings_of_one_level_are_one_level():
    rows = [("a", "Level 2-9", 1), ("a", "Level  2–9", 0), ("b", "Level 2-9", 0), ("b", "x", 1)]
    scored = score_skills(pd.DataFrame(rows, columns=RESULTS))
    assert scored.levels.set_index("level")["students"].to_dict() == {"Level 2-9": 2, "x": 1}


def test_spellings_of_yes_and_no_may_be_mixed():
    said = ["Yes", "yes", "TRUE", "1", "no", "No", "FALSE", ""]
    results = read_results(pd.DataFrame({"student": "a", "level": [*"abcdefgh"], "outcome": said}))
    assert results.outcomes == ("yes", "no")
    assert results.rows["outcome"].tolist() == [0, 0, 0, 0, 1, 1, 1]


def test_too_much_scoring_is_refused_before_it_starts(made, monkeypatch):
    tables = made["results"], made["levels"], made["skills"]
    monkeypatch.setattr(proficiency, "MOST_WORK", 10_000_000)
    score_skills(*tables, calibrate=False)
    with pytest.raises(InputError, match=r"at most \d+ students.*turn calibration off"):
        score_skills(*tables, calibrate=True)
    monkeypatch.setattr("analytics.skills.states.MOST_SCORES", 100)
    with pytest.raises(InputError, match="over 100 scores"):
        score_skills(*tables)
