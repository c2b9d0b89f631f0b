"""Results that are too odd to give without asking, though no other reading came close."""

from collections.abc import Iterator

from analytics.logs.events import NO_STUDENT, NO_TIME
from analytics.logs.log import Log
from analytics.logs.proposing.doubts import MOST_CHOICES, role_choice
from analytics.logs.questions import Choice, Doubt
from analytics.logs.roles import Proposer
from analytics.logs.timeline import NO_ATTEMPT, NO_LEVEL
from analytics.wording import count

MOST_ROWS = 0.5
MANY_TIMES = 0.05
NEARLY_EVERY_ROW = 0.8
_FEWEST_ROWS = 20  # fewer say nothing about what is usual
_UNREAD = "the header has|a quote is never|not valid JSON|not an object"


def absurdities(log: Log, roles: Proposer) -> Iterator[Doubt]:
    """Only what was proposed is questioned, so a complete recipe never is."""
    reasons = log.rejected["reason"]
    proposed = {role for role, found in roles.found.items() if found.sureness != "given"}

    def lost(pattern: str) -> int:
        return int(reasons.str.contains(pattern).sum()) if len(reasons) else 0

    def choices(role: str, *others: tuple[str, ...]) -> tuple[Choice, ...]:
        found = list(dict.fromkeys([roles.columns(role), *others]))[:MOST_CHOICES]
        return tuple(role_choice(role, own, roles.profiles, roles.recipe) for own in found)

    def of_rows(n: int) -> str:
        return f"{n:,} of {count(log.rows, 'row')}"

    rivals = [reading.student.columns for reading in roles.readings]
    if "student" in proposed:
        if (n := lost(_UNREAD)) > MOST_ROWS * log.rows:
            first = log.rejected[reasons.str.contains(_UNREAD)].iloc[0]
            text = (
                f"{of_rows(n)} cannot be read. At line {first['line']:,}, {first['reason']}. "
                "Repair the file, or go on with the rest?"
            )
            [choice] = choices("student")
            yield Doubt(
                "rows", text, (Choice("rest", "Go on with the rest", choice.recipe),), pressing=True
            )
        if (n := lost(f"{NO_STUDENT}|part of the student")) > MOST_ROWS * log.rows:
            text = f"{of_rows(n)} have no student. Which column says who played?"
            yield Doubt("student", text, choices("student", *rivals), pressing=True)
        single = len(log.students) > max(_FEWEST_ROWS, NEARLY_EVERY_ROW * len(log.events))
        if single and roles.columns("action"):
            text = "Nearly every event would be another student's. Which column says who played?"
            yield Doubt("student", text, choices("student", *rivals), pressing=True)
    placed = max(_FEWEST_ROWS, log.events["joined"].sum())
    if log.recipe.event_files != roles.recipe.event_files and (n := lost(NO_ATTEMPT)) > placed:
        text = (
            f"{count(n, 'row')} of {log.recipe.event_files[0].file} match no attempt in the log, "
            "which is most of them. If it is more of the same log, give both files the same "
            "column names. Or go on without those rows?"
        )
        recipe = roles.recipe.replace(event_files=log.recipe.event_files)
        yield Doubt("events", text, (Choice("rest", "Go on with the rest", recipe),), pressing=True)
    if "level" in proposed and (n := lost(NO_LEVEL)) > MOST_ROWS * log.rows:
        text = f"{of_rows(n)} have no level, and would be left out. Which column names the level?"
        others = [level.columns for best in roles.readings[:1] for level in best.levels[1:3]]
        yield Doubt("level", text, choices("level", *others, ()), pressing=True)
    if "time" in proposed and (n := lost(NO_TIME)) > max(2, MANY_TIMES * log.rows):
        text = f"The time of {of_rows(n)} cannot be read. Should they be left out?"
        yield Doubt("time", text, choices("time", ()), pressing=True)
    if (unread := roles.unread_time()) and not _file_in_order(roles):
        text = (
            f'"{unread.name}" has times such as "{unread.examples.text(0)[:40]}", which cannot be '
            "read. Write them like 2024-01-31 09:30:00, or are the rows in the order played?"
        )
        yield Doubt("time", text, choices("time"), pressing=True)


def _file_in_order(roles: Proposer) -> bool:
    """Whether the file shows its own order: by a sequence number, or starts that come first."""
    if roles.columns("order") or not roles.columns("action"):
        return True
    return bool(roles.attempts and (roles.attempts.start or roles.attempts.end))
