"""Reading scores that the user already has: on two forms, and on outside tests."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs import Table
from analytics.logs.files import Source
from analytics.logs.profile import Profile, words
from analytics.logs.table import name_key
from analytics.recipe import Recipe
from analytics.skills.consistency import improper
from analytics.skills.reading import Rows, nearest, numbers, place, texts
from analytics.skills.states import MARGIN, SPELLINGS, STATES, modes

TESTS = ("pretest", "posttest", "both")
Criteria = Mapping[str, Sequence[str]]
"""For each skill, its columns for the pretest, the posttest and their total; "" for none."""

FORM_COLUMNS = [f"{part}_{form}" for form in "ab" for part in ("score", *MARGIN, "mode")]
_GAP = r"[\s_.\-]"
_HALF = "odd|even|(?:first|second|1st|2nd)(?=.?half)"
_FORM = (
    rf"(?P<stem>.*?){_GAP}*\(?(form|half)?{_GAP}*(?P<form>[ab])\)?",
    rf"(form|half)?{_GAP}*(?P<form>[ab]){_GAP}+(?P<stem>.+)",
    rf"(?P<stem>.*?){_GAP}*\(?(?P<form>{_HALF})({_GAP}*(half|items?|levels?))?\)?",
    rf"(?P<form>{_HALF})({_GAP}*(half|items?|levels?))?{_GAP}*(?P<stem>.*)",
    rf"(?P<stem>.*?){_GAP}*\(?(form|half){_GAP}*(?P<form>[12])\)?",
    rf"(form|half){_GAP}*(?P<form>[12]){_GAP}+(?P<stem>.+)",
)
_FORM_A = ("a", "odd", "first", "1st", "1")
_PART = (
    rf"(?P<skill>.*?){_GAP}*(?:(?P<mode>mode)|eap|score"
    rf"|(?:margin{_GAP}*|(?<![a-z])(?:p{_GAP}*)?)(?P<state>high|medium|med|low))?"
)
_WHEN = "(?P<when>pre(?:test)?(?:and|plus|\\+)?post|pre|post)(?:test)?"
_CLOCK = "time|timestamp|date|datetime|duration"
_WHOLE_TEST = ("", "score", "total", "totalscore", "sum")


def form_columns(table: Table) -> dict[str, dict[str, tuple[str, str]]]:
    """Find columns that differ only by A and B, or odd and even.

    The result maps skill -> score, mode or state -> the two names.
    """
    stems: dict[str, dict[str, str]] = {}
    for name in table.names:
        for found in filter(None, (re.fullmatch(form, name, re.I) for form in _FORM)):
            own = stems.setdefault(name_key(found["stem"]), {"stem": found["stem"]})
            own.setdefault("a" if found["form"].lower() in _FORM_A else "b", name)
    skills: dict[str, dict[str, tuple[str, str]]] = {}
    spelt: dict[str, str] = {}
    for own in (own for own in stems.values() if len(own) == 3):
        part = re.fullmatch(_PART, own["stem"], re.I)
        assert part is not None  # every piece of the pattern is optional
        kind = MARGIN[SPELLINGS[part["state"].lower()]] if part["state"] else "score"
        kind = "mode" if part["mode"] else kind
        profile, skill = Profile(table, own["a"]), part["skill"] or "Score"
        if not _numeric(profile) and profile.share("^(h|m|l|high|med|medium|low)$") > 0.9:
            kind = "mode"
        if kind == "mode" or (_numeric(profile) and not re.fullmatch(_CLOCK, name_key(skill))):
            skill = spelt.setdefault(name_key(skill), skill)
            skills.setdefault(skill, {}).setdefault(kind, (own["a"], own["b"]))
    return skills


def per_student(
    source: Source, student: str | None, study: Recipe | None = None
) -> tuple[Table, list[str], tuple[str, ...]]:
    """Read a table with one row for each student: its rows, their students, and notes."""
    read = Rows(source, {"student": student}, study=study, ordered_by=())
    rows = read.in_order()
    table, ids = read.table.take(rows), read.student.take(rows).series()
    for row in np.flatnonzero(ids.duplicated())[:1]:
        raise InputError(
            f"{place(table, row)} has the same student as line {table.lines[row - 1]}. Keep one "
            "row for each student."
        )
    return table, ids.tolist(), read.notes()[1:]


def read_forms(table: Table, students: list[str]) -> pd.DataFrame:
    """Return a row for each skill and student, with FORM_COLUMNS. What is missing is derived."""
    if not (skills := form_columns(table)):
        raise InputError(
            f"{table.name} has no pair of columns for Form A and Form B. Name them alike but for "
            "that letter, as in Energy_A and Energy_B, or Energy_odd and Energy_even."
        )
    parts = []
    for skill, kinds in skills.items():
        own = pd.DataFrame({"student": students, "skill": skill})
        for i, form in enumerate("ab"):
            margins = np.full((len(table), 3), np.nan)
            if all(state in kinds for state in MARGIN):
                margins = np.column_stack([numbers(table, kinds[state][i]) for state in MARGIN])
                margins = margins / 100 if np.nanmax(margins, initial=0) > 33 else margins
            for row in improper(margins)[:1]:
                raise InputError(
                    f"{place(table, row)}: High, Medium and Low for {skill} on Form "
                    f"{form.upper()} sum to {margins[row].sum():.4g}. They must be probabilities "
                    "that sum to 1."
                )
            eap = margins[:, 0] - margins[:, 2]
            own[f"score_{form}"] = numbers(table, kinds["score"][i]) if "score" in kinds else eap
            own[[f"{state}_{form}" for state in MARGIN]] = margins
            own[f"mode_{form}"] = (
                _modes(table, kinds["mode"][i]) if "mode" in kinds else modes(margins)
            )
        parts.append(own)
    return pd.concat(parts, ignore_index=True)


def _modes(table: Table, name: str) -> list[str]:
    known = {spelling: STATES[i] for spelling, i in SPELLINGS.items()} | {"": ""}
    cells = texts(table, name, blanks=True)
    for row in (row for row, cell in enumerate(cells) if cell.casefold() not in known):
        raise InputError(
            f'{place(table, row)}: "{cells[row][:40]}" in "{name}" must be High, Medium or Low.'
        )
    return [known[cell.casefold()] for cell in cells]


def _numeric(profile: Profile) -> bool:
    """Mostly numbers, so that a stray word is reported instead of hiding its column."""
    return 0 < np.isfinite(profile.numbers).sum() >= profile.distinct / 2


def numeric_columns(table: Table) -> list[str]:
    return [name for name in table.names if _numeric(Profile(table, name))]


def propose_criteria(table: Table, skills: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Match pretest and posttest columns to skills by name. The others get the whole test."""
    topics: dict[str, list[str]] = {}
    for name in table.names:
        patterns = (f"{_WHEN}(?P<topic>.*)", f"(?P<topic>.*?){_WHEN}(?:score)?")
        found = next(filter(None, (re.fullmatch(p, name_key(name)) for p in patterns)), None)
        if found and _numeric(Profile(table, name)):
            topic = "" if found["topic"] in _WHOLE_TEST else found["topic"].removesuffix("score")
            # A topic misspelt in one column is still that topic.
            topic = next((known for known in topics if _typo(known, topic)), topic)
            own, when = topics.setdefault(topic, ["", "", ""]), {"pre": 0, "post": 1}
            own[when.get(found["when"], 2)] = own[when.get(found["when"], 2)] or name
    fits = sorted(
        (fit, i, topic)
        for i, skill in enumerate(skills)
        for topic in topics
        if topic and (fit := _fit(skill, topic))
    )
    chosen: dict[str, str] = {}
    for _, i, topic in fits:
        if topic not in chosen.values():
            chosen.setdefault(skills[i], topic)
    return {skill: tuple(topics.get(chosen.get(skill, ""), ("", "", ""))) for skill in skills}


def _typo(a: str, b: str) -> bool:
    letters = a.isalpha() and len(a) > 5 and a[:2] == b[:2] and sorted(a) == sorted(b)
    return letters and SequenceMatcher(None, a, b).ratio() > 0.8


def _fit(skill: str, topic: str) -> int:
    """1 for the same name, 2 for a part of it, 3 or 4 for its initials, 0 for no likeness."""
    name, parts = name_key(skill), words(skill).split()
    initials = "".join(part[0] for part in parts)
    chief = "".join(part[0] for part in parts if part not in ("and", "of", "the"))
    likenesses = (
        topic == name or _typo(topic, name),
        len(topic) > 3 and any(t in name for t in (topic, *(p for p in parts if _typo(p, topic)))),
        len(topic) > 1 and topic in (initials, chief),
        len(chief) > 1 and topic[1:] == chief,
    )
    return likenesses.index(True) + 1 if any(likenesses) else 0


def read_tests(
    table: Table, students: list[str], skills: Sequence[str], criteria: Criteria | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each skill's columns, and its scores on TESTS and, if given, on the whole `game`."""
    chosen = propose_criteria(table, skills)
    known = {name_key(skill): skill for skill in skills}
    for skill, names in (criteria or {}).items():
        if name_key(skill) not in known:
            raise InputError(f'There is no skill "{skill}". {nearest(skill, skills)}')
        if isinstance(names, str) or len(names) > 3:
            raise InputError(f'Give "{skill}" up to three columns: pretest, posttest and total.')
        given = [name and table.need(name, f"a test of {skill}") for name in names]
        chosen[known[name_key(skill)]] = (*given, "", "", "")[:3]
    parts = []
    for skill, names in chosen.items():
        game = next(filter(None, (table.find(f"{skill} {end}") for end in ("EAP", "game"))), "")
        columns = zip((*TESTS, "game"), (*names, game), strict=True)
        values = {test: numbers(table, name) if name else np.nan for test, name in columns}
        values["both"] = values["both"] if names[2] else values["pretest"] + values["posttest"]
        parts.append(pd.DataFrame({"student": students, "skill": skill, **values}))
    rows = [(skill, *names) for skill, names in chosen.items()]
    return pd.DataFrame(rows, columns=["skill", *TESTS]), pd.concat(parts, ignore_index=True)
