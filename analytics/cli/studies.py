"""Commands that show a study: serve, export and report."""

import argparse
from pathlib import Path
from typing import Any

from analytics.cli.common import Commands, check_out, command, say
from analytics.contract.command import positive
from analytics.errors import InputError
from analytics.paths import write_atomically, write_files
from analytics.wording import listing

_SYSTEM_FILES = (".DS_Store", "._", "Thumbs.db", "desktop.ini", "~$")
"""How the names begin of the files that Finder, Explorer and Excel leave in a folder."""


def register(commands: Commands) -> None:
    parser = command(commands, "export", export)
    _add_study(parser, "DIR")
    parser.add_argument("--xlsx", action="store_true", help="also write one Excel workbook")
    about = "also write the study file, to share with the tables"
    parser.add_argument("--with-study", action="store_true", help=about)

    parser = command(commands, "report", report)
    _add_study(parser, "FILE.html")
    parser.add_argument("--edition", choices=("teacher", "reviewer"), default="teacher")

    parser = command(commands, "serve", serve)
    parser.add_argument("study", type=Path, nargs="?", metavar="STUDY")
    parser.add_argument("--port", type=positive, metavar="N")
    about = "listen on this address, not on loopback; with --read-only, print a link per class"
    parser.add_argument("--host", metavar="H", help=about)
    about = "the address of a reverse proxy in front of Playlens; printed links then use it"
    parser.add_argument("--proxy", metavar="URL", help=about)
    parser.add_argument("--read-only", action="store_true", help="show the teacher's pages only")


def _add_study(parser: argparse.ArgumentParser, out: str) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY")
    parser.add_argument("--out", type=Path, required=True, metavar=out)
    parser.add_argument("--codes", action="store_true", help="replace student ids with codes")
    parser.add_argument("--class", dest="group", metavar="NAME", help="this class only")


def _open(arguments: argparse.Namespace) -> tuple[Any, str | None]:
    """The study and the class to show, under codes if those are asked for."""
    from analytics.study import findings, open_study

    study, group = open_study(arguments.study), arguments.group
    say(*findings.cautions(study))
    if not arguments.codes:
        return study, group
    from analytics.study.privacy import coded_group, with_codes

    coded, key = with_codes(study)
    return coded, group and coded_group(study, coded, key, group)


def export(arguments: argparse.Namespace) -> None:
    """write a study's tables as CSV, with its recipe and the command that repeats it"""
    from analytics.export.files import csv_files, xlsx_bytes
    from analytics.export.methods import RECIPE_FILE, repeat_command
    from analytics.export.tables import study_tables
    from analytics.study.archive import study_bytes

    if arguments.with_study and arguments.group is not None:
        raise InputError("The study file holds every class. Leave out --with-study or --class.")
    study, group = _open(arguments)
    tables = study_tables(study, group)
    files = csv_files(tables)
    if study.levels and arguments.group is None:
        files[RECIPE_FILE] = study.recipe.to_toml().encode()
        files["repeat.txt"] = f"{repeat_command(study)}\n".encode()
    if arguments.xlsx:
        files["tables.xlsx"] = xlsx_bytes(tables)
    if arguments.with_study:
        if arguments.out.is_dir():
            check_out(arguments.out / "study.playlens", [arguments.study])
        files["study.playlens"] = study_bytes(study)
    there = (path.name for path in arguments.out.glob("*"))
    others = {name for name in there if not name.startswith(_SYSTEM_FILES)} - files.keys()
    if arguments.codes and others:
        raise InputError(
            f"{arguments.out} also holds {listing(sorted(others))}, which may have real ids. "
            "With --codes, choose an empty folder."
        )
    write_files(files, arguments.out)
    say(f"Wrote {', '.join(files)} to {arguments.out}")


def report(arguments: argparse.Namespace) -> None:
    """write a study as one offline HTML file"""
    from analytics.export.report import report

    check_out(arguments.out, [arguments.study])
    study, group = _open(arguments)
    page = report(study, arguments.edition, group)
    write_atomically(arguments.out, page.encode())
    say(f"Wrote {arguments.out}")


def serve(arguments: argparse.Namespace) -> None:
    """open the dashboard"""
    from analytics.ui.server import serve

    serve(arguments.study, arguments.host, arguments.port, arguments.read_only, arguments.proxy)
