"""One student's story: their attempts in words, and what further analyses say of them."""

import pandas as pd

from analytics import registry
from analytics.strategies.cohort import Cohort
from analytics.strategies.help import needs_help
from analytics.study import Study
from analytics.teaching.first import concerns
from analytics.teaching.standing import SURE, standing


def told(cohort: Cohort, story: pd.DataFrame, with_clusters: bool = False) -> pd.DataFrame:
    """Rows of `student_story` as text. Columns with nothing to say are left out."""
    did = story["did"].replace("", "nothing was recorded")
    columns = {"Level": story["level"], "Try": story["attempt"], "What they did": did}
    if story["outcome"].notna().any():
        columns["Result"] = story["result"]
    if len(cohort.strategies):
        names = story["strategy"].map(cohort.strategies["name"])
        columns["Strategy"] = names.where(story["strategy_p"] >= SURE, "perhaps " + names)
    if (with_clusters or not len(cohort.strategies)) and story["cluster"].notna().any():
        odd = story["misfit"].map({True: " (unlike the rest)", False: ""})
        columns["Played like"] = (story["cluster_name"].astype("str") + odd).fillna("")
    return pd.DataFrame(columns)


def signs(study: Study, own: Cohort) -> list[str]:
    """Every sign of difficulty that one student has, as the Class page counts them."""
    now = standing(own) if study.strategies.k else pd.DataFrame()
    return [
        f"{row.signal}. {row.reason}" for row in concerns(own, needs_help(own), now).itertuples()
    ]


def further_facts(study: Study, student: str) -> dict[str, list[str]]:
    """By title, what the latest result of each kind says of a student, unless it is stale."""
    found = {}
    for result in filter(None, map(study.latest, registry.KINDS)):
        analysis = registry.analysis(result.kind)
        if not study.stale(result) and (facts := analysis.about_student(result.value, student)):
            found[analysis.title + " (simulated data)" * result.simulated] = facts
    return found
