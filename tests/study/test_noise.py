"""From raw logs: noise has no clusters, planted groups come back, and ties are not structure.

`python -m benchmarks.quality` runs the same logs at 200 levels each.
"""

import numpy as np
import pandas as pd
import pytest

import analytics as pl
from analytics.strategies import restating
from analytics.strategies.criteria import difference_p
from analytics.study import findings
from analytics.study.criteria import OUTCOME, criterion_finding
from tests import games, noise


@pytest.mark.parametrize("kind", noise.NOISE)
def test_noise_gets_no_clusters(kind):
    study = noise.noise_study(kind, 12, 0, algorithms=("kmeans", "latent"), k_max=4)
    assert sum(fit.null is not None for fit in study.fits.values()) == 12
    assert len(study.clustered) <= 1
    assert "solid" not in set(study.clusters["trust"])


def test_students_who_repeat_themselves_are_not_clusters():
    table = noise.log_of(noise.flags, 12, 0, (40, 60))
    study = pl.analyze(noise.read(pd.concat([table] * 4)), k_max=4)
    assert sum(fit.null.passed for fit in study.fits.values()) <= 1


def test_attempts_that_differ_in_amount_alone_are_said_to():
    study = noise.noise_study("counts as numbers, unequal lengths", 2, 0, k_max=3)
    assert "differ only in how much" in study.status("L0")[1]
    assert "differ only in how much" in findings.why_not(study, "L0")
    unrelated = noise.noise_study("counts, with times", 1, 0, k_max=3)
    assert "how much" not in unrelated.status("L0")[1]


@pytest.mark.parametrize("kind", noise.PLANTED)
def test_planted_groups_come_back(kind):
    assert noise.planted_rand(kind, 3, 0).mean() >= 0.9


def test_the_order_of_rows_without_times_changes_no_check():
    log = noise.log_of(noise.lengths, 3, 1).drop(columns="second")
    first, second = (
        pl.analyze(pl.read_log(rows, student="student", level="level", action="action"), k_max=3)
        for rows in (log, log.sample(frac=1, random_state=0))
    )
    assert [f.null for f in first.fits.values()] == [f.null for f in second.fits.values()]


@pytest.mark.parametrize("as_events", [False, True])
def test_a_single_choice_is_grouped_by_it_without_a_trust_word(as_events):
    answers = np.random.default_rng(0).choice(["4", "5", "six"], 90, p=[0.6, 0.25, 0.15])
    table = pd.DataFrame({"student": range(90), "level": "L", "given": answers})
    if as_events:
        table = table.rename(columns={"given": "action"}).assign(second=1)
        table = pd.concat([table.assign(action="start", second=0), table])
    study = pl.analyze(noise.read(table))
    given = answers[study.assignments["student"].astype(int)]
    assert study.status("L")[0] == "single choice"
    assert pl.kappa(study.assignments["cluster"], given) == 1
    assert set(study.clusters["trust"]) == {""}
    assert "single choice" in findings.study_finding(study)
    assert "solid" not in findings.profiles_finding(study, "L")


def retried(rng, students=90):
    """Unrelated steps, over up to four tries of two levels."""
    return pd.DataFrame(
        (f"s{s}", "Room", level, attempt, step, int(won))
        for s in range(students)
        for level in "AB"
        for attempt, won in enumerate(rng.random(rng.integers(1, 5)) < 0.5, 1)
        for step in ["open", *(a for a in "abcd" if rng.random() < 0.6)]
    ).set_axis(games.COLUMNS, axis=1)


def test_steps_named_after_a_counter_are_not_clusters_of_try_numbers():
    log = retried(np.random.default_rng(0))
    log["action"] = log["attempt"].astype(str) + "_" + log["action"]
    study = pl.analyze(games.read(games.events(log)))
    assert not study.clustered
    assert set(study.left_out.values()) == {restating.TRY}
    assert study.fits["A"].dropped["2_b"] == restating.TRY
    assert any(restating.TRY in note for note in study.notes)


def test_events_that_restate_the_outcome_or_level_are_left_out_unless_kept():
    log = retried(np.random.default_rng(1))
    opening = log[log["action"] == "open"]
    extras = [opening[opening["outcome"] == 1].assign(action=a) for a in ("fanfare", "stars")]
    extras.append(opening[opening["level"] == "A"].assign(action="forest"))
    log = games.events(pd.concat([log, *extras]).sort_index(kind="stable"))
    study = pl.analyze(games.read(log))
    outcome, level = restating.OUTCOME, restating.LEVEL
    left_out = {name: why for name, why in study.left_out.items() if ":" not in name}
    assert left_out == {"fanfare": outcome, "stars": outcome, "forest": level}
    assert study.left_out["how often: stars"] == outcome
    assert not study.clustered
    kept = pl.analyze(games.read(log, picks={"keep": "stars"}))
    assert "stars" in kept.fits["A"].variables


def test_a_right_move_on_one_level_is_not_taken_for_the_outcome(sample):
    assert sample.left_out == {}


def test_a_label_needs_enough_known_outcomes():
    log = games.planted()
    rarely_judged = log.groupby(["student", "level", "attempt"])["action"].transform(
        lambda done: done.isin(["g", "h"]).sum() == 2
    )
    log.loc[rarely_judged & (log["student"] > "s012"), "outcome"] = ""
    study = pl.analyze(games.read(log))
    ghi = study.clusters[study.clusters["name"] == "g, h, i"]
    assert ghi["solved"].notna().any()
    assert set(ghi["label"]) == {"No outcome"}


def test_clusters_part_on_what_the_labels_part_on():
    rng, log = np.random.default_rng(0), games.planted(students=200, levels=["L"])
    starts = log[log["action"] == "begin"]
    log = pd.concat([log, starts[rng.random(len(starts)) < 0.4].assign(action="hint")])
    labels = [{"name": "Helped", "uses": "hint"}, {"name": "Alone"}]
    plain, told = (pl.analyze(games.read(log, **more)) for more in ({}, {"labels": labels}))
    assert len(plain.clusters) == 3
    assert (told.assignments["label"] == told.assignments["own_label"]).mean() > 0.95


def test_clusters_differ_by_chance_in_five_percent():
    def p(seed):
        rng = np.random.default_rng(seed)
        students = rng.integers(80, size=200)
        groups = rng.choice(10, 80, p=rng.dirichlet([1] * 10))[students]
        return difference_p(rng.lognormal(size=80)[students], students, groups, seed)

    assert np.mean([p(seed) <= 0.05 for seed in range(120)]) < 0.1


def test_clusters_that_differ_are_said_to(small):
    assert "clearly differ (p = 0.001)" in criterion_finding(small, "1-1", OUTCOME)


def test_a_check_that_did_not_run_is_not_reported_as_failed_or_passed(small):
    unchecked = pl.analyze(small, null_copies=0)
    assert all("was not compared with shuffled" in d for d in unchecked.clusters["doubts"])
    assert not any("no clearer" in d for d in unchecked.clusters["doubts"])
    assert "They were not compared with chance" in pl.report(unchecked)
    alone = pl.analyze(small, algorithms="kmeans")
    assert "disagree" not in findings.study_finding(alone)
    assert "Only one method ran" in findings.study_finding(alone)
