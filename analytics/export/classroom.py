"""The teacher's report on a class: whom to see first, the small groups, and everyone's results."""

from collections.abc import Iterator

import pandas as pd

from analytics.charts.students import grid_figure
from analytics.contract.sections import Block, Chooser, Panel, Section
from analytics.strategies.cohort import Cohort
from analytics.strategies.help import CAUTION
from analytics.study import Study
from analytics.teaching import Lesson, lesson_for
from analytics.teaching.groups import Group
from analytics.teaching.lesson import KEY, why_no_strategies
from analytics.wording import count, group_words, listing

GRID_STUDENTS, MOST_GRIDS, MOST_CLASSES, MOST_NAMED = 40, 5, 12, 400


def class_sections(study: Study, cohort: Cohort) -> Iterator[Section]:
    """A section for each of a few classes, as on the Class page; else one for everyone."""
    whole = cohort.groups and cohort.students["group"].notna().all()
    if whole and 1 < len(cohort.groups) <= MOST_CLASSES:
        for name in cohort.groups:
            yield _section(group_words(name), study, lesson_for(study, cohort.in_group(name)))
    else:
        yield _section("Your class", study, lesson_for(study, cohort))
    if not study.attempts.has_outcome:
        return
    students = cohort.by_name(cohort.students.index)
    blocks: list[Block] = ["Make a report for one class to see each student's levels."]
    if len(students) <= GRID_STUDENTS * MOST_GRIDS:
        starts = range(0, len(students), GRID_STUDENTS)
        blocks = [grid_figure(cohort, students[n : n + GRID_STUDENTS]) for n in starts]
    yield Section("Each student's results", "", tuple(blocks))


def _section(title: str, study: Study, lesson: Lesson) -> Section:
    blocks: list[Block] = [f"The whole class: {line}" for line in lesson.shared]
    if len(lesson.first):
        names = lesson.cohort.called(lesson.first["student"])
        blocks.append(pd.DataFrame({"See first": names, "Why": lesson.first["reason"]}))
    blocks += [*lesson.also, lesson.changes]
    blocks.append(KEY if study.strategies.k else why_no_strategies(study, bool(lesson.groups)))
    blocks.append(Chooser("", tuple(_panel(lesson, group) for group in lesson.groups)))
    if lesson.unsure:
        blocks.append(f"Not sure yet: {listing(map(lesson.label, lesson.unsure), MOST_NAMED)}.")
    return Section(title, lesson.finding, (*blocks, CAUTION))


def _panel(lesson: Lesson, group: Group) -> Panel:
    tables = [listing(map(lesson.label, table), MOST_NAMED) for table in group.tables]
    if len(tables) > 1:
        tables = [f"Group {place}: {names}" for place, names in enumerate(tables, 1)]
    title = f"{group.title}: {count(len(group.students), 'student')}"
    return Panel(title, (*filter(None, [group.note]), tables, list(group.talk)))
