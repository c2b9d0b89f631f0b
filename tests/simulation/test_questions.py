"""Tables from records that are small enough to work by hand."""

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy.stats import hypergeom

from analytics.charts import simulation as charts
from analytics.simulation import Cell, Design, Results, findings, questions

HARD, EASY = Cell(4, 50, 9, 0.3), Cell(10, 50, 9, 0.3, outliers=0.1)


def record(cell, replicate, rmsd, kmeans, som, between, best, evidence):
    curve = [[a, k, abs(k - best) + 1.0] for a in ("kmeans", "som") for k in (3, 4, 5, 10)]
    return {
        "cell": cell,
        "replicate": replicate,
        "rows": 200,
        "rmsd": rmsd,
        "ceiling": 1.0,
        "recovery": [["kmeans", kmeans, 4], ["som", som, 4]],
        "agreement": [["kmeans", "som", between]],
        "dbi": [*curve, ["kmeans", 2, float("nan")]],
        "evidence_k": evidence,
        "cpu_seconds": 2,
        "wall_seconds": 1,
    }


@pytest.fixture(scope="module")
def results():
    records = [
        record(1, 0, 1, 1.0, 1.0, 1.0, 10, 10),
        record(0, 0, 1, 0.7, 0.6, 0.9, 5, 4),
        record(0, 1, 2, 0.8, 0.5, 0.8, 4, 4),
        record(0, 2, 3, 0.9, 0.4, 0.3, 5, 3),
    ]
    return Results.of(Design((HARD, EASY), ("kmeans", "som"), 3, search_k=True), records)


def test_table_20_counts_0_80_as_recovered_and_marks_real_differences(results):
    table = questions.table20(results)
    assert table["recovered"].tolist() == pytest.approx([2 / 3, 0, 1, 1, 1, 1])
    assert table["p_value"][1] == pytest.approx(hypergeom.pmf(0, 403, 360, 3))
    assert findings.beside_published(table).to_numpy().tolist() == [
        [3, "67 (93)", "0 (90) *", "100"],
        [1, "100", "100", "100"],
    ]


def test_marginal_means_count_cells_equally(results):
    means = questions.marginal_means(results).query("algorithm == 'kmeans'")
    assert means["factor"].tolist() == ["k", "k", "outliers", "outliers"]
    assert means.iloc[0, 3:].tolist() == pytest.approx([0.8, 0.1 / 3**0.5])
    rows = [record(c, r, 1, c / 2, 0, 0, 4, 4) for c, r in ((0, 0), (0, 1), (1, 0), (2, 0))]
    design = Design((HARD, Cell(4), Cell(10)), ("kmeans", "som"), 2)
    means = questions.marginal_means(Results.of(design, rows))
    assert means.query("algorithm == 'kmeans' and value == 4")["mean_kappa"].item() == 0.25


def test_table_19(results):
    expected = [1, -1, *[np.nan] * 4]
    assert questions.table19(results)["correlation"].tolist() == pytest.approx(expected, nan_ok=1)


def test_agreement_on_a_wrong_answer_is_counted(results):
    table = questions.agreement(results)
    assert table[["agree", "agree_wrongly"]].to_numpy().tolist() == [[2 / 3, 1 / 3], [1, 0]]


def test_k_by_dbi_and_by_evidence(results):
    table = questions.k_accuracy(results).set_index(["cell", "rule"])[["under", "right", "over"]]
    assert table.loc[HARD.name, "kmeans"].tolist() == [0, 1 / 3, 2 / 3]
    assert table.loc[HARD.name, "evidence"].tolist() == [1 / 3, 2 / 3, 0]
    assert findings.k_finding(results) == (
        "Evidence found the true k in 75% of the data sets. "
        "The lowest DBI found it in 50% with k-means and 50% with SOM."
    )


def test_the_summary_says_what_was_run_and_credits_the_source(results):
    text = findings.markdown(results)
    assert "4 of 6 simulated data sets (2 cells, 1 to 3 each)" in text
    assert "CPU time 8.0 s, wall time 4.0 s" in text
    assert "by k-means in 75% and SOM in 25%" in text
    assert "Fossey (2017)" in text


def test_every_figure_is_valid_and_has_data(results):
    table = questions.table20(results)
    shares = questions.side_by_side(table, "recovered")
    figures = [
        charts.marginal_figure(results, questions.marginal_means(results), "k"),
        charts.box_figure(results, [HARD.name, EASY.name]),
        charts.grid_figure(shares, ".0%", findings.beside_published(table)),
        charts.k_figure(questions.k_accuracy(results)),
        charts.dbi_figure(results, HARD.name, 1),
        charts.forecast_figure(results, 200, "som"),
    ]
    for figure in figures:
        assert go.Figure(figure.to_dict()).data
    assert list(figures[2].data[0].text[0]) == ["67 (93)", "0 (90) *", "100"]
