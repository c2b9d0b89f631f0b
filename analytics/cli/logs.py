"""Commands that read a log: inspect, analyze, score; and samples, which gives one."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from analytics.cli.common import (
    Commands,
    add_workers,
    check_out,
    command,
    say,
    say_json,
    show_progress,
)
from analytics.errors import InputError
from analytics.wording import count, listing

ROLES = ("student", "level", "attempt", "action", "time", "outcome", "group")


def register(commands: Commands) -> None:
    parser = command(commands, "inspect", inspect)
    _add_log(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")

    parser = command(commands, "analyze", analyze)
    _add_log(parser)
    parser.add_argument("--seed", type=int, metavar="N")
    add_workers(parser)
    about = "change a setting, such as k_max=8; may be repeated"
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help=about)
    about = "take recipe, settings, overrides and cluster names from this study"
    parser.add_argument("--like", type=Path, metavar="STUDY", help=about)
    parser.add_argument("--out", type=Path, required=True, metavar="STUDY")

    parser = command(commands, "score", score)
    parser.add_argument("study", type=Path, metavar="STUDY")
    parser.add_argument("log", type=Path, nargs="+", metavar="LOG")
    parser.add_argument("--out", type=Path, required=True, metavar="NEW_STUDY")

    parser = command(commands, "samples", samples)
    parser.add_argument("--out", type=Path, metavar="DIR", help="copy them to this folder")


def _add_log(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", type=Path, nargs="+", metavar="LOG", help="logs and side tables")
    roles = parser.add_argument_group("roles", "Whatever is not given is proposed.")
    roles.add_argument("--recipe", type=Path, metavar="FILE.toml")
    for role in ROLES:
        about = "repeat it for a role that spans columns" if role == ROLES[0] else None
        roles.add_argument(f"--{role}", action="append", metavar="COLUMN", help=about)


def _read(arguments: argparse.Namespace, recipe: Any = None) -> Any:
    from analytics.logs import read_log

    roles = {role: getattr(arguments, role) for role in ROLES}
    return read_log(arguments.log, arguments.recipe or recipe, **roles)


def inspect(arguments: argparse.Namespace) -> None:
    """show what was read, and the roles proposed"""
    from analytics.coding import inspect

    log = _read(arguments)
    found = inspect(log)
    if arguments.json:
        return say_json(found)
    say(
        f"{count(found['rows'], 'row')} read, {found['rejected_rows']:,} rejected: "
        f"{count(found['students'], 'student')}, {count(found['attempts'], 'attempt')}, "
        f"{count(len(found['levels']), 'level')} ({listing(found['levels'], 8)}).",
        *log.notes,
        *(f"Rejected: {r.file}, line {r.line}: {r.reason}" for r in log.rejected[:10].itertuples()),
        "\nThe recipe, with everything that was proposed:\n",
        log.recipe.to_toml(),
    )
    return None


def parse_settings(pairs: list[str]) -> dict[str, Any]:
    """NAME=VALUE words as fields of `Settings`, which checks their ranges."""
    from analytics.strategies.settings import Settings

    known, changes = {setting.name: setting for setting in fields(Settings)}, dict[str, Any]()
    for pair in pairs:
        name, _, text = (part.strip() for part in pair.partition("="))
        if name not in known:
            raise InputError(f"There is no setting {name!r}. Choose from {listing(known, 30)}.")
        default: Any = known[name].default
        try:
            if isinstance(default, tuple):
                changes[name] = tuple(word.strip().lower() for word in text.split(","))
            elif default is None:
                changes[name] = None if text.lower() == "none" else float(text)
            else:
                changes[name] = type(default)(text)
        except ValueError:
            raise InputError(f"--set {name} needs a number like {default}, not {text!r}.") from None
    return changes


def analyze(arguments: argparse.Namespace) -> None:
    """cluster every level of a log (or, again, of a study) and save a study"""
    from analytics.study import analyze, findings, open_study
    from analytics.tasks import on_scheduler

    check_out(arguments.out, [*arguments.log, arguments.recipe])
    changes = parse_settings(arguments.set)
    if arguments.seed is not None:
        changes["seed"] = arguments.seed
    like = open_study(arguments.like) if arguments.like else None
    if [path.suffix for path in arguments.log] == [".playlens"]:
        if arguments.recipe or any(getattr(arguments, role) for role in ROLES):
            raise InputError("A study's attempts are already coded. Give the log to change roles.")
        source, notes = open_study(arguments.log[0]), ()
    else:
        source = _read(arguments, like and like.recipe)
        notes = source.notes
    with on_scheduler(arguments.scheduler):
        study = analyze(source, like=like, jobs=arguments.jobs, progress=show_progress, **changes)
    study.save(arguments.out)
    all_notes = dict.fromkeys([*notes, *study.attempts.notes, *study.notes])
    say(*all_notes, findings.study_finding(study), f"Saved {arguments.out}")


def score(arguments: argparse.Namespace) -> None:
    """assign a new cohort to a study's frozen clusters"""
    from analytics.logs import read_log
    from analytics.study import open_study, score
    from analytics.study.scoring import fit_finding

    check_out(arguments.out, [arguments.study, *arguments.log])
    study = open_study(arguments.study)
    scored = score(study, read_log(arguments.log, study.recipe))
    scored.save(arguments.out)
    say(*scored.attempts.notes, *scored.notes, fit_finding(scored), f"Saved {arguments.out}")


def samples(arguments: argparse.Namespace) -> None:
    """list the simulated samples, or copy them to a folder"""
    from analytics.paths import write_files
    from analytics.samples import FURTHER, SAMPLES, sample_file

    folder = arguments.out or sample_file("")
    if arguments.out:
        write_files({path.name: path.read_bytes() for path in sample_file("").iterdir()}, folder)
    for sample in SAMPLES.values():
        files = " ".join(str(folder / path.name) for path in sample.files)
        changed = "".join(f" --set {name}={value}" for name, value in sample.settings.items())
        say(
            f"{sample.title}: {sample.about}",
            f"  playlens analyze {files} --recipe {folder / sample.recipe.name}{changed} "
            f"--out {sample.name}.playlens",
        )
    for about, line in FURTHER.items():
        words = (str(folder / word) if "simulated" in word else word for word in line.split())
        say(about, f"  playlens {' '.join(words)}")
