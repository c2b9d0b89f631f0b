"""One replicate: draw a data set, cluster it with each algorithm, and score the results."""

import time
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from analytics import clustering
from analytics.clustering import ALGORITHMS
from analytics.clustering.patterns import Patterns, distinct
from analytics.simulation.design import PUBLISHED_ALGORITHMS, PUBLISHED_STARTS, Design
from analytics.simulation.generator import generate
from analytics.tasks import task_seed
from analytics.validity import kappa
from analytics.validity.separation import davies_bouldin

Record = dict[str, Any]
"""A replicate's results as JSON values; `Results.of` turns records into tables."""

REACH = 3
"""DBI's search goes this far to either side of the true k."""

SOM_TRIES = 10


def run_replicate(design: Design, position: int, replicate: int) -> Record:
    began, cell = time.thread_time(), design.cells[position]
    data = generate(cell, design.seed, replicate)
    seed = task_seed(design.seed, "fit", cell.name, replicate)
    patterns, index = distinct(data.X)
    k = min(cell.k, len(patterns))
    ks = range(max(k - REACH, min(k, 2)), min(k + REACH, len(patterns)) + 1)
    ks = ks if design.search_k else range(k, k + 1)
    found = {
        name: dict(zip(ks, _solve(name, design, data.X, patterns, index, ks, seed), strict=True))
        for name in design.algorithms
    }
    record: Record = {
        "cell": position,
        "replicate": replicate,
        "rows": len(data.X),
        "rmsd": data.rmsd(),
        "ceiling": data.ceiling(),
        "recovery": [
            [name, data.recovery(labels[k]), int(labels[k].max()) + 1]
            for name, labels in found.items()
        ],
        "agreement": [[a, b, kappa(found[a][k], found[b][k])] for a, b in combinations(found, 2)],
        "dbi": [],
        "evidence_k": None,
    }
    if design.search_k:
        rows, weights = data.X.astype(np.float64), np.ones(len(data.X))
        record["dbi"] = [
            [name, tried, davies_bouldin(rows, labels, weights)]
            for name in found
            for tried, labels in found[name].items()
            if labels.max() + 1 == tried
        ]
        most = max(2 * cell.k, cell.k + REACH)
        latent = clustering.LatentClasses("auto", max_clusters=most, random_state=seed)
        record["evidence_k"] = int(latent.fit(data.X).n_clusters_)
    return record | {"cpu_seconds": round(time.thread_time() - began, 5)}


def _solve(
    name: str,
    design: Design,
    X: np.ndarray,
    patterns: Patterns,
    index: np.ndarray,
    ks: Sequence[int],
    seed: int,
) -> list[np.ndarray]:
    """Return each row's cluster at each k. `index` gives each row's place among `patterns`."""
    if design.preset == "dissertation" and name in PUBLISHED_ALGORITHMS:
        return [as_published(name, X, k, seed, design.starts) for k in ks]
    return [clusters.labels[index] for clusters in ALGORITHMS[name].solve(patterns, ks, seed)]


def as_published(
    name: str, X: np.ndarray, k: int, seed: int, starts: int = PUBLISHED_STARTS
) -> np.ndarray:
    """Return each row's cluster at the settings of the dissertation's first script."""
    if name == "rock":
        return clustering.ROCK(k, merge_duplicates=False, random_state=seed).fit_predict(X)
    if name == "kmeans":
        options = {"init": "random", "n_init": starts, "max_passes": 10, "refine": False}
        return clustering.KMeans(k, **options, random_state=seed).fit_predict(X)
    options = {"n_init": 1, "epochs": 2000, "radius_end": -1, "refine": False}
    for again in range(SOM_TRIES):  # the dissertation redrew a map that left a unit empty
        som = clustering.SOM(k, **options, random_state=seed + again).fit(X)
        if som.n_clusters_ == k:
            break
    return som.labels_
