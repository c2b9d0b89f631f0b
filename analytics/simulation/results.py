"""A simulation's finished replicates, as tables."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from analytics.simulation.design import Design
from analytics.simulation.replicate import Record

CEILING = "ceiling"
"""Stands beside the algorithms in `recovery`: the classifier that knows the true rates."""

KEY = ["cell", "replicate"]


@dataclass(frozen=True, eq=False)
class Results:
    """Each table has `cell` (its name, ordered as in the design) and `replicate`.

    `data_sets` has `rows`, `rmsd` and `evidence_k`. `recovery` has each `algorithm`'s `kappa`
    with the truth and its number of `clusters`; `agreement` the `kappa` of a `first` and a
    `second` algorithm; `dbi` each algorithm's index at each `k` that it reached. The times add
    up over every sitting of a resumed run.
    """

    design: Design
    data_sets: pd.DataFrame
    recovery: pd.DataFrame
    agreement: pd.DataFrame
    dbi: pd.DataFrame
    cpu_seconds: float
    wall_seconds: float

    @classmethod
    def of(cls, design: Design, records: Iterable[Record]) -> "Results":
        kept = [record for record in records if record["replicate"] < design.replicates]
        kept.sort(key=lambda record: (record["cell"], record["replicate"]))
        names = pd.CategoricalDtype([cell.name for cell in design.cells], ordered=True)

        def table(parts: Iterable[list[list]], **columns: type) -> pd.DataFrame:
            pairs = zip(kept, parts, strict=True)
            flat = [[r["cell"], r["replicate"], *row] for r, own in pairs for row in own]
            kinds = dict.fromkeys(KEY, int) | columns
            frame = pd.DataFrame(flat, columns=list(kinds)).astype(kinds)
            return frame.assign(cell=pd.Categorical.from_codes(frame["cell"], dtype=names))

        about = ([[r["rows"], r["rmsd"], r["evidence_k"]]] for r in kept)
        recovery = (
            [*r["recovery"], [CEILING, r["ceiling"], design.cells[r["cell"]].k]] for r in kept
        )
        return cls(
            design,
            table(about, rows=int, rmsd=float, evidence_k=float),
            table(recovery, algorithm=str, kappa=float, clusters=int),
            table((r["agreement"] for r in kept), first=str, second=str, kappa=float),
            table((r["dbi"] for r in kept), algorithm=str, k=int, dbi=float),
            sum(record["cpu_seconds"] for record in kept),
            sum(record["wall_seconds"] for record in kept),
        )

    @property
    def done(self) -> int:
        return len(self.data_sets)

    @property
    def complete(self) -> bool:
        return self.done == self.design.data_sets
