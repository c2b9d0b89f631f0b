"""A study's figures about the whole game."""

from collections.abc import Callable
from functools import partial

import plotly.graph_objects as go

from analytics.charts import strategies as charts
from analytics.charts.agreement import confirmation_figure
from analytics.charts.transition_map import map_figure, overview_figure
from analytics.charts.validation import holdout_figure
from analytics.strategies.callouts import callouts
from analytics.strategies.transitions import label_matrix, paths, readable_map
from analytics.study import Study, cohort_fit
from analytics.study.agreement import confirmation
from analytics.study.strategies import fits_table, moves_table
from analytics.theme import heatmap


def study_figures(study: Study) -> dict[str, Callable[[], go.Figure]]:
    """By file name, a function that draws each figure about the whole game."""
    if not study.levels:
        return {}
    walked = paths(study.cohort)
    figures: dict[str, Callable[[], go.Figure]] = {
        "map": lambda: map_figure(readable_map(walked), callouts(walked)),
        "overview": lambda: overview_figure(walked, callouts(walked)),
        "label_moves": lambda: heatmap(label_matrix(walked), "To", "From"),
    }
    if study.strategies.k:
        by = paths(study.cohort, by="strategy")
        figures = {
            "strategy_map": lambda: map_figure(readable_map(by), callouts(by)),
            "strategy_overview": lambda: overview_figure(by, callouts(by)),
            "strategy_moves": lambda: charts.moves_figure(moves_table(study), study.strategy_table),
            "strategy_network": lambda: charts.network_figure(
                moves_table(study), study.strategy_table
            ),
            "strategy_sequences": lambda: charts.sequences_figure(by),
            "strategy_fit": lambda: charts.fit_figure(fits_table(study), study.strategies.k),
            **figures,
        }
    if study.clustered:
        figures["holdout"] = lambda: holdout_figure(cohort_fit(study))
    if any(study.fits[level].agreements for level in study.clustered):
        figures["agreement"] = partial(agreement_glance, study)
    return figures


def agreement_glance(study: Study) -> go.Figure:
    return confirmation_figure(confirmation(study), study.settings.min_kappa)
