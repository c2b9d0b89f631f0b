"""The inputs of the Reliability page."""

from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from analytics.fingerprints import digest
from analytics.logs import Table
from analytics.skills import read_network
from analytics.skills.analysis import PROFICIENCY
from analytics.skills.analysis import RELIABILITY as KIND
from analytics.skills.forms import TESTS, form_columns, numeric_columns, propose_criteria
from analytics.ui import further, session, widgets
from analytics.ui.skills import network, parts


def ask(lead: DeltaGenerator) -> None:
    """Draw the inputs, and keep the result up to date with them."""
    files, halves = parts.upload(KIND), True
    forms, tests = files.get("forms"), files.get("tests")
    if forms is not None:
        about = "Each form is half of the game, so correct for length (Spearman-Brown)"
        halves = widgets.kept(st.toggle, about, "reliability:halves", True)
    elif "log" in files:
        st.caption("To change how level results are read, upload them on the Skills page instead.")
    else:
        with lead:
            network.keep_current()
    held = further.inputs(KIND).study.evidence
    if not (files.keys() - {"tests"} or PROFICIENCY in held or KIND in held):
        with lead:
            further.welcome(
                "Find out whether skill scores can be trusted. Upload level results, and Playlens "
                "scores two matched halves of the game and compares them. Or upload scores that "
                "you have, in columns such as Energy_A and Energy_B.",
                parts.PHYSICS,
                parts.open_physics,
            )
        return
    student = criteria = None
    if (table := forms if tests is None else tests) is not None:
        with st.expander("Columns"):
            parts.column_menus(KIND, table, ["student"])
            student = parts.reading(KIND, table, ["student"])["columns"].get("student")
            criteria = None if tests is None else _criteria(tests, _skills(files, held))
    options = {"halves": halves, "student": student, "criteria": criteria}
    with lead:
        further.keep_current(KIND, "Comparing the forms", at_once=KIND not in held, **options)
    given = KIND in held and held[KIND].levels is None
    if (
        given
        and not files
        and PROFICIENCY in held
        and st.button("Compare halves of the skill scores")
    ):
        further.run(KIND, "Comparing the halves", "Compare halves")


def _skills(files: dict[str, Table], held: dict[str, Any]) -> list[str]:
    if "forms" in files:
        return list(form_columns(files["forms"]))
    if "log" in files:
        return read_network(files.get("q_matrix"), files.get("hierarchy"), ("",)).skills
    return held[PROFICIENCY].network.skills if PROFICIENCY in held else list(held[KIND].by_skill)


def _criteria(tests: Table, skills: list[str]) -> dict[str, list[str]]:
    proposed, options = session.memo(
        "reliability:proposed",
        (tests, skills),
        lambda: (propose_criteria(tests, skills), numeric_columns(tests)),
    )
    st.caption("Each skill's tests, found by name. An empty total is pretest plus posttest.")
    rows = [(skill, *(name or None for name in names)) for skill, names in proposed.items()]
    titles = zip(TESTS, ("Pretest", "Posttest", "Total"), strict=True)
    menus = {
        test: st.column_config.SelectboxColumn(title, options=options) for test, title in titles
    }
    first = pd.DataFrame(rows, columns=["Skill", *TESTS], dtype="str")
    draft = f"reliability:tests:{digest(first)}"
    table = parts.editor(draft, first, column_config=menus, disabled=["Skill"])
    return {skill: names for skill, *names in table.fillna("").to_numpy().tolist()}
