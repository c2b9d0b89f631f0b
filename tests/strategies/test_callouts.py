import numpy as np
import pytest

import analytics as pl
from analytics.samples.balance import Puzzle
from analytics.strategies.callouts import callouts
from analytics.strategies.transitions import paths
from tests import games


def found(study):
    return callouts(paths(study.cohort))


def game(*blocked):
    """The same puzzle again and again; blocking its mirror image makes it hard."""
    return [Puzzle(f"L{n + 1}", (1, 3, 4), 1, own) for n, own in enumerate(blocked)]


@pytest.mark.parametrize("students", [28, 177])
def test_a_planted_drop_is_called_out_at_its_level(students):
    levels = [Puzzle(f"L{n + 1}", (1, 2), 1) for n in range(6)]
    levels += [Puzzle(f"L{n + 7}", (4, 3, 4), 1, 4) for n in range(4)]
    study = pl.analyze(games.beanstalk(class_sizes=[students], levels=levels, learning=False))
    [drop] = [callout for callout in found(study) if callout.kind in ("drop", "catch on")]
    assert (drop.kind, study.levels[drop.step]) == ("drop", "L7")
    first = study.assignments.query("attempt == 1 and own_label == 'Correct'")["level"]
    assert f"{(first == 'L7').sum()} of {students} students" in drop.text
    assert f"down from {(first == 'L6').sum()} " in drop.text


def test_logs_with_no_change_get_no_callouts():
    options = {"class_sizes": [90], "levels": game(*[3] * 12), "learning": False}
    studies = (pl.analyze(games.beanstalk(seed=seed, **options)) for seed in range(10))
    assert [callout.text for study in studies for callout in found(study)] == []


def test_catching_on():
    study = games.played(**{f"s{n}": f"a:0 b:{int(n < 2)} c:1" for n in range(20)})
    [callout] = found(study)
    assert (callout.kind, callout.step) == ("catch on", 2)
    assert "20 of 20 students solved it at the first try, up from 2" in callout.text


def test_a_few_students_changing_could_be_chance():
    assert found(games.played(**{f"s{n}": "a:1 b:0" for n in range(5)})) == []


def helped_game(chance):
    """`chance(step, helped before)` is the chance of taking the giveaway."""
    rng, rows = np.random.default_rng(0), []
    for n in range(80):
        helped = False
        for step in range(12):
            helped = rng.random() < chance(step, helped)
            rows.append((f"s{n}", "Room", f"L{step}", 1, "shown" if helped else "own", 1))
    labels = [
        {"name": "Shown", "uses": ["*shown"], "tone": "helped"},
        {"name": "Alone", "tone": "good"},
    ]
    return {
        c.kind: c.text for c in found(pl.analyze(games.read(games.events(rows), labels=labels)))
    }


def test_shrinking_reliance_and_what_follows_help():
    assert "shrinks" in helped_game(lambda step, _: 0.6 - 0.05 * step)["reliance"]
    assert "less often" in helped_game(lambda _, before: 0.7 if before else 0.2)["after help"]
    assert helped_game(lambda *_: 0.3) == {}


def test_a_rare_correct_strategy():
    rng, rows = np.random.default_rng(1), []
    for n in range(400):
        own = "xyz" if n % 10 == 0 else "abc" if n % 10 < 8 else "klm"
        done = [a for a in "abcklmxyz" if rng.random() < (0.98 if a in own else 0.02)]
        rows += [(f"s{n}", "Room", "only", 1, a, int(own != "klm")) for a in done]
    study = pl.override(
        pl.analyze(games.read(games.events(rows))), "only", pl.Override("kmeans", 3)
    )
    [callout] = found(study)
    assert "40 of the 320" in callout.text
    assert "(x, y, z)" in callout.text
