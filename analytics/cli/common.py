"""Arguments and output that several commands share."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from analytics.errors import Caution, InputError

Commands = Any
"""What `ArgumentParser.add_subparsers` returns; argparse keeps its class private."""


def command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None]
) -> argparse.ArgumentParser:
    """Add a subcommand, described by the docstring of `run`."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    return parser


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, not {text!r}")
    return int(text)


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=positive, metavar="N", help="threads (default: every core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def check_out(out: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse, before any long work, an output file that cannot be written or is an input."""
    if any(path and path.resolve() == out.resolve() for path in inputs):
        raise InputError(f"--out would overwrite the input {out}. Choose another name.")
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Cannot write {out}. Give --out a file name in a folder that exists.")


def check_results_kept(out: Path, base: Path | None, *replaced: str) -> None:
    """Refuse to save an analysis over a study that holds other work, unless adding to one."""
    from analytics.study import open_study

    if base is None and out.is_file() and out.stat().st_size:
        held = open_study(out)
        if held.levels or set(held.evidence) - set(replaced):
            raise InputError(f"{out} holds other results. To keep them, add --study {out}.")


def say(*lines: object) -> None:
    """Print lines that may hold users' text, without its control characters."""
    for line in filter(None, lines):
        text = "".join(c if c.isprintable() or c == "\n" else " " for c in str(line))
        text = f"Warning: {text}" if isinstance(line, Caution) else text
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding))


def say_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{done:,} of {total:,}", end="\r\033[K" * (done == total), file=sys.stderr)
