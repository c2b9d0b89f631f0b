"""A study as plain tables."""

from importlib import import_module

import numpy as np
import pandas as pd

from analytics.strategies.help import needs_help
from analytics.strategies.review import agreement_rows, same, title
from analytics.strategies.transitions import flow_table, paths
from analytics.study import Study, cohort_fit

ASSIGNMENT_COLUMNS = ["student", "level", "attempt", "cluster", "label", "outcome", "holdout"]


def study_tables(study: Study) -> dict[str, pd.DataFrame]:
    """Every table, by file name. Each kind of evidence adds those of `export/<name>.py`."""
    tables = _main_tables(study) if study.levels else {}
    for name, result in study.evidence.items():
        tables |= import_module(f"{__package__}.{name}").tables(result)
    return tables


def _main_tables(study: Study) -> dict[str, pd.DataFrame]:
    profiles = [profile.table() for profile in study.profiles.values()]
    no_profiles = pd.DataFrame(columns=["level", "cluster", "variable", "rate", "level_rate"])
    assignments = study.assignments[[*ASSIGNMENT_COLUMNS, "own_label", "misfit"]]
    return {
        "assignments": assignments.astype({"outcome": "Int8"}),
        "levels": levels_table(study),
        "clusters": study.clusters.drop(columns="distinct").reset_index(),
        "fits": fits_table(study),
        "agreement": agreement_rows(list(study.fits.values())),
        "profiles": pd.concat(profiles, ignore_index=True) if profiles else no_profiles,
        "transitions": flow_table(paths(study.cohort)),
        "holdout": cohort_fit(study),
        "needs_help": needs_help(study.cohort),
    }


def levels_table(study: Study) -> pd.DataFrame:
    rows = []
    for level in study.levels:
        fit, found = study.fits.get(level), study.clustered.get(level)
        used = found.solution if found else None
        solution = (used.algorithm, used.k, used.theta, used.dbi) if used else (None,) * 4
        sizes = (fit.n_attempts, fit.n_students, len(fit.variables)) if fit else (None,) * 3
        null = fit.null.p_value if fit and fit.null else None
        rows.append((level, *study.status(level), *solution, null, *sizes))
    counts = ["training_attempts", "training_students", "variables"]
    columns = ["level", "status", "reason", "algorithm", "k", "theta", "dbi", "shuffle_p", *counts]
    table = pd.DataFrame(rows, columns=columns)
    whole = dict.fromkeys(["k", *counts], "Int64")
    return table.astype(whole | dict.fromkeys(["theta", "dbi", "shuffle_p"], "float"))


def levels_shown(study: Study) -> pd.DataFrame:
    """`levels_table` for reading: only a level without clusters needs its reason."""
    table = levels_table(study).drop(columns=["training_students", "theta"])
    reason = table.pop("reason").mask(table["status"] == "clustered", "")
    return table.assign(algorithm=table["algorithm"].map(title, na_action="ignore"), reason=reason)


def fits_table(study: Study) -> pd.DataFrame:
    rows = []
    for level, fit in study.fits.items():
        used = study.clustered[level].solution if level in study.clustered else None
        for s in fit.solutions:
            sizes = np.bincount(s.labels, fit.weights).astype(int)
            chosen = same(s, used)
            rows.append((level, s.algorithm, s.k, s.theta, s.dbi, len(sizes), sizes.min(), chosen))
    columns = ["level", "algorithm", "k", "theta", "dbi", "clusters", "smallest", "chosen"]
    return pd.DataFrame(rows, columns=columns)
