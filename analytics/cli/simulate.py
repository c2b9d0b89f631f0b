"""The simulation lab's command."""

import argparse
import json
import sys
from itertools import product
from pathlib import Path
from typing import Any

from analytics.cli.common import (
    Commands,
    add_workers,
    command,
    say,
    say_json,
    show_progress,
)
from analytics.clustering import ALGORITHMS
from analytics.contract.command import positive
from analytics.errors import InputError
from analytics.paths import write_files

CROSSED = {
    "k": (int, (4, 10, 20, 35), "numbers of clusters"),
    "mean_size": (int, (50, 100), "mean cluster sizes"),
    "size_variance": (float, (9, 100), "variances of the cluster sizes"),
    "p": (float, (0.3, 0.6, 0.9), "rates of a cluster's relevant variables"),
    "outliers": (float, (0,), "rows in no cluster, as a share of the others"),
}
SHARED = {
    "relevant": (int, "relevant variables in each cluster (default: 20)"),
    "most_relevant": (int, "draw each cluster's number from --relevant up to this"),
    "variables": (int, "variables in all (default: 20 k)"),
    "base_rate": (float, "the rate of the other variables (default: 0.05)"),
}


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def register(commands: Commands) -> None:
    parser = command(commands, "simulate", simulate)
    about = "every combination is run; with no option, the dissertation's 48"
    add = parser.add_argument_group("cells", about).add_argument
    for name, (kind, usual, about) in CROSSED.items():
        about += f" (default: {' '.join(map(str, usual))})"
        add(_flag(name), type=kind, nargs="+", metavar="N", help=about)
    for name, (kind, about) in SHARED.items():
        add(_flag(name), type=kind, metavar="N", help=about)

    add = parser.add_argument_group("in place of cells").add_mutually_exclusive_group().add_argument
    about = "the data sets of the dissertation's feasibility study"
    add("--feasibility", type=str.upper, nargs="+", choices=("S1", "S2"), help=about)
    about = "simulate from a clustered level, for several numbers of students"
    add("--level", nargs=2, metavar=("STUDY", "LEVEL"), help=about)

    add = parser.add_argument_group("methods").add_argument
    about = f"any of {', '.join(ALGORITHMS)} (default: kmeans som rock, or the study's)"
    add("--algorithms", type=str.lower, nargs="+", metavar="NAME", help=about)
    about = "the algorithms' settings (default: playlens)"
    presets = ("playlens", "dissertation")
    add("--preset", type=str.lower, choices=presets, default="playlens", help=about)
    about = "k-means starts under the dissertation preset (default: 2000)"
    add("--starts", type=positive, default=2000, metavar="N", help=about)
    about = "also search for k, by DBI and by evidence; far slower"
    add("--search-k", action="store_true", help=about)
    about = "data sets in each cell (default: 20; the dissertation has 400)"
    add("--replicates", type=positive, default=20, metavar="N", help=about)
    add("--seed", type=int, default=0, metavar="N")

    add = parser.add_argument_group("running").add_argument
    about = "keep replicates and tables here; the same command then goes on where it stopped"
    add("--out", type=Path, metavar="DIR", help=about)
    about = "stop at the first data set that finishes after this time"
    add("--minutes", type=float, metavar="N", help=about)
    add_workers(parser)
    add("--json", action="store_true", help="print the tables as JSON")


def simulate(arguments: argparse.Namespace) -> None:
    """plant clusters in simulated data, and measure how well each algorithm recovers them"""
    from analytics import simulation
    from analytics.simulation import findings, forecast
    from analytics.simulation.design import PUBLISHED_ALGORITHMS
    from analytics.tasks import on_scheduler

    given = {name: v for name in (*CROSSED, *SHARED) if (v := getattr(arguments, name)) is not None}
    if given and (arguments.level or arguments.feasibility):
        other = "--level" if arguments.level else "--feasibility"
        raise InputError(f"{_flag(next(iter(given)))} cannot go with {other}. Leave one out.")
    algorithms: tuple[str, ...] = PUBLISHED_ALGORITHMS
    if arguments.level:
        fit, used, algorithms = _level(*arguments.level)
        cells: tuple[Any, ...] = forecast.level_cells(fit, used)
    elif arguments.feasibility:
        cells = tuple(getattr(simulation, name) for name in sorted(arguments.feasibility))
    else:
        cells = _crossed(given)
    names = ("replicates", "seed", "preset", "starts", "search_k")
    options = {name: getattr(arguments, name) for name in names}
    design = simulation.Design(cells, arguments.algorithms or algorithms, **options)

    out, minutes, jobs = arguments.out, arguments.minutes, arguments.jobs
    try:
        with on_scheduler(arguments.scheduler):
            results = simulation.simulate(
                design, out, minutes=minutes, jobs=jobs, progress=show_progress
            )
    except KeyboardInterrupt:
        _say_stopped(out)
        raise
    text = findings.markdown(results)
    if arguments.level and results.data_sets["cell"].nunique() == len(cells):
        judged = used.algorithm if used.algorithm in design.algorithms else design.algorithms[0]
        text = f"{forecast.forecast_finding(results, fit, judged)}\n\n{text}"
    _publish(results, text, out, arguments.json)
    if not results.complete:
        _say_stopped(out)


def _crossed(given: dict[str, Any]) -> tuple[Any, ...]:
    from math import prod

    from analytics.simulation.design import MOST_CELLS
    from analytics.simulation.generator import Cell, check_number

    values = [sorted(set(given.get(name, usual))) for name, (_, usual, _) in CROSSED.items()]
    check_number("The number of cells", prod(map(len, values)), 1, MOST_CELLS)
    shared = {name: given[name] for name in SHARED if name in given}
    return tuple(Cell(**dict(zip(CROSSED, c, strict=True)), **shared) for c in product(*values))


def _level(path: str, level: str) -> tuple[Any, Any, tuple[str, ...]]:
    from analytics.study import open_study
    from analytics.wording import listing

    study = open_study(Path(path))
    if level not in study.clustered:
        others = f"Choose from {listing(study.clustered)}." if study.clustered else "None has."
        raise InputError(f"Level {level!r} has no clusters to simulate from. {others}")
    return study.fits[level], study.clustered[level].solution, study.settings.algorithms


def _publish(results: Any, text: str, out: Path | None, as_json: bool) -> None:
    from analytics.export.files import csv_files
    from analytics.simulation.questions import tables

    found = tables(results)
    summary = {
        "data_sets": results.done,
        "planned": results.design.data_sets,
        "cpu_seconds": round(results.cpu_seconds, 2),
        "wall_seconds": round(results.wall_seconds, 2),
    }
    if out:
        files = {"summary.md": f"{text}\n".encode(), "time.json": json.dumps(summary).encode()}
        write_files(csv_files(found) | files, out)
    if not as_json:
        say(text)
        return
    for name, table in found.items():
        summary[name.removeprefix("simulated_")] = json.loads(table.to_json(orient="records"))
    say_json(summary | {"design": results.design.identity()})


def _say_stopped(out: Path | None) -> None:
    then = "Run the same command to go on." if out else "With --out DIR, a run can go on later."
    print(f"\nStopped early. {then}", file=sys.stderr)
