"""Agreement: how far the algorithms agree, on one level and on all."""

from itertools import combinations

import streamlit as st

from analytics.charts import agreement as charts
from analytics.clustering.som_map import som_map
from analytics.export.figures import agreement_glance
from analytics.export.files import csv_bytes
from analytics.export.tables import levels_shown
from analytics.strategies import review
from analytics.study import findings
from analytics.study.agreement import confirmation, confirmation_finding, disputed, disputed_finding
from analytics.theme import heatmap
from analytics.ui import analysis, session, text, widgets

st.title("Agreement")
study = analysis.require_study()
lead = st.container()
level_side, k_side = st.columns([1, 3])
with level_side:
    level = widgets.level_picker(study)
fit, least = study.fits.get(level), study.settings.min_kappa
names = ["By k", "Cross-table", "In dispute", "As k rises", "Silhouette", "SOM map", "All levels"]

if not fit or not fit.swept or not fit.solutions:
    with lead:
        text.finding(findings.level_finding(study, level))
    everything = st.container()
else:
    ks = sorted({s.k for s in fit.solutions})
    in_use = study.clustered[level].solution if level in study.clustered else None
    k = ks[0]
    if len(ks) > 1:
        first = in_use.k if in_use else k
        k = widgets.kept(k_side.select_slider, "Clusters, k", f"k:{level}", first, ks)
    with lead:
        text.finding(findings.agreement_finding(fit, k, least, in_use))
        if not in_use:
            text.lines([findings.level_finding(study, level)])
    by_k, crossed, dispute, rising, shape, som, everything = st.tabs(
        names, key="view", on_change="rerun"
    )
    solutions = {review.title(s.algorithm): s for s in review.solutions_at(fit, k)}

    if by_k.open and fit.agreements:
        with by_k:
            pairs = review.with_pairs(review.agreement_rows([fit]))
            widgets.chart(charts.kappa_curves(pairs, k, least), alt="Kappa by k for each pair")
            st.caption("Dotted lines: the kappa that the same pair reaches on shuffled data.")
            at_k = pairs[pairs["k"] == k].drop(columns="level")
            widgets.table(at_k.rename(columns={"percent": "percent agree"}))
    if crossed.open and len(solutions) > 1:
        with crossed:
            options = {f"{a} and {b}": (a, b) for a, b in combinations(solutions, 2)}
            a, b = options[widgets.kept(st.selectbox, "Pair", "pair", options=options, width=300)]
            table = review.cross_table(fit, solutions[a], solutions[b])
            widgets.chart(heatmap(table, f"{b} cluster", f"{a} cluster"), alt="Cross-table")
    if dispute.open:
        with dispute:
            apart = session.memo("disputed", (study, level, k), lambda: disputed(study, level, k))
            text.lines([disputed_finding(study, level, apart)])
            if len(apart):
                titles = {solution.algorithm: name for name, solution in solutions.items()}
                shown = apart.drop(columns="level").rename(
                    columns={**titles, "did": "what was done"}
                )
                widgets.table(shown, wide=["what was done"])
                widgets.download("Download this list", lambda: csv_bytes(apart), "disputed.csv")
    for tab in (tab for tab in (rising, shape, som) if tab.open):
        with tab:
            usual = review.title(in_use.algorithm) if in_use else None
            name = widgets.kept(st.selectbox, "Algorithm", "algorithm", usual, solutions, width=300)
            solution = solutions[name]
            if tab is shape:
                widgets.chart(charts.silhouette_figure(review.silhouettes(fit, solution)))
            elif tab is som:
                grid = som_map(
                    fit.filled(fit.patterns), fit.weights, solution.labels, study.settings.seed
                )
                widgets.chart(charts.som_figure(grid.hits, grid.u_matrix, grid.clusters))
                st.caption("Circles count the attempts at each unit. Dark ground separates groups.")
            elif len(moves := review.moves_with_k(fit, solution.algorithm)):
                widgets.chart(charts.k_flow_figure(moves))
                st.caption("Real clusters split as k rises; attempts that regroup are a warning.")
            else:
                st.info("This algorithm has a solution at one k only.")

if getattr(everything, "open", True) is not False:
    with everything:
        behind = confirmation(study)
        text.lines([confirmation_finding(study)])
        if len(behind):
            widgets.chart(agreement_glance(study), alt="Kappa behind each level's solution")
            named = {
                n: behind[n].map(review.title, na_action="ignore") for n in ("algorithm", "closest")
            }
            headers = {
                "algorithm": "in use",
                "closest": "closest independent",
                "percent": "percent agree",
            }
            widgets.table(behind.assign(**named).rename(columns=headers))
        rest = levels_shown(study).query("status != 'clustered'")
        if len(rest):
            st.subheader("Levels without clusters")
            widgets.table(rest[["level", "status", "reason"]], wide=["reason"])
