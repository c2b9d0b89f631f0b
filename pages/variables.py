"""Variables: how events are coded."""

import streamlit as st

st.title("Variables")
