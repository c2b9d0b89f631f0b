"""Figures are built without Plotly's checks, so here each one goes through them."""

import plotly.graph_objects as go

from analytics.charts import agreement, profiles, students, tuning, validation
from analytics.charts.transition_map import map_figure
from analytics.clustering.som_map import som_map
from analytics.export.figures import study_figures
from analytics.strategies import review, transitions
from analytics.strategies.help import student_story
from analytics.strategies.sweep import rock_reach
from analytics.study.criteria import criterion_table


def test_every_figure_is_valid_and_has_data(sample):
    fit, used, cohort = sample.fits["2-9"], sample.clustered["2-9"].solution, sample.cohort
    grid = som_map(fit.patterns, fit.weights, used.labels)
    window = transitions.readable_map(transitions.paths(cohort), 10, 20)
    figures = [
        *(draw() for draw in study_figures(sample).values()),
        map_figure(window, selected=3, follow=["Sim_001"]),
        tuning.dbi_figure(fit, 3, {"In use": used}),
        tuning.kappa_figure(fit, 3),
        tuning.evidence_figure(fit),
        tuning.reach_figure(rock_reach(fit, sample.settings)),
        agreement.kappa_curves(review.with_pairs(review.agreement_rows([fit])), 3, 0.8),
        agreement.k_flow_figure(review.moves_with_k(fit, "som")),
        agreement.silhouette_figure(review.silhouettes(fit, used)),
        agreement.som_figure(grid.hits, grid.u_matrix, grid.clusters),
        validation.criterion_figure(criterion_table(sample, "2-9", "Posttest"), "Posttest", False),
        profiles.profile_figure(sample.profiles["2-9"], 1),
        students.grid_figure(cohort, ["Sim_001", "Sim_002"]),
        students.path_figure(cohort, student_story(cohort, sample.attempts, "Sim_001")),
    ]
    for figure in figures:
        assert go.Figure(figure.to_dict()).data


def test_a_level_like_10_1_is_never_a_date(small):
    axis = study_figures(small)["map"]().layout.xaxis
    assert (axis.type, tuple(axis.ticktext)) == ("linear", ("1-1", "1-2", "1-10"))


def test_the_grid_of_a_very_long_game_shows_its_last_levels(small, monkeypatch):
    monkeypatch.setattr(students, "MOST_LEVELS", 2)
    axis = students.grid_figure(small.cohort, ["s000", "s001"]).layout.xaxis
    assert (list(axis.ticktext), axis.title.text) == (["1-2", "1-10"], "The last 2 of 3 levels")
