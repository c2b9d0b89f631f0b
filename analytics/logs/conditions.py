"""A recipe's conditions, patterns and merges, applied to columns."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics.errors import InputError
from analytics.logs.column import Column
from analytics.logs.table import Table
from analytics.logs.values import among, match_keys, parse_numbers
from analytics.recipe import Condition, DerivedField

_MOST_URL_PARTS = 12
ACTION = "\0action"
"""The action role as a column, under a name that no file can use."""


def columns_of(table: Table, names: Sequence[str], purpose: str) -> list[str]:
    """Resolve a rule's columns, which default to the action."""
    if names:
        return [table.need(name, purpose) for name in names]
    if not table.has([ACTION]):
        raise InputError(f"The log has no action, so a column must be named {purpose}.")
    return [ACTION]


def holds(when: Sequence[Condition], table: Table, purpose: str) -> np.ndarray:
    """Mark the rows that meet every condition."""
    rows = np.ones(len(table), bool)
    for condition in when:
        names = columns_of(table, condition.column, purpose)
        passed = np.zeros(len(table), np.int16)
        for name in names:
            passed += _passes(condition, table.column(name), table.decimal_comma)
        rows &= passed == (len(names) if condition.exactly is None else condition.exactly)
    return rows


def _passes(condition: Condition, column: Column, decimal_comma: bool) -> np.ndarray:
    each = column.each
    passed = among(each, condition.one_of) if condition.one_of else each.filled
    if condition.none_of:
        passed = passed & ~among(each, condition.none_of)
    if condition.matches:
        found = pc.match_substring_regex(each.values, condition.matches, ignore_case=True)
        passed = passed & each.spread(found)
    if condition.at_least is not None:
        passed = passed & (parse_numbers(each, decimal_comma) >= condition.at_least)
    if condition.at_most is not None:
        passed = passed & (parse_numbers(each, decimal_comma) <= condition.at_most)
    return passed[column.codes]


def capture(column: Column, pattern: str) -> Column:
    """Keep what the pattern's first bracket captures, or its whole match; "" where none."""
    if not pattern:
        return column
    whole = f"(?i)^(?s:.*?)({pattern})(?s:.*)$"
    try:
        found = pc.match_substring_regex(column.values, whole)
        try:
            texts = pc.replace_substring_regex(column.values, whole, r"\2")
        except pa.ArrowInvalid:  # the pattern has no bracket of its own
            texts = pc.replace_substring_regex(column.values, whole, r"\1")
        texts.validate(full=True)
    except pa.ArrowInvalid as error:
        raise InputError(f"The pattern {pattern} cannot be used: {error}.") from None
    return column.renamed(pc.if_else(found, texts, ""))


def short_names(column: Column, parts: int | None = 1, apart: bool = True) -> Column:
    """Cut URLs to their last `parts`, and the brackets off one-item lists.

    URLs that end alike keep more, if they are to stay `apart`. With no number, all keep as much as
    any needs. Whole numbers that have been through a float, such as 2.0, lose their ending too.
    """
    floats = pc.match_substring_regex(column.values, r"^(\d+\.0|NA|nan|)$")
    if pc.all(floats).as_py() and pc.any(pc.ends_with(column.values, ".0")).as_py():
        return column.renamed(pc.replace_substring_regex(column.values, r"\.0$", ""))
    if not pc.any(pc.match_substring_regex(column.values, r"^\[|://")).as_py():
        return column
    items = pc.replace_substring_regex(column.values, r"""^\[\s*["']?([^"',]*)["']?\s*\]$""", r"\1")
    texts = items.to_pylist()
    urls = (text for text in texts if re.match(r"\w+://\S+$", text))
    paths = {url: re.split("[/#]", url.partition("://")[2].rstrip("/")) for url in urls}
    names: dict[str, str] = {}
    for kept in range(parts or 1, _MOST_URL_PARTS):
        ends = {url: "/".join(path[-kept:]) for url, path in paths.items() if url not in names}
        times = Counter(ends.values())
        if parts or len(times) == len(ends):
            names |= {url: end for url, end in ends.items() if times[end] == 1 or not apart}
    return column.renamed([names.get(text, text) for text in texts])


def merged(column: Column, merge: Mapping[str, str]) -> Column:
    if not merge:
        return column
    place = pc.index_in(match_keys(column.values), match_keys(tuple(merge)))
    new = pa.array(list(merge.values()), column.values.type).take(place)
    return column.renamed(pc.coalesce(new, column.values))


def with_fields(table: Table, fields: Sequence[DerivedField]) -> Table:
    """Add the derived fields whose source column the table has."""
    for field in fields:
        if any(map(table.find, field.column)):
            name = table.find(field.name) or field.name
            table = table.adding({name: partial(_derived, table, field)})
    return table


def _derived(table: Table, field: DerivedField) -> Column:
    column, *others = (table.column(name) for name in field.column if table.find(name))
    for other in others:
        column = column.otherwise(column.filled, other)
    return merged(capture(column, field.pattern), field.merge)
