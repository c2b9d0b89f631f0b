"""The `playlens` command. Commands parse, call and print; each imports what it needs when run."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from analytics import __version__
from analytics.cli import analyze, further, logs, simulate, studies
from analytics.errors import InputError

COMMANDS = (logs, analyze, studies, further, simulate)
"""Modules whose `register(commands)` adds subcommands, each with a `run` default."""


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


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    try:
        arguments = parser().parse_args(words)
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
