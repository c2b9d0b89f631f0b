"""The proficiency network on the Skills page: its inputs, then its results."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from analytics.skills import Proficiency, findings
from analytics.skills.analysis import PROFICIENCY as KIND
from analytics.skills.charts import scores as charts
from analytics.skills.results import REPLAYS, RESULT_ROLES
from analytics.ui import further, session, text, widgets
from analytics.ui.skills import parts

finding = findings.proficiency_finding


def ask(lead: DeltaGenerator) -> None:
    """Draw the inputs, and keep the result up to date with them."""
    files, study = parts.upload(KIND), session.study()
    if study and study.levels and study.attempts.has_outcome:
        about = "Use this study's solved and unsolved attempts as the results"
        widgets.kept(st.toggle, about, "proficiency:attempts", _of_attempts())
    if _of_attempts() or "log" in files:
        widgets.kept(
            st.segmented_control,
            "Result that counts when a level is played again",
            "proficiency:replay",
            options=REPLAYS,
            format_func=str.capitalize,
            required=True,
        )
    if "log" in files and not _of_attempts():
        with st.expander("Columns"):
            parts.column_menus(KIND, files["log"], RESULT_ROLES)
            more = {"placeholder": "Found for trophies, numbers, and right or wrong"}
            label = "Outcomes from best to worst, with commas between"
            widgets.kept(st.text_input, label, "proficiency:outcomes", "", **more)
    with lead:
        if not keep_current() and not (study and study.latest(KIND)):
            further.welcome(
                "Score each student's skills from how they did on each level. Upload a table "
                "with a student, a level and an outcome such as gold, silver or none. For several "
                "skills, add a Q-matrix: a table of each level, its primary skill and any "
                "secondary one.",
                parts.PHYSICS,
                parts.open_physics,
            )


def _of_attempts() -> bool:
    study = session.study()
    latest = study and study.evidence.get(KIND)
    wanted = session.recall("proficiency:attempts", latest and latest.results.from_attempts)
    return bool(study and study.levels and wanted)


def keep_current() -> bool:
    """Score the skills again if their inputs have changed. Return whether there are any."""
    log, study = parts.files_of(KIND).get("log"), session.study()
    own = (r.value.results for r in (study.results if study else ()) if r.kind == KIND)
    if not (log or _of_attempts() or any(not results.from_attempts for results in own)):
        return False
    listed = session.recall("proficiency:outcomes", "").split(",")
    further.keep_current(
        KIND,
        "Scoring skills",
        attempts=_of_attempts(),
        outcomes=[outcome for outcome in listed if outcome.strip()],
        replay=session.recall("proficiency:replay") or REPLAYS[0],
        calibrate=session.recall("proficiency:calibrate"),
        **parts.reading(KIND, log, RESULT_ROLES),
    )
    return True


def class_view(result: Proficiency) -> None:
    scores = result.scores
    widgets.chart(charts.class_figure(scores, "students"), alt="Students by likeliest level")
    students = scores["student"].unique().tolist()
    widgets.chart(charts.glance_figure(scores, students), alt="Every student and skill")
    st.caption(findings.SCORES)
    parts.score_table(scores, height=280)
    parts.download("Download the scores", scores, "proficiency_scores")
    session.link("reliability", label=findings.CHECK_FIRST, icon=":material/balance:")


def student_view(result: Proficiency) -> None:
    students = result.scores["student"].unique()
    student = widgets.kept(st.selectbox, "Student", "student", None, students, width=260)
    rows = result.scores[result.scores["student"] == student]
    text.lines([findings.own_finding(rows)])
    widgets.chart(charts.margin_figure(rows), alt="This student's chances on each skill")
    st.caption(f"{findings.SCORES} Levels counts those played that bear on the skill.")
    parts.score_table(rows.drop(columns="student"))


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
    parts.download("Download as a Q-matrix", table, "q_matrix")


VIEWS = {
    "Class": class_view,
    "One student": student_view,
    "Network": network_view,
    "Levels": levels_view,
}
