"""Running a design, and the folder that lets a stopped run go on."""

import json
import time
from contextlib import closing, suppress
from pathlib import Path

from analytics.errors import InputError
from analytics.paths import write_files
from analytics.simulation.design import Design
from analytics.simulation.generator import check_number
from analytics.simulation.replicate import Record, run_replicate
from analytics.simulation.results import Results
from analytics.tasks import Progress, run_tasks

DESIGN_FILE = "design.json"


def simulate(
    design: Design,
    folder: str | Path | None = None,
    *,
    minutes: float | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Results:
    """Run the replicates that `folder` lacks, saving each there as it finishes.

    Every cell gets its nth data set before any gets the next, so a stopped run is balanced. It
    stops at the first data set that finishes after `minutes`. Results do not depend on `jobs`
    or on how often the run was stopped.
    """
    if minutes is not None:
        check_number("minutes", minutes, 0, 10**6)
    journal = Journal(design, Path(folder)) if folder is not None else None
    records = journal.start() if journal else {}
    missing = [
        (design, cell, replicate)
        for replicate in range(design.replicates)
        for cell in range(len(design.cells))
        if (cell, replicate) not in records
    ]
    began = last = time.monotonic()
    with closing(run_tasks(run_replicate, missing, jobs, ordered=False)) as finished:
        for done, record in enumerate(finished, design.data_sets - len(missing) + 1):
            now = time.monotonic()
            # Each record carries its share of the clock, so the total outlives a kill too.
            record["wall_seconds"], last = round(now - last, 5), now
            records[record["cell"], record["replicate"]] = record
            if journal:
                journal.add(record)
            if progress:
                progress(done, design.data_sets)
            if minutes is not None and now - began >= 60 * minutes:
                break
    return Results.of(design, records.values())


def saved_results(design: Design, folder: str | Path) -> Results:
    """Return what is finished in a run folder, without running or writing anything."""
    return Results.of(design, Journal(design, Path(folder)).read().values())


class Journal:
    """A run folder's design, and one appended line of JSON for each finished replicate.

    There is no lock to go stale. Two runs of one design write the same results, and the file is
    named after its design, so not even runs that start at the same moment can mix theirs.
    """

    def __init__(self, design: Design, folder: Path) -> None:
        self.design, self.folder = design, folder
        self.path = folder / f"replicates-{design.key}.jsonl"

    def start(self) -> dict[tuple[int, int], Record]:
        """Make the folder ready, and return the records that it holds."""
        records = self.read()
        if not (self.folder / DESIGN_FILE).exists():
            if any(path != self.path for path in self.folder.glob("[!.]*")):
                raise InputError(
                    f"{self.folder} holds other files and is not a run folder. "
                    "Choose a new or an empty folder."
                )
            written = json.dumps(self.design.identity(), indent=1).encode()
            write_files({DESIGN_FILE: written}, self.folder)
        self._append("")
        return records

    def add(self, record: Record) -> None:
        # The line break comes first, so a line cut short by a kill spoils no other.
        self._append(f"\n{json.dumps(record)}")

    def _append(self, text: str) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(text.encode())
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path}: {error.strerror}. The finished replicates are kept; "
                "make room or allow writing, and run it again."
            ) from error

    def read(self) -> dict[tuple[int, int], Record]:
        self._check_design()
        records = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            with suppress(ValueError, TypeError, KeyError):  # a damaged line is run again
                record = json.loads(line)
                records[record["cell"], record["replicate"]] = record
        return records

    def _check_design(self) -> None:
        path, asked = self.folder / DESIGN_FILE, self.design.identity()
        if not path.exists():
            return
        try:
            saved = dict(json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"{path} is not a run's design. Choose another folder.") from error
        changes = [
            "other cells" if name == "cells" else f"{name} {saved.get(name)}, not {value}"
            for name, value in asked.items()
            if saved.get(name) != value
        ]
        if changes:
            raise InputError(
                f"{self.folder} holds a run made with other settings ({'; '.join(changes)}). "
                f"Repeat the settings in its {DESIGN_FILE}, or choose another folder."
            )
