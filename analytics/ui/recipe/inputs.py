"""Inputs for columns, values and conditions, which every part of a recipe uses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from analytics.logs import Table
from analytics.logs.conditions import ACTION
from analytics.recipe import Condition

_OFFERED = 300
_TESTS = {
    "one_of": "is one of",
    "none_of": "is none of",
    "matches": "matches",
    "at_least": "is at least",
    "at_most": "is at most",
    "": "is filled",
}
PATTERN_HELP = "Text to find, or a regular expression such as ^hint. Case is ignored."


def column_options(table: Table, chosen: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the columns to offer and those chosen, keeping any that the table lacks."""
    picked = list(dict.fromkeys(table.find(name) or name for name in chosen))
    return list(dict.fromkeys([*(n for n in table.names if n != ACTION), *picked])), picked


def columns_input(
    label: str, table: Table, chosen: Sequence[str], key: str, **more: Any
) -> list[str]:
    options, picked = column_options(table, chosen)
    return st.multiselect(label, options, picked, key=key, wrap=True, **more)


def values_input(
    label: str, table: Table, columns: Sequence[str], chosen: Sequence[str], key: str, **more: Any
) -> list[str]:
    """Offer the columns' commonest values; others can be typed."""
    common: list[str] = []
    for name in filter(table.find, columns or [ACTION]):
        column = table.column(name)
        top = np.argsort(-column.counts, kind="stable")[:_OFFERED]
        common += column.values.take(top[column.counts[top] > 0]).to_pylist()
    options = list(dict.fromkeys([*(text for text in common if len(text) < 300), *chosen]))
    return st.multiselect(
        label,
        options,
        list(dict.fromkeys(chosen)),
        lambda text: text or "(empty)",
        key=key,
        accept_new_options=True,
        placeholder="Choose or type",
        **more,
    )


def editable_rows(key: str, saved: list[Any]) -> list[Any]:
    """The rows being edited. Like a widget's value, they last while the `key:add` button shows."""
    if f"{key}:add" not in st.session_state or f"{key}:rows" not in st.session_state:
        st.session_state[f"{key}:rows"] = saved
    return st.session_state[f"{key}:rows"]


def conditions_input(
    table: Table, when: Sequence[Condition], key: str, add: str = "Add a condition"
) -> list[dict[str, Any]]:
    """Edit conditions that must all hold. Those still without a value are left out."""
    rows = editable_rows(key, [row for condition in when for row in _rows(condition)])
    found = [
        _condition(table, rows, i, f"{key}:{i}") for i, row in enumerate(rows) if row is not None
    ]
    st.button(
        add, f"{key}:add", on_click=rows.append, args=({"one_of": ()},), icon=":material/add:"
    )
    return [condition for condition in found if condition is not None]


def _rows(condition: Condition) -> list[dict[str, Any]]:
    """One row per test, except under `exactly`, where the tests count together."""
    fields = condition.model_dump(exclude_defaults=True)
    tests = [test for test in _TESTS if test in fields]
    if len(tests) < 2 or condition.exactly is not None:
        return [fields]
    return [{"column": condition.column, test: fields[test]} for test in tests]


def _condition(table: Table, rows: list[Any], i: int, key: str) -> dict[str, Any] | None:
    row = rows[i]
    saved = next((test for test in _TESTS if test in row), "")
    with st.container(border=True, gap="xsmall", width=720):
        left, end = st.columns([6, 1], vertical_alignment="bottom")
        middle, right = st.columns([1, 2])
        with left:
            chosen = row.get("column", ())
            columns = columns_input("Column", table, chosen, f"{key}:c", placeholder="The action")
        tests = list(_TESTS)
        test = middle.selectbox("Test", tests, tests.index(saved), _TESTS.__getitem__, f"{key}:t")
        value: Any = True
        with right:
            if test in ("one_of", "none_of"):
                value = values_input("Values", table, columns, row.get(test, ()), f"{key}:{test}")
            elif test == "matches":
                value = st.text_input(
                    "Pattern", row.get(test, ""), key=f"{key}:m", help=PATTERN_HELP
                )
            elif test:
                value = st.number_input("Number", value=row.get(test), key=f"{key}:n", format="%g")
        end.button(
            "Remove",
            f"{key}:x",
            "Remove this condition",
            rows.__setitem__,
            (i, None),
            type="tertiary",
            icon=":material/close:",
        )
        exactly = -1
        if len(columns) > 1 or "exactly" in row:
            counts = range(-1, max(len(columns), row.get("exactly", 0)) + 1)
            exactly = st.selectbox(
                "In how many of these columns",
                counts,
                row.get("exactly", -1) + 1,
                lambda n: "All" if n < 0 else f"Exactly {n}",
                key=f"{key}:e",
            )
    if value is None or value in ("", []):
        return None
    further = {name: row[name] for name in _TESTS if name in row and name != saved}
    further |= {"column": columns, "exactly": None if exactly < 0 else exactly}
    return further | ({test: value} if test else {})
