"""Reading a log on the command line: inspect; and samples, which gives one."""

import argparse
from pathlib import Path
from typing import Any

from analytics.cli.common import (
    Commands,
    command,
    say,
    say_json,
)
from analytics.contract.command import ROLES, add_roles
from analytics.quoting import command_line
from analytics.wording import count, listing


def register(commands: Commands) -> None:
    parser = command(commands, "inspect", inspect)
    add_log(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")

    parser = command(commands, "samples", samples)
    parser.add_argument("--out", type=Path, metavar="DIR", help="copy them to this folder")


def add_log(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", type=Path, nargs="+", metavar="LOG", help="logs and side tables")
    add_roles(parser)


def read(arguments: argparse.Namespace, recipe: Any = None) -> Any:
    from analytics.logs import read_log

    roles = {role: getattr(arguments, role) for role in ROLES}
    return read_log(arguments.log, arguments.recipe or recipe, dict(arguments.choose), **roles)


def inspect(arguments: argparse.Namespace) -> None:
    """show what was read, and the roles proposed"""
    from analytics.coding import inspect

    log = read(arguments)
    found = inspect(log)
    if arguments.json:
        return say_json(found)
    levels = count(len(found["levels"]), "level")
    if log.recipe.roles.level:
        levels += f" ({listing(found['levels'], 8)})"
    say(
        f"{count(found['rows'], 'row')} read, {found['rejected_rows']:,} rejected: "
        f"{count(found['students'], 'student')}, {count(found['attempts'], 'attempt')}, {levels}.",
        *log.warnings,
        *(note for note in log.notes if note not in log.warnings),
        *(f"Rejected: {r.file}, line {r.line}: {r.reason}" for r in log.rejected[:10].itertuples()),
        "\n" + "\n  ".join(found["story"]),
        "\nThe recipe, with everything that was proposed:\n",
        log.recipe.to_toml(),
    )
    return None


def samples(arguments: argparse.Namespace) -> None:
    """list the simulated samples, or copy them to a folder"""
    from analytics.paths import write_files
    from analytics.samples import FURTHER, SAMPLES, sample_file

    folder = arguments.out or sample_file("")
    if arguments.out:
        write_files({path.name: path.read_bytes() for path in sample_file("").iterdir()}, folder)
    for sample in SAMPLES.values():
        words: list[str | Path] = ["analyze", *(folder / path.name for path in sample.files)]
        words += ["--recipe", folder / sample.recipe.name]
        for name, value in sample.settings.items():
            words += ["--set", f"{name}={value}"]
        _say_command(
            f"{sample.title}: {sample.about}", [*words, "--out", f"{sample.name}.playlens"]
        )
    for about, line in FURTHER.items():
        _say_command(about, [folder / w if "simulated" in w else w for w in line.split()])


def _say_command(about: str, words: list[str | Path]) -> None:
    say(about, f"  playlens {command_line(words)}")
