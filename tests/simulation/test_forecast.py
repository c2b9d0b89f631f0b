from dataclasses import replace

import numpy as np
import pytest

import analytics as pl
from analytics.errors import InputError
from analytics.simulation import Cell, Design, Population, forecast, generate, simulate


def test_overlapping_clusters_are_not_made_to_look_easier_than_they_are():
    rates = ((0.7,) * 3 + (0.3,) * 3, (0.3,) * 3 + (0.7,) * 3)
    data = generate(Population("overlapping", rates, (3000, 1000)))
    fitted = pl.KMeans(2).fit(data.X)
    found, shares = forecast.mixture(data.X, np.ones(4000), fitted.labels_)
    assert np.abs(found - rates).max() < 0.05 < np.abs(fitted.cluster_centers_ - rates).max()
    assert shares == pytest.approx([0.75, 0.25], abs=0.03)


def test_a_level_becomes_a_cell_for_each_number_of_students(small):
    fit, used = small.fits["1-1"], small.clustered["1-1"].solution
    cells = forecast.level_cells(fit, used)
    assert [cell.rows for cell in cells] == [15, 30, 60, fit.n_students, 120, 250, 500, 1000, 2000]
    assert {(cell.k, cell.variables) for cell in cells} == {(used.k, len(fit.variables))}
    with pytest.raises(InputError, match="numeric variables"):
        forecast.level_cells(replace(fit, scale=np.ones(3)), used)


@pytest.mark.parametrize(
    ("p", "algorithm", "verdict"),
    [
        (0.3, "kmeans", "0.80 or more from about 600 students"),
        (0.9, "kmeans", "even with 30 students"),
        (0.3, "rock", "Another algorithm may come closer"),
        (0.12, "kmeans", "More students would not"),
    ],
)
def test_the_finding_tells_too_few_students_from_too_much_overlap(small, p, algorithm, verdict):
    rates = generate(Cell(4, p=p)).rates
    cells = [Population(str(n), rates, (n / 4,) * 4, False) for n in (30, 600)]
    results = simulate(Design(cells, (algorithm,), 5))
    assert verdict in forecast.forecast_finding(results, small.fits["1-1"], algorithm)
