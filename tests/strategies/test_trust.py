import analytics as pl
from analytics.study import force
from tests import games


def test_planted_clusters_are_solid(small):
    study = pl.override(small, "1-1", pl.Override("kmeans", 3))
    assert list(study.clusters.loc["1-1", "trust"]) == ["solid"] * 3
    assert study.clusters.loc["1-1", "stability"].min() > 0.95


def test_noise_rarely_gets_clusters_and_never_solid_ones():
    levels = [f"L{n}" for n in range(40)]
    study = pl.analyze(games.read(games.planted(levels=levels, students=90, noise=True)))
    assert len(study.clustered) <= 3
    assert "no clear clusters" in {study.status(level)[0] for level in levels}
    for level in levels:
        study = pl.override(study, level, pl.Override("kmeans", 2))
    assert len(study.clusters) == 80
    assert "solid" not in set(study.clusters["trust"])


def test_noise_that_passes_the_shuffle_check_is_caught_by_the_holdout():
    log = games.read(games.planted(levels=list("abcdefgh"), noise=True))
    study = pl.analyze(log, null_alpha=1.0)
    for level in study.levels:
        study = pl.override(study, level, pl.Override("kmeans", 2))
    assert study.clusters["doubts"].str.contains("held-out students do not confirm").all()


def test_an_attempt_unlike_any_cluster_is_marked(small):
    odd = games.events([("odd", "Room A", "1-1", 1, action, 0) for action in "abdegh"])
    usual = games.events([("usual", "Room A", "1-1", 1, action, 1) for action in "abc"])
    scored = pl.score(small, pl.read_log([odd, usual], small.recipe))
    assert scored.assignments["misfit"].tolist() == [True, False]
    assert small.assignments["misfit"].mean() < 0.06


def test_a_small_level_can_be_clustered_anyway():
    study = pl.analyze(games.read(games.planted(students=12)))
    assert study.status("1-1")[0] == "skipped"
    forced = pl.override(force(study, "1-1"), "1-1", pl.Override("kmeans", 3))
    assert list(forced.clustered) == ["1-1"]
    assert "solid" not in set(forced.clusters["trust"])
    assert pl.analyze(forced).assignments.equals(forced.assignments)
