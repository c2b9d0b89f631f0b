"""Telling a user's files apart by their columns, so that they can be given in any order."""

from collections.abc import Iterable
from itertools import pairwise

from analytics.errors import InputError
from analytics.logs import Table, read_tables
from analytics.logs.files import Source
from analytics.logs.roles import Proposer
from analytics.logs.stacking import stacked
from analytics.logs.table import name_key
from analytics.recipe import Roles
from analytics.skills.forms import form_columns, propose_criteria
from analytics.skills.network import PARENT, PRIMARY
from analytics.skills.reading import named
from analytics.skills.responses import PROMPT, RESPONSE
from analytics.skills.results import LEVEL, OUTCOME
from analytics.skills.tags import SHARES, TAGGED, TAGS
from analytics.skills.wide import has_question_columns
from analytics.wording import listing

KINDS = {
    "log": "a log",
    "tags": "a tag table",
    "probabilities": "a probability table",
    "hierarchy": "a skill hierarchy",
    "q_matrix": "a Q-matrix",
    "forms": "Form A and B scores",
    "tests": "test scores",
}


def sort_files(sources: Iterable[Source], student: str | None = None) -> dict[str, Table]:
    """Return a table for each of KINDS that is there. Sheets count as files; logs are joined."""
    found: dict[str, list[Table]] = {}
    unknown = []
    for table in (table for source in sources for table in read_tables(source)):
        if kind := _kind(table, student):
            found.setdefault(kind, []).append(table)
        elif not table.optional:
            unknown.append(table)
    if unknown and "log" in found:
        raise InputError(
            f"It is not clear what {unknown[0].name} is, from its columns "
            f"({listing(unknown[0].names, 8)}). A tag table has response and tags; a probability "
            "table state, high, medium and low; a Q-matrix level and primary; a hierarchy skill "
            "and parent; and any other table a student."
        )
    found |= {"log": unknown} if unknown else {}
    for first, other in pairwise(found.get("log", [])):
        # Joined, the rows of a file with no outcomes would pass for levels without a trophy.
        if {*map(name_key, first.names)} != {*map(name_key, other.names)}:
            raise InputError(
                f"{first.name} and {other.name} are both logs, but their columns differ. Keep only "
                "the one with the responses or outcomes, or give both the same columns."
            )
    for kind, tables in found.items():
        if kind != "log" and len(tables) > 1:
            raise InputError(
                f"{tables[0].name} and {tables[1].name} both look like {KINDS[kind]}. "
                "Keep one of them."
            )
    if "forms" in found and "tests" not in found and _has_tests(found["forms"][0]):
        found["tests"] = found["forms"]
    return {kind: stacked(tables) for kind, tables in found.items()}


def describe(files: dict[str, Table]) -> str:
    read = [f"Read {table.name} as {KINDS[kind]}." for kind, table in files.items()]
    return " ".join([*read, *(note for table in files.values() for note in table.notes)])


def expect(files: dict[str, Table], kinds: Iterable[str], purpose: str) -> None:
    """Refuse a file that would otherwise be ignored."""
    for kind in (kind for kind in files if kind not in kinds):
        raise InputError(
            f"{files[kind].name} looks like {KINDS[kind]}, which {purpose} does not use. "
            "Remove it, or check its column names."
        )


def is_dialogue(log: Table) -> bool:
    return bool(named(log, PROMPT[0]) and named(log, *RESPONSE))


def is_results(log: Table) -> bool:
    return bool(named(log, *LEVEL) and named(log, *OUTCOME) and not named(log, *RESPONSE))


def _has_tests(table: Table) -> bool:
    return any(map(any, propose_criteria(table, ["", *form_columns(table)]).values()))


def _kind(table: Table, student: str | None) -> str | None:
    given = student and table.find(student)
    roles = Proposer(table, Roles(student=(given,) if given else None))
    who = roles.columns("student")
    if not who or roles.found["student"].sureness == "guess":
        if named(table, *PARENT):
            return "hierarchy"
        if all(named(table, share) for share in SHARES):
            return "probabilities"
        if named(table, *TAGS) and named(table, *TAGGED):
            return "tags"
        if named(table, *LEVEL) and named(table, *PRIMARY, "difficulty"):
            return "q_matrix"
    if not who:
        return "forms" if form_columns(table) else None
    if roles.found["student"].sureness == "guess" and form_columns(table):
        return "forms"
    if len(table) > 1.5 * len(roles.joined("student").values):
        return "log"
    if form_columns(table):
        return "forms"
    played = named(table, LEVEL[0], *TAGGED) or has_question_columns(table)
    return "log" if played and not _has_tests(table) else "tests"
