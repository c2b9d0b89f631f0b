import numpy as np
import pytest
from scipy import stats

from analytics.sequences.contrast import Design, contrast, effects, evened


def apart(first):
    return Design.of(np.arange(len(first)), np.array(first, bool), np.zeros(len(first), int))


def test_one_pattern_gives_scipys_exact_p_and_hedges_g():
    held = np.array([9, 7, 4, 5, 2, 3, 1, 4])
    table, least = contrast(held[:, None], np.full(8, 10), apart([1, 1, 1, 0, 0, 0, 0, 0]))
    a, b = held[:3] / 10, held[3:] / 10
    exact = stats.permutation_test(
        (a, b), lambda x, y: abs(x.mean() - y.mean()), alternative="greater"
    )
    g = stats.ttest_ind(a, b).statistic * np.sqrt(1 / 3 + 1 / 5) * (1 - 3 / 23)
    row = table.join(effects(held[:, None], np.full(8, 10), np.arange(8) < 3)).iloc[0]
    assert (row["p"], row["p_corrected"]) == pytest.approx((exact.pvalue, exact.pvalue))
    assert (row["effect_size"], least) == pytest.approx((g, 1 / 56))
    assert (row["support_first"], row["support_second"]) == (20, 15)


def test_units_on_both_sides_swap_only_their_own_cells():
    held = np.array([9, 7, 5, 4, 3, 1, 8, 5, 2, 3])
    design = Design.of(np.arange(10) // 2, np.arange(10) % 2 == 0, np.zeros(10, int))
    table, least = contrast(held[:, None], np.full(10, 10), design)
    exact = stats.permutation_test(
        (held[::2], held[1::2]), lambda x, y: (x - y).mean(), permutation_type="samples"
    )
    assert (table["p"][0], least) == pytest.approx((exact.pvalue, 2 / 32))


def test_a_difference_between_classes_is_not_credited_to_the_sides():
    classes = np.arange(200) // 100
    first = np.arange(200) % 100 < np.where(classes, 80, 20)
    within = Design.of(np.arange(200), first, classes)
    p = [contrast(classes[:, None], np.ones(200), d)[0]["p"][0] for d in (within, apart(first))]
    assert p == [1, 1 / 2000]


def test_noise_in_many_patterns_is_a_finding_in_about_one_run_in_twenty():
    rng, design, runs = np.random.default_rng(0), apart([1] * 8 + [0] * 12), []
    for seed in range(400):
        sizes = rng.integers(5, 60, 20)
        held = rng.binomial(sizes[:, None], rng.beta(2, 5, (20, 60)))
        runs.append(contrast(held, sizes, design, 199, seed)[0][["p", "p_corrected"]].min() <= 0.05)
    uncorrected, corrected = np.mean(runs, axis=0)
    assert uncorrected > 0.8
    assert 0.02 < corrected < 0.075


@pytest.mark.parametrize("paired", [False, True])
def test_a_side_with_fewer_sequences_each_is_not_thereby_different(paired):
    rng, first, hits = np.random.default_rng(0), np.arange(40) < (20 if paired else 30), 0
    unit = np.arange(40) % (20 if paired else 40)
    design = Design.of(unit, first, np.zeros(40, int))
    for seed in range(600):
        cell = np.repeat(np.arange(40), 1 + rng.poisson(np.where(first, 20, 1)))
        holds = rng.random((len(cell), 40)) < rng.beta(4, 16, (40, 40))[unit[cell]]
        even = evened(cell, design, seed)
        held, sizes = np.eye(40)[:, cell[even]] @ holds[even], np.bincount(cell[even])
        hits += contrast(held, sizes, design, 99, seed)[0]["p_corrected"].min() <= 0.05
    assert 0.02 < hits / 600 < 0.075
