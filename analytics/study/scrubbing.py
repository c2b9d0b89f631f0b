"""Finding students' ids and names within any text of a study: an action, a level, a note."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import fields, is_dataclass, replace
from typing import Any

import pandas as pd
from pydantic import BaseModel

from analytics.strategies.settings import Settings

Words = tuple[str, ...]
_WORD = re.compile(r"[^\W_]+")
_COMMON = re.compile(r"\d{0,3}|.")
"""An id like this could be any level or amount, so it counts only after a word for a person."""
_PERSON = re.compile(
    r"(?i)((student|user|player|pupil|partner|peer|(reply|message|chat|sent)[\W_]to)[\W_]*|@)$"
)
_OWN_COLUMN = re.compile(r"[a-z_]+")
_SHORTEST_NAME = 2


def _plain(word: str) -> str:
    """Without case and accents, which people leave out when they type a name."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _words(text: str) -> Words:
    return tuple(map(_plain, _WORD.findall(text)))


class Scrubber:
    """Replaces ids and names as whole words, in any case. Different texts stay different.

    `codes` is by id, and `names` pairs an id with a name. `draw` gives a code for a part of a
    name, and for a name that several students share.
    """

    def __init__(
        self, codes: dict[str, str], names: Iterable[tuple[str, str]], draw: Callable[[str], str]
    ) -> None:
        self._codes: dict[Words, str] = {}
        for student, name in names:
            whole = _words(name)
            parts = ((w,) for w in whole if w.isalpha() and len(w) >= _SHORTEST_NAME)
            for words in {whole, *parts}:
                # A part may be a common word, and its student's code there would give it away.
                shared = words != whole or self._codes.get(words, codes[student]) != codes[student]
                self._codes[words] = draw(" ".join(words)) if shared else codes[student]
        self._codes |= {_words(student): code for student, code in codes.items()}
        self._lengths = sorted({len(words) for words in self._codes} - {0}, reverse=True)
        self._done = {code: code for code in codes.values()}
        self._taken: set[str] = set()

    def text(self, text: str) -> str:
        if text not in self._done:
            new = self._replaced(text)
            while new != text and new in self._taken:
                new += "′"
            self._done[text] = new
            self._taken.add(new)
        return self._done[text]

    def _replaced(self, text: str) -> str:
        found = list(_WORD.finditer(text))
        words, parts, done, at = tuple(_plain(word[0]) for word in found), [], 0, 0
        while at < len(found):
            start = found[at].start()
            runs = (words[at : at + n] for n in self._lengths if at + n <= len(words))
            known = (run for run in runs if run in self._codes)
            run = next((r for r in known if self._is_id(r, text[:start])), ())
            if run:
                parts += [text[done:start], self._codes[run]]
                done = found[at + len(run) - 1].end()
            at += len(run) or 1
        return "".join([*parts, text[done:]])

    @staticmethod
    def _is_id(words: Words, before: str) -> bool:
        return not _COMMON.fullmatch("".join(words)) or bool(_PERSON.search(before[-20:]))

    def everywhere(self, value: Any, own_words: Collection[str]) -> Any:
        """Rebuild nested records with every text scrubbed, unless it is one of `own_words`."""

        def each(value: Any) -> Any:
            if isinstance(value, str):
                return value if value in own_words else self.text(value)
            if isinstance(value, tuple | list):
                return type(value)(map(each, value))
            if isinstance(value, dict):
                return {each(key): each(item) for key, item in value.items()}
            if isinstance(value, pd.DataFrame):
                return _table(value, each)
            if isinstance(value, BaseModel):
                kinds = {name: own.annotation for name, own in type(value).model_fields.items()}
                return value.model_copy(update=changed(value, kinds))
            if is_dataclass(value) and not isinstance(value, type | Settings):
                return replace(value, **changed(value, {f.name: f.type for f in fields(value)}))
            return value

        def changed(record: Any, kinds: dict[str, Any]) -> dict[str, Any]:
            free = (name for name, kind in kinds.items() if "Literal[" not in str(kind))
            return {name: each(getattr(record, name)) for name in free}

        return each(value)


def _table(table: pd.DataFrame, change: Callable[[Any], Any]) -> pd.DataFrame:
    table = table.copy(deep=False)
    for name, values in table.items():
        if values.dtype == "category":
            table[name] = values.cat.rename_categories([*map(change, values.cat.categories)])
        elif values.dtype in ("str", object):
            changes = {old: new for old in values.dropna().unique() if (new := change(old)) != old}
            if changes:
                table[name] = values.mask(values.isin(changes), values.map(changes))
    index = change if table.index.dtype in ("str", object) else None
    return table.rename(
        index=index, columns=lambda name: name if _OWN_COLUMN.fullmatch(str(name)) else change(name)
    )
