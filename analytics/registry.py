"""The further analyses. Each package loads its parts only when they are used."""

from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any

from analytics import detectors, sequences, skills

if TYPE_CHECKING:
    from analytics.contract.analysis import Analysis


@dataclass(frozen=True)
class Entry:
    """`package` has `ANALYSES`, one for each of `kinds`, and `COMMANDS`. `pages` have icons."""

    package: ModuleType
    kinds: tuple[str, ...]
    pages: dict[str, str]


REGISTRY = (
    Entry(
        skills,
        ("tracing", "proficiency", "reliability"),
        {"skills": "psychology", "reliability": "balance"},
    ),
    Entry(sequences, ("patterns",), {"patterns": "timeline"}),
    Entry(detectors, ("detectors",), {"detectors": "sensors"}),
)
KINDS = {kind: entry for entry in REGISTRY for kind in entry.kinds}


def analysis(kind: str) -> "Analysis[Any]":
    return next(own for own in KINDS[kind].package.ANALYSES if own.kind == kind)
