import io
import json
import subprocess
import sys
import time
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import analytics as pl
from analytics.strategies import sweep
from analytics.study import archive
from analytics.study.archive import study_bytes


def rewritten(study, name, change):
    """The study's file with one JSON member changed."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(study_bytes(study))) as old, zipfile.ZipFile(out, "w") as new:
        for member in old.namelist():
            content = old.read(member)
            new.writestr(
                member, json.dumps(change(json.loads(content))) if member == name else content
            )
    return out


def test_a_study_opens_whole_without_refitting(sample, tmp_path, monkeypatch):
    edited = pl.override(sample, "2-9", pl.Override("som", 3)).rename("2-9", 1, "Mirrors", "Star")
    edited.save(tmp_path / "a.playlens")
    monkeypatch.setattr(sweep, "ALGORITHMS", {})
    opened = pl.open_study(tmp_path / "a.playlens")
    assert (opened.recipe, opened.settings) == (edited.recipe, edited.settings)
    expected = pl.study_tables(edited)
    for name, table in pl.study_tables(opened).items():
        pd.testing.assert_frame_equal(table, expected[name])
    members = zipfile.ZipFile(tmp_path / "a.playlens").namelist()
    assert {name.rsplit(".")[-1] for name in members} == {"json", "parquet"}


def test_an_empty_study_opens():
    assert pl.open_study(io.BytesIO(study_bytes(pl.Study()))).levels == ()


def test_a_newer_file_asks_for_an_upgrade(small):
    with pytest.raises(pl.InputError, match="newer Playlens"):
        pl.open_study(rewritten(small, "manifest.json", lambda m: m | {"format": 99}))


def test_parts_that_do_not_belong_together_are_damage(small):
    def shorten(study):
        study["clustered"]["1-1"]["members"][2] = [3]
        return study

    with pytest.raises(pl.InputError, match="damaged"):
        pl.open_study(rewritten(small, "study.json", shorten))


def test_a_file_that_unpacks_too_far_is_refused(small, monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    with pytest.raises(pl.InputError, match="unpacks to more"):
        pl.open_study(io.BytesIO(study_bytes(small)))


@given(st.floats(0, 0.999), st.binary(min_size=1, max_size=8), st.booleans())
def test_damage_gives_the_same_study_or_a_message(small, where, junk, cut):
    whole = study_bytes(small)
    at = int(where * len(whole))
    damaged = whole[:at] + junk + (b"" if cut else whole[at + len(junk) :])
    try:
        opened = pl.open_study(io.BytesIO(damaged))
    except pl.InputError as error:
        assert "damaged" in str(error)
    else:
        assert opened.assignments.equals(small.assignments)


def test_killing_the_process_during_a_save_leaves_the_previous_study(small, tmp_path):
    path = tmp_path / "a.playlens"
    small.save(path)
    before = path.read_bytes()
    script = (
        "import os, sys, time, analytics as pl; study = pl.open_study(sys.argv[1]);"
        "os.fsync = lambda _: time.sleep(600); study.rename('1-1', 1, 'New').save(sys.argv[1])"
    )
    with subprocess.Popen([sys.executable, "-c", script, path]) as saving:
        while not any(f.stat().st_size for f in tmp_path.glob(".saving-*")):
            assert saving.poll() is None
            time.sleep(0.05)
        saving.kill()
    assert path.read_bytes() == before
    assert pl.open_study(path).assignments.equals(small.assignments)
