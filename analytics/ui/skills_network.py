"""The proficiency network on the Skills page: its inputs, then its results."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from analytics.charts import skills as charts
from analytics.logs import Table
from analytics.skills import (
    Network,
    Proficiency,
    Results,
    attempt_results,
    findings,
    read_network,
    read_results,
    score_skills,
)
from analytics.skills.results import REPLAYS, RESULT_ROLES
from analytics.ui import session, skills_inputs, text, widgets

AREA, KINDS = "proficiency", ("log", "q_matrix", "hierarchy")
PURPOSE = "the proficiency network"
SAMPLE = "199 simulated children win trophies on 75 levels of a physics game."


def current(lead: DeltaGenerator) -> Proficiency | None:
    """Draw the inputs, and return the result that they give."""
    label = "Level results and, for several skills, a Q-matrix and a skill hierarchy"
    files = skills_inputs.upload(label, AREA, KINDS, PURPOSE)
    study, attempts = session.study(), False
    if study and study.levels and study.attempts.has_outcome:
        about = "Use this study's solved and unsolved attempts as the results"
        attempts = widgets.kept(st.toggle, about, "proficiency:attempts", False)
    if attempts or "log" in files:
        widgets.kept(
            st.segmented_control,
            "Result that counts when a level is played again",
            "proficiency:replay",
            options=REPLAYS,
            format_func=str.capitalize,
            required=True,
        )
    if "log" in files and not attempts:
        with st.expander("Columns"):
            skills_inputs.column_menus(AREA, files["log"], RESULT_ROLES)
            more = {"placeholder": "Found for trophies, numbers, and right or wrong"}
            label = "Outcomes from best to worst, with commas between"
            widgets.kept(st.text_input, label, "proficiency:outcomes", "", **more)
    with lead:
        if (result := updated()) is None and "log" not in files:
            skills_inputs.welcome(
                AREA,
                "Score each student's skills from how they did on each level. Upload a table "
                "with a student, a level and an outcome such as gold, silver or none. For several "
                "skills, add a Q-matrix: a table of each level, its primary skill and any "
                "secondary one.",
                SAMPLE,
            )
    return result


def updated() -> Proficiency | None:
    """The result of the present files and choices, if there are any."""
    files, stored = skills_inputs.files_in(AREA, KINDS, PURPOSE), session.evidence(AREA)
    if (results := _results(files) or (stored and stored.results)) is None:
        return None

    def read() -> Network:
        if stored and not files and results is stored.results:
            return stored.given
        return read_network(files.get("q_matrix"), files.get("hierarchy"), results.levels)

    network = session.memo("proficiency:network", (files, results), read)
    calibrate = session.recall("proficiency:calibrate")
    parts = results.rows, results.outcomes, results.notes, network.levels, network.hierarchy
    inputs = session.memo(
        "proficiency:digest",
        (results, network, calibrate),
        lambda: skills_inputs.digest(*parts, calibrate),
    )
    if stored and network is stored.given and calibrate in (None, stored.calibrated):
        return stored
    return skills_inputs.fresh(
        AREA,
        inputs,
        "Scoring skills",
        lambda progress: score_skills(results, network, calibrate=calibrate, progress=progress),
    )


def _results(files: dict[str, Table]) -> Results | None:
    study, replay = session.study(), session.recall("proficiency:replay") or REPLAYS[0]
    if study and study.levels and session.recall("proficiency:attempts"):
        depends = (study.attempts, replay)
        return session.memo(AREA, depends, lambda: attempt_results(study.assignments, replay))
    if (log := files.get("log")) is None:
        return None
    listed = session.recall("proficiency:outcomes", "").split(",")
    how = (
        [outcome for outcome in listed if outcome.strip()],
        replay,
        skills_inputs.chosen_columns(AREA, log, RESULT_ROLES),
        session.recall("proficiency:dates"),
    )
    return session.memo(AREA, (log, how), lambda: read_results(log, *how))


def class_view(result: Proficiency) -> None:
    scores = result.scores
    widgets.chart(charts.class_figure(scores, "students"), alt="Students by likeliest level")
    students = scores["student"].unique().tolist()
    widgets.chart(charts.glance_figure(scores, students), alt="Every student and skill")
    st.caption(findings.SCORES)
    skills_inputs.score_table(scores, height=280)
    skills_inputs.download("Download the scores", scores, "proficiency_scores")
    st.page_link(session.page("reliability"), label=findings.CHECK_FIRST, icon=":material/balance:")


def student_view(result: Proficiency) -> None:
    students = result.scores["student"].unique()
    student = widgets.kept(st.selectbox, "Student", "student", None, students, width=260)
    rows = result.scores[result.scores["student"] == student]
    text.lines([findings.own_finding(rows)])
    widgets.chart(charts.margin_figure(rows), alt="This student's chances on each skill")
    st.caption(f"{findings.SCORES} Levels counts those played that bear on the skill.")
    skills_inputs.score_table(rows.drop(columns="student"))


def network_view(result: Proficiency) -> None:
    eap = result.scores.groupby("skill")["eap"].mean()
    widgets.chart(charts.network_figure(result.network, eap), alt="The network of skills")
    st.caption(findings.NETWORK)


def levels_view(result: Proficiency) -> None:
    about = "Calibrate difficulties from these results"
    widgets.kept(st.toggle, about, "proficiency:calibrate", result.calibrated)
    st.caption(
        "Difficulty 0 suits a Medium student, and +1 a High one. Discrimination is how sharply a "
        "level tells students apart; step is how much harder each outcome is than the one below. "
        "Calibrating corrects the difficulties and steps by how students really did."
    )
    table = result.levels
    widgets.table(table, percent=[name for name in table if name.startswith("share_")])
    skills_inputs.download("Download as a Q-matrix", table, "q_matrix")


VIEWS = {
    "Class": class_view,
    "One student": student_view,
    "Network": network_view,
    "Levels": levels_view,
}
