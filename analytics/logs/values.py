"""Numbers and outcomes in their usual spellings."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics.logs.column import TEXT, Cells, Column

FORMULA_ERRORS = ("#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?")
MISSING = (
    "",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "nil",
    ".",
    "-",
    "--",
    "?",
    "<na>",
    "nat",
    "\\n",  # a database's \N
    *FORMULA_ERRORS,
)
NO_NUMBER = (*MISSING, "inf", "-inf")  # elsewhere, "inf" may be a name or an answer
MEDALS = ("gold", "silver", "bronze", "platinum")
YES = ("1", "true", "t", "yes", "y", "x", "ja", "oui", "si", "sí", "wahr", "vrai", "verdadero")
NO = ("0", "false", "f", "no", "n", "nein", "non", "falsch", "faux", "falso")
SUCCESS = (
    *("correct", "right", "success", "successful", "succeeded", "succeed", "solved", "pass"),
    *("passed", "win", "won", "victory", "complete", "completed", "cleared", "ok", "✓", "✔"),
    *("richtig", "bestanden", "gewonnen", "gelöst", "correcto", "correto", "corretto", "réussi"),
    *MEDALS,
)
FAILURE = (
    *("incorrect", "wrong", "error", "failure", "fail", "failed", "unsuccessful", "unsolved"),
    *("lose", "loss", "lost", "defeat", "incomplete", "quit", "abandoned", "timeout", "✗", "✘"),
    *("not solved", "not correct", "not completed", "not passed", "gave up", "timed out"),
    *("verloren", "nicht bestanden", "incorrecto", "incorreto", "errado", "sbagliato", "échec"),
)
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$"


def match_keys(values: pa.Array | pa.ChunkedArray | tuple[str, ...]) -> pa.Array:
    """Reduce values to what a comparison sees: no case, width or padding, and 1.0 as 1."""
    values = pa.array(values, TEXT) if isinstance(values, tuple) else values
    if not pc.all(pc.string_is_ascii(values), min_count=0).as_py():
        values = pc.utf8_normalize(values, "NFKC")
    lower = pc.utf8_lower(pc.utf8_trim_whitespace(values))
    return pc.replace_substring_regex(lower, r"^(-?\d+)[.,]0{1,2}$", r"\1")


def among(column: Column, wanted: tuple[str, ...]) -> np.ndarray:
    """Mark the rows whose value is one of `wanted`."""
    return column.spread(pc.is_in(match_keys(column.values), _wanted_keys(wanted)))


@lru_cache(maxsize=256)
def _wanted_keys(wanted: tuple[str, ...]) -> pa.Array:
    return match_keys(Column.of(wanted).tidy().values)


def without_missing(
    column: Column, missing: tuple[str, ...] = MISSING, but: np.ndarray | np.bool_ = np.False_
) -> Column:
    """Blank the marks, such as NA, that programs write for an empty cell. `but` spares values."""
    marks = among(column.each, missing) & column.each.filled & ~but
    return column.renamed(pc.if_else(marks, "", column.values)) if marks.any() else column


def parse_numbers(cells: Cells, decimal_comma: bool = False) -> np.ndarray:
    """Return a float for each cell, NaN where there is no finite number.

    The whole column shows whether a comma is decimal ("1,5") or groups thousands ("1,234.5").
    Where it cannot, as with "1,234" alone, `decimal_comma` decides.
    """
    column = Column.of(cells)
    texts = column.values
    try:
        if decimal_comma:
            raise pa.ArrowInvalid
        numbers = pc.if_else(pc.equal(texts, ""), None, texts).cast(pa.float64())
    except pa.ArrowInvalid:
        texts = _plain_numbers(texts, decimal_comma)
        valid = pc.match_substring_regex(texts, _NUMBER)
        numbers = pc.if_else(valid, texts, None).cast(pa.float64())
    return column.spread(pc.if_else(pc.is_finite(numbers), numbers, None))


def _plain_numbers(texts: pa.Array, decimal_comma: bool) -> pa.Array:
    def seen(pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())

    texts = pc.utf8_normalize(pc.utf8_trim_whitespace(texts), "NFKC")
    for pattern, replacement in (
        (r"[−–]", "-"),
        (r"^'|^[$€£] ?| ?[%$€£]$", ""),
        (r"^\((.*\d)\)$|^(.*\d)-$", r"-\1\2"),
        (r"(\d)[ '’](\d\d\d)", r"\1\2"),
        (r"(\d)[ '’](\d\d\d)", r"\1\2"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    comma = seen(r"^[-+]?([\d.]*,(\d{1,2}|\d{4,})|(0|\d{4,}|\d+\.[\d.]+),\d+)$")
    point = seen(r"^[-+]?([\d,]*\.(\d{1,2}|\d{4,})|(0|\d{4,}|\d+,[\d,]+)\.\d+)$")
    if comma and point:
        return pc.replace_substring_regex(texts, r"^([-+]?\d*),(\d+)$", r"\1.\2")
    mark, group = (",", ".") if comma or (decimal_comma and not point) else (".", ",")
    grouped = pc.match_substring_regex(texts, rf"^[-+]?\d{{1,3}}(\{group}\d{{3}})+(\{mark}\d*)?$")
    texts = pc.if_else(grouped, pc.replace_substring(texts, group, ""), texts)
    return pc.replace_substring(texts, mark, ".")


def parse_outcomes(cells: Cells) -> np.ndarray:
    """Return 1.0 for success or yes, 0.0 for failure or no, and NaN for anything else."""
    column = Column.of(cells).tidy()
    words = pc.replace_substring(pc.utf8_rtrim(match_keys(column.values), ".!"), "_", " ")
    good, bad = (pc.is_in(words, pa.array(known, TEXT)) for known in (YES + SUCCESS, NO + FAILURE))
    return column.spread(pc.if_else(good, 1.0, pc.if_else(bad, 0.0, np.nan)).cast(pa.float32()))
