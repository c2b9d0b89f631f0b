"""What surrounds every page."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from analytics.errors import InputError
from analytics.ui import access, text, warm_up


def run(page: StreamlitPage) -> None:
    """Run a page for a browser that may see it, and show bad input as one message."""
    from analytics.logs import Question
    from analytics.ui import session

    st.html(text.STYLE)
    if not session.admit():
        st.title("Playlens")
        if access.read_only():
            st.error("This link opens nothing. Ask for your class's link, and open it whole.")
        else:
            st.error("There is no study at this link. It may have been deleted.")
            st.button("Go to the start", on_click=session.switch_to, args=(None,))
        return
    found = session.workspace()
    if title := session.own_class() or (found and found.title):
        st.sidebar.caption(text.md(title))
    warm_up.notice()
    try:
        page.run()
    except Question as question:
        st.info(text.md(f"The log cannot be read until a question is answered. {question.text}"))
        st.page_link(session.page("log"), label="Answer it on the Log page", icon=":material/help:")
    except InputError as error:
        st.error(text.md(error))
