"""Sequences of actions: frequent patterns, what sets two sides apart, and mirrors of teamwork.

Names load on first use, so that the command's help can read the settings and nothing else.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analytics.sequences.activity import Activity, activity_of, read_activity
    from analytics.sequences.mining import TooManyPatterns, frequent_patterns
    from analytics.sequences.mirror import Mirror
    from analytics.sequences.result import PatternStudy
    from analytics.sequences.search import find_patterns
    from analytics.sequences.settings import PatternSettings
    from analytics.sequences.styles import working_styles

__all__ = [
    "Activity",
    "Mirror",
    "PatternSettings",
    "PatternStudy",
    "TooManyPatterns",
    "activity_of",
    "find_patterns",
    "frequent_patterns",
    "read_activity",
    "working_styles",
]


def __getattr__(name: str) -> Any:
    for home in ("settings", "mining", "activity", "result", "search", "mirror", "styles"):
        if name in __all__ and hasattr(module := import_module(f"{__name__}.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
