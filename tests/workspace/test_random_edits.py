"""Two clients make random edits, and a plain model says what the study must then hold."""

import os
import random
from copy import deepcopy
from dataclasses import replace
from functools import cache

import pytest

import analytics as pl
from analytics.workspace import Workspace, opened
from tests import games

LEVELS = ("a", "b", "c")
SETTINGS = pl.Settings(k_max=4, null_copies=0, resamples=2, holdout_share=0, max_strategies=1)
CHOICES = (None, pl.Override("kmeans", 2), pl.Override("som", 4), pl.Override())


class Killed(BaseException):
    """The process ends here."""


@cache
def log_of(level):
    return games.planted(students=45, levels=[level]).to_csv(index=False)


def group(study, level, cluster):
    own = study.assignments.query("level == @level and cluster == @cluster")
    return frozenset(zip(own["student"], own["attempt"], strict=True))


class Client:
    """A tab. It acts on the version that it last drew, which the other may have left behind."""

    def __init__(self, key, rng):
        self.workspace, self.rng = Workspace(key), rng
        self.seen = self.workspace.head

    def upload(self, model):
        level = self.rng.choice(LEVELS)
        path = self.workspace.store(
            "log", "log.csv", log_of(level).encode(), self.workspace.head.uploads()
        )
        if path.parent not in {own.parent for own in self.workspace.head.uploads()}:
            self.workspace.edit("Add", lambda latest: latest.with_upload("log", path))
        model["files"].add(level)

    def remove(self, model):
        if path := self.rng.choice(self.seen.uploads() or [None]):
            there = path in self.workspace.head.uploads()
            self.workspace.edit("Remove", lambda latest: latest.without_upload("log", path))
            model["files"] -= {n for n in LEVELS if there and log_of(n) == path.read_text()}

    def analyze(self, model):
        def analyzed(latest):
            study = pl.analyze(games.read(latest.uploads()), SETTINGS, like=latest.study, jobs=1)
            return latest.with_analysis(study)

        if model["files"]:
            self.workspace.edit("Analyze", analyzed)
            model["levels"] = set(model["files"])

    def override(self, model):
        if model["levels"]:
            level, choice = self.rng.choice(sorted(model["levels"])), self.rng.choice(CHOICES)
            self.workspace.edit("Use", lambda v: v.with_study(pl.override(v.study, level, choice)))
            model["overrides"][level] = choice

    def rename(self, model):
        if (study := self.seen.study) and study.clustered and model["levels"]:
            level, cluster = self.rng.choice(study.clusters.index)
            name = study.cluster_name(level, cluster, f"Name {self.rng.random():.6f}")
            self.workspace.edit("Name", lambda v: v.with_study(v.study.with_name(name)))
            model["names"][level, group(study, level, cluster)] = name.name


def check(workspace, model):
    version = workspace.head
    assert sorted(path.read_text() for path in version.uploads()) == sorted(
        map(log_of, model["files"])
    )
    study = version.study or pl.Study()
    assert set(study.levels) == model["levels"]
    wanted = {n: choice for n, choice in model["overrides"].items() if choice and n in study.levels}
    assert study.overrides == wanted
    for level, found in study.clustered.items():
        for number, cluster in enumerate(found.clusters, 1):
            own = group(study, level, number)
            assert cluster.name == model["names"].get((level, own), cluster.name)
            given = [theirs for (_, theirs), name in model["names"].items() if name == cluster.name]
            assert not cluster.name or len(given[0] & own) >= 0.75 * len(given[0] | own)


@pytest.mark.parametrize("seed", range(4))
def test_no_acknowledged_edit_is_lost_or_misplaced(seed, monkeypatch):
    rng, workspace = random.Random(seed), Workspace.create()
    clients = [Client(workspace.key, rng) for _ in range(2)]
    models = {"": {"files": set(), "levels": set(), "overrides": {}, "names": {}}}
    done, swap = [], os.replace

    def dying(source, target, saves):
        if not saves.pop():
            raise Killed
        swap(source, target)

    for _ in range(70):
        client = rng.choice(clients)
        act = rng.choice(
            ["upload", "remove", "analyze", "override", "rename", "rename", "undo", "restart"]
        )
        before = workspace.head.record.id
        model, saves = deepcopy(models[before]), [True] * 9
        if rng.random() < 0.15:
            saves[rng.choice([-1, -2])] = False
        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", lambda a, b, saves=saves: dying(a, b, saves))
            try:
                if act == "undo":
                    client.workspace.step(client.seen.record.id, rng.choice([-1, -1, 1]))
                    assert client.seen.record.id == before != workspace.head.record.id
                elif act == "restart":
                    opened._in_use.clear()
                else:
                    getattr(client, act)(model)
                    models[workspace.head.record.id] = model
                done.append(act)
            except Killed:
                opened._in_use.clear()
                assert workspace.head.record.id == before
                done.append("killed")
            except pl.InputError:
                assert act == "undo"
        check(workspace, models[workspace.head.record.id])
        for own in (client, *rng.sample(clients, rng.random() < 0.3)):
            head = workspace.head
            own.seen = replace(head, unsaved=head.study)
    assert {"killed", "undo", "rename", "override", "remove"} <= set(done)
