"""Detectors as tables and as sections of the report."""

import pandas as pd

from analytics.contract.sections import Block, Chooser, Edition, Panel, Section
from analytics.detectors import Detection, charts, findings
from analytics.detectors.affect import flagged_shares
from analytics.detectors.features import meaning
from analytics.detectors.quality import confusion, roc_curve


def tables(result: Detection) -> dict[str, pd.DataFrame]:
    held = {label: result.held_out(label) for label in result.detectors}
    cells = ["caught", "missed", "false_alarms", "rightly_unflagged"]
    counts = [(label, *confusion(own).ravel()) for label, own in held.items()]
    curves = pd.concat({label: roc_curve(own) for label, own in held.items()}, names=["label"])
    found = {
        "quality": result.measured.reset_index(),
        "confusion": pd.DataFrame(counts, columns=["label", *cells]),
        "roc": curves.reset_index(0).reset_index(drop=True),
        "features": result.features.assign(meaning=result.features["feature"].map(meaning)),
        "candidates": result.candidates,
        "comparison": result.comparison,
        "predictions": result.predictions,
        "unmatched": result.unmatched,
        "applied": result.applied.drop(columns="attempt_events", errors="ignore"),
        "levels": _with_quality(result, _by_level(result)),
    }
    return {f"detectors_{name}": table for name, table in found.items() if len(table)}


def sections(result: Detection, edition: Edition) -> list[Section]:
    blocks: list[Block] = [*findings.cautions(result)]
    if flags := findings.flags_finding(result):
        blocks.append(flags)
    shares = _by_level(result)
    if len(shares):
        levels = result.applied.groupby("level")["second"].median().sort_values().index.tolist()
        blocks += [
            f"The share of each level's unobserved clips that were flagged. {findings.GUESSES}",
            charts.shares_figure(result, shares, levels, joined=False),
        ]
    blocks.append([findings.record(result, label) for label in result.detectors])
    blocks += [findings.quality_table(result), findings.MEASURES]
    if edition == "reviewer":
        panels = tuple(Panel(label, _detail(result, label), label) for label in result.detectors)
        blocks += [findings.method(result), charts.quality_figure(result), Chooser("State", panels)]
        if len(result.comparison):
            blocks += [findings.comparison_finding(result), findings.comparison_table(result)]
        blocks += [list(result.notes)] * bool(result.notes)
    return [Section("Detectors", findings.finding(result), tuple(blocks))]


def _detail(result: Detection, label: str) -> tuple[Block, ...]:
    return (
        charts.roc_figure(result, label),
        charts.confusion_figure(result, label),
        findings.feature_finding(result, label),
        findings.feature_table(result, label),
        findings.against_plain(result, label),
        findings.paper_sentence(result, label),
    )


def _by_level(result: Detection) -> pd.DataFrame:
    if "level" not in result.applied:
        return pd.DataFrame(columns=["label"])
    return flagged_shares(result.applied, result.trusted, "level")


def _with_quality(result: Detection, shares: pd.DataFrame) -> pd.DataFrame:
    return shares.join(result.measured[["kappa", "a_prime"]].add_prefix("detector_"), on="label")
