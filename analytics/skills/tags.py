"""The two tables behind evidence tracing: responses' tags, and how telling a response is."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs import Table
from analytics.logs.files import Source
from analytics.logs.table import name_key
from analytics.skills.reading import ID, key, named, needed, numbers, place, texts, whole_table
from analytics.skills.responses import PROMPT, RESPONSE, joined
from analytics.skills.states import MARGIN, ROUNDING, SPELLINGS, STATES

TAGS = ("(skill|evidence)?tags?", "skills?(and)?levels|skills?|evidence|coding")
TAGGED = (*RESPONSE, f"(promptresponse|label|action){ID}")
SHARES = ("high(response)?", "med(ium)?(response)?", "low(response)?")
MOST_SKILLS = 200
_STATE = "(skill|evidence)?(level|state|rating)|proficiency"
_BETWEEN = "[:;,|]"
_TONES = {"good": 3, "helped": 2, "mixed": 2, "poor": 1}


def default_table() -> pd.DataFrame:
    """A student gives a response of their own level 4 times in 10, and each other 3 times."""
    shares = dict(zip(MARGIN, np.where(np.eye(3), 0.4, 0.3), strict=True))
    return pd.DataFrame({"item": "", "state": STATES, **shares})


def label_tags(bands: Mapping[str, str], skill: str = "Mastery") -> pd.DataFrame:
    """Propose tags for the labels in `Cohort.bands`: good is High, poor is Low, others Medium."""
    tags = [f"{skill}.{_TONES[tone]}" if tone in _TONES else "" for tone in bands.values()]
    return pd.DataFrame({"response": list(bands), "tags": tags}, dtype="str")


def _split(text: str) -> list[str]:
    return [tag for tag in map(str.strip, re.split(_BETWEEN, text)) if tag]


def parse_tags(text: str, where: str = "The tag") -> dict[str, int]:
    """Turn "EN.3.4:MU.2" into each skill's position in STATES. A third part only explains.

    A skill with full stops in its name is written "3.NF.1=3".
    """
    found: dict[str, int] = {}
    for tag in _split(text):
        parts = tag.rsplit("=", 1) if "=" in tag else [*tag.split("."), ""]
        skill, level = (part.strip() for part in parts[:2])
        if not skill or level.casefold() not in SPELLINGS:
            raise InputError(
                f'{where}: "{tag[:40]}" is not a tag. Write a skill, a full stop and 1 (Low), '
                "2 (Medium) or 3 (High), with a colon between tags, as in EN.3:MU.2."
            )
        skill = next((name for name in found if key(name) == key(skill)), skill)
        if found.setdefault(skill, SPELLINGS[level.casefold()]) != SPELLINGS[level.casefold()]:
            raise InputError(f'{where} gives "{skill}" two levels. Keep one.')
    return found


def _ends_in_level(tags: list[str], prompts: list[str]) -> bool:
    """Whether "RL.2.3" is skill RL.2 at level 3, and not RL at level 2 with a remark.

    The level is the part that must be one, or else the part in which a prompt's responses differ.
    """
    rows = [
        (prompt, key(parts[0]), ".".join(parts[:-1]), parts[1].casefold(), parts[-1].casefold())
        for prompt, text in zip(prompts, tags, strict=True)
        for tag in _split(text)
        if "=" not in tag and len(parts := [part.strip() for part in tag.split(".")]) > 1
    ]
    table = pd.DataFrame(rows, columns=["prompt", "short", "long", "second", "last"])
    plain = table["long"].map(key) == table["short"]
    if plain.all() or table["short"][~plain].isin(table["short"][plain]).any():
        return False
    if not table["last"].isin(SPELLINGS).all():
        return False
    if not table["second"].isin(SPELLINGS).all():
        return True
    seconds = (table.groupby(["prompt", "short"])["second"].nunique() - 1).sum()
    lasts = (table.groupby(["prompt", "long"])["last"].nunique() - 1).sum()
    return bool(lasts > seconds or (lasts == seconds and table["long"].str.count(r"\.").max() > 1))


def _with_equals(text: str) -> str:
    dotted = (re.sub(r"^([^=]*\.[^=]*)\.([^.=]*)$", r"\1=\2", tag) for tag in _split(text))
    return ":".join(dotted)


def _state_column(table: Table, title: str) -> str | None:
    """The column of levels, in a table that has each tag's skill and level apart."""
    tags = texts(table, title, blanks=True)
    # Beside cells that have levels of their own, a column named "level" is the game's.
    ends = {re.split("[.=]", tag)[-1].casefold() for text in tags for tag in _split(text)}
    whole = any("." in text for text in tags) and len(ends & set(SPELLINGS)) > 1
    for name in table.names:
        if re.fullmatch(_STATE, name_key(name)):
            states = (s for s, tag in zip(texts(table, name), tags, strict=True) if tag)
            apart = not whole or (name_key(title) == "skill" and named(table, *PROMPT))
            if apart and all(state.casefold() in SPELLINGS for state in states):
                return name
    return None


def read_tags(source: Source) -> pd.DataFrame:
    """Return a checked table of `response` and `tags`."""
    table = whole_table(source, "The tag table")
    responses = texts(table, needed(table, "response", *TAGGED))
    title = needed(table, "tags", *TAGS)
    tags = texts(table, title, blanks=True)
    state = _state_column(table, title)
    prompt = named(table, *PROMPT) or named(table, f"level{ID}")
    items = texts(table, None if prompt == state else prompt, blanks=True)
    names = list(map(joined, items, responses))
    if state:
        tags = _gathered(names, tags, texts(table, state))
    elif _ends_in_level(
        tags, [item or r.rpartition("-")[0] for item, r in zip(items, responses, strict=True)]
    ):
        tags = list(map(_with_equals, tags))
    seen: dict[str, tuple[int, str, dict[str, int]]] = {}
    for row, (name, response, text) in enumerate(zip(names, responses, tags, strict=True)):
        if not response and text:
            raise InputError(f"{place(table, row)} has tags but no response. Name the response.")
        parsed = parse_tags(text, place(table, row))
        if response and (first := seen.setdefault(key(name), (row, name, parsed)))[2] != parsed:
            raise InputError(
                f'{place(table, row)} tags "{name}" differently from line '
                f"{table.lines[first[0]]}. Put all of its tags on one line."
            )
    rows = [(name, tags[row]) for row, name, _ in seen.values()]
    return pd.DataFrame(rows, columns=["response", "tags"], dtype="str")


def _gathered(responses: list[str], skills: list[str], states: list[str]) -> list[str]:
    """Give each row all the tags of its response, from a row for each response and skill."""
    tags = defaultdict(list)
    for response, skill, state in zip(responses, skills, states, strict=True):
        if skill := " ".join(re.sub(_BETWEEN, " ", skill).split()):
            tags[key(response)].append(f"{skill}{'=' if '.' in skill else '.'}{state}")
    return [":".join(tags[key(response)]) for response in responses]


def read_probabilities(source: Source) -> pd.DataFrame:
    """Return checked rows of item, state and the chance of a high, medium and low response.

    Rows with no item hold for all items that have none of their own.
    """
    table = whole_table(source, "The probability table")
    names = [needed(table, title, pattern) for title, pattern in zip(MARGIN, SHARES, strict=True)]
    shares = np.column_stack([numbers(table, name) for name in names])
    if np.nanmin(np.nansum(shares, axis=1)) > 50:  # per cent
        shares = shares / 100
    states = texts(table, needed(table, "state", "(student|skill|true)?(state|level)", "column1"))
    items = texts(table, named(table, *PROMPT, f"response{ID}"), blanks=True)
    found: dict[str, dict[int, int]] = {}
    for row, (item, state) in enumerate(zip(items, states, strict=True)):
        where = f"{place(table, row)} ({', '.join(filter(None, (item, state or 'no state')))})"
        if state.casefold() not in SPELLINGS:
            raise InputError(f"{where}: the state must be High, Medium or Low.")
        if not (shares[row] > 0).all():
            raise InputError(
                f"{where}: each probability must be above 0, or one slip would rule a level out "
                "for good. Use a small one, such as 0.01."
            )
        if abs(shares[row].sum() - 1) > ROUNDING:
            raise InputError(f"{where} sums to {shares[row].sum():.4g}. Each row must sum to 1.")
        if found.setdefault(key(item), {}).setdefault(SPELLINGS[state.casefold()], row) != row:
            raise InputError(f"{where} repeats an earlier row. Keep one.")
    parts = [] if "" in found else [default_table()]
    for own in found.values():
        first = min(own.values())
        for state in (name for i, name in enumerate(STATES) if i not in own):
            whose = f' for "{items[first]}"' if items[first] else ""
            raise InputError(f"{place(table, first)}: the table{whose} has no {state} row. Add it.")
        block = shares[[own[i] for i in range(3)]]
        columns = dict(zip(MARGIN, (block / block.sum(axis=1, keepdims=True)).T, strict=True))
        parts.append(pd.DataFrame({"item": items[first], "state": STATES, **columns}))
    return pd.concat(parts, ignore_index=True)


@dataclass(frozen=True, eq=False)
class Rubric:
    """Tags and probabilities, as `read_tags` and `read_probabilities` return them."""

    tags: pd.DataFrame
    probabilities: pd.DataFrame

    @classmethod
    def read(cls, tags: Source, probabilities: Source | None = None) -> "Rubric":
        table = default_table() if probabilities is None else read_probabilities(probabilities)
        rubric = cls(read_tags(tags), table)
        if len(rubric.skills) > MOST_SKILLS:
            raise InputError(f"The tags name over {MOST_SKILLS} skills, which is the limit.")
        return rubric

    @cached_property
    def skills(self) -> list[str]:
        """In alphabetical order. Of two spellings the first, by that order, counts."""
        names = {skill for text in self.tags["tags"].unique() for skill in parse_tags(text)}
        spelt = {key(name): name for name in sorted(names, reverse=True)}
        return [spelt[name] for name in sorted(spelt)]

    @cached_property
    def _tagged(self) -> dict[str, list[tuple[int, int]]]:
        at = {key(skill): i for i, skill in enumerate(self.skills)}
        return {
            key(response): [(at[key(skill)], state) for skill, state in parse_tags(text).items()]
            for response, text in zip(self.tags["response"], self.tags["tags"], strict=True)
            if text
        }

    @cached_property
    def table_of(self) -> dict[str, int]:
        return {key(item): i for i, item in enumerate(self.probabilities["item"][::3])}

    @cached_property
    def logs(self) -> np.ndarray:
        """Row 3t + s: the log likelihood, for each state, of a response of state s by table t."""
        tables = self.probabilities[MARGIN].to_numpy().reshape(-1, 3, 3)
        return np.log(tables.transpose(0, 2, 1)).reshape(-1, 3)

    def evidence(self, item: str, response: str) -> list[tuple[int, int]]:
        """List (skill, row of `logs`) for a response. Entries for its own item come first."""
        whole = key(joined(item, response))
        tags = self._tagged.get(whole) or self._tagged.get(key(response), [])
        table = next(self.table_of[n] for n in (whole, key(item), "") if n in self.table_of)
        return [(skill, 3 * table + state) for skill, state in tags]
