import numpy as np
import pandas as pd
import pytest
from scipy.stats import bernoulli

from analytics.errors import InputError
from analytics.simulation import CELLS, S1, S2, Cell, Population, generate
from analytics.simulation.generator import DataSet
from analytics.simulation.published import published


def test_cells_and_published_figures_are_those_of_table_20(request):
    table = pd.read_csv(request.config.rootpath / "tests/reference/table20.csv")
    for cell, row in zip(CELLS, table.itertuples(), strict=True):
        assert cell == Cell(row.k, row.mean_size, row.size_variance, row.p)
        for name in ("kmeans", "som", "rock"):
            percent = published(cell, name)
            assert percent[0] == getattr(row, name) if percent else np.isnan(getattr(row, name))
    assert published(Cell(35, 50, 100, 0.9), "som") == (75, 230)
    assert published(Cell(4, outliers=0.1), "som") is published(CELLS[0], "latent") is None


def test_data_follow_chapter_4():
    sets = [generate(Cell(10, 50, 100, 0.3), 0, replicate) for replicate in range(100)]
    for data in sets:
        assert data.X.shape[1] == 200
        assert ((data.rates == 0.3).sum(axis=1) == 20).all()
    assert np.mean([d.X[d.rates[d.truth] == 0.3].mean() for d in sets]) == pytest.approx(0.3, 0.01)
    assert np.mean([d.X[d.rates[d.truth] < 0.3].mean() for d in sets]) == pytest.approx(0.05, 0.01)
    planned = np.concatenate([d.shares * len(d.X) for d in sets])
    assert (planned.mean(), planned.var()) == pytest.approx((50, 100), rel=0.15)
    drawn = np.concatenate([np.bincount(d.truth) for d in sets])
    assert (drawn - planned).var() == pytest.approx(45, rel=0.15)  # n x 0.1 x 0.9
    shared = [((d.rates[0] == 0.3) & (d.rates[1] == 0.3)).sum() for d in sets]
    assert np.mean(shared) == pytest.approx(20 * 20 / 200, rel=0.2)


def test_a_data_set_depends_on_its_cell_seed_and_replicate_alone():
    first = generate(Cell(4, 50, 9), 1, 2).X
    assert np.array_equal(first, generate(Cell(np.int64(4), 50, 9.0, variables=80), 1, 2).X)
    assert not np.array_equal(first, generate(Cell(4, 50, 9), 2, 1).X)


def test_s1_and_s2_have_exact_sizes():
    for cell, width in ((S1, 3), (S2, 6)):
        data = generate(cell)
        assert (data.X.shape, np.bincount(data.truth).tolist()) == ((50, width), [15, 15, 20])


def test_unequal_relevant_variables_and_outliers():
    data = generate(Cell(30, 10, 0, 0.9, relevant=5, most_relevant=8, outliers=0.1))
    assert set((data.rates == 0.9).sum(axis=1)) == {5, 6, 7, 8}
    assert (len(data.X), (data.truth == -1).sum()) == (330, 30)
    assert data.recovery(np.where(data.truth < 0, 3, data.truth)) == 1


def test_the_ceiling_is_bayes_rule():
    data = generate(Cell(4, 30, 200, 0.15))
    scores = bernoulli.logpmf(data.X[:, None], data.rates).sum(axis=2) + np.log(data.shares)
    assert np.array_equal(data.best_labels(), scores.argmax(axis=1))
    assert 0.2 < data.ceiling() < 0.9


def test_rmsd_by_hand():
    rates = np.array([[0.9, 0.1], [0.3, 0.9]])  # each lies (0.3, 0.4) from their mean
    assert DataSet(None, None, rates, None).rmsd() == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Cell(1), "k must be a whole number from 2"),
        (lambda: Cell(4, p=30), "p must be a number from 0 to 1, not 30"),
        (lambda: Cell(4, p=float("nan")), "p must be"),
        (lambda: Cell(4, variables=10), "relevant must be a whole number from 1 to 10"),
        (lambda: Cell(4, most_relevant=10), "most_relevant must be"),
        (lambda: Cell(4, 10_000), "past the limit"),
        (lambda: Cell(100, 150), "past the limit"),
        (lambda: Population("a", ((0.1,), (0.2, 0.3)), (5, 5)), "one rate for every variable"),
        (lambda: Population("a", ((0.1,), (2,)), (5, 5)), "Rates must lie"),
    ],
)
def test_impossible_or_huge_cells_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
