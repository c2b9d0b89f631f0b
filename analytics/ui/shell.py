"""What surrounds every page: who is let in, the open study's name, Undo, and messages."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from analytics.errors import InputError
from analytics.ui import access, menu, text, warm_up

_FAULT = (
    "Something went wrong in Playlens, and this page could not be drawn. Your saved work is whole. "
    "The terminal in which Playlens runs has the details."
)
_FOR_PHONES = """<script>
// Streamlit leaves the menu open over the page that was chosen from it.
window.closeMenu ??= (event) => {
  if (innerWidth < 768 && event.target.closest('[data-testid="stSidebarNavLink"]'))
    document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click();
};
document.addEventListener("click", window.closeMenu, true);
// Plotly would take a touch for a drag. Kept from it, a swipe scrolls and a tap is one click.
window.spareChart ??= (event) => {
  if (event.target.closest(".draglayer")) event.stopPropagation();
};
document.addEventListener("touchstart", window.spareChart, { capture: true, passive: true });
</script>"""


def run(page: StreamlitPage) -> None:
    """Run a page for a browser that may see it, and show bad input as one message."""
    from analytics.logs import Question
    from analytics.ui import saving, session

    st.html(text.STYLE)
    if not session.admit():
        _refuse()
        return
    menu.switch()
    saving.sidebar()
    st.sidebar.html(_FOR_PHONES, unsafe_allow_javascript=True)
    warm_up.notice()
    with st.container():
        for message, problem in st.session_state.pop("notices", ()):
            (st.error if problem else st.info)(text.md(message))
        saving.repair_offer()
    try:
        page.run()
    except Question as question:
        st.info(text.md(f"The log cannot be read until a question is answered. {question.text}"))
        session.link("log", "Answer it on the Log page", ":material/help:")
    except InputError as error:
        st.error(text.md(error))


def _refuse() -> None:
    from analytics.ui import session

    st.title("Playlens")
    if access.read_only() and access.serving.links:
        st.error("This link opens nothing. Ask for your class's link, and open it whole.")
    elif st.session_state["key"] and not access.read_only():
        st.error("There is no study at this link. It may be in the bin on the Start page.")
        st.button("Go to the start", on_click=session.switch_to, args=(None,))
    else:
        st.error(
            "Open the whole address that Playlens printed when it started. Its token keeps other "
            "accounts on this computer away from your students' data."
        )


def on_error(error: Exception) -> bool:
    """Show what went wrong in a dialog, a fragment or a callback, which `run` cannot catch."""
    message = str(error) if isinstance(error, InputError) else _FAULT
    if isinstance(error, OSError):
        message = f"Playlens cannot use its private folder: {error.strerror}. Nothing was changed."
    st.error(text.md(message))
    return True
