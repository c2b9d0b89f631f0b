"""Tune: fit and agreement on one level as k and theta move."""

import streamlit as st

from analytics.charts import tuning
from analytics.export.tables import variables_table
from analytics.strategies.review import same, solutions_at, title
from analytics.strategies.sweep import at_theta, rock_reach
from analytics.study import Override, findings, force, override
from analytics.study.analysis import cluster_sizes, level_settings
from analytics.study.rules import with_rule
from analytics.ui import analysis, session, text, widgets
from analytics.ui.recipe import settings as recipe_settings
from analytics.wording import level_words

SEARCH = "search"
THETAS = [SEARCH, *(f"{n / 20:.2f}" for n in range(1, 20))]
RULES = {"evidence": "Evidence", "dbi": "Dissertation's"}

st.title("Tune")
study = analysis.require_study()
lead = st.container()
level_side, sliders, rule_side = st.columns([1, 2.6, 1.3], gap="medium")
with level_side:
    level = widgets.level_picker(study)
with lead:
    text.finding(findings.level_finding(study, level))
    text.lines([*findings.passed_over_finding(study, level), *study.notes], quiet=True)
swept, settings = study.fits.get(level), level_settings(study, level)
has_rock = swept and swept.center is None and "rock" in settings.algorithms
saved = SEARCH if swept is None or swept.theta is None else f"{swept.theta:.2f}"
slider = f"theta:{level}:{saved}"
in_use = study.clustered[level].solution if level in study.clustered else None


def use(choice: Override | None) -> None:
    did = f"Change the clusters of {level_words(level)}"
    session.edit_study(did, lambda latest: override(latest, level, choice))
    session.remember(slider, saved)  # the preview is over, and must not return with this theta
    st.rerun()


def rule_picker() -> None:
    widgets.bound(
        rule_side.segmented_control,
        "Rule for all levels",
        study.settings.rule,
        lambda rule: st.session_state.update(rule=rule),
        options=RULES,
        required=True,
        format_func=RULES.__getitem__,
        disabled=study.scored,
        help="Evidence picks k, then DBI and agreement pick the solution. The dissertation's rule "
        "takes the lowest DBI, at any k, that two algorithms agree on; it tends to a higher k.",
    )
    # The wish is taken out first, so that the rerun which Cancel causes does not find it again.
    if rule := st.session_state.pop("rule", None):
        with widgets.working("Applying the rule") as progress:
            session.edit(
                "Change the rule",
                lambda latest: latest.with_study(
                    with_rule(latest.study or study, rule, progress)
                ).with_settings(rule=rule),
            )
        st.rerun()


@st.fragment
def tuner() -> None:
    assert swept
    ks = sorted({s.k for s in swept.solutions})
    k_side, theta_side = sliders.columns(2, gap="medium")
    k = ks[0]
    if len(ks) > 1:
        first = in_use.k if in_use else k
        k = widgets.kept(k_side.select_slider, "Clusters, k", f"k:{level}", first, ks)
    picked = widgets.kept(
        theta_side.select_slider,
        "ROCK's theta",
        slider,
        saved,
        sorted({*THETAS, saved}, key=lambda theta: (theta != SEARCH, theta)),
        disabled=not has_rock,
        help="How alike two attempts must be to count as neighbours. With “search”, each k takes "
        "the highest theta that reaches it.",
    )
    theta = swept.theta if picked == saved else None if picked == SEARCH else float(picked)
    fit = session.memo("tuned", (swept, theta), lambda: at_theta(swept, theta, settings))

    if picked != saved:
        st.caption(
            f"A preview at theta “{picked}”. The other pages and the exports show this level at "
            f"“{saved}” until you use ROCK here."
        )
    marks = {"In use": in_use} if in_use else {}
    if fit.chosen and (ruled := fit.solution(*fit.chosen)) and not same(ruled, in_use):
        marks["The rule's pick"] = ruled
    curves, matrix = st.columns([3, 2])
    with curves:
        widgets.chart(tuning.dbi_figure(fit, k, marks), "dbi", "DBI by k for each algorithm")
    with matrix:
        widgets.chart(tuning.kappa_figure(fit, k), "kappa", "Kappa matrix")
    shown = in_use if in_use and same(in_use, fit.solution(in_use.algorithm, k)) else None
    text.lines([findings.agreement_finding(fit, k, settings.min_kappa, shown)])
    weighed, sized = st.columns([2, 3])
    with weighed:
        widgets.chart(tuning.evidence_figure(swept), "evidence", "Evidence by k")
    if study.scored:
        return
    with sized:
        st.caption("Training attempts in each cluster, with their students in brackets")
        st.html(tuning.sizes_html(cluster_sizes(study, fit, k)))
    with st.container(horizontal=True):
        for solution in solutions_at(fit, k):
            label = f"Use {title(solution.algorithm)} at k = {k}"
            if st.button(label, f"use:{solution.algorithm}", disabled=same(solution, in_use)):
                use(Override(solution.algorithm, k, solution.theta))
        if in_use and st.button("Leave unclustered", type="tertiary"):
            use(Override())
        if level in study.overrides and st.button("Back to the rule", type="tertiary"):
            use(None)
    text.lines(fit.notes, quiet=True)


rule_picker()
if swept and swept.swept and swept.solutions:
    tuner()
    if folded := widgets.folded("Variables on this level"):
        with folded:
            variables = variables_table(study)
            widgets.table(variables[variables["level"] == level].drop(columns="level"))
    if has_rock and (folded := widgets.folded("Where ROCK reaches k")):
        with folded:
            st.caption("The clusters left at each theta; shaded where that is exactly k.")
            widgets.chart(tuning.reach_figure(rock_reach(swept, settings)))
elif swept and swept.status == "skipped" and level not in study.forced and not study.scored:
    st.caption("You can lift the size limits for this level. Treat what comes out with care.")
    if st.button("Cluster it anyway"):
        session.edit_study(f"Cluster {level_words(level)}", lambda latest: force(latest, level))
        st.rerun()
if level in study.forced and not study.scored:
    lead.warning("You lifted the size limits for this level. Treat its clusters with care.")
    if lead.button("Put the size limits back"):
        did = f"Limit {level_words(level)}"
        session.edit_study(did, lambda latest: force(latest, level, lifted=False))
        st.rerun()
if not study.scored and (folded := widgets.folded("Settings for all levels")):
    with folded:
        recipe_settings.form()
