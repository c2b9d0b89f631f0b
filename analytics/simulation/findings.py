"""A run's results in words, and as Markdown."""

import pandas as pd

from analytics.simulation import questions
from analytics.simulation.published import CREDIT
from analytics.simulation.questions import ALPHA, EVIDENCE, GOOD, side_by_side, title
from analytics.simulation.results import CEILING, Results
from analytics.wording import count, listing


def recovery_finding(results: Results) -> str:
    recovery = results.recovery
    shares = (recovery["kappa"] >= GOOD).groupby(recovery["algorithm"], sort=False).mean()
    ranked = shares.drop(CEILING).sort_values(ascending=False, kind="stable")
    each = listing((f"{title(name)} in {share:.0%}" for name, share in ranked.items()), most=20)
    return (
        f"Of {count(results.done, 'simulated data set')}, the planted clusters were recovered "
        f"(kappa of {GOOD:.2f} or more) by {each}. The ceiling, a classifier that knows the true "
        f"rates, recovered {shares[CEILING]:.0%}."
    )


def k_finding(results: Results) -> str:
    table = questions.k_accuracy(results)
    right = (table["right"] * table["data_sets"]).groupby(table["rule"], sort=False).sum()
    shares = right / results.done
    by_dbi = [f"{share:.0%} with {title(rule)}" for rule, share in shares.drop(EVIDENCE).items()]
    return f"Evidence found the true k in {shares[EVIDENCE]:.0%} of the data sets." + (
        f" The lowest DBI found it in {listing(by_dbi, most=20)}." * bool(by_dbi)
    )


def extent(results: Results) -> str:
    """Say how much was run, under which settings, and what it cost."""
    design, counts = results.design, results.data_sets["cell"].value_counts()
    each = f"{counts.min():,}" + f" to {counts.max():,}" * int(counts.max() > counts.min())
    return (
        f"{results.done:,} of {count(design.data_sets, 'simulated data set')} "
        f"({count(len(design.cells), 'cell')}, {each} each) at {design.settings}, "
        f"seed {design.seed}. CPU time {_duration(results.cpu_seconds)}, "
        f"wall time {_duration(results.wall_seconds)}."
    )


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:,.1f} min"


def beside_published(table20: pd.DataFrame) -> pd.DataFrame:
    """Return Table 20 as text, "93 (90)", with a row for each cell; * marks a real difference."""
    shown = [
        f"{100 * row.recovered:.0f}"
        + f" ({100 * row.published:.0f})" * pd.notna(row.published)
        + " *" * (row.p_value < ALPHA)
        for row in table20.itertuples()
    ]
    wide = side_by_side(table20.assign(shown=shown), "shown")
    wide.insert(0, "Data sets", table20.groupby("cell", observed=True)["data_sets"].first())
    return wide


def table20_note(table20: pd.DataFrame) -> str:
    note = f"The percentage of data sets with kappa of {GOOD:.2f} or more, given the true k."
    if compared := table20["published"].count():
        note += (
            f" In brackets: {CREDIT}. An asterisk marks a difference beyond sampling error "
            f"(Fisher's exact test, p < {ALPHA}): {(table20['p_value'] < ALPHA).sum()} of "
            f"{compared} here."
        )
    return note


def markdown(results: Results) -> str:
    """Return Table 20 beside the published one, the mean kappas, and the k found if searched."""
    table = questions.table20(results)
    means = side_by_side(table, "mean_kappa").map("{:.3f}".format)
    parts = [extent(results), recovery_finding(results)]
    parts += ["## Recovery (Table 20)", table20_note(table), _grid(beside_published(table))]
    parts += ["## Mean kappa", _grid(means)]
    if results.design.search_k:
        right = side_by_side(questions.k_accuracy(results), "right", "rule")
        about = "The percentage of data sets where the lowest DBI, or evidence, gives the true k."
        parts += ["## Finding k (Figure 13)", f"{k_finding(results)} {about}"]
        parts.append(_grid((100 * right).map("{:.0f}".format, na_action="ignore").fillna("")))
    return "\n\n".join(parts)


def _grid(table: pd.DataFrame) -> str:
    rows = [["Cell", *table.columns], *([str(v) for v in row] for row in table.itertuples())]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
