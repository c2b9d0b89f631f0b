from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import pearsonr
from sklearn.metrics import cohen_kappa_score

import analytics as pl
from analytics.skills import compare_forms, compare_halves, findings, score_skills
from analytics.skills import reliability as judged
from analytics.skills.files import sort_files
from analytics.skills.halves import balance, half_forms
from analytics.study.inputs import with_result
from analytics.study.results import Result
from tests import games


def test_the_published_physics_playground_values(shared):
    files = sort_files((shared / "logs/physics-playground-2019").glob("*.csv"))
    result = compare_forms(files["forms"]).with_tests(files["tests"])
    table = findings.overview(result)[:5]
    assert table["correlation"].round(3).tolist() == [0.229, 0.135, 0.080, 0.456, 0.139]
    assert table["with_both"].round(3).tolist() == [0.220, 0.153, 0.061, 0.223, 0.174]
    assert [round(table[f"{n}_kappa"][0], 4) for n in ("modal", "expected")] == [0.0544, 0.0501]
    assert "too unreliable to report" in findings.skill_finding(result, "Physics")


def test_physics_playground_2022_as_one_skill(shared):
    path = shared / "logs/physics-playground-2022/ppObs.BigStudy.csv"
    scored = score_skills(path)
    first = pd.read_csv(path).sort_values("timestamp").drop_duplicates(["uid", "context"])
    counts = first["TrophyLevel"].fillna("none").value_counts()[list(scored.results.outcomes)]
    assert np.bincount(scored.results.rows["outcome"]).tolist() == counts.tolist()
    assert (scored.margins.shape, len(scored.levels)) == ((193, 1, 3), 32)
    assert compare_halves(scored).summary["correlation"][0] == approx(0.62, abs=0.02)


@pytest.mark.parametrize("n", [4, 30, 500])
def test_split_half_equals_scipy(n):
    a, noise = np.random.default_rng(n).normal(size=(2, n))
    ours, theirs = pl.split_half([*a, np.nan], [*(a + noise), 1]), pearsonr(a, a + noise)
    assert (ours.correlation, ours.n) == (approx(theirs.statistic), n)
    assert (ours.low, ours.high) == approx(tuple(theirs.confidence_interval()))


def test_split_half_by_hand_and_where_undefined():
    assert pl.split_half([1, 2, 3], [1, 3, 2]).spearman_brown == approx(2 / 3)
    assert np.isnan(pl.split_half([0.1] * 7, range(7)).correlation)
    with pytest.raises(pl.InputError, match="shapes"):
        pl.split_half([1, 2], [1, 2, 3])


def test_expected_kappa_of_certain_margins_is_cohens_and_matches_nothing():
    a, b = np.random.default_rng(0).integers(3, size=(2, 50))
    assert pl.expected_kappa(np.eye(3)[a], np.eye(3)[b]) == approx(cohen_kappa_score(a, b))
    assert pl.expected_kappa(np.eye(2), np.eye(2)[::-1]) == -1
    assert pl.expected_kappa(*[[[0.8, 0.2], [0.2, 0.8]]] * 2) == approx(0.36)
    with pytest.raises(pl.InputError, match=r"Row 2 of Form B sums to 0\.9"):
        pl.expected_kappa(np.eye(2), [[1, 0], [0.5, 0.4]])


def test_half_forms_are_balanced(scored):
    levels = half_forms(scored)
    gaps = balance(levels).diff(axis=1)["Form B"].abs()
    assert len(levels) == 75
    assert gaps.filter(like="Levels").max() <= 1
    assert gaps["Mean difficulty"] < 0.06
    assert gaps["Mean position"] < 1.5
    assert pd.crosstab(levels["secondary"], levels["form"]).diff(axis=1)["B"].abs().max() <= 2


def test_each_half_is_scored_from_its_own_levels_alone(made, scored):
    result = compare_halves(scored)
    own = made["results"]["level"].isin(result.levels.query("form == 'B'")["level"])
    alone = score_skills(made["results"][own], scored.network)
    assert result.scores["score_b"].to_numpy() == approx(alone.scores["eap"].to_numpy())
    assert result.summary["verdict"][0] == judged.RELIABLE


def test_luck_alone_is_too_unreliable(made):
    luck = np.random.default_rng(0).permutation(made["results"]["trophy"])
    row = compare_halves(score_skills(made["results"].assign(trophy=luck))).summary.iloc[0]
    assert row["low"] < 0 < row["high"]
    assert row["verdict"] == judged.UNRELIABLE


def test_a_student_or_skill_on_one_form_only_is_not_compared(csv):
    results = "student,level,outcome/a,x,1/a,y,1/a,z,1/b,x,0/b,y,0/c,x,1/c,y,0/c,z,0/d,x,1"
    result = compare_halves(score_skills(csv("r", results), csv("q", "level,skill/x,s/y,s/z,t")))
    assert result.summary["students"].tolist() == [3, 3, 3]
    assert result.thin == ("t",)
    assert "one form has no level" in findings.skill_finding(result, "t")


def test_given_forms_and_tests(csv):
    forms = csv("f", "student,Form A,Form B/1,1,1/2,2,3/3,3,2/4,4,4/5,,1")
    tests = csv("t", "student,pre,post,exam/4,3,9,1/2,1,5,2/1,0,1,4/3,2,6,3/5.00,1,1,1")
    result = compare_forms(forms).with_tests(tests)
    assert result.summary.loc[0, ["correlation", "reliability"]].tolist() == approx([0.8, 8 / 9])
    assert result.summary["verdict"][0] == judged.UNSURE
    assert compare_forms(forms, halves=False).summary["reliability"][0] == approx(0.8)
    game = [1, 2.5, 2.5, 4]
    assert result.validity["correlation"].iloc[2] == approx(pearsonr(game, [1, 6, 8, 12])[0])
    assert result.unmatched["student"].tolist() == ["5", "5.00"]
    chosen = result.with_tests(tests, {"score": ["", "exam"]}).validity
    assert chosen["correlation"].tolist() == approx([pearsonr(game, [4, 2, 3, 1])[0]])


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("student,x_a,x_b/s,1,2/t,1,2/s,3,4", "line 4 has the same student as line 2"),
        ("student,x_a,x_b/s,1,2/t,1,two", 'line 3: "two" in "x_b" is not a number'),
        ("student,x_a,x_b/s,one,2/t,1,2/u,2,2", 'line 2: "one" in "x_a" is not a number'),
        (
            "student,x high A,x medium A,x low A,x high B,x medium B,x low B/s,.2,.3,.5,.2,.3,.6",
            "line 2: High, Medium and Low for x on Form B sum to 1.1",
        ),
    ],
)
def test_faults_are_named_with_their_place(csv, lines, said):
    with pytest.raises(pl.InputError, match=f"f.csv, {said}"):
        compare_forms(csv("f", lines))


def test_new_scores_leave_no_stale_reliability(made, scored):
    old = compare_halves(scored).with_tests(made["tests"])
    new = score_skills(scored.results, scored.given, calibrate=True)
    study = games.holding(proficiency=scored)
    study = study.adding(Result("reliability", "Halves", old, study.own_prints))
    study = with_result(study, replace(study.results[0], value=new))
    kept = study.evidence["reliability"]
    assert not study.stale(study.latest("reliability"))
    anew = compare_halves(new).with_tests(made["tests"])
    pd.testing.assert_frame_equal(findings.overview(kept), findings.overview(anew))
    assert not kept.summary.equals(old.summary)


@pytest.mark.parametrize(
    ("figures", "verdict"),
    [
        ((0.69, 0.65, 500), judged.UNRELIABLE),
        ((0.75, 0.65, 200), judged.GROUPS_ONLY),
        ((0.85, 0.75, 200), judged.RELIABLE),
        ((0.75, 0.5, 30), judged.UNSURE),
        ((0.99, 0.93, 7), judged.UNSURE),
    ],
)
def test_verdicts(figures, verdict):
    assert judged.verdict(*figures) == verdict
