"""`playlens patterns`: which sequences of actions set two sides apart."""

import argparse
import json
from contextlib import suppress
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from analytics.cli.common import (
    Commands,
    check_out,
    check_results_kept,
    command,
    positive,
    say,
    say_json,
)
from analytics.cli.logs import ROLES, add_answers
from analytics.errors import InputError
from analytics.sequences.settings import ABSTRACTIONS, CUTS, PatternSettings

TEAM_ROLES = {
    "resource": "the ticket, page or file",
    "tool": "such as ticket, wiki or svn",
    "role": "the author's role, such as leader",
    "refers": "the tickets or pages that an event mentions",
}


def support(text: str) -> float:
    if text.endswith("%"):
        return float(text[:-1]) / 100
    return int(text) if text.isdecimal() else float(text)


def gap(text: str) -> int | None:
    return None if text == "any" else int(text)


def register(commands: Commands) -> None:
    parser, usual = command(commands, "patterns", patterns), PatternSettings()
    about = "logs and side tables, or a study that holds patterns"
    parser.add_argument("log", type=Path, nargs="+", metavar="LOG", help=about)
    roles = parser.add_argument_group("roles", "Whatever is not given is proposed.")
    roles.add_argument("--recipe", type=Path, metavar="FILE.toml")
    for role in ROLES:
        roles.add_argument(f"--{role}", action="append", metavar="COLUMN")
    for role, about in TEAM_ROLES.items():
        roles.add_argument(f"--{role}", metavar="COLUMN", help=about)
    roles.add_argument("--dates", choices=("day-first", "month-first"))
    add_answers(roles)

    group = parser.add_argument_group("search", argument_default=argparse.SUPPRESS)

    def setting(flag: str, about: str, name: str = "", **more: Any) -> None:
        name = name or flag.replace("-", "_")
        if default := getattr(usual, name):
            about += f" (default: {default:g})"
            more.setdefault("metavar", "N")
        group.add_argument(f"--{flag}", dest=f"set_{name}", help=about, **more)

    setting("cut", "what one sequence is", choices=CUTS)
    setting("abstraction", "how events are named", choices=ABSTRACTIONS)
    setting("compare", 'a column, Outcome, Cluster, Label or Group; "" for none', metavar="NAME")
    for side in ("first", "second"):
        setting(side, f"values on the {side} side", action="extend", nargs="+", metavar="VALUE")
    setting("only-level", "use one level's events", "level", metavar="NAME")
    setting("pause", "hours that end a session", "pause_hours", type=float)
    setting("min-support", "a number of sequences, or a share", type=support)
    setting("max-gap", "most events skipped between two steps, or any", type=gap)
    setting("min-length", "fewest events in a pattern", type=positive)
    setting("max-length", "most events in a pattern", type=positive)
    setting("closed", "closed patterns only", action="store_true")
    setting("top-k", "how many of the most frequent patterns to look at", type=positive)
    setting("permutations", "shuffles in the test", type=positive)
    setting("seed", "for the shuffles", type=int, metavar="N")

    about = "the log's study: gives its recipe and clusters, and is saved to --out with the result"
    parser.add_argument("--study", type=Path, metavar="STUDY", help=about)
    parser.add_argument("--out", type=Path, metavar="STUDY")
    parser.add_argument("--json", action="store_true", help="print JSON")


def patterns(arguments: argparse.Namespace) -> None:
    """find frequent sequences of actions, and those that set two sides apart"""
    from analytics.export.patterns import patterns_table
    from analytics.sequences import Mirror, find_patterns, findings

    stored = [path.suffix for path in arguments.log] == [".playlens"]
    if arguments.out:
        check_out(arguments.out, [] if stored else [*arguments.log, arguments.recipe])
        check_results_kept(
            arguments.out, arguments.log[0] if stored else arguments.study, "patterns"
        )
    study, activity, settings = _from_study(arguments) if stored else _from_logs(arguments)
    given = {f.name: f"set_{f.name}" for f in fields(settings)}
    changes = {name: getattr(arguments, key) for name, key in given.items() if key in arguments}
    if {"compare", "first", "second"} & set(changes):
        settings = replace(settings, first=(), second=())
    result = find_patterns(activity, settings, **changes)
    if arguments.out:
        study.with_evidence("patterns", result).save(arguments.out)
    notes = [*activity.notes, *result.notes, *findings.cautions(result)]
    mirror = Mirror(activity, pause_hours=result.settings.pause_hours)
    if arguments.json:
        tables = {
            "patterns": patterns_table(result),
            "groups": mirror.groups,
            "signs": mirror.signs,
        }
        return say_json(
            {
                "finding": findings.finding(result),
                "events": len(activity.events),
                "sequences": result.n_sequences,
                "roles": activity.columns,
                "traits": list(activity.traits),
                "settings": asdict(result.settings),
                "comparison": asdict(result.comparison) if result.comparison else None,
                "notes": notes,
                **{name: json.loads(t.to_json(orient="records")) for name, t in tables.items()},
            }
        )
    say(findings.overview(result), findings.finding(result), *_lines(result), *notes)
    say(len(mirror.signs) and mirror.finding(), arguments.out and f"Saved {arguments.out}")
    return None


def _lines(result: Any) -> list[str]:
    rows = list(result.leading[:10].itertuples())
    if not rows or result.comparison is None:
        return ["\nsupport  pattern"] * bool(rows) + [f"{r.support:7,}  {r.pattern}" for r in rows]
    return [
        f"\nFirst: {result.sides[0]}. Second: {result.sides[1]}.",
        "first  second  effect  corrected p  pattern",
        *(
            f"{r.rate_first:5.0%}  {r.rate_second:6.0%}  {r.effect_size:6.2f}  "
            f"{r.p_corrected:11.4f}  {r.pattern}"
            for r in rows
        ),
        " ",
    ]


def _from_study(arguments: argparse.Namespace) -> tuple[Any, Any, PatternSettings]:
    from analytics.study import open_study

    if any(getattr(arguments, name) for name in (*ROLES, *TEAM_ROLES, "recipe", "dates", "study")):
        raise InputError("A study's events are already read. Give the log to change roles.")
    study = open_study(arguments.log[0])
    if "patterns" not in study.evidence:
        raise InputError(
            f"{arguments.log[0]} holds no events. Give the log, and the study with --study."
        )
    return study, study.evidence["patterns"].activity, study.evidence["patterns"].settings


def _from_logs(arguments: argparse.Namespace) -> tuple[Any, Any, PatternSettings]:
    from analytics.recipe import Recipe
    from analytics.sequences.activity import activity_of, is_log_of, read_events
    from analytics.study import Study, open_study

    study = open_study(arguments.study) if arguments.study else Study()
    roles = {role: getattr(arguments, role) for role in ROLES}
    recipe = Recipe.load(arguments.recipe) if arguments.recipe else Recipe()

    def read(recipe: Recipe) -> Any:
        dated = recipe.replace(dates=arguments.dates or recipe.dates)
        return read_events(arguments.log, dated, dict(arguments.choose), **roles)

    log = None
    if study.levels and not arguments.recipe:
        with suppress(InputError):  # it may be another log, such as the same class's teamwork
            log = read(study.recipe)
    log = log or read(recipe)
    assignments = study.assignments if is_log_of(log, study.attempts.table) else None
    team = {role: getattr(arguments, role) for role in TEAM_ROLES}
    return study, activity_of(log, assignments, **team), PatternSettings()
