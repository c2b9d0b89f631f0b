"""The Log page's editors: roles, attempts, outcome, filters, fields, other files, level order."""

from functools import partial
from typing import Any, get_args

import pandas as pd
import streamlit as st

from analytics.errors import InputError
from analytics.logs import Proposal
from analytics.logs.conditions import capture
from analytics.recipe import AttemptRule, DerivedField, Filter, OutcomeRule, Recipe
from analytics.ui import session, text, widgets
from analytics.ui.recipe.inputs import (
    column_options,
    columns_input,
    conditions_input,
    values_input,
)
from analytics.ui.recipe.state import Reading, apply_button, change, key_for
from analytics.ui.session import draft
from analytics.ui.text import md
from analytics.ui.widgets import bound
from analytics.wording import count, listing

ROLE_HELP = {
    "student": "Who played. Choose several columns where ids repeat between schools.",
    "level": "The level, problem or item. Without one, the log is a single level.",
    "attempt": "Tells a student's tries at a level apart. The Attempts tab has other ways.",
    "action": "What was done. Without one, each row is an attempt and its columns are variables.",
    "time": "When it happened. A date and a time of day can be chosen together.",
    "order": "A sequence number, which orders events that have the same time.",
    "outcome": "Whether the level was solved: a result, a score or an event. See the Outcome tab.",
    "group": "The class or condition.",
}
_SURENESS = {
    "sure": ":green-badge[Sure]",
    "likely": ":blue-badge[Likely]",
    "guess": ":orange-badge[A guess]",
}
_TAKES = {
    "last": "The last result",
    "first": "The first result",
    "any": "Any success",
    "all": "Every step: solved if none is wrong",
}


def _set_role(role: str, value: list[str] | str | None) -> None:
    recipe = draft().with_roles(**{role: value or ()})
    session.save_recipe(recipe.replace(outcome=None) if role == "outcome" else recipe)


def roles_editor(reading: Reading) -> None:
    with st.grid(4):
        for role, about in ROLE_HELP.items():
            proposal = reading.proposals.get(role, Proposal((), "given", ""))
            options, picked = column_options(reading.table, proposal.columns)
            single = role in ("order", "outcome")
            widget: Any = st.selectbox if single else st.multiselect
            with st.container(gap="xsmall"):
                bound(
                    widget,
                    role.capitalize(),
                    next(iter(picked), "") if single else picked,
                    partial(_set_role, role),
                    options=["", *options] if single else options,
                    format_func=lambda name: name or "None",
                    help=about,
                    placeholder="None",
                )
                if picked and proposal.sureness != "given":
                    st.caption(f"{_SURENESS[proposal.sureness]} {md(proposal.reason)}")
    if draft().dates:
        bound(
            st.radio,
            "01/02/2024 means",
            draft().dates,
            lambda dates: change(dates=dates),
            options=["day-first", "month-first"],
            format_func={"day-first": "1 February", "month-first": "2 January"}.get,
            horizontal=True,
        )


def attempts_editor(reading: Reading) -> None:
    rule = reading.recipe.attempts or AttemptRule()
    key = key_for("attempts", rule)
    if reading.attempts is not None:
        table = reading.attempts.table
        typical = count(table["events"].median(), "event")
        reason = reading.proposals["attempts"].reason if "attempts" in reading.proposals else ""
        text.lines([f"{count(len(table), 'attempt')}, typically of {typical}. {reason}"])
    st.write("**A new attempt begins at** an event where")
    start = conditions_input(reading.table, rule.start, f"{key}:start", "Add a start condition")
    st.write("**An attempt ends with** an event where")
    end = conditions_input(reading.table, rule.end, f"{key}:end", "Add an end condition")
    trailing = []
    if end:
        label = "Actions that still belong to the attempt that has just ended"
        known = rule.trailing
        trailing = st.multiselect(label, known, known, key=f"{key}:trail", accept_new_options=True)
    left, right = st.columns(2)
    label = "A new attempt begins after a pause of over (seconds)"
    pause = left.number_input(label, 0.0, None, rule.pause or 0.0, 60.0, "%g", f"{key}:pause")
    left.caption("0 for no such rule.")
    switches = {
        name: right.checkbox(label, getattr(rule, name), key=f"{key}:{name}")
        for name, label in (
            ("on_return", "Coming back from another level begins a new attempt"),
            ("each_row", "Each row is an attempt"),
            ("carry_level", "A row with no level belongs to the level before it"),
            ("carry_level_back", "A row with no level belongs to the level after it"),
        )
    }
    fields = {"start": start, "end": end, "trailing": trailing, "pause": pause or None, **switches}
    apply_button("Apply to attempts", lambda: {"attempts": fields})


def outcome_editor(reading: Reading) -> None:
    columns = reading.proposals["outcome"].columns if "outcome" in reading.proposals else ()
    if not columns:
        st.info("Choose the outcome's column above: a result, a score, or the name of the event.")
        return
    if reading.attempts is not None:
        outcomes = reading.attempts.table["outcome"]
        solved, failed, unknown = (
            (outcomes == 1).sum(),
            (outcomes == 0).sum(),
            outcomes.isna().sum(),
        )
        text.lines([f"{count(solved, 'attempt')} solved, {failed:,} not, and {unknown:,} unknown."])
    rule, table = reading.recipe.outcome or OutcomeRule(), reading.table
    key = key_for("outcome", rule, columns)
    ways = ["The usual spellings", "Values that I choose", "An event", "A score"]
    saved = 3 if rule.at_least is not None else 2 if rule.from_event else int(bool(rule.success))
    way = ways.index(st.radio("Solved is told by", ways, saved, key=f"{key}:way", horizontal=True))
    fields: dict[str, Any] = {"from_event": way == 2, "failure": rule.failure}

    def values(label: str, name: str) -> None:
        fields[name] = values_input(label, table, columns, getattr(rule, name), f"{key}:{name}")

    with st.grid(4):
        if way in (1, 2):
            values("Solved", "success")
            values("Not solved", "failure")
        if way == 3:
            fields["at_least"] = st.number_input(
                "Lowest score that counts as solved",
                value=rule.at_least,
                format="%g",
                key=f"{key}:n",
            )
        values("Values to ignore", "ignore")
        takes = list(_TAKES)
        fields["take"] = st.selectbox(
            "In each attempt, use", takes, takes.index(rule.take), _TAKES.__getitem__, f"{key}:take"
        )
    fields["when"] = conditions_input(table, rule.when, f"{key}:when", "Read only some events")
    apply_button("Apply to the outcome", lambda: {"outcome": fields})


def filters_editor(reading: Reading) -> None:
    st.caption("Leave out rows or whole students, such as the developers' test plays.")
    saved, ways = reading.recipe.filters, list(get_args(Filter.model_fields["do"].annotation))
    filters = []
    for i, rule in enumerate([*saved, None]):
        key = key_for(f"filter {i}", saved)
        label = f"Filter {i + 1}" if rule else "New filter"
        index = ways.index(rule.do) if rule else 0
        do = st.selectbox(label, ways, index, str.capitalize, f"{key}:do", width=260)
        if when := conditions_input(reading.table, rule.when if rule else (), key):
            filters.append({"do": do, "when": when})
    apply_button("Apply filters", lambda: {"filters": filters})


def fields_editor(reading: Reading) -> None:
    st.caption("Make a column from part of another. Fields inside JSON are columns already.")
    saved = reading.recipe.fields
    for field in saved:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{field.name}: from {listing(field.column, joiner='or')}  {field.pattern}")
            if field in draft().fields:
                rest = {"fields": [other for other in draft().fields if other != field]}
                apply_button("Remove", rest.copy, f"field:{field.name}")
    key = key_for("field", saved)
    with st.grid(3):
        name = st.text_input("Name of the new column", key=f"{key}:name")
        column = st.selectbox("Made from", ["", *reading.columns], key=f"{key}:column")
        about = r"What the first bracket captures is kept: level (\d+) keeps the number."
        pattern = st.text_input("By the pattern", key=f"{key}:pattern", help=md(about))
    if column and pattern:
        try:
            field = DerivedField.checked(name=name or "new column", column=column, pattern=pattern)
            some = reading.table.take(pd.RangeIndex(len(reading.table))[:2000].to_numpy())
            cells = some.column(column).used()
            shown = pd.DataFrame({"from": cells.series(), "to": capture(cells, pattern).series()})
        except InputError as error:
            st.error(md(error))
            return
        widgets.table(shown.drop_duplicates().head(6))
        apply_button("Add the column", lambda: {"fields": (*draft().fields, field)})


def files_editor(reading: Reading) -> None:
    recipe = reading.recipe
    st.caption(
        "Upload a table with one row per student (class, outcome, test scores), or a second file "
        "of timed events, beside the log. Its columns can then be used in roles and rules."
    )
    keys = {
        "key": "Its key columns",
        "on": "Match these columns of the log",
        "keep": "Keep in the study",
        **{role: f"Its {role}" for role in ("student", "level", "time", "action")},
    }
    edited: dict[str, list[dict[str, Any]]] = {"side_tables": [], "event_files": []}
    for kind, title in (("side_tables", "Side table"), ("event_files", "Second event file")):
        for i, rule in enumerate(getattr(recipe, kind)):
            fields, key = rule.model_dump(), key_for(f"{kind} {i}", rule)
            needed = fields.get("key") or fields["student"]
            fitting = [table.unfolded for table in reading.files if table.has(needed)]
            own = max(fitting, key=lambda table: table.name == rule.file, default=reading.table)
            st.write(f"**{title}:** {md(rule.file)}")
            with st.grid(len(fields) - 1):
                for name in filter(fields.__contains__, keys):
                    table, empty = (reading.table, "The student") if name == "on" else (own, "None")
                    fields[name] = columns_input(
                        keys[name], table, fields[name], f"{key}:{name}", placeholder=empty
                    )
            edited[kind].append(fields)
    if any(edited.values()):
        apply_button("Apply to the other files", edited.copy)


def order_editor(reading: Reading) -> None:
    if (attempts := reading.attempts) is None:
        st.info("The order of levels appears once the log is read.")
        return
    axis = "the nth level played" if attempts.free_order else "the levels in this order"
    fit = f"{attempts.order_fit:.0%} of students' moves to a new level follow this order."
    text.lines([f"{fit if reading.log and reading.log.ordered else ''} The map shows {axis}."])
    left, right = st.columns(2)
    key = key_for("levels", attempts.levels)
    typed = left.text_area("Levels, one to a line", "\n".join(attempts.levels), 260, key=key)
    with right:
        axes = {"As measured": None, "The levels": False, "The nth level played": True}
        saved = next(name for name, free in axes.items() if free is reading.recipe.free_order)
        bound(st.radio, "The map's axis", saved, lambda n: change(free_order=axes[n]), options=axes)
        order = [line.strip() for line in typed.splitlines() if line.strip()]
        apply_button("Use this order", lambda: {"level_order": order})
        if reading.recipe.level_order:
            apply_button("Go back to the order played", lambda: {"level_order": ()})


def recipe_editor(recipe: Recipe | None) -> None:
    """The recipe as a file: shown, downloaded, uploaded or started afresh."""
    left, right = st.columns([3, 2]) if recipe else (None, st.container())
    if left and recipe:
        left.code(recipe.to_toml(), "toml", height=380)
    with right:
        if recipe:
            bound(st.text_input, "Name of the study", recipe.name, lambda name: change(name=name))
            with st.container(horizontal=True):
                widgets.download("Download the recipe", recipe.to_toml, "recipe.toml")
                about = "Discard the recipe, and have everything proposed again."
                widgets.action("Start afresh", session.save_recipe, None, help=about)
        turn = st.session_state.get("recipe turn", 0)
        if file := st.file_uploader("Use a saved recipe", type="toml", key=f"recipe file {turn}"):
            try:
                session.save_recipe(Recipe.from_toml(file.getvalue()))
            except InputError as error:
                st.error(md(error))
            else:
                st.session_state["recipe turn"] = turn + 1
                st.rerun()
