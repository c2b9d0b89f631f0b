"""Scoring a proficiency network beside pgmpy, tracing as logs grow, and what each recovers.

    python -m benchmarks.skills

Needs pgmpy. All data is simulated. Times are CPU seconds on one core; * marks a time scaled up
from fewer students.
"""

import logging
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analytics.samples import dialogue, physics
from analytics.skills import (
    Proficiency,
    compare_halves,
    read_network,
    read_responses,
    read_results,
    score_skills,
    trace,
)
from analytics.skills.groups import find_groups
from analytics.validity import kappa
from benchmarks.measure import timed

PEER_STUDENTS, SEEDS = 10, range(100, 120)


def pgmpy_query(scored: Proficiency) -> Callable[[str], np.ndarray]:
    """Build the same network in pgmpy, and return a function that scores one student."""
    with warnings.catch_warnings(action="ignore"):
        from pgmpy.factors.discrete import TabularCPD
        from pgmpy.inference import VariableElimination
        from pgmpy.models import DiscreteBayesianNetwork
    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    network, model = scored.network, DiscreteBayesianNetwork()
    skills, chances = network.skills, network.chances(len(scored.results.outcomes))
    nodes = [(skills[s[-1]], s[:-1], np.moveaxis(table, -1, 0)) for s, table in network.priors]
    for level, (a, b), table in zip(network.levels["level"], network.pairs, chances, strict=True):
        nodes.append(
            (level, (a, b), table) if a != b else (level, (a,), np.einsum("oii->oi", table))
        )
    for name, above, table in nodes:
        parents = [skills[i] for i in above]
        model.add_node(name)
        model.add_edges_from((parent, name) for parent in parents)
        flat = table.reshape(len(table), -1)
        model.add_cpds(TabularCPD(name, len(table), flat, parents, [3] * len(parents)))
    engine, rows = VariableElimination(model), scored.results.rows

    def query(student: str) -> np.ndarray:
        own = rows[rows["student"] == student]
        seen = dict(zip(own["level"], own["outcome"].tolist(), strict=True))
        found = engine.query(skills, seen, joint=False, show_progress=False)
        return np.array([found[skill].values for skill in skills])

    return query


def network_speed() -> None:
    made = physics.simulate()
    results, network = read_results(made["results"]), read_network(made["levels"], made["skills"])
    ours, scored = timed(lambda: score_skills(results, network))
    students, query = scored.scores["student"].unique(), pgmpy_query(scored)
    theirs, margins = timed(lambda: [query(student) for student in students[:PEER_STUDENTS]])
    theirs *= len(students) / PEER_STUDENTS
    gap = np.abs(scored.margins[:PEER_STUDENTS] - margins).max()
    print("| Network | Playlens s | pgmpy s | Ratio | Target | Largest difference |")
    print("|---|---|---|---|---|---|")
    size = f"{len(students)} students, {len(network.levels)} levels, {len(network.skills)} skills"
    print(f"| {size} | {ours:.3f} | {theirs:.1f}* | {theirs / ours:,.0f}x | 10x | {gap:.0e} |\n")


def tracing_growth() -> None:
    """From a table of prompt and response rows to every game's last probabilities."""
    rng, tags = np.random.default_rng(0), dialogue.simulate()[1]
    prompts = tags["response"].str.partition("-")[0].unique().to_numpy()
    print("| Responses | Seconds | Microseconds each | Against the smallest |\n|---|---|---|---|")
    first = 0.0
    for size in (125_000, 250_000, 500_000, 1_000_000):
        row = np.arange(2 * size)
        log = pd.DataFrame(
            {
                "student": row // 100,
                "time": 1_700_000_000 + row,
                "type": pd.Categorical.from_codes(row % 2, ["P", "R"]),
                "prompt": pd.Categorical.from_codes(row // 2 % len(prompts), prompts),
                "response": rng.integers(1, 4, len(row)),
            }
        )
        seconds, final = timed(lambda log=log: trace(log, tags).final)
        assert final["responses"].sum() >= size
        each = seconds / size * 1e6
        first = first or each
        print(f"| {size:,} | {seconds:.2f} | {each:.2f} | {each / first:.2f}x |")
    print()


def recovery() -> None:
    rows = []
    for seed in SEEDS:
        made = physics.simulate(seed=seed)
        model = read_results(made["results"]), read_network(made["levels"], made["skills"])
        given, fitted = (score_skills(*model, calibrate=choice) for choice in (False, True))
        eap = given.scores.pivot(index="student", columns="skill", values="eap")
        fit = eap.corrwith(made["abilities"].set_index("student"))
        true = made["difficulties"]["difficulty"]
        log, tags, truth = dialogue.simulate(seed)
        groups = trace(read_responses(log, dialogue.TEST_USERS), tags).grouped().groups
        rng = np.random.default_rng(seed)
        shading = rng.poisson(rng.uniform(5, 60, (159, 1)), (159, 5))
        guessed = made["results"].assign(trophy=rng.permutation(made["results"]["trophy"]))
        rows.append(
            {
                "Overall EAP with the true ability, r": fit["Physics"],
                "The other 13 skills, mean r": fit.drop("Physics").mean(),
                "Rated difficulties with the true ones, r": given.levels["difficulty"].corr(true),
                "Calibrated difficulties, r": fitted.levels["difficulty"].corr(true),
                "Split-half r of shuffled outcomes": compare_halves(score_skills(guessed))
                .summary["correlation"]
                .iloc[0],
                "Share of runs that find the 4 planted groups": groups.clear and groups.k == 4,
                "Groups with the planted ones, kappa": kappa(groups.labels, truth["kind"]),
                "Share of runs that call a continuum clear clusters": find_groups(shading).clear,
            }
        )
    print(f"| Quality | Mean of {len(rows)} data sets |\n|---|---|")
    for name, mean in pd.DataFrame(rows).astype(float).mean().items():
        print(f"| {name} | {mean:.2f} |")


def main() -> None:
    with threadpool_limits(1):
        network_speed()
        tracing_growth()
        recovery()


if __name__ == "__main__":
    main()
