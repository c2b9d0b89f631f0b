"""Start: what Playlens is, a sample or an upload, and the studies saved on this machine."""

import streamlit as st

from analytics.samples import SAMPLES
from analytics.study import findings, open_study
from analytics.study.workspace import Workspace
from analytics.ui import access, analysis, session, text

st.title("Playlens")
text.finding(
    "Turn a game's log into the strategies students used, and see how they changed from level to "
    "level. Nothing you upload leaves the machine that runs Playlens."
)

sample_side, own_side = st.columns(2, border=True)
with sample_side:
    st.subheader("Try a simulated sample")
    picked = None
    for i, sample in enumerate(SAMPLES.values()):
        if st.button(f"Open {sample.title}", type="secondary" if i else "primary"):
            picked = sample
        st.caption(sample.about)
with own_side:
    st.subheader("Bring your own")
    if st.button("Upload a log", icon=":material/upload_file:"):
        session.switch_to(None)
        st.switch_page(session.page("log"))
    st.caption(
        "One row per event, as CSV, TSV, Excel, JSON or Parquet. Playlens proposes the rest."
    )
    file = st.file_uploader("Or open a study file", type="playlens")

if picked:
    analysis.open_sample(picked)
    st.switch_page(session.page("transition_map"))
if file:
    session.switch_to(Workspace.holding(open_study(file)))
    st.switch_page(session.page("transition_map"))


def delete(found: Workspace) -> None:
    if found == session.workspace():
        session.switch_to(None)
    found.delete()


current = session.workspace()
local = access.one_local_user()
saved = Workspace.all() if local else [current] if current else []
if saved:
    st.subheader("Your studies" if local else "This study")
    st.caption(
        "Work is saved as you go."
        + (not local) * " Bookmark this page: its address is the only key to the study."
    )
for found in saved:
    name, when, actions = st.columns([3, 2, 2], vertical_alignment="center")
    name.text(found.title + " (open)" * (found == current))
    when.caption(f"{found.changed:%d %b %Y, %H:%M}")
    with actions.container(horizontal=True):
        if st.button("Open", key=f"open:{found.key}"):
            session.switch_to(found)
            st.switch_page(session.page("transition_map"))
        with st.popover("Delete"):
            st.write("This deletes the study and its uploaded files for good.")
            st.button("Delete for good", f"delete:{found.key}", on_click=delete, args=(found,))
if (study := session.study()) and study.levels:
    text.lines([f"In the open study, {findings.study_finding(study)}"], quiet=True)
