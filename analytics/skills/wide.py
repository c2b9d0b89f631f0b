"""Tables with a row for each student and a column for each question or level."""

from analytics.logs import Table, read_table
from analytics.logs.files import Source
from analytics.logs.layouts import by_level, find_layout, laid_out
from analytics.logs.profile import Profiles
from analytics.logs.proposing.hints import LOOSE, is_measure, name_points

_FEWEST_QUESTIONS = 3
_MOST_ANSWERS = 12
_ROLES = ("student", "level", "action", "outcome", "group", "time")


def one_row_each(source: Source) -> Table:
    """Return a row for each student and question, whether or not the table is laid out so."""
    table = read_table(source)
    found = find_layout(table)
    if found and found.layout.level_in_names:
        return laid_out(table, found.layout)
    questions = _titled_questions(table)
    return by_level(table, dict(zip(questions, questions, strict=True))) if questions else table


def has_question_columns(table: Table) -> bool:
    return one_row_each(table) is not table


def _titled_questions(table: Table) -> list[str]:
    """Find columns that are named for their questions: they share one small set of answers."""
    profiles = Profiles(table).values()
    if not any(p.distinct == len(table) for p in profiles):
        return []
    plain = (p for p in profiles if not any(name_points(role, p.name) >= LOOSE for role in _ROLES))
    few = [p for p in plain if 0 < p.distinct <= min(_MOST_ANSWERS, len(table) - 1)]
    answers = {p.name: set(p.examples.texts) for p in few if not is_measure(p.name)}
    usual = max(
        answers.values(),
        key=lambda own: sum(other <= own for other in answers.values()),
        default=set(),
    )
    questions = [name for name, own in answers.items() if 2 * len(own & usual) > len(own)]
    enough = len(questions) >= max(_FEWEST_QUESTIONS, len(profiles) / 2)
    return questions if enough else []
