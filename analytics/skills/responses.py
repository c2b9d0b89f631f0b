"""From a log of prompts and responses, or from cluster labels, to each game's responses."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs.column import Column, combine
from analytics.logs.files import Source
from analytics.logs.values import MISSING, among
from analytics.recipe import Recipe
from analytics.skills.reading import ID, Columns, Rows, key, merged, named
from analytics.skills.wide import one_row_each
from analytics.wording import count

RESPONSE = (f"(selected|chosen)?(response|reply|answer|choice|option){ID}",)
PROMPT = (f"prompt{ID}", f"(question|item){ID}")
RESPONSE_ROLES = ("student", "game", "type", "prompt", "response", "time")
_ASKS, _ANSWERS = ("p", "prompt"), ("r", "response")


@dataclass(frozen=True, eq=False)
class Responses:
    """`rows` has student, game (from 1 for each student), item and response, in play order."""

    rows: pd.DataFrame
    notes: tuple[str, ...] = ()
    from_labels: bool = False

    @cached_property
    def game_of(self) -> np.ndarray:
        """Each row's position in `games`."""
        return self._numbered("student", "game")

    @cached_property
    def games(self) -> pd.DataFrame:
        return self._firsts(self.game_of, "student", "game").astype({"student": "str"})

    @cached_property
    def choice_of(self) -> np.ndarray:
        """Each row's position in `choices`. These are sorted, so ids cannot reorder a sum."""
        return self._numbered("item", "response", sort=True)

    @cached_property
    def choices(self) -> pd.DataFrame:
        """Each distinct item and response, with `name`, as a tag table would list it."""
        found = self._firsts(self.choice_of, "item", "response").astype("str")
        names = [
            response if self.from_labels else joined(item, response)
            for item, response in zip(found["item"], found["response"], strict=True)
        ]
        return found.assign(name=names, times=np.bincount(self.choice_of))

    def _numbered(self, *columns: str, sort: bool = False) -> np.ndarray:
        return self.rows.groupby(list(columns), sort=sort, observed=True).ngroup().to_numpy()

    def _firsts(self, numbers: np.ndarray, *columns: str) -> pd.DataFrame:
        first = pd.Series(numbers).drop_duplicates().sort_values().index
        return self.rows[list(columns)].iloc[first].reset_index(drop=True)


def joined(item: str, response: str) -> str:
    """Return "0.1-2" for response 2 to prompt 0.1, unless the response already says so."""
    return (
        response if not item or key(response).startswith(f"{key(item)}-") else f"{item}-{response}"
    )


def read_responses(
    log: Source,
    test_users: Iterable[str] = (),
    columns: Columns | None = None,
    dates: str | None = None,
    study: Recipe | None = None,
) -> Responses:
    """Read a log with a row for each prompt (P) and response (R), or with both on one row.

    A table with a row for each student and a column for each prompt will do too.

    `columns` may name the student, game, type, prompt, response and time.
    """
    rows_of = log if (columns or {}).get("response") else one_row_each(log)
    read = Rows(rows_of, columns, dates, study)
    table, notes = read.table, list[str]()
    listed = {key(user) for user in test_users}
    testing = np.array([key(student) in listed for student in read.student.texts], bool)
    if testing.any():
        read.keep &= ~testing[read.student.codes]
        notes.append(f"Left out {count(testing.sum(), 'test user')}.")
    if absent := len(listed - {key(student) for student in read.student.texts}):
        notes.append(f"The log has no rows for {count(absent, 'listed test user')}.")

    kind = _row_kinds(read)
    response = read.need("response", *RESPONSE, like="" if kind else "action")
    blank = Column.constant("", len(table))
    prompt_name = read.find("prompt", *PROMPT, like="level")
    prompt = merged(table.column(prompt_name)) if prompt_name else blank
    prompt, response = _as_ids(prompt), _as_ids(response)
    game_name = read.find("game", f"(game|play|playthrough){ID}")
    parts = [name for name in (named(table, f"session{ID}"), game_name) if name and game_name]
    played = combine([table.column(name) for name in parts]) if parts else blank

    order = read.in_order()
    both = read.student.codes[order].astype(np.int64) * len(played.values) + played.codes[order]
    game = pd.factorize(both)[0]
    by_game = np.argsort(game, kind="stable")
    order, game = order[by_game], game[by_game]
    asked, chosen = order, ~among(response, tuple(m for m in MISSING if m != "none"))[order]
    unanswered = int((~chosen).sum())
    if kind:
        asks, answers = among(kind, _ASKS)[order], among(kind, _ANSWERS)[order] & chosen
        talk = asks | answers
        order, game, asks, answers = order[talk], game[talk], asks[talk], answers[talk]
        paired = answers & np.roll(asks, 1) & (np.diff(game, prepend=-1) == 0)
        own = ~among(prompt, MISSING)[order]
        asked = np.where(own, order, np.roll(order, 1))
        chosen = paired | (answers & own)
        unanswered = int(asks.sum() - paired.sum())
        if stray := (answers & ~chosen).sum():
            notes.append(f"Left out {count(stray, 'response')} with no prompt before.")
    if unanswered:
        notes.append(f"Left out {count(unanswered, 'unanswered prompt')}.")
    if not chosen.any():
        raise InputError(f"{table.name} has no answered prompt. {' '.join(read.notes())}")
    student = read.student.take(order[chosen]).categorical()
    numbers = pd.Series(game[chosen]).groupby(student.codes).rank(method="dense")
    rows = {
        "student": student,
        "game": numbers.to_numpy(np.int32),
        "item": prompt.take(asked[chosen]).categorical(),
        "response": response.take(order[chosen]).categorical(),
    }
    return Responses(pd.DataFrame(rows), (*read.notes(), *notes))


def _as_ids(column: Column) -> Column:
    """Undo what pandas does to a column of whole numbers with gaps: 2.0 is 2."""
    floats = all(re.fullmatch(r"\d+[.,]0+|", text) for text in column.texts)
    return column.renamed([re.split("[.,]", t)[0] for t in column.texts]) if floats else column


def _row_kinds(read: Rows) -> Column | None:
    """The column that marks rows as prompts and responses, if there is one."""
    names = [read.given["type"]] if "type" in read.given else read.table.names
    for name in names:
        if read.roles.profiles[name].distinct <= 100:
            column = read.table.column(name)
            asks, answers = among(column, _ASKS), among(column, _ANSWERS)
            titled = "type" in name.casefold() or name in read.given.values()
            if asks.any() and answers.any() and (titled or (asks | answers).mean() > 0.5):
                read.used["type"] = name
                return column
    if "type" in read.given:
        raise InputError(f'"{names[0]}" must mark prompt rows with P and response rows with R.')
    return None


def label_responses(assignments: pd.DataFrame, test_users: Iterable[str] = ()) -> Responses:
    """Take each attempt's label in `Study.assignments` as a response to its level."""
    testing = among(Column.of(assignments["student"]), tuple(test_users))
    if (assignments := assignments[~testing]).empty:
        raise InputError("The study has no attempts to take labels from. Analyze a log first.")
    names = {"student": "student", "item": "level", "response": "label"}
    rows = pd.DataFrame({new: Column.of(assignments[n]).categorical() for new, n in names.items()})
    rows.insert(1, "game", np.int32(1))
    return Responses(rows, ("Each attempt's label counts as a response to its level.",), True)
