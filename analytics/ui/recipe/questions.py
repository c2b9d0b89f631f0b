"""A question of the reader's, with what each answer would make of the log side by side."""

from collections.abc import Callable

import streamlit as st

from analytics.logs import Choice, Question
from analytics.ui import text, widgets
from analytics.ui.recipe.state import key_for


def ask(question: Question, answer: Callable[[Choice], None]) -> None:
    """Show the question, and call `answer` with the choice that the user makes."""
    text.finding(question.text)
    choices = question.choices
    # Three fit in a row. Four make two rows of two.
    across = len(choices) if len(choices) == 3 else 2
    for start in range(0, len(choices), across):
        columns = st.columns(across)
        for number, column in zip(range(start, len(choices)), columns, strict=False):
            with column.container(border=True, height="stretch"):
                _choice(choices[number], number + 1, question, answer)


def _choice(
    choice: Choice, number: int, question: Question, answer: Callable[[Choice], None]
) -> None:
    st.markdown(f"**{number}\\. {text.md(choice.label)}**")
    text.lines([f"{choice.counts}."])
    key = key_for("answer", question.topic, choice.key)
    widgets.action(f"Choose answer {number}", answer, choice, key=key)
    text.lines(choice.story, quiet=True)
