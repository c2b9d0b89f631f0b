"""Choosing what the simulation lab runs."""

from typing import Any

import streamlit as st

from analytics.clustering import ALGORITHMS
from analytics.simulation import CELLS, S1, S2, Cell, Design, Population
from analytics.simulation import generator as limits
from analytics.simulation.design import MOST_REPLICATES, PRESETS, PUBLISHED_ALGORITHMS
from analytics.simulation.questions import FACTORS, title
from analytics.ui import session
from analytics.ui.widgets import kept

QUICK, FULL, SMALL, CUSTOM = "Quick look", "All 48 cells", "S1 and S2", "My own cell"
ABOUT = {
    QUICK: "Six of the dissertation's cells: 4 or 10 clusters of about 50, from faint to clear.",
    FULL: "The dissertation's design: 4 to 35 clusters, of about 50 or 100, from faint to clear. "
    "It drew 400 data sets a cell. You can stop and go on later.",
    SMALL: "The two small data sets of the dissertation's feasibility study: 50 rows, 3 clusters.",
    CUSTOM: "Each cluster has its own relevant variables, which occur more often than the rest.",
}
FIXED: dict[str, tuple[Cell | Population, ...]] = {
    QUICK: tuple(c for c in CELLS if c.k <= 10 and (c.mean_size, c.size_variance) == (50, 9)),
    FULL: CELLS,
    SMALL: (S1, S2),
}
REPLICATES = {QUICK: 10, FULL: 20, SMALL: 100, CUSTOM: 20}


def choose() -> Design:
    scope = kept(st.radio, "Cells", "lab:scope", QUICK, ABOUT, horizontal=True)
    st.caption(ABOUT[scope])
    cells = FIXED.get(scope) or (_custom_cell(),)
    with st.expander("Algorithms and settings"):
        usual = [*PUBLISHED_ALGORITHMS, "latent"]
        names = kept(
            st.multiselect, "Algorithms", "lab:algorithms", usual, ALGORITHMS, format_func=title
        )
        preset = kept(
            st.radio,
            "Settings",
            "lab:preset",
            options=PRESETS,
            format_func=lambda name: PRESETS[name][0].upper() + PRESETS[name][1:],
            horizontal=True,
            help="The dissertation took 2,000 random k-means starts and trained one SOM for "
            "2,000 epochs. That is about a hundred times the work.",
        )
        with st.container(horizontal=True):
            n = _number("Data sets a cell", f"n:{scope}", REPLICATES[scope], 1, MOST_REPLICATES)
            seed = _number("Seed", "seed", 0, 0, 2**31)
    about = "Try other numbers of clusters too, and compare DBI with evidence. Much slower."
    search = kept(st.toggle, "Also search for k", "lab:search", False, help=about)
    return Design(cells, names, n, seed, preset, search_k=search)


def keep_choices() -> None:
    """Save the choices made before there was a study, so a stopped run is found after a refresh."""
    for key in list(st.session_state):
        if str(key).startswith("widget:lab:"):
            session.remember(str(key).removeprefix("widget:"), st.session_state[key])


def _number(label: str, name: str, default: float, low: float, high: float, **more: Any) -> Any:
    more |= {"min_value": low, "max_value": high, "width": 210}
    return kept(st.number_input, label, f"lab:{name}", default, **more)


def _custom_cell() -> Cell:
    most = limits.MOST_VARIABLES
    with st.container(horizontal=True):
        k = _number(FACTORS["k"], "k", 4, 2, limits.MOST_CLUSTERS)
        size = _number(FACTORS["mean_size"], "size", 50, 2, limits.MOST_ROWS)
        variance = _number(FACTORS["size_variance"], "variance", 9, 0, 10**8)
        outliers = _number(FACTORS["outliers"], "outliers", 0.0, 0.0, 0.5, step=0.05)
        variables = _number("Variables (0: 20 a cluster)", "variables", 0, 0, most)
        fewest = _number("Fewest relevant variables", "relevant", 20, 1, most)
        relevant = _number("Most relevant variables", "most", 20, 1, most)
        p = _number(FACTORS["p"], "p", 0.4, 0.0, 1.0, step=0.05)
        base = _number("Rate of other variables", "base", 0.05, 0.0, 1.0, step=0.01)
    return Cell(k, size, variance, p, fewest, relevant, variables, base, outliers)
