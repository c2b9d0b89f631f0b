"""Evidence tracing on the Skills page: its inputs, then its results."""

from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from analytics.fingerprints import digest
from analytics.logs import Table
from analytics.recipe.labels import Tone
from analytics.skills import Responses, Tracing, findings
from analytics.skills.analysis import TRACING as KIND
from analytics.skills.analysis import most_groups, responses_of, stored_tracing
from analytics.skills.charts import groups as skills_groups
from analytics.skills.charts import scores as charts
from analytics.skills.files import expect, is_results
from analytics.skills.groups import starting_k
from analytics.skills.reading import key
from analytics.skills.report.tracing import tables
from analytics.skills.responses import RESPONSE_ROLES
from analytics.skills.tags import default_table, label_tags, read_probabilities, read_tags
from analytics.ui import further, session, text, widgets
from analytics.ui.skills import parts
from analytics.workspace import Version

MOST_LISTED = 5000
_AUTO_K = "The most that are stable"
finding = findings.tracing_finding


def ask(lead: DeltaGenerator) -> None:
    """Draw the inputs, and keep the result up to date with them."""
    files, inputs = parts.upload(KIND), further.inputs(KIND)
    if _offer_network(files, lead):
        return
    expect(files, ("log", "tags", "probabilities"), "evidence tracing")
    latest, labels = inputs.study.evidence.get(KIND), False
    if inputs.study.levels:
        about = "Use this study's cluster labels as the responses"
        was = bool(latest and latest.responses.from_labels)
        labels = widgets.kept(st.toggle, about, "tracing:labels", was)
    stored = found.value if (found := stored_tracing(inputs, labels)) else None
    if not (labels or stored or "log" in files):
        if latest is None:
            with lead:
                further.welcome(
                    "Follow each player's skills as they play. Upload a log of their responses, "
                    "and tag the responses that show a skill at a High, Medium or Low level.",
                    "159 simulated children solve problems by talking to an agent.",
                    parts.open_dialogue,
                )
        return
    tags_tab, table_tab, more = st.tabs(["Tags", "Weight of evidence", "Columns and test users"])
    with more:
        source = _source(labels, files.get("log"))
    with tags_tab:
        tags, draft = _first_tags(files, stored, inputs.bands if labels else None)
        tags = _tag_editor(f"tracing:tags:{draft}", tags, responses_of(inputs, **source))
    with table_tab:
        st.caption(
            "Each row gives the chance that a student at that level picks a High, Medium or Low "
            "response, and must sum to 1. For an item of its own, add three rows that name it."
        )
        given = read_probabilities(files["probabilities"]) if "probabilities" in files else None
        first = stored.rubric.probabilities if stored else default_table()
        draft = f"tracing:probabilities:{labels if given is None else digest(given)}"
        chances = parts.editor(draft, first if given is None else given, num_rows="dynamic")
        about = "Count a response again when a player repeats it"
        repeats = widgets.kept(st.toggle, about, "tracing:repeats", not stored or stored.repeats)
    if not tags["tags"].fillna("").any():
        lead.info("The log is read. Now upload a tag table, or type tags below and press Apply.")
        return
    k = session.recall("tracing:k")
    options = {"tags": tags, "probabilities": chances, "repeats": repeats}
    with lead:
        k = k and stored and max(2, min(k, most_groups(stored)))
        further.keep_current(KIND, "Tracing and grouping games", source=source, k=k, **options)


def _first_tags(
    files: dict[str, Table], stored: Tracing | None, bands: dict[str, Tone] | None
) -> tuple[pd.DataFrame, str]:
    """The tags before any edit, and a name for the edits: a new tag table starts afresh."""
    proposed = label_tags(bands or {})
    if "tags" in files:
        tags = read_tags(files["tags"])
        if bands is None or tags["response"].map(key).isin(proposed["response"].map(key)).any():
            return tags, digest(tags)
    return stored.rubric.tags if stored else proposed, "labels" if bands else "responses"


def _offer_network(files: dict[str, Table], lead: DeltaGenerator) -> bool:
    """Level results that were uploaded here are one click from where they belong."""
    if (log := files.get("log")) is None or "tags" in files or not is_results(log):
        return False
    if session.recall("tracing:response") in log.unfolded.names:
        return False

    def moved(latest: Version) -> Version:
        for path in latest.uploads(KIND):
            latest = latest.without_upload(KIND, path).with_upload("proficiency", path)
        return latest

    def move() -> None:
        session.edit("Score the files as level results", moved)
        session.remember("skills:view", parts.NETWORK)

    with lead:
        text.finding("This looks like level results, not responses to prompts.")
        if session.uploads("proficiency"):
            st.caption(f'Upload it under "{parts.NETWORK}", which has other files now.')
        else:
            widgets.action("Score it as level results", move, type="primary")
    st.caption("To tag it instead, choose the column that holds the responses.")
    parts.column_menus(KIND, log, ["response"])
    return True


def _source(labels: bool, log: Table | None) -> dict[str, Any]:
    """Ask how to read the responses, and return that as the arguments of `responses_of`."""
    if not (labels or log):
        st.caption("Upload the log again to change how it is read.")
        return {}
    name = "tracing:test users"
    more = {"accept_new_options": True, "placeholder": "Type an id and press Enter"}
    users = widgets.kept(
        st.multiselect, "Test users to leave out", name, [], session.recall(name, []), **more
    )
    if log and not labels:
        parts.column_menus(KIND, log, RESPONSE_ROLES)
    return {"labels": labels, "test_users": users, **parts.reading(KIND, log, RESPONSE_ROLES)}


def _tag_editor(draft: str, tags: pd.DataFrame, responses: Responses) -> pd.DataFrame:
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

    return parts.editor(draft, tags, completed, num_rows="dynamic", height=280)


def class_view(result: Tracing) -> None:
    widgets.chart(charts.class_figure(result.final, "games"), alt="Games by likeliest level")
    widgets.chart(charts.glance_figure(result.final, result.titles), alt="Every game and skill")
    st.caption(findings.SCORES + " Score sums 3, 2 or 1 for each distinct response.")
    parts.score_table(result.final, height=280)
    parts.download("Download the scores", result.final, "tracing_skills")


def game_view(result: Tracing) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = widgets.kept(st.selectbox, "Student", "skills:game", None, result.titles, width=260)
        forms = ["Lines", "Stacked areas"]
        form = widgets.kept(st.segmented_control, "Show", "skills:form", None, forms, required=True)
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
        [None, *range(2, most_groups(result) + 1)],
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
    parts.download("Download the groups", members, "tracing_groups")


def untagged_view(result: Tracing) -> None:
    if result.untagged.empty:
        st.caption("Every response in the log has a tag.")
    else:
        st.caption("These responses count for no skill. Tag them under Files and settings.")
        widgets.table(result.untagged)
    parts.download("Download the tag table", result.rubric.tags, "tags")


VIEWS = {
    "Class": class_view,
    "One student": game_view,
    "Groups": groups_view,
    "Untagged": untagged_view,
}
