"""Reading simulated logs, each beside the plain pandas code that a researcher would write.

    python -m benchmarks.reading [large] [files] [xapi] [shapes] [--folder DIR]

Each timed run is a fresh process, timed after its imports. Playlens gets no recipe: it proposes
the roles, orders the events and finds the attempts and outcomes.

- large: pandas is told the columns, and both build the table of attempts x actions.
- files: one small CSV file for each student, beside a `read_csv` loop with `concat`.
- xapi: nested statements, beside `json.loads` with `json_normalize`.
- shapes: one game logged in many ways; how often it is read right, asked about, or misread.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

UNITS = ["student_id", "level", "attempt"]
INPUTS = {"large": "events", "files": "files", "xapi": "statements"}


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


def simulate_files(folder: Path, files: int) -> None:
    """Write a file of 250 events for each student."""
    folder.mkdir()
    simulate(whole := folder / "whole.csv", 250 * files, shuffled=False)
    header, *rows = whole.read_text().splitlines(keepends=True)
    whole.unlink()
    for n in range(files):
        (folder / f"stu_{n:07d}.csv").write_text("".join([header, *rows[250 * n : 250 * n + 250]]))


def simulate_statements(path: Path, statements: int) -> None:
    """Write JSON Lines: 5 statements an attempt, 2 attempts a level, 25 levels a student."""
    rng, site = np.random.default_rng(0), "https://game.example"
    verbs = ("initialized", "interacted", "interacted", "interacted", "completed")
    with path.open("w") as file:
        for n, (thing, won) in enumerate(rng.integers((20, 2), size=(statements, 2)).tolist()):
            verb, level = verbs[n % 5], f"{site}/levels/{n % 250 // 10}"
            inside = verb == "interacted"
            statement = {
                "id": str(uuid.UUID(int=n)),
                "actor": {"account": {"homePage": site, "name": f"stu_{n // 250}"}},
                "verb": {"id": f"http://adlnet.gov/expapi/verbs/{verb}", "display": {"en": verb}},
                "object": {"id": f"{site}/things/{thing}" if inside else level},
                "context": {"contextActivities": {"parent": [{"id": level if inside else site}]}},
                "timestamp": (datetime(2024, 3, 1) + timedelta(seconds=4 * n)).isoformat() + "Z",
            }
            if verb == "completed":
                statement["result"] = {"success": bool(won), "score": {"scaled": thing / 20}}
            file.write(json.dumps(statement) + "\n")


def _crosstab(path: Path, **options: Any) -> np.ndarray:
    frame = pd.read_csv(path, **options)
    return pd.crosstab([frame[name] for name in UNITS], frame["action"]).to_numpy() > 0


def _ones(values: Any) -> list[int]:
    return [values.shape[0], int(values.sum(axis=0).astype(np.int64).sum())]


def _actions(attempts: Any) -> Any:
    """The variables that the peer makes too. Those for strategies are coded as well, and timed."""
    return attempts.values[:, [j for j, v in enumerate(attempts.variables) if not v.left_out]]


def _normalized(path: Path) -> pd.DataFrame:
    with path.open() as file:
        return pd.json_normalize([json.loads(line) for line in file])


def measure(part: str, tool: str, path: Path) -> dict[str, Any]:
    """Time one tool. `found` is what every tool must agree on."""
    if tool == "playlens":
        from analytics.coding import code
        from analytics.logs import read_log
    files = sorted(path.iterdir()) if path.is_dir() else []
    work = {
        ("large", "playlens"): lambda: _ones(_actions(code(read_log(path)))),
        ("large", "pandas"): lambda: _ones(_crosstab(path)),
        ("large", "pandas, 4 columns"): lambda: _ones(_crosstab(path, usecols=[*UNITS, "action"])),
        ("files", "playlens"): lambda: len(read_log(files).events),
        ("files", "pandas"): lambda: len(pd.concat([pd.read_csv(file) for file in files])),
        ("xapi", "playlens"): lambda: len(read_log(path).events),
        ("xapi", "pandas"): lambda: len(_normalized(path)),
    }[part, tool]
    wall, cpu = time.perf_counter(), time.process_time()
    found = work()
    return {
        "wall": time.perf_counter() - wall,
        "cpu": time.process_time() - cpu,
        "peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
        "found": found,
    }


def child(*arguments: object) -> str:
    command = [sys.executable, __file__, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def compare(part: str, size: int, folder: Path, shuffled: bool) -> None:
    path = folder / f"{part}-{size}{'-shuffled' if shuffled else ''}"
    if not path.exists():  # in a child, whose peak memory later children do not inherit
        child("--simulate", part, size, path, *(["--shuffled"] if shuffled else []))
    tools = ("playlens", "pandas", *(["pandas, 4 columns"] if part == "large" else []))
    runs = {tool: json.loads(child("--measure", part, tool, path)) for tool in tools}
    if len({str(run["found"]) for run in runs.values()}) > 1:
        raise SystemExit(f"The tools disagree: {runs}")
    for tool, run in runs.items():
        ratio = run["cpu"] / runs["playlens"]["cpu"]
        figures = f"{run['wall']:.2f} | {run['cpu']:.2f} | {run['peak']:.2f} | {ratio:.1f}x"
        print(f"| {size:,} {INPUTS[part]} | {tool} | {figures} |", flush=True)


def shapes(seeds: range) -> None:
    from tests.logs.shapes import judged, shape

    verdicts = defaultdict(list)
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            verdicts[judged(shape(seed, Path(folder)))].append(seed)
    print("\n| Reading | Shapes | Seeds |\n|---|---|---|")
    for verdict, own in sorted(verdicts.items(), key=lambda item: -len(item[1])):
        print(f"| {verdict} | {len(own)} | {'' if verdict == 'right' else str(own)[1:-1]} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--events", type=int, default=5_000_000)
    parser.add_argument("--shuffled", action="store_true", help="the large log's rows in any order")
    parser.add_argument("--seed", type=int, default=10_000, help="the first of 200 shapes")
    parser.add_argument("--folder", type=Path, help="keep the simulated logs here")
    parser.add_argument("--measure", nargs=3, help=argparse.SUPPRESS)
    parser.add_argument("--simulate", nargs=3, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        part, tool, path = args.measure
        return print(json.dumps(measure(part, tool, Path(path))))
    if args.simulate:
        part, size, path = args.simulate
        write = {"files": simulate_files, "xapi": simulate_statements}
        return write.get(part, partial(simulate, shuffled=args.shuffled))(Path(path), int(size))
    sizes = {"large": (args.events // 10, args.events), "files": (1_200, 4_800), "xapi": (500_000,)}
    if timed := [part for part in sizes if part in args.parts or not args.parts]:
        print("| Input | Tool | Wall s | CPU s | Peak GB | CPU time against Playlens |")
        print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for part in timed:
            for size in sizes[part]:
                compare(part, size, Path(args.folder or scratch), args.shuffled and part == "large")
    if "shapes" in args.parts or not args.parts:
        shapes(range(args.seed, args.seed + 200))
    return None


if __name__ == "__main__":
    main()
