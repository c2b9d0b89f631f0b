"""Reliability and validity in exports and reports."""

import pandas as pd

from analytics.contract.sections import Block, Chooser, Edition, Panel, Section
from analytics.skills import Reliability, findings
from analytics.skills.charts.reliability import forms_figure, overview_figure, validity_figure
from analytics.skills.halves import balance
from analytics.theme import heatmap


def tables(result: Reliability) -> dict[str, pd.DataFrame]:
    crossed = [
        pd.DataFrame({"modal": modal.stack(), "expected": result.expected_table(skill).stack()})
        for skill in result.by_skill
        for modal in [result.modal_table(skill)]
    ]
    cells = pd.concat(crossed, keys=list(result.by_skill), names=["skill", "form_a", "form_b"])
    cells = cells[cells.groupby("skill").transform("sum").any(axis=1)]
    found = {
        "reliability": result.summary,
        "reliability_scores": result.scores,
        "reliability_crosstabs": cells.reset_index(),
        "reliability_validity": result.validity,
        "reliability_forms": result.levels,
        "reliability_unmatched": result.unmatched,
    }
    return {name: table for name, table in found.items() if table is not None and len(table)}


def sections(result: Reliability, edition: Edition) -> list[Section]:
    blocks: list[Block] = [overview_figure(result), findings.RELIABILITY]
    if edition == "teacher":
        blocks.append(result.summary[["skill", "reliability", "verdict"]])
    else:
        panels = tuple(panel for skill in result.by_skill for panel in _panels(result, skill))
        blocks.append(findings.overview(result).rename(columns=findings.HEADERS))
        blocks += [findings.KAPPA, Chooser("Skill", panels)]
        blocks += [] if result.levels is None else [balance(result.levels).reset_index()]
        blocks += [list(result.notes)] if result.notes else []
    finding = findings.reliability_finding(result)
    return [Section("Reliability and validity", finding, tuple(blocks))]


def _panels(result: Reliability, skill: str) -> list[Panel]:
    forms = (forms_figure(result, skill), findings.skill_finding(result, skill))
    panels = [Panel("Form A and Form B", forms, skill)]
    if figure := validity_figure(result, skill):
        panels.append(Panel("Tests", (figure, findings.validity_finding(result, skill)), skill))
    for title, table, form in findings.cross_tables(result, skill):
        panels.append(Panel(title, (heatmap(table, "Form B", "Form A", form),), skill))
    return panels
