"""Showing text that may hold users' words. Streamlit reads most text as Markdown; these do not."""

import html
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    import pandas as pd

_SHORT_CELL = 10  # letters, up to which a cell does not wrap
_JOINER = "\u2060"
_LINKS_AND_SYMBOLS = re.compile(r"(?i)(:(?=\S)|@|www(?=\.)|[-<](?=[->])|[<>~](?==))")


def md(text: object) -> str:
    """Text made inert for Markdown: use it in every label, option, caption and message.

    Backslashes stop images and styling. Links, emoji codes and arrows are found after escapes
    are read, so an invisible joiner breaks those.
    """
    broken = _LINKS_AND_SYMBOLS.sub(rf"\1{_JOINER}", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", broken)


def finding(sentence: str) -> None:
    """The sentence that a page leads with."""
    st.html(f'<p class="finding">{html.escape(sentence)}</p>')


def lines(sentences: Iterable[str], quiet: bool = False) -> None:
    """Plain sentences, one to a line; `quiet` for notes."""
    body = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in sentences)
    if body:
        st.html(f'<div class="lines{" quiet" * quiet}">{body}</div>')


def titled(title: str, label: str, colour: str, rest: str) -> None:
    """A title, over a label after a square in its colour."""
    title, label, colour, rest = map(html.escape, (title, label, colour, rest))
    tag = f'<span style="color:{colour}">■</span> <b>{label}</b> {rest}'
    heading = f"<p><b>{title}</b></p>" if title else ""
    st.html(f'<div class="lines">{heading}<p>{tag}</p></div>')


def heading(title: str, colour: str, rest: str) -> None:
    """A card's heading, after a square in its colour."""
    title, colour, rest = map(html.escape, (title, colour, rest))
    square = f'<span aria-hidden="true" style="color:{colour}">■</span>'
    st.html(f'<h3 class="card">{square} {title} <span class="rest">{rest}</span></h3>')


def table(rows: "pd.DataFrame", caption: str = "") -> None:
    """A short table whose cells wrap, and which screen readers can read."""
    head = "".join(f'<th scope="col">{html.escape(name)}</th>' for name in rows)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows.itertuples(index=False))
    title = f"<caption>{html.escape(caption)}</caption>" if caption else ""
    st.html(
        f'<table class="plain">{title}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    )


def _cell(value: object) -> str:
    short = ' class="short"' if len(str(value)) <= _SHORT_CELL else ""
    return f"<td{short}>{html.escape(str(value))}</td>"


def corner(title: str) -> None:
    """Keep a title in view at the top of the window, whatever is scrolled or folded away."""
    st.html(f'<p class="corner" title="{html.escape(title)}">{html.escape(title)}</p>')


def examples(heading: str, items: Iterable[str]) -> None:
    """A short list under a heading."""
    body = "".join(f"<li>{html.escape(item)}</li>" for item in items)
    listed = f"<ul>{body}</ul>" if body else ""
    st.html(f'<div class="lines small"><p><b>{html.escape(heading)}</b></p>{listed}</div>')


STYLE = """<style>
.finding { font-size: 1.12rem; line-height: 1.45; margin: 0; overflow-wrap: anywhere; }
.lines p { margin: 0 0 .25rem; overflow-wrap: anywhere; }
.lines.small, .lines.small p, .lines.small li { font-size: .875rem; }
.lines ul { margin: 0; overflow-wrap: anywhere; }
.lines.quiet p { font-size: .875rem; opacity: .75; }
.corner { position: fixed; top: 1.1rem; right: 3.5rem; z-index: 999991; margin: 0; max-width: 60vw;
} .corner { font-size: .875rem; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
[data-testid="stElementContainer"]:has(.corner) { position: absolute; }
[data-testid="stMain"]:has(.st-key-widget-coded input:checked) .st-key-uncoded { display: none; }
[data-testid="stMain"] h2 { font-size: 1.45rem; padding: .75rem 0 0; }
h3.card { font-size: 1.15rem; margin: 0; padding: 0; overflow-wrap: anywhere; }
h3.card .rest { font-weight: 400; font-size: 1rem; white-space: nowrap; margin-left: .4rem; }
table.plain { width: 100%; border-collapse: collapse; font-size: .875rem; }
table.plain .short { white-space: nowrap; }
table.plain caption { text-align: left; font-weight: 600; caption-side: top; color: inherit; }
table.plain th, table.plain td { text-align: left; vertical-align: top;
  padding: .3rem .5rem .3rem 0; border-bottom: 1px solid rgba(140, 140, 140, .3); overflow-wrap:
  break-word; }
[data-testid="stCaptionContainer"] { opacity: .75; }
/* The dark theme's blue is light enough to read as text, so too light to lie behind white. */
button[data-testid^="stBaseButton-primary"]:enabled:not(:hover), [data-tag] {
  background-color: #0072b2; border-color: #0072b2;
}
.sizes p { margin: .5rem 0 .1rem; font-size: .85rem; }
.sizes div { display: flex; flex-wrap: wrap; gap: 1px; }
.sizes div { font-size: .8rem; line-height: 1.9rem; text-align: center; }
.sizes span { padding: 0 .2rem; white-space: nowrap; }
[data-testid="stMainBlockContainer"] { padding-left: 2.5rem; padding-right: 2.5rem; }
@media (max-width: 1000px) {
  [data-testid="stMainBlockContainer"] { padding-left: 1rem; padding-right: 1rem; }
  [data-testid="stColumn"] { min-width: min(100%, 200px); }
  [data-testid="stColumn"]:has([data-testid="stFullScreenFrame"]) {
    min-width: min(100%, 320px);
  }
}
</style>"""
