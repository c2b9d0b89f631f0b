"""The further analyses that a study can hold beside its clusters."""

from importlib import import_module

EVIDENCE = {
    "tracing": "analytics.skills:Tracing",
    "proficiency": "analytics.skills:Proficiency",
    "reliability": "analytics.skills:Reliability",
    "patterns": "analytics.sequences:PatternStudy",
    "detectors": "analytics.detectors:Detection",
}
"""Name in `Study.evidence` -> "module:Class" of the frozen dataclass stored under it.

In its tables, an index called `student` and columns called `student` or `..._student` hold student
ids, and no other field does: that is how ids are found when they are replaced with codes. One
whose rows follow the ids has a method `by_student`, which sorts them again afterwards.
"""


def evidence_type(name: str) -> type:
    module, _, attribute = EVIDENCE[name].partition(":")
    return getattr(import_module(module), attribute)
