"""Playlens: from an educational game's log to the strategies students used.

The public names load on first use, so that `playlens --help` imports nothing heavy.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_HOMES = {
    "InputError": "errors",
    "Recipe": "recipe",
    "read_log": "logs",
    "KMeans": "clustering",
    "SOM": "clustering",
    "ROCK": "clustering",
    "LatentClasses": "clustering",
    "LatentTransitions": "lasting.estimator",
    "dbi": "validity",
    "kappa": "validity",
    "Settings": "strategies.settings",
    "Study": "study",
    "analyze": "study",
    "open_study": "study",
    "Override": "study",
    "override": "study",
    "with_strategies": "study",
    "score": "study",
    "with_codes": "study",
    "study_tables": "export.tables",
    "report": "export.report",
    "split_half": "skills",
    "expected_kappa": "skills",
    "trace": "skills",
    "Tracer": "skills",
    "score_skills": "skills",
    "compare_halves": "skills",
    "compare_forms": "skills",
    "frequent_patterns": "sequences",
    "read_activity": "sequences",
    "find_patterns": "sequences",
    "detect": "detectors",
    "read_clips": "detectors",
    "observed_clips": "detectors",
    "apply_detectors": "detectors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
