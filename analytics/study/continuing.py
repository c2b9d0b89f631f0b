"""A study that goes on: a later export is added, and what was learned and named stays."""

from dataclasses import replace

import numpy as np

from analytics.lasting.finding import Earlier
from analytics.lasting.results import Strategies
from analytics.study.model import Study
from analytics.study.names import STRATEGIES, attempt_keys

STILL_THERE = 0.9
"""The share of a study's attempts that a log must hold to count as the same play, going on."""


def known_attempts(like: Study, study: Study) -> np.ndarray | None:
    """Which attempts of `study` were already in `like`; None unless it goes on from that."""
    if not like.levels or like.scored or like.recipe.filters != study.recipe.filters:
        return None
    old, new = (attempt_keys(own.attempts, STRATEGIES) for own in (like, study))
    known = np.isin(new, old)
    if known.sum() < STILL_THERE * len(old):
        return None
    if known.all():
        return known if "new" in like.attempts.table else None
    # Other rules make other attempts of the same play, and those are not news.
    same_rules = (like.recipe.attempts, like.recipe.roles.attempt, like.recipe.roles.level)
    rules = (study.recipe.attempts, study.recipe.roles.attempt, study.recipe.roles.level)
    return known if rules == same_rules else None


def with_news(like: Study, study: Study, known: np.ndarray) -> Study:
    """Mark the attempts that came with the latest export, and keep each student's side."""
    new = ~known
    if known.all():
        latest = attempt_keys(like.attempts, STRATEGIES)[like.attempts.table["new"].to_numpy()]
        new = np.isin(attempt_keys(study.attempts, STRATEGIES), latest)
    study = replace(
        study, attempts=replace(study.attempts, table=study.attempts.table.assign(new=new))
    )
    if not _same_method(like, study):
        return study
    # The earlier strategies are learned from, so none of their students may be held out now.
    students, before = study.attempts.students.index, like.attempts.students.index
    held = students[
        students.isin(like.holdout) | (students.isin(study.holdout) & ~students.isin(before))
    ]
    return replace(study, holdout=tuple(sorted(held)))


def earlier_strategies(like: Study, study: Study, known: np.ndarray | None) -> Earlier | None:
    if known is None or not like.strategies.k or not _same_method(like, study):
        return None
    if known.all() and not like.strategies.carried:
        return None
    return Earlier(like.strategies, known)


def _same_method(like: Study, study: Study) -> bool:
    ours, theirs = study.recipe, like.recipe
    same_coding = (ours.variables, ours.picks) == (theirs.variables, theirs.picks)
    return same_coding and study.settings == like.settings


def with_earlier_names(like: Study, study: Study) -> Study:
    """Call the carried strategies what they were called, by the user or by Playlens."""
    found: Strategies = study.strategies
    if not found.carried:
        return study
    earlier = zip(like.strategies.strategies, like.strategy_names, strict=True)
    own = list(found.strategies)
    for j, (old, computed) in enumerate(earlier):
        own[j] = replace(own[j], name=old.name, note=old.note, original=computed)
    study = replace(study, strategies=replace(found, strategies=tuple(own)))
    for number, strategy in enumerate(own, 1):
        if strategy.name or strategy.note:
            study = study.with_name(study.strategy_name(number))
    return study
