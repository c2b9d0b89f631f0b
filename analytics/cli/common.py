"""Arguments and output that several commands share."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analytics.contract.command import positive
from analytics.errors import Caution, InputError
from analytics.wording import listing

if TYPE_CHECKING:
    from analytics.study import Study

Commands = Any
"""What `ArgumentParser.add_subparsers` returns; argparse keeps its class private."""


def command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None], about: str | None = ""
) -> argparse.ArgumentParser:
    """Add a subcommand, described by `about` or else by the docstring of `run`."""
    parser = commands.add_parser(name, help=about or run.__doc__, description=about or run.__doc__)
    parser.set_defaults(run=run)
    return parser


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=positive, metavar="N", help="threads (default: every core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def check_out(out: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse, before any long work, an output file that cannot be written or is an input."""
    if any(path and _is_same(path, out) for path in inputs):
        raise InputError(f"--out would overwrite the input {out}. Choose another name.")
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Cannot write {out}. Give --out a file name in a folder that exists.")


def _is_same(one: Path, other: Path) -> bool:
    """Ask the file system, since on Windows and macOS it ignores the case of names."""
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()


def study_at(out: Path) -> "Study | None":
    """The study that saving to `out` would replace. One from a newer Playlens is refused."""
    from analytics.study.archive import RefusedError, open_study

    try:
        return open_study(out)
    except RefusedError:
        raise
    except InputError:
        return None


def save_over(study: "Study", out: Path) -> list[str]:
    """Save a study with the names and results of any that is there. Return what to say."""
    from analytics.study.analysis import carried_over

    if old := study_at(out):
        study = carried_over(old, study)
    study.save(out)
    stale = [
        f"“{result.name}” ({result.kind}) is out of date: {listing(changes)} changed."
        for result in study.results
        if (changes := study.stale(result))
    ]
    waiting = [f"Kept for when their groups return: {listing(study.waiting_names)}."]
    return [*stale, *waiting * bool(study.waiting_names), f"Saved {out}"]


def say(*lines: object) -> None:
    """Print lines that may hold users' text, without its control characters."""
    for line in filter(None, lines):
        text = "".join(c if c.isprintable() or c == "\n" else " " for c in str(line))
        print(f"Warning: {text}" if isinstance(line, Caution) else text)


def say_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        line = f"{done:,} of {total:,}"
        if done == total:  # wiped with spaces, since cmd prints escape codes as they are
            line = " " * len(line)
        print(line, end="\r", file=sys.stderr, flush=True)
