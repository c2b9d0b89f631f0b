"""Results in words, the same on the page, in the report and at the command line."""

import math

import pandas as pd

from analytics.skills import reliability as judged
from analytics.skills.consistency import split_half, table_kappa
from analytics.skills.groups import FEWEST_GAMES, STABLE
from analytics.skills.proficiency import Proficiency
from analytics.skills.reliability import Reliability
from analytics.skills.states import MARGIN, STATES, mode_counts
from analytics.skills.tracing import Tracing
from analytics.wording import count, listing

SCORES = (
    "High, Medium and Low are the chances that the student is at that level (the margin). The "
    "likeliest of them is the mode. EAP is the chance of High minus that of Low: from -1 to +1."
)
RELIABILITY = (
    "Reliability asks whether a student would get much the same score from other levels: 0 is "
    f"chance and 1 is perfect. Below {judged.FOR_GROUPS} a score should not be reported; from "
    f"{judged.FOR_GROUPS} it can compare groups, and from {judged.FOR_STUDENTS} describe a student."
)
KAPPA = (
    "Kappa is agreement on High, Medium or Low beyond chance: 0 is none and 1 is perfect. The "
    "expected table spreads each student over the cells by how sure the two scores are."
)
NETWORK = (
    "Each skill is part of the one to its left, and evidence on one informs its neighbours. In "
    "brackets is the number of levels that bear on it; the colour is the mean score."
)
CHECK_FIRST = "Check a score's reliability before you report it or act on it."
_VERDICTS = {
    judged.UNRELIABLE: ("is", "too unreliable to report"),
    judged.RELIABLE: ("is", "reliable enough to report for each student"),
    judged.GROUPS_ONLY: (
        "is",
        "reliable enough to compare groups, but not to report for a student",
    ),
    judged.UNSURE: ("should", "not be reported until more students have been compared"),
    judged.UNKNOWN: ("cannot", "be judged"),
}
HEADERS = {
    "skill": "Skill",
    "verdict": "Verdict",
    "reliability": "Reliability",
    "students": "Students",
    "correlation": "A with B",
    "low": "95% from",
    "high": "95% to",
    "spearman_brown": "Spearman-Brown",
    "modal_kappa": "Modal kappa",
    "expected_kappa": "Expected kappa",
    "with_pretest": "With pretest",
    "with_posttest": "With posttest",
    "with_both": "With pre + post",
}


def _extremes(scores: pd.DataFrame, who: str) -> str:
    counts = mode_counts(scores)
    shares = counts.div(counts.sum(axis=1), axis=0)
    best, worst = shares["High"].idxmax(), shares["Low"].idxmax()
    if len(shares) == 1:
        high, medium, low = shares.iloc[0, :3]
        return (
            f"On {best}, {high:.0%} of {who} are most likely High, {medium:.0%} Medium and "
            f"{low:.0%} Low."
        )
    return (
        f"The largest share of {who} most likely High is on {best} ({shares['High'][best]:.0%}), "
        f"and the largest most likely Low is on {worst} ({shares['Low'][worst]:.0%})."
    )


def tracing_finding(tracing: Tracing) -> str:
    return (
        f"{count(len(tracing.responses.rows), 'response')} in {count(len(tracing.games), 'game')} "
        f"give evidence on {count(len(tracing.skills), 'skill')}. "
        + _extremes(tracing.final, "games")
    )


def own_finding(rows: pd.DataFrame) -> str:
    """Sum up one student's or one game's rows of a score table."""
    parts = []
    for mode in (mode for mode in (*STATES, "") if (rows["mode"] == mode).any()):
        own = rows[rows["mode"] == mode]
        sure = own[MARGIN].max(axis=1).clip(upper=0.99)
        skills = [f"{s} ({p:.0%})" if mode else s for s, p in zip(own["skill"], sure, strict=True)]
        parts.append(f"{f'Most likely {mode}' if mode else 'Undecided'}: {listing(skills, 6)}.")
    return " ".join(parts)


def groups_finding(tracing: Tracing) -> str:
    if (groups := tracing.groups) is None:
        return f"There are no groups: that takes {FEWEST_GAMES} games with differing scores."
    kappa = groups.stability.set_index("k")["kappa"][groups.k]
    if groups.clear:
        return (
            f"The games fall into {groups.k} groups by their skill scores, of "
            f"{listing(groups.sizes, 8)} games. Repeated runs agree (kappa {kappa:.2f})."
        )
    why = "repeated runs differ" if kappa < STABLE else "scores shade evenly into one another"
    return (
        f"There are no clear clusters at k = {groups.k}: {why} (kappa across runs {kappa:.2f}). "
        "Read these groups as slices of one range, not as kinds of player."
    )


def proficiency_finding(proficiency: Proficiency) -> str:
    played = (proficiency.levels["students"] > 0).sum()
    return (
        f"Scored {count(len(proficiency.margins), 'student')} on "
        f"{count(len(proficiency.network.skills), 'skill')} from "
        f"{count(len(proficiency.scorer.level), 'result')} on {count(played, 'level')}. "
        + _extremes(proficiency.scores, "students")
    )


def reliability_finding(result: Reliability) -> str:
    table = result.summary
    if len(table) == 1:
        return skill_finding(result, table["skill"][0])
    if (table["verdict"] == judged.UNRELIABLE).all():
        best = table.loc[table["reliability"].idxmax()]
        return (
            f"All {len(table)} scores are too unreliable to report. The best, {best['skill']}, has "
            f"a reliability of {best['reliability']:.2f}; {judged.FOR_GROUPS} is the usual minimum."
        )
    parts = []
    for verdict, (verb, rest) in _VERDICTS.items():
        if skills := table.loc[table["verdict"] == verdict, "skill"].tolist():
            many = f"{len(skills)} of the {len(table)} scores"
            verb = "are" if verb == "is" and len(skills) > 1 else verb
            names = listing(skills, 3)
            parts.append(
                f"{many} {verb} {rest}: {names}." if skills[3:] else f"{names} {verb} {rest}."
            )
    return " ".join(parts)


def skill_finding(result: Reliability, skill: str) -> str:
    row = result.summary.set_index("skill").loc[skill]
    if skill in result.thin:
        return f"The {skill} score cannot be judged: one form has no level on it. Add levels."
    if row["verdict"] == judged.UNKNOWN:
        return f"The {skill} score cannot be judged: that takes varying numbers on both forms."
    said = " ".join(_VERDICTS[row["verdict"]])
    whole = f", which makes {row['reliability']:.2f} for the whole game" * result.halves
    return (
        f"The {skill} score {said}. Over {count(row['students'], 'student')}, Form A and Form B "
        f"correlate at {row['correlation']:.3f} (95% interval {row['low']:.2f} to "
        f"{row['high']:.2f}){whole}."
    )


def validity_finding(result: Reliability, skill: str) -> str:
    rows = result.validity[result.validity["skill"] == skill]
    if rows.empty:
        return f"No outside test is set for {skill}."
    row, own = rows.iloc[-1], result.by_skill[skill]
    if math.isnan(r := row["correlation"]):
        return f"{skill} and {row['column']} cannot be compared: one of them does not vary."
    strength = "strongly" if r >= 0.6 else "moderately" if r >= 0.3 else "weakly"
    said = "shows no clear link with" if row["high"] > 0 else "runs against"
    sentence = (
        f"The {skill} score {f'goes {strength} with' if row['low'] > 0 else said} "
        f"{row['column']}: a correlation of {r:.3f} (95% interval {row['low']:.2f} to "
        f"{row['high']:.2f})."
    )
    tests = split_half(own["pretest"], own["posttest"]).correlation
    return sentence + f" Pretest and posttest correlate at {tests:.3f}." * (not math.isnan(tests))


def overview(result: Reliability) -> pd.DataFrame:
    """The summary with each skill's correlation with each test. Empty columns are dropped."""
    tests = result.validity.pivot(index="skill", columns="test", values="correlation")
    tests = tests.reindex(columns=["pretest", "posttest", "both"]).add_prefix("with_")
    table = result.summary.join(tests.astype(float), on="skill")
    repeated = ["reliability"] if result.halves else ["spearman_brown"]
    return table.drop(columns=repeated).dropna(axis=1, how="all")


def overview_caption(result: Reliability) -> str:
    said = "A with B is the correlation between the two forms' scores."
    said += " Spearman-Brown turns it into the whole game's reliability." * result.halves
    if len(result.validity):
        said += " The last columns correlate the whole game's score with outside tests."
        longest = result.validity.groupby("skill", sort=False)["column"].last()
        for column, own in longest.groupby(longest):
            said += f" {listing(own.index)} share one test, {column}." * (len(own) > 1)
    return said


def cross_tables(result: Reliability, skill: str) -> list[tuple[str, pd.DataFrame, str]]:
    """The cross-tables that a skill has: a title with kappa, the table, and its number format."""
    found = []
    for name, table, form in (
        ("Likeliest levels (modal)", result.modal_table(skill), ",.0f"),
        ("Expected", result.expected_table(skill), ",.2f"),
    ):
        if table.to_numpy().any():
            kappa = table_kappa(table.to_numpy())
            said = "undefined, as all are at one level" if math.isnan(kappa) else f"{kappa:.4f}"
            found.append((f"{name}: kappa {said}", table, form))
    return found
