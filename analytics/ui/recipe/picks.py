"""Picking variables, and editing the label rules."""

from typing import get_args

import numpy as np
import pandas as pd
import streamlit as st

from analytics.coding import Attempts
from analytics.coding.attempts import FOR_STRATEGIES
from analytics.coding.coder import NOT_PICKED
from analytics.coding.rates import rates
from analytics.recipe import DEFAULT_LABELS, Picks, Recipe
from analytics.recipe.labels import Tone
from analytics.strategies.holdout import split_students
from analytics.strategies.labels import matching
from analytics.strategies.profiles import level_values
from analytics.strategies.screening import screen_variables
from analytics.ui import session, widgets
from analytics.ui.recipe.inputs import editable_rows
from analytics.ui.recipe.state import apply_button, change, key_for
from analytics.ui.recipe.views import shown_rates
from analytics.ui.text import md
from analytics.wording import count, listing


def variables_finding(attempts: Attempts) -> str:
    offered = sum(not variable.left_out for variable in attempts.variables)
    if not attempts.variables:
        return "There are no variables yet. Build one, or choose the action on the Log page."
    sentence = f"Each attempt is described by {count(len(attempts.variables), 'variable')}"
    spare = sum(variable.left_out == FOR_STRATEGIES for variable in attempts.variables)
    rest = len(attempts.variables) - offered - spare
    sentence += f", of which {count(rest, 'is', 'are')} left out of clustering." if rest else "."
    if spare:
        sentence += (
            f" {count(spare, 'is', 'are')} for strategies, and for levels with too few others."
        )
    if any(variable.numeric and not variable.left_out for variable in attempts.variables):
        sentence += " Numbers are scaled, and ROCK is off for them: it compares sets of 0/1 values."
    return sentence


def _fates(attempts: Attempts, level: str) -> list[str]:
    """What the analysis does with each variable on one level."""
    settings, rows = session.own_workspace().head.settings, attempts.rows[level]
    held = split_students(list(attempts.table["student"].cat.categories), settings)
    columns, values = level_values(attempts, rows[~attempts.table["student"].iloc[rows].isin(held)])
    present = [attempts.variables[column] for column in columns]
    names, numeric = [v.name for v in present], np.array([v.numeric for v in present], bool)
    _, dropped = screen_variables(values, names, numeric, settings.rare)
    fates = {name: f"Dropped: {dropped[name]}" if name in dropped else "Used" for name in names}
    return [
        f"Left out: {v.left_out}" if v.left_out else fates.get(v.name, "Dropped: not seen")
        for v in attempts.variables
    ]


def _with_choices(picks: Picks, attempts: Attempts, choices: dict[int, bool]) -> Picks:
    leave_out, keep = dict.fromkeys(picks.leave_out), dict.fromkeys(picks.keep)
    for row, use in choices.items():
        variable = attempts.variables[row]
        only_unpicked = variable.left_out == NOT_PICKED and variable.name in leave_out
        keep.pop(variable.name, None)
        leave_out.pop(variable.name, None)
        if not use:
            leave_out[variable.name] = None
        elif not only_unpicked or any("*" in name for name in leave_out):
            keep[variable.name] = None
    return Picks(leave_out=tuple(leave_out), keep=tuple(keep))


def picker(attempts: Attempts, recipe: Recipe, editable: bool) -> None:
    busiest = max(attempts.levels, key=lambda level: len(attempts.rows[level]))
    level = widgets.kept(st.selectbox, "Level", "level", busiest, attempts.levels, width=360)
    table = pd.DataFrame(
        {
            "Use": [not variable.left_out for variable in attempts.variables],
            "Variable": list(attempts.columns),
            "Rule": [variable.rule for variable in attempts.variables],
            "All attempts": shown_rates(rates(attempts, by_level=False)["all"], attempts),
            "This level": shown_rates(rates(attempts)[level], attempts),
            "On this level": _fates(attempts, level),
        }
    )
    # Variables that never occur on this level come last.
    absent = (rates(attempts)[level] == 0).to_numpy()
    table = table.iloc[absent.argsort(kind="stable")]
    key = key_for("picks", recipe.picks, recipe.variables, level)

    def save() -> None:
        edits = st.session_state[key]["edited_rows"]
        choices = {int(table.index[int(row)]): cells["Use"] for row, cells in edits.items()}
        change(picks=_with_choices(recipe.picks, attempts, choices))

    st.data_editor(
        table,
        key=key,
        on_change=save,
        disabled=list(table.columns[1:]) if editable else True,
        hide_index=True,
        column_config={
            name: st.column_config.Column(width=width)
            for name, width in zip(table.columns, (60, 260, 130, 95, 85, 280), strict=True)
        },
        height=min(460, 38 + 35 * len(table)),
    )
    st.caption(
        "On each level, variables that almost no attempt has, or almost every one, are dropped. "
        "Those counts leave out the holdout students."
    )
    if editable:
        with st.container(horizontal=True):
            apply_button("Untick all", lambda: {"picks": Picks(leave_out=("*",))})
            apply_button("Back to the default picks", lambda: {"picks": Picks()})


def labels_editor(attempts: Attempts, recipe: Recipe) -> None:
    st.caption(
        "Rules are tried from the top, and the first that fits names the cluster. A cluster uses a "
        "variable when most of its attempts have it. In a name, \\* stands for any text."
    )
    key = key_for("labels", recipe.labels)
    rows = editable_rows(key, [rule.model_dump() for rule in recipe.labels])
    # A new label goes on top: at the bottom, the rule that fits everything would hide it.
    drawn = sorted((i for i, row in enumerate(rows) if row), key=lambda i: i < len(recipe.labels))
    edited = [_label(attempts, rows, i, f"{key}:{i}", headed=i == drawn[0]) for i in drawn]
    ordered = sorted(edited, key=lambda rule: rule.pop("place"))
    _warn_of_hidden(ordered)
    for pattern in {name for rule in edited for name in (*rule["uses"], *rule["avoids"])}:
        if not matching(attempts, [pattern]):
            st.warning(md(f'No variable is named "{pattern}".'))
    with st.container(horizontal=True):
        new = {"name": "New label", "uses": (), "avoids": (), "tone": "neutral", "place": 0}
        st.button(
            "Add a label", f"{key}:add", on_click=rows.append, args=(new,), icon=":material/add:"
        )
        apply_button("Save the labels", lambda: {"labels": ordered})
        apply_button("Back to the default labels", lambda: {"labels": DEFAULT_LABELS})


def _warn_of_hidden(ordered: list[dict]) -> None:
    for place, rule in enumerate(ordered[:-1]):
        tests = (rule["success_at_least"], rule["success_above"])
        if tests == (None, None) and not rule["uses"] and not rule["avoids"]:
            hidden = listing(f"“{later['name']}”" for later in ordered[place + 1 :])
            st.warning(
                md(
                    f"“{rule['name']}” fits every cluster, so {hidden} would never apply. Give it "
                    "a condition, or put it last in the order."
                )
            )
            return


def _label(attempts: Attempts, rows: list, i: int, key: str, headed: bool) -> dict:
    row, tones = rows[i], get_args(Tone)
    shown: dict = {"label_visibility": "visible" if headed else "collapsed"}
    cells = st.columns([2, 5, 3, 3.5, 5, 5, 4, 2.5], vertical_alignment="bottom")
    place = row.get("place", i + 1)
    rule: dict = {
        "place": cells[0].number_input("Order", value=place, key=f"{key}:place", **shown),
        "name": cells[1].text_input("Label", row["name"], key=f"{key}:name", **shown),
    }
    for cell, name, label in (
        (cells[2], "success_at_least", "% solved ≥"),
        (cells[3], "success_above", "% solved over"),
    ):
        saved = None if row.get(name) is None else row[name] * 100
        percent = cell.number_input(
            label, 0.0, 100.0, saved, 5.0, "%g", f"{key}:{name}", placeholder="any", **shown
        )
        rule[name] = (
            round(percent / 100, 9) if percent or (percent == 0 and "above" in name) else None
        )
    for cell, name in ((cells[4], "uses"), (cells[5], "avoids")):
        rule[name] = cell.multiselect(
            name.capitalize(),
            list(dict.fromkeys([*row[name], *attempts.columns])),
            row[name],
            key=f"{key}:{name}",
            accept_new_options=True,
            placeholder="any",
            **shown,
        )
    rule["tone"] = cells[6].selectbox(
        "Tone", tones, tones.index(row["tone"]), key=f"{key}:t", **shown
    )
    cells[7].button("Remove", f"{key}:x", None, rows.__setitem__, (i, None), type="tertiary")
    return rule
