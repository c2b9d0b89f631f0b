"""Place a new cohort in a study's frozen strategies and clusters."""

from dataclasses import replace

import numpy as np

from analytics.coding import Attempts, code
from analytics.errors import InputError
from analytics.lasting.finding import scored
from analytics.lasting.results import Strategies
from analytics.logs import Log
from analytics.strategies.level_data import LevelData
from analytics.strategies.trust import place
from analytics.study.model import Study
from analytics.wording import listing


def score(study: Study, log: Log) -> Study:
    """Return a study of new students under another study's frozen clusters and strategies.

    Variables and levels are matched by name. Clusters and strategies keep the names, labels and
    trust that they have in `study`.

    Parameters
    ----------
    study : an analyzed study.
    log : the new students' log, read with `study.recipe`.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import SAMPLES
    >>> sample = SAMPLES["number_jumble"]  # simulated
    >>> study = pl.analyze(pl.read_log(sample.files, sample.recipe), holdout_share=0, k_max=4)
    >>> cohort = pl.score(study, pl.read_log(sample.files, study.recipe))
    >>> cohort.assignments["cluster"].equals(study.assignments["cluster"])
    True
    """
    attempts = code(log)
    shared = [level for level in study.clustered if level in attempts.rows]
    if not study.clustered and not study.strategies.k:
        raise InputError(
            "The study has no clusters or strategies to assign students to. Analyze the log itself."
        )
    known = study.levels if study.strategies.k else tuple(study.clustered)
    if not attempts.rows.keys() & set(known):
        raise InputError(
            f"The log has none of the study's levels to go by ({listing(known)}); "
            f"it has {listing(attempts.levels)}. Check that it comes from the same game."
        )
    new = Study(
        study.recipe,
        study.settings,
        attempts,
        holdout=tuple(attempts.table["student"].cat.categories),
        fits={level: fit for level, fit in study.fits.items() if level in attempts.rows},
        overrides={level: o for level, o in study.overrides.items() if level in attempts.rows},
        scored=True,
        sources=log.files,
        versions=study.versions,
        telling=study.telling,
        strategies=_frozen_strategies(study, attempts),
    )
    clustered = {}
    for level in filter(set(shared).__contains__, attempts.levels):
        data, frozen = LevelData.of(attempts, level), study.clustered[level]
        everyone = np.ones(len(data), bool)
        placed = place(study.fits[level], frozen.solution, data, everyone, study.settings.seed)
        shown = study.clusters.loc[level, ["name", "label"]].itertuples(index=False)
        clusters = (
            replace(own, original=(name, label))
            for own, (name, label) in zip(frozen.clusters, shown, strict=True)
        )
        clustered[level] = replace(placed, clusters=tuple(clusters))

    unseen = {
        "variables, which play no part": [
            name for name in attempts.columns if name not in study.attempts.columns
        ],
        "levels, which are not clustered": [n for n in attempts.levels if n not in study.fits],
    }
    notes = tuple(f"New {kind}: {listing(names)}." for kind, names in unseen.items() if names)
    return replace(new, clustered=clustered, notes=notes).with_names_in_use()


def _frozen_strategies(study: Study, attempts: Attempts) -> Strategies:
    shown = zip(study.strategies.strategies, study.strategy_table["name"], strict=True)
    named = tuple(replace(own, original=name) for own, name in shown)
    return scored(replace(study.strategies, strategies=named), attempts, study.telling)
