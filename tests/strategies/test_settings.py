from dataclasses import fields

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.strategies.settings import Settings


def test_every_setting_can_be_listed():
    assert all(f.metadata["title"] and f.metadata["help"].endswith(".") for f in fields(Settings))


def test_equal_settings_are_equal_however_they_were_typed():
    typed = Settings(algorithms=["rock", "kmeans", "rock"], seed=np.int64(3), min_kappa=1)
    assert repr(typed) == repr(Settings(algorithms=("kmeans", "rock"), seed=3, min_kappa=1.0))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"k_min": 1}, "k_min"),
        ({"k_min": 5, "k_max": 4}, "above k_max"),
        ({"k_max": 2.5}, "whole number"),
        ({"theta": float("nan")}, "theta"),
        ({"seed": None}, "seed"),
        ({"rare": True}, "rare"),
        ({"algorithms": ("dbscan",)}, "'dbscan'"),
        ({"algorithms": ()}, "No algorithm"),
        ({"rule": "bic"}, "no rule 'bic'"),
        ({"null_copies": 10}, "no level could pass"),
    ],
)
def test_a_bad_setting_is_named(given, message):
    with pytest.raises(InputError, match=message):
        Settings(**given)
