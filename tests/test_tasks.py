"""Tasks on threads, and on a Dask cluster that the tests start on loopback."""

import os
import pickle
import re
import socket
import sys
import threading
import time
import warnings
from contextlib import contextmanager

import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import analytics as pl
from analytics import tasks
from analytics.errors import InputError
from analytics.export.tables import study_tables
from analytics.tasks import on_scheduler, run_tasks


@contextmanager
def local_cluster(workers, processes):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    size = {"n_workers": workers, "threads_per_worker": 1, "processes": processes}
    with LocalCluster(**loopback, **size) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def address():
    with local_cluster(1, processes=True) as cluster:
        yield cluster.scheduler_address


def cancel(done, total):
    raise KeyboardInterrupt


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_come_in_order_with_progress(jobs):
    seen = []
    found = run_tasks(pow, [(n, 2) for n in range(5)], jobs, lambda *both: seen.append(both))
    assert list(found) == [0, 1, 4, 9, 16]
    assert seen == [(n, 5) for n in range(1, 6)]
    with pytest.raises(ZeroDivisionError):
        list(run_tasks(divmod, [(1, 1), (1, 0)], jobs))


def test_unordered_results_do_not_wait_for_a_slow_task():
    gate = threading.Event()
    found = run_tasks(
        lambda n: gate.wait(30) if n == 0 else "quick", [(0,), (1,)], 2, ordered=False
    )
    assert next(found) == "quick"
    gate.set()
    assert list(found) == [True]


@pytest.mark.parametrize("jobs", [1, 2])
def test_cancelling_is_quiet_and_waits_for_nothing(jobs):
    gate, started, finished = threading.Event(), [], []

    def work(n):
        started.append(n)
        if n:
            gate.wait(30)
        finished.append(n)

    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        with pytest.raises(KeyboardInterrupt):
            list(run_tasks(work, [(n,) for n in range(100)], jobs, cancel))
    assert (warned, finished) == ([], [0])
    gate.set()
    time.sleep(0.1)
    assert len(started) <= 1 + jobs


def test_tasks_run_on_the_workers_only_inside_the_block(address):
    with on_scheduler(address):
        assert os.getpid() not in run_tasks(os.getpid, [(), ()], jobs=1)
        assert list(run_tasks(pow, [(n, 2) for n in range(9)])) == [n * n for n in range(9)]
        assert len(set(run_tasks(os.urandom, [(8,)] * 3))) == 3
        with pytest.raises(InputError, match="no algorithm"):
            list(run_tasks(pl.Settings, [(0, "dbscan")]))
    with on_scheduler(None):
        assert list(run_tasks(os.getpid, [()])) == [os.getpid()]


def test_analyze_is_identical_on_dask(address, small, playlens, tmp_path):
    small.save(tmp_path / "here.playlens")
    playlens("analyze", tmp_path / "here.playlens", "--scheduler", address, "--out", tmp_path / "b")
    remote = study_tables(pl.open_study(tmp_path / "b"))
    for name, table in study_tables(small).items():
        assert_frame_equal(remote[name], table, check_exact=True)


def test_no_id_or_class_is_sent_to_the_workers(address, small, monkeypatch):
    sent, submit = [], Client.submit

    def watched(client, call, **more):
        sent.append(pickle.dumps(call))
        return submit(client, call, **more)

    monkeypatch.setattr(Client, "submit", watched)
    with on_scheduler(address):
        pl.analyze(small, k_max=2)
    assert len(sent) == len(small.levels)
    assert not re.search(rb"s0\d\d|Room", b"".join(sent))


def test_simulate_is_identical_on_dask(address, playlens, tmp_path):
    words = ["simulate", "--k", 3, "--mean-size", 20, "--p", 0.3, "--replicates", 3, "--search-k"]
    assert playlens(*words, "--out", tmp_path / "here")[0] == 0
    assert playlens(*words, "--out", tmp_path / "there", "--scheduler", address)[0] == 0
    here, there = (
        {path.name: path.read_bytes() for path in (tmp_path / name).glob("*.csv")}
        for name in ("here", "there")
    )
    assert len(here) == 7
    assert here == there


@pytest.mark.parametrize("ordered", [True, False])
def test_cancelling_empties_the_clusters_queue(address, tmp_path, ordered):
    def work(n):
        time.sleep(0.3 * bool(n))
        (tmp_path / str(n)).touch()

    with on_scheduler(address):
        with pytest.raises(KeyboardInterrupt):
            list(run_tasks(work, [(n,) for n in range(50)], progress=cancel, ordered=ordered))
        list(run_tasks(int, [()]))  # this waits behind whatever is still queued
    assert len(list(tmp_path.iterdir())) < 4


def refusal(address):
    with pytest.raises(InputError) as raised, on_scheduler(address):
        pass
    return str(raised.value)


def test_a_missing_scheduler_worker_or_library_gets_one_message(monkeypatch):
    with local_cluster(0, processes=False) as cluster:
        monkeypatch.setattr(tasks, "PATIENCE", 1)
        assert "has no workers" in refusal(cluster.scheduler_address)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "No Dask scheduler answers" in refusal(f"127.0.0.1:{deaf.getsockname()[1]}")
    assert "No Dask scheduler answers" in refusal("127.0.0.1:port")
    assert "is empty" in refusal(" ")
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "Dask, which is not installed" in refusal("127.0.0.1:port")


def test_another_version_on_the_cluster_is_refused(address, monkeypatch):
    monkeypatch.setattr("distributed.Client.run", lambda *_: {"worker": "0.0.1"})
    assert "does not run Playlens" in refusal(address)


@pytest.mark.parametrize("ordered", [True, False])
def test_a_cluster_that_stops_gets_one_message(monkeypatch, ordered):
    monkeypatch.setattr(tasks, "PATIENCE", 2)
    with local_cluster(1, processes=False) as cluster, on_scheduler(cluster.scheduler_address):
        found = run_tasks(time.sleep, [(0.05,)] * 50, ordered=ordered)
        next(found)
        cluster.close()
        with pytest.raises(InputError, match="stopped before the work was done"):
            list(found)
