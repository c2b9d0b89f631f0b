import numpy as np
import pytest

import analytics as pl
from analytics.charts import tuning
from analytics.clustering import ALGORITHMS
from analytics.study.archive import study_bytes
from analytics.study.rules import with_rule
from tests import games


def test_three_planted_strategies_give_three_clusters(small):
    assert small.clusters.groupby("level").size().tolist() == [3, 3, 3]


def test_changing_the_rule_equals_analyzing_with_it_and_can_be_undone(small):
    changed = with_rule(small, "dbi")
    assert len(changed.clusters) > len(small.clusters)
    assert study_bytes(changed) == study_bytes(pl.analyze(games.read(games.planted()), rule="dbi"))
    assert study_bytes(with_rule(changed, "evidence")) == study_bytes(small)


def test_overrides_stay_and_names_wait_for_their_groups(small):
    edited = pl.override(with_rule(small, "dbi"), "1-1", pl.Override("som", 2))
    last = edited.clusters.loc["1-2"].index[-1]
    changed = with_rule(edited.rename("1-2", last, "Sliver"), "evidence")
    assert changed.clustered["1-1"].solution.k == 2
    assert changed.waiting_names == ["“Sliver” on level 1-2"]
    back = with_rule(changed, "dbi")
    assert (back.clusters.at[("1-2", last), "name"], back.waiting_names) == ("Sliver", [])


def test_the_curves_mark_each_rules_pick(small):
    fit = small.fits["1-1"]
    marked = {trace.name: trace.x for trace in tuning.dbi_figure(fit, 2, {}).data}
    assert list(marked["Dissertation's pick"]) == [fit.picks["dbi"][1]] != [3]
    curve, peak = tuning.evidence_figure(fit).data
    assert list(peak.x) == [curve.x[np.argmax(curve.y)]] == [3]


@pytest.mark.parametrize("algorithm", ["latent", "gaussian", "ward", "bisecting"])
def test_a_further_algorithm_is_overridden_judged_saved_and_scored(algorithm, tmp_path):
    log = games.planted(levels=["a"])
    study = pl.analyze(games.read(log), algorithms=list(ALGORITHMS), k_max=3, resamples=3)
    pl.override(study, "a", pl.Override(algorithm, 3)).save(tmp_path / "s.playlens")
    opened = pl.open_study(tmp_path / "s.playlens")
    assert set(opened.clusters["trust"]) == {"solid"}
    scored = pl.score(opened, pl.read_log(log, opened.recipe))
    assert scored.assignments["cluster"].equals(opened.assignments["cluster"])
