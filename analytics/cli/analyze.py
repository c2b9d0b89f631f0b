"""Commands that make a study: analyze and score."""

import argparse
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from analytics.cli.common import (
    Commands,
    add_workers,
    check_out,
    command,
    save_over,
    say,
    show_progress,
    study_at,
)
from analytics.cli.logs import add_log, read
from analytics.contract.command import ROLES
from analytics.errors import InputError
from analytics.wording import listing


def register(commands: Commands) -> None:
    parser = command(commands, "analyze", analyze)
    add_log(parser)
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
    from analytics.study import Study, analyze, findings, open_study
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
        source = read(arguments, like and like.recipe)
        notes = source.notes
    if not like and not isinstance(source, Study) and (old := study_at(arguments.out)):
        # The user's own work carries over, but not the settings: the command says what those are.
        like = replace(old, settings=Study().settings)
    with on_scheduler(arguments.scheduler):
        study = analyze(source, like=like, jobs=arguments.jobs, progress=show_progress, **changes)
    saved = save_over(study, arguments.out)
    all_notes = dict.fromkeys([*notes, *study.attempts.notes, *study.notes])
    say(*all_notes, findings.study_finding(study), *saved)


def score(arguments: argparse.Namespace) -> None:
    """assign a new cohort to a study's frozen clusters"""
    from analytics.logs import read_log
    from analytics.study import open_study, score
    from analytics.study.scoring import fit_finding

    check_out(arguments.out, [arguments.study, *arguments.log])
    study = open_study(arguments.study)
    scored = score(study, read_log(arguments.log, study.recipe))
    saved = save_over(scored, arguments.out)
    say(*scored.attempts.notes, *scored.notes, fit_finding(scored), *saved)
