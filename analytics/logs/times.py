"""Dates and times in their usual spellings, as seconds."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics.logs.calendars import HOUR, PM, read_days
from analytics.logs.column import TEXT, Cells, Column
from analytics.logs.questions import Question
from analytics.logs.values import parse_numbers
from analytics.recipe.model import Dates

DAY = 86_400
DATED = 1e8  # times above this are dates (after 1973); smaller ones count from some start
_CLOCK = (
    r"(?i)^(?P<date>.*?)[T ,_]*(?P<h>\d{1,2}):(?P<m>\d\d)"
    r"(?::(?P<s>\d\d(?:[.,:]\d+)?)|(?P<f>\.\d+))?"
    r"(?P<rest>.*)$"
)
# Games that stamp their files and rows alike avoid the colon, which a file name cannot hold.
_RESPELLINGS = (
    (r"^(\d{4})(\d\d)(\d\d)[-T_ ](\d\d):?(\d\d):?(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    (r"^(\d+[-./][^\W_]+[-./]\d+)[-T_ :](\d\d?)[-._:](\d\d)[-._:](\d\d)", r"\1 \2:\3:\4"),
    (r"(:\d\d:\d\d)[-_](\d{3}|\d{6})$", r"\1.\2"),
)
_TICKS_TO_1970 = 621_355_968_000_000_000  # .NET, and so Unity, counts 100 ns from the year 1


class AmbiguousDates(Question):
    """Dates whose order depends on whether the day or the month comes first."""


def parse_times(cells: Cells, dates: str | None = None, name: str = "") -> np.ndarray:
    """Return seconds (since 1970 for dates, in UTC where a zone is given); NaN if unreadable.

    A time with any part that is not understood is unreadable.
    Numbers are seconds, epoch milli- to nanoseconds, .NET ticks or spreadsheet days, by their size.
    `dates` ("day-first" or "month-first") is used only where the column cannot settle 01/02/2024;
    without it, such a column raises `AmbiguousDates` if the choice changes the order of events.
    `name` is the column's, for messages and for a unit such as "time_ms".
    """
    return read_times(Column.of(cells), dates, name)[0]


def read_times(column: Column, dates: str | None, name: str) -> tuple[np.ndarray, Dates | None]:
    """Like `parse_times`. Also return how the dates are written, where the column shows it."""
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            kind = pa.timestamp("ns", zone)
            column.values[-1:].cast(kind)  # fail before copying a long column
            stamps = pc.if_else(pc.equal(column.values, ""), None, column.values).cast(kind)
            micros = pc.divide(stamps.cast(pa.int64()), 1000).cast(pa.float64(), safe=False)
            return column.spread(pc.divide(micros, 1e6)), None
    step = max(1, len(column) // 1000)
    some = column.take(np.arange(0, len(column), step)).tidy().used()
    numeric = np.isfinite(parse_numbers(some))
    if numeric.sum() > some.spread(pc.match_substring_regex(some.values, r"\d")).sum() / 2:
        return _from_numbers(parse_numbers(column), name), None
    column = column.tidy()
    times, written = _from_text(column.values, dates, name)
    return times[column.codes], written


def _from_numbers(numbers: np.ndarray, name: str) -> np.ndarray:
    known = numbers[np.isfinite(numbers)]
    low, high, typical = known.min(), known.max(), np.median(known)
    for digits, layout in ((8, "%Y%m%d"), (14, "%Y%m%d%H%M%S")):
        if 199 * 10 ** (digits - 3) <= low <= high < 210 * 10 ** (digits - 3):
            texts = pa.array(numbers, from_pandas=True).cast(pa.int64(), safe=False).cast(TEXT)
            stamps = pc.strptime(texts, layout, "s", error_is_null=True).cast(pa.int64())
            if stamps.null_count == len(numbers) - len(known):
                return stamps.to_numpy(zero_copy_only=False).astype(float)
    if 30_000 < low <= high < 60_000 and high - low < 3_660:
        fractions = np.abs(known * 1000 - np.round(known * 1000)) > 1e-4
        if fractions.mean() > 0.5 or "date" in name.lower():
            return np.round((numbers - 25_569) * DAY, 2)
    if 6.3e17 < typical < 6.6e17:
        return (numbers - _TICKS_TO_1970) / 1e7
    if low > 1e9 and high > 100 * low:  # some devices wrote seconds and others milliseconds
        seconds = numbers / 1000 ** (np.log10(numbers / 1e8) // 3)
        if 1e9 < np.nanmin(seconds) <= np.nanmax(seconds) < 3e9:
            return seconds
    if typical > 1e11:
        return numbers / 1000 ** int(np.log10(typical / 1e8) // 3)
    return numbers / 1000 if re.search(r"(?i:[\W_]ms\b|milli|msec)|Ms\b", name) else numbers


def _from_text(texts: pa.Array, dates: str | None, name: str) -> tuple[np.ndarray, Dates | None]:
    short = pc.less(pc.binary_length(texts), 80)
    texts = pc.utf8_normalize(pc.if_else(short, texts, ""), "NFKC")
    for pattern, replacement in _RESPELLINGS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    parts = pc.extract_regex(texts, _CLOCK)
    timed = parts.is_valid().to_numpy(zero_copy_only=False)

    def part(key: str) -> pa.Array:
        return pc.struct_field(parts, key).fill_null("")

    def number(key: str) -> np.ndarray:
        digits = pc.replace_substring_regex(part(key), "[,:]", ".")
        return pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()).to_numpy()

    around = pc.binary_join_element_wise(part("date"), part("rest"), pa.scalar("\n", TEXT))
    coded = pc.if_else(timed, around, texts).dictionary_encode()
    spellings, codes = coded.dictionary.to_pylist(), coded.indices.to_numpy()
    days = read_days(spellings)
    half = np.array([day.half for day in days], "U2")[codes]
    hours, minutes, seconds, fraction = map(number, "hmsf")
    hours = np.where((half == "") | (hours > 12), hours, hours % 12 + 12 * (half == PM))
    clock = np.where(
        pc.equal(part("f"), ""),
        hours * HOUR + minutes * 60 + seconds,
        hours * 60 + minutes + fraction,  # a stopwatch: 12:34.5
    )
    clock[(minutes > 59) | (seconds >= 61)] = np.nan
    day_first, month_first = np.array([day[:2] for day in days]).reshape(-1, 2).T
    written = _written(day_first, month_first, spellings, dates, name)
    times = (month_first if (written or dates) == "month-first" else day_first)[codes] + clock
    if (times > DATED).sum() > (times < DATED).sum():
        times[times < DATED] = np.nan  # a clock time among dates cannot be placed
    return times, written


def _written(
    day_first: np.ndarray, month_first: np.ndarray, texts: list[str], dates: str | None, name: str
) -> Dates | None:
    """Return which part the column puts first, or None if it does not show or does not matter."""

    def example(rows: np.ndarray) -> str:
        return texts[int(np.argmax(rows))].partition("\n")[0]

    only_day = np.isfinite(day_first) & np.isnan(month_first)
    only_month = np.isnan(day_first) & np.isfinite(month_first)
    where = f'"{name}"' if name else "The time column"
    if only_day.any() and only_month.any() and not dates:
        raise AmbiguousDates(
            f"{where} mixes day-first dates ({example(only_day)}) with month-first dates "
            f"({example(only_month)}). Write them all one way, such as 2024-01-31."
        )
    if only_day.any() != only_month.any():
        return "day-first" if only_day.any() else "month-first"
    known = np.isfinite(day_first)
    differ = known & (day_first != month_first)
    if dates or not differ.any() or "." in example(differ):  # nobody writes month.day.year
        return None
    readings = day_first[known], month_first[known]
    if np.array_equal(readings[0].argsort(kind="stable"), readings[1].argsort(kind="stable")):
        if np.ptp(readings[0]) == np.ptp(readings[1]):
            return None
        return "day-first" if np.ptp(readings[0]) < np.ptp(readings[1]) else "month-first"
    raise AmbiguousDates(
        f"{where} has dates such as {example(differ)}, which could be day-first or month-first, "
        "and the order of events depends on it. Which are they?",
        topic="dates",
    )
