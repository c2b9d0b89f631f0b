"""The peer for pages.py: Streamlit with a slider and the Tune page's two charts, precomputed."""

import os

import streamlit as st

import analytics as pl
from analytics.charts import tuning


@st.cache_resource
def figures() -> dict[int, list]:
    study = pl.open_study(os.environ["BARE_STUDY"])
    fit = study.fits[next(iter(study.clustered))]
    ks = sorted({solution.k for solution in fit.solutions})
    return {k: [tuning.dbi_figure(fit, k, {}), tuning.kappa_figure(fit, k)] for k in ks}


def tune() -> None:
    st.title("Tune")
    k = st.select_slider("Clusters, k", list(figures()))
    for i, side in enumerate(st.columns([3, 2])):
        side.plotly_chart(figures()[k][i], key=f"chart{i}")


def start() -> None:
    st.title("Playlens")


st.navigation([st.Page(start, title="Start"), st.Page(tune, title="Tune")]).run()
