"""What the Class page and the teacher's report say."""

import re
from dataclasses import replace

import pandas as pd
import pytest

import analytics as pl
from analytics.samples.beanstalk import simulate
from analytics.teaching import lesson_for, standing
from analytics.teaching.standing import standing_words
from tests import games

JARGON = r"(?i)\b(dbi|theta|kappa|holdout|held.out|latent|likelihood|cluster\w*|seed|entropy)\b"


def by_hand(**paths):
    """A cohort from letters: a, b, c rise in success, and a capital is an unsure attempt."""
    study = games.played(
        **{s: " ".join(f"l{n:02}:1" for n in range(len(p))) for s, p in paths.items()}
    )
    letters = pd.Series([letter for student in sorted(paths) for letter in paths[student]])
    number = letters.str.lower().map({"a": 1, "b": 2, "c": 3})
    chance = letters.str.islower().map({True: 0.99, False: 0.6})
    attempts = study.cohort.attempts.assign(strategy=number, so_far=number, strategy_p=chance)
    table = pd.DataFrame(
        {"name": list("ABC"), "rank": [1, 2, 3], "tier": [1, 2, 2], "trust": "solid"}, [1, 2, 3]
    )
    return replace(study.cohort, attempts=attempts, strategies=table)


def test_standing_worked_by_hand():
    cohort = by_hand(
        early="aabbbbbb",
        rose="aaaaaaab",
        same="bbbbbbcc",
        slid="cccccccca",
        vague="aaaaaaaB",
        z="a",
    )
    now = standing(cohort)
    assert now[["strategy", "levels", "sure", "change"]].to_numpy().tolist() == [
        [2, 6, True, ""],
        [2, 1, True, "moved on"],
        [3, 2, True, "changed"],
        [1, 1, True, "slipped back"],
        [2, 1, False, ""],
        [1, 1, True, ""],
    ]
    assert standing_words(cohort, "slid") == (
        "slid now uses “A”, and has for 1 level. They slipped back from “C” in their last few "
        "levels."
    )


def test_a_last_level_that_was_cut_short_is_no_slip():
    cohort = by_hand(cut="ccccccca", slid="ccccccaa")
    unsolved = replace(cohort, attempts=cohort.attempts.assign(outcome=0.0))
    assert standing(unsolved)[["sure", "change"]].to_numpy().tolist() == [
        [False, ""],
        [True, "slipped back"],
    ]


def test_new_classes_are_listed_under_their_true_rule_from_their_past_alone(sample):
    right = []
    for seed, reached in ((11, 25), (12, 50), (13, 80)):
        # The sample's own puzzles, played by other children up to some level.
        played = simulate(seed, [28], games.beanstalk_puzzles())
        log = played.log[played.log["Problem Name"].isin(sample.levels[:reached])]
        scored = pl.score(sample, pl.read_log(log, games.beanstalk_recipe()))
        right += games.listed_rightly(scored, played.truth).tolist()
    assert sum(right) >= 0.85 * len(right)


def test_every_class_of_the_sample_has_few_to_see_first_and_everyone_in_one_place(sample):
    for name in sample.cohort.groups:
        cohort = sample.cohort.in_group(name)
        lesson = lesson_for(sample, cohort)
        assert 0 < len(lesson.first) <= len(cohort.students) / 5
        tables = [table for group in lesson.groups for table in group.tables]
        assert max(map(len, tables)) <= 6
        placed = [student for table in tables for student in table] + lesson.unsure
        assert sorted(placed) == list(cohort.students.index)
    lowest = lesson_for(sample, sample.cohort).groups[0]
    assert (lowest.title, lowest.note[:7]) == ("Counts only", "Matches")
    assert "“Mirrors the bugs”" in lowest.talk[0]
    assert (lowest.talk[1][-13:], lowest.talk[2][-9:]) == ("(not solved).", "(solved).")


def test_a_difficulty_that_most_share_is_one_line_and_singles_nobody_out():
    stuck = {f"s{n}": "a:1 b:0 b:0" for n in range(5)}
    study = games.played(**stuck, fine="a:1 b:1", lost="c:0 d:0 e:0 a:1")
    lesson = lesson_for(study, study.cohort)
    assert lesson.shared == [
        "5 of 7 students are stuck on their latest level. Go through level b together."
    ]
    assert lesson.first["student"].tolist() == ["lost"]
    assert [(group.level, group.students) for group in lesson.groups] == [
        ("b", tuple(stuck)),
        ("c", ("lost",)),
    ]


def test_the_teachers_report_holds_no_jargon(sample):
    page = pl.report(sample, group="Class 2")
    body = page[page.index("<body>") : page.index("<script>")]
    assert "See first" in body
    assert re.findall(JARGON, body) == []


@pytest.mark.parametrize("recipe", [None, "docs/recipes/balance-scale.toml"])
def test_the_balance_scale_says_who_is_still_on_rule_one(shared, recipe, request):
    path = recipe and request.config.rootpath / recipe
    study = pl.analyze(pl.read_log(shared / "logs/balance-scale/balance8.csv", path), k_max=2)
    for name in study.cohort.groups:
        cohort = study.cohort.in_group(name)
        assert len(lesson_for(study, cohort).first) <= len(cohort.students) / 5
    lowest = lesson_for(study, study.cohort).groups[0]
    assert lowest.title == ("Rule I: weight only" if recipe else "Wrong on cdc and dc")
    table = pd.read_csv(shared / "logs/balance-scale/balance8.csv").dropna(subset="dc")
    last = table.groupby("id").last().loc[list(map(int, lowest.students))]
    assert (last["dc"] <= 1).mean() > 0.95 < (last["cwc"] >= last["cws"] - 1).mean()
