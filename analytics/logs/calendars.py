"""What is written around a clock time: the date, the half of the day and the zone.

Every word must be understood. Names of months and days in other languages come from Babel.
"""

import datetime as dt
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

HOUR = 3_600
AM, PM = "am", "pm"
_ZONES = {
    **dict.fromkeys(("z", "utc", "ut", "gmt", "wet"), 0.0),
    **{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
    **{"ast": -4, "adt": -3, "akst": -9, "akdt": -8, "hst": -10, "brt": -3, "art": -3},
    **{"bst": 1, "west": 1, "cet": 1, "mez": 1, "cest": 2, "mesz": 2, "eet": 2, "eest": 3},
    **{"wat": 1, "sast": 2, "eat": 3, "msk": 3, "pkt": 5, "ist": 5.5, "wib": 7, "ict": 7},
    **{"sgt": 8, "hkt": 8, "pht": 8, "awst": 8, "jst": 9, "kst": 9, "acst": 9.5, "acdt": 10.5},
    **{"aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
}
_LANGUAGES = (
    *("de", "es", "fr", "pt", "it", "nl", "sv", "da", "nb", "fi", "pl", "cs", "hu", "ro", "tr"),
    *("ca", "el", "ru", "uk", "id", "vi", "zh", "ja", "ko", "ar", "he"),
)
_LINKING = (
    *("t", "at", "of", "st", "nd", "rd", "th", "h", "de", "del", "a", "la", "las", "às", "à", "le"),
    *(
        "er",
        "um",
        "uhr",
        "om",
        "alle",
        "ore",
        "kl",
        "klo",
        "г",
        "в",
        "年",
        "月",
        "日",
        "년",
        "월",
        "일",
    ),
)
_MOST_WORDS = 60  # twelve months and seven days, long and short; more is free text
_WORD = re.compile(r"[年月日]|[^\W\d_年月日]+")
_HALF = re.compile(r"(?<![^\W\d])([ap])\.? ?m\b\.?")
_INNER_STOP = re.compile(r"(?<=\b[^\W\d])\. ?(?=[^\W\d]\b)")  # as in the Greek "μ.μ."
_MAY_BE_DATED = re.compile(r"\n|\b(19|20)\d\d\b|^\d\d?[- ]\w+\.?[- ]\d\d$")
_OFFSET = re.compile(r"([-+])(\d\d?):?(\d\d)?(?!\d)( ?(\(.*\)|\[.*\]|[a-z]{3,4}$))?")
_NUMERIC_DATE = re.compile(r"\d+([-/. 年년])\s?\d+(\1|月|월)\s?\d")

Words = dict[str, int | str]
"""What each word means: a month's number, AM, PM, or "" for one that adds nothing."""


class Day(NamedTuple):
    """Midnight in UTC, read day first and month first; NaN where that cannot be."""

    day_first: float = np.nan
    month_first: float = np.nan
    half: str = ""


def read_days(texts: Sequence[str]) -> list[Day]:
    """Read texts in which a newline stands for the clock time, if there is one."""
    texts = [_INNER_STOP.sub("", _HALF.sub(r" \1m ", text.casefold())) for text in texts]
    dated = (_OFFSET.sub(" ", text) for text in texts if _MAY_BE_DATED.search(text))
    used = {word for text in dated for word in _WORD.findall(text)}
    words: Words = {**dict.fromkeys((*_LINKING, *_ZONES), ""), AM: AM, PM: PM}
    if len(used) <= _MOST_WORDS and (unknown := used - set(words)):
        words |= _language(unknown)
    return [_day(text, words) for text in texts]


def _language(unknown: set[str]) -> Words:
    if 2 * len(unknown & set(_words("en"))) > len(unknown):
        return _words("en")
    return max(map(_words, ("en", *_LANGUAGES)), key=lambda words: len(unknown & set(words)))


@cache
def _words(language: str) -> Words:
    from babel import Locale

    locale = Locale(language)
    names: list[tuple[str, int | str]] = []
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for day in locale.days[context][width].values():
                names += [(word, "") for word in _WORD.findall(day)]
            halves = locale.day_periods[context][width]
            names += [(halves[half], half) for half in (AM, PM) if half in halves]
    # Months come last, since "mar" is March before it is Tuesday.
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for number, month in locale.months[context][width].items():
                if not re.search(r"\d", month):
                    word = _WORD.findall(month)[-1]
                    names += [(word, number), (word[:3], number), (word[:4], number)]
    return {name.casefold().replace(".", ""): meaning for name, meaning in names}


def _day(text: str, words: Words) -> Day:
    date, _, rest = text.partition("\n")
    offset = 0.0
    if zone := _OFFSET.search(rest):
        offset = int(f"{zone[1]}1") * (int(zone[2]) * HOUR + int(zone[3] or 0) * 60)
        rest = _OFFSET.sub(" ", rest)
    else:
        offset = sum(_ZONES.get(word, 0) for word in _WORD.findall(rest)) * HOUR
    found = _WORD.findall(f"{date} {rest}")
    if not all(word in words for word in found):
        return Day()
    meanings = [words[word] for word in found]
    half = next((str(meaning) for meaning in meanings if meaning in (AM, PM)), "")
    months = [str(meaning) for meaning in meanings if isinstance(meaning, int)]
    numbers = re.findall(r"[0-9]+", f"{date} {rest}")
    if "\n" in text and not numbers and not months:
        return Day(-offset, -offset, half)
    if months and len(numbers) == 2:
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
        readings = [(year, months[-1], day)] * 2
    elif len(numbers) != 3 or not _NUMERIC_DATE.search(f"{date} {rest}"):
        return Day()
    elif len(numbers[0]) == 4:
        readings = [(numbers[0], numbers[1], numbers[2])] * 2
    else:
        readings = [(numbers[2], numbers[1], numbers[0]), (numbers[2], numbers[0], numbers[1])]
    return Day(_midnight(*readings[0]) - offset, _midnight(*readings[1]) - offset, half)


def _midnight(year: str, month: str, day: str) -> float:
    if len(year) not in (2, 4):
        return np.nan
    full = int(year) + (0 if len(year) == 4 else 2000 if int(year) < 70 else 1900)
    try:
        return dt.datetime(full, int(month), int(day), tzinfo=dt.UTC).timestamp()
    except (ValueError, OverflowError):
        return np.nan
