"""Changing a study's rule for k. Both rules read the same sweep, so no level is swept again."""

from dataclasses import replace

from analytics.errors import InputError
from analytics.strategies.choosing import decide
from analytics.study.analysis import override
from analytics.study.model import Study
from analytics.tasks import Progress


def with_rule(study: Study, rule: str, progress: Progress | None = None) -> Study:
    """Return the study as if it had been analyzed with `rule`. Overrides stay."""
    if study.scored:
        raise InputError("A scored study's clusters are frozen. Change the original study instead.")
    settings = replace(study.settings, rule=rule)
    fits = {level: decide(fit, settings) for level, fit in study.fits.items()}
    moved = [
        level
        for level, fit in fits.items()
        if fit.chosen != study.fits[level].chosen and level not in study.overrides
    ]
    changed = replace(study, settings=settings, fits=fits)
    for done, level in enumerate(moved, 1):
        changed = override(changed, level, None)
        if progress:
            progress(done, len(moved))
    return changed
