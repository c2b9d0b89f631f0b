"""The parts of the Strategies page. The map shows the card too."""

from functools import partial

import streamlit as st

from analytics.charts import strategies as charts
from analytics.charts.profiles import profile_figure
from analytics.export.files import csv_bytes
from analytics.lasting.describing import is_marked
from analytics.study import Study, strategies, with_strategies
from analytics.theme import strategy_colour
from analytics.ui import access, menu, naming, session, text, widgets
from analytics.wording import count, level_words

EVERYWHERE = "All levels"


def strategy_card(study: Study, strategy: int, level: str | None, key: str = "") -> None:
    """A strategy on one level, or with None on all. It names no student."""
    row, colour = study.strategy_table.loc[strategy], strategy_colour(strategy)
    text.titled("", row["name"], colour, f"· {row['trust']}")
    text.lines([row["note"]] * bool(row["note"]))
    shape, on = study.strategy_profile, level or study.showcase_level
    if level:
        shape = session.memo(
            "on level", (study, level), partial(strategies.level_profile, study, on)
        )
    examples = strategies.examples(study, strategy, on)
    if examples or not level:
        figure = profile_figure(shape, strategy, colour)
        widgets.chart(figure, f"strategy:{key}:{strategy}", f"What {text.md(row['name'])} does")
        text.lines([shape.sentence(strategy - 1) if level else row["summary"]])
    where = level_words(on)
    text.examples(
        f"Real attempts on {where}" if examples else f"Nobody used it on {where}.", examples
    )
    scores = session.memo("scores", study, partial(strategies.scores_table, study))
    facts = [
        *strategies.strategy_facts(study, strategy),
        *strategies.score_facts(scores, strategy),
        *(strategies.covered(study, strategy, on) if menu.researching() else ()),
        *strategies.trust_facts(study, strategy),
    ]
    text.lines(facts, quiet=True)


def cards(study: Study) -> None:
    first = EVERYWHERE if is_marked(study.strategy_profile).mean() > 0.5 else study.showcase_level
    options = [EVERYWHERE, *study.levels]
    level = widgets.kept(st.selectbox, "Show on level", "strategy level", first, options, width=260)
    with st.grid(2 if study.strategies.k in (2, 4) else 3, min_column_width=270, border=True):
        for strategy in study.cohort.strategy_order:
            with st.container():
                strategy_card(study, strategy, None if level == EVERYWHERE else level)
                naming.button(naming.strategy, strategy, study, strategy)
    st.caption(f"Grey ticks mark the rate among all attempts. {strategies.TRUST}")
    naming.finish(study)


def moves(study: Study) -> None:
    text.lines([strategies.moves_finding(study)])
    retries = (study.attempts.table["attempt"] > 1).any() and widgets.kept(
        st.toggle, "From one try to the next on the same level", "retries", False
    )
    table, named = strategies.moves_table(study, bool(retries)), study.strategy_table
    matrix, network = st.columns([3, 2])
    with matrix:
        widgets.chart(charts.moves_figure(table, named), alt="The chance of each move")
        st.caption("The chance of each move, with its likely range (a 95% interval over students).")
    with network:
        stays = table.loc[table["from_strategy"] == table["to_strategy"], "probability"]
        figure = charts.network_figure(table, named.assign(stay=stays.to_numpy()))
        widgets.chart(figure, alt="The moves as a network")
    stay = named[["name", "expected_stay", "stay_low", "stay_high"]].copy()
    stay.iloc[:, 1:] = stay.iloc[:, 1:].where(stay.iloc[:, 1:] <= strategies.LONGEST_STAY)
    widgets.table(stay.set_axis(["strategy", "expected stay in levels", "low", "high"], axis=1))
    if stay.isna().any(axis=None):
        st.caption(f"An empty cell is over {strategies.LONGEST_STAY:,} levels.")


def associations(study: Study) -> None:
    text.lines(strategies.association_sentences(study))
    st.caption(strategies.ASSOCIATIONS)
    table, named = strategies.associations_table(study), study.strategy_table
    if table.empty:
        return
    options = dict.fromkeys(table.sort_values("p_corrected", kind="stable")["covariate"])
    picked = widgets.kept(st.selectbox, "Moves by", "covariate", options=options, width=340)
    own = table[table["covariate"] == picked].drop(columns="covariate")
    shown = own.nsmallest(20, "p").sort_index()
    widgets.chart(charts.associations_figure(shown, named, strategies.ALPHA), alt="Odds ratios")
    ends = {end: own[end].map(named["name"]) for end in ("from_strategy", "to_strategy")}
    widgets.table(own.assign(**ends), percent=["chance_without", "chance_with"])


@st.fragment
def chooser(study: Study) -> None:
    """The fit by k, a look at another k's strategies, and the button that uses them."""
    found, fits = study.strategies, strategies.fits_table(study)
    text.lines([found.reason] * bool(found.k))
    used, most = found.k or 1, max(study.settings.max_strategies, len(fits), 2)
    k = widgets.kept(
        st.select_slider, "Strategies, k", f"strategies:{used}", used, range(1, most + 1), width=480
    )
    if len(fits):
        widgets.chart(charts.fit_figure(fits, k), "fit", "Fit by the number of strategies")
    if 1 < k <= len(fits):
        text.lines([f"The rule's verdict on k = {k}: {found.fits[k - 1].verdict}."])
        preview = session.memo(f"preview {k}", study, partial(strategies.previewed, study, k))
        widgets.table(preview, percent=["share", "stay"], wide=["strategy"])
    elif k > 1:
        text.lines([f"The rule stopped before k = {k}. Using it fits it first."])
    if study.scored or access.read_only():
        return
    with st.container(horizontal=True):
        label = f"Use {count(k, 'strategy', 'strategies')}" if k > 1 else "Use no strategies"
        wanted = k if st.button(label, disabled=k == used) else None
        if study.settings.strategies and st.button("Back to the rule", type="tertiary"):
            wanted = 0
    if wanted is not None:
        with st.spinner("Fitting strategies"):
            session.edit(
                "Change the number of strategies",
                lambda latest: latest.with_study(
                    with_strategies(latest.study or study, wanted)
                ).with_settings(strategies=wanted),
            )
        st.rerun()


def journal(study: Study) -> None:
    st.code(strategies.methods_paragraph(study), None, wrap_lines=True)
    fits = strategies.fits_table(study)
    if len(fits):
        st.subheader("Strategies, by k")
        widgets.table(fits.drop(columns="attempts"))
        widgets.download("Download", partial(csv_bytes, fits), "strategy_fits.csv", key="fits")
    classes = strategies.class_fits_table(study)
    if len(classes):
        st.subheader("Latent classes on one level, by k")
        with st.container(width=260):
            level = widgets.level_picker(study)
        widgets.table(classes[classes["level"] == level].drop(columns="level"))
        widgets.download("Download all levels", partial(csv_bytes, classes), "class_fits.csv")
    st.caption("Each attempt's membership probabilities are among the tables on the Export page.")
