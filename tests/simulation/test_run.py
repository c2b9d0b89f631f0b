import json
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from pandas.testing import assert_frame_equal

import analytics as pl
from analytics.clustering import ALGORITHMS
from analytics.errors import InputError
from analytics.simulation import S1, Cell, Design, Population, generate, run, simulate
from analytics.simulation.questions import chosen_k
from analytics.tasks import task_seed

DESIGN = Design((Cell(3, 20, 9, 0.3), Cell(3, 20, 9, 0.9), S1), replicates=4)


def assert_same(a, b):
    for name in ("data_sets", "recovery", "agreement", "dbi"):
        assert_frame_equal(getattr(a, name), getattr(b, name), check_exact=True)


def lines(folder):
    return [line for path in folder.glob("*.jsonl") for line in path.read_text().split("\n")[1:]]


def test_results_depend_on_the_seed_but_not_on_threads_or_other_cells():
    whole = simulate(DESIGN, jobs=1)
    assert_same(whole, simulate(DESIGN, jobs=3))
    alone = simulate(replace(DESIGN, cells=(S1,))).recovery["kappa"].tolist()
    assert alone == whole.recovery.query("cell == 'S1'")["kappa"].tolist()
    assert alone != simulate(replace(DESIGN, cells=(S1,), seed=1)).recovery["kappa"].tolist()


def test_every_algorithm_runs_and_k_is_found_in_a_clear_cell():
    design = Design((Cell(4, 30, 9, 0.9),), tuple(ALGORITHMS), replicates=1, search_k=True)
    results = simulate(design)
    assert results.recovery["algorithm"].tolist() == [*ALGORITHMS, "ceiling"]
    assert (results.recovery["kappa"] > 0.9).all()
    curve = results.dbi.query("algorithm == 'kmeans'").set_index("k")["dbi"]
    assert curve.index.tolist() == [2, 3, 4, 5, 6, 7]
    data = generate(design.cells[0])
    assert curve[4] == pytest.approx(pl.dbi(data.X, data.truth))
    assert chosen_k(results).set_index("rule")["k"][["kmeans", "evidence"]].tolist() == [4, 4]


def test_the_dissertation_preset_is_the_documented_estimators():
    cell = Cell(4, 20, 9, 0.25)
    data, seed = generate(cell), task_seed(0, "fit", cell.name, 0)
    once = {"refine": False, "random_state": seed}
    estimators = [
        pl.KMeans(4, init="random", n_init=2000, max_passes=10, **once),
        pl.SOM(4, n_init=1, epochs=2000, radius_end=-1, **once),
        pl.ROCK(4, merge_duplicates=False),
    ]
    found = simulate(Design((cell,), replicates=1, preset="dissertation")).recovery["kappa"]
    assert found[:3].tolist() == [pl.kappa(e.fit_predict(data.X), data.truth) for e in estimators]


@pytest.mark.parametrize("preset", ["playlens", "dissertation"])
def test_identical_rows_recover_nothing(preset):
    alike = Population("alike", ((1, 0), (1, 0)), (5, 5))
    results = simulate(Design((alike,), replicates=1, preset=preset, search_k=True))
    assert (results.recovery["kappa"] == 0).all()
    assert chosen_k(results)["k"].tolist() == [1]


def test_a_cancelled_run_is_balanced_and_goes_on_without_repeating(tmp_path, monkeypatch):
    def cancel(done, total):
        if (done, total) == (7, 12):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulate(DESIGN, tmp_path, jobs=1, progress=cancel)
    partial = run.saved_results(DESIGN, tmp_path)
    assert partial.data_sets["cell"].value_counts().tolist() == [3, 2, 2]
    with next(tmp_path.glob("*.jsonl")).open("a") as file:
        file.write('\n{"cell": 1, "replicate": 2, "ro')
    whole, ran, real = simulate(DESIGN), [], run.run_replicate
    monkeypatch.setattr(run, "run_replicate", lambda *task: ran.append(task) or real(*task))
    resumed = simulate(DESIGN, tmp_path)
    assert len(ran) == 5
    assert resumed.cpu_seconds > partial.cpu_seconds > 0
    assert resumed.wall_seconds > partial.wall_seconds > 0
    assert_same(run.saved_results(DESIGN, tmp_path), whole)
    assert simulate(replace(DESIGN, replicates=5), tmp_path).done == 15
    assert len(ran) == 8


def test_a_killed_command_loses_no_finished_replicate(tmp_path, playlens):
    words = ["simulate", "--k", "3", "--mean-size", "20", "--size-variance", "9", "--jobs", "2"]
    words += ["--out", str(tmp_path), "--replicates"]
    process = subprocess.Popen([sys.executable, "-m", "analytics.cli", *words, "5000"])
    try:
        while len(lines(tmp_path)) < 20:
            assert process.poll() is None
            time.sleep(0.005)
    finally:
        process.kill()
        process.wait()
    before = lines(tmp_path)
    replicates = max(json.loads(line)["replicate"] for line in before[:-1]) + 5
    assert replicates < 5000
    assert playlens(*words, replicates)[0] == 0
    after = lines(tmp_path)
    assert after[: len(before)] == before
    assert len(after) <= 3 * replicates + 1  # one more if the kill cut a line
    design = Design([Cell(3, 20, 9, p) for p in (0.3, 0.6, 0.9)], replicates=replicates)
    assert_same(run.saved_results(design, tmp_path), simulate(design))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, "seed 0, not 1"),
        ({"preset": "dissertation"}, "preset playlens, not dissertation"),
        ({"cells": (S1,)}, "other cells"),
        ({"algorithms": ("som",)}, "algorithms"),
        ({"search_k": True}, "search_k"),
    ],
)
def test_a_folder_with_other_settings_is_refused_and_untouched(tmp_path, change, named):
    assert simulate(DESIGN, tmp_path, minutes=0).done == 1
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=f"other settings.*{named}"):
        simulate(replace(DESIGN, **change), tmp_path)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_a_folder_of_other_files_is_refused(tmp_path):
    (tmp_path / "summary.md").write_text("mine")
    with pytest.raises(InputError, match="not a run folder"):
        simulate(DESIGN, tmp_path)
    with pytest.raises(InputError, match="Cannot write"):
        simulate(DESIGN, tmp_path / "summary.md")
