"""The inputs of the Reliability page."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from analytics.errors import InputError
from analytics.logs import Table
from analytics.skills import Reliability, compare_forms, compare_halves, score_skills
from analytics.skills.files import expect
from analytics.skills.forms import TESTS, form_columns, numeric_columns, propose_criteria
from analytics.tasks import Progress
from analytics.ui import session, skills_inputs, skills_network, widgets

AREA, KINDS = "reliability", ("forms", "tests", *skills_network.KINDS)


def current(lead: DeltaGenerator) -> Reliability | None:
    """Draw the inputs, and return the result that they give."""
    label = "Form A and B scores, or level results; and any pretest and posttest scores"
    files = skills_inputs.upload(label, AREA, KINDS, "this page")
    stored, forms, tests = session.evidence(AREA), files.get("forms"), files.get("tests")
    proficiency, halves, student = None, True, None
    if forms is not None:
        expect(files, ("forms", "tests"), "a comparison of given forms")
        about = "Each form is half of the game, so correct for length (Spearman-Brown)"
        halves = widgets.kept(st.toggle, about, "reliability:halves", True)
    elif "log" in files:
        model = files.get("q_matrix"), files.get("hierarchy")
        st.caption("To change how level results are read, upload them on the Skills page instead.")
        proficiency = session.memo(AREA, files, lambda: score_skills(files["log"], *model))
    elif set(files) - {"tests"}:
        raise InputError("Add the level results: a table with a student, a level and an outcome.")
    else:
        with lead:
            proficiency = skills_network.updated()
    if forms is None and proficiency is None and stored is None:
        with lead:
            skills_inputs.welcome(
                AREA,
                "Find out whether skill scores can be trusted. Upload level results, and Playlens "
                "scores two matched halves of the game and compares them. Or upload scores that "
                "you have, in columns such as Energy_A and Energy_B.",
                skills_network.SAMPLE,
            )
        return None
    # A study file does not hold the uploads behind its result, so nothing may replace that unasked.
    own = session.recall("reliability:made") is not None
    instead = "Compare halves of this study's skill scores instead"
    if stored and not files and not (proficiency and (own or st.button(instead))):
        return stored

    if forms is not None:
        skills = list(form_columns(forms))
    else:
        skills = proficiency.network.skills if proficiency else list(stored.by_skill)
    criteria = None
    if (table := forms if tests is None else tests) is not None:
        with st.expander("Columns"):
            skills_inputs.column_menus(AREA, table, ["student"])
            student = skills_inputs.chosen_columns(AREA, table, ["student"])["student"]
            criteria = None if tests is None else _criteria(tests, skills)

    def make(progress: Progress) -> Reliability:
        if forms is not None:
            result = compare_forms(forms, halves, student and forms.find(student))
        else:
            result = compare_halves(proficiency, progress) if proficiency else stored
        return result if tests is None else result.with_tests(tests, criteria, student)

    scores = proficiency and proficiency.margins.ravel()
    inputs = skills_inputs.digest(
        skills_inputs.fingerprint(AREA), scores, halves, student, criteria
    )
    with lead:
        return skills_inputs.fresh(AREA, inputs, "Comparing the forms", make)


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
    table = skills_inputs.editor(
        "reliability:tests",
        pd.DataFrame(rows, columns=["Skill", *TESTS], dtype="str"),
        column_config=menus,
        disabled=["Skill"],
    )
    return {skill: names for skill, *names in table.fillna("").to_numpy().tolist()}
