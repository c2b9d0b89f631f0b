"""A study as plain tables."""

from collections import Counter

import numpy as np
import pandas as pd

from analytics import registry
from analytics.strategies.choosing import passed_over
from analytics.strategies.cohort import Cohort
from analytics.strategies.help import level_results, needs_help
from analytics.strategies.review import agreement_rows, same, title
from analytics.strategies.transitions import flow_table, paths
from analytics.study import Study, cohort_fit, strategies
from analytics.study.agreement import confirmation
from analytics.study.results import Result
from analytics.teaching import standing

ASSIGNMENT_COLUMNS = ["student", "level", "attempt", "cluster", "label", "outcome", "holdout"]


def study_tables(study: Study, group: str | None = None) -> dict[str, pd.DataFrame]:
    """Every table, by file name. Each further analysis adds its own, unless it is stale.

    Parameters
    ----------
    study : any study. Pass it through `with_codes` first to hide ids.
    group : a class. The tables about students then hold it alone. Those about levels and clusters
        describe the whole study and name nobody, and the further analyses are left out.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import SAMPLES
    >>> study = pl.open_study(SAMPLES["beanstalk"].analyzed)  # simulated
    >>> pl.study_tables(study, "Class 1")["students"]["group"].unique().tolist()
    ['Class 1']
    """
    if group is not None:
        return _main_tables(study, study.cohort.in_group(group))
    tables = _main_tables(study, study.cohort) if study.levels else {}
    listed = results_table(study)
    for result, suffix in _suffixes(study).items():
        own = {} if study.stale(result) else registry.analysis(result.kind).tables(result.value)
        tables |= {name + suffix: table for name, table in own.items()}
    return tables | ({"results": listed} if study.results or study.pending else {})


def _suffixes(study: Study) -> dict[Result, str]:
    """A kind's latest result has the plain table names, and earlier ones _2, _3 and so on."""
    seen, found = Counter[str](), {}
    for result in study.results[::-1]:
        seen[result.kind] += 1
        found[result] = f"_{seen[result.kind]}" * (seen[result.kind] > 1)
    return {result: found[result] for result in study.results}


def results_table(study: Study) -> pd.DataFrame:
    """What the study holds. `stale` says what has changed since each result was made."""
    rows = [("main", study.title, study.simulated, ", ".join(study.stale()), "")] * bool(
        study.levels
    )
    for result, suffix in _suffixes(study).items():
        stale = ", ".join(study.stale(result))
        tables = "left out" if stale else f"{result.kind}*{suffix}"
        rows.append((result.kind, result.name, result.simulated, stale, tables))
    return pd.DataFrame(rows, columns=["kind", "name", "simulated", "stale", "tables"])


def _main_tables(study: Study, cohort: Cohort) -> dict[str, pd.DataFrame]:
    profiles = [profile.table() for profile in study.profiles.values()]
    no_profiles = pd.DataFrame(columns=["level", "cluster", "variable", "rate", "level_rate"])
    return {
        "assignments": assignments_table(cohort),
        "students": students_table(study, cohort),
        "levels": levels_table(study),
        "variables": variables_table(study),
        "clusters": study.clusters.drop(columns="distinct").reset_index(),
        "fits": fits_table(study),
        "evidence": evidence_table(study),
        "agreement": agreement_rows(list(study.fits.values())),
        "confirmation": confirmation(study),
        "profiles": pd.concat(profiles, ignore_index=True) if profiles else no_profiles,
        "transitions": flow_table(paths(cohort)),
        "holdout": cohort_fit(study),
        "needs_help": needs_help(cohort),
        "class_fits": strategies.class_fits_table(study),
        "class_probabilities": class_probabilities(study, cohort),
        **_strategy_tables(study, cohort),
    }


def _strategy_tables(study: Study, cohort: Cohort) -> dict[str, pd.DataFrame]:
    tables = {
        "strategies": study.strategy_table.reset_index(),
        "strategy_moves": strategies.moves_table(study),
        "strategy_fits": strategies.fits_table(study),
    }
    if (members := study.strategies.members) is None:
        return tables
    rates = study.strategy_profile.table().drop(columns="level")
    tables |= {
        "standing": standing(cohort).reset_index(),
        "strategy_profiles": rates.rename(
            columns={"cluster": "strategy", "level_rate": "usual_rate"}
        ),
        "strategy_probabilities": _probabilities(
            cohort.attempts, members.chances[cohort.attempts.index], "strategy"
        ),
        "strategy_associations": strategies.associations_table(study),
        "strategy_scores": strategies.scores_table(study),
        "strategy_clusters": strategies.cover_table(study),
        "strategy_transitions": flow_table(paths(cohort, by="strategy")).drop(
            columns=["from_cluster", "to_cluster"]
        ),
    }
    if (study.attempts.table["attempt"] > 1).any():
        tables["strategy_retries"] = strategies.moves_table(study, retries=True)
    return tables


def _probabilities(attempts: pd.DataFrame, chances: np.ndarray, noun: str) -> pd.DataFrame:
    columns = {f"{noun}_{j}": own.astype(float).round(3) for j, own in enumerate(chances.T, 1)}
    return attempts[["student", "level", "attempt"]].assign(**columns)


def class_probabilities(study: Study, cohort: Cohort) -> pd.DataFrame:
    """Each attempt's probability of each latent class, at its level's k in use."""
    found = {level: c.chances for level, c in study.clustered.items() if c.chances is not None}
    width = max((chances.shape[1] for chances in found.values()), default=0)
    table = np.full((len(study.assignments), width), np.nan, np.float16)
    for level, chances in found.items():
        table[study.attempts.rows[level], : chances.shape[1]] = chances
    known = cohort.attempts[~np.isnan(table[cohort.attempts.index]).all(axis=1)]
    return _probabilities(known, table[known.index], "class")


def _groups(cohort: Cohort) -> pd.Series:
    return cohort.students.get("group", pd.Series(index=cohort.students.index, dtype="str"))


def assignments_table(cohort: Cohort) -> pd.DataFrame:
    attempts = cohort.attempts
    table = attempts[[*ASSIGNMENT_COLUMNS, "own_label", "misfit"]].astype({"outcome": "Int8"})
    table["group"] = _groups(cohort).reindex(attempts["student"]).array
    return table.join(attempts[["band", "strategy", "strategy_p", "so_far", "so_far_p"]])


def students_table(study: Study, cohort: Cohort) -> pd.DataFrame:
    """Each student's class, totals, latest strategy and kept columns."""
    by_student = level_results(cohort).groupby("student", observed=True)
    latest = cohort.attempts.drop_duplicates("student", keep="last").set_index("student")
    totals = {
        "group": _groups(cohort),
        "holdout": cohort.students.index.isin(study.holdout),
        "attempts": cohort.attempts.groupby("student", observed=True).size(),
        "levels_played": by_student.size(),
        "levels_solved": by_student["solved"].sum(min_count=1).astype("Int64"),
        "strategy": latest["strategy"],
        "strategy_p": latest["strategy_p"],
    }
    table = pd.DataFrame(totals, cohort.students.index).rename_axis("student").reset_index()
    kept = cohort.students.drop(columns="group", errors="ignore").reset_index(drop=True)
    return table.join(kept, suffixes=("", " (from the log)"))


def variables_table(study: Study) -> pd.DataFrame:
    """Each level's variables, with the family of those in use and the reason for each other."""
    rows: list[tuple[str | None, ...]] = []
    for level, fit in study.fits.items():
        for family in fit.families:
            rows += [
                (level, fit.variables[j], family.name, family.kind, None) for j in family.columns
            ]
        rows += [(level, name, None, None, reason) for name, reason in fit.dropped.items()]
    return pd.DataFrame(rows, columns=["level", "variable", "family", "kind", "left_out"])


def evidence_table(study: Study) -> pd.DataFrame:
    rows = [(level, *pair) for level, fit in study.fits.items() for pair in fit.evidence]
    return pd.DataFrame(rows, columns=["level", "k", "log_evidence"])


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
        reasons = passed_over(fit, study.settings)
        for s in fit.solutions if fit.swept else ():
            sizes = np.bincount(s.labels, fit.weights).astype(int)
            figures = (s.theta, s.dbi, len(sizes), sizes.min(), same(s, used))
            more = (" ".join(map(str, sizes)), reasons.get((s.algorithm, s.k)))
            rows.append((level, s.algorithm, s.k, *figures, *more))
    columns = ["level", "algorithm", "k", "theta", "dbi", "clusters", "smallest", "chosen"]
    return pd.DataFrame(rows, columns=[*columns, "sizes", "passed_over"])
