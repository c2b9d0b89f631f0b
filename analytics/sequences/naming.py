"""Students' ids inside other text, which would outlast the codes that replace the ids.

Texts are renamed one to one, so an id that matches by chance merges nothing. They are numbered as
first used, so the numbers say nothing of the ids.
"""

import re
from collections.abc import Iterable

import pandas as pd

_WORD = re.compile(r"[^\W_]+")


class Ids:
    """Finds ids as whole words, in any case. Those that any text might hold are passed over."""

    def __init__(self, students: Iterable[str]) -> None:
        ids = {tuple(_WORD.findall(text.casefold())) for text in students}
        self._ids = {id_ for id_ in ids if not re.fullmatch(r"\d{0,3}|.", "".join(id_))}
        self._lengths = sorted(set(map(len, self._ids)), reverse=True)

    def found(self, text: str) -> list[tuple[str, ...]]:
        words = tuple(_WORD.findall(text.casefold()))
        runs = (words[at : at + n] for n in self._lengths for at in range(len(words) - n + 1))
        return [run for run in runs if run in self._ids]

    def named_in(self, texts: Iterable[str]) -> bool:
        """Whether texts name several students. "mark read" and event code 4020 may be chance."""
        found = {"".join(id_) for text in texts for id_ in self.found(text)}
        return sum(not re.fullmatch(r"\d{1,5}", id_) for id_ in found) > 1

    def resources(self, texts: Iterable[str]) -> dict[str, str]:
        """New names for resources such as "wiki/Diary_ann"."""
        personal = enumerate(filter(self.found, texts), start=1)
        return {text: f"(personal resource {n})" for n, text in personal}

    def actions(self, texts: Iterable[str]) -> dict[str, str]:
        """New names for actions: "reply to ann" becomes "reply to (person 1)"."""
        personal, names = list(filter(self.found, texts)), dict[str, str]()
        numbers: dict[tuple[str, ...], int] = {}
        for text in personal if self.named_in(personal) else ():
            name = text
            for id_ in self.found(text):
                spelt = r"(?<![^\W_])" + r"[\W_]+".join(id_) + r"(?![^\W_])"
                number = numbers.setdefault(id_, len(numbers) + 1)
                name = re.sub(spelt, f"(person {number})", name, flags=re.I)
            names[text] = name
        # Two spellings of one id stay two actions, and an id that was not replaced takes the rest.
        clashes = pd.Series(list(names.values()), dtype=str).duplicated()
        return {
            text: f"(personal action {n})" if clash or self.found(name) else name
            for n, (clash, (text, name)) in enumerate(zip(clashes, names.items(), strict=True), 1)
        }


def renamed(values: pd.Series, names: dict[str, str]) -> pd.Series:
    """Rename categories and sort them again, since their old order followed the ids."""
    if not names:
        return values
    values = values.cat.rename_categories(names)
    return values.cat.reorder_categories(sorted(values.cat.categories))
