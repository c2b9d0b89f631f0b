"""Patterns as tables and as sections of the report."""

import pandas as pd

from analytics.contract.sections import Block, Edition, Section
from analytics.sequences import Mirror, PatternStudy, charts, findings, working_styles
from analytics.sequences import mirror_charts as mirrors


def patterns_table(result: PatternStudy) -> pd.DataFrame:
    table = result.patterns.drop(columns="codes")
    table.insert(2, "share", table["support"] / result.n_sequences)
    if result.comparison is None:
        return table.drop(columns="echo")
    return table.assign(first=result.sides[0], second=result.sides[1])


def patterns_shown(result: PatternStudy, rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Return rows of `patterns_table` for reading, and the columns that are shares."""
    table = patterns_table(result).loc[rows.index]
    if result.comparison is None:
        return table, ["share"]
    first, second = result.sides
    shares = {"rate_first": f"Share: {first}", "rate_second": f"Share: {second}"}
    counts = {"support_first": f"Support: {first}", "support_second": f"Support: {second}"}
    table = table[["pattern", *shares, "effect_size", "p_corrected", *counts]]
    p = table["p_corrected"].map(lambda p: f"{p:.3f}" if p >= 0.001 else "< 0.001")
    names = shares | counts | {"p_corrected": "corrected p"}
    return table.assign(p_corrected=p).rename(columns=names), list(shares.values())


def tables(result: PatternStudy) -> dict[str, pd.DataFrame]:
    mirror = Mirror(result.activity, pause_hours=result.settings.pause_hours)
    members, groups = (working_styles(mirror, u, seed=result.settings.seed) for u in _UNITS)
    responses = mirror.events.groupby(["group", "student", "to_student"], observed=True).size()
    return {
        "patterns": patterns_table(result),
        "patterns_members": _with_style(mirror.members, members.table),
        "patterns_groups": _with_style(mirror.groups, groups.table),
        "patterns_responses": responses.reset_index(name="responses"),
        "patterns_signs": mirror.signs,
    }


_UNITS = ("student", "group")


def _with_style(table: pd.DataFrame, styled: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index(drop=True).assign(style=styled.get("style"))


def sections(result: PatternStudy, edition: Edition) -> list[Section]:
    blocks: list[Block] = [findings.overview(result)]
    if len(result.patterns):
        top = result.leading[:8]
        blocks += [
            charts.ranking_figure(result, top),
            f"Some occurrences of “{top['pattern'].iloc[0]}”:",
            charts.timeline_figure(result, result.occurrences(0)),
        ]
    blocks += [said] if (said := findings.cautions(result)) else []
    if edition == "reviewer":
        table, shares = patterns_shown(result, result.patterns[:50])
        table = table.assign(**{name: table[name].map("{:.0%}".format) for name in shares})
        blocks += [
            table,
            " ".join([findings.method(result), *result.activity.notes, *result.notes]),
        ]
    found = [Section("Patterns", findings.finding(result), tuple(blocks))]

    mirror = Mirror(result.activity, pause_hours=result.settings.pause_hours)
    if len(mirror.groups) > 1 and result.activity.dated:
        styles = working_styles(mirror, seed=result.settings.seed)
        blocks = [mirrors.groups_figure(mirror), mirrors.over_time_figure(mirror, "group")]
        blocks += [mirror.signs.fillna("")[:200]] if len(mirror.signs) else []
        blocks.append(styles.finding)
        if styles.clear:
            blocks += [mirrors.styles_figure(styles), mirrors.make_up_figure(styles)]
        found.append(Section("Group work", mirror.finding(), tuple(blocks)))
    return found
