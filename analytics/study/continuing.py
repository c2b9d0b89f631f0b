"""A study that goes on: a later export is added, and what was learned and named stays."""

from dataclasses import replace

import numpy as np
import pandas as pd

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
    table = study.attempts.table.assign(new=_news(like, study, known))
    study = replace(study, attempts=replace(study.attempts, table=table))
    if not _same_method(like, study):
        return study
    # The earlier strategies are learned from, so none of their students may be held out now.
    students, before = study.attempts.students.index, like.attempts.students.index
    held = students[
        students.isin(like.holdout) | (students.isin(study.holdout) & ~students.isin(before))
    ]
    return replace(study, holdout=tuple(sorted(held)))


def _news(like: Study, study: Study, known: np.ndarray) -> np.ndarray:
    """1 for an attempt since last time, 0 for an earlier one; NaN where there is no last time.

    Each class has its own last time: an export in which it did not go on leaves its marks alone.
    """
    table, place = study.attempts.table, pd.Series(np.arange(len(known)))
    last_known = place.where(known).groupby(table["student"], observed=True).transform("max")
    went_on, later = place > last_known, ~(place <= last_known)
    classes = study.attempts.students.get("group", pd.Series(dtype=str))
    own_class = classes.reindex(table["student"]).fillna("").to_numpy()
    # A newcomer who is on no class list yet goes with the export that brought them.
    has_news = went_on.groupby(own_class).transform("any") | (went_on.any() & (own_class == ""))
    keys = attempt_keys(like.attempts, STRATEGIES)
    before = pd.Series(like.attempts.table.reindex(columns=["new"])["new"].to_numpy(float), keys)
    kept = before.reindex(attempt_keys(study.attempts, STRATEGIES)).to_numpy()
    return np.where(has_news, later, kept)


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
