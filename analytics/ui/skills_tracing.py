"""Evidence tracing on the Skills page: its inputs, then its results."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from analytics.charts import skills as charts
from analytics.charts import skills_groups
from analytics.export.tracing import tables
from analytics.logs import Table
from analytics.skills import Responses, Tracing, findings, label_responses, read_responses, trace
from analytics.skills.files import expect, is_results
from analytics.skills.groups import MOST_K, starting_k
from analytics.skills.reading import key
from analytics.skills.responses import RESPONSE_ROLES
from analytics.skills.tags import default_table, label_tags, read_probabilities, read_tags
from analytics.tasks import Progress
from analytics.ui import session, skills_inputs, text, widgets

AREA, KINDS = "tracing", ("log", "tags", "probabilities")
MOST_LISTED = 5000
_AUTO_K = "The most that are stable"


def current(lead: DeltaGenerator) -> Tracing | None:
    """Draw the inputs, and return the result that they give."""
    stored, study = session.evidence(AREA), session.study()
    label = "A log of prompts and responses, and its tag table"
    files = skills_inputs.upload(label, AREA, (*KINDS, "q_matrix", "hierarchy"), "this page")
    if _offer_network(files, lead):
        return None
    expect(files, KINDS, "evidence tracing")
    labelled = False
    if study and study.levels:
        about = "Use this study's cluster labels as the responses"
        was = bool(stored and stored.responses.from_labels)
        labelled = widgets.kept(st.toggle, about, "tracing:labels", was)
    if not (labelled or stored or "log" in files):
        with lead:
            skills_inputs.welcome(
                AREA,
                "Follow each player's skills as they play. Upload a log of their responses, and "
                "tag the responses that show a skill at a High, Medium or Low level.",
                "159 simulated children solve problems by talking to an agent.",
            )
        return None
    tags_tab, table_tab, more_tab = st.tabs(
        ["Tags", "Weight of evidence", "Columns and test users"]
    )
    if labelled and study:
        users = _test_users(more_tab)
        responses = session.memo(
            "tracing:responses",
            (study, users),
            lambda: label_responses(study.assignments, users),
        )
    elif "log" in files:
        responses = _read(files["log"], more_tab)
    else:
        responses = stored.responses
        more_tab.caption("Upload the log again to change how it is read.")

    # The editors start from what the study first held, since each edit replaces the stored result.
    start = {"tags": [], "probabilities": default_table().to_numpy().tolist()}
    if session.recall("tracing:start") is None:
        start = (
            {n: getattr(stored.rubric, n).to_numpy().tolist() for n in start} if stored else start
        )
        session.remember("tracing:start", start)
    start = session.recall("tracing:start")
    tags = pd.DataFrame(start["tags"], columns=["response", "tags"], dtype="str")
    tags = read_tags(files["tags"]) if "tags" in files else tags
    if labelled and study:
        proposed = label_tags(study.cohort.bands)
        tags = (
            tags
            if tags["response"].map(key).isin(proposed["response"].map(key)).any()
            else proposed
        )
    with tags_tab:
        tags = _tag_editor(tags, responses)
    chances = pd.DataFrame(start["probabilities"], columns=default_table().columns)
    chances = read_probabilities(files["probabilities"]) if "probabilities" in files else chances
    with table_tab:
        st.caption(
            "Each row gives the chance that a student at that level picks a High, Medium or Low "
            "response, and must sum to 1. For an item of its own, add three rows that name it."
        )
        chances = skills_inputs.editor("tracing:probabilities", chances, num_rows="dynamic")
        about = "Count a response again when a player repeats it"
        repeats = widgets.kept(st.toggle, about, "tracing:repeats", not stored or stored.repeats)
    if not tags["tags"].fillna("").any():
        lead.info("The log is read. Now upload a tag table, or type tags below and press Apply.")
        return None

    k = session.recall("tracing:k")
    rows = session.memo("tracing:digest", responses, lambda: skills_inputs.digest(responses.rows))
    inputs = skills_inputs.digest(rows, tags, chances, repeats, k)
    if stored and not files and session.recall("tracing:made") is None and not labelled:
        session.remember("tracing:made", inputs)  # from a study file: keep its groups

    def make(progress: Progress) -> Tracing:
        traced = trace(responses, tags, chances, repeats=repeats)
        return traced.grouped(k and max(2, min(k, _most_groups(traced))), progress=progress)

    with lead:
        return skills_inputs.fresh(AREA, inputs, "Tracing and grouping games", make)


def _offer_network(files: dict[str, Table], lead: DeltaGenerator) -> bool:
    """Level results that were uploaded here are one click from where they belong."""
    log, found = files.get("log"), session.workspace()
    if log is None or found is None or "tags" in files or not is_results(log):
        return False
    if session.recall("tracing:response") in log.unfolded.names:
        return False

    def move() -> None:
        for path in found.uploads(AREA):
            found.add_upload(path.name, path.read_bytes(), "proficiency")
            path.unlink()
        session.remember("skills:view", skills_inputs.NETWORK)

    with lead:
        text.finding("This looks like level results, not responses to prompts.")
        if found.uploads("proficiency"):
            st.caption(f'Upload it under "{skills_inputs.NETWORK}", which has other files now.')
        else:
            st.button("Score it as level results", type="primary", on_click=move)
    st.caption("To tag it instead, choose the column that holds the responses.")
    skills_inputs.column_menus(AREA, log, ["response"])
    return True


def _most_groups(result: Tracing) -> int:
    return min(MOST_K, len(pd.DataFrame(result.scores).drop_duplicates()))


def _test_users(place: DeltaGenerator) -> list[str]:
    name = "tracing:test users"
    with place:
        more = {"accept_new_options": True, "placeholder": "Type an id and press Enter"}
        options = session.recall(name, [])
        return widgets.kept(st.multiselect, "Test users to leave out", name, [], options, **more)


def _read(log: Table, place: DeltaGenerator) -> Responses:
    users = _test_users(place)
    with place:
        skills_inputs.column_menus(AREA, log, RESPONSE_ROLES)
    how = (
        users,
        skills_inputs.chosen_columns(AREA, log, RESPONSE_ROLES),
        session.recall("tracing:dates"),
    )
    return session.memo("tracing:responses", (log, how), lambda: read_responses(log, *how))


def _tag_editor(tags: pd.DataFrame, responses: Responses) -> pd.DataFrame:
    """The tag table, after a blank row for each response that it lacks."""
    st.caption(
        "A tag is a skill and a level: 3 High, 2 Medium, 1 Low. Join several with colons, as in "
        + text.md("Engagement.3:Strategy.2.")
        + " Responses with no tag come first."
    )

    def completed(table: pd.DataFrame) -> pd.DataFrame:
        known, choices = set(table["response"].dropna().map(key)), responses.choices
        listed = choices["name"].map(key).isin(known) | choices["response"].map(key).isin(known)
        new = sorted(set(choices.loc[~listed, "name"]))[:MOST_LISTED]
        blank = pd.DataFrame({"response": new, "tags": ""}, dtype="str")
        return pd.concat([blank, table], ignore_index=True)

    return skills_inputs.editor("tracing:tags", tags, completed, num_rows="dynamic", height=280)


def class_view(result: Tracing) -> None:
    widgets.chart(charts.class_figure(result.final, "games"), alt="Games by likeliest level")
    widgets.chart(charts.glance_figure(result.final, result.titles), alt="Every game and skill")
    st.caption(findings.SCORES + " Score sums 3, 2 or 1 for each distinct response.")
    skills_inputs.score_table(result.final, height=280)
    skills_inputs.download("Download the scores", result.final, "tracing_skills")


def game_view(result: Tracing) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = widgets.kept(
            st.selectbox, "Game", "tracing:game shown", None, result.titles, width=260
        )
        forms = ["Lines", "Stacked areas"]
        form = widgets.kept(
            st.segmented_control, "Show", "tracing:form", None, forms, required=True
        )
    student, game = result.games.iloc[result.titles.index(title)]
    course = result.course(student, game)
    text.lines([findings.own_finding(course.tail(len(result.skills)))])
    if len(result.skills) > charts.MOST_PANELS:
        first, most = result.skills[: charts.MOST_PANELS], charts.MOST_PANELS
        shown = st.multiselect("Skills", result.skills, first, max_selections=most) or first
        course = course[course["skill"].isin(shown)]
    widgets.chart(charts.course_figure(course, form != forms[0]), alt="Chances over time")
    st.subheader("The most similar games")
    st.caption("Similarity is the cosine of the skill scores: 1 is the same mix, at any length.")
    similar = result.similar(student, game)
    widgets.table(similar.assign(similarity=similar["similarity"].map("{:.4f}".format)))


def groups_view(result: Tracing) -> None:
    text.lines([findings.groups_finding(result)])
    if (groups := result.groups) is None:
        return
    widgets.chart(skills_groups.profiles_figure(groups, result.skills), alt="Group profiles")
    widgets.kept(
        st.selectbox,
        "Number of groups",
        "tracing:k",
        None,
        [None, *range(2, _most_groups(result) + 1)],
        format_func=lambda k: str(k or _AUTO_K),
        placeholder=_AUTO_K,
        width=260,
    )
    with st.expander("How stable the groups are"):
        st.caption(
            f"The search starts at {starting_k(len(result.games))} groups, the root of half the "
            "games, and goes down. Each number is run again on ten resamples of the games; the "
            "dot is their mean agreement (kappa), and the whisker the worst."
        )
        widgets.chart(skills_groups.stability_figure(groups), alt="Stability by k")

    st.subheader("Games between groups")
    st.caption(
        "A Gaussian mixture lets a game belong partly to several groups: its colour is then a "
        "blend. Each ellipse holds 95% of a group. Move the slider to watch the mixture learn."
    )
    last = len(groups.mixture.log_likelihood) - 1
    with st.container(horizontal=True):
        x, y = (
            result.skills.index(st.selectbox(name, result.skills, start, width=220))
            for name, start in zip(
                ("Across", "Up"), skills_groups.widest(result.scores), strict=True
            )
        )
        step = st.slider("Iteration", 0, last, last)
    left, right = st.columns([2, 1])
    with left:
        mixture = skills_groups.mixture_figure(groups, result.scores, result.skills, (x, y), step)
        widgets.chart(mixture, alt="The mixture's ellipses")
    with right:
        widgets.chart(skills_groups.fit_figure(groups, step), alt="Fit by iteration")
    members = tables(result)["tracing_groups"]
    widgets.table(members, percent=members.columns[3:].tolist(), height=280)
    skills_inputs.download("Download the groups", members, "tracing_groups")


def untagged_view(result: Tracing) -> None:
    if result.untagged.empty:
        st.caption("Every response in the log has a tag.")
    else:
        st.caption("These responses count for no skill. Tag them under Files and settings.")
        widgets.table(result.untagged)
    skills_inputs.download("Download the tag table", result.rubric.tags, "tags")


VIEWS = {
    "Class": class_view,
    "One game": game_view,
    "Groups": groups_view,
    "Untagged": untagged_view,
}
