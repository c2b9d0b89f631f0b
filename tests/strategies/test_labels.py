import fnmatch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import analytics as pl
from analytics.recipe import DEFAULT_LABELS
from analytics.recipe.labels import name_fits
from analytics.samples import SAMPLES
from analytics.strategies.labels import apply_rules
from tests import games


def test_default_labels_at_their_edges():
    success = pd.DataFrame({"success": [1, 17 / 20, 0.84, 0.16, 3 / 20, 0, np.nan]})
    assert list(apply_rules(success, DEFAULT_LABELS)) == [
        *["Correct"] * 2,
        *["Mixed"] * 2,
        *["Incorrect"] * 2,
        "No outcome",
    ]


@pytest.mark.parametrize(
    ("success", "giveaway", "hints", "label"),
    [
        (0.9, 0.5, 0.9, "Correct"),
        (0.9, 0.51, 0.0, "Correct with giveaway"),
        (0.84, 0.9, 0.51, "Incorrect with hints"),
        (0.84, 0.0, 0.5, "Incorrect"),
    ],
)
def test_beanstalk_labels_go_by_most_attempts(success, giveaway, hints, label):
    row = {"success": success, "avoids 0": giveaway, "uses 1": giveaway, "uses 2": hints}
    rules = pl.Recipe.load(SAMPLES["beanstalk"].recipe).labels
    assert apply_rules(pd.DataFrame([row]), rules)[0] == label


@given(st.text("ab", max_size=6), st.text("ab*", max_size=6))
def test_stars_match_as_in_the_shell(name, pattern):
    assert name_fits(name, pattern) == fnmatch.fnmatchcase(name, pattern)


def test_a_log_with_no_outcome_gets_clusters_and_no_verdict():
    study = pl.analyze(pl.read_log(games.planted().drop(columns="outcome")))
    assert len(study.clustered) == 3
    assert list(study.cohort.bands) == ["No outcome"]


def test_a_cluster_label_follows_its_attempts(sample):
    each = sample.assignments.groupby(["level", "cluster"], observed=True)
    correct = each["label"].first().astype(str).str.startswith("Correct")
    assert correct.equals(each["outcome"].mean().round(9) >= 0.85)
