import re
from dataclasses import replace

import pytest

import analytics as pl


def body(*args, **options):
    page = pl.report(*args, **options)
    return page[: page.index("<script>")]


def test_methods_state_the_actual_settings_and_overrides(small):
    study = pl.override(pl.analyze(small, seed=9, k_max=5), "1-2", pl.Override("som", 2))
    page = body(study, "reviewer")
    for fact in ("k = 2 to 5", "seed 9", "1-2 (SOM at k = 2)", "40 students", "numpy ", "k_max=5"):
        assert fact in page


@pytest.mark.parametrize("edition", ["teacher", "reviewer"])
def test_one_classs_report_names_no_other_student(small, edition):
    study = replace(small, sources=("s000.csv", "s001.csv"))
    named = set(re.findall(r"\bs\d{3}\b", body(study, edition, "Room B")))
    own = {f"s{n:03}" for n in range(1, 120, 2)}
    assert named == (own if edition == "teacher" else set())


def test_an_unknown_class_is_named(small):
    with pytest.raises(pl.InputError, match="Choose from Room A and Room B"):
        pl.report(small, group="Room C")


def test_the_players_addresses_in_waves_reach_no_report(shared):
    study = pl.analyze(pl.read_log(shared / "logs/waves/WAVES_events_sample.zip"))
    assert "192.0.2.1" not in pl.report(study) + pl.report(study, "reviewer")
