"""The map's level range, its clicked block, and that block's details."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from analytics.recipe.labels import SKIPPED, STOPPED
from analytics.strategies.cohort import Cohort
from analytics.strategies.help import result_words
from analytics.strategies.transitions import MOST_COLUMNS, TransitionMap
from analytics.study import Study, findings
from analytics.teaching.groups import MOST_TO_SPLIT
from analytics.ui import session, students, text, widgets
from analytics.ui.strategies import strategy_card
from analytics.wording import count, listing


def followed(cohorts: Sequence[Cohort]) -> list[str]:
    """The students to draw as lines."""
    ids = [cohort.students.index for cohort in cohorts]
    typed = sum(map(len, ids)) > students.MOST_LISTED
    wanted = session.recall("follow", [])
    known = [name for name in wanted if any(name in own for own in ids)]
    names = pd.concat([cohort.names for cohort in cohorts])
    names = (names[names.index.isin(known)] if typed else names).to_dict()
    follow = widgets.kept(
        st.multiselect,
        "Follow students",
        "follow",
        [],
        names,
        format_func=lambda student: names.get(student, student),
        max_selections=4,
        accept_new_options=typed,
        placeholder="Type a student's id" if typed else "Choose up to four",
    )
    if typed and (unknown := [name for name in wanted if name not in known]):
        text.lines([f"No student here has the id {listing(unknown)}."], quiet=True)
    return follow


def window(columns: Sequence[str], usual: int) -> tuple[int, int]:
    """The first and last column to draw."""
    end = len(columns) - 1
    if end < 2:
        return 0, end
    first, last = session.recall("range", (0, usual))
    if last > end:
        first, last = max(0, end - (last - first)), end

    def slide(first: int, last: int) -> None:
        session.remember("range", (first, min(last, first + MOST_COLUMNS - 1)))

    def shift(by: int) -> None:
        by = min(max(by, -first), end - last)
        slide(first + by, last + by)

    # A new key for each range lets the arrows move the slider too.
    key = f"range:{first}:{last}"
    row = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    back, slider, on = row.container(width=90), row.container(), row.container(width=80)
    step = max(last - first, 1)
    arrow: dict[str, Any] = {"type": "tertiary", "on_click": shift}
    back.button(
        "Earlier", icon=":material/chevron_left:", args=(-step,), disabled=not first, **arrow
    )
    on.button("Later", icon=":material/chevron_right:", args=(step,), disabled=last == end, **arrow)
    slider.select_slider(
        "Levels shown",
        range(len(columns)),
        (first, last),
        format_func=lambda step: text.md(columns[step]),
        key=key,
        on_change=lambda: slide(*st.session_state[key]),
        label_visibility="collapsed",
    )
    return first, last


def selector(side: int, found: TransitionMap) -> Callable[[int], None]:
    """What a click on a block of one of the maps does."""

    def select(node: int) -> None:
        step, label, cluster = found.nodes.loc[node, ["step", "label", "cluster"]]
        st.session_state.update(block=(side, step, label, cluster), opened=True)
        if not found.paths.cohort.free_order:
            session.remember("level", found.paths.columns[step])

    return select


def block_list(maps: Sequence[TransitionMap], titles: Sequence[str]) -> None:
    """The blocks of one column as buttons, for keyboards, screen readers and small screens."""
    first, walked = maps[0].first, maps[0].paths
    steps = range(first, first + len(maps[0].columns))
    step = st.selectbox(
        "Blocks of", steps, format_func=lambda n: walked.place(n).capitalize(), width=260
    )
    for side, found in enumerate(maps):
        if len(maps) > 1:
            text.lines([titles[side]])
        with st.container(horizontal=True):
            for block in found.nodes[found.nodes["step"] == step].itertuples():
                part = f", group {block.cluster}" if block.cluster else ""
                label = text.md(f"{block.label}{part}: {count(block.students, 'student')}")
                key = f"block:{side}:{block.Index}"
                widgets.action(label, selector(side, found), block.Index, key=key)


def selected(maps: Sequence[TransitionMap]) -> tuple[int, int] | None:
    """The map and node last clicked, if it is still drawn."""
    side, *block = st.session_state.get("block", (len(maps),))
    if side >= len(maps):
        return None
    nodes = maps[side].nodes
    same = nodes[["step", "label", "cluster"]].astype(object).eq(block).all(axis=1)
    return (side, int(same.idxmax())) if same.any() else None


def _close() -> None:
    # A new chart key forgets the selection, so that the same block can be clicked again.
    st.session_state["closings"] = st.session_state.get("closings", 0) + 1
    st.session_state.pop("block", None)


def chart_key(side: int) -> str:
    return f"map:{side}:{st.session_state.get('closings', 0)}"


@st.dialog("Who is in this block", width="large", on_dismiss=_close)
def detail(study: Study, found: TransitionMap, node: int) -> None:
    """A block's profile, its students, and where they came from and went."""
    block, paths = found.nodes.loc[node], found.paths
    level = paths.columns[block["step"]]
    where = f"{block['label']}, {paths.place(block['step'])}: {count(block['students'], 'student')}"
    st.subheader(text.md(where), anchor=False)
    shape, people, flows = st.columns([3, 4, 3])
    with shape:
        if paths.by == "strategy" and len(named := paths.cohort.strategy_numbers(block["label"])):
            on = study.showcase_level if paths.cohort.free_order else level
            strategy_card(study, int(named[0]), on, "map")
        elif block["cluster"]:
            students.cluster_card(study, level, block["cluster"], "map")
            if paths.cohort.clusters.loc[(level, block["cluster"]), "label"] != block["label"]:
                text.lines([f"This block is the part of the group that was “{block['label']}”."])
        elif block["label"] in (SKIPPED, STOPPED):
            text.lines(["These students did not play this level."])
        elif paths.cohort.free_order:
            text.lines(["Students were on different levels here, so there is no picture."])
        elif level not in study.clustered:
            text.lines([f"No groups were found on this level. {findings.why_not(study, level)}"])
        else:
            text.lines(["This block holds several ways of playing, so it has no picture."])
    with people:
        _members(found, node)
    with flows:
        for heading, ends in found.around(node).items():
            st.markdown(f"**{heading}**")
            text.lines(
                f"{end.students:,} · {end.label}" + f" (group {end.cluster})" * bool(end.cluster)
                for end in ends.itertuples()
            )


def _members(found: TransitionMap, node: int) -> None:
    """A block's students under their own results, each of whom can be opened."""
    members, cohort = found.members(node), found.paths.cohort
    results = pd.Series("did not play it", members.index)
    if members["level"].notna().any():
        odd = members["misfit"].map({True: ", unlike the rest", False: ""})
        results = result_words(cohort, members)
        results = results + odd if found.paths.by == "label" else results
    for result, own in results.groupby(results):
        title = "Played" if result == "no outcome" else str(result).capitalize()
        st.markdown(f"**{title}: {len(own):,}**")
        if len(own) > MOST_TO_SPLIT:
            students.finder(cohort, own.index.tolist(), f"{node}:{result}")
            continue
        with st.container(horizontal=True, gap="xsmall"):
            for student in cohort.by_name(own.index):
                level = members.at[student, "level"]
                where = f" ({level})" if cohort.free_order and pd.notna(level) else ""
                students.link(student, cohort.names[student] + where, "block")
