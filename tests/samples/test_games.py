import gzip

import pandas as pd
import pytest

import analytics as pl
from analytics.samples import SAMPLES, sample_file, write_tables
from analytics.samples.balance import Puzzle
from tests import games


def test_the_shipped_tables_are_what_the_simulators_make(tmp_path):
    def content(path):
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()

    write_tables(tmp_path)
    for made in tmp_path.iterdir():
        assert "simulated" in made.name
        assert content(made) == content(sample_file(made.name)), made.name


def test_sieglers_rules_on_a_puzzle_worked_by_hand():
    puzzle = Puzzle("x", bugs=(4, 4, 3), blocked=None)
    assert puzzle.plan("weight only") == (2, 2, 2)
    assert puzzle.plan("mirror") == (4, 4, 3)
    blocked = Puzzle("y", bugs=(4, 2), blocked=4)
    assert not blocked.balances(blocked.plan("mirror"))
    assert blocked.plan("cross products") == (3, 3)


def test_beanstalk_has_the_dissertations_size_and_its_strategies_are_found(sample):
    assert (len(sample.attempts.students), len(sample.levels)) == (177, 93)
    assert 20_000 < len(sample.assignments) < 22_000
    truth = pd.read_csv(sample_file("beanstalk_truth_simulated.csv.gz"))
    both = games.with_truth(sample, truth)
    assert len(both) == len(truth)
    levels = both.dropna(subset="cluster").groupby("level")
    kappas = levels.apply(lambda own: pl.kappa(own["moves"], own["cluster"]))
    assert len(kappas) >= 80
    assert kappas.mean() > 0.75


def test_the_shipped_study_is_what_an_analysis_gives(sample):
    shipped = pl.open_study(SAMPLES["beanstalk"].analyzed)
    assert (shipped.recipe, shipped.settings) == (sample.recipe, sample.settings)
    assert shipped.assignments.equals(sample.assignments), "see docs/architecture.md to remake it"


@pytest.mark.parametrize("algorithm", ["kmeans", "som"])
def test_the_ten_adders_come_out_in_one_cluster_at_k_3(algorithm):
    jumble = SAMPLES["number_jumble"]
    study = pl.analyze(pl.read_log(jumble.files, jumble.recipe), **jumble.settings)
    assert study.holdout == ()
    assert "6.3.2" in study.attempts.columns
    assert "6.2.3" not in study.attempts.columns
    clusters = pl.override(study, "Mul_1", pl.Override(algorithm, 3)).assignments["cluster"]
    adders = pd.read_csv(sample_file("number_jumble_truth_simulated.csv"))["strategy"] == "adds"
    assert adders.sum() == 10
    assert clusters[adders].nunique() == 1
    assert (clusters == clusters[adders].iloc[0]).sum() == 10
