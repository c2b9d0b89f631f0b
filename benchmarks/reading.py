"""Reading and coding a large simulated log, beside pandas `read_csv` plus `crosstab`.

    python -m benchmarks.reading [--events 5000000] [--shuffled] [--folder DIR]

Each run is a fresh process, timed after its imports. Playlens gets no recipe: it proposes the
roles, orders the events, finds the outcomes and the level order, and codes the variables. pandas
is told the columns and builds only the table of attempts x actions.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

UNITS = ["student_id", "level", "attempt"]


def simulate(path: Path, events: int, shuffled: bool) -> None:
    """Write 15 columns: 5 events an attempt, 2 attempts a level, 25 levels a student."""
    rng = np.random.default_rng(0)
    row = rng.permutation(events) if shuffled else np.arange(events)
    student = row // 250

    def named(template: str, codes: np.ndarray) -> pa.Array:
        return pa.array([template.format(i) for i in range(codes.max() + 1)]).take(codes)

    def drawn(template: str, kinds: int) -> pa.Array:
        return named(template, rng.integers(kinds, size=events))

    millis = (
        1_700_000_000_000 + student * 61_003 + row % 250 * 4_000 + rng.integers(999, size=events)
    )
    outcome = np.where(row % 5 == 4, rng.integers(1, 3, events), 0)
    table = {
        "row": row,
        "student_id": named("stu_{:07d}", student),
        "class": named("class {}", student // 25),
        "session": named("s{:08x}", row // 125),
        "timestamp": pa.array(millis, pa.timestamp("ms")),
        "level": named("level-{}", row % 250 // 10),
        "attempt": row % 10 // 5 + 1,
        "action": drawn("action_{}", 40),
        "outcome": pa.array(["", "CORRECT", "INCORRECT"]).take(outcome),
        "x": rng.integers(1000, size=events),
        "y": rng.integers(1000, size=events),
        "duration": rng.integers(9000, size=events) / 100,
        "feedback": drawn("Message number {}", 30),
        "version": drawn("1.4.{}", 3),
        "device": drawn("tablet{}", 4),
    }
    csv.write_csv(pa.table(table), path, csv.WriteOptions(quoting_style="none"))


def measure(tool: str, path: str) -> dict[str, float]:
    if tool == "playlens":
        from analytics.coding import code
        from analytics.logs import read_log
    wall, cpu = time.perf_counter(), time.process_time()
    if tool == "playlens":
        values = code(read_log(path)).values
    else:
        frame = pd.read_csv(
            path, usecols=[*UNITS, "action"] if tool == "pandas, 4 columns" else None
        )
        values = pd.crosstab([frame[name] for name in UNITS], frame["action"]).to_numpy() > 0
    return {
        "wall": time.perf_counter() - wall,
        "cpu": time.process_time() - cpu,
        "peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
        "attempts": values.shape[0],
        "ones": int(values.sum(axis=0).astype(np.int64).sum()),
    }


def child(*arguments: object) -> str:
    command = [sys.executable, __file__, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=5_000_000)
    parser.add_argument("--shuffled", action="store_true", help="rows in random order")
    parser.add_argument("--folder", type=Path, help="keep the simulated logs here")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--simulate", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        return print(json.dumps(measure(*args.measure)))
    if args.simulate:
        return simulate(args.simulate, args.events, args.shuffled)
    print("| Events | Tool | Wall s | CPU s | Peak GB | CPU time against Playlens |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for events in (args.events // 10, args.events):
            path = Path(args.folder or scratch, f"{events}{'-shuffled' * args.shuffled}.csv")
            if not path.exists():  # in a child, whose peak memory later children do not inherit
                child("--simulate", path, "--events", events, *["--shuffled"] * args.shuffled)
            tools = ("playlens", "pandas", "pandas, 4 columns")
            runs = {tool: json.loads(child("--measure", tool, path)) for tool in tools}
            if len({(run["attempts"], run["ones"]) for run in runs.values()}) > 1:
                raise SystemExit(f"The tools disagree: {runs}")
            for tool, run in runs.items():
                ratio = run["cpu"] / runs["playlens"]["cpu"]
                figures = f"{run['wall']:.2f} | {run['cpu']:.2f} | {run['peak']:.2f} | {ratio:.1f}x"
                print(f"| {events:,} | {tool} | {figures} |", flush=True)
    return None


if __name__ == "__main__":
    main()
