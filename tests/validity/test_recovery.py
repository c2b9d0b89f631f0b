import numpy as np
import pytest

from analytics.validity import best_jaccard


def test_a_case_worked_by_hand():
    labels, again, weights = np.array([[0, 0, 1, 1], [1, 1, 1, 0], [1, 2, 1, 4]])
    assert best_jaccard(labels, again, weights, 3) == pytest.approx([3 / 4, 4 / 5, 0])
