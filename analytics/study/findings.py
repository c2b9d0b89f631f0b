"""The sentence that each page and report section leads with."""

from collections import Counter

import numpy as np

from analytics.strategies.choosing import independent
from analytics.strategies.cohort import Cohort
from analytics.strategies.labels import NO_OUTCOME
from analytics.strategies.results import LevelFit, Solution
from analytics.strategies.review import solutions_at, title
from analytics.strategies.transitions import Paths
from analytics.study.model import Study
from analytics.wording import count, level_words, listing

TRUST = (
    "A solid cluster came out again with other students and other methods. A tentative one passed "
    "some of those checks, and a weak one may be chance."
)
_PLAIN = {
    "no clear clusters": "It has no clear clusters: attempts differ no more than by chance.",
    "no agreement": "The methods did not agree on any way to group its attempts.",
    "not clustered": "It was left unclustered by choice.",
}
_STATUS = {
    "skipped": "with too few students, attempts or variables",
    "no clear clusters": "with no clear clusters",
    "no agreement": "on which the methods disagree",
    "not clustered": "left unclustered by choice",
}


def study_finding(study: Study) -> str:
    """What was analyzed, and how much of it has clusters. It uses no technical word."""
    attempts, levels = study.attempts, count(len(study.levels), "level")
    made = (
        f"{count(len(attempts.students), 'student')} made "
        f"{count(len(attempts.table), 'attempt')} on {levels}."
    )
    statuses = Counter(study.status(level)[0] for level in study.levels)
    rest = listing(
        f"{statuses[status]:,} {words}" for status, words in _STATUS.items() if statuses[status]
    )
    if statuses["clustered"]:
        where = f" on {statuses['clustered']:,} of the levels, leaving {rest}" if rest else ""
        return f"{made} {count(len(study.clusters), 'cluster')} were found{where}."
    if len(attempts.students) < study.settings.min_students:
        why = f"a level needs at least {count(study.settings.min_students, 'student')}"
    else:
        busiest = max(study.levels, key=lambda level: len(attempts.rows[level]))
        why = f"{rest}. On the most played level, {busiest}: {why_not(study, busiest).rstrip('.')}"
    return f"{made} Nothing is clustered: {why}. Each attempt is labelled by itself instead."


def why_not(study: Study, level: str) -> str:
    """Why a level has no clusters, for a teacher."""
    status, reason = study.status(level)
    return _PLAIN.get(status, reason)


def solution_name(solution: Solution) -> str:
    theta = "" if solution.theta is None else f", theta {solution.theta:.2f}"
    return f"{title(solution.algorithm)} at k = {solution.k}{theta}"


def level_finding(study: Study, level: str) -> str:
    """Which solution a level uses and why, for a researcher."""
    status, reason = study.status(level)
    if level not in study.clustered:
        return f"{level_words(level, opening=True)}: {status}. {reason}"
    solution = study.clustered[level].solution
    if level in study.overrides:
        choice = f"{solution_name(solution)} (DBI {solution.dbi:.2f})"
        return f"{level_words(level, opening=True)} uses your choice: {choice}."
    return f"{level_words(level, opening=True)}: {reason}"


def agreement_finding(fit: LevelFit, k: int, least: float) -> str:
    pairs = [pair for pair in fit.agreements if pair.k == k and not np.isnan(pair.kappa)]
    if not pairs:
        found = listing(title(solution.algorithm) for solution in solutions_at(fit, k))
        return f"At k = {k} there is nothing to compare: " + (
            f"only {found} has a solution." if found else "no algorithm has a solution."
        )
    best = max(pairs, key=lambda pair: (independent(pair.first, pair.second), pair.kappa))
    alike = any(not independent(pair.first, pair.second) for pair in pairs)
    unlike = "Of the independent ones, " * (alike and len(pairs) > 1)
    agreeing = sum(pair.kappa >= least for pair in pairs)
    text = (
        f"At k = {k}, {agreeing} of {count(len(pairs), 'pair')} of algorithms reach kappa "
        f"{least:.2f}. {unlike}{title(best.first)} and {title(best.second)} agree most: kappa "
        f"{best.kappa:.2f}, with {best.percent:.0f}% of attempts in matching clusters."
    )
    if not np.isnan(best.shuffled_kappa):
        text += f" On shuffled data they reach {best.shuffled_kappa:.2f}."
    return text


def profiles_finding(study: Study, level: str) -> str:
    if level not in study.clustered:
        return f"{level_words(level, opening=True)} is not clustered. {why_not(study, level)}"
    clusters = study.clusters.loc[level]
    clusters = clusters[clusters["attempts"] > 0]
    if clusters.empty:
        return f"No attempt on {level_words(level)} fits any of its clusters."
    largest = clusters.loc[clusters["attempts"].idxmax()]
    return (
        f"Students played level {level} in {count(len(clusters), 'way')}. The commonest, with "
        f"{largest['attempts'] / len(study.attempts.rows[level]):.0%} of attempts, is "
        f"“{largest['name']}” ({largest['label']})."
    )


def cluster_facts(cohort: Cohort, level: str, cluster: int) -> str:
    """A cluster's size and success, in the whole study."""
    row = cohort.clusters.loc[level, cluster]
    if not row["attempts"]:
        return "Nobody in this cohort played this way."
    size = f"{count(row['attempts'], 'attempt')} by {count(row['students'], 'student')}"
    if np.isnan(row["solved"]):
        return f"{size}."
    return f"{size}; {row['solved']:.0%} solved ({row['low']:.0%} to {row['high']:.0%})."


def map_finding(paths: Paths) -> str:
    """The commonest label, and how its share changed from the start of the game to the end."""
    totals = paths.counts.sum()
    students = count(len(paths.cohort.students), "student")
    label = totals.idxmax()
    if label == NO_OUTCOME and totals[label] == totals.sum():
        levels = count(paths.steps["level"].nunique(), "level")
        return f"{students} played {levels}; the log has no outcomes."
    share = totals[label] / totals.sum()
    text = f"{share:.0%} of the {paths.which} attempts of {students} are “{label}”"
    thirds = paths.thirds
    if thirds.iloc[0].sum() < len(paths.cohort.students) * 2:
        return f"{text}."
    early, late = thirds[label] / thirds.sum(axis=1)
    return f"{text}: {early:.0%} in the first third of each student's play, {late:.0%} in the last."
