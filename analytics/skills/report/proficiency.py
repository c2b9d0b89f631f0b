"""The proficiency network in exports and reports."""

import pandas as pd

from analytics.contract.sections import Block, Edition, Section
from analytics.skills import Proficiency, findings
from analytics.skills.charts import scores as skills


def tables(result: Proficiency) -> dict[str, pd.DataFrame]:
    """The levels and the hierarchy can be read again, to score others on the same network."""
    return {
        "proficiency_scores": result.scores,
        "proficiency_levels": result.levels,
        "proficiency_hierarchy": result.network.hierarchy,
    }


def sections(result: Proficiency, edition: Edition) -> list[Section]:
    scores = result.scores
    blocks: list[Block] = [
        skills.class_figure(scores, "students"),
        skills.glance_figure(scores, scores["student"].unique().tolist()),
        findings.SCORES,
        findings.CHECK_FIRST,
    ]
    if len(result.network.skills) > 1:
        network = skills.network_figure(result.network, scores.groupby("skill")["eap"].mean())
        blocks += [network, findings.NETWORK]
    if edition == "reviewer":
        blocks += [
            "Scores are exact posteriors in a Bayesian network. Each level's outcome follows a "
            "graded response model of its primary and secondary skill.",
            result.levels[:300].rename(columns=lambda name: name.replace("_", " ")),
            list(result.notes),
        ]
    finding = findings.proficiency_finding(result)
    return [Section("Skills from level results", finding, tuple(blocks))]
