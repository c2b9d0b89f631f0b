"""Start: what Playlens is, a sample or an upload, and the studies saved on this machine."""

import streamlit as st

from analytics.samples import SAMPLES
from analytics.study import open_study
from analytics.ui import access, analysis, session, studies, text
from analytics.workspace import Workspace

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
        session.go("log")
    st.caption(
        "One row per event, as CSV, TSV, Excel, JSON or Parquet. Playlens proposes the rest."
    )
    file = st.file_uploader("Or open a study file", type="playlens")

if picked:
    analysis.open_sample(picked)
    studies.go_to(session.own_workspace())
if file:
    # The owner finds their copy again; a guest must not find another's.
    content = file.getvalue() if access.is_owner() else None
    studies.go_to(Workspace.holding(open_study(file), content))
studies.saved()
studies.bin_()
