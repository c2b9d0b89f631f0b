"""Clustering algorithms: a registry for the sweep, and estimators for people's scripts.

Everything loads on first use, so the sweep never waits for scikit-learn's import.
"""

from importlib import import_module
from typing import Any

from analytics.clustering.algorithm import Algorithm, Clusters

ALGORITHMS: dict[str, Algorithm] = {
    "kmeans": Algorithm("k-means", "kmeans_search"),
    "som": Algorithm("SOM", "som_search", kin="kmeans"),
    "rock": Algorithm("ROCK", "rock_search", stand_in="ward", uses_theta=True),
    "latent": Algorithm("Latent classes", "latent_search", on_answers=True),
    "gaussian": Algorithm("Gaussian mixture", "gaussian"),
    "ward": Algorithm("Ward", "ward"),
    "bisecting": Algorithm("Bisecting k-means", "bisecting"),
}

_ESTIMATORS = {"KMeans": "kmeans", "SOM": "som", "ROCK": "rock", "LatentClasses": "latent"}
__all__ = ["ALGORITHMS", "Algorithm", "Clusters", *_ESTIMATORS]


def __getattr__(name: str) -> Any:
    if name not in _ESTIMATORS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_ESTIMATORS[name]}"), name)
