"""The `playlens` command. Commands parse, call and print; each imports what it needs when run."""

import argparse
import gc
import glob
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from analytics import __version__
from analytics.cli import analyze, further, logs, simulate, studies
from analytics.errors import InputError

COMMANDS = (logs, analyze, studies, further, simulate)
"""Modules whose `register(commands)` adds subcommands, each with a `run` default."""
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
"""Imports and a study's records all stay alive, so searching them for garbage only costs time."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="playlens",
        description="Turn a game's log into the strategies students used. "
        "With no command, open the dashboard.",
    )
    top.add_argument("--version", action="version", version=f"playlens {__version__}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in COMMANDS:
        module.register(commands)
    return top


def _expand_wildcards(arguments: argparse.Namespace) -> None:
    """PowerShell and cmd leave `logs/*.csv` to the program."""
    for value in vars(arguments).values():
        if isinstance(value, list) and all(isinstance(item, Path) for item in value):
            value[:] = [match for path in value for match in _matches(path)]


def _matches(path: Path) -> list[Path]:
    if "*" not in str(path) or path.exists():
        return [path]
    pattern = glob.escape(str(path)).replace("[*]", "*")
    return sorted(map(Path, glob.glob(pattern))) or [path]  # noqa: PTH207  it may be absolute


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Piped on Windows, output is in a code page that lacks many letters.
        sys.stdout.reconfigure(errors="replace")
    if argv is None and words[0] != "serve":
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        arguments = parser().parse_args(words)
        _expand_wildcards(arguments)
        arguments.run(arguments)
    except InputError as error:
        print(f"playlens: {error.for_command()}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python's last flush must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0
