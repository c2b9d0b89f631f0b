"""The Patterns page's first tab: what to compare, the ranking, and one pattern's occurrences."""

from dataclasses import replace
from typing import Any

import streamlit as st

from analytics.export.files import csv_bytes
from analytics.sequences import (
    Activity,
    PatternSettings,
    PatternStudy,
    charts,
    findings,
)
from analytics.sequences.cutting import possible_abstractions, possible_cuts
from analytics.sequences.report import patterns_shown, patterns_table
from analytics.sequences.search import MOST, settled
from analytics.sequences.settings import ABSTRACTIONS, CUTS, NOTHING
from analytics.ui import further, session, text, widgets
from analytics.ui.text import md
from analytics.wording import count

SHOWN, EXAMPLES = 8, 8
_CUT_HELP = (
    "A **task** is a ticket with the commits and pages linked to it while it was open. "
    "A **resource** is one ticket, page or file. A **session** ends at a long pause. "
    "An **attempt** is one student's try at one level."
)


def settings_form(activity: Activity, prefix: str) -> PatternSettings:
    """The choices, each starting from what suits the log or from the stored result."""
    # A result whose choices this page did not make says what they were.
    latest = session.memo(prefix, None, lambda: further.inputs("patterns").study.latest("patterns"))
    stored: Any = latest and (prefix == "patterns:stored" or not latest.made_from) and latest.value
    start = stored.settings if stored else PatternSettings()

    def kept(widget: Any, label: str, name: str, *rest: Any, **more: Any) -> Any:
        return widgets.kept(widget, label, f"{prefix}:{name}", *rest, **more)

    who, how = st.columns(3), st.columns(3)
    levels = list(activity.events["level"].cat.categories)
    level = None
    if len(levels) > 1:
        shown = {"format_func": lambda name: name or "All levels"}
        level = kept(how[2].selectbox, "Level", "only", start.level or "", ["", *levels], **shown)
    s = replace(start, level=level or None)
    compare = NOTHING
    if len(activity.traits.columns):
        compare = kept(
            who[0].selectbox,
            "Compare by",
            "compare",
            settled(activity, s).compare,
            [*activity.traits, NOTHING],
            format_func=lambda name: name or "Nothing: list the commonest",
        )
    if compare != s.compare:
        s = replace(s, compare=compare, first=(), second=())
    if compare:
        usual, values = settled(activity, s), list(activity.traits[compare].cat.categories)
        name, more = f"{compare}:{level}", {"placeholder": "All the others"}
        first = kept(who[1].multiselect, "One side", f"a:{name}", [*usual.first], values, **more)
        rest = [value for value in values if value not in first]
        second = kept(who[2].multiselect, "Against", f"b:{name}", [*usual.second], rest, **more)
        s = replace(s, first=tuple(first), second=tuple(second))
    cut = kept(
        how[0].selectbox,
        "Look within each",
        "cut",
        settled(activity, s).cut,
        possible_cuts(activity),
        format_func=lambda name: CUTS[name].capitalize(),
        help=_CUT_HELP,
    )
    s = replace(s, cut=cut)
    abstraction = kept(
        how[1].selectbox,
        "Describe events by",
        "abstraction",
        settled(activity, s).abstraction,
        possible_abstractions(activity, cut),
        format_func=ABSTRACTIONS.get,
    )

    def number(label: str, name: str, value: Any, low: Any, high: Any, about: str) -> Any:
        value = value if value is None else min(max(value, low), high)
        more = {"min_value": low, "max_value": high, "help": about}
        return kept(st.number_input, label, name, value, **more)

    with st.expander("Expert settings"), st.grid(4):
        share = s.min_support if s.min_support <= 1 else s.min_support / stored.n_sequences
        about = "The share of sequences that must have a pattern."
        percent = number("Least support (%)", "support", 100 * share, 0.0001, 100.0, about)
        gaps = list(dict.fromkeys([0, 1, 2, 3, 5, 10, -1, s.max_gap or 0]))
        gap = kept(
            st.selectbox,
            "Widest gap",
            "gap",
            -1 if s.max_gap is None else s.max_gap,
            gaps,
            format_func=lambda n: "Any" if n < 0 else count(n, "event"),
            help="The most events that may lie between two steps of a pattern.",
        )
        about, most = "Counted in events.", MOST["max_length"]
        shortest = number("Shortest pattern", "shortest", s.min_length, 1, most, about)
        longest = number("Longest pattern", "longest", s.max_length, 1, most, about)
        about = "Only the most frequent are looked at."
        top_k = number("Most patterns", "top", s.top_k, 1, MOST["top_k"], about)
        about = "So long without an event ends a session."
        pause = number("Pause (hours)", "pause", float(s.pause_hours), 0.001, 1e5, about)
        about = "How often the sides are shuffled to see what chance gives."
        shuffles = number("Shuffles", "shuffles", s.permutations, 19, MOST["permutations"], about)
        about = "Leave out a pattern that occurs no more often than a longer one containing it."
        closed = kept(st.checkbox, "Closed patterns only", "closed", s.closed, help=about)
    return replace(
        s,
        abstraction=abstraction,
        min_support=s.min_support if percent == 100 * share else percent / 100,
        max_gap=None if gap < 0 else gap,
        min_length=shortest,
        max_length=max(longest, shortest),
        top_k=top_k,
        pause_hours=pause,
        permutations=shuffles,
        closed=closed,
    )


def select_first(result: PatternStudy) -> None:
    # Streamlit forgets the row while another tab is open.
    if st.session_state.get("patterns:for") is not result or "patterns:row" not in st.session_state:
        st.session_state.update({"patterns:for": result, "patterns:row": 0})


def ranking(result: PatternStudy) -> None:
    rows = result.leading
    if result.comparison:
        first, second = result.sides
        ways = {0: "Either side", 1: md(f"More in {first}"), -1: md(f"More in {second}")}
        more = {"format_func": ways.get, "horizontal": True, "label_visibility": "collapsed"}
        way = widgets.kept(st.radio, "Show", "mirror:way", 0, ways, **more)
        rows = rows[rows["difference"] * way > 0] if way else rows
    if rows.empty:
        st.caption("No pattern leans that way.")
        return
    selected = st.session_state["patterns:row"]
    widgets.clickable(
        charts.ranking_figure(result, rows[:SHOWN], selected),
        "patterns:ranking",
        lambda row: st.session_state.update({"patterns:row": int(_first(row))}),
        alt="The leading patterns and how often each occurs",
    )
    st.caption(
        "Click a pattern to see it in the log. An arrow means “and then”"
        + ", and brackets “at the same time”"
        * bool(rows["pattern"][:SHOWN].str.contains(" & ").any())
        + ". An effect size of 0.2 is small and one of 0.8 or more is large"
        * bool(result.comparison)
        + "."
    )
    if result.activity.traits.columns.empty:
        st.caption(
            "To compare strong and weak students, add a table with each one's id and mark under "
            "“Files and settings”."
        )


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) else value


def occurrences(result: PatternStudy) -> None:
    st.subheader("One pattern in the log")
    names = result.patterns["pattern"]
    row = st.selectbox("Pattern", names.index, key="patterns:row", format_func=names.get)
    support = int(result.patterns.loc[row, "support"])
    with st.container(horizontal=True, vertical_alignment="center"):
        by_time = result.activity.timed and not st.toggle("Space events evenly")
        page = st.pagination(-(-support // EXAMPLES), key=f"patterns:page:{row}:{support}")
    events = result.occurrences(row, EXAMPLES, (page - 1) * EXAMPLES)
    widgets.chart(charts.timeline_figure(result, events, by_time), alt="Occurrences of the pattern")
    st.caption(
        f"It occurs in {count(support, result.noun)}, one to a line. Numbers mark the pattern's "
        "events; point at a dot to see who did what."
    )
    compared = result.comparison
    if compared.units != compared.sequences if compared else len(result.activity.groups) > 1:
        widgets.chart(charts.rates_figure(result, row), alt="Who shows the pattern, and how often")
    with st.expander("These events as a table"):
        table = events.assign(time=charts.clock(result, events["time"]))
        table["match"] = table["match"].astype(str).replace("0", "")
        empty = [name for name in table if table[name].nunique() < 2 and name != "event"]
        widgets.table(table.drop(columns=empty))


def all_patterns(result: PatternStudy) -> None:
    with st.expander(f"All patterns ({len(result.patterns):,})"):
        table, shares = patterns_shown(result, result.patterns)
        widgets.table(table, percent=shares, wide=["pattern"])
        widgets.download("Download", lambda: csv_bytes(patterns_table(result)), "patterns.csv")
    text.lines([findings.method(result), *result.activity.notes, *result.notes], quiet=True)
