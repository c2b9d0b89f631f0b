"""The builder of variable rules, with its live preview."""

from dataclasses import replace
from typing import Any, get_args

import pandas as pd
import streamlit as st

from analytics.coding import code
from analytics.coding.rates import rates
from analytics.errors import InputError
from analytics.logs import Log, Table
from analytics.recipe import GridRule, VariableRule
from analytics.recipe.variables import KIND_KEYS
from analytics.ui import session, text, widgets
from analytics.ui.recipe.inputs import columns_input, conditions_input
from analytics.ui.recipe.state import change, key_for
from analytics.ui.recipe.views import rates_view, shown_rates
from analytics.ui.text import md
from analytics.wording import count

KINDS = {
    "values": "Each action, value or combination of columns",
    "event": "An event that meets conditions",
    "sequence": "One action followed by another",
    "first": "The action that came first",
    "count": "How many times something happened",
    "number": "A number in a column",
    "duration": "How long the attempt took",
    "delay": "How long before the first action",
    "flag": "Yes/no columns",
    "correct": "The number correct out of n",
    "student": "Nothing: the columns describe students",
}
_USES = {"both": "Clusters and strategies", "clusters": "Clusters", "strategies": "Strategies"}
_NEW = "New rule"


def builder(log: Log) -> None:
    rules = list(log.recipe.variables or ())
    names = [rule.name for rule in rules]
    options = [*range(len(rules)), -1]
    left, right = st.columns([3, 2], gap="medium")
    with left:
        place = st.selectbox(
            "Rule",
            options,
            len(rules),
            lambda i: _NEW if i < 0 else names[i],
            key=key_for("rule", rules),
        )
        saved = rules[place] if place >= 0 else None
        name = next(f"rule {n}" for n in range(1, len(rules) + 2) if f"rule {n}" not in names)
        fields = _fields(
            log.table, saved or VariableRule(name=name), key_for(f"rule {place}", rules)
        )
    with right:
        st.subheader("Preview")
        buttons = st.container(horizontal=True)
        rule = _preview(log, fields, [other for other in rules if other is not saved])
    label = "Save the rule" if saved else "Add the rule"
    if buttons.button(label, type="primary", disabled=rule is None) and rule:
        change(variables=[rule if r is saved else r for r in rules] if saved else [*rules, rule])
        st.rerun()
    if saved and buttons.button("Delete the rule"):
        change(variables=[other for other in rules if other is not saved])
        st.rerun()


def _preview(log: Log, fields: dict[str, Any], others: list[VariableRule]) -> VariableRule | None:
    """Show what the rule makes, and return it if it works."""
    if fields["kind"] == "event" and not fields["when"]:
        st.info("Add a condition that the event meets.")
        return None
    if fields["kind"] in ("number", "flag", "correct", "student") and not fields["columns"]:
        st.info("Choose the columns.")
        return None
    try:
        rule = VariableRule.checked(**fields)
        if rule.name in [other.name for other in others]:
            raise InputError(f'Another rule is named "{rule.name}". Give this one its own name.')
        trial = replace(log, recipe=log.recipe.replace(variables=(*others, rule)), notes=())
        session.memo("preview of all", (log, rule), lambda: code(trial))  # names may collide
        alone = replace(trial, recipe=log.recipe.replace(variables=(rule,)))
        made = session.memo("preview", (log, rule), lambda: code(alone))
    except InputError as error:
        st.warning(md(error))
        return None
    text.lines([f"This rule makes {count(len(made.variables), 'variable')}."])
    text.lines([note for note in made.notes if "order" not in note], quiet=True)
    if made.variables:
        overall = rates(made, by_level=False)["all"]
        table = pd.DataFrame({"variable": overall.index, "attempts": shown_rates(overall, made)})
        if any(reasons := [variable.left_out for variable in made.variables]):
            table["left_out"] = reasons
        widgets.table(table, height=min(420, 38 + 35 * len(table)))
        if len(made.levels) > 1:
            with st.expander("By level"):
                rates_view(made, 300)
    return rule


def _fields(table: Table, rule: VariableRule, key: str) -> dict[str, Any]:
    """Show the inputs that the chosen kind uses, and return what they hold."""
    first, second = st.columns([3, 2])
    kinds = list(KINDS)
    kind = first.selectbox(
        "A variable for", kinds, kinds.index(rule.kind), KINDS.__getitem__, f"{key}:kind"
    )
    fields: dict[str, Any] = {
        "kind": kind,
        "name": second.text_input("Name", rule.name, key=f"{key}:name"),
    }
    uses = KIND_KEYS[kind]
    if kind == "sequence":
        ways = ["Every pair of actions", "One pair that I describe"]
        way = st.radio("Pairs", ways, int(bool(rule.then)), key=f"{key}:pairs", horizontal=True)
        uses = {"when", "then", "times"} if way == ways[1] else uses - {"then"}
    if "columns" in uses:
        empty = {
            "values": "The action",
            "sequence": "The action",
            "first": "The action",
            "count": "All events together",
        }
        about = "Choose several for combinations, such as the action and the game's state."
        fields["columns"] = columns_input(
            "Columns",
            table,
            rule.columns,
            f"{key}:columns",
            placeholder=empty.get(kind, "Choose"),
            help=about if kind in empty else None,
        )
    if "out_of" in uses:
        about = "One column for each of the above. With none, each cell is right or wrong."
        shown = tuple(name for name in rule.out_of if table.has([name]))
        picked = columns_input("Out of", table, shown, f"{key}:out of", help=about)
        fields["out_of"] = picked or (rule.out_of if not shown else ())
    if "when" in uses:
        st.caption("First, an event where" if "then" in uses else "Using the events where")
        fields["when"] = conditions_input(table, rule.when, f"{key}:when")
    if "then" in uses:
        st.caption("Directly followed by an event where")
        fields["then"] = conditions_input(table, rule.then, f"{key}:then", "Add a second condition")
    with st.grid(2):
        fields |= _measures(rule, uses, key)
    with st.expander("Merging, naming and drawing"):
        fields |= _naming(rule, uses, key)
    return fields


def _measures(rule: VariableRule, uses: set[str], key: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}

    def listed(label: str, name: str, about: str) -> None:
        shown = ", ".join(f"{number:.12g}" for number in getattr(rule, name))
        typed = st.text_input(label, shown, key=f"{key}:{name}", help=about)
        fields[name] = (
            typed.replace(",", " ").replace(";", " ").split()
            or VariableRule.model_fields[name].default
        )

    if "times" in uses:
        listed("At least this many times", "times", "1, 2, 3 makes a variable for each count.")
    if "bins" in uses:
        about = "10, 30 makes three 0/1 variables. With no edges the variable stays a number."
        listed("Edges of bins", "bins", about)
    if "missing" in uses:
        typed = st.text_input("Codes for missing", ", ".join(rule.missing), key=f"{key}:missing")
        fields["missing"] = typed.replace(",", " ").split()
    if "summary" in uses:
        ways = get_args(VariableRule.model_fields["summary"].annotation)
        fields["summary"] = st.selectbox(
            "In each attempt, take the", ways, ways.index(rule.summary), key=f"{key}:summary"
        )
    if "pattern" in uses:
        about = md(r"What the first bracket captures is kept: hint (\d) keeps the hint's number.")
        fields["pattern"] = st.text_input(
            "Keep the text captured by", rule.pattern, key=f"{key}:pattern", help=about
        )
    return fields


def _naming(rule: VariableRule, uses: set[str], key: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if "merge" in uses:
        label = "The order of a combination's parts does not matter"
        fields["any_order"] = st.checkbox(label, rule.any_order, key=f"{key}:any")
        typed = st.text_area(
            "Values to merge, one to a line",
            "\n".join(f"{old} => {new}" for old, new in rule.merge.items()),
            key=f"{key}:merge",
            placeholder="6.3.2 => 6.2.3",
        )
        lines = (line.partition("=>") for line in typed.splitlines())
        fields["merge"] = {old.strip(): new.strip() for old, arrow, new in lines if arrow}
        if any(line.strip() and "=>" not in line for line in typed.splitlines()):
            st.warning(md("Each line needs => between the old value and the new."))
    with st.grid(2):
        about = "Made from {name}, {value} and the repeat count {n}."
        fields["template"] = st.text_input(
            "Names", rule.template, key=f"{key}:template", placeholder="{name}: {value}", help=about
        )
        if "joiner" in uses:
            fields["joiner"] = st.text_input("Between parts", rule.joiner, key=f"{key}:joiner")
    fields["used_for"] = st.selectbox(
        "Used for", _USES, list(_USES).index(rule.used_for), _USES.__getitem__, f"{key}:use"
    )
    label = "For labels only, not for clustering"
    fields["labels_only"] = st.checkbox(label, rule.labels_only, key=f"{key}:labels")
    label = "Draw profiles as a grid of two columns, or of value and repeat count"
    if "grid" in uses and st.checkbox(label, bool(rule.grid), key=f"{key}:grid"):
        grid = rule.grid or GridRule()
        with st.grid(3):
            fields["grid"] = {
                "x": st.text_input("Across", grid.x, key=f"{key}:x"),
                "y": st.text_input("Up", grid.y, key=f"{key}:y"),
                "pivot": st.number_input(
                    "Fulcrum at", value=grid.pivot, format="%g", key=f"{key}:p"
                ),
            }
    return fields
