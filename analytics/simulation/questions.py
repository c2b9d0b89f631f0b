"""The dissertation's four research questions, answered from a run's results."""

import numpy as np
import pandas as pd

from analytics.clustering import ALGORITHMS
from analytics.simulation.generator import Cell
from analytics.simulation.published import published
from analytics.simulation.results import CEILING, KEY, Results

GOOD = 0.8
"""The kappa from which clusters count as recovered, and two algorithms as agreeing."""

ALPHA = 0.01
"""The p-value below which a share is said to differ from the published one."""

EVIDENCE = "evidence"
FACTORS = {
    "k": "Number of clusters, k",
    "mean_size": "Mean cluster size",
    "size_variance": "Variance of cluster sizes",
    "p": "Rate of relevant variables, p",
    "outliers": "Share of outliers",
}


def title(name: str) -> str:
    """Return what an algorithm, the ceiling or evidence is called on screen."""
    return ALGORITHMS[name].title if name in ALGORITHMS else name.capitalize()


def _summary(table: pd.DataFrame, by: list[str], share: str) -> pd.DataFrame:
    groups = table.assign(good=table["kappa"] >= GOOD).groupby(by, sort=False, observed=True)
    return groups.agg(
        data_sets=("good", "size"),
        mean_kappa=("kappa", "mean"),
        standard_error=("kappa", "sem"),
        **{share: ("good", "mean")},
    ).reset_index()


def marginal_means(results: Results) -> pd.DataFrame:
    """Question 1, Figures 8 to 11: mean kappa at each value of each factor that varies.

    Cells count equally, so an unfinished run does not lean towards those with more data sets.
    """
    means = _summary(results.recovery, ["cell", "algorithm"], "recovered")
    cells = {cell.name: cell for cell in results.design.cells if isinstance(cell, Cell)}
    means = means[means["cell"].isin(cells)]
    rows = []
    for factor in FACTORS:
        values = np.array([getattr(cells[name], factor) for name in means["cell"]], dtype=float)
        if len(set(values)) > 1:
            for (value, algorithm), own in means.groupby([values, "algorithm"]):
                error = np.linalg.norm(own["standard_error"]) / len(own)
                rows.append((factor, value, algorithm, own["mean_kappa"].mean(), error))
    columns = ["factor", "value", "algorithm", "mean_kappa", "standard_error"]
    return pd.DataFrame(rows, columns=columns)


def table19(results: Results) -> pd.DataFrame:
    """Question 1, Table 19: Pearson's r between RMSD and kappa. NaN where either is constant."""
    rows, both = [], results.recovery.merge(results.data_sets, on=KEY).dropna(subset="kappa")
    for (cell, algorithm), own in both.groupby(["cell", "algorithm"], sort=False, observed=True):
        rmsd, kappa = own["rmsd"].to_numpy(), own["kappa"].to_numpy()
        varies = len(own) > 2 and min(np.ptp(rmsd), np.ptp(kappa)) > 1e-9
        rows.append((cell, algorithm, len(own), np.corrcoef(rmsd, kappa)[0, 1] if varies else None))
    table = pd.DataFrame(rows, columns=["cell", "algorithm", "data_sets", "correlation"])
    return table.astype({"cell": results.recovery["cell"].dtype, "correlation": float})


def table20(results: Results) -> pd.DataFrame:
    """Question 2, Table 20: the share `recovered`, beside the `published` one.

    `p_value` is Fisher's exact test of the two shares.
    """
    from scipy.stats import fisher_exact  # slow to import

    table = _summary(results.recovery, ["cell", "algorithm"], "recovered")
    cells = {cell.name: cell for cell in results.design.cells}
    beside = np.full((len(table), 2), np.nan)
    for at, row in enumerate(table.itertuples()):
        if known := published(cells[row.cell], row.algorithm):
            share, n = known[0] / 100, known[1]
            ours, theirs = round(row.recovered * row.data_sets), round(share * n)
            test = fisher_exact([[ours, row.data_sets - ours], [theirs, n - theirs]])
            beside[at] = share, test.pvalue
    return table.assign(published=beside[:, 0], p_value=beside[:, 1])


def agreement(results: Results) -> pd.DataFrame:
    """Question 3: how often each pair of algorithms agrees, and how often on a wrong answer.

    `agree_wrongly` is the share of data sets where they agree and neither recovers the truth.
    """
    by, pairs = ["cell", "first", "second"], results.agreement
    truth = results.recovery.set_index([*KEY, "algorithm"])["kappa"]
    first, second = (
        truth.reindex(pd.MultiIndex.from_frame(pairs[[*KEY, side]])).to_numpy() >= GOOD
        for side in ("first", "second")
    )
    wrongly = pairs.assign(agree_wrongly=(pairs["kappa"] >= GOOD) & ~first & ~second)
    shares = wrongly.groupby(by, observed=True)["agree_wrongly"].mean()
    return _summary(pairs, by, "agree").join(shares, on=by)


def chosen_k(results: Results) -> pd.DataFrame:
    """Each data set's `k` by each `rule`: an algorithm's lowest DBI, or evidence."""
    lowest = results.dbi.dropna().sort_values(["dbi", "k"]).drop_duplicates([*KEY, "algorithm"])
    by_dbi = lowest.sort_index().rename(columns={"algorithm": "rule"})
    searched = results.data_sets.dropna(subset="evidence_k")
    by_evidence = searched.assign(rule=EVIDENCE, k=searched["evidence_k"].astype(int))
    picks = pd.concat([by_dbi, by_evidence])[[*KEY, "rule", "k"]]
    return picks.sort_values(KEY, kind="stable", ignore_index=True)


def k_accuracy(results: Results) -> pd.DataFrame:
    """Question 4, Figure 13: the shares of data sets where a rule's k is under, right and over."""
    picks = chosen_k(results)
    true = np.array([cell.k for cell in results.design.cells])[picks["cell"].cat.codes]
    marked = picks.assign(under=picks["k"] < true, right=picks["k"] == true, over=picks["k"] > true)
    shares = {name: (name, "mean") for name in ("under", "right", "over")}
    groups = marked.groupby(["cell", "rule"], sort=False, observed=True)
    return groups.agg(data_sets=("k", "size"), mean_k=("k", "mean"), **shares).reset_index()


def side_by_side(table: pd.DataFrame, values: str, by: str = "algorithm") -> pd.DataFrame:
    """Return one row for each cell and one titled column for each algorithm, the ceiling last."""
    wide = table.pivot(index="cell", columns=by, values=values)
    order = [name for name in (*ALGORITHMS, EVIDENCE, CEILING) if name in wide]
    return wide[order or list(wide)].rename(columns=lambda n: title(n) if order else n)


def tables(results: Results) -> dict[str, pd.DataFrame]:
    """Every table of a run that has rows, by file name."""
    found = {
        "marginal_means": marginal_means(results),
        "table19": table19(results),
        "table20": table20(results),
        "agreement": agreement(results),
        "k_accuracy": k_accuracy(results),
        "recovery": results.recovery.merge(results.data_sets, on=KEY),
        "dbi": results.dbi,
    }
    return {f"simulated_{name}": table for name, table in found.items() if len(table)}
