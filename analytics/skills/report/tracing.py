"""Evidence tracing in exports and reports."""

import numpy as np
import pandas as pd

from analytics.contract.sections import Block, Edition, Section
from analytics.skills import Tracing, findings
from analytics.skills.charts import groups as skills_groups
from analytics.skills.charts import scores


def tables(result: Tracing) -> dict[str, pd.DataFrame]:
    found = {
        "tracing_skills": result.final,
        "tracing_responses": result.responses.rows,
        "tracing_untagged": result.untagged,
        "tracing_tags": result.rubric.tags,
        "tracing_probabilities": result.rubric.probabilities,
    }
    if groups := result.groups:
        shares = groups.mixture.memberships(result.scores).T
        memberships = {f"membership_{n}": share for n, share in enumerate(shares, start=1)}
        found["tracing_groups"] = result.games.assign(group=groups.labels + 1, **memberships)
        found["tracing_profiles"] = pd.DataFrame(
            {
                "group": np.repeat(np.arange(1, groups.k + 1), len(result.skills)),
                "games": np.repeat(groups.sizes, len(result.skills)),
                "skill": result.skills * groups.k,
                "mean_score": groups.centers.ravel(),
                "normalised": groups.profiles.ravel(),
            }
        )
        found["tracing_stability"] = groups.stability
    return found


def sections(result: Tracing, edition: Edition) -> list[Section]:
    blocks: list[Block] = [
        scores.class_figure(result.final, "games"),
        scores.glance_figure(result.final, result.titles),
        findings.SCORES,
        findings.groups_finding(result),
    ]
    if groups := result.groups:
        blocks.append(skills_groups.profiles_figure(groups, result.skills))
    if edition == "reviewer":
        if groups:
            pair = skills_groups.widest(result.scores)
            blocks.append(skills_groups.stability_figure(groups))
            blocks.append(skills_groups.mixture_figure(groups, result.scores, result.skills, pair))
        blocks += [
            "Each skill starts at 1/3 for each level and is updated by Bayes' rule at "
            f"{'every' if result.repeats else 'the first use of each'} tagged response. The chance "
            "of each kind of response, by the student's level:",
            result.rubric.probabilities[:300],
            list(result.notes),
        ]
    return [Section("Skills from responses", findings.tracing_finding(result), tuple(blocks))]
