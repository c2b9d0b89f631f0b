"""Strategies as columns of the attempts, and as a table of their own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analytics.lasting.results import Strategies
from analytics.strategies.criteria import mean_intervals

COLUMNS = (
    *(
        "name",
        "summary",
        "note",
        "trust",
        "doubts",
        "stability",
        "rank",
        "tier",
        "attempts",
        "students",
    ),
    *("share", "solved", "low", "high", "stay", "expected_stay", "stay_low", "stay_high"),
)


def strategy_columns(found: Strategies, attempts: int) -> dict[str, Any]:
    """Each attempt's strategy (from 1) and its probability: by all play, and by the past alone."""
    members = found.members
    if members is None:
        none, unknown = pd.array([None] * attempts, "Int64"), np.full(attempts, np.nan)
        return {"strategy": none, "strategy_p": unknown, "so_far": none, "so_far_p": unknown}
    return {
        "strategy": pd.array(members.chances.argmax(axis=1) + 1, "Int64"),
        "strategy_p": members.chances.max(axis=1).astype(float).round(4),
        "so_far": pd.array(members.so_far.astype(np.int64) + 1, "Int64"),
        "so_far_p": members.so_far_chance.astype(float).round(4),
    }


def strategy_rows(
    found: Strategies,
    names: Sequence[str],
    summaries: Sequence[str],
    table: pd.DataFrame,
    labels: np.ndarray,
) -> pd.DataFrame:
    """`names` are those to use where the user gave none. `expected_stay` counts levels.

    `rank` is 1 for the least successful, and empty where the strategies cannot be ranked.
    Those that do not clearly differ in success share a `tier`.
    """
    index = pd.RangeIndex(1, found.k + 1, name="strategy")
    if not found.k or found.low is None or found.high is None:
        return pd.DataFrame(index=index, columns=list(COLUMNS))
    shown: list[str] = []
    for own, name in zip(found.strategies, names, strict=True):
        name = own.name or name
        given = [other.name for other in found.strategies if other is not own]
        clash = name in shown or (not own.name and name in given)
        shown.append(f"{name} ({len(shown) + 1})" if clash else name)
    students = table["student"].cat.codes
    sizes = students.groupby(labels + 1).agg(attempts="size", students="nunique")
    sizes = sizes.reindex(index, fill_value=0)
    solved = mean_intervals(table["outcome"].to_numpy(), students.to_numpy(), labels + 1).reindex(
        index
    )
    stay, low, high = (moves[0].diagonal() for moves in (found.model.moves, found.low, found.high))
    columns = (
        shown,
        summaries,
        [own.note for own in found.strategies],
        [own.trust for own in found.strategies],
        ["; ".join(own.doubts) for own in found.strategies],
        [own.stability for own in found.strategies],
        *(
            pd.array(np.add(own, 1) if own else [None] * found.k, "Int64")
            for own in (found.ranks, found.tiers)
        ),
        *(sizes["attempts"], sizes["students"], sizes["attempts"] / len(labels)),
        *(solved[name].astype(float) for name in ("mean", "low", "high")),
        stay,
        *(1 / np.maximum(1 - chance, 1e-6) for chance in (stay, low, high)),
    )
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)), index)
