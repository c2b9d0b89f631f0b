"""What a search for patterns found, and what it cannot show, in sentences."""

from analytics.sequences.contrast import ALPHA
from analytics.sequences.result import PatternStudy
from analytics.sequences.traits import CLUSTER, LABEL, OUTCOME
from analytics.wording import count

FEW_UNITS = 10


def overview(study: PatternStudy) -> str:
    events, groups = study.activity.events, len(study.activity.groups)
    return (
        f"{count(len(events), 'event')} by {count(events['student'].nunique(), 'student')}"
        + f" in {groups:,} groups" * (groups > 1)
        + f"; {count(len(study.patterns), 'pattern')} in {count(study.n_sequences, study.noun)}."
    )


def finding(study: PatternStudy) -> str:
    if study.patterns.empty:
        return (
            f"No pattern recurs often enough in the {count(study.n_sequences, study.noun)}. "
            "Lower the least support, allow a wider gap or cut the log another way."
        )
    top, compared = study.patterns.iloc[0], study.comparison
    if compared is None:
        return (
            f"The commonest pattern is “{top['pattern']}”, in "
            f"{top['support'] / study.n_sequences:.0%} of {count(study.n_sequences, study.noun)}."
        )
    first, second = study.sides
    rates = (
        f"“{top['pattern']}”, in {top['rate_first']:.0%} of {study.noun}s for {first} against "
        f"{top['rate_second']:.0%} for {second}"
    )
    if found := len(study.findings):
        return (
            f"Comparing by {study.settings.compare}, the clearest difference is {rates}. In all, "
            f"{count(found, 'pattern differs', 'patterns differ')} by more than chance explains."
        )
    if compared.least_p > ALPHA:
        return (
            f"There are too few {compared.unit}s to rule out chance. The largest lead is {rates}."
        )
    return f"No pattern sets {first} and {second} apart beyond chance. The nearest is {rates}."


def cautions(study: PatternStudy) -> list[str]:
    """What cannot be concluded from a comparison."""
    compared, s = study.comparison, study.settings
    if compared is None or study.patterns.empty:
        return []
    (n1, n2), unit, said = compared.units, compared.unit, []
    sizes = f"{count(n1, unit)} against {n2:,}"
    if compared.least_p > ALPHA:
        said.append(
            f"With {sizes}, no difference could reach p = {ALPHA:g}: the smallest possible p is "
            f"{compared.least_p:.2g}. The differences describe these {unit}s and show nothing "
            "about others."
        )
    elif min(n1, n2) < FEW_UNITS:
        said.append(
            f"This rests on {sizes}, where the smallest possible p is {compared.least_p:.2g}. "
            "Effect sizes from so few are rough and the largest are overstated, and a pattern "
            "that does not pass may still differ. Check the findings on another cohort."
        )
    if max(compared.lengths) > 1.25 * min(compared.lengths):
        longer = int(compared.lengths[1] > compared.lengths[0])
        said.append(
            f"The {study.noun}s for {study.sides[longer]} are longer "
            f"({compared.lengths[longer]:.1f} events against {compared.lengths[1 - longer]:.1f}), "
            "so any pattern has more room to occur in them."
        )
    if s.compare in (CLUSTER, LABEL):
        said.append(
            "Clusters and labels were formed from these same actions, so they are bound to differ "
            "in them. Read the patterns as a description, not as confirmation."
        )
    if (
        s.compare in (OUTCOME, LABEL)
        and s.level is None
        and study.activity.events["level"].nunique() > 1
    ):
        said.append("All levels are pooled, so a pattern may only mark an easy or a hard level.")
    return [*said, "A pattern that goes with a side need not be what causes the difference."]


def method(study: PatternStudy) -> str:
    s, compared = study.settings, study.comparison
    gap = "any number of" if s.max_gap is None else f"up to {s.max_gap}"
    told = (
        f"A pattern is {s.min_length} to {s.max_length} events in order within one {study.noun}, "
        f"with {gap} others between neighbours; [a & b] happened at the same time."
    )
    if "session" in study.noun:
        told += f" A pause of {s.pause_hours:g} hours ends a session."
    if compared:
        told += (
            f" Each {compared.unit} counts equally. Chance is judged by shuffling "
            f"{compared.unit}s between the sides, and p is corrected for trying "
            f"{count(len(study.patterns), 'pattern')}. The effect size is Hedges' g."
        )
    return told
