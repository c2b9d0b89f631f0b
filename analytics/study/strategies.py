"""A study's strategies as tables and sentences, the same on pages, in reports and in exports."""

from dataclasses import replace
from operator import attrgetter

import numpy as np
import pandas as pd

from analytics.lasting import describing
from analytics.lasting.results import COPIES, RESAMPLES, Association, Model, Strategy
from analytics.strategies.criteria import mean_intervals
from analytics.strategies.played import as_played
from analytics.strategies.profiles import Profile
from analytics.strategies.transitions import paths
from analytics.study.model import Study
from analytics.study.names import STRATEGIES
from analytics.wording import count, listing, p_text

ALPHA = 0.05
MOST_SCORES, LONGEST_STAY = 4, 1000
ASSOCIATIONS = (
    "These are associations, not causes. Each allows for not knowing anyone's strategy for sure, "
    "and p is corrected for all the tests."
)
TRUST = (
    "A solid strategy came out again when other students were drawn, and lasted among students who "
    "were kept aside. A tentative one passed some of those checks, and a weak one may be chance."
)


def strategies_finding(study: Study) -> str:
    found, table = study.strategies, study.strategy_table
    if not found.k:
        return found.reason
    stay = float(found.fits[found.k - 1].shares @ table["stay"])
    commonest = table.loc[table["share"].idxmax()]
    return (
        f"Students follow {found.k} strategies from level to level, and keep theirs at "
        f"{stay:.0%} of new levels. The commonest is “{commonest['name']}”, in "
        f"{commonest['share']:.0%} of attempts."
    )


def strategy_facts(study: Study, strategy: int) -> list[str]:
    """A strategy's size, success and stay, in the whole study."""
    row = study.strategy_table.loc[strategy]
    size = (
        f"In the whole study: {count(row['attempts'], 'attempt')} by "
        f"{count(row['students'], 'student')}"
    )
    if not np.isnan(row["solved"]):
        outcomes = study.attempts.table["outcome"][study.strategy_labels == strategy - 1]
        some = f"of the {outcomes.count():,} with a known result, " if outcomes.hasnans else ""
        size += f"; {some}{row['solved']:.0%} solved ({row['low']:.0%} to {row['high']:.0%})"
    if row["expected_stay"] > len(study.levels) * 2:
        return [f"{size}.", "Students who reach it nearly always keep it."]
    return [f"{size}.", f"Students keep it for {row['expected_stay']:.1f} levels on average."]


def trust_facts(study: Study, strategy: int) -> list[str]:
    row = study.strategy_table.loc[strategy]
    return [f"{row['trust'].capitalize()}, because {row['doubts']}."] if row["doubts"] else []


def moves_table(study: Study, retries: bool = False) -> pd.DataFrame:
    """Each move's probability and 95% interval: to a new level, or from one try to the next."""
    found, step = study.strategies, int(retries)
    columns = ["from_strategy", "to_strategy", "probability", "low", "high"]
    if not found.k or found.low is None or found.high is None:
        return pd.DataFrame(columns=columns)
    sources, targets = np.indices((found.k, found.k)).reshape(2, -1) + 1
    figures = (table[step].ravel() for table in (found.model.moves, found.low, found.high))
    return pd.DataFrame(dict(zip(columns, (sources, targets, *figures), strict=True)))


def moves_finding(study: Study) -> str:
    table, names = moves_table(study), study.strategy_table["name"]
    table = table[table["from_strategy"] != table["to_strategy"]]
    # Counted as on the map. Many may end their play on a strategy, and so make no move from it.
    before, after = (
        own["strategy"].to_numpy(int) for own in paths(study.cohort, by="strategy").moves
    )
    k = study.strategies.k
    made = np.bincount((before - 1) * k + after - 1, minlength=k * k)
    move = table.iloc[int(made[table.index].argmax())]
    return (
        f"The commonest move is from “{names[int(move['from_strategy'])]}” to "
        f"“{names[int(move['to_strategy'])]}”: at each new level, "
        f"{move['probability']:.1%} of those on the first make it ({move['low']:.1%} to "
        f"{move['high']:.1%})."
    )


def scores_table(study: Study) -> pd.DataFrame:
    """Each test score's mean and interval, over the students who ended on each strategy."""
    columns = ["strategy", "score", "mean", "low", "high", "students"]
    last = study.assignments.drop_duplicates("student", keep="last").set_index("student")[
        "strategy"
    ]
    scores, parts = study.attempts.students.select_dtypes("number"), []
    for name, values in scores.items() if study.strategies.k else ():
        own = values.reindex(last.index).to_numpy(float)
        means = mean_intervals(own, np.arange(len(own)), last.to_numpy(int))
        parts.append(means.rename_axis("strategy").reset_index().assign(score=name)[columns])
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns)


def score_facts(scores: pd.DataFrame, strategy: int) -> list[str]:
    """`scores_table` for one strategy, in a sentence."""
    own = scores[scores["strategy"] == strategy].dropna(subset="mean")[:MOST_SCORES]
    said = [
        f"{s.score} {s.mean:.3g}" + f" ({s.low:.3g} to {s.high:.3g})" * bool(np.isfinite(s.low))
        for s in own.itertuples()
    ]
    return [f"Averages of the students who ended on it: {listing(said)}."] if said else []


def cover_table(study: Study) -> pd.DataFrame:
    """The attempts that each strategy has in each cluster, and their share of the cluster."""
    keys = ["strategy", "level", "cluster"]
    table = study.assignments.groupby(keys, observed=True).size().rename("attempts").reset_index()
    whole = table.groupby(keys[1:], observed=True)["attempts"].transform("sum")
    return table.assign(share_of_cluster=table["attempts"] / whole)


def covered(study: Study, strategy: int, level: str) -> list[str]:
    """The clusters of a level that hold most of a strategy's attempts, in words."""
    own = study.assignments.iloc[study.attempts.rows[level]].query("strategy == @strategy")
    shares = own["cluster"].value_counts(normalize=True)
    names = study.clusters["name"]
    said = [f"“{names[level, c]}” ({share:.0%})" for c, share in shares[shares >= 0.15].items()]
    return [f"On this level its attempts are in the clusters {listing(said)}."] if said else []


def previewed(study: Study, k: int) -> pd.DataFrame:
    """The strategies of a k that was fitted but is not in use: name, share and stay."""
    from analytics.lasting.finding import members_of  # it loads numba, which an export is spared

    found = study.strategies
    trial = replace(found, strategies=(Strategy(np.nan, ""),) * k, ranks=(), tiers=(), low=None)
    trial = replace(trial, members=members_of(trial, study.attempts))
    other = replace(study, strategies=trial).named([STRATEGIES])
    shares = np.bincount(other.strategy_labels, minlength=k) / len(other.strategy_labels)
    given = zip(other.strategies.strategies, other.strategy_names, strict=True)
    columns = {
        "strategy": [own.name or name for own, name in given],
        "share": shares,
        "stay": trial.model.moves[0].diagonal(),
    }
    return pd.DataFrame(columns)


def level_profile(study: Study, level: str) -> Profile:
    return describing.on_level(study.attempts, study.strategies, study.strategy_labels, level)


def examples(study: Study, strategy: int, level: str, most: int = 2) -> list[str]:
    """Typical real attempts, as played and with their results. They name no student."""
    rows = study.attempts.rows[level]
    rows = describing.typical_attempts(study.attempts, study.strategies, rows, strategy - 1, most)
    results = (
        study.attempts.table["outcome"].iloc[rows].map({1.0: " (solved)", 0.0: " (not solved)"})
    )
    told = zip(as_played(study.attempts, rows), results.fillna(""), strict=True)
    return [*dict.fromkeys(f"{did or 'nothing was recorded'}{result}" for did, result in told)]


def telling_level(study: Study, strategy: int, other: int) -> str | None:
    labels = study.strategy_labels
    return describing.telling_level(
        study.attempts, study.strategies, labels, strategy - 1, other - 1
    )


def associations_table(study: Study) -> pd.DataFrame:
    columns = ["covariate", "contrast", "from_strategy", "to_strategy", "odds_ratio", "low", "high"]
    figures = attrgetter("odds_ratio", "low", "high", "without", "with_it", "p_alone", "p")
    rows = [
        (a.covariate, a.unit, a.source + 1, a.target + 1, *figures(a))
        for a in study.strategies.associations
    ]
    columns += ["chance_without", "chance_with", "p", "p_corrected"]
    return pd.DataFrame(rows, columns=columns)


def association_sentences(study: Study, most: int = 6) -> list[str]:
    tests, names = study.strategies.associations, study.strategy_table["name"]
    if not tests:
        return ["Nothing was tested: there are too few moves, or nothing to compare them by."]
    clear = sorted((test for test in tests if test.p <= ALPHA), key=lambda test: test.p)
    if not clear:
        tried = listing(dict.fromkeys(_covariate(test) for test in tests), 8, "or")
        return [f"No move clearly goes with {tried} ({count(len(tests), 'test')})."]
    said = [
        f"The move from “{names[test.source + 1]}” to “{names[test.target + 1]}” is "
        f"{'more' if test.odds_ratio > 1 else 'less'} likely with {_covariate(test)} "
        f"({test.unit}): {test.with_it:.1%} against {test.without:.1%} at each level; odds ratio "
        f"{test.odds_ratio:.2f} ({test.low:.2f} to {test.high:.2f}), {p_text(test.p)}."
        for test in clear[:most]
    ]
    return [*said, f"The table has {len(clear) - most:,} more."] if len(clear) > most else said


def _covariate(test: Association) -> str:
    return "class" if test.covariate == "group" else test.covariate


def fits_table(study: Study) -> pd.DataFrame:
    """What a paper reports for each number of strategies."""
    figures = attrgetter(
        *("k", "attempts", "log_likelihood", "parameters", "entropy"),
        *("gain", "held_out", "held_out_afresh"),
    )
    found = study.strategies
    rows = [
        (*figures(fit), _extras(fit.model), fit.k == found.k, fit.verdict) for fit in found.fits
    ]
    columns = ["k", "attempts", "log_likelihood", "parameters", "entropy", "lasting_gain"]
    columns += ["held_out", "held_out_no_persistence", "extras", "in_use", "verdict"]
    return with_criteria(pd.DataFrame(rows, columns=columns))


def _extras(model: Model) -> str:
    """A fit without these can have a lower likelihood than one of a lower k with them."""
    return listing(
        name
        for name, part in (("lapses", model.lapses), ("moods", model.loads))
        if part is not None
    )


def class_fits_table(study: Study) -> pd.DataFrame:
    """The same for each level's latent classes."""
    rows = [
        (level, f.k, fit.n_attempts, f.log_likelihood, f.parameters, f.entropy, f.held_out)
        for level, fit in study.fits.items()
        for f in fit.class_fits
    ]
    columns = ["level", "k", "attempts", "log_likelihood", "parameters", "entropy", "held_out"]
    return with_criteria(pd.DataFrame(rows, columns=columns))


def with_criteria(table: pd.DataFrame) -> pd.DataFrame:
    """Add BIC and Sclove's sample-adjusted BIC, with attempts as the sample."""
    n, place = table["attempts"].astype(float), list(table).index("parameters") + 1
    for name, size in (("sample_adjusted_bic", (n + 2) / 24), ("bic", n)):
        table.insert(place, name, table["parameters"] * np.log(size) - 2 * table["log_likelihood"])
    return table


def methods_paragraph(study: Study) -> str:
    found = study.strategies
    if not found.k:
        return f"Latent transition analysis: {found.reason}"
    fit, row = found.fits[found.k - 1], fits_table(study).iloc[found.k - 1]
    extras = []
    if fit.model.lapses is not None:
        extras.append("an attempt could be played as another strategy without a change of state")
    if fit.model.loads is not None:
        extras.append(
            "a three-point factor, independent between attempts, absorbed local dependence"
        )
    held = "No students were held out."
    if not np.isnan(fit.held_out):
        held = (
            f"The held-out log-likelihood an attempt was {fit.held_out:.3f}, against "
            f"{fit.held_out_afresh:.3f} without persistence and {found.fits[0].held_out:.3f} for "
            "one state."
        )
    parts = [
        "Strategies were estimated by latent transition analysis: a hidden Markov model over each "
        f"student's attempts, fitted by EM to {count(fit.attempts, 'training attempt')} on "
        f"{count(len(found.variables), 'variable')}, without the outcome. Each rate combined "
        "a level term, a strategy term and a term for the strategy on that level, the first and "
        "last shrunk by empirical Bayes. New levels and retries had separate transition matrices.",
        f"In addition, {listing(extras)}." if extras else "",
        f"Persistence was tested against {COPIES} copies in which each level's attempts were dealt "
        f"to other students ({p_text(found.p_value)}). {found.reason}",
        f"The model had log-likelihood {fit.log_likelihood:,.1f}, {fit.parameters:,.0f} effective "
        f"parameters, BIC {row['bic']:,.1f}, sample-adjusted BIC {row['sample_adjusted_bic']:,.1f} "
        f"and entropy {fit.entropy:.2f}. {held}",
        f"Intervals for transitions are 95%, from {RESAMPLES} resamples of students. Associations "
        "are two-step estimates with the measurement model fixed, and standard errors clustered by "
        "student.",
    ]
    return " ".join(filter(None, parts))
