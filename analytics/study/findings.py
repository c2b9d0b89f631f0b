"""The sentence that each page and report section leads with."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from analytics import registry
from analytics.strategies.choosing import independent, passed_over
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
OUTDATED = (
    "These clusters passed only an earlier check, which could take noise for clusters. Analyze the "
    "study again before you rely on them."
)
_PLAIN = {
    "unconfirmed": "Only one method ran, so no other could confirm any groups.",
    "no clear clusters": "It has no clear clusters: attempts differ no more than by chance.",
    "no agreement": "The methods did not agree on any way to group its attempts.",
    "not clustered": "It was left unclustered by choice.",
}
_STATUS = {
    "skipped": "with too few students, attempts or variables",
    "no clear clusters": "with no clear clusters",
    "single choice": "grouped by a single choice",
    "unconfirmed": "with no second method to confirm them",
    "no agreement": "on which the methods disagree",
    "not clustered": "left unclustered by choice",
}


def out_of_date(changes: Sequence[str]) -> str:
    return f"These results are out of date: {listing(changes)} changed after they were made."


def cautions(study: Study) -> list[str]:
    """What anyone who gets a study's report or tables must be told first."""
    said = [OUTDATED] * study.outdated + [out_of_date(study.pending)] * bool(study.pending)
    for result in study.results:
        if changes := study.stale(result):
            title = f"{registry.analysis(result.kind).title} (“{result.name}”)"
            said.append(f"{title} is left out until it is run again: {listing(changes)} changed.")
    return said


def study_finding(study: Study) -> str:
    """What was analyzed, and how much of it has clusters. It uses no technical word."""
    attempts, levels = study.attempts, count(len(study.levels), "level")
    made = (
        f"{count(len(attempts.students), 'student')} made "
        f"{count(len(attempts.table), 'attempt')} on {levels}."
    )
    statuses = Counter(_status(study, level) for level in study.levels)
    rest = listing(
        f"{statuses[status]:,} {words}" for status, words in _STATUS.items() if statuses[status]
    )
    if study.strategies.k:
        made += f" They follow {study.strategies.k} strategies across levels."
    elif study.strategies.p_value <= 1:
        made += " No strategy lasts across levels."
    if statuses["clustered"]:
        where = f" on {statuses['clustered']:,} of the levels, leaving {rest}" if rest else ""
        clusters = count((study.clusters["trust"] != "").sum(), "cluster")
        if study.scored:
            return f"{made} They were placed in the original study's {clusters}{where}."
        return f"{made} {clusters} were found{where}."
    if statuses["single choice"]:
        return f"{made} No level has clusters: {rest}."
    if len(attempts.students) < study.settings.min_students:
        why = f"a level needs at least {count(study.settings.min_students, 'student')}"
    else:
        busiest = max(study.levels, key=lambda level: len(attempts.rows[level]))
        which = f"The most played is {level_words(busiest)}. " if study.levels[1:] else ""
        why = f"{rest}. {which}{why_not(study, busiest).rstrip('.')}"
    return f"{made} Nothing is clustered: {why}. Each attempt is labelled by itself instead."


def why_not(study: Study, level: str) -> str:
    """Why a level has no clusters, for a teacher."""
    fit = study.fits.get(level)
    if fit and fit.null and fit.null.amount_only and level not in study.overrides:
        return "It has no clear clusters: attempts differ only in how much was done."
    return _PLAIN.get(_status(study, level), study.status(level)[1])


def _status(study: Study, level: str) -> str:
    """A level's status, but methods cannot disagree where only one ran."""
    status = study.status(level)[0]
    alone = status == "no agreement" and len(study.fits[level].algorithms) == 1
    return "unconfirmed" if alone else status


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


def passed_over_finding(study: Study, level: str) -> list[str]:
    """Why the rule did not take the lowest DBI at its k, nor the lowest of all."""
    fit = study.fits.get(level)
    if not fit or not fit.chosen or level in study.overrides:
        return []
    reasons = passed_over(fit, study.settings)
    lower = sorted((s for s in fit.solutions if (s.algorithm, s.k) in reasons), key=lambda s: s.dbi)
    shown = dict.fromkeys([*[s for s in lower if s.k == fit.chosen[1]][:1], *lower[:1]])
    return [
        f"{solution_name(s)} has a lower DBI ({s.dbi:.2f}), but {reasons[s.algorithm, s.k]}."
        for s in shown
    ]


def agreement_finding(fit: LevelFit, k: int, least: float, used: Solution | None = None) -> str:
    """How far the algorithms agree at k; first of all with `used`, if that is at this k."""
    pairs = [pair for pair in fit.agreements if pair.k == k and not np.isnan(pair.kappa)]
    if not pairs:
        found = listing(title(solution.algorithm) for solution in solutions_at(fit, k))
        return f"At k = {k} there is nothing to compare: " + (
            f"only {found} has a solution." if found else "no algorithm has a solution."
        )
    own = used.algorithm if used and used.k == k else None
    behind = [pair for pair in pairs if own in (pair.first, pair.second)]
    best = max(behind or pairs, key=lambda pair: (independent(pair.first, pair.second), pair.kappa))
    if own and behind:
        other = best.second if best.first == own else best.first
        closest = f"The solution in use, from {title(own)}, agrees most with {title(other)}"
    else:
        closest = f"{title(best.first)} and {title(best.second)} agree most"
    if not independent(best.first, best.second):
        closest += ", though they minimise the same error"
    elif any(not independent(pair.first, pair.second) for pair in behind or pairs):
        closest += ", of the independent algorithms"
    agreeing = sum(pair.kappa >= least for pair in pairs)
    text = (
        f"At k = {k}, {agreeing} of {count(len(pairs), 'pair')} of algorithms reach kappa "
        f"{least:.2f}. {closest}: kappa {best.kappa:.2f}, with {best.percent:.0f}% of training "
        "attempts in matching clusters."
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
    ways = f"Students played {level_words(level)} in {count(len(clusters), 'way')}."
    if not study.fits[level].swept:
        where, answers = level_words(level, opening=True), count(len(clusters), "answer")
        ways = f"{where} comes down to a single choice, with {answers}."
    return (
        f"{ways} The commonest, with "
        f"{largest['attempts'] / len(study.attempts.rows[level]):.0%} of attempts, is "
        f"“{largest['name']}” ({largest['label']})."
    )


def cluster_facts(cohort: Cohort, level: str, cluster: int) -> str:
    """A cluster's size and success, in the whole study."""
    row = cohort.clusters.loc[level, cluster]
    if not row["attempts"]:
        return "Nobody in this cohort played this way."
    size = f"{count(row['attempts'], 'attempt')} by {count(row['students'], 'student')}"
    size = f"In the whole study, all tries: {size}"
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


def map_caption(paths: Paths) -> str:
    """How to read the map."""
    alike = "used the same strategy" if paths.by == "strategy" else "played alike"
    text = (
        f"Read from left to right. Each block is the students who {alike} on one level, with their "
        "number. Ribbons show where they went next."
    )
    if paths.by == "strategy" and (paths.steps["outcome"] == 0).any():
        text += " The pale part of a block did not solve the level at this try."
    return text
