"""Simulated games with planted strategies, written apart from the model that looks for them.

Each attempt's counts of six verbs are drawn given its level and its player's strategy. `decoded`
is what knowing every parameter would give, from a plain forward-backward pass of its own.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from scipy.stats import binom, poisson

import analytics as pl

KINDS = ("same items", "same verbs", "own moves")
FAULTS = ("none", "students differ", "busy attempts", "stray attempts")
VERBS = ["look", "drag", "test", "undo", "ask", "wait"]


@dataclass
class Game:
    """`truth` has student, level, strategy and decoded for each attempt."""

    log: pd.DataFrame
    truth: pd.DataFrame
    moves: np.ndarray

    def read(self):
        events = "action" in self.log
        roles = {"student": "student", "level": "level", "time": "second", "outcome": "solved"}
        return pl.read_log(self.log, action="action" if events else [], group="room", **roles)

    def joined(self, study):
        found = study.assignments.astype({"student": str, "level": str})
        return self.truth.merge(found, on=["student", "level"], suffixes=("_true", ""))


def _apart(rng, k, width):
    """k rows of -1 and 1, any two of which differ in a third of the columns or more."""
    while True:
        signs = rng.choice([-1, 1], (k, width))
        if ((signs[:, None] != signs).sum(axis=2) + width * np.eye(k)).min() >= width / 3:
            return signs


def _paths(rng, moves, students, turns, age_effect, ages):
    k = len(moves)
    paths = np.empty((students, turns), int)
    paths[:, 0] = rng.integers(k, size=students)
    for t in range(1, turns):
        odds = moves[paths[:, t - 1]]
        odds[:, 1] *= np.exp(age_effect * ages * (paths[:, t - 1] == 0))
        paths[:, t] = (
            rng.random((students, 1)) * odds.sum(axis=1, keepdims=True) > odds.cumsum(axis=1)
        ).sum(axis=1)
    return paths


def _decoded(log_chances, moves):
    chances = softmax(log_chances, axis=2)
    ahead, behind = chances.copy(), np.ones_like(chances)
    for t in range(1, chances.shape[1]):
        ahead[:, t] *= ahead[:, t - 1] @ moves
        ahead[:, t] /= ahead[:, t].sum(axis=1, keepdims=True)
        behind[:, -t - 1] = (behind[:, -t] * chances[:, -t]) @ moves.T
        behind[:, -t - 1] /= behind[:, -t - 1].sum(axis=1, keepdims=True)
    return (ahead * behind).argmax(axis=2)


def play(kind, seed, k=3, fault="none", students=150, turns=15, lasting=True, age_effect=0.0):
    """Without `lasting`, students are dealt anew at each level; with k = 1 only levels differ."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    moves = 0.85 * np.eye(k) + 0.15 * rng.dirichlet([3] * k, k)
    ages = rng.normal(size=students)
    paths = (
        _paths(rng, moves, students, turns, age_effect, ages)
        if k > 1
        else np.zeros((students, turns), int)
    )
    if not lasting:
        paths = rng.permuted(paths, axis=0)
    free = kind == "same verbs"  # many levels, in free order, with few students each
    levels = 6 * turns if free else turns
    order = np.array([rng.permutation(levels)[:turns] if free else range(turns) for _ in paths])
    signs = np.array([_apart(rng, k, 6) for _ in range(levels)])
    if kind != "own moves":
        signs[:] = signs[0]
    size = {"same items": 0.8, "same verbs": 0.5, "own moves": 1.6}[kind]
    terms = size * signs + (kind != "same items") * rng.normal(0, 0.5, (levels, 1, 6))

    own = terms[order, paths]
    if fault == "students differ":
        own = own + rng.normal(0, 0.25 * size, (students, 1, 6))
    if fault == "busy attempts":
        own = own + rng.normal(0, 0.6 * size, (students, turns, 1))
    if fault == "stray attempts":
        own = np.where(rng.random((students, turns, 1)) < 0.06, rng.normal(0, size, own.shape), own)
    if free:
        did = rng.poisson(np.exp(own + 0.3))
        log_chances = poisson.logpmf(did[:, :, None], np.exp(terms[order] + 0.3))
    else:
        n = 4 if kind == "same items" else 1
        did = rng.binomial(n, expit(own))
        log_chances = binom.logpmf(did[:, :, None], n, expit(terms[order]))

    table = pd.DataFrame(
        {
            "student": [f"s{s}" for s in range(students) for _ in range(turns)],
            "level": [f"L{level}" for level in order.ravel()],
            "room": np.repeat([f"Room {s % 3}" for s in range(students)], turns),
            "age": np.repeat((10 + ages).round(1), turns),
            "second": 1000 * np.tile(np.arange(turns), students),
            "solved": (rng.random(paths.size) < (paths.ravel() + 1) / (k + 1)).astype(int),
        }
    )
    truth = table[["student", "level"]].assign(
        strategy=paths.ravel(), decoded=_decoded(log_chances.sum(axis=3), moves).ravel()
    )
    did = did.reshape(-1, 6)
    if kind == "same items":
        for j, verb in enumerate(VERBS):
            table[f"{verb} right"], table[f"{verb} items"] = did[:, j], 4
        return Game(table.astype(str), truth, moves)
    counts = np.column_stack([np.ones(len(did), int), did])
    events = table.loc[table.index.repeat(counts.sum(axis=1))]
    action = np.repeat(np.tile(["start", *VERBS], len(did)), counts.ravel())
    delay = np.where(action == "start", 0, rng.integers(1, 300, len(action)))
    log = events.assign(action=action, second=events["second"] + delay)
    return Game(log.reset_index(drop=True).astype(str), truth, moves)
