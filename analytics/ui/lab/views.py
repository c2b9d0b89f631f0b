"""A simulation's results on the page, one view for each research question."""

import streamlit as st

from analytics.charts import simulation as charts
from analytics.export.files import csv_files, zip_bytes
from analytics.simulation import Results, findings, questions
from analytics.simulation.questions import GOOD, side_by_side, title
from analytics.ui import text, widgets

BOXES = 12


def recovery(results: Results) -> None:
    cells = list(results.data_sets["cell"].unique())
    if len(cells) > BOXES:
        ks = {cell.name: cell.k for cell in results.design.cells}
        options = sorted({ks[cell] for cell in cells})
        k = widgets.kept(st.radio, "Clusters", "lab:box", None, options, horizontal=True)
        cells = [cell for cell in cells if ks[cell] == k]
    widgets.chart(charts.box_figure(results, cells), alt="Kappa with the truth in each cell")
    st.caption(
        f"After Figure 12. The dashed line is kappa {GOOD:.2f}. N(50, 9) is the mean and variance "
        "of the cluster sizes, and p the rate of each cluster's relevant variables."
    )
    table = questions.table20(results)
    st.subheader("How often the clusters are recovered")
    shares, beside = side_by_side(table, "recovered"), findings.beside_published(table)
    widgets.chart(charts.grid_figure(shares, ".0%", beside), alt="Percentage recovered")
    st.caption(text.md(findings.table20_note(table)))


def conditions(results: Results) -> None:
    means = questions.marginal_means(results)
    if len(means):
        with st.grid(2, min_column_width=380):
            for factor in means["factor"].unique():
                figure = charts.marginal_figure(results, means, factor)
                widgets.chart(figure, alt=f"Mean kappa against {factor}")
        st.caption("After Figures 8 to 11: means over all other conditions, with standard errors.")
    st.subheader("Does less overlap help?")
    correlations = side_by_side(questions.table19(results), "correlation")
    if correlations.isna().all(axis=None):
        st.info("Overlap or kappa is the same in all these data sets, so they have no correlation.")
        return
    widgets.chart(charts.correlation_figure(correlations), alt="Correlation of RMSD with kappa")
    st.caption(
        "After Table 19: the correlation between kappa and the spread of the clusters' true rates "
        "(RMSD). Blank where kappa never varies. With few data sets, much of it is chance."
    )


def agreement(results: Results) -> None:
    table = questions.agreement(results)
    if table.empty:
        st.info("Agreement needs two algorithms. Add one under Algorithms and settings.")
        return
    table["pair"] = table["first"].map(title) + " and " + table["second"].map(title)
    wrongly = (table["agree_wrongly"] * table["data_sets"]).sum()
    agreed = (table["agree"] * table["data_sets"]).sum()
    text.lines(
        [
            f"The share of data sets on which two algorithms agree (kappa of {GOOD:.2f} or more). "
            f"In {wrongly:,.0f} of these {agreed:,.0f} agreements, neither had recovered the truth."
        ]
    )
    shares = side_by_side(table, "agree", "pair")[table["pair"].unique()]
    widgets.chart(charts.grid_figure(shares, ".0%"), alt="Agreement between algorithms")


def finding_k(results: Results) -> None:
    if not results.design.search_k:
        st.info("These runs were given the true k. Turn on “Also search for k”, then simulate.")
        return
    accuracy = questions.k_accuracy(results)
    text.lines([findings.k_finding(results)])
    widgets.chart(charts.k_figure(accuracy), alt="How often each rule finds the true k")
    st.caption(
        "After Figure 13. DBI chooses among the true k and three to either side; evidence from 1 "
        "to at least twice the true k. Below: how often each is right, cell by cell."
    )
    right = side_by_side(accuracy, "right", "rule")
    widgets.chart(charts.grid_figure(right, ".0%"), alt="How often k is right in each cell")
    st.subheader("One data set (after Figure 14)")
    with st.container(horizontal=True):
        done = results.data_sets
        cell = widgets.kept(st.selectbox, "Cell", "lab:cell", None, done["cell"].unique())
        numbers = (done["replicate"][done["cell"] == cell] + 1).tolist()
        number = widgets.kept(st.selectbox, "Data set", "lab:data set", None, numbers)
    widgets.chart(charts.dbi_figure(results, cell, number - 1), alt="DBI against k")


VIEWS = {
    "Recovery": recovery,
    "Conditions": conditions,
    "Agreement": agreement,
    "Finding k": finding_k,
}


def footer(results: Results) -> None:
    st.caption(text.md(findings.extent(results)))

    def archive() -> bytes:
        summary = {"summary.md": findings.markdown(results).encode()}
        return zip_bytes(csv_files(questions.tables(results)) | summary)

    widgets.download("Download the tables", archive, "simulation.zip")
