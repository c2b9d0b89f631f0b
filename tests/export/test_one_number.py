"""What the map, Tune and Agreement show can be rebuilt from the exported CSV files alone."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import analytics as pl
from analytics.charts import agreement, tuning
from analytics.export.figures import agreement_glance
from analytics.export.files import csv_files
from analytics.strategies import review
from analytics.strategies.callouts import callouts
from analytics.strategies.help import needs_help
from analytics.strategies.sweep import at_theta
from analytics.strategies.transitions import paths, transition_map
from analytics.study import findings
from analytics.study.agreement import disputed
from analytics.study.analysis import cluster_sizes

CLASS = "Class 3"


def exported(study, group=None):
    files = csv_files(pl.study_tables(study, group))
    return {name[:-4]: pd.read_csv(io.BytesIO(content)) for name, content in files.items()}


@pytest.fixture(scope="module")
def moved(sample):
    """A level, and a theta at which ROCK finds five other clusters than its search does."""
    for level in sample.clustered:
        searched = sample.fits[level].solution("rock", 5)
        other = at_theta(sample.fits[level], 0.5, sample.settings).solution("rock", 5)
        if searched and other and abs(other.dbi - searched.dbi) > 0.05:
            return level
    raise AssertionError("theta changes nothing")


@pytest.fixture(scope="module", params=["by the rule", "overridden"])
def study(request, sample, moved):
    if request.param == "by the rule":
        return sample
    return pl.override(sample, moved, pl.Override("rock", 5, 0.5))


@pytest.mark.parametrize("which", ["first", "last"])
def test_every_block_of_a_classs_map(study, which):
    rows = exported(study)["assignments"].query("group == @CLASS")
    rows = rows.drop_duplicates(["student", "level"], keep=which).fillna({"cluster": 0})
    rebuilt = rows.groupby(["level", "band", "cluster"])["outcome"].agg(["size", "sum"])
    nodes = transition_map(paths(study.cohort.in_group(CLASS), which)).nodes
    drawn = {
        (study.levels[n.step], n.label, n.cluster): (n.students, n.solved)
        for n in nodes.itertuples()
        if n.label in study.cohort.bands
    }
    assert drawn == {key: (n, won) for key, n, won in rebuilt.itertuples()}


def test_a_classs_tables_hold_it_alone_and_agree_with_the_whole(study):
    whole, own = exported(study), exported(study, CLASS)
    members = whole["students"].query("group == @CLASS")["student"]
    for name in ("assignments", "students", "needs_help"):
        expected = whole[name][whole[name]["student"].isin(members)].reset_index(drop=True)
        pd.testing.assert_frame_equal(own[name], expected, check_dtype=False)
    assert own["transitions"].query("from_level == '1-1'")["students"].sum() == len(members)


def test_a_student_is_flagged_alike_in_every_part_of_the_study(sample):
    parts = [needs_help(sample.cohort.in_group(group)) for group in sample.cohort.groups]
    found, whole = (
        t.sort_values("student").to_numpy() for t in (pd.concat(parts), needs_help(sample.cohort))
    )
    assert found.tolist() == whole.tolist()


def test_every_figure_on_tune_and_agreement(study, moved):
    tables = exported(study)
    fits, pairs, evidence, levels = (
        tables[name][tables[name]["level"] == moved]
        for name in ("fits", "agreement", "evidence", "levels")
    )
    used = study.clustered[moved].solution
    [chosen] = fits.query("chosen").itertuples()
    assert (chosen.algorithm, chosen.k) == (used.algorithm, used.k)
    assert chosen.dbi == pytest.approx(used.dbi) == levels["dbi"].item()
    fit, k = study.fits[moved], used.k

    for curve in tuning.dbi_figure(fit, k, {}).data[:4]:
        own = fits[fits["algorithm"].map(review.title) == curve.name].set_index("k")["dbi"]
        np.testing.assert_allclose(np.array(curve.y, float), own.reindex(curve.x))
    gains = evidence["log_evidence"] - evidence["log_evidence"].iloc[0]
    np.testing.assert_allclose(tuning.evidence_figure(fit).data[0].y, gains)
    matrix = tuning.kappa_figure(fit, k).data[0].z
    for pair in pairs.query("k == @k").itertuples():
        at = fit.algorithms.index(pair.first), fit.algorithms.index(pair.second)
        assert matrix[at] == pytest.approx(pair.kappa)
    sizes = cluster_sizes(study, fit, k).groupby("algorithm")["attempts"]
    expected = fits.query("k == @k").set_index("algorithm")["sizes"].to_dict()
    assert {name: " ".join(map(str, own)) for name, own in sizes} == expected

    curves = agreement.kappa_curves(review.with_pairs(review.agreement_rows([fit])), k, 0.8).data
    for (_, own), line, dotted in zip(
        pairs.groupby(["first", "second"], sort=False), curves[::2], curves[1::2], strict=True
    ):
        np.testing.assert_allclose([line.y, dotted.y], own[["kappa", "shuffled_kappa"]].T)
    said = float(re.search(r": kappa (\S+),", findings.agreement_finding(fit, k, 0.8, used))[1])
    assert said in pairs.query("k == @k")["kappa"].round(2).tolist()


def test_all_levels_shows_the_agreement_behind_the_solution_in_use(study):
    tables = exported(study)
    pairs = tables["agreement"].merge(tables["levels"][["level", "k", "algorithm"]])
    pairs = pairs.query("algorithm == first or algorithm == second")
    best = (
        pairs.query("not (first == 'kmeans' and second == 'som')").groupby("level")["kappa"].max()
    )
    table = tables["confirmation"]
    np.testing.assert_allclose(table["kappa"], best.reindex(table["level"]))
    assert table["kappa"].fillna(-1).is_monotonic_increasing and not table["confirmed"].all()
    drawn = np.concatenate([trace.y for trace in agreement_glance(study).data])
    np.testing.assert_allclose(drawn, table["kappa"].fillna(0))


def test_disputed_attempts_and_the_rest_give_the_exported_kappa(study, moved):
    used = study.clustered[moved].solution
    tables, apart = exported(study), disputed(study, moved, used.k)
    rows = tables["assignments"].query("level == @moved and not holdout")
    rows = rows.merge(apart.astype({"student": str}), "left", ["student", "attempt"])
    for pair in tables["agreement"].query("level == @moved and k == @used.k").itertuples():
        if used.algorithm in (pair.first, pair.second):
            a, b = (
                rows[name].fillna(rows["cluster"]).astype(int) for name in (pair.first, pair.second)
            )
            assert cohen_kappa_score(a, b) == pytest.approx(pair.kappa)


def test_an_override_survives_analyzing_again_and_can_be_undone(sample, moved):
    changed = pl.override(sample, moved, pl.Override("rock", 5, 0.5))
    back = pl.override(changed, moved, None)
    assert csv_files(pl.study_tables(back)) == csv_files(pl.study_tables(sample))
    assert repr(pl.analyze(changed).fits[moved].agreements) == repr(changed.fits[moved].agreements)


def test_the_rule_says_why_it_passed_over_a_lower_dbi(sample):
    fits = exported(sample)["fits"]
    lower = fits["dbi"] < fits["level"].map(fits.query("chosen").set_index("level")["dbi"]) - 1e-9
    assert lower.any() and (fits["passed_over"].notna() == lower).all()
    level = fits.loc[lower, "level"].iloc[0]
    assert "has a lower DBI" in findings.passed_over_finding(sample, level)[0]


def test_call_outs_do_not_count_own_results_under_a_blocks_label(sample):
    texts = [callout.text for callout in callouts(paths(sample.cohort))]
    assert texts and not any(f"“{band}”" in text for band in sample.cohort.bands for text in texts)


def test_the_default_som_is_not_k_means_again(sample):
    pairs = exported(sample)["agreement"].query("first == 'kmeans' and second == 'som'")
    assert (pairs["kappa"] < 1).mean() > 0.3
