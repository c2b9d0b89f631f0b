"""Streamlit helpers and the launcher. Nothing else in the package imports streamlit."""
