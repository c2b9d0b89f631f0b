"""A role's columns, with how sure that is and why."""

from dataclasses import dataclass
from typing import Literal

Sureness = Literal["given", "sure", "likely", "guess"]


@dataclass(frozen=True)
class Proposal:
    """The columns behind a role, how sure that is, and why. No columns means the log has none.

    Only a format's specification makes a role "sure". It is "likely" where the name and the
    contents agree, and a "guess" where the contents alone suggest it.
    """

    columns: tuple[str, ...]
    sureness: Sureness
    reason: str


ABSENT = Proposal((), "likely", "No column looks like it.")
NAME_FITS = "Its name and contents fit."
